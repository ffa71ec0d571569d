//! Textures: their formats, their dimensions, the ways to sample them, and what a shader binds.
//!
//! A texture parameter is followed by [`TEXTURE_VALUES`] values of one word each. The runtime binds
//! a texture of just that shape, none of whose sides is zero.

/// What follows a texture among the parameters: its width, its height, its depth or its layers, and
/// its levels.
pub const TEXTURE_VALUES: usize = 4;

/// Calls a macro with every format: its name in wgpu, its channels, how the host holds a texel, and
/// what a kernel sees of one.
#[macro_export]
macro_rules! with_texture_formats {
    ($callback:ident) => {
        $callback! {
            R8Unorm(1 Unorm8): u8 => f32;
            Rg8Unorm(2 Unorm8): [u8; 2] => Vec2;
            Rgba8Unorm(4 Unorm8): [u8; 4] => Vec4;
            Rgba8UnormSrgb(4 Srgb8): [u8; 4] => Vec4;
            Bgra8Unorm(4 Unorm8): [u8; 4] => Vec4;
            Bgra8UnormSrgb(4 Srgb8): [u8; 4] => Vec4;
            Rgba8Snorm(4 Snorm8): [i8; 4] => Vec4;
            R16Float(1 F16): f16 => f32;
            Rg16Float(2 F16): [f16; 2] => Vec2;
            Rgba16Float(4 F16): [f16; 4] => Vec4;
            R32Float(1 F32): f32 => f32;
            Rg32Float(2 F32): [f32; 2] => Vec2;
            Rgba32Float(4 F32): [f32; 4] => Vec4;
            R8Uint(1 U8): u8 => u32;
            Rgba8Uint(4 U8): [u8; 4] => UVec4;
            R16Uint(1 U16): u16 => u32;
            Rgba16Uint(4 U16): [u16; 4] => UVec4;
            R32Uint(1 U32): u32 => u32;
            Rg32Uint(2 U32): [u32; 2] => UVec2;
            Rgba32Uint(4 U32): [u32; 4] => UVec4;
            Rgba8Sint(4 I8): [i8; 4] => IVec4;
            Rgba16Sint(4 I16): [i16; 4] => IVec4;
            R32Sint(1 I32): i32 => i32;
            Rg32Sint(2 I32): [i32; 2] => IVec2;
            Rgba32Sint(4 I32): [i32; 4] => IVec4;
        }
    };
}

macro_rules! define_formats {
    ($($name:ident($count:literal $channel:ident): $texel:ty => $value:ty;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum TextureFormat {
            $($name),*
        }

        impl TextureFormat {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn channel(self) -> Channel {
                match self {
                    $(Self::$name => Channel::$channel),*
                }
            }

            #[inline]
            pub fn channel_count(self) -> usize {
                match self {
                    $(Self::$name => $count),*
                }
            }
        }
    };
}

with_texture_formats!(define_formats);

impl TextureFormat {
    #[inline]
    pub fn texel_bytes(self) -> usize {
        self.channel_count() * self.channel().bytes()
    }

    /// Whether blue comes first in memory. A kernel sees red first in every format.
    #[inline]
    pub fn is_reversed(self) -> bool {
        matches!(self, Self::Bgra8Unorm | Self::Bgra8UnormSrgb)
    }

    /// The format that a shader stores into. No GPU stores sRGB, so the shader encodes that itself.
    pub fn stored_as(self) -> Self {
        match self {
            Self::Rgba8UnormSrgb => Self::Rgba8Unorm,
            Self::Bgra8UnormSrgb => Self::Bgra8Unorm,
            other => other,
        }
    }
}

/// How one number of a texel lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Unorm8,
    /// The alpha of such a texel is a `Unorm8`.
    Srgb8,
    Snorm8,
    F16,
    F32,
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
}

impl Channel {
    /// As the host holds it.
    #[inline]
    pub fn in_memory(self) -> crate::Scalar {
        use crate::Scalar;
        match self {
            Self::Unorm8 | Self::Srgb8 | Self::U8 => Scalar::U8,
            Self::Snorm8 | Self::I8 => Scalar::I8,
            Self::F16 => Scalar::F16,
            Self::F32 => Scalar::F32,
            Self::U16 => Scalar::U16,
            Self::U32 => Scalar::U32,
            Self::I16 => Scalar::I16,
            Self::I32 => Scalar::I32,
        }
    }

    /// As a kernel sees it: an `f32`, a `u32` or an `i32`.
    pub fn in_kernel(self) -> crate::Scalar {
        match self {
            Self::Unorm8 | Self::Srgb8 | Self::Snorm8 | Self::F16 | Self::F32 => crate::Scalar::F32,
            Self::U8 | Self::U16 | Self::U32 => crate::Scalar::U32,
            Self::I8 | Self::I16 | Self::I32 => crate::Scalar::I32,
        }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.in_memory().bits() as usize / 8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dimension {
    D2,
    D2Array,
    D3,
}

/// How `sample` finds a value between texels, and past the edges.
///
/// `Nearest` takes the texel in which the point lies, and `Linear` blends those around it. Past an
/// edge, `Clamp` goes on with the edge's texels, `Repeat` starts over, and `Mirror` turns back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampler {
    NearestClamp,
    NearestRepeat,
    NearestMirror,
    LinearClamp,
    LinearRepeat,
    LinearMirror,
}

/// Each [`Sampler`], by the number of its variant.
pub const SAMPLERS: [Sampler; 6] = {
    use Sampler::*;
    [NearestClamp, NearestRepeat, NearestMirror, LinearClamp, LinearRepeat, LinearMirror]
};

impl Sampler {
    #[doc(hidden)]
    #[inline]
    pub fn is_linear(self) -> bool {
        matches!(self, Self::LinearClamp | Self::LinearRepeat | Self::LinearMirror)
    }

    #[doc(hidden)]
    #[inline]
    pub fn edge(self) -> Edge {
        match self {
            Self::NearestClamp | Self::LinearClamp => Edge::Clamp,
            Self::NearestRepeat | Self::LinearRepeat => Edge::Repeat,
            Self::NearestMirror | Self::LinearMirror => Edge::Mirror,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Clamp,
    Repeat,
    Mirror,
}

/// What a kernel's signature says of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureType {
    pub format: TextureFormat,
    pub dimension: Dimension,
    /// A thread has only the texel at its global id. The runtime keeps the grid within the texture.
    pub is_each: bool,
}

/// The bindings that a shader has for one texture. They come in the order of these fields, and
/// after all of the kernel's buffers but that of its large locals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureBindings {
    /// One to load and sample through. It shows the texture as it was before the dispatch.
    pub is_read: bool,
    /// One to store through, in the format that it is [stored as](TextureFormat::stored_as).
    pub is_stored: bool,
    /// By [`Edge`], whether it is sampled linearly. Each takes a sampler, if the device filters it.
    pub filters: [bool; 3],
}

impl TextureBindings {
    pub fn filtered_edges(self) -> impl Iterator<Item = Edge> {
        let edges = [Edge::Clamp, Edge::Repeat, Edge::Mirror];
        edges.into_iter().filter(move |&edge| self.filters[edge as usize])
    }
}

//! A type for each format. They have wgpu's names.

use bytemuck::Pod;
use glam::{IVec2, IVec4, UVec2, UVec4, Vec2, Vec4};
use half::f16;
use kernelgraph_abi::texture::TextureFormat;
use std::fmt::Debug;

/// The format of a texture, such as [`Rgba8Unorm`].
pub trait TexelFormat: sealed::Known + Copy + 'static {
    /// A texel as it lies in memory: what is uploaded, read, and copied to and from slots.
    type Texel: Pod + Debug + PartialEq + Send + Sync;
    /// What a kernel loads, samples and stores. Red comes first in every format.
    type Value: Pod + Debug + PartialEq;
    /// wgpu's name for it.
    const WGPU: wgpu::TextureFormat;
}

mod sealed {
    pub trait Known {
        const FORMAT: super::TextureFormat;
    }
}

macro_rules! define_formats {
    ($($name:ident($count:literal $channel:ident): $texel:ty => $value:ty;)*) => {
        $(
            #[doc = concat!(
                "The format of `", stringify!($texel), "` in memory, and `", stringify!($value),
                "` in a kernel."
            )]
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}

            impl TexelFormat for $name {
                type Texel = $texel;
                type Value = $value;
                const WGPU: wgpu::TextureFormat = wgpu::TextureFormat::$name;
            }

            impl sealed::Known for $name {
                const FORMAT: TextureFormat = TextureFormat::$name;
            }
        )*

        pub(crate) fn in_wgpu(format: TextureFormat) -> wgpu::TextureFormat {
            match format {
                $(TextureFormat::$name => wgpu::TextureFormat::$name),*
            }
        }
    };
}

kernelgraph_abi::with_texture_formats!(define_formats);

//! The formats of textures, as `kernelgraph_abi::texture` lists them.

pub trait TexelFormat {
    type Texel;
    type Value;
}

pub enum R8Unorm {}
impl TexelFormat for R8Unorm {
    type Texel = u8;
    type Value = f32;
}

pub enum Rg8Unorm {}
impl TexelFormat for Rg8Unorm {
    type Texel = [u8; 2];
    type Value = Vec2;
}

pub enum Rgba8Unorm {}
impl TexelFormat for Rgba8Unorm {
    type Texel = [u8; 4];
    type Value = Vec4;
}

pub enum Rgba8UnormSrgb {}
impl TexelFormat for Rgba8UnormSrgb {
    type Texel = [u8; 4];
    type Value = Vec4;
}

pub enum Bgra8Unorm {}
impl TexelFormat for Bgra8Unorm {
    type Texel = [u8; 4];
    type Value = Vec4;
}

pub enum Bgra8UnormSrgb {}
impl TexelFormat for Bgra8UnormSrgb {
    type Texel = [u8; 4];
    type Value = Vec4;
}

pub enum Rgba8Snorm {}
impl TexelFormat for Rgba8Snorm {
    type Texel = [i8; 4];
    type Value = Vec4;
}

pub enum R16Float {}
impl TexelFormat for R16Float {
    type Texel = f16;
    type Value = f32;
}

pub enum Rg16Float {}
impl TexelFormat for Rg16Float {
    type Texel = [f16; 2];
    type Value = Vec2;
}

pub enum Rgba16Float {}
impl TexelFormat for Rgba16Float {
    type Texel = [f16; 4];
    type Value = Vec4;
}

pub enum R32Float {}
impl TexelFormat for R32Float {
    type Texel = f32;
    type Value = f32;
}

pub enum Rg32Float {}
impl TexelFormat for Rg32Float {
    type Texel = [f32; 2];
    type Value = Vec2;
}

pub enum Rgba32Float {}
impl TexelFormat for Rgba32Float {
    type Texel = [f32; 4];
    type Value = Vec4;
}

pub enum R8Uint {}
impl TexelFormat for R8Uint {
    type Texel = u8;
    type Value = u32;
}

pub enum Rgba8Uint {}
impl TexelFormat for Rgba8Uint {
    type Texel = [u8; 4];
    type Value = UVec4;
}

pub enum R16Uint {}
impl TexelFormat for R16Uint {
    type Texel = u16;
    type Value = u32;
}

pub enum Rgba16Uint {}
impl TexelFormat for Rgba16Uint {
    type Texel = [u16; 4];
    type Value = UVec4;
}

pub enum R32Uint {}
impl TexelFormat for R32Uint {
    type Texel = u32;
    type Value = u32;
}

pub enum Rg32Uint {}
impl TexelFormat for Rg32Uint {
    type Texel = [u32; 2];
    type Value = UVec2;
}

pub enum Rgba32Uint {}
impl TexelFormat for Rgba32Uint {
    type Texel = [u32; 4];
    type Value = UVec4;
}

pub enum Rgba8Sint {}
impl TexelFormat for Rgba8Sint {
    type Texel = [i8; 4];
    type Value = IVec4;
}

pub enum Rgba16Sint {}
impl TexelFormat for Rgba16Sint {
    type Texel = [i16; 4];
    type Value = IVec4;
}

pub enum R32Sint {}
impl TexelFormat for R32Sint {
    type Texel = i32;
    type Value = i32;
}

pub enum Rg32Sint {}
impl TexelFormat for Rg32Sint {
    type Texel = [i32; 2];
    type Value = IVec2;
}

pub enum Rgba32Sint {}
impl TexelFormat for Rgba32Sint {
    type Texel = [i32; 4];
    type Value = IVec4;
}

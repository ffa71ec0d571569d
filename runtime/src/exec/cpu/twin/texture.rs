//! The twin's textures. Each channel is an ordinary access to memory, so the sanitizer sees it.
//!
//! The twin keeps every index, layer and level in range. `place` is as in [`super::access`].

use super::{thread::Thread, view::View};
use crate::builtins::texture::channels::{self, Lanes};
use crate::builtins::texture::{layout::TextureLayout, sampling};
use kernelgraph_abi::texture::{Dimension, Sampler, TextureFormat};

pub struct TextureView<'a> {
    view: View<'a>,
    layout: TextureLayout,
}

impl TextureView<'_> {
    #[inline]
    fn offset(&self, at: [u32; 3], level: u32) -> usize {
        self.layout.index(at, level) * self.layout.format.texel_bytes()
    }
}

impl<'a> Thread<'a> {
    #[inline]
    pub fn texture(
        &self,
        param: usize,
        format: TextureFormat,
        dimension: Dimension,
    ) -> TextureView<'a> {
        let layout = self.group.run.invocation.texture_layout(param, format, dimension);
        TextureView { view: self.view(param), layout }
    }

    #[inline]
    pub fn load_texel(&self, texture: &TextureView, place: u16, at: [u32; 3], level: u32) -> Lanes {
        let (view, format, start) =
            (texture.view, texture.layout.format, texture.offset(at, level));
        channels::decode(format, |byte| match format.channel().bytes() {
            1 => self.load8(view, start + byte, place).into(),
            2 => self.load16(view, start + byte, place).into(),
            _ => self.load32(view, start + byte, place),
        })
    }

    #[inline]
    pub fn sample_texture(
        &self,
        texture: &TextureView,
        place: u16,
        at: [u32; 3],
        level: u32,
        sampler: Sampler,
    ) -> Lanes {
        let load = |at| self.load_texel(texture, place, at, level);
        sampling::sample(&texture.layout, at, level, sampler, &load)
    }

    #[inline]
    pub fn store_texel(&self, texture: &TextureView, place: u16, at: [u32; 3], lanes: &[u32]) {
        let (view, format, start) = (texture.view, texture.layout.format, texture.offset(at, 0));
        channels::encode(format, lanes, |byte, bits| match format.channel().bytes() {
            1 => self.store8(view, start + byte, place, bits as u8),
            2 => self.store16(view, start + byte, place, bits as u16),
            _ => self.store32(view, start + byte, place, bits),
        });
    }
}

#[inline]
pub fn float_lanes(lanes: Lanes) -> [f32; 4] {
    lanes.map(f32::from_bits)
}

#[inline]
pub fn signed_lanes(lanes: Lanes) -> [i32; 4] {
    lanes.map(u32::cast_signed)
}

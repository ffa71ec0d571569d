//! A function's loads, samples and stores of textures.

use super::FunctionWriter;
use crate::ir::{Operand, TexelAccess, ValueId};
use crate::wgsl::memory::LANES;
use crate::wgsl::params::Home;
use crate::wgsl::texture::Texture;
use crate::wgsl::types::Value;

impl<'m> FunctionWriter<'_, 'm> {
    fn texture(&self, texel: &TexelAccess) -> &'m Texture {
        match &self.cx.params.homes[texel.texture.index()] {
            Home::Texture(texture) => texture,
            _ => unreachable!("only a texture has texels"),
        }
    }

    pub(super) fn texture_load(&mut self, id: ValueId, texel: &TexelAccess) {
        let (texture, at, level) =
            (self.texture(texel), self.codes(&texel.at), self.code(texel.level));
        let read = match texel.sampler {
            Some(sampler) => texture.sample(self.w, sampler, &at, level),
            None => texture.load(&at, level),
        };
        let vector = self.w.bind(None, &read);
        let lanes = LANES.map(|lane| Value::Whole(vector.member(lane)));
        self.define_read(id, Value::Parts(lanes.into()));
    }

    pub(super) fn texture_store(&mut self, texel: &TexelAccess, lanes: &[Operand]) {
        let (at, lanes) = (self.codes(&texel.at), self.codes(lanes));
        let store = self.texture(texel).store(self.w, &at, lanes);
        self.w.out.line(format!("{store};"));
    }
}

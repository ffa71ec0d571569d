//! Writes accesses to textures. The runtime carries them out, on the bits of each lane.

use super::function::{Writer, put};
use super::{items, scalar};
use crate::ir::{Operand, Scalar, TexelAccess, Type};

impl Writer<'_, '_> {
    pub fn texture_load(&mut self, texel: &TexelAccess, ty: &Type) -> String {
        let (level, target) = (self.operand(texel.level), self.texel(texel));
        let bits = match texel.sampler {
            Some(sampler) => format!("t.sample_texture({target},{level},Sampler::{sampler:?})"),
            None => format!("t.load_texel({target},{level})"),
        };
        match ty.part(0).and_then(Type::as_scalar) {
            Some(Scalar::F32) => format!("float_lanes({bits})"),
            Some(Scalar::I32) => format!("signed_lanes({bits})"),
            _ => bits,
        }
    }

    pub fn texture_store(&mut self, texel: &TexelAccess, lanes: &[Operand]) {
        let target = self.texel(texel);
        put!(self, "t.store_texel({target},&[{}]);", self.bits_of(lanes));
    }

    /// The arguments that name the texture, the line of the access, and its coordinates.
    fn texel(&mut self, texel: &TexelAccess) -> String {
        let place = self.twin.places.index(texel.span);
        format!("&b{},{place},[{}]", texel.texture.0, self.bits_of(&texel.at))
    }

    fn bits_of(&self, operands: &[Operand]) -> String {
        let bits = |&it: &Operand| scalar::to_bits(self.scalar_of(it), &self.operand(it));
        items::list(operands.iter().map(bits))
    }
}

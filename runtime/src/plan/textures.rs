//! Changes to a plan's imported textures between runs.

use super::Plan;
use crate::builtins::texture::TexelFormat;
use crate::builtins::texture::layout::TextureLayout;
use crate::device::TextureBuffer;
use crate::error::{Origin, Problem, Result};
use crate::recording::{RootSource, TextureSlot};

impl Plan {
    /// As [`Plan::rebind`], for an [`import_texture`](crate::Graph::import_texture).
    ///
    /// # Errors
    ///
    /// If `import` is not the whole of one of this graph's imports, or `texture` has another shape
    /// or device, or lacks a usage that the plan needs.
    #[track_caller]
    pub fn rebind_texture<F: TexelFormat, D>(
        &mut self,
        import: TextureSlot<F, D>,
        texture: &TextureBuffer<F, D>,
    ) -> Result<()> {
        let (index, root) = self.whole_root(import.texels, RootSource::Import, "rebind_texture")?;
        if !texture.device.executor().is(self.device.executor()) {
            return Err(root.origin.blame(Problem::ForeignTexture));
        }
        same_shape(texture.layout, import.layout).map_err(|problem| root.origin.blame(problem))?;
        self.put_behind(&[(index, texture.storage.clone())])?;
        self.rebound = true;
        Ok(())
    }

    /// As [`Plan::swap`], for two [`import_texture`](crate::Graph::import_texture)s.
    ///
    /// # Errors
    ///
    /// If either is not the whole of one of this graph's imports, if their shapes differ, or if one
    /// lacks a usage that its new place needs.
    #[track_caller]
    pub fn swap_textures<F: TexelFormat, D>(
        &mut self,
        a: TextureSlot<F, D>,
        b: TextureSlot<F, D>,
    ) -> Result<()> {
        let (method, call) = ("swap_textures", Origin::here("swap_textures"));
        self.whole_root(a.texels, RootSource::Import, method)?;
        self.whole_root(b.texels, RootSource::Import, method)?;
        same_shape(b.layout, a.layout).map_err(|problem| call.blame(problem))?;
        self.swap(a.texels, b.texels)
    }
}

fn same_shape(given: TextureLayout, expected: TextureLayout) -> Result<(), Problem> {
    if given == expected { Ok(()) } else { Err(Problem::WrongTextureShape { given, expected }) }
}

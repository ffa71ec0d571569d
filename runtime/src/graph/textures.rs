//! Records textures. Each is a root like any slot's, so the same copies and fills serve it.

use super::Graph;
use crate::builtins::texture::layout::TextureLayout;
use crate::builtins::texture::{TexelFormat, TextureDimension, TextureShape};
use crate::device::TextureBuffer;
use crate::error::{Origin, Problem, Result};
use crate::exec::{Lifetime, Storage};
use crate::recording::{Node, Op, Readback, RootSource, Slot, TextureSlot};
use std::sync::Arc;

/// Textures. A `shape` is `[width, height]`, `[width, height, depth]`, `[width, height, layers]` or a
/// [`TextureShape`]. Texels run row after row, layer after layer and level after level.
impl Graph {
    /// A texture that holds `texels` at the start of every run. They go to the device now, once.
    #[track_caller]
    pub fn upload_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: impl Into<TextureShape<D>>,
        texels: &[F::Texel],
    ) -> TextureSlot<F, D> {
        self.add_texture(RootSource::Upload, "upload_texture", shape.into(), |layout| {
            Problem::expect_texels(texels.len(), &layout)?;
            let storage = self.device.executor().texture(layout, Lifetime::Recycled)?;
            storage.write(bytemuck::cast_slice(texels), false).map(|()| Some(storage))
        })
    }

    /// A texture that holds zeroed texels at the start of every run.
    #[track_caller]
    pub fn zeros_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: impl Into<TextureShape<D>>,
    ) -> TextureSlot<F, D> {
        self.add_texture(RootSource::Zeros, "zeros_texture", shape.into(), |_| Ok(None))
    }

    /// A texture for a node to write, under the rules of [`Graph::scratch`].
    #[track_caller]
    pub fn scratch_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: impl Into<TextureShape<D>>,
    ) -> TextureSlot<F, D> {
        self.add_texture(RootSource::Scratch, "scratch_texture", shape.into(), |_| Ok(None))
    }

    /// A slot that is `texture` itself, changed in place. Importing it again gives the same slot.
    #[track_caller]
    pub fn import_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        texture: &TextureBuffer<F, D>,
    ) -> TextureSlot<F, D> {
        let TextureBuffer { device, storage, layout, .. } = texture;
        let mut state = self.state.borrow_mut();
        let (id, next) = (state.recording.id, state.recording.roots.len());
        let root = *state.imports.entry(storage.identity()).or_insert(next);
        drop(state);
        if root != next {
            return TextureSlot::new(Slot::whole(id, root, layout.len()), *layout);
        }
        let storage = match device.executor().is(self.device.executor()) {
            true => Ok(Some(storage.clone())),
            false => Err(Problem::ForeignTexture),
        };
        self.add_texture_root(RootSource::Import, "import_texture", *layout, storage)
    }

    /// Copies between textures of one shape.
    #[track_caller]
    pub fn copy_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        from: TextureSlot<F, D>,
        to: TextureSlot<F, D>,
    ) -> Node<()> {
        let are_sound = [from, to].iter().all(|it| it.texels.erased().is_sound());
        if are_sound && from.layout != to.layout {
            self.refuse(
                "copy_texture",
                Problem::UnequalTextures { from: from.layout, to: to.layout },
            );
        }
        self.copy_texels("copy_texture", from.texels, to.texels)
    }

    /// Copies a slot into a texture that has as many texels. Its rows need no padding.
    #[track_caller]
    pub fn copy_to_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        from: Slot<F::Texel>,
        to: TextureSlot<F, D>,
    ) -> Node<()> {
        self.copy_texels("copy_to_texture", from, to.texels)
    }

    /// Copies a texture into a slot that has as many elements. Its rows get no padding.
    #[track_caller]
    pub fn copy_from_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        from: TextureSlot<F, D>,
        to: Slot<F::Texel>,
    ) -> Node<()> {
        self.copy_texels("copy_from_texture", from.texels, to)
    }

    /// Sets every texel of `texture` to `texel`.
    #[track_caller]
    pub fn fill_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        texture: TextureSlot<F, D>,
        texel: F::Texel,
    ) -> Node<()> {
        let (to, value) = (texture.texels.erased(), bytemuck::bytes_of(&texel).into());
        Node::new(self.add_node(Op::Fill { to, value }, "fill_texture"))
    }

    /// Brings back the texels that `texture` holds at this point of the recording, as
    /// [`Graph::read`] does.
    #[track_caller]
    pub fn read_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        texture: TextureSlot<F, D>,
    ) -> Readback<F::Texel> {
        let origin = Origin::here("read_texture");
        let texels = self.add_root(RootSource::Scratch, texture.texel_count(), origin, Ok(None));
        self.copy_texels("read_texture", texture.texels, texels);
        self.read(texels)
    }

    #[track_caller]
    fn copy_texels<T>(&self, what: &'static str, from: Slot<T>, to: Slot<T>) -> Node<()> {
        if from.size().varies() || to.size().varies() {
            self.refuse(what, Problem::VaryingTexels);
        }
        Node::new(self.add_node(Op::Copy(Box::new([from.erased(), to.erased()])), what))
    }

    #[track_caller]
    fn add_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        source: RootSource,
        what: &'static str,
        shape: TextureShape<D>,
        storage: impl FnOnce(TextureLayout) -> Result<Option<Storage>, Problem>,
    ) -> TextureSlot<F, D> {
        let layout = self.device.texture_layout::<F, D>(shape);
        // The graph will not compile, so any shape will do for the handle.
        let least =
            TextureLayout { format: F::FORMAT, dimension: D::DIMENSION, sides: [1; 3], levels: 1 };
        self.add_texture_root(
            source,
            what,
            layout.clone().unwrap_or(least),
            layout.and_then(storage),
        )
    }

    #[track_caller]
    fn add_texture_root<F: TexelFormat, D: TextureDimension>(
        &self,
        source: RootSource,
        what: &'static str,
        layout: TextureLayout,
        storage: Result<Option<Storage>, Problem>,
    ) -> TextureSlot<F, D> {
        let texels = self.add_root(source, layout.len(), Origin::here(what), storage);
        let recording = &mut self.state.borrow_mut().recording;
        Arc::make_mut(recording).roots[texels.erased().root].texture = Some(layout);
        TextureSlot::new(texels, layout)
    }
}

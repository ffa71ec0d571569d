//! The transfers of buffers and textures that take a graph of their own.

use super::Graph;
use crate::builtins::texture::{TexelFormat, TextureDimension};
use crate::device::{Buffer, TextureBuffer};
use crate::error::Result;
use bytemuck::Pod;

impl<T: Pod> Buffer<T> {
    /// Replaces its elements from the index `offset` on, after everything that was submitted
    /// earlier. On a GPU, a range that starts or ends within 4 bytes takes a small kernel.
    ///
    /// ```
    /// let buffer = kernelgraph::Device::new()?.upload(&[1, 2, 3, 4])?;
    /// buffer.write_at(1, &[20, 30])?;
    /// let mut last = [0; 2];
    /// buffer.read_at(2, &mut last)?;
    /// assert_eq!(last, [30, 4]);
    /// # Ok::<(), kernelgraph::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `data` would pass its end, or the device is lost.
    #[track_caller]
    pub fn write_at(&self, offset: usize, data: &[T]) -> Result<()> {
        let start = self.byte_of_range(offset, data.len())?;
        let is_whole_words = start.is_multiple_of(4) && size_of_val(data).is_multiple_of(4);
        if is_whole_words || self.as_wgpu().is_none() {
            return Ok(self.storage.write_at(start, bytemuck::cast_slice(data))?);
        }
        // A GPU's queue writes only whole words, but a graph's copy leaves the rest of one alone.
        let g = Graph::new(&self.device);
        g.copy(g.upload(data), g.import(self).slice(offset..offset + data.len()));
        g.compile()?.submit().map(drop)
    }
}

impl<F: TexelFormat, D: TextureDimension> TextureBuffer<F, D> {
    /// Waits for everything that was submitted earlier, and gives its texels.
    ///
    /// # Errors
    ///
    /// If memory runs out, or the device is lost.
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<F::Texel>> {
        let g = Graph::new(&self.device);
        let texels = g.read_texture(g.import_texture(self));
        Ok(g.run()?.take(texels))
    }

    /// As [`TextureBuffer::to_vec`], without blocking.
    ///
    /// # Errors
    ///
    /// Those of [`TextureBuffer::to_vec`].
    #[track_caller]
    pub fn to_vec_async(&self) -> impl Future<Output = Result<Vec<F::Texel>>> + use<F, D> {
        let g = Graph::new(&self.device);
        let texels = g.read_texture(g.import_texture(self));
        // Submitted at the first poll, it follows the same work as a buffer's read does.
        let plan = g.compile();
        async move { Ok(plan?.run_async().await?.take(texels)) }
    }
}

//! wgpu's own copies to and from textures, which come before and after a command's calls.
//!
//! A loop's gate can stop a call but not a copy. So the copies of a command that is gated leave every
//! slot as it was unless its calls run: they only fill stand-ins, or put back what they took.

use super::memory::{TexturePart, extent};
use crate::error::Problem;
use crate::exec::gpu::encoding::Encoding;
use wgpu::TextureUsages as Usage;

/// Where the rows of one level lie in a buffer, in bytes.
#[derive(Clone)]
pub(crate) struct Rows {
    pub buffer: wgpu::Buffer,
    pub start: usize,
    /// From the start of one to that of the next.
    pub pitch: usize,
}

/// Each list has the rows for each level of its part.
pub(crate) enum TextureCopy {
    Between { from: TexturePart, to: TexturePart },
    Out { from: TexturePart, to: Vec<Rows> },
    In { from: Vec<Rows>, to: TexturePart },
}

#[derive(Default)]
pub(crate) struct TextureCopies {
    pub before: Vec<TextureCopy>,
    pub after: Vec<TextureCopy>,
}

impl TextureCopies {
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Encodes them round whatever `calls` encodes.
    pub fn encode(&self, encoding: &mut Encoding, calls: impl FnOnce(&mut Encoding)) {
        self.before.iter().for_each(|copy| copy.encode(encoding.encoder()));
        calls(encoding);
        self.after.iter().for_each(|copy| copy.encode(encoding.encoder()));
    }

    pub fn check_usages(&self) -> Result<(), Problem> {
        for copy in self.before.iter().chain(&self.after) {
            if let TextureCopy::Between { from, .. } | TextureCopy::Out { from, .. } = copy {
                from.require(Usage::COPY_SRC, "a texture that it has to copy from")?;
            }
            if let TextureCopy::Between { to, .. } | TextureCopy::In { to, .. } = copy {
                to.require(Usage::COPY_DST, "a texture that it has to copy into")?;
            }
        }
        Ok(())
    }
}

impl TextureCopy {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Between { from, to } => {
                for (source, target) in from.levels.iter().zip(&to.levels) {
                    let size = extent(source);
                    encoder.copy_texture_to_texture(from.origin(source), to.origin(target), size);
                }
            }
            Self::Out { from, to } => {
                for (layers, rows) in from.levels.iter().zip(to) {
                    let rows = rows.in_wgpu(layers.height);
                    encoder.copy_texture_to_buffer(from.origin(layers), rows, extent(layers));
                }
            }
            Self::In { from, to } => {
                for (rows, layers) in from.iter().zip(&to.levels) {
                    let rows = rows.in_wgpu(layers.height);
                    encoder.copy_buffer_to_texture(rows, to.origin(layers), extent(layers));
                }
            }
        }
    }
}

impl Rows {
    fn in_wgpu(&self, height: u32) -> wgpu::TexelCopyBufferInfo<'_> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: self.start as u64,
            bytes_per_row: Some(self.pitch as u32),
            rows_per_image: Some(height),
        };
        wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout }
    }
}

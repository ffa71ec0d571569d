//! The kinds of buffer that the executor uses. All of them come from its pool.

use super::Gpu;
use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::exec::pool::{BufferKind, Lease, size_class};
use wgpu::BufferUsages as Usage;

pub(super) type BufferLease = Lease<wgpu::Buffer, Purpose>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// What kernels read and write within a plan.
    Storage,
    /// A `Buffer`. Its owner may keep the `wgpu::Buffer`, so it is never reused.
    Exported,
    /// Launch words and fill patterns.
    Constants,
    /// Launch words and workgroups that the device writes.
    Control,
    Timestamps,
    Upload,
    Download,
    /// No buffer, but the same pool keeps and counts it.
    Texture(TextureLayout),
}

impl BufferKind for Purpose {}

/// A range of a buffer at one index of a bind group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bound {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Gpu {
    /// A buffer of at least `bytes`, and of whole 16-byte units where the limit allows.
    pub(super) fn lease(&self, purpose: Purpose, bytes: usize) -> Result<BufferLease, Problem> {
        self.check_alive()?;
        let size = if purpose == Purpose::Exported {
            bytes.max(1).next_multiple_of(16)
        } else {
            size_class(bytes)
        };
        let size = (size as u64).min(self.capabilities.limits.max_buffer_size & !3);
        let copies = Usage::COPY_SRC | Usage::COPY_DST;
        let launching = Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT;
        let (label, usage) = match purpose {
            Purpose::Storage => ("kernelgraph slot", Usage::STORAGE | copies),
            Purpose::Exported => (
                "kernelgraph buffer",
                Usage::STORAGE
                    | Usage::VERTEX
                    | Usage::INDEX
                    | Usage::UNIFORM
                    | Usage::INDIRECT
                    | copies,
            ),
            Purpose::Constants => ("kernelgraph constants", launching | Usage::COPY_DST),
            Purpose::Control => ("kernelgraph indirect grid", launching | Usage::COPY_SRC),
            Purpose::Timestamps => {
                ("kernelgraph timestamps", Usage::QUERY_RESOLVE | Usage::COPY_SRC)
            }
            Purpose::Upload => ("kernelgraph upload", Usage::MAP_WRITE | Usage::COPY_SRC),
            Purpose::Download => ("kernelgraph download", Usage::MAP_READ | Usage::COPY_DST),
            Purpose::Texture(_) => unreachable!("a texture is no buffer"),
        };
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: purpose == Purpose::Upload,
        };
        let create = || {
            self.catching_with(Problem::OutOfMemory { bytes }, || {
                Ok(self.device.create_buffer(&descriptor))
            })
        };
        if purpose == Purpose::Exported {
            self.pool.lease_new((purpose, size as usize), create)
        } else {
            self.pool.lease((purpose, size as usize), create)
        }
    }
}

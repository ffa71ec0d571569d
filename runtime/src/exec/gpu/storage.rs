//! A GPU buffer that the host reads and writes, or a texture that it writes.

use super::Gpu;
use super::buffers::{BufferLease, Purpose};
use super::download::Downloads;
use super::encoding::Encoding;
use super::platform::{Completion, Ticket};
use super::texture::GpuTexture;
use super::timer::Timer;
use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::exec::{Identity, Lifetime};
use crate::lock;
use std::sync::{Arc, Mutex};
use wgpu::BufferUsages as Usage;

pub(crate) struct GpuStorage {
    gpu: Arc<Gpu>,
    memory: Memory,
    /// The queries around the last timed write, until a run reports them.
    pub(super) write_timer: Mutex<Option<Timer>>,
}

enum Memory {
    Buffer(BufferLease),
    Texture(GpuTexture),
}

impl GpuStorage {
    /// Memory for a `Buffer`, all zero.
    pub fn zeroed(gpu: &Arc<Gpu>, bytes: usize) -> Result<Arc<Self>, Problem> {
        Ok(Self::new(gpu, gpu.lease(Purpose::Exported, bytes)?))
    }

    /// Memory from the pool, with stale content.
    pub fn recycled(gpu: &Arc<Gpu>, bytes: usize) -> Result<Arc<Self>, Problem> {
        Ok(Self::new(gpu, gpu.lease(Purpose::Storage, bytes)?))
    }

    pub(super) fn new(gpu: &Arc<Gpu>, buffer: BufferLease) -> Arc<Self> {
        Self::holding(gpu, Memory::Buffer(buffer))
    }

    pub fn new_texture(
        gpu: &Arc<Gpu>,
        layout: TextureLayout,
        lifetime: Lifetime,
    ) -> Result<Arc<Self>, Problem> {
        Ok(Self::holding(gpu, Memory::Texture(GpuTexture::new(gpu, layout, lifetime)?)))
    }

    pub fn wrap_texture(
        gpu: &Arc<Gpu>,
        texture: wgpu::Texture,
        layout: TextureLayout,
    ) -> Result<Arc<Self>, Problem> {
        Ok(Self::holding(gpu, Memory::Texture(GpuTexture::wrap(gpu, texture, layout)?)))
    }

    fn holding(gpu: &Arc<Gpu>, memory: Memory) -> Arc<Self> {
        Arc::new(Self { gpu: gpu.clone(), memory, write_timer: Mutex::default() })
    }

    /// Takes an application's buffer, which does not count as this device's memory.
    pub fn wrap(gpu: &Arc<Gpu>, buffer: wgpu::Buffer) -> Result<Arc<Self>, Problem> {
        let refuse = |reason| Err(Problem::UnusableBuffer { reason });
        let missing = (Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST) - buffer.usage();
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter_names().map(|(name, _)| name).collect();
            return refuse(format!("its usage lacks {}", names.join(" | ")));
        }
        if !buffer.size().is_multiple_of(4) {
            return refuse(format!("its size, {} bytes, is not a multiple of 4", buffer.size()));
        }
        match gpu.probe_owner(|encoder| encoder.clear_buffer(&buffer, 0, Some(0))) {
            Err(Problem::Backend(cause)) => {
                refuse(format!("it belongs to another device, or is invalid; {cause}"))
            }
            Err(problem) => Err(problem),
            Ok(()) => Ok(Self::new(gpu, gpu.pool.adopt((Purpose::Exported, 0), buffer))),
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        match &self.memory {
            Memory::Buffer(buffer) => buffer,
            Memory::Texture(_) => unreachable!("no slot lies in a texture"),
        }
    }

    pub fn texture(&self) -> Option<&GpuTexture> {
        if let Memory::Texture(texture) = &self.memory { Some(texture) } else { None }
    }

    pub fn identity(&self) -> Identity {
        match &self.memory {
            Memory::Buffer(buffer) => Identity::Gpu((**buffer).clone()),
            Memory::Texture(texture) => Identity::GpuTexture(texture.as_wgpu().clone()),
        }
    }

    /// Replaces its first bytes, and may change the rest of the last word. A texture takes all of its
    /// bytes, untimed.
    pub fn write(&self, bytes: &[u8], timed: bool) -> Result<(), Problem> {
        #[cfg(target_family = "wasm")]
        self.gpu.platform.holds.check_free(&[self.identity()])?;
        if let Some(texture) = self.texture() {
            return texture.write(&self.gpu, bytes);
        }
        let timer = self.gpu.upload(&mut self.gpu.turn(), (self.buffer(), 0), bytes, timed)?;
        *lock(&self.write_timer) = timer;
        Ok(())
    }

    /// Replaces whole words.
    pub fn write_at(&self, start: usize, bytes: &[u8]) -> Result<(), Problem> {
        #[cfg(target_family = "wasm")]
        self.gpu.platform.holds.check_free(&[self.identity()])?;
        self.gpu.upload(&mut self.gpu.turn(), (self.buffer(), start), bytes, false).map(drop)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self, start: usize, bytes: &mut [u8]) -> Result<(), Problem> {
        use super::staging::CHUNK;

        let turn = self.gpu.turn();
        if bytes.len() <= CHUNK {
            let (download, _) = self.request(start, bytes.len())?;
            drop(turn);
            return self.receive(download, bytes);
        }
        // Each lane has one chunk under way, so staging stays small however large the buffer is.
        let chunks = bytes.chunks_mut(CHUNK).enumerate();
        self.gpu.for_each_chunk(chunks, |(index, chunk)| {
            self.receive(self.request(start + index * CHUNK, chunk.len())?.0, chunk)
        })
    }

    /// It stages all of the bytes at once, as other work may be enqueued while it waits.
    pub async fn read_async(&self, start: usize, bytes: &mut [u8]) -> Result<(), Problem> {
        #[cfg(target_family = "wasm")]
        self.gpu.platform.holds.freed(&[self.identity()]).await;
        let (download, last) = {
            let _turn = self.gpu.turn();
            self.request(start, bytes.len())?
        };
        Completion::of(&self.gpu, last).reached(&self.gpu).await?;
        self.receive(download, bytes)
    }

    fn request(&self, start: usize, len: usize) -> Result<(Downloads<()>, Ticket), Problem> {
        let mut download = Downloads::new();
        let last = self.gpu.catching(|| {
            let mut encoding = Encoding::new(&self.gpu);
            download.push(&mut encoding, self.buffer(), start..start + len, ())?;
            download.submit(&mut encoding)
        })?;
        Ok((download, last))
    }

    fn receive(&self, download: Downloads<()>, mut into: &mut [u8]) -> Result<(), Problem> {
        download.receive(&self.gpu, |(), len| {
            into.split_off_mut(..len).expect("that much was asked for")
        })
    }
}

//! The buffers that hold kernels' large constant tables. Each is uploaded once for a device.

use super::Gpu;
use crate::error::Problem;
use crate::lock;
use std::collections::HashMap;
use std::sync::Mutex;

/// By the address and the length of their contents, which are statics of the program.
#[derive(Default)]
pub(super) struct TableBuffers(Mutex<HashMap<(usize, usize), wgpu::Buffer>>);

#[cfg(target_family = "wasm")]
impl TableBuffers {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

impl Gpu {
    pub(super) fn table_buffer(&self, contents: &'static [u8]) -> Result<wgpu::Buffer, Problem> {
        let key = (contents.as_ptr().addr(), contents.len());
        if let Some(found) = lock(&self.tables.0).get(&key) {
            return Ok(found.clone());
        }
        let buffer = self.catching(|| {
            let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("constant tables"),
                size: contents.len() as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            // wgpu carries this out ahead of whatever is submitted next.
            self.queue.write_buffer(&buffer, 0, contents);
            Ok::<_, Problem>(buffer)
        })?;
        Ok(lock(&self.tables.0).entry(key).or_insert(buffer).clone())
    }
}

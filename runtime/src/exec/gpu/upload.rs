//! Sends bytes to the device through wgpu's queue, to ride with the next submission.

use super::Gpu;
use crate::error::Problem;

/// How many small writes wgpu may hold back, each with its own staging buffer.
const UNSUBMITTED_LIMIT: usize = 64;

/// The small writes since the last submission.
#[derive(Default)]
pub(super) struct Unsubmitted(usize);

impl Gpu {
    /// Call this inside [`Gpu::catching`].
    pub(super) fn write_small(
        &self,
        unsubmitted: &mut Unsubmitted,
        (to, start): (&wgpu::Buffer, usize),
        bytes: &[u8],
    ) -> Result<(), Problem> {
        let (words, rest) = bytes.split_at(bytes.len() & !3);
        if !words.is_empty() {
            self.queue.write_buffer(to, start as u64, words);
        }
        if !rest.is_empty() {
            self.queue.write_buffer(to, (start + words.len()) as u64, &padded(rest));
        }
        unsubmitted.0 += 1;
        if unsubmitted.0 >= UNSUBMITTED_LIMIT {
            *unsubmitted = Unsubmitted::default();
            self.submit([])?;
        }
        Ok(())
    }
}

pub(super) fn padded(rest: &[u8]) -> [u8; 4] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
}

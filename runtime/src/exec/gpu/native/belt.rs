//! Sends large writes in chunks through a belt of mapped buffers, so that the host fills one while
//! the device copies another.

use crate::error::Problem;
use crate::exec::gpu::Gpu;
use crate::exec::gpu::buffers::Purpose;
use crate::exec::gpu::encoding::Encoding;
use crate::exec::gpu::staging::{CHUNK, Mapping};
use crate::exec::gpu::timer::{QueryPair, Timer};
use crate::exec::gpu::upload::{Unsubmitted, padded};
use crate::lock;
use std::{collections::VecDeque, sync::Mutex};

/// Up to this size, the staging buffer that wgpu makes for each write costs less than a submission.
const SMALL_WRITE: usize = 256 << 10;

/// How many chunks may be on their way before a write waits for the device.
const BELT_LENGTH: usize = 16;

/// Staging buffers that were submitted, oldest first. Each comes back mapped.
#[derive(Default)]
pub(super) struct Belt(Mutex<VecDeque<Mapping>>);

impl Belt {
    /// Gives the pool those that are back. With `make_room`, waits until the belt can take another.
    pub fn recall(&self, gpu: &Gpu, make_room: bool) -> Result<(), Problem> {
        loop {
            let mut belt = lock(&self.0);
            let must_wait = make_room && belt.len() >= BELT_LENGTH;
            let Some(oldest) = belt.pop_front_if(|oldest| oldest.is_ready() || must_wait) else {
                return Ok(());
            };
            drop(belt);
            oldest.wait(gpu)?;
        }
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

impl Gpu {
    /// Writes `bytes` from a word of a buffer on, and zeros up to the next word. Gives the timer,
    /// if `timed`.
    pub(in crate::exec::gpu) fn upload(
        &self,
        unsubmitted: &mut Unsubmitted,
        (to, start): (&wgpu::Buffer, usize),
        bytes: &[u8],
        timed: bool,
    ) -> Result<Option<Timer>, Problem> {
        if bytes.is_empty() || (bytes.len() <= SMALL_WRITE && !timed) {
            return self
                .catching(|| self.write_small(unsubmitted, (to, start), bytes))
                .map(|()| None);
        }
        let chunks = bytes.chunks(CHUNK).enumerate();
        let timer = if timed { Timer::new(self, chunks.len())? } else { None };
        self.platform.lanes.for_each(chunks, |(index, chunk)| {
            let pair = timer.as_ref().and_then(|timer| timer.pair(index));
            self.catching(|| self.write_chunk(to, start + index * CHUNK, chunk, pair.as_ref()))
        })?;
        Ok(timer)
    }

    fn write_chunk(
        &self,
        to: &wgpu::Buffer,
        offset: usize,
        chunk: &[u8],
        pair: Option<&QueryPair>,
    ) -> Result<(), Problem> {
        let (len, (words, rest)) =
            (chunk.len().next_multiple_of(4), chunk.split_at(chunk.len() & !3));
        self.platform.belt.recall(self, true)?;
        let mut staging = self.lease(Purpose::Upload, len)?;
        // Only a mapped one is of use to the next taker.
        staging.reusable = false;
        let mut view =
            staging.get_mapped_range_mut(..).map_err(|error| self.mapping_failed(&error))?;
        view.slice(..words.len()).copy_from_slice(words);
        view.slice(words.len()..len).copy_from_slice(&padded(rest)[..len - words.len()]);
        drop(view);
        staging.unmap();
        let mut encoding = Encoding::new(self);
        encoding.timed(pair, |it| {
            it.encoder().copy_buffer_to_buffer(&staging, 0, to, offset as u64, len as u64)
        });
        let mapping = Mapping::request(self, staging, wgpu::MapMode::Write, encoding.submit()?);
        lock(&self.platform.belt.0).push_back(mapping);
        Ok(())
    }
}

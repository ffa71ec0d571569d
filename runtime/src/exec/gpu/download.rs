//! Brings bytes back through staging buffers. Small reads share one, and a large read is cut into
//! many, so that the host copies one out while the device fills the next.

use super::Gpu;
use super::buffers::{BufferLease, Purpose};
use super::encoding::Encoding;
use super::platform::Ticket;
use super::staging::{CHUNK, Mapping};
use crate::error::Problem;
use std::ops::Range;

/// The reads of one run. `T` names where the bytes of each go.
pub(super) struct Downloads<T> {
    /// The one being filled is last.
    unused: Vec<BufferLease>,
    filling: Vec<Stretch<T>>,
    filled: usize,
    batches: Vec<Batch<T>>,
    /// The last submission, unless a batch waits for it anyway.
    unawaited: Option<Ticket>,
    /// The bytes count only if the receipts up to this one are in order.
    last_receipt: u64,
}

struct Batch<T> {
    staging: Mapping,
    pieces: Vec<Stretch<T>>,
}

/// The next bytes of one target, and where they are in the staging buffer.
struct Stretch<T> {
    target: T,
    bytes: Range<usize>,
}

/// The whole words that hold `bytes`. A GPU copies nothing smaller.
pub(super) fn words_around(bytes: &Range<usize>) -> Range<usize> {
    bytes.start & !3..bytes.end.next_multiple_of(4)
}

impl<T: Copy + Send> Downloads<T> {
    pub fn new() -> Self {
        Self {
            unused: Vec::new(),
            filling: Vec::new(),
            filled: 0,
            batches: Vec::new(),
            unawaited: None,
            last_receipt: 0,
        }
    }

    /// Takes staging for reads whose [`words_around`] come to `bytes`, unless it has some. Done
    /// before anything is submitted, that keeps a run from failing halfway for want of memory.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: usize) -> Result<(), Problem> {
        if self.unused.is_empty() {
            let sizes = (0..bytes).step_by(CHUNK).rev().map(|start| CHUNK.min(bytes - start));
            self.unused =
                sizes.map(|size| gpu.lease(Purpose::Download, size)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// It submits only if it outgrows one staging buffer.
    pub fn push(
        &mut self,
        encoding: &mut Encoding,
        from: &wgpu::Buffer,
        bytes: Range<usize>,
        target: T,
    ) -> Result<(), Problem> {
        let mut words = if bytes.is_empty() { 0..0 } else { words_around(&bytes) };
        while !words.is_empty() {
            if self.unused.last().is_some_and(|staging| staging.size() == self.filled as u64) {
                self.submit(encoding)?;
            }
            self.reserve(encoding.gpu, words.len())?;
            let staging = self.unused.last().expect("there is staging for at least a word");
            let (start, len) =
                (words.start, words.len().min(staging.size() as usize - self.filled));
            encoding.encoder().copy_buffer_to_buffer(
                from,
                start as u64,
                staging,
                self.filled as u64,
                len as u64,
            );
            let wanted = bytes.start.max(start) - start..bytes.end.min(start + len) - start;
            self.filling.push(Stretch {
                target,
                bytes: self.filled + wanted.start..self.filled + wanted.end,
            });
            words.start += len;
            self.filled += len;
        }
        Ok(())
    }

    /// Submits `encoding`, and asks for the staging buffer that it was filling.
    pub fn submit(&mut self, encoding: &mut Encoding) -> Result<Ticket, Problem> {
        let (submission, filled) = (encoding.submit()?, std::mem::take(&mut self.filled));
        self.unawaited = (filled == 0).then(|| submission.clone());
        self.last_receipt = encoding.gpu.receipts.latest();
        if filled > 0
            && let Some(staging) = self.unused.pop()
        {
            let staging =
                Mapping::request(encoding.gpu, staging, wgpu::MapMode::Read, submission.clone());
            self.batches.push(Batch { staging, pieces: std::mem::take(&mut self.filling) });
        }
        Ok(submission)
    }

    /// Waits for all that was submitted, and copies the bytes out. `next` gives the next so many
    /// bytes of a target, or as many as that has left. Where nothing can block, the caller has
    /// awaited the last submission.
    pub fn receive<'a>(
        self,
        gpu: &Gpu,
        mut next: impl FnMut(T, usize) -> &'a mut [u8],
    ) -> Result<(), Problem> {
        let batches = self.batches.into_iter().map(|Batch { staging, pieces }| {
            let pieces = pieces
                .into_iter()
                .map(|piece| (next(piece.target, piece.bytes.len()), piece.bytes));
            (staging, pieces.collect::<Vec<_>>())
        });
        gpu.for_each_chunk(batches.collect::<Vec<_>>().into_iter(), |(staging, pieces)| {
            staging.read(gpu, |bytes| {
                pieces
                    .into_iter()
                    .for_each(|(to, from)| to.copy_from_slice(&bytes[from][..to.len()]));
            })
        })?;
        gpu.end_download(self.unawaited.as_ref())?;
        gpu.receipts.check_through(gpu, self.last_receipt)
    }
}

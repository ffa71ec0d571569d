//! Words that shaders read from a buffer, packed into pages with a copy on the host.
//!
//! A page is sent again, whole, before the first run after any change to it.

use super::Gpu;
use super::buffers::{Bound, BufferLease, Purpose};
use super::upload::Unsubmitted;
use crate::error::Problem;

const PAGE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Constants {
    pages: Vec<Page>,
    changed: Vec<usize>,
}

struct Page {
    buffer: BufferLease,
    words: Vec<u32>,
    changed: bool,
}

/// Room for some words.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConstantCell {
    page: usize,
    start: usize,
    pub len: usize,
}

impl Constants {
    pub fn allocate(&mut self, gpu: &Gpu, len: usize) -> Result<ConstantCell, Problem> {
        let limits = &gpu.capabilities.limits;
        let alignment = limits
            .min_uniform_buffer_offset_alignment
            .max(limits.min_storage_buffer_offset_alignment) as usize
            / 4;
        let next = |page: &Page| page.words.len().next_multiple_of(alignment);
        if self.pages.last().is_none_or(|page| 4 * (next(page) + len) > PAGE_BYTES) {
            let buffer = gpu.lease(Purpose::Constants, PAGE_BYTES.max(4 * len))?;
            self.pages.push(Page { buffer, words: Vec::new(), changed: false });
        }
        let page = self.pages.len() - 1;
        let start = next(&self.pages[page]);
        self.pages[page].words.resize(start + len, 0);
        Ok(ConstantCell { page, start, len })
    }

    pub fn write(&mut self, cell: ConstantCell, words: &[u32]) {
        let page = &mut self.pages[cell.page];
        page.words[cell.start..][..cell.len].copy_from_slice(words);
        if !std::mem::replace(&mut page.changed, true) {
            self.changed.push(cell.page);
        }
    }

    pub fn binding(&self, cell: ConstantCell) -> Bound {
        Bound {
            buffer: (*self.pages[cell.page].buffer).clone(),
            offset: 4 * cell.start as u64,
            size: 4 * cell.len as u64,
        }
    }

    pub fn send(&mut self, gpu: &Gpu, unsubmitted: &mut Unsubmitted) -> Result<(), Problem> {
        while let Some(&page) = self.changed.last() {
            let page = &mut self.pages[page];
            gpu.write_small(unsubmitted, &page.buffer, bytemuck::cast_slice(&page.words))?;
            page.changed = false;
            self.changed.pop();
        }
        Ok(())
    }
}

//! Words that shaders read from a buffer, packed into pages with a copy on the host.
//!
//! A page is sent again, whole, before the first run after any change to it.

use super::Gpu;
use super::buffers::{Bound, BufferLease, Purpose};
use super::upload::Unsubmitted;
use crate::error::Problem;
use std::ops::Range;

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

impl ConstantCell {
    /// Some of its words. They can be written, but not bound.
    pub fn part(self, words: Range<usize>) -> Self {
        Self { start: self.start + words.start, len: words.len(), ..self }
    }
}

impl Constants {
    pub fn allocate(&mut self, gpu: &Gpu, len: usize) -> Result<ConstantCell, Problem> {
        let next = |page: &Page| page.words.len().next_multiple_of(gpu.binding_step_words());
        if self.pages.last().is_none_or(|page| 4 * (next(page) + len) > PAGE_BYTES) {
            let buffer = gpu.lease(Purpose::Constants, PAGE_BYTES.max(4 * len))?;
            self.pages.push(Page { buffer, words: Vec::new(), changed: false });
        }
        let page = self.pages.len() - 1;
        let start = next(&self.pages[page]);
        self.pages[page].words.resize(start + len, 0);
        self.mark_changed(page);
        Ok(ConstantCell { page, start, len })
    }

    pub fn read(&self, cell: ConstantCell) -> &[u32] {
        &self.pages[cell.page].words[cell.start..][..cell.len]
    }

    pub fn write(&mut self, cell: ConstantCell, words: &[u32]) {
        let page = &mut self.pages[cell.page];
        let old = &mut page.words[cell.start..][..cell.len];
        if old != words {
            old.copy_from_slice(words);
            self.mark_changed(cell.page);
        }
    }

    fn mark_changed(&mut self, page: usize) {
        if !std::mem::replace(&mut self.pages[page].changed, true) {
            self.changed.push(page);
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
            gpu.write_small(unsubmitted, (&page.buffer, 0), bytemuck::cast_slice(&page.words))?;
            page.changed = false;
            self.changed.pop();
        }
        Ok(())
    }
}

//! Bytes that threads share. All of the twin's `unsafe` is here.
//!
//! Every access is a relaxed atomic, so a race is never undefined. Rust also forbids racing atomics
//! of different sizes. A twin reaches each scalar only as that scalar, and a dispatch in which two
//! parameters see the same bytes as different scalars runs on one thread.

use super::memory::AlignedBlock;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{marker::PhantomData, ops::Range};

pub fn share(blocks: &mut [AlignedBlock]) -> &[AtomicU64] {
    // SAFETY: a block is two aligned `u64`s, which is the layout of two `AtomicU64`s, and the
    // exclusive borrow lasts as long as the result, so nothing else reaches the bytes.
    unsafe { std::slice::from_raw_parts(blocks.as_mut_ptr().cast(), blocks.len() * 2) }
}

/// The bytes of one parameter.
#[derive(Clone, Copy)]
pub struct View<'a> {
    start: *const u8,
    len: usize,
    /// `len`, or 0 if the sanitizer watches: one test then sends every access the slow way.
    unwatched_len: usize,
    /// Indexes [`CpuCode::regions`](super::CpuCode::regions).
    pub(super) region: usize,
    words: PhantomData<&'a [AtomicU64]>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        words: &'a [AtomicU64],
        bytes: Range<usize>,
        region: usize,
        watched: bool,
    ) -> Self {
        assert!(bytes.start <= bytes.end && bytes.end <= size_of_val(words));
        let (start, len) = (words.as_ptr().cast::<u8>().wrapping_add(bytes.start), bytes.len());
        Self {
            start,
            len,
            unwatched_len: if watched { 0 } else { len },
            region,
            words: PhantomData,
        }
    }

    /// The atomic at `offset`, if it is in range and aligned.
    #[inline]
    pub(super) fn cell<A: AtomicCell>(self, offset: usize) -> Option<&'a A> {
        self.cell_below(self.len, offset)
    }

    /// The same, unless the sanitizer has to see the access.
    #[inline(always)]
    pub(super) fn unwatched_cell<A: AtomicCell>(self, offset: usize) -> Option<&'a A> {
        self.cell_below(self.unwatched_len, offset)
    }

    #[inline(always)]
    fn cell_below<A: AtomicCell>(self, end: usize, offset: usize) -> Option<&'a A> {
        if offset >= end || end - offset < A::SIZE {
            return None;
        }
        // SAFETY: `end` is at most `len`, so the offset stays within the words given to `new`.
        let address = unsafe { self.start.add(offset) };
        if address as usize & (A::SIZE - 1) != 0 {
            return None;
        }
        // SAFETY: the bytes are in range, aligned, initialised, and borrowed for `'a` as atomics,
        // and `A` is an atomic integer. The module's comment covers accesses of other sizes.
        Some(unsafe { &*address.cast::<A>() })
    }
}

/// An atomic integer whose size and alignment are both `SIZE`.
pub(super) trait AtomicCell: Sized {
    const SIZE: usize = size_of::<Self>();
}

impl AtomicCell for AtomicU8 {}
impl AtomicCell for AtomicU16 {}
impl AtomicCell for AtomicU32 {}
impl AtomicCell for AtomicU64 {}

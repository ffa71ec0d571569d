//! Host memory for buffers. Whoever reads or changes it holds its lock.

use super::bitmap::Bitmap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::{fmt, ptr};

/// The bytes of one buffer, aligned to 16. Offsets and ranges count bytes, and lie within it.
pub struct HostMemory {
    contents: Mutex<Contents>,
}

pub struct Contents {
    pub blocks: Vec<AlignedBlock>,
    /// The bytes of scratch memory that nothing has written. Only the sanitizer sets any.
    pub unwritten: Option<Bitmap>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub struct AlignedBlock([u64; 2]);

impl Contents {
    pub fn bytes(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    pub fn first_unwritten(&self, range: Range<usize>) -> Option<usize> {
        self.unwritten.as_ref()?.first_set(range)
    }

    /// Marks `range` as written, and gives its bytes.
    pub fn overwrite(&mut self, range: Range<usize>) -> &mut [u8] {
        if let Some(unwritten) = &self.unwritten {
            unwritten.set(range.clone(), false);
        }
        &mut self.bytes()[range]
    }

    fn unwritten(&mut self) -> &Bitmap {
        self.unwritten.get_or_insert_with(|| Bitmap::clear(size_of_val(&*self.blocks)))
    }
}

impl HostMemory {
    /// `None` if the host cannot spare `len` bytes.
    pub fn zeroed(len: usize) -> Option<Self> {
        let blocks = bytemuck::try_zeroed_vec(len.div_ceil(size_of::<AlignedBlock>())).ok()?;
        Some(Self { contents: Mutex::new(Contents { blocks, unwritten: None }) })
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        self.lock().overwrite(offset..offset + bytes.len()).copy_from_slice(bytes);
    }

    pub fn read(&self, offset: usize, into: &mut [u8]) {
        self.with_bytes(offset..offset + into.len(), |bytes| into.copy_from_slice(bytes));
    }

    pub fn with_bytes<R>(&self, range: Range<usize>, read: impl FnOnce(&[u8]) -> R) -> R {
        read(&self.lock().bytes()[range])
    }

    /// Repeats `pattern` over `range`.
    pub fn fill(&self, range: Range<usize>, pattern: &[u8]) {
        let mut contents = self.lock();
        let bytes = contents.overwrite(range);
        if pattern.iter().all(|&byte| byte == 0) {
            return bytes.fill(0);
        }
        let mut filled = pattern.len().min(bytes.len());
        bytes[..filled].copy_from_slice(&pattern[..filled]);
        while filled < bytes.len() {
            let more = filled.min(bytes.len() - filled);
            bytes.copy_within(..more, filled);
            filled += more;
        }
    }

    /// Copies `range` of `from`, which may be this memory, to `offset`. What nothing had written
    /// there counts as unwritten here.
    pub fn copy_from(&self, offset: usize, from: &Self, range: Range<usize>) {
        let target = offset..offset + range.len();
        let mut locked = Locked::new(vec![self, from]);
        let (to, from) = (locked.position(self), locked.position(from));
        let source = &locked.contents[from];
        let unwritten =
            source.unwritten.as_ref().filter(|bits| bits.first_set(range.clone()).is_some());
        let unwritten = unwritten.map(|bits| bits.cut(range.clone()));
        if let Ok([to, from]) = locked.contents.get_disjoint_mut([to, from]) {
            to.overwrite(target.clone()).copy_from_slice(&from.bytes()[range]);
        } else {
            locked.contents[to].overwrite(target.clone());
            locked.contents[to].bytes().copy_within(range, offset);
        }
        if let Some(unwritten) = unwritten {
            locked.contents[to].unwritten().set_from(offset, &unwritten, 0..target.len());
        }
    }

    /// Has the sanitizer report any read of `range` until something writes it.
    pub fn mark_unwritten(&self, range: Range<usize>) {
        self.lock().unwritten().set(range, true);
    }

    pub fn first_unwritten(&self, range: Range<usize>) -> Option<usize> {
        self.lock().first_unwritten(range)
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        crate::lock(&self.contents)
    }
}

impl fmt::Debug for HostMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostMemory").finish_non_exhaustive()
    }
}

/// Several memories, each locked once. Taking them in order of address rules out deadlock.
pub struct Locked<'a> {
    pub memories: Vec<&'a HostMemory>,
    pub contents: Vec<MutexGuard<'a, Contents>>,
}

impl<'a> Locked<'a> {
    pub fn new(mut memories: Vec<&'a HostMemory>) -> Self {
        memories.sort_unstable_by_key(|memory| ptr::from_ref(*memory));
        memories.dedup_by_key(|memory| ptr::from_ref(*memory));
        Self { contents: memories.iter().map(|memory| memory.lock()).collect(), memories }
    }

    /// The index of `memory`, which is one of them.
    pub fn position(&self, memory: &HostMemory) -> usize {
        self.memories.partition_point(|other| ptr::from_ref(*other) < ptr::from_ref(memory))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fill_repeats_a_pattern_within_its_range() {
        let memory = HostMemory::zeroed(11).unwrap();
        memory.fill(1..10, &[1, 2, 3]);
        assert_eq!(memory.with_bytes(0..11, <[u8]>::to_vec), [0, 1, 2, 3, 1, 2, 3, 1, 2, 3, 0]);
    }

    #[test]
    fn an_overlapping_copy_moves_the_bytes_and_their_state() {
        let memory = HostMemory::zeroed(8).unwrap();
        memory.mark_unwritten(0..8);
        memory.write(0, &[1, 2, 3]);
        memory.copy_from(2, &memory, 0..6);
        assert_eq!(memory.with_bytes(0..5, <[u8]>::to_vec), [1, 2, 1, 2, 3]);
        assert_eq!(memory.first_unwritten(0..8), Some(5));
    }

    #[test]
    fn an_impossible_size_is_refused() {
        assert!(HostMemory::zeroed(usize::MAX).is_none());
    }
}

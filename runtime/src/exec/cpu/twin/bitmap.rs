//! One bit for each byte of a buffer.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// It changes through `&self` because several parameters may share it, but one thread at a time.
#[derive(Debug)]
pub struct Bitmap(Vec<AtomicU64>);

impl Bitmap {
    pub fn clear(len: usize) -> Self {
        Self((0..len.div_ceil(64)).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline]
    pub fn set(&self, range: Range<usize>, value: bool) {
        let mut at = range.start;
        while at < range.end {
            let (word, mask) = (&self.0[at / 64], mask(at, range.end));
            let old = word.load(Relaxed);
            word.store(if value { old | mask } else { old & !mask }, Relaxed);
            at = (at | 63) + 1;
        }
    }

    #[inline]
    pub fn first_set(&self, range: Range<usize>) -> Option<usize> {
        let mut at = range.start;
        while at < range.end {
            let bits = self.0[at / 64].load(Relaxed) & mask(at, range.end);
            if bits != 0 {
                return Some((at & !63) + bits.trailing_zeros() as usize);
            }
            at = (at | 63) + 1;
        }
        None
    }

    /// The bits of `range`, as a bitmap of their own.
    pub fn cut(&self, range: Range<usize>) -> Self {
        let part = Self::clear(range.len());
        part.set_from(0, self, range);
        part
    }

    /// Sets the bits from `start` on that are set in `range` of `from`.
    pub fn set_from(&self, start: usize, from: &Self, range: Range<usize>) {
        let mut at = range.start;
        while let Some(bit) = from.first_set(at..range.end) {
            let to = start + bit - range.start;
            self.set(to..to + 1, true);
            at = bit + 1;
        }
    }
}

/// The bits of `start..end` that lie in the word of `start`.
#[inline]
fn mask(start: usize, end: usize) -> u64 {
    (u64::MAX >> 64_usize.saturating_sub(end - start)) << (start % 64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_vec_of_bools() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (bitmap, mut bools) = (Bitmap::clear(300), [false; 300]);
        for _ in 0..2000 {
            let [changed, asked] = [(); 2].map(|()| {
                let start = rng.usize(..=300);
                start..rng.usize(start..=300)
            });
            let value = rng.bool();
            bitmap.set(changed.clone(), value);
            bools[changed].fill(value);
            let first = bools[asked.clone()].iter().position(|&bit| bit);
            assert_eq!(bitmap.cut(asked.clone()).first_set(0..asked.len()), first);
            assert_eq!(bitmap.first_set(asked.clone()), first.map(|at| at + asked.start));
        }
    }
}

//! Seeded orders. They are written out here so that a seed keeps its meaning in every release.

/// Spreads each bit of `x` over the result.
pub fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// Orders the threads of the workgroup at `group`. With no seed they stay as they are.
pub fn shuffle<T>(threads: &mut [T], seed: Option<u64>, group: usize) {
    let Some(seed) = seed else { return };
    let key = scramble(scramble(seed) ^ group as u64);
    for last in 1..threads.len() {
        let random = scramble(key.wrapping_add(last as u64)) >> 32;
        threads.swap(last, ((random * (last as u64 + 1)) >> 32) as usize);
    }
}

/// An order of `0..len` that takes no memory.
pub struct Permutation {
    len: u64,
    seed: Option<u64>,
}

impl Permutation {
    /// With no seed it is the identity.
    pub fn new(len: usize, seed: Option<u64>) -> Self {
        Self { len: len as u64, seed }
    }

    pub fn get(&self, index: usize) -> usize {
        let Some(seed) = self.seed else { return index };
        let bits = self.len.next_power_of_two().trailing_zeros();
        let mut x = index as u64;
        // Each round permutes the numbers of `bits` bits, so following it leads back below `len`.
        loop {
            let mut key = seed;
            for _ in 0..3 {
                key = scramble(key);
                x = x.wrapping_mul(key | 1).wrapping_add(key >> 32) & ((1 << bits) - 1);
                x ^= x >> (bits / 2 + 1);
            }
            if x < self.len {
                return x as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    fn order(len: usize, seed: u64) -> Vec<usize> {
        (0..len).map(|index| Permutation::new(len, Some(seed)).get(index)).collect()
    }

    #[test]
    fn every_workgroup_runs_once() {
        for len in (1..70).chain([1000, 4097]) {
            let mut order = order(len, len as u64);
            order.sort_unstable();
            assert!(order.into_iter().eq(0..len));
        }
    }

    #[test]
    fn seeds_reach_every_order_of_three() {
        let groups: HashSet<_> = (0..200).map(|seed| order(3, seed)).collect();
        let threads = (0..200).map(|seed| {
            let mut threads = [0, 1, 2];
            shuffle(&mut threads, Some(seed), 0);
            threads
        });
        assert_eq!((groups.len(), threads.collect::<HashSet<_>>().len()), (6, 6));
    }
}

//! Iterators that go on after a `None`, where it shows which method std advances them by.

use crate::oracle::{agree, grid};

#[kernelgraph::gpu]
mod gaps {
    /// Counts up, and gives `None` at each bit that is set.
    #[derive(Clone)]
    pub struct Gaps(pub u32, pub u32);

    impl Iterator for Gaps {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.1 += 1;
            (self.1 < 20 && self.0 >> (self.1 - 1) & 1 == 0).then_some(self.1)
        }
    }

    pub fn gaps(bits: u32) -> Gaps {
        Gaps(bits, 0)
    }

    pub fn log(log: u32, item: u32) -> u32 {
        log.wrapping_mul(31).wrapping_add(item)
    }

    /// What its next calls give.
    pub fn rest(mut items: impl Iterator<Item = u32>, count: u32) -> u32 {
        (0..count + 5).fold(0, |all, _| log(all, items.next().unwrap_or(0)))
    }

    pub fn looped(items: impl Iterator<Item = u32>) -> u32 {
        let mut all = 0;
        for item in items {
            all = log(all, item);
        }
        all
    }
}
use gaps::*;

fn inputs() -> Vec<(u32, u32)> {
    grid(&Vec::from_iter(0..128), &[0, 1, 2, 3])
}

agree!(jumps(a: u32, b: u32) -> u32, in inputs() => {
    (0..20u32).map_while(|v| (v != a).then_some(v)).step_by(2).nth(3).unwrap_or(99);
    { let mut it = gaps(a).step_by(2); log(it.nth(b as usize).unwrap_or(0), it.nth(1).unwrap_or(0)) };
    gaps(a).step_by(1).take(3).enumerate().nth(b as usize).map_or(0, |it| it.1);
    (0..1).chain(gaps(a).step_by(2)).nth(b as usize).unwrap_or(0);
    [7; 9].iter().scan(a * 2, |bits, it| { *bits /= 2; (*bits % 2 == 0).then_some(it) }).step_by(2).copied().nth(b as usize).unwrap_or(0);
    gaps(a).fuse().step_by(2).nth(b as usize).unwrap_or(0);
    { let mut calls = 0; (0..9).inspect(|_| calls += 1).zip(0..a % 3).step_by(2).nth(b as usize); calls };
});

agree!(skips(a: u32, b: u32) -> u32, in inputs() => {
    looped(gaps(a).step_by(2).skip(b as usize)); gaps(a).step_by(2).skip(b as usize).fold(0, log);
    gaps(a).step_by(2).skip(b as usize).max().unwrap_or(0);
    gaps(a).step_by(2).skip(b as usize).any(|it| it > 2);
    looped(gaps(a).step_by(2).skip(b as usize).filter(|it| *it > 0));
    gaps(a).step_by(2).skip(b as usize).zip(1..).fold(0, |all, it| log(all, it.0));
    looped(gaps(a).step_by(2).step_by(2)); gaps(a).step_by(2).skip(1).nth(b as usize).unwrap_or(0);
    looped((0..2).filter(|i| *i < 9).flat_map(|i| gaps(a >> i).step_by(2).skip(b as usize)));
    gaps(a).cycle().skip(b as usize).take(9).fold(0, log);
});

agree!(takes(a: u32, b: u32) -> u32, in inputs() => {
    rest(gaps(a).take(4), b); rest(gaps(a).take(4).filter(|it| it % 2 == 0), b);
    { let mut it = gaps(a).take(5); it.find(|it| *it > b + 2); rest(it, b) };
    { let mut it = gaps(a).take(5); log(looped(&mut it), rest(it, b)) };
    { let mut it = gaps(a).take(5); log(it.by_ref().sum(), rest(it, b)) };
    { let mut it = gaps(a).take(5); log(it.by_ref().skip(b as usize).sum(), rest(it, b)) };
    { let mut it = gaps(a).take(5).map(|it| it + 1); it.nth(b as usize); rest(it, b) };
});

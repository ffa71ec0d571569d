use kernelgraph::prelude::*;

#[gpu]
mod own {
    #[derive(Clone, Copy, PartialEq, Eq, Ord)]
    pub struct Rank(pub u32);

    pub struct Counter(pub u32);

    impl Clone for Counter {
        fn clone(&self) -> Self {
            Self(0)
        }
    }

    impl Iterator for Counter {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }
        fn nth(&mut self, _: usize) -> Option<u32> {
            None
        }
        fn count(self) -> usize {
            0
        }
        fn fold<B, F: FnMut(B, u32) -> B>(self, start: B, _: F) -> B {
            start
        }
        fn find<P: FnMut(&u32) -> bool>(&mut self, _: P) -> Option<u32> {
            None
        }
    }
}
use own::{Counter, Rank};

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(other.0.cmp(&self.0))
    }
}

#[kernel]
fn unmarked_order(#[each] x: &mut u32) {
    [Rank(*x), Rank(1)].sort(); //~ a kernel sees no `impl PartialOrd<Rank> for Rank`
}

#[kernel]
fn overridden(#[each] x: &mut u32) {
    Counter(*x).skip(2).next(); //~ this iterator's own `nth`
    Counter(*x).enumerate().step_by(2).next(); //~ this iterator's own `nth`
    Counter(*x).enumerate().count(); //~ this iterator's own `count`
    Counter(*x).filter(|i| *i > 1).next(); //~ this iterator's own `find`
    Counter(*x).find(|i| *i > 1); //~ this iterator's own `find`
}

#[kernel]
fn summed(#[each] x: &mut u32) {
    *x = Counter(*x).map(|i| i + 1).sum(); //~ this iterator's own `fold`
}

#[kernel]
fn flattened(#[each] x: &mut u32) {
    *x = (0..*x).flat_map(Counter).sum(); //~ this iterator's own `fold`
}

#[kernel]
fn cycled(#[each] x: &mut u32) {
    Counter(*x).cycle().next(); //~ a type with a `Clone` of its own
}

#[kernel]
fn cycled_with_a_closure(#[each] x: &mut u32) {
    let counter = Counter(*x);
    let inner = move |i: u32| i + (&counter).0;
    (0..3).map(move |i| inner(i)).cycle().next(); //~ a type with a `Clone` of its own
}

#[kernel]
fn cycled_with_effects(calls: &Atomic<u32>) {
    (0..3).filter(|_| calls.fetch_add(1) > 5).cycle().next(); //~ side effects before this `cycle`
}

#[kernel]
fn resumed(#[each] x: &mut u32) {
    let items = (0..*x).map_while(|i| i.checked_sub(1));
    items.step_by(2).chain(0..1).nth(2); //~ may go on after a `None`
}

#[kernel]
fn fused_in_name(#[each] x: &mut u32) {
    (0..9).inspect(|_| *x += 1).zip(0..1).fuse().next(); //~ even once the `fuse` has ended
}

#[kernel]
fn counted_comparisons(x: &mut [u32], #[each] calls: &mut u32) {
    x.sort_by_key(|&it| (*calls += 1, it).1); //~ comparing for this sort has side effects
}

#[kernel]
fn skipped_then_taken(#[each] x: &mut u32) {
    let items = (0..*x).map(|i| (*x += 1, i).1);
    items.skip(3).take(2).max(); //~ the items that `skip` drops here have side effects
}

#[kernel]
fn taken_then_skipped_backwards(#[each] x: &mut u32, count: usize) {
    let items = (0..*x).map(|i| (*x += 1, i).1);
    items.take(count).rev().skip(1).next(); //~ a `take` that may be empty
}

fn main() {}

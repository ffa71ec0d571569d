//! Records a program's operations in a graph.

use super::program::{Cut, MOST, NUMBERS, Op, Part, WORDS};
use crate::kernels::*;
use kernelgraph::prelude::*;
use kernelgraph::{Node, Readback, algo};

/// So many words that the planner has their clears follow lengths.
pub const ROOMY: usize = 20_000;

#[kernel]
fn mix(#[each] a: u32, #[each] b: u32, #[each] y: &mut u32) {
    *y = a.wrapping_mul(31) ^ b;
}

#[kernel]
fn flip(#[each] x: &mut u8) {
    *x = !*x;
}

#[kernel]
fn remainder(of: u32, #[each] x: u32, #[each] y: &mut u32) {
    *y = x % of;
}

#[kernel]
fn count_down(count: &mut u32) {
    *count = count.saturating_sub(9);
}

pub struct Recorder {
    pub slots: Vec<Slot<u32>>,
    pub lengths: [Length; NUMBERS],
    pub counts: Slot<u32>,
    pub adds: Vec<Node<Add>>,
    pub reads: Vec<Readback<u8>>,
}

impl Recorder {
    pub fn record(&mut self, g: &Graph, op: &Op) {
        let words = |part: &Part| self.cut(self.slots[part.slot], part);
        let bytes = |part: &Part| self.cut(self.slots[part.slot].cast::<u8>(), part);
        match op {
            Op::Add(_, x, y) => self.adds.push(g.map(Add { amount: 0, x: words(x), y: words(y) })),
            Op::Accumulate(x, y) => _ = g.map(Accumulate { term: words(x), total: words(y) }),
            Op::Mix(a, b, y) => _ = g.map(Mix { a: words(a), b: words(b), y: words(y) }),
            Op::Reverse(x, y) => {
                _ = g.dispatch(Reverse { x: words(x), y: words(y) }, self.length(y))
            }
            Op::FlipBytes(x) => _ = g.map(Flip { x: bytes(x) }),
            Op::CopyBytes(from, to) => _ = g.copy(bytes(from), bytes(to)),
            Op::FillBytes(value, to) => _ = g.fill(bytes(to), *value),
            Op::ReadBytes(from) => self.reads.push(g.read(bytes(from))),
            &Op::Recount(count, slot) => {
                let (of, x) = (MOST as u32 + 1, self.slots[slot].slice(..1));
                g.map(Remainder { of, x, y: self.count(count) });
            }
            &Op::CountDown(count) => _ = g.dispatch(CountDown { count: self.count(count) }, 1),
            Op::Sum(x, slot) => {
                let (x, y) = (algo::reduce(g, words(x), algo::Sum), self.slots[*slot].slice(..1));
                g.map(Add { amount: 0, x, y });
            }
            Op::Scan(x, y) => _ = g.copy(algo::exclusive_scan(g, words(x), algo::Sum), words(y)),
            Op::Compact(x, slot) => {
                let flags = g.scratch(x.range.len()).first(self.length(x));
                g.map(Remainder { of: 2, x: words(x), y: flags });
                let (kept, count) = algo::compact(g, words(x), flags);
                g.copy(kept.first(count), self.slots[*slot].first(count));
            }
            Op::Make(_, 0) => self.slots.push(g.zeros(ROOMY).slice(..WORDS)),
            &Op::Make(_, word) => self.slots.push(g.upload(&[word; WORDS])),
            Op::Repeat(passes, flag, body) => {
                let flag = flag.map(|count| self.count(count));
                let body = |g: &Graph| body.iter().for_each(|op| self.record(g, op));
                match flag {
                    Some(flag) => g.repeat_while(flag, *passes, body),
                    None => g.repeat(*passes, body),
                }
            }
        }
    }

    fn count(&self, index: usize) -> Slot<u32> {
        self.counts.slice(index..=index)
    }

    fn length(&self, part: &Part) -> Length {
        match part.cut {
            Cut::None => part.range.len().into(),
            Cut::Length(index, factor) => self.lengths[index] * factor,
            Cut::Count(index, factor) => Length::from(self.count(index)) * factor,
        }
    }

    fn cut<T>(&self, slot: Slot<T>, part: &Part) -> Slot<T> {
        slot.slice(part.range.clone()).first(self.length(part))
    }
}

//! Makes up a program of graph operations, as plain data.

use fastrand::Rng;
use std::ops::Range;

pub const WORDS: usize = 72;

/// The most that a length or a count can be, and how many there are of each.
pub const MOST: usize = 33;
pub const NUMBERS: usize = 2;

/// Words or bytes of one of the slots.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub slot: usize,
    pub range: Range<usize>,
    pub cut: Cut,
}

/// It keeps only the first elements: this length or count, times a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    None,
    Length(usize, usize),
    Count(usize, usize),
}

#[derive(Clone, Debug)]
pub enum Op {
    /// The first number is an index of the amounts.
    Add(usize, Part, Part),
    Accumulate(Part, Part),
    Mix(Part, Part, Part),
    Reverse(Part, Part),
    FlipBytes(Part),
    CopyBytes(Part, Part),
    FillBytes(u8, Part),
    ReadBytes(Part),
    /// Sets this count from the first word of a slot.
    Recount(usize, usize),
    CountDown(usize),
    /// Into the first word of a slot.
    Sum(Part, usize),
    Scan(Part, Part),
    /// The odd words, into the start of a slot.
    Compact(Part, usize),
    /// Makes this slot, with this in each word.
    Make(usize, u32),
    /// The passes, the count that is its flag, and the body.
    Repeat(usize, Option<usize>, Vec<Op>),
}

pub struct Author {
    pub random: Rng,
    pub slots: usize,
    pub amounts: usize,
    pub has_algorithms: bool,
}

impl Author {
    pub fn ops(&mut self, most: usize, depth: usize) -> Vec<Op> {
        (0..self.random.usize(1..most)).map(|_| self.op(depth)).collect()
    }

    fn op(&mut self, depth: usize) -> Op {
        let (random, slots) = (&mut self.random, self.slots);
        // Few distinct ranges, so that maps often line up and fuse.
        let len = [WORDS, WORDS, WORDS, MOST][random.usize(..4)];
        let (number, slot) = (random.usize(..NUMBERS), random.usize(..slots));
        let kind = random.usize(..4);
        let cut = |len: usize| match kind {
            0 => Cut::Length(number, len / MOST),
            1 => Cut::Count(number, len / MOST),
            _ => Cut::None,
        };
        let [a, b, y] = [(); 3].map(|()| {
            let start = if len == WORDS { 0 } else { [0, 0, 1, 39][random.usize(..4)] };
            Part { slot: random.usize(..slots), range: start..start + len, cut: cut(len) }
        });
        let byte_len = random.usize(..=4 * WORDS);
        let [from, to] = [(); 2].map(|()| {
            let start = random.usize(..=4 * WORDS - byte_len);
            Part { slot: random.usize(..slots), range: start..start + byte_len, cut: cut(byte_len) }
        });
        let disjoint = |x: &Part| {
            x.slot != y.slot || x.range.end <= y.range.start || y.range.end <= x.range.start
        };
        let each_may_alias = [&a, &b].iter().all(|&x| disjoint(x) || *x == y);
        match random.usize(..22) {
            0..=3 if each_may_alias => {
                self.amounts += 1;
                Op::Add(self.amounts - 1, a, y)
            }
            4..=6 if each_may_alias => Op::Accumulate(a, y),
            7..=9 if each_may_alias => Op::Mix(a, b, y),
            10 if disjoint(&a) => Op::Reverse(a, y),
            11 => Op::FlipBytes(to),
            12 => Op::CopyBytes(from, to),
            13 => Op::FillBytes(random.u8(..3), to),
            14 => Op::Recount(number, slot),
            15 => {
                self.slots += 1;
                Op::Make(slots, random.u32(..2))
            }
            16 | 17 if depth < 2 => {
                let (passes, flag) = (random.usize(..5), random.bool().then_some(number));
                let mut body = self.ops(6, depth + 1);
                body.extend(flag.map(Op::CountDown));
                Op::Repeat(passes, flag, body)
            }
            18 | 19 if self.has_algorithms => match random.usize(..4) {
                0 => Op::Scan(a, y),
                1 => Op::Compact(a, slot),
                _ => Op::Sum(a, slot),
            },
            _ if depth == 0 => Op::ReadBytes(from),
            _ => Op::CountDown(number),
        }
    }
}

//! Runs a program's operations one by one, in plain Rust.

use super::program::{Cut, MOST, NUMBERS, Op, Part, WORDS};
use kernelgraph::bytemuck;
use std::ops::Range;

#[derive(Clone)]
pub struct Host {
    pub memory: Vec<[u32; WORDS]>,
    pub lengths: [usize; NUMBERS],
    pub counts: [u32; NUMBERS],
    pub amounts: Vec<u32>,
    pub reads: Vec<Vec<u8>>,
}

impl Host {
    /// Gives the slots that `ops` make the content that they have when new.
    pub fn renew(&mut self, ops: &[Op]) {
        for op in ops {
            match op {
                &Op::Make(slot, word) => self.memory[slot].fill(word),
                Op::Repeat(.., body) => self.renew(body),
                _ => {}
            }
        }
    }

    pub fn run(&mut self, op: &Op) {
        let zip = |x: &Part, y: &Part| self.words(x).into_iter().zip(self.words(y));
        match op {
            Op::Add(amount, x, y) => {
                let amount = self.amounts[*amount];
                self.set(y, self.words(x).into_iter().map(|x| x.wrapping_add(amount)))
            }
            Op::Accumulate(x, y) => self.set(y, zip(x, y).map(|(x, y)| x.wrapping_add(y))),
            Op::Mix(a, b, y) => self.set(y, zip(a, b).map(|(a, b)| a.wrapping_mul(31) ^ b)),
            Op::Reverse(x, y) => self.set(y, self.words(x).into_iter().rev()),
            Op::FlipBytes(x) => self.bytes(x).iter_mut().for_each(|byte| *byte = !*byte),
            Op::CopyBytes(from, to) => {
                let bytes = self.bytes(from).to_vec();
                self.bytes(to).copy_from_slice(&bytes);
            }
            Op::FillBytes(value, to) => self.bytes(to).fill(*value),
            Op::ReadBytes(from) => {
                let bytes = self.bytes(from).to_vec();
                self.reads.push(bytes);
            }
            &Op::Recount(count, slot) => {
                self.counts[count] = self.memory[slot][0] % (MOST as u32 + 1)
            }
            &Op::CountDown(count) => self.counts[count] = self.counts[count].saturating_sub(9),
            Op::Sum(x, slot) => {
                self.memory[*slot][0] = self.words(x).into_iter().fold(0, u32::wrapping_add)
            }
            Op::Scan(x, y) => {
                let add = |sum: &mut u32, x| Some(std::mem::replace(sum, sum.wrapping_add(x)));
                self.set(y, self.words(x).into_iter().scan(0, add))
            }
            Op::Compact(x, slot) => {
                let odd = self.words(x).into_iter().filter(|x| x % 2 == 1);
                self.memory[*slot].iter_mut().zip(odd).for_each(|(to, x)| *to = x);
            }
            Op::Make(..) => {}
            Op::Repeat(passes, flag, body) => {
                for _ in 0..*passes {
                    if flag.is_some_and(|count| self.counts[count] == 0) {
                        break;
                    }
                    self.renew(body);
                    body.iter().for_each(|op| self.run(op));
                }
            }
        }
    }

    fn range(&self, Part { range, cut, .. }: &Part) -> Range<usize> {
        let len = match *cut {
            Cut::None => range.len(),
            Cut::Length(index, factor) => self.lengths[index] * factor,
            Cut::Count(index, factor) => self.counts[index] as usize * factor,
        };
        range.start..range.start + len
    }

    fn words(&self, part: &Part) -> Vec<u32> {
        self.memory[part.slot][self.range(part)].to_vec()
    }

    fn bytes(&mut self, part: &Part) -> &mut [u8] {
        let range = self.range(part);
        &mut bytemuck::bytes_of_mut(&mut self.memory[part.slot])[range]
    }

    fn set(&mut self, part: &Part, words: impl Iterator<Item = u32>) {
        let range = self.range(part);
        self.memory[part.slot][range].copy_from_slice(&Vec::from_iter(words));
    }
}

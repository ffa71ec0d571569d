//! Random graphs give what a plain host loop gives, running their nodes one by one.

use crate::kernels::*;
use crate::support::*;
use fastrand::Rng;
use kernelgraph::prelude::*;
use kernelgraph::{Node, Readback, Result, bytemuck};
use std::ops::Range;

const WORDS: usize = 72;

#[kernel]
fn mix(#[each] a: u32, #[each] b: u32, #[each] y: &mut u32) {
    *y = a.wrapping_mul(31) ^ b;
}

#[kernel]
fn flip(#[each] x: &mut u8) {
    *x = !*x;
}

/// Words or bytes of one of the slots.
type Part = (usize, Range<usize>);

#[derive(Clone, Debug)]
enum Op {
    Add(u32, Part, Part),
    Accumulate(Part, Part),
    Mix(Part, Part, Part),
    Reverse(Part, Part),
    FlipBytes(Part),
    CopyBytes(Part, Part),
    FillBytes(u8, Part),
    ReadBytes(Part),
}

fn random_op(random: &mut Rng, slots: usize) -> Op {
    // Few distinct ranges, so that maps often line up and fuse.
    let len = [WORDS, WORDS, WORDS, 33][random.usize(..4)];
    let mut words = || {
        let start = if len == WORDS { 0 } else { [0, 0, 1, 39][random.usize(..4)] };
        (random.usize(..slots), start..start + len)
    };
    let (a, b, y) = (words(), words(), words());
    let byte_len = random.usize(..=4 * WORDS);
    let [from, to] = [(); 2].map(|()| {
        let start = random.usize(..=4 * WORDS - byte_len);
        (random.usize(..slots), start..start + byte_len)
    });
    let disjoint = |x: &Part| x.0 != y.0 || x.1.end <= y.1.start || y.1.end <= x.1.start;
    let each_may_alias = [&a, &b].iter().all(|&x| disjoint(x) || *x == y);
    match random.usize(..12) {
        0..=2 if each_may_alias => Op::Add(random.u32(..), a, y),
        3 | 4 if each_may_alias => Op::Accumulate(a, y),
        5 | 6 if each_may_alias => Op::Mix(a, b, y),
        7 if disjoint(&a) => Op::Reverse(a, y),
        8 => Op::FlipBytes(to),
        9 => Op::CopyBytes(from, to),
        10 => Op::FillBytes(random.u8(..3), to),
        _ => Op::ReadBytes(from),
    }
}

/// Gives what the op reads back, if anything.
fn on_host(op: &Op, memory: &mut [[u32; WORDS]]) -> Option<Vec<u8>> {
    let before = memory.to_vec();
    let word = |(slot, range): &Part, i: usize| before[*slot][range.start + i];
    let bytes = |(slot, range): &Part| bytemuck::bytes_of(&before[*slot])[range.clone()].to_vec();
    let mut set = |(slot, range): &Part, value: &dyn Fn(usize) -> u32| {
        memory[*slot][range.clone()].iter_mut().enumerate().for_each(|(i, y)| *y = value(i));
        None
    };
    let (to, new): (_, Vec<u8>) = match op {
        Op::Add(amount, x, y) => return set(y, &|i| word(x, i).wrapping_add(*amount)),
        Op::Accumulate(x, y) => return set(y, &|i| word(x, i).wrapping_add(word(y, i))),
        Op::Mix(a, b, y) => return set(y, &|i| word(a, i).wrapping_mul(31) ^ word(b, i)),
        Op::Reverse(x, y) => return set(y, &|i| word(x, x.1.len() - 1 - i)),
        Op::ReadBytes(from) => return Some(bytes(from)),
        Op::FlipBytes(to) => (to, bytes(to).iter().map(|byte| !byte).collect()),
        Op::CopyBytes(from, to) => (to, bytes(from)),
        Op::FillBytes(value, to) => (to, vec![*value; to.1.len()]),
    };
    bytemuck::bytes_of_mut(&mut memory[to.0])[to.1.clone()].copy_from_slice(&new);
    None
}

fn record(
    op: &Op,
    g: &Graph,
    slots: &[Slot<u32>],
    adds: &mut Vec<Node<Add>>,
    reads: &mut Vec<Readback<u8>>,
) {
    let words = |(slot, range): &Part| slots[*slot].slice(range.clone());
    let bytes = |(slot, range): &Part| slots[*slot].cast::<u8>().slice(range.clone());
    match op {
        Op::Add(amount, x, y) => {
            adds.push(g.map(Add { amount: *amount, x: words(x), y: words(y) }))
        }
        Op::Accumulate(x, y) => _ = g.map(Accumulate { term: words(x), total: words(y) }),
        Op::Mix(a, b, y) => _ = g.map(Mix { a: words(a), b: words(b), y: words(y) }),
        Op::Reverse(x, y) => _ = g.dispatch(Reverse { x: words(x), y: words(y) }, y.1.len()),
        Op::FlipBytes(x) => _ = g.map(Flip { x: bytes(x) }),
        Op::CopyBytes(from, to) => _ = g.copy(bytes(from), bytes(to)),
        Op::FillBytes(value, to) => _ = g.fill(bytes(to), *value),
        Op::ReadBytes(from) => reads.push(g.read(bytes(from))),
    }
}

/// Runs one random graph twice, with other values the second time. Gives how many maps were fused.
fn check(device: &Device, seed: u64) -> Result<usize> {
    let (mut random, g) = (Rng::with_seed(seed), Graph::new(device));
    let (mut start, mut slots, mut inputs, mut imports) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for index in 0..random.usize(2..7) {
        let mut data: [u32; WORDS] = std::array::from_fn(|_| random.u32(..));
        slots.push(match random.usize(..5) {
            0 => g.upload(&data),
            1 => *inputs.push_mut(g.input(WORDS)),
            2 => g.import(&imports.push_mut((index, device.upload(&data)?)).1),
            3 => {
                data.fill(0);
                g.zeros(WORDS)
            }
            _ => {
                let scratch = g.scratch(WORDS);
                g.map(Add { amount: 0, x: g.upload(&data), y: scratch });
                scratch
            }
        });
        start.push(data);
    }
    let mut ops: Vec<_> =
        (0..random.usize(1..25)).map(|_| random_op(&mut random, slots.len())).collect();
    ops.push(Op::ReadBytes((0, 0..4 * WORDS)));
    let (mut adds, mut reads) = (Vec::new(), Vec::new());
    ops.iter().for_each(|op| record(op, &g, &slots, &mut adds, &mut reads));
    let mut plan = g.compile()?;
    for (&slot, data) in slots.iter().zip(&start).filter(|(slot, _)| inputs.contains(slot)) {
        plan.write(slot, data)?;
    }
    for _ in 0..2 {
        let (mut memory, results) = (start.clone(), plan.run()?);
        let expected: Vec<_> = ops.iter().filter_map(|op| on_host(op, &mut memory)).collect();
        assert!(
            reads.iter().map(|&read| &results[read]).eq(&expected),
            "seed {seed}: {ops:?}\n{plan}"
        );
        for (index, buffer) in &imports {
            assert!(buffer.to_vec()? == memory[*index], "seed {seed}: {ops:?}\n{plan}");
            start[*index] = memory[*index];
        }
        let amounts = ops
            .iter_mut()
            .filter_map(|op| if let Op::Add(amount, ..) = op { Some(amount) } else { None });
        for (amount, &node) in amounts.zip(&adds) {
            *amount = random.u32(..);
            plan.set(node, |k| k.amount = *amount)?;
        }
    }
    Ok(plan.summary().fused_nodes)
}

/// `KERNELGRAPH_RANDOM_GRAPHS` asks for another number of graphs on each device.
#[test]
fn random_graphs_match_the_host() {
    let count =
        std::env::var("KERNELGRAPH_RANDOM_GRAPHS").map_or(60, |count| count.parse().unwrap());
    on(&[Device::cpu(), Device::sanitizer()], |device| {
        (0..count).try_for_each(|seed| check(device, seed).map(drop))
    });
    for (device, seeds) in [(gpu(), 0..count), (plain_gpu(), count..2 * count)] {
        let fused: usize = seeds.map(|seed| check(&device, seed).unwrap()).sum();
        assert!(fused as u64 > count, "only {fused} maps were fused");
    }
}

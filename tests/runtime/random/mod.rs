//! Random graphs give what a plain host loop gives, running their nodes one by one.

mod host;
mod program;
mod recorder;

use crate::kernels::Add;
use crate::support::*;
use fastrand::Rng;
use host::Host;
use kernelgraph::Result;
use kernelgraph::prelude::*;
use program::{Author, Cut, MOST, NUMBERS, Op, Part, WORDS};
use recorder::{ROOMY, Recorder};

/// From the third on, a run may have been encoded ahead.
const RUNS: usize = 4;

/// Runs one random graph several times, with other values and lengths each time. Gives how many
/// nodes were fused.
fn check(device: &Device, seed: u64) -> Result<usize> {
    let (mut random, g) = (Rng::with_seed(seed), Graph::new(device));
    let (mut start, mut slots, mut inputs, mut imports) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for index in 0..random.usize(2..7) {
        let mut data: [u32; WORDS] = std::array::from_fn(|_| random.u32(..));
        slots.push(match random.usize(..6) {
            0 => g.upload(&data),
            1 => inputs.push_mut((index, g.input(WORDS))).1,
            2 => g.import(&imports.push_mut((index, device.upload(&data)?)).1),
            3 => {
                data.fill(0);
                g.zeros(ROOMY).slice(..WORDS)
            }
            4 => g.upload(&data.repeat(ROOMY / WORDS)).slice(..WORDS),
            _ => {
                let scratch = g.scratch(WORDS);
                g.map(Add { amount: 0, x: g.upload(&data), y: scratch });
                scratch
            }
        });
        start.push(data);
    }
    // Each kernel of `algo` that is fused with other maps takes a driver long to compile.
    let has_algorithms = seed.is_multiple_of(4);
    let mut author =
        Author { random: random.fork(), slots: slots.len(), amounts: 0, has_algorithms };
    let mut ops = author.ops(25, 0);
    for slot in [0, author.slots - 1] {
        ops.push(Op::ReadBytes(Part { slot, range: 0..4 * WORDS, cut: Cut::None }));
    }
    start.resize(author.slots, [0; WORDS]);

    let (lengths, counts) = ([(); NUMBERS].map(|()| g.length(MOST)), g.input(NUMBERS));
    let mut recorder = Recorder { slots, lengths, counts, adds: Vec::new(), reads: Vec::new() };
    ops.iter().for_each(|op| recorder.record(&g, op));
    let mut plan = g.compile()?;
    inputs.iter().try_for_each(|&(index, slot)| plan.write(slot, &start[index]))?;
    for run in 0..RUNS {
        let mut host = Host {
            memory: start.clone(),
            lengths: lengths.map(|_| random.usize(..=MOST)),
            counts: lengths.map(|_| random.u32(..=MOST as u32)),
            amounts: recorder.adds.iter().map(|_| random.u32(..)).collect(),
            reads: Vec::new(),
        };
        plan.write(counts, &host.counts)?;
        lengths.iter().zip(host.lengths).try_for_each(|(&it, len)| plan.set_length(it, len))?;
        for (&node, &amount) in recorder.adds.iter().zip(&host.amounts) {
            plan.set(node, |k| k.amount = amount)?;
        }
        let case = format!("seed {seed}, run {run}, {:?}, {:?}", host.lengths, host.counts);
        let results = plan.run().unwrap_or_else(|error| panic!("{case}: {error}\n{ops:?}\n{plan}"));
        host.renew(&ops);
        ops.iter().for_each(|op| host.run(op));
        let found = recorder.reads.iter().map(|&read| &results[read]);
        assert!(found.eq(&host.reads), "{case}: {ops:?}\n{plan}");
        for (index, buffer) in &imports {
            assert!(buffer.to_vec()? == host.memory[*index], "{case}: {ops:?}\n{plan}");
            start[*index] = host.memory[*index];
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
        assert!(fused as u64 > count / 3, "only {fused} nodes were fused");
    }
}

//! A plan that runs often has its next run encoded ahead. Every change must still reach that run.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;

#[test]
fn every_change_reaches_the_next_run() {
    everywhere(|device| {
        let (g, buffers) =
            (Graph::new(device), [device.upload(&[1; 300])?, device.upload(&[2; 300])?]);
        g.set_fusion(false);
        let (n, [a, b]) = (g.length(300), buffers.each_ref().map(|buffer| g.import(buffer)));
        let (x, y, tally) = (g.input(300), g.scratch(300).first(n), g.zeros(2));
        let first = g.map(Add { amount: 0, x: x.first(n), y });
        (0..10).for_each(|_| _ = g.map(Accumulate { term: a.first(n), total: y }));
        let census = Census { every: 1, count: tally.slice(..1), highest: tally.slice(1..) };
        let census = g.dispatch(census, 0);
        let (out, tally, mut plan) = (g.read(y), g.read(tally.slice(..1)), g.compile()?);

        let (mut input, mut amount, mut len, mut threads, mut term) = (0, 0, 300, 0, 1);
        plan.write(x, &[input; 300])?;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..80 {
            match random.usize(..9) {
                0 => input += 1,
                1 => amount += 100,
                2 => len = random.usize(..=300),
                3 => {
                    threads = random.u32(..1000);
                    plan.set_grid(census, threads)?;
                }
                4 => {
                    plan.swap(a, b)?;
                    term = 3 - term;
                }
                _ => {}
            }
            plan.write(x, &[input; 300])?;
            plan.set(first, |k| k.amount = amount)?;
            plan.set_length(n, len)?;
            plan.set_profiling(random.u8(..10) == 0);
            let results = plan.run()?;
            assert_eq!(results[out], vec![input + amount + 10 * term; len]);
            assert_eq!(results[tally], [threads]);
        }
        Ok(())
    });
}

#[test]
fn a_run_that_was_encoded_ahead_has_no_effect_until_it_is_submitted() {
    everywhere(|device| {
        let (g, buffer) = (Graph::new(device), device.zeros::<u32>(1)?);
        g.map(Increment { x: g.import(&buffer) });
        let mut plan = g.compile()?;
        for runs in 1..5 {
            plan.run()?;
            assert_eq!(buffer.to_vec()?, [runs]);
        }
        buffer.write(&[100])?;
        plan.run()?;
        drop(plan);
        assert_eq!(buffer.to_vec()?, [101]);
        Ok(())
    });
}

#[test]
fn a_refused_swap_changes_nothing() {
    everywhere(|device| {
        let (g, short, long) = (Graph::new(device), device.upload(&[1])?, device.upload(&[2, 3])?);
        let (a, b, zeros) = (g.import(&short), g.import(&long), g.zeros::<u32>(1));
        let (out, mut plan) = (g.read(a), g.compile()?);
        assert_names(plan.swap(a, b), &["`swap`", "1 and 2 elements", file!()]);
        assert_names(plan.swap(a, zeros), &["`swap`", "`import`"]);
        plan.swap(a, a)?;
        assert_eq!(plan.run()?[out], [1]);
        Ok(())
    });
}

#[test]
fn a_plan_has_the_same_memory_before_and_after_its_runs() -> kernelgraph::Result<()> {
    // No other test shares this device's pool.
    let device = Device::gpu()?;
    let g = Graph::new(&device);
    let n = g.length(1000);
    let x = g.input::<u32>(1000).first(n);
    let (out, mut plan) = (g.read(x), g.compile()?);
    let compiled = device.memory().in_use;
    for len in [1000, 3, 0, 999, 17] {
        plan.set_length(n, len)?;
        plan.write(x, &vec![7; len])?;
        assert_eq!(plan.run()?[out], vec![7; len]);
        assert_eq!(device.memory().in_use, compiled, "after a run of {len}");
    }
    Ok(())
}

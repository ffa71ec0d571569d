//! Running a plan again, changing it between runs, and runs in flight.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{Error, Node, Pending, Plan, Readback, Result, Results};
#[cfg(not(target_family = "wasm"))]
use std::time::Duration;

#[test]
fn state_lives_in_an_imported_buffer() {
    everywhere(|device| {
        let total: Buffer<f32> = device.zeros(1000)?;
        let g = Graph::new(device);
        let (x, y) = (g.input::<f32>(1000), g.import(&total));
        assert_eq!(g.import(&total.clone()), y);
        let step = g.map(Saxpy { a: 1.0, x, y });
        let sums = g.zeros::<f32>(4);
        g.dispatch(BlockEnergy { x: y, sums }, Grid::covering(1000));
        let out = g.read(sums);
        let mut plan = g.compile()?;
        let mut level = 0.0;
        for frame in 0..10 {
            plan.write(x, &[1.0; 1000])?;
            plan.set(step, |k| k.a = frame as f32)?;
            level += frame as f32;
            assert_eq!(
                plan.run()?[out],
                [256.0, 256.0, 256.0, 232.0].map(|count| count * level * level)
            );
        }
        assert_eq!(total.to_vec()?, [45.0; 1000]);
        Ok(())
    });
}

#[test]
fn uploads_zeros_and_inputs_start_every_run_afresh() {
    everywhere(|device| {
        let g = Graph::new(device);
        let slots = [g.upload(&[5; 4]), g.zeros(4), g.input(4)];
        let reads = slots.map(|x| {
            let before = g.read(x);
            g.map(Increment { x });
            [before, g.read(x)]
        });
        let mut plan = g.compile()?;
        plan.write(slots[2], &[1; 4])?;
        for _ in 0..2 {
            let results = plan.run()?;
            assert_eq!(
                reads.map(|pair| pair.map(|read| results[read][3])),
                [[5, 6], [0, 1], [1, 2]]
            );
        }
        Ok(())
    });
}

#[test]
fn set_changes_values_only_and_a_refusal_changes_nothing() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (y, three_long, ids) = (g.zeros(1000), g.zeros(3), g.zeros(4));
        let step = g.map(Saxpy { a: 2.0, x: g.upload(&[1.0; 1000]), y });
        let sized = g.dispatch(LocalIds { size: 2, y: ids }, 4);
        #[cfg_attr(target_pointer_width = "32", expect(unused))]
        let store = g.dispatch(Store { i: 0, y: ids }, 1);
        let (y, ids, mut plan) = (g.read(y), g.read(ids), g.compile()?);
        assert_names(
            plan.set(step, |k| (k.a, k.y) = (9.0, three_long)),
            &["Saxpy", "`y`", "plans.rs:"],
        );
        assert_names(plan.set(sized, |k| k.size = 4), &["LocalIds", "`size`", "#[spec]"]);
        #[cfg(target_pointer_width = "64")]
        assert_names(plan.set(store, |k| k.i = 1 << 32), &["Store", "`i`"]);
        let other = Graph::new(device);
        assert_names(
            plan.set(other.map(Increment { x: other.zeros(1) }), |_| {}),
            &["another graph"],
        );
        let results = plan.run()?;
        assert_eq!((&results[y], &results[ids]), (&[2.0; 1000][..], &[1, 1, 0, 1][..]));
        Ok(())
    });
}

#[test]
fn plans_of_one_graph_are_independent() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, y) = (g.input(1), g.scratch(1));
        let (node, out) = (g.map(Add { amount: 1, x, y }), g.read(y));
        let (mut first, mut second) = (g.compile()?, g.compile()?);
        drop(g);
        first.write(x, &[10])?;
        second.write(x, &[20])?;
        second.set(node, |k| k.amount = 2)?;
        assert_eq!([first.run()?[out][0], second.run()?[out][0]], [11, 22]);
        Ok(())
    });
}

#[test]
fn set_reaches_every_map_of_a_fused_chain() {
    everywhere(|device| {
        let g = Graph::new(device);
        let x = g.zeros(5);
        let nodes = [1, 10, 100].map(|amount| g.map(Add { amount, x, y: x }));
        let (out, mut plan) = (g.read(x), g.compile()?);
        plan.set(nodes[1], |k| k.amount *= 2)?;
        plan.set(nodes[2], |k| k.amount *= 3)?;
        plan.set(nodes[1], |k| k.amount *= 2)?;
        assert_eq!(plan.run()?[out], [341; 5]);
        Ok(())
    });
}

#[test]
fn set_grid_changes_how_many_threads_run() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, y) = (g.upload(&[1; 1100]), g.zeros(1100));
        let (node, map) = (g.dispatch(Add { amount: 1, x, y }, 0), g.map(Increment { x }));
        let (out, mut plan) = (g.read(y), g.compile()?);
        for threads in [1100, 3, 1024, 0, 257] {
            plan.set_grid(node, threads)?;
            assert_names(plan.set_grid(node, 1101), &["1101", "1100"]);
            assert_eq!(plan.run()?[out], [vec![2; threads], vec![0; 1100 - threads]].concat());
        }
        assert_names(plan.set_grid(map, 1), &["map"]);
        assert_names(plan.set_grid(node, x.slice(..1)), &["slot"]);
        Ok(())
    });
}

#[test]
fn rebind_swaps_buffers() {
    everywhere(|device| {
        let (mut front, mut back) = (device.upload(&[1u32, 2, 3])?, device.zeros(3)?);
        let g = Graph::new(device);
        let (x, y) = (g.import(&front), g.import(&back));
        g.dispatch(Reverse { x, y }, 3);
        g.map(Increment { x: y });
        let (out, mut plan) = (g.read(y), g.compile()?);
        for expected in [[4, 3, 2], [3, 4, 5], [6, 5, 4]] {
            assert_eq!(plan.run()?[out], expected);
            assert_eq!(back.to_vec()?, expected);
            (front, back) = (back, front);
            plan.rebind(x, &front)?;
            assert_names(plan.run(), &["same buffer"]);
            plan.rebind(y, &back)?;
        }
        assert_names(plan.rebind(x, &device.zeros(4)?), &["4", "3"]);
        assert_names(plan.rebind(x, &Device::cpu().zeros(3)?), &["another device"]);
        assert_names(plan.rebind(x.slice(1..), &device.zeros(2)?), &["whole"]);
        Ok(())
    });
}

/// A plan that adds to its input, with its handles.
type Adder = (Plan, Slot<u32>, Node<Add>, Readback<u32>);

fn adder(device: &Device) -> Result<Adder> {
    let g = Graph::new(device);
    let (x, y) = (g.input(1000), g.scratch(1000));
    let (node, out) = (g.map(Add { amount: 0, x, y }), g.read(y));
    Ok((g.compile()?, x, node, out))
}

#[test]
fn each_submit_keeps_the_inputs_and_values_of_its_moment() {
    everywhere(|device| {
        let (mut plan, x, node, out) = adder(device)?;
        let mut runs = Vec::new();
        for run in 0..20 {
            plan.write(x, &[run; 1000])?;
            plan.set(node, |k| k.amount = 100 * run)?;
            runs.push((run, plan.submit()?));
        }
        drop(plan);
        for (run, pending) in runs.into_iter().rev() {
            let results = match run % 3 {
                0 => pending.wait(),
                #[cfg(not(target_family = "wasm"))]
                1 => pending.wait_timeout(Duration::MAX),
                _ => pollster::block_on(pending),
            };
            assert_eq!(results?[out], [101 * run; 1000]);
        }
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_future_is_woken_and_a_timeout_loses_nothing() {
    everywhere(|device| {
        let g = Graph::new(device);
        let count = g.zeros(2);
        g.dispatch(
            Census { every: 1, count: count.slice(..1), highest: count.slice(1..) },
            1 << 20,
        );
        let (out, mut plan) = (g.read(count), g.compile()?);
        assert_eq!(pollster::block_on(plan.submit()?)?[out][0], 1 << 20);
        let pending = plan.submit()?;
        let results = pending
            .wait_timeout(Duration::ZERO)
            .or_else(|_| pending.wait_timeout(Duration::from_secs(600)))?;
        assert_eq!(results[out][0], 1 << 20);
        assert_names(pending.wait(), &["already taken"]);
        Ok(())
    });
}

#[test]
fn dropping_everything_cancels_nothing() {
    everywhere(|device| {
        let buffer = device.zeros::<u32>(100_000)?;
        for _ in 0..20 {
            let g = Graph::new(device);
            let total = g.import(&buffer);
            g.map(Accumulate { term: g.upload(&[1; 100_000]), total });
            g.read(total);
            g.compile()?.submit()?;
        }
        assert!(buffer.to_vec()? == [20; 100_000]);
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn runs_from_many_threads_take_effect_whole() {
    const STEPS: u32 = 250;
    everywhere(|device| {
        let buffer = device.zeros::<u32>(1)?;
        let worker = || -> Result<()> {
            let g = Graph::new(device);
            let x = g.import(&buffer);
            (0..STEPS).for_each(|_| _ = g.dispatch(Increment { x }, 1));
            let (out, mut plan) = (g.read(x), g.compile()?);
            for _ in 0..5 {
                assert_eq!((plan.run()?[out][0] % STEPS, buffer.to_vec()?[0] % STEPS), (0, 0));
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(worker)).into_iter().try_for_each(|it| it.join().unwrap())
        })?;
        assert_eq!(buffer.to_vec()?, [4 * 5 * STEPS]);
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn every_thread_of_rayons_pool_may_wait_for_a_run() {
    use rayon::prelude::*;
    everywhere(|device| {
        (0..32).into_par_iter().try_for_each(|value| {
            let (mut plan, x, _, out) = adder(device)?;
            plan.write(x, &[value; 1000])?;
            assert_eq!(plan.run()?[out], [value; 1000]);
            Ok(())
        })
    });
}

#[test]
fn results_that_are_kept_are_not_overwritten() {
    everywhere(|device| {
        let (mut plan, x, _, out) = adder(device)?;
        let mut run = |value| plan.write(x, &[value; 1000]).and_then(|()| plan.run());
        let (kept, taken) = (run(1)?, run(2)?.take(out));
        run(3)?;
        assert_eq!([kept[out][0], taken[0], run(4)?[out][0]], [1, 2, 4]);
        Ok(())
    });
}

const _: () = {
    const fn send<T: Send + 'static>() {}
    const fn shared<T: Send + Sync + Clone + 'static>() {}
    send::<(Graph, Plan, Pending, Results)>();
    shared::<(Device, Buffer<u8>, Slot<u8>, Node<Add>, Readback<u8>, Grid, Error)>();
};

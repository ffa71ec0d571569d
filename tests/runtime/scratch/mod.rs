//! `scratch` never shows what its memory held: in an earlier graph, run or slot.

mod filling;

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result};

const LEN: usize = 96;

const DIRT: u32 = 0xdead_beef;

/// What a scratch slot of `LEN` holds after `record`, in a buffer that served an earlier graph.
fn after<R>(device: &Device, record: impl FnOnce(&Graph, Slot<u32>) -> R) -> Result<Vec<u32>> {
    let g = Graph::new(device);
    let y = dirty_scratch(&g)?;
    record(&g, y);
    finish(&g, y)
}

/// Scratch on a device whose pool has only buffers full of `DIRT` in that size.
fn dirty_scratch(g: &Graph) -> Result<Slot<u32>> {
    let earlier = Graph::new(g.device());
    let slots = [(); 8].map(|()| earlier.upload(&[DIRT; LEN]));
    assert_eq!(finish(&earlier, slots[0])?, [DIRT; LEN]);
    Ok(g.scratch(LEN))
}

/// Devices of their own, so that no other test takes the dirty buffers.
fn on_fresh_devices(test: impl Fn(&Device) -> Result<()>) {
    on(&[Device::cpu(), fresh_gpu()], test);
}

fn each(value: impl Fn(usize) -> bool) -> Vec<u32> {
    (0..LEN).map(|i| value(i).into()).collect()
}

#[kernel]
fn add_at(y: &mut [u32]) {
    y[global_index()] += 1;
}

#[kernel]
fn add_up(x: &[u32], total: &mut u32) {
    let mut sum = 0;
    for &term in x {
        if term == 0 {
            break;
        }
        sum += term;
    }
    *total += sum;
}

#[kernel]
fn count_in(#[each] x: u32, bins: &[Atomic<u32>]) {
    bins[x as usize].fetch_add(1);
}

#[kernel]
fn add_either_way(#[each] x: u32, #[each] y: &mut u32) {
    if x > 1 { *y += x } else { *y ^= 1 }
}

#[test]
fn accumulating_into_scratch_is_an_error_where_the_read_is_certain() {
    type Record = dyn Fn(&Graph, Slot<u32>, Slot<u32>);
    everywhere(|device| {
        let refused = |param: &str, record: &Record| {
            let g = Graph::new(device);
            record(&g, g.upload(&[2; 4]), g.scratch(4));
            let error = assert_names(g.run(), &[param, "no earlier node writes", "`zeros`"]);
            assert_eq!(error.kind(), ErrorKind::Invalid);
        };
        refused("`x` reads 0..4", &|g, _, x| _ = g.map(Increment { x }));
        refused("`x` reads 0..3", &|g, _, x| _ = g.dispatch(Increment { x }, 3));
        refused("`y` reads 0..4", &|g, x, y| _ = g.map(AddEitherWay { x, y }));
        refused("`y` reads 0..4", &|g, _, y| _ = g.dispatch(AddAt { y }, 4));
        refused("`total` reads 3..4", &|g, x, y| {
            _ = g.dispatch(AddUp { x, total: y.slice(3..) }, 1)
        });
        refused("`bins` reads 0..4", &|g, x, bins| _ = g.map(CountIn { x, bins }));
        refused("`total` reads 2..4", &|g, term, total| {
            g.fill(total.slice(..2), 0);
            g.map(Accumulate { term, total });
        });
        Ok(())
    });
}

#[kernel]
fn add_if(#[each] flag: u32, #[each] y: &mut u32) {
    if flag != 0 {
        *y += 1;
    }
}

#[kernel]
fn add_below(n: usize, y: &mut [u32]) {
    if global_index() >= n {
        return;
    }
    y[global_index()] += 1;
}

#[kernel]
fn count_if(#[each] flag: u32, count: &Atomic<u32>) {
    if flag != 0 {
        count.fetch_add(1);
    }
}

#[kernel]
fn add_repeatedly(times: u32, total: &mut u32) {
    for _ in 0..times {
        *total += 1;
    }
}

#[kernel]
fn replace_unseen(#[each] y: &mut u32) {
    _ = core::mem::replace(y, 1);
}

#[kernel]
fn store_then_add(first: &Atomic<u32>, second: &Atomic<u32>) {
    first.store(0);
    second.fetch_add(1);
}

#[test]
fn a_read_that_is_only_possible_finds_zeros() {
    on_fresh_devices(|device| {
        let (odd, first) = (each(|i| i % 2 == 1), each(|i| i == 0));
        assert_eq!(after(device, |g, y| g.map(AddIf { flag: g.upload(&odd), y }))?, odd);
        assert_eq!(after(device, |g, y| g.dispatch(AddBelow { n: 1, y }, LEN))?, first);
        assert_eq!(after(device, |g, y| g.map(ReplaceUnseen { y }))?, [1; LEN]);
        let count = |g: &Graph, y: Slot<u32>| {
            g.fill(y.slice(1..), 0);
            g.map(CountIf { flag: g.upload(&first), count: y.slice(..1) });
        };
        assert_eq!(after(device, count)?, first);
        let repeat = |g: &Graph, y: Slot<u32>| {
            g.fill(y.slice(1..), 0);
            g.dispatch(AddRepeatedly { times: 1, total: y.slice(..1) }, 1);
        };
        assert_eq!(after(device, repeat)?, first);
        let aliased = |g: &Graph, y: Slot<u32>| {
            g.fill(y.slice(1..), 0);
            g.dispatch(StoreThenAdd { first: y.slice(..1), second: y.slice(..1) }, 1);
        };
        // WebGPU refuses atomics that overlap.
        if cfg!(not(target_family = "wasm")) || device.as_wgpu().is_none() {
            assert_eq!(after(device, aliased)?, first);
        }
        // Only the device knows whether this grid has any threads.
        assert_eq!(after(device, |g, x| g.dispatch(Increment { x }, g.upload(&[1_u32])))?, first);
        // An earlier node may have written what this one reads.
        let add_to_holes = |g: &Graph, y| {
            g.dispatch(Store { i: 0, y }, 1);
            g.dispatch(AddAt { y }, LEN);
        };
        assert_eq!(after(device, add_to_holes)?, Vec::from_iter(first.iter().map(|it| it + 1)));
        Ok(())
    });
}

#[kernel]
fn set_if(#[each] flag: u32, #[each] y: &mut u32) {
    if flag != 0 {
        *y = 1;
    }
}

#[kernel]
fn set_first_half(#[each] y: &mut [u32; 2]) {
    y[0] = 1;
}

#[test]
fn what_a_kernel_leaves_unwritten_is_zero() {
    on_fresh_devices(|device| {
        let (odd, even) = (each(|i| i % 2 == 1), each(|i| i % 2 == 0));
        assert_eq!(after(device, |g, y| g.map(SetIf { flag: g.upload(&odd), y }))?, odd);
        assert_eq!(after(device, |g, y| g.map(SetFirstHalf { y: y.cast() }))?, even);
        assert_eq!(after(device, |g, y| g.dispatch(Store { i: 5, y }, 1))?, each(|i| i == 5));
        let short = |g: &Graph, y| g.dispatch(Add { amount: 1, x: g.zeros(LEN), y }, LEN - 1);
        assert_eq!(after(device, short)?, each(|i| i < LEN - 1));
        Ok(())
    });
}

#[test]
fn fused_maps_pass_on_zeros_where_the_first_wrote_nothing() {
    on_fresh_devices(|device| {
        let (g, odd) = (Graph::new(device), each(|i| i % 2 == 1));
        let (between, y) = (dirty_scratch(&g)?, g.scratch(LEN));
        g.map(SetIf { flag: g.upload(&odd), y: between });
        g.map(Add { amount: 0, x: between, y });
        let (out, mut plan) = (g.read(y), g.compile()?);
        assert_eq!(plan.summary().fused_nodes, if device.as_wgpu().is_some() { 2 } else { 0 });
        assert_eq!(plan.run()?[out], odd);
        Ok(())
    });
}

#[test]
fn neither_an_earlier_run_nor_a_recycled_slot_shows() {
    on_fresh_devices(|device| {
        let g = Graph::new(device);
        // Each stage waits for the one before, so the later ones take over its buffer.
        let mut flag = g.upload(&[1; LEN]);
        for _ in 0..20 {
            let y = g.scratch(LEN);
            g.dispatch(AddIf { flag, y }, LEN);
            flag = y;
        }
        let (out, mut plan) = (g.read(flag), g.compile()?);
        assert!(plan.summary().transient_buffers < 20, "{plan}");
        for _ in 0..3 {
            assert_eq!(plan.run()?[out], [1; LEN]);
        }
        Ok(())
    });
}

//! `scratch` never shows what its memory held: in an earlier graph, run or slot.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result, algo};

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
    everywhere(|device| {
        let refused = |param: &str, record: &dyn Fn(&Graph, Slot<u32>, Slot<u32>)| {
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
        assert_eq!(after(device, aliased)?, first);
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

#[kernel]
fn ones_below(n: u32, y: &mut [u32]) {
    let i = global_index();
    if (i as u32) < n && i < y.len() {
        y[i] = 1;
    }
}

#[kernel(workgroup = [8, 8])]
fn ones_in_image(size: UVec2, pitch: usize, y: &mut [u32]) {
    let [column, row, _] = global_id();
    if column >= size.x as usize || row >= size.y as usize {
        return;
    }
    y[row * pitch + column] = 1;
}

#[kernel]
fn ones_in_runs(run: usize, stride: usize, y: &mut [u32]) {
    for k in 0..run {
        let i = global_index() * stride + k;
        if i < y.len() {
            y[i] = 1;
        }
    }
}

#[kernel(workgroup = 4)]
fn ones_in_rows(lanes: usize, y: &mut [[u32; 4]]) {
    if local_index() < lanes {
        y[group_index()][local_index()] = 1;
    }
}

#[kernel(workgroup = 4)]
fn one_for_each_group(#[shared] unused: &mut u32, y: &mut [u32]) {
    if local_index() == 0 {
        *unused = 1;
        y[group_index()] = 1;
    }
}

#[kernel]
fn ones_until_told(stop: &[u32], y: &mut [u32]) {
    for i in 0..y.len() {
        if stop[i] != 0 {
            break;
        }
        y[i] = 1;
    }
}

#[kernel]
fn ones_on_the_diagonal(y: &mut [[u32; 8]]) {
    y[global_index()][global_index() % 8] = 1;
}

/// Asserts that `record` sets just the elements that `is_set` names, and that the slot is cleared
/// only if it leaves any out.
#[track_caller]
fn assert_sets<R>(
    device: &Device,
    is_set: impl Fn(usize) -> bool,
    record: impl FnOnce(&Graph, Slot<u32>) -> R,
) {
    let (g, expected) = (Graph::new(device), each(is_set));
    let y = g.label(dirty_scratch(&g).unwrap(), "y");
    record(&g, y);
    let (out, mut plan) = (g.read(y), g.compile().unwrap());
    assert_eq!(plan.run().unwrap()[out], expected);
    assert_eq!(plan.to_string().contains("clear y"), expected.contains(&0), "{plan}");
}

#[test]
fn scratch_is_cleared_unless_a_kernel_is_sure_to_fill_it() {
    on_fresh_devices(|device| {
        for (n, threads) in [(LEN, LEN), (200, 300), (LEN - 1, LEN), (LEN, LEN - 1), (0, LEN)] {
            let record = |g: &Graph, y| g.dispatch(OnesBelow { n: n as u32, y }, threads);
            assert_sets(device, |i| i < n.min(threads), record);
        }
        for (width, height, grid) in [
            (12, 8, [12, 8]),
            (12, 8, [16, 16]),
            (11, 8, [16, 8]),
            (12, 7, [16, 8]),
            (12, 8, [8, 12]),
        ] {
            let size = uvec2(width as u32, height as u32);
            let record = |g: &Graph, y| g.dispatch(OnesInImage { size, pitch: 12, y }, grid);
            assert_sets(device, |i| i % 12 < width.min(grid[0]) && i / 12 < height, record);
        }
        for (run, stride, threads) in [(4, 4, 24), (5, 5, 20), (3, 4, 32), (4, 4, 23), (0, 1, LEN)]
        {
            let record = |g: &Graph, y| g.dispatch(OnesInRuns { run, stride, y }, threads);
            assert_sets(device, |i| i % stride < run && i / stride < threads, record);
        }
        for (lanes, threads) in [(4, LEN), (3, LEN), (4, LEN - 1)] {
            let record =
                |g: &Graph, y: Slot<u32>| g.dispatch(OnesInRows { lanes, y: y.cast() }, threads);
            assert_sets(device, |i| i % 4 < lanes && i < threads, record);
        }
        for groups in [LEN, LEN - 1] {
            let record = |g: &Graph, y| g.dispatch(OneForEachGroup { y }, Grid::groups(groups));
            assert_sets(device, |i| i < groups, record);
        }
        assert_sets(
            device,
            |_| true,
            |g, y| g.dispatch(Add { amount: 1, x: g.zeros(LEN), y }, LEN),
        );
        let stop = each(|i| i == 50);
        assert_sets(
            device,
            |i| i < 50,
            |g, y| g.dispatch(OnesUntilTold { stop: g.upload(&stop), y }, 1),
        );
        let diagonal = |g: &Graph, y: Slot<u32>| g.dispatch(OnesOnTheDiagonal { y: y.cast() }, 12);
        assert_sets(device, |i| i / 8 % 8 == i % 8, diagonal);
        Ok(())
    });
}

#[kernel]
fn ones_either_way(flags: &[u32], y: &mut [u32]) {
    let i = global_index();
    if flags[i] == 0 { y[i] = 1 } else { y[i] = flags[i] }
}

#[kernel]
fn ones_at_a_changed_index(flags: &[u32], y: &mut [u32]) {
    let mut i = global_index();
    if flags[i] != 0 {
        i = 0;
    }
    y[i] = 1;
}

#[gpu]
fn set_unless(flag: u32, place: &mut u32) {
    if flag != 0 {
        return;
    }
    *place = 1;
}

#[kernel]
fn ones_through_a_helper(flags: &[u32], y: &mut [u32]) {
    set_unless(flags[global_index()], &mut y[global_index()]);
}

#[kernel]
fn ones_but_for_a_pass(flags: &[u32], y: &mut [u32]) {
    for i in 0..y.len() {
        if flags[i] != 0 {
            continue;
        }
        y[i] = 1;
    }
}

#[kernel]
fn ones_in_every_other_place(y: &mut [u32]) {
    for i in (0..y.len()).step_by(2) {
        y[i] = 1;
    }
}

#[kernel]
fn ones_at_a_doubled_index(y: &mut [u32]) {
    y[global_index() + global_id()[0]] = 1;
}

#[kernel]
fn ones_below_a_wrapped_bound(a: u32, b: u32, y: &mut [u32]) {
    if (global_index() as u32) < a.wrapping_mul(b) {
        y[global_index()] = 1;
    }
}

#[kernel]
fn ones_in_a_part(y: &mut [u32]) {
    let part = &mut y[1..];
    if global_index() < part.len() {
        part[global_index()] = 1;
    }
}

#[test]
fn a_store_that_only_seems_to_fill_its_slot_is_not_counted_on() {
    on_fresh_devices(|device| {
        let (one, others) = (each(|i| i == 50), |i| i != 50);
        let flags = |g: &Graph| g.upload(&one);
        assert_sets(device, |_| true, |g, y| g.dispatch(OnesEitherWay { flags: flags(g), y }, LEN));
        assert_sets(device, others, |g, y| {
            g.dispatch(OnesAtAChangedIndex { flags: flags(g), y }, LEN)
        });
        assert_sets(device, others, |g, y| {
            g.dispatch(OnesThroughAHelper { flags: flags(g), y }, LEN)
        });
        assert_sets(device, others, |g, y| g.dispatch(OnesButForAPass { flags: flags(g), y }, 1));
        assert_sets(device, |i| i % 2 == 0, |g, y| g.dispatch(OnesInEveryOtherPlace { y }, 1));
        assert_sets(device, |i| i % 2 == 0, |g, y| g.dispatch(OnesAtADoubledIndex { y }, LEN / 2));
        let (a, b) = (2, (1 << 31) + 5);
        assert_sets(device, |i| i < 10, |g, y| g.dispatch(OnesBelowAWrappedBound { a, b, y }, LEN));
        assert_sets(device, |i| i > 0, |g, y| g.dispatch(OnesInAPart { y }, LEN));
        Ok(())
    });
}

#[test]
fn a_plan_that_stops_filling_its_scratch_starts_to_clear_it() {
    on_fresh_devices(|device| {
        for changes_grid in [true, false] {
            let g = Graph::new(device);
            let (y, term) = (g.scratch(LEN), g.input(LEN));
            let node = g.dispatch(OnesBelow { n: LEN as u32, y }, LEN);
            g.map(Accumulate { term, total: y });
            let (out, mut plan) = (g.read(y), g.compile()?);
            plan.write(term, &[10; LEN])?;
            let whole = plan.submit()?;
            for ones in [40, LEN, 7] {
                if changes_grid {
                    plan.set_grid(node, ones)?;
                } else {
                    plan.set(node, |kernel| kernel.n = ones as u32)?;
                }
                let expected = (0..LEN).map(|i| if i < ones { 11 } else { 10 });
                assert_eq!(plan.run()?[out], Vec::from_iter(expected));
            }
            assert_eq!(whole.wait()?[out], [11; LEN]);
        }
        Ok(())
    });
}

#[test]
fn algorithms_clear_none_of_their_scratch() -> Result<()> {
    let g = Graph::new(&Device::cpu());
    let (x, floats) = (g.upload(&[1_u32; 10_000]), g.upload(&[1.0_f32; 35]));
    let matrix = algo::Matrix::new(floats, 5, 7);
    g.read(algo::reduce(&g, x, algo::Sum));
    g.read(algo::matmul(&g, matrix, matrix.transposed()));
    g.read(algo::matvec(&g, matrix, floats.slice(..7)));
    assert!(!g.compile()?.to_string().contains("clear"));
    // Only the board of each scan starts from zeros, and a sort has four scans.
    g.read(algo::inclusive_scan(&g, x, algo::Sum));
    g.read(algo::sort_by_key(&g, x, g.upload(&[0_u8; 10_000])).1);
    assert_eq!(g.compile()?.to_string().matches("clear").count(), 5);
    Ok(())
}

//! `scratch` is cleared just where no kernel is sure to fill it.

use super::{LEN, dirty_scratch, each, on_fresh_devices};
use crate::kernels::*;
use kernelgraph::prelude::*;
use kernelgraph::{Result, algo};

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
    // Only the boards of the scan and the sort start from zeros, which on the CPU takes a clear.
    g.read(algo::inclusive_scan(&g, x, algo::Sum));
    g.read(algo::sort_by_key(&g, x, g.upload(&[0_u8; 10_000])).1);
    assert_eq!(g.compile()?.to_string().matches("clear").count(), 2);
    Ok(())
}

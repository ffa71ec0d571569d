//! Planted races. Each must be reported with both of its lines, in any order of threads.

use crate::support::{all_devices, assert_says, at, fault_of, sanitizer, sanitizers};
use kernelgraph::{FaultKind, Sanitizer, ops, prelude::*};

/// The lines are those of the two accesses, either way round.
#[track_caller]
fn assert_race(kernel: &str, param: &str, tags: [&str; 2], record: impl Fn(&Graph)) {
    for device in sanitizers() {
        let fault = fault_of(&device, &record);
        assert_eq!((fault.kind(), fault.kernel()), (FaultKind::Race, kernel), "{fault}");
        assert_says(&fault, &["race", &format!("of `{param}`")]);
        let mut named: Vec<_> = fault.message().split(" it at ").skip(1).collect();
        named.iter_mut().for_each(|rest| *rest = rest.split([' ', ',']).next().unwrap());
        let mut expected = tags.map(|tag| at!(tag));
        named.sort_unstable();
        expected.sort_unstable();
        assert_eq!(named, expected, "{fault}");
    }
}

#[kernel(workgroup = 64)]
fn hasty_sum(x: &[u32], sums: &mut [u32], #[shared] tile: &mut [u32; 64]) {
    let lane = local_index();
    tile[lane] = x[global_index()];
    barrier();
    let mut half = 32;
    while half > 0 {
        if lane < half {
            let other = tile[lane + half]; // <- sum reads
            tile[lane] += other; // <- sum writes
        }
        half /= 2;
    }
    if lane == 0 {
        sums[group_index()] = tile[0];
    }
}

#[test]
fn a_reduction_with_a_missing_barrier() {
    assert_race("HastySum", "tile", ["sum reads", "sum writes"], |g| {
        let sums = g.zeros(2);
        g.dispatch(HastySum { x: g.upload(&[1; 128]), sums }, 128);
        g.read(sums);
    });
}

#[kernel]
fn plain_histogram(#[each] level: u8, bins: &mut [u32]) {
    bins[level as usize] += 1; // <- histogram
}

#[test]
fn a_histogram_without_atomics() {
    let record = |g: &Graph| {
        let bins = g.zeros(8);
        g.map(PlainHistogram { level: g.upload(&[0, 5, 1, 2, 5]), bins });
        g.read(bins);
    };
    assert_race("PlainHistogram", "bins", ["histogram"; 2], record);
    let fault = fault_of(&sanitizer(Sanitizer::default()), record);
    assert_says(&fault, &["`bins[5]`", "index 5", "thread 1 writes", "thread 4 reads"]);
}

#[kernel]
fn smooth_in_place(x: &mut [f32]) {
    let i = global_index() + 1;
    let sum = x[i - 1] + x[i] + x[i + 1]; // <- stencil reads
    x[i] = sum / 3.0; // <- stencil writes
}

#[test]
fn an_in_place_stencil() {
    assert_race("SmoothInPlace", "x", ["stencil reads", "stencil writes"], |g| {
        let x = g.zeros(1002);
        g.dispatch(SmoothInPlace { x }, 1000);
        g.read(x);
    });
}

#[kernel(workgroup = 1)]
fn climb(sums: &mut [u32], visits: &[Atomic<u32>]) {
    let mut node = visits.len() + global_index();
    while node > 0 {
        node = (node - 1) / 2;
        if visits[node].fetch_add(1) == 0 {
            return;
        }
        let sum = sums[2 * node + 1] + sums[2 * node + 2]; // <- climb reads
        sums[node] = sum; // <- climb writes
    }
}

#[test]
fn a_tree_sum_with_a_visit_counter_and_a_plain_payload() {
    assert_race("Climb", "sums", ["climb reads", "climb writes"], |g| {
        let sums = g.upload(&[1; 127]);
        g.dispatch(Climb { sums, visits: g.zeros(63) }, 64);
        g.read(sums);
    });
}

#[kernel]
fn all_write_one(y: &mut [u32]) {
    y[0] = global_index() as u32; // <- one element
}

#[gpu]
fn put_first(y: &mut [u32], value: u32) {
    y[0] = value; // <- helper
}

#[kernel]
fn all_write_one_through_a_helper(y: &mut [u32]) {
    put_first(y, global_index() as u32);
}

#[test]
fn every_thread_writes_one_element() {
    assert_race("AllWriteOne", "y", ["one element"; 2], |g| {
        let y = g.zeros(1);
        g.dispatch(AllWriteOne { y }, 65_536);
        g.read(y);
    });
    assert_race("AllWriteOneThroughAHelper", "y", ["helper"; 2], |g| {
        let y = g.zeros(1);
        g.dispatch(AllWriteOneThroughAHelper { y }, 65_536);
        g.read(y);
    });
}

#[test]
fn elsewhere_a_race_gives_one_of_the_values() {
    for device in &all_devices()[..2] {
        let g = Graph::new(device);
        let y = g.upload(&[u32::MAX; 2]);
        g.dispatch(AllWriteOne { y: y.slice(..1) }, 65_536);
        g.dispatch(AllWriteOneThroughAHelper { y: y.slice(1..) }, 65_536);
        let y = g.read(y);
        assert!(g.run().unwrap()[y].iter().all(|&y| y < 65_536));
    }
}

#[kernel(workgroup = 32)]
fn slot_by_lane(y: &mut [u32]) {
    y[local_index()] = 1; // <- by lane
}

#[test]
fn a_local_index_in_place_of_a_global_one() {
    let record = |g: &Graph| {
        let y = g.zeros(64);
        g.dispatch(SlotByLane { y }, 64);
        g.read(y);
    };
    assert_race("SlotByLane", "y", ["by lane"; 2], record);
    let fault = fault_of(&sanitizer(Sanitizer::default()), record);
    assert_says(&fault, &["thread 0 writes", "thread 32 writes", "different workgroups"]);
}

#[kernel(workgroup = 16)]
fn barrier_across_groups(x: &mut [u32], y: &mut [u32]) {
    let i = global_index();
    x[i] = i as u32; // <- before the barrier
    barrier();
    y[i] = x[(i + 1) % x.len()]; // <- after the barrier
}

#[test]
fn a_barrier_does_not_order_other_workgroups() {
    assert_race("BarrierAcrossGroups", "x", ["before the barrier", "after the barrier"], |g| {
        let y = g.zeros(32);
        g.dispatch(BarrierAcrossGroups { x: g.zeros(32), y }, 32);
        g.read(y);
    });
}

#[kernel(workgroup = 8)]
fn reuse_too_soon(rounds: u32, y: &mut [u32], #[shared] tile: &mut [u32; 8]) {
    let lane = local_index();
    for round in 0..rounds {
        tile[lane] = round; // <- refills
        barrier();
        y[lane] += tile[7 - lane]; // <- still reads
    }
}

#[test]
fn a_tile_is_refilled_while_others_read_it() {
    assert_race("ReuseTooSoon", "tile", ["refills", "still reads"], |g| {
        let y = g.zeros(8);
        g.dispatch(ReuseTooSoon { rounds: 2, y }, 8);
        g.read(y);
    });
}

#[kernel(workgroup = 16)]
fn scan_in_one_step(y: &mut [u32], #[shared] tile: &mut [u32; 16]) {
    let lane = local_index();
    tile[lane] = y[lane];
    for step in [1, 2, 4, 8] {
        barrier();
        if lane >= step {
            let below = tile[lane - step]; // <- scan reads
            tile[lane] += below; // <- scan writes
        }
    }
    y[lane] = tile[lane];
}

#[test]
fn a_scan_that_reads_and_writes_between_the_same_barriers() {
    assert_race("ScanInOneStep", "tile", ["scan reads", "scan writes"], |g| {
        let y = g.zeros(16);
        g.dispatch(ScanInOneStep { y }, 16);
        g.read(y);
    });
}

#[kernel(workgroup = [4, 4])]
fn transpose_tile(y: &mut [f32], #[shared] tile: &mut [[f32; 4]; 4]) {
    let [x, row, _] = local_id();
    tile[row][x] = y[global_index()]; // <- by rows
    y[global_index()] = tile[x][row]; // <- by columns
}

#[test]
fn a_transpose_without_a_barrier() {
    let record = |g: &Graph| {
        let y = g.zeros(64);
        g.dispatch(TransposeTile { y }, [8, 8]);
        g.read(y);
    };
    assert_race("TransposeTile", "tile", ["by rows", "by columns"], record);
    let fault = fault_of(&sanitizer(Sanitizer::default()), record);
    assert_says(&fault, &["`tile[1][0]`", "thread 1 [1, 0, 0]", "thread 8 [0, 1, 0]"]);
}

#[kernel(workgroup = [2, 2, 2])]
fn same_column(y: &mut [u32]) {
    let [x, row, layer] = global_id();
    if local_index() == 7 {
        y[x + 4 * layer] = row as u32; // <- column
    }
    barrier();
}

#[test]
fn workgroups_above_one_another_in_a_3d_grid() {
    assert_race("SameColumn", "y", ["column"; 2], |g| {
        let y = g.zeros(16);
        g.dispatch(SameColumn { y }, [4, 4, 4]);
        g.read(y);
    });
}

#[gpu]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Body {
    mass: f32,
    flags: [u8; 4],
}

#[kernel]
fn flag_bodies(bodies: &mut [Body]) {
    let i = global_index();
    bodies[2].flags[i.min(3)] = 1; // <- one byte
}

#[kernel]
fn copy_body(bodies: &mut [Body]) {
    if global_index() == 0 {
        bodies[1].mass = 2.0; // <- one field
    } else {
        bodies[0] = bodies[1]; // <- whole struct
    }
}

#[test]
fn one_byte_of_a_field() {
    let record = |g: &Graph| {
        let bodies = g.zeros(3);
        g.dispatch(FlagBodies { bodies }, 5);
        g.read(bodies);
    };
    assert_race("FlagBodies", "bodies", ["one byte"; 2], record);
    assert_says(&fault_of(&sanitizers()[1], record), &["`bodies[2].flags[3]`"]);
}

#[test]
fn a_field_against_its_whole_struct() {
    assert_race("CopyBody", "bodies", ["one field", "whole struct"], |g| {
        let bodies = g.zeros(2);
        g.dispatch(CopyBody { bodies }, 2);
        g.read(bodies);
    });
}

#[kernel]
fn plain_total(#[each] x: f32, total: &mut f32) {
    *total += x; // <- total
}

#[test]
fn a_total_in_a_buffer_of_one_element() {
    assert_race("PlainTotal", "total", ["total"; 2], |g| {
        let total = g.zeros(1);
        g.map(PlainTotal { x: g.upload(&[1.0, 2.0]), total });
        g.read(total);
    });
}

#[kernel(workgroup = 1)]
fn publish(data: &mut u32, ready: &Atomic<u32>, seen: &Atomic<u32>) {
    if ready.swap(1) == 0 {
        *data = 7; // <- publishes
    } else {
        seen.store(*data); // <- consumes
    }
}

#[test]
fn an_atomic_flag_does_not_publish_plain_data() {
    assert_race("Publish", "data", ["publishes", "consumes"], |g| {
        let seen = g.zeros(1);
        g.dispatch(Publish { data: g.zeros(1), ready: g.zeros(1), seen }, 2);
        g.read(seen);
    });
}

#[kernel(workgroup = 4)]
fn subgroup_as_barrier(y: &mut [u32]) {
    let seen = y[0]; // <- all read
    let total = ops::subgroup_sum(seen);
    if local_index() == 0 {
        y[0] = total; // <- first writes
    }
}

#[test]
fn a_subgroup_operation_is_no_barrier() {
    assert_race("SubgroupAsBarrier", "y", ["all read", "first writes"], |g| {
        let y = g.zeros(1);
        g.dispatch(SubgroupAsBarrier { y }, 4);
        g.read(y);
    });
}

#[kernel(workgroup = 4)]
fn overlapping_windows(y: &mut [u32]) {
    let start = 4 * global_index();
    for element in y[start..start + 5].iter_mut() {
        *element = 1; // <- window
    }
}

#[test]
fn sub_slices_that_overlap_by_one() {
    assert_race("OverlappingWindows", "y", ["window"; 2], |g| {
        let y = g.zeros(40);
        g.dispatch(OverlappingWindows { y: y.slice(3..) }, 8);
        g.read(y);
    });
}

#[kernel(workgroup = 2)]
fn late_race(barriers: u32, y: &mut [u32]) {
    for _ in 0..barriers {
        barrier();
    }
    y[0] = 1; // <- late
}

#[test]
fn a_race_after_very_many_barriers() {
    assert_race("LateRace", "y", ["late"; 2], |g| {
        let y = g.zeros(1);
        g.dispatch(LateRace { barriers: 32_767, y }, 2);
        g.read(y);
    });
}

//! Shared memory, barriers, and the operations of workgroups and subgroups.

use crate::common::*;
use crate::support;
use kernelgraph::ops::*;
use kernelgraph::prelude::*;

#[kernel(grad, workgroup = 8)]
fn tree_product(#[each] x: f32, products: &mut [f32], #[shared] cells: &mut [f32; 8]) {
    let me = local_index();
    cells[me] = x;
    let mut half = 4;
    while half > 0 {
        barrier();
        if me < half {
            cells[me] *= cells[me + half];
        }
        half /= 2;
    }
    if me == 0 {
        products[group_index()] = cells[0];
    }
}

#[test]
fn a_tree_in_shared_memory_has_the_slope_of_each_leaf() {
    let leaves = numbers(16, 6);
    let slopes =
        |group: &[f32]| Vec::from_iter(group.iter().map(|it| group.iter().product::<f32>() / it));
    on_all(|g| {
        let (x, products) = (g.upload(&leaves), g.scratch(2));
        g.map(TreeProduct { x, products });
        expect(g, sum(g, products), x, &Vec::from_iter(leaves.chunks(8).flat_map(slopes)))
    });
}

#[kernel(grad, workgroup = threads)]
fn attract(
    #[spec] threads: usize,
    bodies: &[Vec2],
    #[each] potential: &mut f32,
    #[shared(len = threads)] tile: &mut [Vec2],
) {
    let (own, mut total) = (bodies[global_index()], 0.0);
    for start in (0..bodies.len()).step_by(threads) {
        tile[local_index()] = bodies[start + local_index()];
        barrier();
        for other in tile.iter() {
            total += 1.0 / (0.5 + own.distance_squared(*other));
        }
        barrier();
    }
    *potential = total;
}

#[test]
fn tiles_that_are_overwritten_in_each_pass_are_restored() {
    check(&numbers(24, 7), |g, x| {
        let potential = g.scratch(12);
        g.map(Attract { threads: 4, bodies: x.cast(), potential });
        weighted_sum(g, potential)
    });
}

/// Only the barriers within the loops keep their reads from the writes round them.
#[kernel(grad, workgroup = 4)]
fn read_between_writes(passes: usize, #[each] x: &mut f32, #[shared] cells: &mut [f32; 4]) {
    let me = local_index();
    cells[me] = *x;
    for pass in 0..passes {
        barrier();
        *x *= cells[(me + pass + 1) % 4];
    }
    for pass in 0..passes {
        *x *= cells[(me + pass + 2) % 4];
        barrier();
    }
    cells[me] = *x;
    barrier();
    *x *= cells[(me + 1) % 4];
}

#[test]
fn barriers_within_a_loop_still_order_what_is_outside_it() {
    check(&[0.9, 1.1, 0.8, 1.2], |g, x| {
        g.map(ReadBetweenWrites { passes: 2, x });
        weighted_sum(g, x)
    });
}

#[kernel(grad, workgroup = 20)]
fn across(#[spec] case: u32, #[each] x: &mut f32, #[shared] total: &Atomic<f32>) {
    *x *= match case {
        0 => group_sum(*x * *x),
        1 => group_max(*x) - 3.0 * group_min(*x),
        2 => group_exclusive_sum(*x),
        3 => group_reduce(*x, |a, b| a * b),
        _ => {
            total.fetch_add(*x * *x);
            barrier();
            total.load()
        }
    };
}

#[test]
fn the_workgroup_operations_have_derivatives() {
    for case in 0..5 {
        check(&numbers(40, 8), |g, x| {
            g.map(Across { case, x });
            weighted_sum(g, x)
        });
    }
}

#[kernel(grad, workgroup = 32)]
fn in_subgroups(#[each] x: &mut f32) {
    let (lane, own) = (subgroup_lane(), *x);
    let sums =
        subgroup_sum(own) + 2.0 * subgroup_inclusive_sum(own) - subgroup_exclusive_sum(own * own);
    let (up, down) = (subgroup_shuffle_up(own, 1), subgroup_shuffle_down(own, 2));
    let near =
        if lane > 0 { up } else { 0.0 } - if lane + 2 < subgroup_size() { down } else { 0.0 };
    let moved =
        subgroup_shuffle_xor(own, 1) * subgroup_first(own) + subgroup_shuffle(own, lane / 2);
    *x = own * (0.1 * sums + near + moved + subgroup_max(own) - 2.0 * subgroup_min(own));
}

/// The result depends on the subgroup's size, so each device is its own reference.
#[test]
fn the_subgroup_operations_have_derivatives() {
    support::on(&[Device::sanitizer(), support::gpu()], |device| {
        let g = Graph::new(device);
        let x = g.upload(&numbers(32, 9));
        g.map(InSubgroups { x });
        let worst = g.check_gradient(weighted_sum(&g, x), x)?;
        assert!(worst.error < 5e-3, "{worst}");
        Ok(())
    });
}

#[kernel(grad, workgroup = 4)]
fn sum_of_sums(x: &[f32], #[each] y: &mut f32, #[shared] sums: &[Atomic<f32>; 4]) {
    for &term in x {
        sums[local_index()].fetch_add(term);
        *y += sums[local_index()].load();
    }
}

#[test]
fn a_loop_that_reads_its_shared_sum_goes_back_in_order() {
    on_all(|g| {
        let (x, y) = (g.upload(&[1.0; 3]), g.zeros(4));
        g.map(SumOfSums { x, y });
        expect(g, sum(g, y), x, &[12.0, 8.0, 4.0])
    });
}

#[kernel(grad, workgroup = 32)]
fn steep_scan(#[each] x: &mut f32) {
    *x = subgroup_inclusive_sum(*x) * [1e9, 1.0, 1.0, 1.0, 0.0][local_index().min(4)];
}

#[test]
fn the_slopes_of_a_subgroup_scan_do_not_cancel() {
    on_all(|g| {
        let x = g.upload(&[1.0; 32]);
        g.map(SteepScan { x });
        expect(g, sum(g, x), x.slice(..4), &[1e9, 3.0, 2.0, 1.0])
    });
}

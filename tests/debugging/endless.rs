//! A fault is reported even from a loop that it makes endless, and in which threads work together.

use crate::support::{assert_at, at, checking_devices};
use kernelgraph::ops::{subgroup_any, subgroup_sum, uniform_load};
use kernelgraph::{Kernel, prelude::*};
use std::time::Duration;

#[kernel(workgroup = 64)]
fn all_underflow(steps: usize, x: &mut [u32], #[shared] tile: &mut [u32; 64]) {
    let lane = local_index();
    let last = steps - 1; // <- all
    for _ in 0..last {
        tile[lane] = x[lane];
        barrier();
        x[lane] = tile[(lane + 1) % 64];
        barrier();
    }
}

#[kernel(workgroup = 64)]
fn one_thread_asserts(steps: usize, x: &mut [u32], #[shared] is_done: &mut u32) {
    let mut pass = 0u32;
    while uniform_load(is_done) == 0 {
        assert!(local_index() != 37 || pass < 300); // <- one
        if local_index() == 0 && pass as usize + 1 == steps {
            *is_done = 1;
        }
        x[local_index()] = pass;
        pass = pass.wrapping_add(1);
    }
}

#[kernel(workgroup = 64)]
fn in_subgroups(steps: usize, x: &mut [u32]) {
    let mut left = steps as u64;
    if local_index() == 5 {
        left -= 1; // <- subgroups
    }
    while subgroup_any(left > 0) {
        x[local_index()] = subgroup_sum(1);
        left = left.saturating_sub(1);
    }
}

#[gpu]
fn mixed(steps: u64) -> u32 {
    let last = steps - 1; // <- helper
    (0..last).fold(1u32, |hash, i| hash.wrapping_mul(31) ^ i as u32)
}

#[kernel(workgroup = 64)]
fn steered_by_a_helper(steps: usize, x: &mut [u32]) {
    for pass in 0..mixed(steps as u64) % 4 {
        x[local_index()] = pass;
        barrier();
    }
}

/// It fills all the shared memory that some devices have, so its threads must vote in that.
#[kernel(workgroup = 64)]
fn with_no_word_to_spare(steps: usize, x: &mut [u32], #[shared] counts: &[Atomic<u32>; 4096]) {
    let last = steps - 1; // <- full
    for _ in 0..last {
        counts[local_index() % 2].fetch_add(1);
        barrier();
    }
    x[local_index()] = counts[local_index() % 2].load();
}

#[track_caller]
fn assert_reported<K: Kernel>(tag: &str, bind: impl Fn(usize, Slot<u32>) -> K) {
    for device in checking_devices() {
        let g = Graph::new(&device);
        g.dispatch(bind(0, g.zeros(64)), 64);
        let mut plan = g.compile().unwrap();
        let pending = plan.submit().unwrap();
        let error = pending.wait_timeout(Duration::from_secs(120)).map(drop).unwrap_err();
        assert_at(error.fault().unwrap_or_else(|| panic!("{error}")), &at!(tag));
    }
}

#[test]
fn a_bound_that_wraps_in_every_thread() {
    assert_reported("all", |steps, x| AllUnderflow { steps, x });
}

#[test]
fn a_panic_in_one_thread_of_a_while_loop() {
    assert_reported("one", |steps, x| OneThreadAsserts { steps, x });
}

#[test]
fn a_loop_of_subgroup_operations() {
    assert_reported("subgroups", |steps, x| InSubgroups { steps, x });
}

#[test]
fn a_helper_whose_result_steers_a_barrier() {
    assert_reported("helper", |steps, x| SteeredByAHelper { steps, x });
}

#[test]
fn a_kernel_that_fills_shared_memory() {
    assert_reported("full", |steps, x| WithNoWordToSpare { steps, x });
    for device in checking_devices() {
        let g = Graph::new(&device);
        let x = g.zeros(64);
        g.dispatch(WithNoWordToSpare { steps: 601, x }, 64);
        let x = g.read(x);
        assert_eq!(g.run().unwrap()[x], [32 * 600; 64]);
    }
}

//! Kernels that assume a subgroup size, an order of threads, or that all lanes come along.

use crate::support::{assert_at, assert_says, at, fault_of, sanitizer};
use kernelgraph::{FaultKind, Sanitizer, ops, prelude::*};

/// Right only with subgroups of at least 32.
#[kernel(workgroup = 64)]
fn two_subgroups(y: &mut [u32], #[shared] partial: &mut [u32; 2]) {
    let sum = ops::subgroup_sum(1u32);
    if ops::subgroup_lane() == 0 {
        partial[ops::subgroup_index()] = sum; // <- partial
    }
    barrier();
    y[global_index()] = partial[0] + partial[1];
}

#[test]
fn a_kernel_that_assumes_wide_subgroups() {
    let record = |g: &Graph| {
        let y = g.scratch(64);
        g.dispatch(TwoSubgroups { y }, 64);
        g.read(y)
    };
    for size in [32, 64, 128] {
        let g = Graph::new(&sanitizer(Sanitizer::default().subgroup_size(size)));
        let y = record(&g);
        assert_eq!(g.run().unwrap()[y], [64; 64]);
    }
    let fault = fault_of(&sanitizer(Sanitizer::default().subgroup_size(4)), |g| _ = record(g));
    assert_eq!((fault.kind(), fault.thread()), (FaultKind::Bounds, 8));
    assert_at(&fault, &at!("partial"));
}

#[kernel(workgroup = 64)]
fn first_lanes_sum(limit: usize, y: &mut [u32]) {
    if local_index() < limit {
        y[local_index()] = ops::subgroup_sum(1u32); // <- some lanes
    }
}

#[test]
fn a_subgroup_operation_that_some_lanes_skip() {
    let record = |g: &Graph| {
        let y = g.zeros(64);
        g.dispatch(FirstLanesSum { limit: 32, y }, 64);
        g.read(y)
    };
    let g = Graph::new(&sanitizer(Sanitizer::default()));
    let y = record(&g);
    assert_eq!(g.run().unwrap()[y], *[[32; 32], [0; 32]].as_flattened());

    let fault = fault_of(&sanitizer(Sanitizer::default().subgroup_size(64)), |g| _ = record(g));
    assert_eq!(fault.kind(), FaultKind::Divergence);
    assert_says(&fault, &["only some threads", "thread 32 ended without it"]);
    assert_at(&fault, &at!("some lanes"));
}

#[kernel(workgroup = 8)]
fn split_lanes(y: &mut [u32]) {
    let lane = local_index();
    if lane.is_multiple_of(2) {
        y[lane] = ops::subgroup_sum(lane as u32); // <- even lanes
    } else {
        y[lane] = ops::subgroup_max(lane as u32); // <- odd lanes
    }
}

#[test]
fn lanes_that_wait_at_different_operations() {
    let record = |g: &Graph| {
        let y = g.zeros(8);
        g.dispatch(SplitLanes { y }, 8);
        g.read(y)
    };
    let fault = fault_of(&sanitizer(Sanitizer::default()), |g| _ = record(g));
    assert_at(&fault, &at!("even lanes"));
    assert_says(&fault, &[&format!("thread 1 waits at {}", at!("odd lanes"))]);

    let g = Graph::new(&Device::cpu());
    let y = record(&g);
    assert_eq!(g.run().unwrap()[y], [12, 7, 12, 7, 12, 7, 12, 7]);
}

#[kernel(workgroup = 4)]
fn take_tickets(next: &Atomic<u32>, #[each] ticket: &mut u32) {
    *ticket = next.fetch_add(1);
}

fn tickets(settings: Sanitizer) -> Vec<u32> {
    let g = Graph::new(&sanitizer(settings));
    let ticket = g.scratch(62);
    g.map(TakeTickets { next: g.zeros(1), ticket });
    let ticket = g.read(ticket);
    g.run().unwrap()[ticket].to_vec()
}

#[test]
fn a_seed_shuffles_threads_and_workgroups_reproducibly() {
    let plain = Sanitizer::default();
    assert!(tickets(plain).into_iter().eq(0..62));
    let mut shuffled = tickets(plain.seed(1));
    assert_eq!(shuffled, tickets(plain.seed(1)));
    assert_ne!(shuffled, tickets(plain.seed(2)));
    assert!(shuffled.chunks(4).any(|group| !group.is_sorted()));
    assert!(!shuffled.iter().step_by(4).is_sorted());
    shuffled.sort_unstable();
    assert!(shuffled.into_iter().eq(0..62));
}

#[kernel(workgroup = 1)]
fn wait_for_the_next(flags: &[Atomic<u32>]) {
    let next = group_index() + 1;
    while next < flags.len() && flags[next].load() == 0 {} // <- waits
    flags[group_index()].store(1);
}

#[test]
fn an_endless_wait_for_another_workgroup() {
    let fault = fault_of(&sanitizer(Sanitizer::default()), |g| {
        let flags = g.zeros(2);
        g.dispatch(WaitForTheNext { flags }, 2);
        g.read(flags);
    });
    assert_eq!((fault.kind(), fault.thread()), (FaultKind::Stall, 0));
    assert_at(&fault, &at!("waits"));
}

#[test]
fn an_impossible_subgroup_size_is_refused() {
    for size in [0, 2, 24, 256] {
        let error = Device::sanitizer_with(Sanitizer::default().subgroup_size(size)).unwrap_err();
        assert!(error.to_string().contains(&format!("subgroup size is {size}")), "{error}");
    }
}

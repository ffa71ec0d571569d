//! Kernels that come close to a race, but have none. The sanitizer must let them run.

use crate::support::sanitizers;
use kernelgraph::prelude::*;

#[track_caller]
fn assert_clean<T>(expected: &[T], record: impl Fn(&Graph) -> Slot<T>)
where
    T: bytemuck::Pod + PartialEq + std::fmt::Debug + Send + Sync,
{
    for device in sanitizers().into_iter().chain([Device::cpu()]) {
        let g = Graph::new(&device);
        let out = g.read(record(&g));
        assert_eq!(g.run().unwrap()[out], *expected);
    }
}

#[kernel(workgroup = 64)]
fn tree_sum(x: &[u32], sums: &mut [u32], #[shared] tile: &mut [u32; 64]) {
    let lane = local_index();
    tile[lane] += x[global_index()];
    let mut half = 32;
    while half > 0 {
        barrier();
        if lane < half {
            tile[lane] += tile[lane + half];
        }
        half /= 2;
    }
    if lane == 0 {
        sums[group_index()] = tile[0];
    }
}

#[test]
fn each_workgroup_has_shared_memory_of_its_own() {
    let x: Vec<u32> = (0..640).collect();
    let expected: Vec<u32> = x.chunks(64).map(|tile| tile.iter().sum()).collect();
    assert_clean(&expected, |g| {
        let sums = g.scratch(10);
        g.dispatch(TreeSum { x: g.upload(&x), sums }, 640);
        sums
    });
}

#[kernel]
fn own_byte(y: &mut [u8]) {
    y[global_index()] = global_index() as u8;
}

#[test]
fn neighbouring_bytes() {
    assert_clean(&(0..=200).collect::<Vec<u8>>(), |g| {
        let y = g.scratch(201);
        g.dispatch(OwnByte { y }, 201);
        y
    });
}

#[kernel]
fn own_component(y: &mut [UVec2]) {
    let i = global_index();
    if i.is_multiple_of(2) {
        y[i / 2].x = 1;
    } else {
        y[i / 2].y = 2;
    }
}

#[test]
fn different_fields_of_one_element() {
    assert_clean(&[UVec2::new(1, 2); 50], |g| {
        let y = g.scratch(50);
        g.dispatch(OwnComponent { y }, 100);
        y
    });
}

#[kernel(workgroup = [2, 2])]
fn mirror_tiles(y: &mut [u32]) {
    let ([x, row, _], width) = (global_id(), grid_size()[0]);
    let opposite = y[(x ^ 1) + width * (row ^ 1)];
    barrier();
    y[global_index()] = opposite;
}

#[test]
fn a_barrier_orders_a_buffer_within_a_workgroup() {
    let expected: Vec<u32> = (0..16).map(|i| i ^ 0b101).collect();
    assert_clean(&expected, |g| {
        let y = g.upload(&(0..16).collect::<Vec<u32>>());
        g.dispatch(MirrorTiles { y }, [4, 4]);
        y
    });
}

#[kernel]
fn spread_first(y: &mut [u32]) {
    y[global_index() + 1] = y[0];
}

#[test]
fn many_readers_of_a_writable_buffer() {
    assert_clean(&[9; 1001], |g| {
        let y = g.zeros(1001);
        g.fill(y.slice(..1), 9);
        g.dispatch(SpreadFirst { y }, 1000);
        y
    });
}

#[kernel]
fn rotate(x: &[u32], y: &mut [u32]) {
    y[(global_index() + 1) % y.len()] = x[global_index()];
}

#[test]
fn later_nodes_see_earlier_ones() {
    assert_clean(&[2, 3, 1, 3, 1, 2], |g| {
        let both = g.upload(&[1, 2, 3, 0, 0, 0]);
        g.dispatch(Rotate { x: both.slice(..3), y: both.slice(3..) }, 3);
        g.dispatch(Rotate { x: both.slice(3..), y: both.slice(..3) }, 3);
        both
    });
}

#[kernel(workgroup = 2)]
fn hand_over(barriers: u32, y: &mut [u32]) {
    if local_index() == 0 {
        y[0] = 4;
    }
    for _ in 0..barriers {
        barrier();
    }
    if local_index() == 1 {
        y[0] += 1;
    }
}

#[test]
fn any_number_of_barriers_orders_two_accesses() {
    for barriers in [1, 32_767, 32_768, 65_536] {
        assert_clean(&[5], |g| {
            let y = g.zeros(1);
            g.dispatch(HandOver { barriers, y }, 2);
            y
        });
    }
}

/// Waits a while for the workgroup before it, and otherwise counts for itself.
#[kernel(workgroup = 1)]
fn look_back(counts: &[Atomic<u32>]) {
    let group = group_index();
    let (mut before, mut spins) = (0, 0);
    while group > 0 && before == 0 {
        spins += 1;
        before = if spins < 1000 { counts[group - 1].load() } else { group as u32 };
    }
    counts[group].store(before + 1);
}

#[test]
fn a_bounded_wait_for_another_workgroup() {
    assert_clean(&(1..=50).collect::<Vec<u32>>(), |g| {
        let counts = g.zeros(50);
        g.dispatch(LookBack { counts }, 50);
        counts
    });
}

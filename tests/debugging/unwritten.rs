//! Planted reads of scratch memory that nothing wrote.

use crate::support::{assert_at, assert_says, at, fault_of, sanitizers};
use kernelgraph::{FaultKind, prelude::*};

#[track_caller]
fn assert_unwritten(scalar: &str, tag: &str, record: impl Fn(&Graph)) {
    for device in sanitizers() {
        let fault = fault_of(&device, &record);
        assert_eq!(fault.kind(), FaultKind::Unwritten, "{fault}");
        assert_says(&fault, &[scalar, "nothing wrote"]);
        assert_at(&fault, &at!(tag));
    }
}

#[kernel]
fn write_ones(y: &mut [u32]) {
    y[global_index()] = 1;
}

#[kernel]
fn gather(x: &[u32], y: &mut [u32]) {
    y[global_index()] = x[global_index()]; // <- gather
}

/// Scratch whose last element the grid misses.
fn all_but_the_last(g: &Graph, len: usize) -> Slot<u32> {
    let y = g.scratch(len);
    g.dispatch(WriteOnes { y }, len - 1);
    y
}

fn read_all(g: &Graph, x: Slot<u32>) {
    let y = g.scratch(x.len());
    g.dispatch(Gather { x, y }, x.len());
    g.read(y);
}

#[test]
fn a_grid_that_is_one_short() {
    assert_unwritten("`x[99]`", "gather", |g| read_all(g, all_but_the_last(g, 100)));
}

#[test]
fn a_copy_passes_the_hole_on() {
    assert_unwritten("`x[11]`", "gather", |g| {
        let x = g.zeros(20);
        g.copy(all_but_the_last(g, 10), x.slice(2..12));
        read_all(g, x);
    });
}

#[kernel]
fn flip(#[each] y: &mut u32) {
    *y ^= 1; // <- each
}

#[test]
fn an_each_parameter() {
    assert_unwritten("`y[4]`", "each", |g| {
        let y = all_but_the_last(g, 5);
        g.map(Flip { y });
        g.read(y);
    });
}

#[kernel]
fn count(counter: &Atomic<u32>) {
    counter.fetch_add(1); // <- counter
}

#[test]
fn a_counter_that_nothing_cleared() {
    assert_unwritten("`counter`", "counter", |g| {
        let counter = all_but_the_last(g, 2).slice(1..);
        g.dispatch(Count { counter }, 10);
        g.read(counter);
    });
}

#[kernel]
fn set_x(points: &mut [Vec2]) {
    points[global_index()].x = 1.0;
}

#[kernel]
fn lengths(points: &[Vec2], y: &mut [f32]) {
    y[global_index()] = points[global_index()].length(); // <- field
}

#[test]
fn one_field_of_an_element() {
    assert_unwritten("`points[0].y`", "field", |g| {
        let (points, y) = (g.scratch(1), g.scratch(1));
        g.dispatch(SetX { points }, 1);
        g.dispatch(Lengths { points, y }, 1);
        g.read(y);
    });
}

#[test]
fn a_read_by_the_host() {
    let g = Graph::new(&sanitizers()[0]);
    g.read(all_but_the_last(&g, 7));
    let error = g.run().map(drop).unwrap_err().to_string();
    assert!(error.contains("nothing wrote") && error.contains("index 6"), "{error}");
}

#[test]
fn an_earlier_run_does_not_count() {
    let g = Graph::new(&sanitizers()[0]);
    let y = g.scratch(8);
    let writer = g.dispatch(WriteOnes { y }, 8);
    read_all(&g, y);
    let mut plan = g.compile().unwrap();
    plan.run().unwrap();
    plan.set_grid(writer, 7).unwrap();
    let error = plan.run().map(drop).unwrap_err();
    assert_says(error.fault().unwrap(), &["`x[7]`"]);
}

#[kernel]
fn overwrite(#[each] y: &mut u32) {
    *y = 3;
}

#[test]
fn maps_fills_and_copies_all_write() {
    let g = Graph::new(&sanitizers()[0]);
    let y = g.scratch(6);
    g.map(Overwrite { y: y.slice(..2) });
    g.fill(y.slice(2..4), 4);
    g.copy(y.slice(1..3), y.slice(4..));
    g.map(Flip { y });
    let y = g.read(y);
    assert_eq!(g.run().unwrap()[y], [2, 2, 5, 5, 2, 5]);
}

#[test]
fn a_short_grid_over_each_elements() {
    assert_unwritten("`x[4]`", "gather", |g| {
        let y = g.scratch(5);
        g.dispatch(Overwrite { y }, 4);
        read_all(g, y);
    });
}

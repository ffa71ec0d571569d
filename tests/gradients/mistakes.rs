//! What has no derivative is an error from `compile`, on the line that recorded it.

use crate::common::*;
use crate::support::assert_refused;
use kernelgraph::algo::{self, Matrix};
use kernelgraph::prelude::*;

#[kernel]
fn plain_double(#[each] x: &mut f32) {
    *x *= 2.0;
}

#[test]
fn a_kernel_without_grad_is_named_only_if_it_is_on_the_way() {
    assert_refused(&Device::cpu(), &["`PlainDouble`", "#[kernel(grad)]"], |g| {
        let x = g.upload(&[1.0]);
        g.repeat(3, |g| g.map(PlainDouble { x }));
        g.gradient(x, x)
    });
    on_all(|g| {
        let (x, constant, y) = (g.upload(&[3.0]), g.upload(&[2.0]), g.scratch(1));
        g.repeat(2, |g| {
            g.map(PlainDouble { x: constant });
            g.map(Multiply { a: x, b: constant, y });
            g.map(PlainDouble { x: sum(g, y) });
        });
        g.map(PlainDouble { x });
        expect(g, y, x, &[8.0])
    });
}

#[algo::operator(identity = 1.0)]
fn times(a: f32, b: f32) -> f32 {
    a * b
}

#[test]
fn a_call_without_a_derivative_is_named() {
    let cpu = &Device::cpu();
    assert_refused(cpu, &["`reduce`", "has none"], |g| {
        let x = g.upload(&[1.0, 2.0]);
        g.gradient(algo::reduce(g, x, Times), x)
    });
    assert_refused(cpu, &["`inclusive_scan`", "scans by `Sum`"], |g| {
        let x = g.upload(&[1.0_f32]);
        g.gradient(algo::inclusive_scan(g, x, algo::Max), x)
    });
    assert_refused(cpu, &["`reduce_rows`", "rows that overlap"], |g| {
        let x = g.upload(&[1.0_f32; 3]);
        g.gradient(sum(g, algo::reduce_rows(g, Matrix::with_stride(x, 2, 2, 1), algo::Sum)), x)
    });
    assert_refused(cpu, &["`gradient`", "no second derivatives"], |g| {
        let x = g.upload(&[1.0]);
        g.map(Square { x });
        g.gradient(g.gradient(x, x), x)
    });
}

#[kernel(grad)]
fn from_bits(#[each] bits: u32, #[each] y: &mut f32) {
    *y = f32::from_bits(bits);
}

#[kernel(grad)]
fn to_bits(#[each] x: f32, #[each] bits: &mut u32) {
    *bits = x.to_bits();
}

#[test]
fn a_derivative_is_not_lost_in_integers() {
    assert_refused(&Device::cpu(), &["`FromBits`", "`bits`", "integers"], |g| {
        let (x, y) = (g.upload(&[1.0_f32]), g.scratch(1));
        g.map(FromBits { bits: x.cast(), y });
        g.gradient(y, x)
    });
    assert_refused(&Device::cpu(), &["`ToBits`", "`bits`", "integers"], |g| {
        let (x, y) = (g.upload(&[1.0]), g.scratch::<f32>(1));
        g.map(ToBits { x, bits: y.cast() });
        g.gradient(y, x)
    });
    assert_refused(&Device::cpu(), &["floats of two types"], |g| {
        let x = g.upload(&[1.0, 2.0]);
        g.map(Square { x });
        g.gradient(x.cast::<f64>(), x)
    });
}

#[test]
fn a_bad_call_of_gradient_is_refused() {
    let cpu = &Device::cpu();
    assert_refused(cpu, &["`gradient`", "2 elements"], |g| {
        let x = g.upload(&[1.0_f32, 2.0]);
        g.gradient(x, x)
    });
    assert_refused(cpu, &["`x` belongs to another graph"], |g| {
        g.gradient(g.upload(&[1.0_f32]), Graph::new(cpu).upload(&[1.0_f32]))
    });
    assert_refused(cpu, &["in a loop's body"], |g| {
        let x = g.upload(&[1.0_f32]);
        g.repeat(2, |g| g.gradient(x, x))
    });
    assert_refused(cpu, &["anew in each pass"], |g| {
        let x = g.repeat(2, |g| {
            let x = g.zeros(1);
            g.map(Square { x });
            x
        });
        g.gradient(x, x)
    });
    assert_refused(cpu, &["`gradient`", "scratch and results hold nothing"], |g| {
        let x = sum(g, g.upload(&[1.0]));
        g.gradient(x, x)
    });
    assert_refused(cpu, &["`repeat`", "lower its bound"], |g| {
        let x = g.upload(&[1.0]);
        g.repeat(u64::MAX, |g| g.map(Square { x }));
        g.gradient(x, x)
    });
}

#[test]
fn a_slot_that_is_overwritten_unread_is_refused() {
    assert_refused(&Device::cpu(), &["`gradient`", "overwritten unread"], |g| {
        let x = g.zeros(2);
        g.copy(g.upload(&[1.0]), x.slice(..1));
        g.fill(x.slice(1..), 2.0);
        g.gradient(sum(g, x), x)
    });
}

fn nest(g: &Graph, depth: u32, x: Slot<f32>) {
    if depth == 0 { _ = g.map(Square { x }) } else { g.repeat(1, |g| nest(g, depth - 1, x)) }
}

#[test]
fn only_the_loops_that_matter_can_be_too_deep() {
    on_all(|g| {
        let (x, constant, y) = (g.upload(&[3.0]), g.upload(&[2.0]), g.scratch(1));
        nest(g, 9, constant);
        nest(g, 8, x);
        g.map(Multiply { a: x, b: constant, y });
        expect(g, y, x, &[24.0])
    });
    let g = Graph::new(&Device::cpu());
    let x = g.upload(&[3.0]);
    nest(&g, 9, x);
    g.read(g.gradient(x, x));
    crate::support::assert_names(g.run(), &["`repeat`", "up to 8 deep"]);
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Marked {
    weight: f32,
    mark: u32,
    owner: u32,
}

#[kernel(grad)]
fn mark_each(#[each] it: &mut Marked) {
    it.weight *= 2.0;
    it.mark = 0;
}

#[kernel(grad)]
fn mark_by_index(all: &mut [Marked]) {
    all[global_index()].mark = 0;
}

#[kernel(grad)]
fn copy_marked(#[each] from: Marked, #[each] to: &mut Marked) {
    *to = from;
}

#[kernel(grad)]
fn weight_of(#[each] it: Marked, #[each] weight: &mut f32) {
    *weight = it.weight;
}

#[test]
fn integers_that_a_kernel_stores_are_not_taken_for_floats() {
    let (cpu, words) = (&Device::cpu(), ["a cast of", "stores the integers", "separate slots"]);
    assert_refused(cpu, &words, |g| {
        let x = g.upload(&[1.0_f32; 3]);
        g.map(MarkEach { it: x.cast() });
        g.gradient(algo::reduce(g, x, algo::Sum), x)
    });
    assert_refused(cpu, &words, |g| {
        let x = g.upload(&[1.0_f32; 3]);
        g.dispatch(MarkByIndex { all: x.cast() }, 1);
        g.gradient(x.slice(1..2), x)
    });
    assert_refused(cpu, &words, |g| {
        let (x, to, moved) = (g.upload(&[1.0_f32; 3]), g.zeros(1), g.zeros::<Marked>(1));
        g.repeat(2, |g| {
            g.copy(to, moved);
            g.map(CopyMarked { from: x.cast(), to });
        });
        g.gradient(algo::reduce(g, moved.cast::<f32>(), algo::Sum), x)
    });
}

#[kernel(grad)]
fn set_mark(#[each] bits: u32, #[each] it: &mut Marked) {
    it.mark = bits;
}

#[kernel(grad)]
fn mark_of(#[each] it: Marked, #[each] bits: &mut u32) {
    *bits = it.mark;
}

#[test]
fn a_derivative_is_not_lost_in_the_integers_of_a_struct() {
    assert_refused(&Device::cpu(), &["a cast of", "`SetMark`"], |g| {
        let (x, it) = (g.upload(&[1.0_f32]), g.zeros(1));
        g.map(SetMark { bits: x.cast(), it });
        g.gradient(algo::reduce(g, it.cast::<f32>(), algo::Sum), x)
    });
    assert_refused(&Device::cpu(), &["`FromBits`", "integers"], |g| {
        let (x, it, bits, y) = (g.upload(&[1.0_f32]), g.zeros(1), g.scratch(1), g.scratch(1));
        g.map(SetMark { bits: x.cast(), it });
        g.map(MarkOf { it, bits });
        g.map(FromBits { bits, y });
        g.gradient(y, x)
    });
}

#[test]
fn no_part_of_a_float_is_moved_alone() {
    assert_refused(&Device::cpu(), &["`sort_by_key`", "whole floats"], |g| {
        let x = g.upload(&[1.0_f32]);
        let moved = algo::sort_by_key(g, g.upload(&[0_u32; 4]), x.cast::<u8>()).1;
        g.gradient(moved.cast::<f32>(), x)
    });
    assert_refused(&Device::cpu(), &["`copy`", "whole floats"], |g| {
        let (x, y) = (g.upload(&[1.0_f32; 2]), g.zeros::<f32>(1));
        g.copy(x.cast::<u8>().slice(1..5), y.cast());
        g.gradient(y, x)
    });
}

#[test]
fn stored_integers_are_no_obstacle_while_they_stay_integers() {
    on_all(|g| {
        let (x, to, weight) = (g.upload(&[1.0_f32; 6]), g.scratch(2), g.scratch(2));
        g.map(Square { x });
        g.map(MarkEach { it: x.cast() });
        g.map(CopyMarked { from: x.cast(), to });
        g.map(WeightOf { it: to, weight });
        expect(g, sum(g, weight), x, &[4.0, 0.0, 0.0, 4.0, 0.0, 0.0])
    });
}

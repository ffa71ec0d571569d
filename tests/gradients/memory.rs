//! Gathers, scatters, views, and writes in place.

use crate::common::*;
use crate::support::{assert_names, finish};
use kernelgraph::{FaultKind, algo, prelude::*};

#[kernel(grad)]
fn spring_energy(rest: f32, at: &[Vec2], #[each] ends: [u32; 2], #[each] energy: &mut f32) {
    let stretch = at[ends[0] as usize].distance(at[ends[1] as usize]) - rest;
    *energy = 0.5 * stretch * stretch;
}

#[test]
fn a_gather_adds_up_the_slopes_of_repeated_indices() {
    on_all(|g| {
        let at = g.upload(&[Vec2::ZERO, vec2(3.0, 4.0), vec2(0.0, -2.0)]);
        let (ends, energy) = (g.upload(&[[0, 1], [0, 2], [1, 0], [2, 2]]), g.scratch(4));
        g.map(SpringEnergy { rest: 1.0, at, ends, energy });
        expect(g, sum(g, energy), at.cast(), &[-4.8, -5.4, 4.8, 6.4, 0.0, -1.0])
    });
}

#[test]
fn reverse_maps_fuse_and_need_no_copies() -> kernelgraph::Result<()> {
    let g = Graph::new(&crate::support::gpu());
    let (a, b, y, z) = (g.upload(&[2.0; 64]), g.upload(&[3.0; 64]), g.scratch(64), g.scratch(64));
    g.map(Multiply { a, b, y });
    g.map(Multiply { a: y, b: a, y: z });
    g.map(Scale { by: 0.5, x: z });
    let slope = g.read(g.gradient(sum(&g, z), a));
    let mut plan = g.compile()?;
    assert_eq!(plan.run()?[slope], [6.0; 64]);
    // The first product, all of the way back, and the read.
    assert!(plan.summary().steps <= 3, "{plan}");
    Ok(())
}

#[kernel(grad)]
fn splat(gain: &f32, #[each] x: f32, #[each] bin: u32, bins: &[Atomic<f32>], hits: &Atomic<u32>) {
    bins[bin as usize].fetch_add(gain * x * x);
    bins[0].fetch_sub(x);
    hits.fetch_add(1);
}

#[test]
fn a_scatter_by_atomic_add_goes_back_as_a_gather() {
    on_all(|g| {
        let (all, bin, hits) =
            (g.upload(&[2.0, 1.0, 3.0, 5.0, 0.0, 0.0]), g.upload(&[1, 0, 1]), g.zeros(1));
        let (gain, x, bins) = (all.slice(..1), all.slice(1..4), all.slice(4..));
        g.map(Splat { gain, x, bin, bins, hits });
        // The bins have the weights -2.5 and 2.5.
        expect(g, weighted_sum(g, bins), all, &[42.5, 12.5, -27.5, 52.5, -2.5, 2.5])?;
        assert_eq!(finish(g, hits)?, [3]);
        Ok(())
    });
}

#[kernel(grad)]
fn in_place(x: &mut [f32], by: Option<&[f32]>) {
    let at = 2 * global_index();
    x[at] *= x[at + 1];
    x[at + 1] /= x[at];
    if let Some(by) = by {
        x[at] *= by[0];
    }
}

#[test]
fn a_write_after_a_read_in_one_kernel_is_right() {
    // It leaves a * b * by, and 1 / a.
    on_all(|g| {
        let all = g.upload(&[2.0, 3.0, 4.0, 5.0, 10.0]);
        g.dispatch(InPlace { x: all.slice(..4), by: Some(all.slice(4..)) }, 2);
        expect(g, sum(g, all.slice(..4)), all, &[29.75, 20.0, 49.9375, 40.0, 26.0])
    });
    on_all(|g| {
        let x = g.upload(&[2.0, 3.0, 4.0]);
        g.dispatch(InPlace { x, by: None }, 1);
        expect(g, sum(g, x), x, &[2.75, 2.0, 1.0])
    });
}

#[kernel(grad(passes = 8))]
fn cumulative_product(x: &mut [f32]) {
    for at in 1..x.len() {
        x[at] *= x[at - 1];
    }
}

#[test]
fn a_loop_that_writes_in_place_stores_its_passes_or_fails() {
    check(&numbers(9, 4), |g, x| {
        g.dispatch(CumulativeProduct { x }, 1);
        weighted_sum(g, x)
    });
    on_all(|g| {
        let x = g.upload(&numbers(10, 4));
        g.dispatch(CumulativeProduct { x }, 1);
        let error =
            assert_names(finish(g, g.gradient(sum(g, x), x)), &["room for 8", "grad(passes"]);
        assert_eq!(error.fault().map(|it| it.kind()), Some(FaultKind::OutOfRoom));
        Ok(())
    });
}

#[kernel(grad, workgroup = [4, 4])]
fn edges(image: &View<f32, 2>, out: &mut View<f32, 2>) {
    let [x, y, _] = global_id();
    let [i, j] = [x as i32, y as i32];
    out[[x, y]] = image.clamped([i + 1, j]) * image.wrapped([i, j - 1]) - image[[x, y]];
}

#[test]
fn views_have_derivatives() {
    check(&numbers(15, 5), |g, x| {
        let out = g.scratch(15);
        g.dispatch(Edges { image: x.shaped([5, 3]), out: out.shaped([5, 3]) }, [5, 3]);
        weighted_sum(g, out)
    });
}

#[test]
fn one_slot_can_be_several_arguments() {
    on_all(|g| {
        let (x, y) = (g.upload(&[2.0, 3.0]), g.scratch(2));
        g.map(Multiply { a: x, b: x, y });
        g.map(Multiply { a: x, b: y, y: x });
        expect(g, sum(g, x), x, &[12.0, 27.0])
    });
}

#[kernel(grad)]
fn gather_doubles(x: &[f64], #[each] y: &mut f64) {
    *y = x[global_index() % 2] * x[2];
}

#[test]
fn doubles_are_gathered_exactly() -> kernelgraph::Result<()> {
    for device in [Device::cpu(), Device::sanitizer()] {
        let g = Graph::new(&device);
        let (x, y) = (g.upload(&[1.0, 2.0, 1.0 + 2.0_f64.powi(-40)]), g.scratch(1000));
        g.map(GatherDoubles { x, y });
        let each = 500.0 + 500.0 * 2.0_f64.powi(-40);
        assert_eq!(
            finish(&g, g.gradient(algo::reduce(&g, y, algo::Sum), x))?,
            [each, each, 1500.0]
        );
    }
    Ok(())
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Tagged(f32, u32);

#[kernel(grad)]
fn add_untagged(#[each] from: Tagged, #[each] to: &mut Tagged) {
    to.0 += 2.0 * from.0;
}

#[test]
fn an_integer_field_leaves_the_slope_of_a_float_beneath_it() {
    on_all(|g| {
        let x = g.upload(&[1.0, 2.0, 3.0, 4.0]);
        g.map(AddUntagged { from: x.slice(..2).cast(), to: x.slice(2..).cast() });
        expect(g, sum(g, x), x, &[3.0, 1.0, 1.0, 1.0])
    });
}

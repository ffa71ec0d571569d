//! Devices, inputs and assertions that the tests of gradients share.

use crate::support::{self, finish};
use kernelgraph::{Result, algo, prelude::*};

/// Runs `test` on the sanitizer, the CPU executor and a GPU.
pub fn on_all(test: impl Fn(&Graph) -> Result<()>) {
    support::on(&[Device::sanitizer(), Device::cpu(), support::gpu()], |it| test(&Graph::new(it)));
}

/// Distinct numbers from 0.25 to 1.25, no two of which are close.
pub fn numbers(len: usize, seed: u64) -> Vec<f32> {
    let mut all = Vec::from_iter((0..len).map(|at| 0.25 + (at as f32 + 0.37) / len as f32));
    fastrand::Rng::with_seed(seed).shuffle(&mut all);
    all
}

/// What [`weighted_sum`] multiplies an element by. A plain sum would hide slopes that go astray.
#[gpu]
pub fn weight(index: usize) -> f32 {
    (index * 5 % 7) as f32 - 2.5
}

#[kernel(grad)]
fn weigh(#[each] x: f32, #[each] weighted: &mut f32) {
    *weighted = weight(global_index()) * x;
}

pub fn weighted_sum(g: &Graph, x: Slot<f32>) -> Slot<f32> {
    weighted_sum_in(g, x, g.scratch(x.len()))
}

/// The same for a slot whose length varies, as that of `weighted` does.
pub fn weighted_sum_in(g: &Graph, x: Slot<f32>, weighted: Slot<f32>) -> Slot<f32> {
    g.map(Weigh { x, weighted });
    algo::reduce(g, weighted, algo::Sum)
}

pub fn sum(g: &Graph, x: Slot<f32>) -> Slot<f32> {
    algo::reduce(g, x, algo::Sum)
}

#[kernel(grad)]
pub fn square(#[each] x: &mut f32) {
    *x *= *x;
}

#[kernel(grad)]
pub fn scale(by: f32, #[each] x: &mut f32) {
    *x *= by;
}

#[kernel(grad)]
pub fn multiply(#[each] a: f32, #[each] b: f32, #[each] y: &mut f32) {
    *y = a * b;
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_close);
    assert!(agree, "found {found:?}\nexpected {expected:?}");
}

#[track_caller]
pub fn expect(g: &Graph, loss: Slot<f32>, x: Slot<f32>, expected: &[f32]) -> Result<()> {
    assert_close(&finish(g, g.gradient(loss, x))?, expected, 1e-4);
    Ok(())
}

/// Compares the gradient of the loss that `record` makes of `x` with finite differences on the CPU,
/// and then those of the other devices with that one.
#[track_caller]
pub fn check(x: &[f32], record: impl Fn(&Graph, Slot<f32>) -> Slot<f32>) {
    let mut first = None;
    for device in [Device::cpu(), Device::sanitizer(), support::gpu()] {
        let g = Graph::new(&device);
        let x = g.upload(x);
        let loss = record(&g, x);
        if first.is_none() {
            let worst = g.check_gradient(loss, x).unwrap();
            assert!(worst.error < 5e-3, "{worst}");
        }
        let found =
            finish(&g, g.gradient(loss, x)).unwrap_or_else(|it| panic!("on {device}: {it}"));
        assert!(found.iter().any(|&it| it != 0.0), "the loss does not depend on `x`");
        println!("on {device}");
        assert_close(&found, first.get_or_insert_with(|| found.clone()), 1e-3);
    }
}

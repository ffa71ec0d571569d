//! Checks the gradient of each random kernel against finite differences on the CPU, and then the
//! sanitizer's and a GPU's against that one. `KERNELGRAPH_FUZZ_SEEDS=48..500` picks other kernels.

use kernelgraph::prelude::*;
use kernelgraph::{Kernel, Real};
use std::ops::{AddAssign, Mul};
use std::sync::LazyLock;

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// Two workgroups.
const THREADS: usize = 8;
/// The table, two cells for each thread, and its own element.
const LENS: [usize; 3] = [4, 2 * THREADS, THREADS];

#[kernel(grad, instances = [f32, f64])]
fn weigh<F: Copy + AddAssign + Mul<Output = F>>(x: &[F], weights: &[F], loss: &mut F) {
    for (&x, &weight) in x.iter().zip(weights) {
        *loss += x * weight;
    }
}

fn check<F: Real + From<f32> + AddAssign + Mul<Output = F>>(
    seed: u64,
    map: fn(&Graph, [Slot<F>; 3]),
) where
    Weigh<F>: Kernel,
{
    static GPU: LazyLock<Device> = LazyLock::new(|| Device::gpu().expect("there is an adapter"));
    let record = |device: &Device, draw: u64| {
        let (g, mut rng) = (Graph::new(device), fastrand::Rng::with_seed(3 * seed + draw));
        let len = LENS.iter().sum();
        let mut numbers =
            || g.upload(&Vec::from_iter((0..len).map(|_| F::from(2.0 * rng.f32() - 1.0))));
        let (x, weights, loss) = (numbers(), numbers(), g.zeros(1));
        let (table, cells) = (LENS[0], LENS[0] + LENS[1]);
        map(&g, [x.slice(..table), x.slice(table..cells), x.slice(cells..)]);
        g.dispatch(Weigh { x, weights, loss }, 1);
        (g, loss, x)
    };
    let is_single = size_of::<F>() == 4;
    let tolerance = if is_single { 3e-3 } else { 1e-6 };
    // Once in thousands of kernels an input lies next to a kink, so a second draw is allowed.
    let worst = (0..2).map(|draw| {
        let (g, loss, x) = record(&Device::cpu(), draw);
        g.check_gradient(loss, x).unwrap()
    });
    let failures: Vec<_> = worst.take_while(|it| it.error >= tolerance).collect();
    assert!(failures.len() < 2, "{failures:?}");

    let gradient = |device: &Device| -> Vec<f64> {
        let (g, loss, x) = record(device, 0);
        let slope = g.read(g.gradient(loss, x));
        g.run().unwrap()[slope].iter().map(|&it| it.into()).collect()
    };
    // Mesa takes seconds over each, so it gets all of them only if the seeds were chosen.
    let is_for_gpu =
        is_single && (option_env!("KERNELGRAPH_FUZZ_SEEDS").is_some() || seed % 20 == 7);
    let expected = gradient(&Device::cpu());
    for device in [Device::sanitizer()].into_iter().chain(is_for_gpu.then(|| GPU.clone())) {
        let found = gradient(&device);
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 0.1 * tolerance * b.abs().max(1.0);
        assert!(
            found.iter().zip(&expected).all(is_close),
            "on {device}: {found:?} for {expected:?}"
        );
    }
}

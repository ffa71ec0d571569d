//! A device with WebGPU's default limits and no optional feature.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result};

/// One element more than a binding holds.
const TOO_MANY: usize = 33_554_433;

#[test]
fn a_map_is_split_where_a_binding_would_be_too_large() -> Result<()> {
    let g = Graph::new(&plain_gpu());
    let x = g.zeros(TOO_MANY);
    g.map(Increment { x });
    let tail = g.scratch(10);
    g.dispatch(Reverse { x: x.slice(TOO_MANY - 10..), y: tail }, 10);
    let (all, tail, results) = (g.read(x), g.read(tail), g.run()?);
    assert!(results[all] == vec![1; TOO_MANY]);
    assert_eq!(results[tail], [1; 10]);
    Ok(())
}

#[test]
fn a_slice_parameter_must_fit_a_binding() {
    let error = assert_refused(&plain_gpu(), &["`x`", "134217732", "134217728"], |g| {
        g.dispatch(Reverse { x: g.zeros(TOO_MANY), y: g.zeros(1) }, 1)
    });
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[kernel]
fn sum_six(a: &[u32], b: &[u32], c: &[u32], d: &[u32], e: &[u32], f: &[u32], sum: &mut u32) {
    *sum = a[0] + b[0] + c[0] + d[0] + e[0] + f[0];
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn sum_seven(
    a: &[u32],
    b: &[u32],
    c: &[u32],
    d: &[u32],
    e: &[u32],
    f: &[u32],
    h: &[u32],
    sum: &mut u32,
) {
    *sum = a[0] + b[0] + c[0] + d[0] + e[0] + f[0] + h[0];
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn sum_twelve(
    a: &[u32],
    b: &[u32],
    c: &[u32],
    d: &[u32],
    e: &[u32],
    f: &[u32],
    h: &[u32],
    i: &[u32],
    j: &[u32],
    k: &[u32],
    l: &[u32],
    m: &[u32],
    sum: &mut u32,
) {
    *sum = a[0] + b[0] + c[0] + d[0] + e[0] + f[0] + h[0] + i[0] + j[0] + k[0] + l[0] + m[0];
}

fn terms<const N: usize>(g: &Graph) -> [Slot<u32>; N] {
    std::array::from_fn(|i| g.upload(&[i as u32 + 1]))
}

#[test]
fn storage_buffers_are_counted_alike_in_every_build() -> Result<()> {
    let device = plain_gpu();
    let g = Graph::new(&device);
    let ([a, b, c, d, e, f], sum) = (terms(&g), g.zeros(1));
    g.dispatch(SumSix { a, b, c, d, e, f, sum }, 1);
    assert_eq!(finish(&g, sum)?, [21]);
    assert_refused(&device, &["SumSeven", "needs 9", "allows 8"], |g| {
        let [a, b, c, d, e, f, h] = terms(g);
        g.dispatch(SumSeven { a, b, c, d, e, f, h, sum: g.zeros(1) }, 1)
    });
    assert_refused(&device, &["SumTwelve", "needs 14", "allows 8"], |g| {
        let [a, b, c, d, e, f, h, i, j, k, l, m] = terms(g);
        g.dispatch(SumTwelve { a, b, c, d, e, f, h, i, j, k, l, m, sum: g.zeros(1) }, 1)
    });
    assert!(
        device.capabilities().supports::<SumSix>() && !device.capabilities().supports::<SumSeven>()
    );
    Ok(())
}

#[test]
fn fusion_keeps_within_the_bindings() -> Result<()> {
    let g = Graph::new(&plain_gpu());
    let total = g.zeros(1);
    for _ in 0..20 {
        g.map(Accumulate { term: g.upload(&[1]), total });
    }
    assert_eq!(finish(&g, total)?, [20]);
    assert_eq!(g.compile()?.summary().dispatches, 4);
    Ok(())
}

#[kernel]
fn widen(#[each] x: u32, #[each] y: &mut f64) {
    *y = x as f64 * 3.0;
}

#[kernel]
fn big_tile(y: &mut [u32], #[shared] tile: &mut [u32; 5000]) {
    tile[local_index()] = 1;
    barrier();
    y[global_index()] = tile[0];
}

#[test]
fn what_the_device_lacks_is_named() {
    assert_refused(&plain_gpu(), &["Widen", "SHADER_F64"], |g| {
        g.map(Widen { x: g.zeros(1), y: g.zeros(1) })
    });
    assert_refused(&plain_gpu(), &["workgroup memory", "20000", "16384"], |g| {
        g.dispatch(BigTile { y: g.zeros(256) }, Grid::groups(1))
    });
}

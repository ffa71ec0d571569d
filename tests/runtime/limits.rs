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
fn clear_seven(
    a: &mut u32,
    b: &mut u32,
    c: &mut u32,
    d: &mut u32,
    e: &mut u32,
    f: &mut u32,
    h: &mut u32,
    sum: &u32,
) {
    (*a, *b, *c, *d, *e, *f, *h) = (0, 0, 0, 0, 0, 0, *sum);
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
    assert_refused(&device, &["ClearSeven", "needs 9", "allows 8"], |g| {
        let [a, b, c, d, e, f, h] = terms(g);
        g.dispatch(ClearSeven { a, b, c, d, e, f, h, sum: g.zeros(1) }, 1)
    });
    assert!(
        device.capabilities().supports::<SumSix>()
            && !device.capabilities().supports::<ClearSeven>()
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

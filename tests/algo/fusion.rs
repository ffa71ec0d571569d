//! Maps that run inside the algorithms' kernels. Each graph is compared with the CPU executor, which
//! runs its nodes one by one. All the numbers are small integers, so no order of sums rounds.

use crate::support::{assert_same, devices, least_gpu, random, small_bindings};
use kernelgraph::algo::{self, Matrix, Sum};
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use kernelgraph::{Plan, SpanKind};

#[kernel]
fn multiply(#[each] a: f32, #[each] b: f32, #[each] y: &mut f32) {
    *y = a * b;
}

#[kernel]
fn grow(#[each] x: &mut f32) {
    *x += 1.0;
}

#[kernel]
fn add_bias(bias: &[f32], #[each] x: &mut f32) {
    *x += bias[global_index() % bias.len()];
}

#[kernel]
fn rectify(#[each] x: f32, #[each] residual: f32, #[each] y: &mut f32) {
    *y = x.max(0.0) + residual;
}

#[kernel]
fn narrow(#[each] x: f32, #[each] y: &mut f16) {
    *y = f16::from_f32(x);
}

#[kernel]
fn is_positive(#[each] x: f32, #[each] y: &mut u32) {
    *y = u32::from(x > 0.0);
}

#[kernel]
fn count_factors(#[each] x: f32, #[each] y: &mut f32) {
    *y = (1..x as u32).filter(|&factor| (x as u32).is_multiple_of(factor)).count() as f32;
}

fn small(g: &Graph, len: usize) -> Slot<f32> {
    g.upload(&Vec::from_iter(random::<u8>(len).iter().map(|byte| f32::from(byte % 7) - 3.0)))
}

fn narrowed(g: &Graph, x: Slot<f32>) -> Slot<f16> {
    let y = g.scratch(x.len());
    g.map(Narrow { x, y });
    y
}

fn squares(g: &Graph, x: Slot<f32>) -> Slot<f32> {
    let y = g.scratch(x.len());
    g.map(Multiply { a: x, b: x, y });
    y
}

/// Gives the plan on `device`, once its results are known to be right.
fn agrees<T: Pod, const N: usize>(
    device: &Device,
    record: impl Fn(&Graph) -> [Slot<T>; N],
) -> Plan {
    let [(_, expected), (plan, found)] = [&devices()[0], device].map(|device| {
        let g = Graph::new(device);
        let reads = record(&g).map(|slot| g.read(slot.cast::<u8>()));
        let mut plan = g.compile().unwrap();
        let mut results = plan.run().unwrap();
        (plan, reads.map(|read| results.take(read)))
    });
    println!("{plan}");
    found.iter().zip(&expected).for_each(|(found, expected)| assert_same(device, found, expected));
    plan
}

fn gpus() -> &'static [Device] {
    &devices()[1..]
}

#[test]
fn a_dot_product_needs_no_buffer_for_its_terms() {
    for (device, len, skip) in [(&gpus()[0], 100_003, 0), (least_gpu(), 8195, 1)] {
        let plan = agrees(device, |g| {
            let (a, y) = (small(g, len + skip).slice(skip..), g.scratch(len));
            g.map(Multiply { a, b: small(g, len + 7).slice(..len), y });
            [algo::reduce(g, y, Sum)]
        });
        let summary = plan.summary();
        assert!(summary.dispatches == 2 && summary.peak_bytes < len, "{plan}");
        assert!(plan.to_string().contains("Multiply + reduce: Reduce"), "{plan}");
    }
}

#[test]
fn a_map_whose_result_is_wanted_again_still_stores_it() {
    let plan = agrees(&gpus()[0], |g| {
        let y = squares(g, small(g, 5001));
        [algo::reduce(g, y, Sum), algo::reduce(g, y, algo::Max), y]
    });
    assert_eq!(plan.summary().dispatches, 2, "{plan}");
}

#[test]
fn a_map_that_works_in_place_runs_once_for_each_element() {
    let plan = agrees(&gpus()[0], |g| {
        let x = small(g, 5001);
        g.map(Grow { x });
        let total = algo::reduce(g, x, Sum);
        g.map(Grow { x });
        [total, algo::reduce(g, squares(g, x), Sum), x]
    });
    assert!(plan.to_string().contains("Multiply + reduce"), "{plan}");
}

#[test]
fn a_map_joins_a_scan_a_compaction_and_a_reduction_of_rows() {
    let device = &gpus()[0];
    let plan = agrees(device, |g| [algo::exclusive_scan(g, squares(g, small(g, 20_001)), Sum)]);
    assert_eq!(plan.summary().dispatches, 1, "{plan}");
    let plan = agrees(device, |g| {
        let (x, y) = (small(g, 20_001), g.scratch(20_001));
        g.map(IsPositive { x, y });
        [algo::compact(g, x, y).0]
    });
    assert!(plan.to_string().contains("IsPositive + compact: Compact"), "{plan}");
    let plan = agrees(device, |g| {
        let x = algo::reduce_rows(g, Matrix::new(squares(g, small(g, 37 * 50)), 37, 50), Sum);
        g.map(Grow { x });
        [x]
    });
    assert_eq!(plan.summary().dispatches, 1, "{plan}");
}

#[test]
fn maps_join_the_matmul_that_they_follow() {
    let shapes = [[48, 32, 80], [37, 24, 12], [5, 9, 7], [1, 64, 24], [40, 64, 1], [4, 2048, 8]];
    for ([rows, depth, columns], is_half) in
        shapes.into_iter().zip([true, false].repeat(3)).chain([([37, 24, 12], true)])
    {
        let plan = agrees(&gpus()[0], |g| {
            let (a, b) = (small(g, rows * depth), small(g, depth * columns));
            let x = match is_half {
                true => algo::matmul(
                    g,
                    Matrix::new(narrowed(g, a), rows, depth),
                    Matrix::new(narrowed(g, b), depth, columns),
                ),
                false => {
                    algo::matmul(g, Matrix::new(a, rows, depth), Matrix::new(b, depth, columns))
                }
            };
            let y = g.scratch(x.len());
            g.map(AddBias { bias: small(g, columns), x });
            g.map(Rectify { x, residual: small(g, x.len()), y });
            [narrowed(g, y)]
        });
        assert!(plan.to_string().contains("+ AddBias + Rectify + Narrow"), "{plan}");
    }
}

#[test]
fn a_product_that_is_wanted_again_is_stored_too() {
    for device in gpus() {
        let plan = agrees(device, |g| {
            let c = algo::matmul(
                g,
                Matrix::new(small(g, 160), 20, 8),
                Matrix::new(small(g, 96), 8, 12),
            );
            [squares(g, c), c]
        });
        assert_eq!(plan.summary().dispatches, 1, "{plan}");
    }
}

#[test]
fn a_map_joins_the_loads_of_a_factor_that_is_read_once() {
    let plan = agrees(&gpus()[0], |g| {
        let (a, x) = (narrowed(g, small(g, 300 * 64)), g.upload(&[f16::ONE; 64]));
        [algo::matvec(g, Matrix::new(a, 300, 64), x)]
    });
    assert!(plan.summary().dispatches == 1 && plan.summary().peak_bytes < 2000, "{plan}");
    let plan = agrees(&gpus()[0], |g| {
        let a = Matrix::new(squares(g, small(g, 130 * 8)), 130, 8);
        [algo::matmul(g, a, a.transposed())]
    });
    assert_eq!(plan.summary().fused_nodes, 0, "{plan}");
}

#[test]
fn what_cannot_be_fused_still_runs() {
    // It would overwrite a factor that other threads are still reading.
    let plan = agrees(&gpus()[0], |g| {
        let x = small(g, 160 * 8);
        let c = algo::matmul(g, Matrix::new(x, 160, 8), Matrix::new(small(g, 64), 8, 8));
        g.map(Rectify { x: c, residual: x, y: x });
        [x]
    });
    assert_eq!(plan.summary().fused_nodes, 0, "{plan}");
    let plan = agrees(&gpus()[0], |g| {
        let (x, y) = (g.upload(&[720.0; 9000]), g.scratch(9000));
        g.map(CountFactors { x, y });
        [algo::reduce(g, y, Sum)]
    });
    assert_eq!(plan.summary().fused_nodes, 0, "{plan}");
    agrees(&small_bindings(), |g| [algo::reduce(g, squares(g, small(g, 150_000)), Sum)]);
}

#[test]
fn fused_maps_follow_lengths_and_values() {
    for is_counted in [false, true] {
        let g = Graph::new(&gpus()[0]);
        let (n, count) = (g.length(3000), g.input::<u32>(1));
        let rows = if is_counted { count.into() } else { n };
        let (x, y) = (g.upload(&[2.0; 12_000]).first(rows * 4), g.scratch(12_000).first(rows * 4));
        g.map(Multiply { a: x, b: x, y });
        let c = algo::matmul(&g, Matrix::new(x, rows, 4), Matrix::new(g.upload(&[1.0; 16]), 4, 4));
        g.map(Grow { x: c });
        let (total, c, mut plan) =
            (g.read(algo::reduce(&g, y, Sum)), g.read(c), g.compile().unwrap());
        assert_eq!(plan.summary().fused_nodes, 4, "{plan}");
        for len in [3000, 0, 1, 2049] {
            plan.set_length(n, len).unwrap();
            plan.write(count, &[len as u32]).unwrap();
            let results = plan.run().unwrap();
            assert_eq!(results[total], [16.0 * len as f32]);
            assert!(results[c] == vec![9.0; 4 * len]);
        }
    }
}

#[test]
fn a_call_is_one_node_and_one_span() {
    // A bare GPU has no timestamps.
    for device in &[Device::cpu(), Device::gpu().unwrap()] {
        let g = Graph::new(device);
        g.set_profiling(true);
        let x = g.upload(&random::<u32>(10_000));
        g.read(algo::sort(&g, x));
        let mut plan = g.compile().unwrap();
        assert!(plan.to_string().contains("sort: PlaceKeys on "), "{plan}");
        let results = plan.run().unwrap();
        let spans = results.profile().unwrap().spans().iter();
        let spans: Vec<_> = spans.filter(|span| span.kind == SpanKind::Dispatch).collect();
        assert!(
            matches!(spans[..], [span] if span.name == "sort" && span.parts.len() > 1),
            "{spans:?}"
        );
    }
}

#[kernel]
fn add_to_total(#[each] x: &mut f32, total: &Atomic<f32>) {
    total.fetch_add(*x);
    *x += 1.0;
}

#[test]
fn a_map_with_float_atomics_joins_a_product_where_they_need_no_loop() {
    for device in gpus() {
        let g = Graph::new(device);
        let (ones, total) = (Matrix::new(g.upload(&[1.0_f32; 24 * 24]), 24, 24), g.zeros(1));
        let x = algo::matmul(&g, ones, ones);
        g.map(AddToTotal { x, total });
        let (x, total) = (g.read(x), g.read(total));
        let mut plan = g.compile().unwrap();
        let results = plan.run().unwrap();
        assert_same(device, &results[x], &[25.0; 24 * 24]);
        assert_same(device, &results[total], &[24.0 * 24.0 * 24.0]);
        let features = device.capabilities().features;
        let has_atomics = features.contains(kernelgraph::wgpu::Features::SHADER_FLOAT32_ATOMIC);
        assert_eq!(plan.to_string().contains("+ AddToTotal"), has_atomics, "{plan}");
    }
}

//! A kernel whose rows are aligned only for round sizes has a body for those and one for the rest.

use super::devices;
use kernelgraph::prelude::*;

#[kernel]
fn reverse_row_starts(width: usize, x: &[u32], y: &mut [u32]) {
    let start = global_index() * width;
    for j in 0..4 {
        y[start + j] = x[start + 3 - j];
    }
}

#[test]
fn one_plan_serves_round_and_other_sizes() {
    assert!(ReverseRowStarts::WGSL.contains("array<vec4u>"));
    let data: Vec<u32> = (1..=41).collect();
    for (name, device) in devices() {
        let g = Graph::new(device);
        let (x, y) = (g.upload(&data), g.zeros(data.len()));
        let node = g.dispatch(ReverseRowStarts { width: 8, x, y }, 5);
        let out = g.read(y);
        let mut plan = g.compile().unwrap();
        for width in [8, 7, 4, 6, 9, 8] {
            plan.set(node, |kernel| kernel.width = width).unwrap();
            let mut expected = vec![0; data.len()];
            for start in (0..5).map(|row| row * width) {
                expected[start..start + 4].copy_from_slice(&data[start..start + 4]);
                expected[start..start + 4].reverse();
            }
            assert_eq!(plan.run().unwrap()[out], expected[..], "width {width} on {name}");
        }
    }
}

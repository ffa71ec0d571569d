//! An enum without fields is a `#[spec]` value.

use crate::oracle::DEVICES;
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Clamp = 10,
    Wrap = -3,
    Zero,
}

#[kernel]
fn shift(#[spec] edge: Edge, #[spec] by: usize, from: &[i32], #[each] to: &mut i32) {
    let at = global_index() + by;
    *to = match edge {
        Edge::Clamp => from[at.min(from.len() - 1)],
        Edge::Wrap => from[at % from.len()],
        Edge::Zero => from.get(at).copied().unwrap_or(0),
    };
    *to += edge as i32 * i32::from(edge != Edge::Clamp);
}

#[test]
fn each_variant_has_its_own_pipeline() {
    let cases = [(Edge::Clamp, [2, 3, 3]), (Edge::Wrap, [-1, 0, -2]), (Edge::Zero, [0, 1, -2])];
    for device in &*DEVICES {
        for (edge, expected) in cases {
            let g = Graph::new(device);
            let to = g.scratch(3);
            g.map(Shift { edge, by: 1, from: g.upload(&[1, 2, 3]), to });
            let out = g.read(to);
            assert_eq!(g.run().unwrap()[out], expected);
        }
    }
}

//! Finds kernels for each pair of types. A pair that has none is converted into one that has.
//!
//! No conversion loses a bit, but for that of quantised weights whose partner is `f16`, and that
//! of a normalised factor which allows it.

use super::blocks::{Block, Choice};
use super::choice::{Tile, fastest};
use super::operand::Form;
use super::stored::Stored;
use super::tiles;
use super::vector::{DotRows, SumColumns};
use crate::algo::Batch;
use crate::{Graph, Kernel, f16};

/// Records `c = a·b`. All three are trimmed, their shapes agree, and none is empty.
pub(super) fn record(g: &Graph, a: Form, b: Form, c: Batch<f32>) {
    use Form::{Half, Normalised, Quantised, Single};
    let as_halves = |matrix: super::QuantisedMatrix| Half {
        batch: matrix.expanded::<f16>(g).into(),
        is_brain: false,
    };
    let values = |matrix: super::Normalised, other| match other {
        Half { is_brain: false, .. } | Quantised(_) if matrix.prefers_f16() => {
            Half { batch: matrix.values::<f16>(g).into(), is_brain: false }
        }
        _ => Single(matrix.values::<f32>(g).into()),
    };
    match (a, b) {
        (Half { batch: a, is_brain }, Normalised(b)) if b.can_join(g, a, c) => {
            b.multiply(g, a.first, is_brain, c.first.data);
        }
        (Normalised(a), _) => record(g, values(a, b), b, c),
        (_, Normalised(b)) => record(g, a, values(b, a), c),
        (Quantised(a), _) if a.has_contiguous_rows() && b.is_vector() && c.count.is_none() => {
            a.multiply(g, b.widened(g).first.data, c.first);
        }
        (Quantised(a), Half { is_brain: false, .. }) => record(g, as_halves(a), b, c),
        (Half { is_brain: false, .. }, Quantised(b)) => record(g, a, as_halves(b), c),
        (Half { batch: a, is_brain: left }, Half { batch: b, is_brain: right }) => {
            // A driver can list cooperative matrices and still refuse a shader that uses them.
            let is_portable = left || right || g.wants_portable_kernels();
            let preferred = if is_portable { &[] } else { tiles::COOPERATIVE };
            Block::new(a, b, c, [left, right]).record(
                g,
                &|block| match block.b.first.is_vector() {
                    true => by_vector::<f16, f16, 8>(block),
                    false => in_tiles(g, block, preferred, tiles::OF_HALVES),
                },
            );
        }
        (Half { batch: a, is_brain }, Single(b)) if b.first.is_vector() => {
            Block::new(a, b, c, [is_brain, false]).record(g, &by_vector::<f16, f32, 8>);
        }
        (_, Half { batch: b, is_brain }) if !b.first.is_vector() => {
            Block::new(a.widened(g), b, c, [false, is_brain])
                .record(g, &|block| in_tiles(g, block, &[], tiles::MIXED));
        }
        _ => {
            let whole = Block::new(a.widened(g), b.widened(g), c, [false; 2]);
            whole.record(g, &|block| match block.b.first.is_vector() {
                true => by_vector::<f32, f32, 4>(block),
                false => in_tiles(g, block, &[], tiles::OF_F32),
            });
        }
    }
}

/// `W` elements of the matrix make 16 bytes.
fn by_vector<A: Stored, B: Stored, const W: usize>(block: Block<A, B>) -> Choice<A, B>
where
    DotRows<A, B, W>: Kernel,
    SumColumns<A, B, W>: Kernel,
{
    match block.a.first.has_contiguous_rows() {
        true => DotRows::<A, B, W>::choice(block.a.first),
        false => SumColumns::<A, B, W>::choice(block.a.first),
    }
}

/// Some of the `portable` tiles run on every device.
fn in_tiles<A: Stored, B: Stored>(
    g: &Graph,
    block: Block<A, B>,
    preferred: &[Tile<A, B>],
    portable: &[Tile<A, B>],
) -> Choice<A, B> {
    let device = g.device().capabilities();
    fastest(device, preferred, block)
        .or_else(|| fastest(device, portable, block))
        // The device is below WebGPU's defaults, and `compile` will say what it lacks.
        .unwrap_or(Choice { method: portable[0].method, parts: 1 })
}

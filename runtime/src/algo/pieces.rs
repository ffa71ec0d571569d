//! Cuts slots that are too long for one binding into pieces that fit.

use crate::Graph;
use crate::error::Problem;
use std::ops::Range;

/// The most elements that an algorithm takes: padded to whole tiles, they are counted in 32 bits.
pub(super) const MAX_LEN: usize = 4_000_000_000;

/// Whether `what` can take `len` elements. If not, the graph will not compile.
#[track_caller]
pub(super) fn accepts(g: &Graph, what: &'static str, len: usize) -> bool {
    if len > MAX_LEN {
        g.refuse(what, Problem::TooManyElements { len, limit: MAX_LEN });
    }
    len <= MAX_LEN
}

/// The bytes that a slot at any offset can have, and still fit one binding.
pub(super) fn binding_room(g: &Graph) -> usize {
    let limits = &g.device().capabilities().limits;
    // A binding reaches out to aligned offsets on both sides of its slot.
    let slack = 2 * u64::from(limits.min_storage_buffer_offset_alignment);
    limits.max_storage_buffer_binding_size.min(u32::MAX.into()).saturating_sub(slack) as usize
}

/// Ranges that cover `len` elements of `size` bytes, each starting at a multiple of `step`.
///
/// There is always one, so that even an empty slot is bound by a node, and so is checked.
pub(super) fn pieces(g: &Graph, len: usize, size: usize, step: usize) -> Vec<Range<usize>> {
    pieces_within(g, (len, usize::MAX), size, step)
}

/// The same, with none of more than `longest` elements.
pub(super) fn pieces_within(
    g: &Graph,
    (len, longest): (usize, usize),
    size: usize,
    step: usize,
) -> Vec<Range<usize>> {
    let limits = &g.device().capabilities().limits;
    // A slot too large for a buffer is refused anyway.
    if len.saturating_mul(size) as u64 > limits.max_buffer_size {
        return std::iter::once(0..len).collect();
    }
    let most = ((binding_room(g) / size).min(longest) / step).max(1) * step;
    (0..len.max(1)).step_by(most).map(|start| start..len.min(start + most)).collect()
}

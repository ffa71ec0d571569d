//! Numbers of 8 and 16 bits. An algorithm works on them as words, between two maps, which mostly join it.

use crate::{Graph, Slot, bf16, f16, gpu, kernel};
use bytemuck::{Pod, cast};

/// The word that stands for a narrow number.
#[gpu]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Widening {
    /// Its bits, with zeros above them.
    Unsigned,
    /// The `i32` of the same value.
    Signed,
    /// The `f32` of the same value.
    Half,
    BrainFloat,
}

impl Widening {
    pub(super) fn widen<T: Pod>(self, g: &Graph, x: Slot<T>) -> Slot<u32> {
        let words = g.workspace(x.size());
        match size_of::<T>() {
            1 => _ = g.map(Widen::<u8> { x: x.cast(), words, widening: self }),
            _ => _ = g.map(Widen::<u16> { x: x.cast(), words, widening: self }),
        }
        words
    }

    /// Integers wrap, and floats round.
    pub(super) fn narrow<T: Pod>(self, g: &Graph, words: Slot<u32>, y: Slot<T>) {
        match size_of::<T>() {
            1 => _ = g.map(Narrow::<u8, 4> { words, y: y.cast(), widening: self }),
            _ => _ = g.map(Narrow::<u16, 2> { words, y: y.cast(), widening: self }),
        }
    }
}

#[kernel(instances = [u8, u16])]
fn widen<U: Copy + Into<u32>>(#[each] x: U, #[each] words: &mut u32, #[spec] widening: Widening) {
    let (bits, unused): (u32, _) = (x.into(), 32 - 8 * size_of::<U>());
    *words = match widening {
        Widening::Unsigned => bits,
        Widening::Signed => ((bits << unused) as i32 >> unused) as u32,
        Widening::Half => f16::from_bits(bits as u16).to_f32().to_bits(),
        Widening::BrainFloat => bits << 16,
    };
}

/// A word holds `N` of `U`.
#[kernel(instances = [<u8, 4>, <u16, 2>])]
fn narrow<U: Pod, const N: usize>(#[each] words: u32, #[each] y: &mut U, #[spec] widening: Widening)
where
    [U; N]: Pod,
{
    let bits = match widening {
        Widening::Unsigned | Widening::Signed => words,
        Widening::Half => f16::from_f32(f32::from_bits(words)).to_bits().into(),
        Widening::BrainFloat => bf16::from_f32(f32::from_bits(words)).to_bits().into(),
    };
    *y = cast::<u32, [U; N]>(bits)[0];
}

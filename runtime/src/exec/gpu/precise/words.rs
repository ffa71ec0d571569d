//! Reads and writes the instructions of a SPIR-V module.

use spirv::Op;

/// A module's first words, and the one of them that is above all of its ids.
pub(super) const HEADER_WORDS: usize = 5;
pub(super) const ID_BOUND: usize = 3;

/// An instruction's first word holds its length and its opcode.
pub(super) fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || words.split_off(..(words.first()? >> 16) as usize))
}

pub(super) fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xffff)
}

pub(super) fn write(out: &mut Vec<u32>, op: Op, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | op as u32);
    out.extend(operands);
}

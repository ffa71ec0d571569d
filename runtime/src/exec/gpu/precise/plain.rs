//! Makes plain the loads and stores of a buffer that is atomic only for its stores of single bytes.
//!
//! In WGSL every access of such an array is atomic, and goes past the first cache. SPIR-V chooses for
//! each access. A thread uses only bytes that no other is storing, so its loads need not be atomic.

use super::words::{HEADER_WORDS, instructions, opcode, write};
use spirv::{Decoration, Op};
use std::collections::HashSet;

const BINDING: u32 = Decoration::Binding as u32;

pub(super) fn with_plain_accesses(module: &[u32], bindings: &[u32]) -> Vec<u32> {
    let (header, rest) = module.split_at(HEADER_WORDS);
    // The variables of those bindings, and the pointers into them. Each is defined before its uses.
    let (mut out, mut pointers) = (header.to_vec(), HashSet::new());
    for instruction in instructions(rest) {
        match (opcode(instruction), &instruction[1..]) {
            (Some(Op::AtomicLoad), &[ty, id, pointer, ..]) if pointers.contains(&pointer) => {
                write(&mut out, Op::Load, &[ty, id, pointer]);
                continue;
            }
            (Some(Op::AtomicStore), &[pointer, _, _, value]) if pointers.contains(&pointer) => {
                write(&mut out, Op::Store, &[pointer, value]);
                continue;
            }
            (Some(Op::Decorate), &[id, BINDING, binding]) if bindings.contains(&binding) => {
                pointers.insert(id);
            }
            (Some(Op::AccessChain), &[_, id, base, ..]) if pointers.contains(&base) => {
                pointers.insert(id);
            }
            _ => {}
        }
        out.extend(instruction);
    }
    out
}

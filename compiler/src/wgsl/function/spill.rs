//! The array that holds the kernel's large locals: a variable, or this thread's part of a buffer.
//!
//! In the buffer, the words of [`SPILL_LANES`] neighbouring threads alternate.

use super::FunctionWriter;
use crate::analysis::traits::Input;
use crate::ir::{Place, Root, Step};
use crate::wgsl::text::{Code, Reads};
use kernelgraph_abi::launch::SPILL_LANES;
use kernelgraph_abi::markup::{Blank, Choice};
use std::fmt::Write;

pub struct SpillBuffer {
    root: Root,
    words: Code,
    /// This thread's first word.
    start: Code,
}

impl FunctionWriter<'_, '_> {
    pub(super) fn declare_spill(&mut self) {
        let Some(local) = self.cx.module.kernel.spill.filter(|_| self.is_kernel) else { return };
        let (variable, root) = (&self.function.locals[local.index()], Root::Local(local));
        let (ty, reads) = (self.w.type_name(&variable.ty), Reads::variable(local.index()));

        let buffer = self.w.names.global("spill");
        let binding = format!("@group(0) @binding({}) var<storage, read_write>", Blank::Binding);
        let declaration = format!("{binding} {buffer}: array<u32>;\n\n");
        let _ = write!(self.w.declarations, "{}", Choice::Spilled.when(&declaration));

        let element = Code::atom(Input::Element.name());
        let block = element.by("/", SPILL_LANES).by("*", SPILL_LANES * variable.ty.leaf_count());
        self.w.out.when(Choice::Spilled);
        let start =
            self.w.bind(Some("spill_start"), &block.binary("+", &element.by("%", SPILL_LANES)));
        self.w.out.when_not();
        let array = self.w.variable(variable.name.as_deref(), &ty);
        self.w.out.end_when();

        self.variables.insert(root, array.reading(reads));
        self.spill = Some(SpillBuffer { root, words: Code::atom(buffer).reading(reads), start });
    }

    /// `None` unless the place is a word of the array.
    pub(super) fn spilled_word(&mut self, place: &Place) -> Option<Code> {
        let spill = self.spill.as_ref().filter(|spill| spill.root == place.root)?;
        let (words, start) = (spill.words.clone(), spill.start.clone());
        let &[Step::Element { index, .. }] = &place.path[..] else { return Some(Code::invalid()) };
        let index = self.code(index);
        let index = self.w.stable(index);
        let in_buffer = words.index(&start.binary("+", &index.by("*", SPILL_LANES)));
        Some(Code::either(Choice::Spilled, &in_buffer, &self.variables[&place.root].index(&index)))
    }
}

//! The accesses of a buffer that can have a [hook](kernelgraph_abi::hook).
//!
//! A hooked buffer that is read has no binding. One that is written keeps its binding if anything
//! else wants the values as well.

use super::{Address, Memory, Space};
use crate::wgsl::text::Code;
use crate::wgsl::writer::Writer;
use kernelgraph_abi::hook;
use kernelgraph_abi::markup::Choice;

impl Memory {
    /// The cell at `index`, which is `in_array` unless there is a hook.
    pub(super) fn loaded_or(&self, index: &Code, in_array: Code) -> Code {
        let (Some(field), Space::Storage { written: false }) = (self.hooked_field, self.space)
        else {
            return in_array;
        };
        let cell = if self.has_vectors() { self.vector_type() } else { self.lane().name().into() };
        let loaded = index.clone().apply(hook::LOAD.function).apply(&format!("bitcast<{cell}>"));
        Code::either(Choice::Hooked(field), &loaded, &in_array)
    }

    /// Hands the `words` of a whole cell to the hook, and has `store` put them in the array.
    pub(super) fn store_cell(
        &self,
        w: &mut Writer,
        address: &Address,
        words: &[Code],
        store: impl FnOnce(&mut Writer),
    ) {
        let Some(field) = self.hooked_field else { return store(w) };
        let cell = match words {
            [word] => word.clone().apply("bitcast<u32>"),
            _ => Code::call(&self.vector_type(), words)
                .apply(&format!("bitcast<vec{}u>", words.len())),
        };
        w.out.when(Choice::Bound(field));
        store(w);
        w.out.end_when();
        let call = Code::call(hook::STORE.function, &[address.count(self.unit), cell]);
        w.out.line_when(Choice::Hooked(field), format!("{call};"));
    }
}

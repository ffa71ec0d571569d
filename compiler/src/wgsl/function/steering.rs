//! Loads on which a barrier depends, from a binding that may have to be `read_write`.
//!
//! No thread writes what they read, but a browser cannot know that. So for a browser the value
//! passes through workgroup memory, from which WGSL has a load that counts as uniform.

use super::FunctionWriter;
use crate::ir::{ParamKind, Root, ValueId};
use crate::wgsl::text::Code;
use crate::wgsl::types::Value;
use kernelgraph_abi::markup::Choice;

impl FunctionWriter<'_, '_> {
    /// The choice that puts the root in a `read_write` binding, if any can.
    pub(super) fn writable_when(&self, root: Root) -> Option<Choice> {
        let kernel = &self.cx.module.kernel;
        match root {
            Root::Table(_) => None,
            Root::Local(local) => (Some(local) == kernel.spill).then_some(Choice::Spilled),
            Root::Param(param) => {
                let earlier = &kernel.params[..param.index()];
                let field = earlier.iter().filter(|param| param.kind != ParamKind::Shared).count();
                Some(Choice::Writable(field))
            }
        }
    }

    /// The whole workgroup is here, and has loaded this value.
    pub(super) fn define_agreed(&mut self, id: ValueId, value: Value, is_writable: Choice) {
        let ty = &self.function.values[id.index()].ty;
        let (loaded, ty) = (self.w.whole(value, ty), self.w.type_name(ty));
        let key: String = format!("agree_on_{ty}").replace(|c: char| !c.is_alphanumeric(), "_");
        let agree = self.w.support_function(&key, |w, name| {
            let cell = w.names.global("agreed");
            Choice::DoubtsWritable.when(&format!(
                "var<workgroup> {cell}: {ty};

fn {name}(_value: {ty}) -> {ty} {{
    {cell} = _value;
    return workgroupUniformLoad(&{cell});
}}\n\n"
            ))
        });
        let doubted = Code::either(is_writable, &loaded.clone().apply(&agree), &loaded);
        self.define_here(id, Value::Whole(Code::either(Choice::DoubtsWritable, &doubted, &loaded)));
    }
}

//! Writes the kernel's function and its helpers.
//!
//! A temporary that is used once is nested in its use, unless something that it reads may change or
//! a block starts first: then it is named there. A load of memory that other threads can write is
//! always named where it stands, so that nothing which is built from it can repeat it.

mod control;
mod expr;
mod place;
mod spill;
mod steering;
mod texture;
mod usage;

use super::context::Context;
use super::params::Home;
use super::text::{Code, Reads};
use super::types::Value;
use super::writer::Writer;
use crate::analysis::traits::Traits;
use crate::ir::{Access, Function, Operand, ParamId, ParamKind, Root, Stmt, ValueId};
use control::Construct;
use std::collections::HashMap;
use usage::Usage;

/// An expression with more operations than this is named, to keep lines readable.
const MOST_NESTED: u32 = 7;

/// Part of a large value parameter, which is read only where it is used.
#[derive(Clone, Copy)]
struct InValueArray {
    param: ParamId,
    offset: u64,
}

struct FunctionWriter<'a, 'm> {
    w: &'a mut Writer,
    cx: &'a mut Context<'m>,
    function: &'m Function,
    is_kernel: bool,
    /// `uses` counts down as operands are written.
    usage: Usage,
    values: Vec<Option<Value>>,
    /// Values that are not yet written anywhere and read no changeable state, then those that do.
    pending: [Vec<ValueId>; 2],
    array_values: HashMap<ValueId, InValueArray>,
    array_roots: HashMap<Root, InValueArray>,
    /// The WGSL variable or parameter behind each root that is not in memory.
    variables: HashMap<Root, Code>,
    /// Where the large locals lie if they are in a buffer.
    spill: Option<spill::SpillBuffer>,
    constructs: Vec<Construct>,
}

/// The whole text of `function`. The kernel's takes its `#[each]` elements as parameters.
pub fn write<'m>(
    w: &mut Writer,
    cx: &mut Context<'m>,
    function: &'m Function,
    (name, traits): (&str, &Traits),
) -> String {
    let mut writer = FunctionWriter {
        is_kernel: std::ptr::eq(function, &cx.module.kernel.body),
        usage: Usage::of(function),
        values: vec![None; function.values.len()],
        pending: Default::default(),
        array_values: HashMap::new(),
        array_roots: HashMap::new(),
        variables: HashMap::new(),
        spill: None,
        constructs: Vec::new(),
        w,
        cx,
        function,
    };
    let mut params = writer.parameters();
    params.extend(traits.inputs.iter().map(|input| format!("{}: {}", input.name(), input.ty())));
    writer.declare_spill();
    writer.block(&function.body);
    let result = function.result.as_ref().map(|ty| w.type_name(ty));
    if let Some(ty) = result.as_ref()
        && !always_returns(&function.body)
    {
        // No thread comes here, but WGSL cannot tell.
        w.out.line(format!("return {ty}();"));
    }
    let result = result.map_or(String::new(), |ty| format!(" -> {ty}"));
    format!("fn {name}({}){result} {{\n{}}}\n\n", params.join(", "), w.end_function())
}

fn always_returns(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::If { then, otherwise, .. }) => always_returns(then) && always_returns(otherwise),
        last => matches!(last, Some(Stmt::Return(_))),
    }
}

impl FunctionWriter<'_, '_> {
    fn parameters(&mut self) -> Vec<String> {
        let mut declared = Vec::new();
        for &value in &self.function.params {
            let variable = &self.function.values[value.index()];
            let name = self.w.local_name(variable.name.as_deref());
            declared.push(format!("{name}: {}", self.w.type_name(&variable.ty)));
            self.values[value.index()] = Some(Value::Whole(Code::atom(name)));
        }
        let params = if self.is_kernel { &self.cx.module.kernel.params[..] } else { &[] };
        for (id, param) in (0..).map(ParamId).zip(params) {
            let Home::Stream(stream) = &self.cx.params.homes[id.index()] else { continue };
            // It can take its buffer's name, since only the entry point uses the buffer.
            let (name, ty) = (&stream.single.name, self.w.type_name(&param.ty));
            let variable = if param.kind == ParamKind::Each(Access::Write) {
                declared.push(format!("{name}: ptr<function, {ty}>"));
                Code::atom(name).pointee().reading(Reads::variable(id.index()))
            } else {
                declared.push(format!("{name}: {ty}"));
                Code::atom(name)
            };
            self.variables.insert(Root::Param(id), variable);
        }
        declared
    }

    /// One use of an operand.
    fn value(&mut self, operand: Operand) -> Value {
        let id = match operand {
            Operand::Literal(literal) => return Value::Whole(self.w.literal(literal)),
            Operand::Value(id) => id,
        };
        let uses = &mut self.usage.uses[id.index()];
        *uses = uses.saturating_sub(1);
        if let Some(value) = &self.values[id.index()] {
            return value.clone();
        }
        let ty = &self.function.values[id.index()].ty;
        match self.array_values.get(&id) {
            Some(&part) => self.load_from_array(part, ty, &[]),
            None => Value::Whole(Code::invalid()),
        }
    }

    fn code(&mut self, operand: Operand) -> Code {
        let value = self.value(operand);
        self.w.whole(value, &self.function.type_of(operand))
    }

    fn codes(&mut self, operands: &[Operand]) -> Vec<Code> {
        operands.iter().map(|&operand| self.code(operand)).collect()
    }

    /// Gives `id` a value that may be worked out later, or never.
    fn define(&mut self, id: ValueId, value: Value) {
        let is_named = self.function.values[id.index()].name.is_some();
        let (weight, is_steady) = (value.weight(), value.reads() == Reads::NOTHING);
        let is_cheap = matches!(&value, Value::Whole(code) if code.is_repeatable());
        let can_nest = is_cheap || self.usage.uses[id.index()] <= 1 && weight <= MOST_NESTED;
        if is_named || !can_nest {
            return self.define_here(id, value);
        }
        if !(is_cheap && is_steady) {
            self.pending[usize::from(!is_steady)].push(id);
        }
        self.values[id.index()] = Some(value);
    }

    /// Gives `id` a value that reads nothing and is repeated at each use.
    fn alias(&mut self, id: ValueId, value: Value) {
        self.values[id.index()] = Some(value);
    }

    /// As [`Self::define`], but leaves steady parts apart: they are mostly wanted one by one.
    fn define_read(&mut self, id: ValueId, value: Value) {
        let is_named = self.function.values[id.index()].name.is_some();
        let is_apart = matches!(value, Value::Parts(_)) && value.weight() <= MOST_NESTED / 2;
        if !is_named && is_apart && value.reads() == Reads::NOTHING {
            self.alias(id, value);
        } else {
            self.define(id, value);
        }
    }

    fn define_here(&mut self, id: ValueId, value: Value) {
        let variable = &self.function.values[id.index()];
        let code = self.w.whole(value, &variable.ty);
        self.values[id.index()] = Some(Value::Whole(self.w.bind(variable.name.as_deref(), &code)));
    }

    /// Names the pending values that read `state`, because it is about to change.
    fn settle(&mut self, state: Reads) {
        for id in std::mem::take(&mut self.pending[1]) {
            let reads = self.values[id.index()].as_ref().map_or(Reads::NOTHING, Value::reads);
            if reads.overlaps(state) {
                self.name_if_used(id);
            } else if self.usage.uses[id.index()] > 0 {
                self.pending[1].push(id);
            }
        }
        // Looking through a long list at every store would take quadratic time.
        if self.pending[1].len() > 16 {
            std::mem::take(&mut self.pending[1]).into_iter().for_each(|id| self.name_if_used(id));
        }
    }

    /// Names all pending values, because a block or a barrier comes next.
    fn settle_all(&mut self) {
        std::mem::take(&mut self.pending).concat().into_iter().for_each(|id| self.name_if_used(id));
    }

    fn name_if_used(&mut self, id: ValueId) {
        if self.usage.uses[id.index()] > 0
            && let Some(value) = self.values[id.index()].take()
        {
            self.define_here(id, value);
        }
    }
}

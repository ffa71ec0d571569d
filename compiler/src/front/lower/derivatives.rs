//! What differs when a kernel is lowered a second time, to be differentiated.
//!
//! The user's helpers are then all inlined, and each function that is left gets its derivative.

use super::Lowerer;
use super::builder::{boolean, index};
use super::intrinsics::Call;
use super::value::Value;
use crate::front::ast::{Def, Span};
use crate::front::context::Typed;
use crate::front::infer;
use crate::front::ty::{Instance, Ty};
use crate::ir::{self, Derivative, Expr, FunctionId, Operand, Stmt, ValueId};

impl Lowerer<'_> {
    pub(super) fn is_differentiating(&self) -> bool {
        self.derivatives.is_some()
    }

    /// The answer of an intrinsic that depends on whether the kernel is being differentiated.
    pub(super) fn differentiation_constant(&self, name: &str) -> Option<Operand> {
        match name {
            "is_differentiating" => Some(boolean(self.is_differentiating())),
            // The workgroup operations then go through shared memory alone, on every device.
            "optional_subgroup_size" if self.is_differentiating() => Some(index(1)),
            "is_subgroup_number" if self.is_differentiating() => Some(boolean(false)),
            _ => None,
        }
    }

    /// Puts the values from `first` on down to the user's call at `span`.
    pub(super) fn note_spans(&mut self, first: usize, span: Span) {
        if self.is_differentiating() {
            let (span, end) = (self.locate(span), self.builder.function.values.len());
            self.builder.spans.extend((first..end).map(|value| (ValueId(value as u32), span)));
        }
    }

    /// Finds the derivative of one of the library's functions, which `slopes.rs` has by its name.
    pub(super) fn note_derivative(&mut self, typed: &Typed, id: FunctionId, span: Span) {
        let name = &*typed.instance.function.name;
        let derivative = match name {
            _ if !self.is_differentiating() => None,
            "narrow_to_brain" | "widen_brain" => Some(Derivative::One),
            _ => self.library_pullback(typed, span).map(Derivative::Pullback),
        };
        derivative.into_iter().for_each(|derivative| self.set_derivative(id, derivative));
    }

    fn library_pullback(&mut self, typed: &Typed, span: Span) -> Option<FunctionId> {
        typed.params.first()?.as_scalar().filter(|scalar| scalar.is_float())?;
        let found = self.cx.find_builtin(&format!("{}_slope", typed.instance.function.name))?;
        let Def::Function(function) = self.cx.def(found) else { return None };
        let instance = Instance { function: function.clone(), args: typed.instance.args.clone() };
        let pullback = infer::check(self.cx, &instance, Some(self.locate(span)))?;
        self.outlined(&pullback, span)
    }

    fn set_derivative(&mut self, function: FunctionId, derivative: Derivative) {
        self.derivatives.iter_mut().for_each(|all| _ = all.insert(function, derivative));
    }

    /// `detached(x)`: a call of a function that gives its argument, and has no derivative.
    pub(super) fn detached(&mut self, call: &Call) -> Option<Value> {
        let ty = &call.typed.result;
        let function = self.helper("detach", &[ty], ty, call.span, |_, mut args| args.pop())?;
        self.set_derivative(function, Derivative::Zero);
        self.call_helper(function, &call.args[0], ty)
    }

    /// `with_pullback(args, value, pullback)`, whose closures capture nothing.
    pub(super) fn with_pullback(&mut self, call: &Call) -> Option<Value> {
        let (given, result, span) = (&call.typed.params[0], &call.typed.result, call.span);
        let [args, value, pullback] = call.args else { return None };
        let value = self.helper("value", &[given], result, span, |this, args| {
            this.call_value(value, args, span)
        })?;
        let pullback = self.helper("pullback", &[given, result], given, span, |this, args| {
            this.call_value(pullback, args, span)
        })?;
        self.set_derivative(value, Derivative::Pullback(pullback));
        self.call_helper(value, args, given)
    }

    /// A new function of plain values, whose body `lower` writes.
    fn helper(
        &mut self,
        name: &str,
        params: &[&Ty],
        result: &Ty,
        span: Span,
        lower: impl FnOnce(&mut Self, Vec<Value>) -> Option<Value>,
    ) -> Option<FunctionId> {
        let mut types = Vec::new();
        for ty in params.iter().chain([&result]) {
            let plain = self.passed(ty).filter(|it| it.leaf_count() > 0);
            let Some(plain) = plain.filter(|_| !matches!(ty, Ty::Ref(..))) else {
                let why = "`detach`, and a function with a `derivative`, take and give plain values \
                           of 1 to 256 numbers; pass no references";
                return self.refuse(span, why);
            };
            types.push(plain);
        }
        let result = types.pop()?;
        let outer = std::mem::take(&mut self.builder);
        self.builder.function.result = Some(result.clone());
        let args = types.into_iter().zip(params).map(|(plain, ty)| self.parameter(plain, ty));
        let args = args.collect();
        if let Some(value) = lower(self, args) {
            let packed = self.pack(&value, &result);
            self.builder.push(Stmt::Return(Some(packed)));
        }
        let built = std::mem::replace(&mut self.builder, outer);
        if built.needs_kernel {
            let why = "a function with a `derivative` cannot work with other threads; \
                       move that part to its caller";
            return self.refuse(span, why);
        }
        let function = ir::Function { name: name.into(), body: built.block, ..built.function };
        self.output.functions.push(function);
        Some(FunctionId(self.output.functions.len() as u32 - 1))
    }

    fn call_helper(&mut self, function: FunctionId, arg: &Value, ty: &Ty) -> Option<Value> {
        let plain = self.passed(ty)?;
        let args = vec![self.pack(arg, &plain)];
        let result = self.output.functions[function.index()].result.clone()?;
        let result = self.builder.define(result, Expr::Call { function, args });
        Some(self.unpack(result))
    }
}

//! Lowers calls. A helper that maps values to a value stays a function; any other is inlined, as
//! WGSL can pass neither memory nor closures.

use super::Lowerer;
use super::shapes::{has_atomic, has_matrix};
use super::value::{Callable, Exit, Frame, Value};
use crate::front::ast::*;
use crate::front::context::{Referent, Typed};
use crate::front::ty::{Instance, Ty};
use crate::front::{infer, limits};
use crate::ir::{self, Operand, Stmt, visit};
use std::rc::Rc;

/// What a shared reference points to is passed as a copy if it has no more scalars than this.
const COPIED_SCALARS: u64 = 16;

impl Frame {
    pub fn new(typed: Rc<Typed>, caller: proc_macro2::Span) -> Self {
        let function = &typed.instance.function;
        Self {
            variables: vec![None; function.variables.len()],
            exits: vec![None; function.target_count],
            typed,
            caller,
        }
    }
}

/// A helper that takes or gives a larger value is inlined, so that a table need not be copied.
const PASSED_SCALARS: u64 = 256;

impl Lowerer<'_> {
    pub(super) fn call_target(&mut self, expr: &Expr, args: Vec<Value>) -> Option<Value> {
        let Referent::Item(instance, _) = self.target_of(expr)? else { return None };
        self.call(&instance, args, expr.span)
    }

    /// Calls a method of one of the library's traits.
    pub(super) fn call_builtin(
        &mut self,
        of: &str,
        method: &str,
        types: Rc<[Ty]>,
        args: Vec<Value>,
        span: Span,
    ) -> Option<Value> {
        let function =
            self.cx.as_trait(self.cx.builtin(of))?.members.iter().find(|it| *it.name == *method)?;
        self.call(&Instance { function: function.clone(), args: types }, args, span)
    }

    pub(super) fn call_value(
        &mut self,
        callee: &Value,
        args: Vec<Value>,
        span: Span,
    ) -> Option<Value> {
        let Value::Callable(callable) = callee else { return Some(Value::Absent) };
        match &**callable {
            Callable::Function(instance) => self.call(instance, args, span),
            Callable::Constructor(ty, variant) => self.construct(ty, *variant, args),
            Callable::Closure(closure, frame) => self.in_frame(frame.clone(), span, |this| {
                closure
                    .params
                    .iter()
                    .zip(args)
                    .try_for_each(|((pattern, _), arg)| this.bind_value(pattern, arg))?;
                this.expr(&closure.body)
            }),
        }
    }

    pub(super) fn call(
        &mut self,
        instance: &Instance,
        args: Vec<Value>,
        span: Span,
    ) -> Option<Value> {
        let caller = self.locate(span);
        let instance = infer::dispatch(self.cx, instance, Some(caller))?;
        let typed = infer::check(self.cx, &instance, Some(caller))?;
        let in_library = instance.function.in_library;
        if self.cx.salvaging.get() && !in_library && !self.active.contains(&instance) {
            self.active.push(instance);
            let result = self.call_body(&typed, args, span);
            self.active.pop();
            return result;
        }
        if typed.broken
            || self.cx.salvaging.get() && !in_library
            || args.len() != typed.params.len()
        {
            return Some(Value::Absent);
        }
        if instance.function.body.is_none() {
            let first = self.builder.function.values.len();
            let result = self.intrinsic(&typed, &args, span);
            self.note_spans(first, span);
            return result;
        }
        self.call_body(&typed, args, span)
    }

    fn call_body(&mut self, typed: &Rc<Typed>, args: Vec<Value>, span: Span) -> Option<Value> {
        let caller = self.locate(span);
        if !args.iter().any(|arg| matches!(arg, Value::Ref(place) if place.is_shared()))
            && let Some(function) = self.outlined(typed, span)
        {
            return self.call_outlined(function, typed, args, span);
        }
        self.in_frame(Frame::new(typed.clone(), caller), span, |this| {
            this.scope(&typed.result, |this, exit| this.body(exit, args))
        })
    }

    fn in_frame<T>(
        &mut self,
        frame: Frame,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let depth = self.chain.len();
        self.chain.extend(span);
        if self.chain.len() > limits::CALL_DEPTH {
            self.chain.truncate(depth);
            return self.give_up(
                span,
                format!(
                    "calls are nested more than {} deep here; flatten them",
                    limits::CALL_DEPTH
                ),
            );
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        let was_searching = self.builder.is_searching;
        self.builder.is_searching &= span.is_none();
        let result = lower(self);
        self.builder.is_searching = was_searching;
        self.frame = outer;
        self.chain.truncate(depth);
        result
    }

    /// Lowers the current frame's function.
    pub(super) fn body(&mut self, exit: &Rc<Exit>, args: Vec<Value>) -> Option<Value> {
        let function = self.frame.typed.instance.function.clone();
        self.frame.exits[FUNCTION_TARGET] = Some(exit.clone());
        function
            .params
            .iter()
            .zip(args)
            .try_for_each(|((pattern, _), arg)| self.bind_value(pattern, arg))?;
        self.expr(function.body.as_ref()?)
    }

    /// Lowers the current frame's function as the whole of the builder's.
    pub(super) fn finish_function(&mut self, args: Vec<Value>) -> ir::Function {
        let typed = self.frame.typed.clone();
        self.with_exit(None, &typed.result, |this, exit| {
            let result = this.body(exit, args)?;
            // A function that gives nothing needs no `return` at its end.
            this.builder.function.result.as_ref()?;
            this.leave::<()>(exit, result)
        });
        let (name, body) =
            (typed.instance.function.name.to_string(), std::mem::take(&mut self.builder.block));
        let mut function =
            ir::Function { name, body, ..std::mem::take(&mut self.builder.function) };
        if !typed.instance.function.is_const_item {
            super::literals::make_tables(&mut function, &mut self.output, self.frame.caller);
        }
        if !self.output.tables.is_empty() {
            super::tables::read_in_place(&mut function);
        }
        function
    }

    /// The IR's type for what crosses a call by value.
    pub(super) fn passed(&mut self, ty: &Ty) -> Option<ir::Type> {
        let plain = match ty {
            Ty::Ref(false, to) => {
                self.plain(to).filter(|plain| plain.leaf_count() <= COPIED_SCALARS)
            }
            _ => self.plain(ty).filter(|plain| plain.leaf_count() <= PASSED_SCALARS),
        };
        plain.filter(|plain| !has_atomic(plain) && !has_matrix(plain))
    }

    /// The IR function for this instance, unless it has to be inlined.
    pub(super) fn outlined(&mut self, typed: &Rc<Typed>, span: Span) -> Option<ir::FunctionId> {
        let function = &typed.instance.function;
        let is_inlined =
            if function.in_library { !function.hints.outline } else { self.is_differentiating() };
        if function.is_const_item || is_inlined {
            return None;
        }
        if let Some(known) = self.functions.get(&typed.instance) {
            return *known;
        }
        self.functions.insert(typed.instance.clone(), None);
        let params: Vec<_> =
            typed.params.iter().map(|ty| self.passed(ty)).collect::<Option<_>>()?;
        if matches!(typed.result, Ty::Ref(..)) {
            return None;
        }
        let result = self.passed(&typed.result)?;

        let outer = std::mem::take(&mut self.builder);
        self.builder.function.result = Some(result).filter(|ty| ty.leaf_count() > 0);
        let args = params
            .into_iter()
            .zip(&typed.params)
            .map(|(plain, ty)| self.parameter(plain, ty))
            .collect();
        let lowered = self.in_frame(Frame::new(typed.clone(), self.locate(span)), span, |this| {
            Some(this.finish_function(args))
        });
        let needs_kernel = std::mem::replace(&mut self.builder, outer).needs_kernel;

        // A fault in the library belongs to the line of each call.
        let faults = |it: &ir::Function| {
            visit::any(&it.body, &mut |statement| matches!(statement, Stmt::Check { .. }))
        };
        let mut lowered =
            lowered.filter(|it| !(needs_kernel || function.in_library && faults(it)))?;
        lowered.host_equivalent = host_equivalent(typed);
        let id = ir::FunctionId(self.output.functions.len() as u32);
        self.output.functions.push(lowered);
        self.functions.insert(typed.instance.clone(), Some(id));
        self.note_derivative(typed, id, span);
        Some(id)
    }

    pub(super) fn parameter(&mut self, plain: ir::Type, ty: &Ty) -> Value {
        let id = self.builder.value(plain);
        self.builder.function.params.push(id);
        let value = self.unpack(Operand::Value(id));
        if matches!(ty, Ty::Ref(..)) { Value::reference(self.settle(None, value)) } else { value }
    }

    fn call_outlined(
        &mut self,
        function: ir::FunctionId,
        typed: &Typed,
        values: Vec<Value>,
        span: Span,
    ) -> Option<Value> {
        let mut args = Vec::new();
        for (mut value, ty) in values.into_iter().zip(&typed.params) {
            if let Ty::Ref(_, to) = ty {
                value = self.load(&value.pointee(), to, span)?;
            }
            let plain = self.passed(ty)?;
            args.push(self.pack(&value, &plain));
        }
        let Some(ty) = self.output.functions[function.index()].result.clone() else {
            self.builder.push(Stmt::Call { function, args });
            let gives_nothing = typed.result == Ty::Never || typed.result == Ty::unit();
            let empty = if gives_nothing { None } else { self.plain(&typed.result) };
            return Some(empty.map_or(Value::Absent, |ty| self.zeroed(&ty)));
        };
        let first = self.builder.function.values.len();
        let result = self.builder.define(ty, ir::Expr::Call { function, args });
        self.note_spans(first, span);
        Some(self.unpack(result))
    }

    pub(super) fn zeroed(&mut self, ty: &ir::Type) -> Value {
        match ty {
            ir::Type::Struct(plain) => {
                Value::Fields(plain.fields.iter().map(|field| self.zeroed(&field.ty)).collect())
            }
            _ => Value::Data(self.builder.zero(ty)),
        }
    }
}

fn host_equivalent(typed: &Typed) -> Option<String> {
    let function = Some(&typed.instance.function).filter(|it| it.hints.host)?;
    let scalar = typed.params.first()?.as_primitive()?.name();
    Some(match &*function.name {
        "float_rem" => format!("<{scalar} as ::core::ops::Rem>::rem"),
        name => format!("{scalar}::{name}"),
    })
}

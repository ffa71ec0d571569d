//! Lowers typed functions to the IR by running, at build time, all that a GPU cannot hold.
//!
//! Throughout, `None` means that control does not get past that point: it jumped away, or an error
//! was reported.

mod builder;
mod bytes;
mod calls;
mod compound;
mod constants;
mod control;
mod derivatives;
mod exprs;
mod flow;
mod gpu;
mod holders;
mod intrinsics;
mod iteration;
mod kernel;
mod literals;
mod matrices;
mod memory;
mod misuse;
mod operators;
mod packed;
mod patterns;
mod regroup;
mod reports;
mod shapes;
mod shared;
mod tables;
mod textures;
mod value;
mod views;
mod wide;

pub use constants::evaluate;
pub use kernel::{differentiable, kernel, signature};

use super::ast::Span;
use super::context::{Context, Typed};
use super::limits;
use super::ty::{Instance, Ty};
use crate::ir;
use builder::Builder;
use std::collections::HashMap;
use std::rc::Rc;
use value::Frame;

struct Lowerer<'a> {
    cx: &'a Context<'a>,
    builder: Builder,
    frame: Frame,
    output: Output,
    params: Vec<ir::Param>,
    workgroup: [ir::Extent; 3],
    /// The user's code needs a device with subgroups.
    needs_subgroups: bool,
    /// The user's calls that led here, outermost first.
    chain: Vec<proc_macro2::Span>,
    /// While salvaging, the user's functions that are being lowered: recursion stops at them.
    active: Vec<Instance>,
    /// The innermost expression of the user's that is being lowered.
    current: Span,
    depth: usize,
    /// How many more expressions may be lowered. Zero once a limit is reported.
    budget: usize,
    /// `None` for an instance that is inlined.
    functions: HashMap<Instance, Option<ir::FunctionId>>,
    /// Set while the kernel is lowered to be differentiated.
    derivatives: Option<HashMap<ir::FunctionId, ir::Derivative>>,
    field_types: HashMap<Ty, Rc<[Ty]>>,
    plain_types: HashMap<Ty, Option<ir::Type>>,
}

#[derive(Default)]
struct Output {
    functions: Vec<ir::Function>,
    tables: Vec<ir::Table>,
    sites: Vec<ir::Site>,
}

impl Output {
    /// The table that holds `value`, which is new unless an earlier one does.
    fn table(&mut self, name: &str, ty: &ir::Type, value: ir::Constant) -> ir::TableId {
        let known = self.tables.iter().position(|it| it.ty == *ty && it.value == value);
        let index = known.unwrap_or_else(|| {
            self.tables.push(ir::Table { name: name.into(), ty: ty.clone(), value });
            self.tables.len() - 1
        });
        ir::TableId(index as u32)
    }
}

impl<'a> Lowerer<'a> {
    fn new(cx: &'a Context<'a>, typed: Rc<Typed>, span: proc_macro2::Span) -> Self {
        Self {
            cx,
            builder: Builder::default(),
            frame: Frame::new(typed, span),
            output: Output::default(),
            params: Vec::new(),
            workgroup: [ir::Extent::Fixed(1); 3],
            needs_subgroups: false,
            chain: Vec::new(),
            active: Vec::new(),
            current: None,
            depth: 0,
            budget: limits::EXPRESSIONS,
            functions: HashMap::new(),
            derivatives: None,
            field_types: HashMap::new(),
            plain_types: HashMap::new(),
        }
    }

    /// What happens in the library is put down to the user's call of it.
    fn locate(&self, span: Span) -> proc_macro2::Span {
        span.unwrap_or(self.frame.caller)
    }

    fn refuse<T>(&self, span: Span, message: impl Into<String>) -> Option<T> {
        let (span, typed) = (self.locate(span), &self.frame.typed);
        if typed.broken || typed.instance.function.in_library || self.budget == 0 {
            self.cx.refuse(Some(span), message);
        } else {
            self.cx.add_refusal(syn::Error::new(span, message.into()));
        }
        None
    }

    fn ill_typed<T>(&self, span: Span, message: &str) -> Option<T> {
        self.cx.ill_typed(Some(self.locate(span)), message);
        None
    }

    /// Reports a limit, and stops all further work.
    fn give_up<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.budget = 0;
        self.refuse(span, message)
    }

    /// Lowers one more level, within the limits on depth and size.
    fn deeper<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.budget = self.budget.checked_sub(1)?;
        if self.budget == 0 {
            let why = format!(
                "with its helpers inlined, this kernel has more than {} expressions; use loops, or helpers that take and return plain values",
                limits::EXPRESSIONS
            );
            return self.give_up(self.chain.first().copied().or(span), why);
        }
        if self.depth >= limits::NESTING_THROUGH_CALLS {
            return self.give_up(
                span,
                format!(
                    "through its calls, this is nested more than {} deep; flatten it",
                    limits::NESTING_THROUGH_CALLS
                ),
            );
        }
        let outer = self.current;
        (self.current, self.depth) = (span.or(outer), self.depth + 1);
        let lowered = lower(self);
        (self.current, self.depth) = (outer, self.depth - 1);
        lowered
    }
}

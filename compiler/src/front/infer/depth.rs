//! Bounds inference's recursion, and the size of the types that it spells out.
//!
//! A type, a default or a constant may lead to another without end, or double at each step. rustc
//! refuses most such programs, but only once the macro has returned.

use super::Inference;
use crate::front::ast::Span;
use crate::front::context::InferenceDepth;
use crate::front::limits;
use crate::front::ty::Ty;
use std::cell::Cell;

/// Types that stand less deep than this have had too few steps to grow in, and go unmeasured.
const SHALLOW: usize = 4;

impl Inference<'_> {
    pub(super) fn in_expr(&mut self, span: Span, infer: impl FnOnce(&mut Self) -> Ty) -> Ty {
        self.deeper(&self.cx.depth.exprs, span, infer)
    }

    pub(super) fn in_type(&mut self, span: Span, infer: impl FnOnce(&mut Self) -> Ty) -> Ty {
        let types = &self.cx.depth.types;
        self.deeper(types, span, |this| {
            let ty = infer(this);
            if types.get() < SHALLOW { ty } else { this.if_small(ty, span) }
        })
    }

    /// The type, unless it is past the limit when written out.
    pub(super) fn if_small(&mut self, ty: Ty, span: Span) -> Ty {
        if self.table.is_small(&ty) {
            return ty;
        }
        self.give_up(
            span,
            format!("this type has more than {} parts; use an array", limits::TYPE_SIZE),
        )
    }

    /// Reports even within a trial, as nothing else will be tried.
    fn give_up(&mut self, span: Span, message: String) -> Ty {
        let depth = &self.cx.depth;
        if !depth.is_spent.replace(depth.total() > 0) {
            self.cx.refuse(span.or(self.caller), message);
        }
        self.tainted = true;
        Ty::Error
    }

    fn deeper(
        &mut self,
        count: &Cell<usize>,
        span: Span,
        infer: impl FnOnce(&mut Self) -> Ty,
    ) -> Ty {
        let depth = &self.cx.depth;
        if depth.is_spent.get() || depth.total() >= limits::INFERENCE_DEPTH {
            let message = format!(
                "this leads through more than {} nested types and expressions, and perhaps back \
                 to itself",
                limits::INFERENCE_DEPTH
            );
            return self.give_up(span, message);
        }
        depth.counting(count, || infer(self))
    }
}

impl InferenceDepth {
    /// A function counts too, as it may wait for another outside any of its expressions.
    pub(super) fn in_function<T>(&self, check: impl FnOnce() -> T) -> T {
        self.counting(&self.exprs, check)
    }

    fn total(&self) -> usize {
        self.exprs.get() + self.types.get()
    }

    fn counting<T>(&self, count: &Cell<usize>, work: impl FnOnce() -> T) -> T {
        count.set(count.get() + 1);
        let result = work();
        count.set(count.get() - 1);
        if self.total() == 0 {
            self.is_spent.set(false);
        }
        result
    }
}

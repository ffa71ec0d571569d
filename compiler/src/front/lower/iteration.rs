//! The questions that the library's iterators ask at build time, to choose the form of a loop.
//!
//! Each answer is a constant, so only the chosen form reaches the IR.

use super::Lowerer;
use super::value::{Callable, Value};
use crate::front::ast::Span;
use crate::front::infer;
use crate::front::ty::Ty;
use crate::ir::{AtomicOp, Expr, Operand, Root, Scalar, Stmt, Type, visit};

/// So no code stands in more than four copies, however many `chain`s enclose it.
const MOST_COPIED_BODIES: usize = 2;

impl Lowerer<'_> {
    pub(super) fn may_copy_body(&self, item: &Ty) -> bool {
        // One loop for both parts would have to choose between their closures at run time.
        self.builder.copied_bodies < MOST_COPIED_BODIES || holds_function(item)
    }

    pub(super) fn copying_body(&mut self, loops: &Value, span: Span) -> Option<Value> {
        self.builder.copied_bodies += 1;
        let result = self.call_value(loops, Vec::new(), span);
        self.builder.copied_bodies -= 1;
        result
    }

    pub(super) fn folding(&mut self, consume: &Value, span: Span) -> Option<Value> {
        let outer = self.builder.folding_at.replace(self.chain.len());
        let result = self.call_value(consume, Vec::new(), span);
        self.builder.folding_at = outer;
        result
    }

    /// A closure's type is only its signature, so what its clone would run shows only in its value.
    pub(super) fn captures_own_clone(&mut self, value: &Value, span: Span) -> bool {
        match value {
            Value::Fields(fields) => fields.iter().any(|it| self.captures_own_clone(it, span)),
            Value::Callable(callable) if let Callable::Closure(closure, frame) = &**callable => {
                closure.is_move
                    && closure.captured.iter().any(|&id| {
                        let (place, ty) =
                            (frame.variables[id].as_ref(), &frame.typed.variables[id]);
                        let (_, value) = self.nested(|this| this.load(place?, ty, span));
                        infer::has_own_clone(self.cx, ty)
                            || value.is_some_and(|it| self.captures_own_clone(&it, span))
                    })
            }
            _ => false,
        }
    }

    /// Lowers the closure only to see what it would do.
    pub(super) fn has_effects(&mut self, probe: &Value, span: Span) -> bool {
        // The outer probe sees the effects either way, and probes within probes would multiply.
        if std::mem::replace(&mut self.builder.is_probing, true) {
            return false;
        }
        let outer_locals = self.builder.function.locals.len();
        let unknown = Value::Data(Operand::Value(self.builder.value(Type::Scalar(Scalar::Bool))));
        let (block, _) = self.nested(|this| this.call_value(probe, vec![unknown], span));
        self.builder.is_probing = false;
        self.is_observable(&block, outer_locals)
    }

    /// Whether the block does more than compute, fault, and write locals from `first_own` on.
    fn is_observable(&self, block: &[Stmt], first_own: usize) -> bool {
        visit::any(block, &mut |stmt| match stmt {
            Stmt::Store { place, .. } => match place.root {
                Root::Local(local) => local.index() < first_own,
                Root::Param(_) | Root::Table(_) => true,
            },
            Stmt::AtomicStore { .. } | Stmt::MatrixStore { .. } | Stmt::Print { .. } => true,
            Stmt::TextureStore { .. } => true,
            Stmt::Let(_, Expr::Atomic { op, .. }) => !matches!(op, AtomicOp::Load),
            Stmt::Let(_, Expr::Call { function, .. }) | Stmt::Call { function, .. } => {
                self.is_observable(&self.output.functions[function.index()].body, 0)
            }
            Stmt::Let(..)
            | Stmt::If { .. }
            | Stmt::Scope { .. }
            | Stmt::Loop { .. }
            | Stmt::For(_)
            | Stmt::Break(_)
            | Stmt::Continue(_)
            | Stmt::Return(_)
            | Stmt::Check { .. }
            | Stmt::Barrier(_) => false,
        })
    }
}

fn holds_function(ty: &Ty) -> bool {
    matches!(ty, Ty::Function(_)) || ty.parts().any(holds_function)
}

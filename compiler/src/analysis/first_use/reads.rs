//! Whether every thread reads a parameter before it writes any of it. If so, the very first access
//! of a dispatch is a read, in whatever order the threads run.

use crate::ir::{
    AtomicOp, AtomicUpdate, Expr, Kernel, Label, Operand, ParamId, Root, Stmt, ValueId, visit,
};

pub fn reads_first(kernel: &Kernel, param: ParamId) -> bool {
    let body = &kernel.body.body;
    let mut paths = UnreadPaths { body, param, breaks: Vec::new(), has_escaped: false };
    !paths.pass_through(body) && !paths.has_escaped
}

/// Follows the paths on which the parameter has not been read yet.
struct UnreadPaths<'a> {
    body: &'a [Stmt],
    param: ParamId,
    /// The loops and scopes that such a path breaks out of.
    breaks: Vec<Label>,
    /// Such a path writes the parameter, or ends the thread.
    has_escaped: bool,
}

impl UnreadPaths<'_> {
    /// Whether such a path leads from the start of `block` to its end.
    fn pass_through(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| !self.has_escaped && self.pass(stmt))
    }

    fn pass(&mut self, stmt: &Stmt) -> bool {
        let touches = stmt.place().is_some_and(|place| place.root == Root::Param(self.param));
        match stmt {
            Stmt::Let(value, expr) if touches => {
                self.has_escaped |= !self.heeds_old_content(*value, expr);
                false
            }
            Stmt::Store { .. } | Stmt::AtomicStore { .. } | Stmt::MatrixStore { .. } => {
                self.has_escaped |= touches;
                true
            }
            Stmt::If { then, otherwise, .. } => {
                let through_then = self.pass_through(then);
                self.pass_through(otherwise) || through_then
            }
            Stmt::Scope { label, body } => self.pass_through(body) || self.breaks.contains(label),
            Stmt::Loop { label, body, .. } => {
                self.pass_through(body);
                self.breaks.contains(label)
            }
            // It may make no pass at all.
            Stmt::For(header) => {
                self.pass_through(&header.body);
                true
            }
            Stmt::Break(label) => {
                self.breaks.push(*label);
                false
            }
            // The next pass begins as the first did.
            Stmt::Continue(_) => false,
            Stmt::Return(_) => {
                self.has_escaped = true;
                false
            }
            Stmt::Let(..)
            | Stmt::TextureStore { .. }
            | Stmt::Call { .. }
            | Stmt::Check { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_) => true,
        }
    }

    /// A `swap` or a `mem::replace` whose result is dropped is only a way to write.
    fn heeds_old_content(&self, value: ValueId, expr: &Expr) -> bool {
        match expr {
            Expr::Load(_) | Expr::Atomic { op: AtomicOp::Update(AtomicUpdate::Swap, _), .. } => {
                visit::any(self.body, &mut |stmt| {
                    let mut is_used = false;
                    stmt.for_each_operand(&mut |it| is_used |= *it == Operand::Value(value));
                    is_used
                })
            }
            _ => true,
        }
    }
}

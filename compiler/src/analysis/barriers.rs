//! Finds the barriers that must order buffers, which costs far more than to order shared memory.
//!
//! One must if there is an access to the same buffer on each side of it, and one of them writes.
//! Two parameters can be the same buffer only if both are atomic.

use super::query::is_barrier;
use crate::ir::{Access, AtomicOp, Expr, Kernel, ParamKind, Place, Root, Stmt, visit};
use std::collections::HashMap;
use std::ops::Range;

/// When a barrier has to order buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferOrder {
    Always,
    /// Only if two atomic parameters overlap, which the runtime knows.
    IfAtomicsOverlap,
}

/// The stretches of statements, by their positions, in which some memory is touched and written.
#[derive(Clone, Default)]
struct Stretches {
    touched: Option<Range<usize>>,
    written: Option<Range<usize>>,
}

impl Stretches {
    fn note(&mut self, stmt: &Stmt, here: &Range<usize>) {
        self.touched.get_or_insert(here.clone()).end = here.end;
        if is_write(stmt) {
            self.written.get_or_insert(here.clone()).end = here.end;
        }
    }

    fn is_crossed_at(&self, position: usize) -> bool {
        let Self { touched: Some(touched), written: Some(written) } = self else { return false };
        (written.start..touched.end).contains(&position)
            || (touched.start..written.end).contains(&position)
    }
}

/// A barrier that is not listed never has to.
pub fn buffer_orders(kernel: &Kernel) -> HashMap<*const Stmt, BufferOrder> {
    let mut barriers = Vec::new();
    let mut buffers = vec![Stretches::default(); kernel.params.len()];
    let mut all_atomics = Stretches::default();
    let (mut position, mut outermost_loop) = (0, 0..0);
    visit::walk(&kernel.body.body, &mut |stmt| {
        position += 1;
        if position >= outermost_loop.end && matches!(stmt, Stmt::Loop { .. } | Stmt::For(_)) {
            outermost_loop = position..position + visit::size(std::slice::from_ref(stmt));
        }
        if is_barrier(stmt) {
            barriers.push((position, std::ptr::from_ref(stmt)));
        }
        let Some(&Place { root: Root::Param(param), .. }) = stmt.place() else { return };
        // An access in a loop comes both before and after everything else in it.
        let here =
            if position < outermost_loop.end { outermost_loop.clone() } else { position..position };
        let access = match kernel.params[param.index()].kind {
            // Such a slice is only read, or has each element stored once and is never read.
            _ if kernel.params[param.index()].wants_hook => return,
            _ if kernel.params[param.index()].is_unordered => return,
            ParamKind::Slice(access) | ParamKind::Single(access) => {
                buffers[param.index()].note(stmt, &here);
                access
            }
            // No other thread reaches the element through this parameter.
            ParamKind::Each(access) => access,
            ParamKind::Value | ParamKind::Spec | ParamKind::Shared | ParamKind::Texture(..) => {
                return;
            }
        };
        if access == Access::Atomic {
            all_atomics.note(stmt, &here);
        }
    });
    let order = |(position, barrier)| {
        if buffers.iter().any(|buffer| buffer.is_crossed_at(position)) {
            Some((barrier, BufferOrder::Always))
        } else if all_atomics.is_crossed_at(position) {
            Some((barrier, BufferOrder::IfAtomicsOverlap))
        } else {
            None
        }
    };
    barriers.into_iter().filter_map(order).collect()
}

/// `stmt` has a place. Whatever is not known to only read it counts as a write.
fn is_write(stmt: &Stmt) -> bool {
    !matches!(
        stmt,
        Stmt::Let(
            _,
            Expr::Load(_)
                | Expr::UniformLoad(..)
                | Expr::MatrixLoad(_)
                | Expr::Atomic { op: AtomicOp::Load, .. }
        )
    )
}

//! Lets a thread that has faulted leave its loops.
//!
//! It carries on past a failed check, where Rust would have stopped, so a loop that relies on a
//! panic, or on a bound that wrapped, might keep the fault from ever being reported. No exit is
//! added that could keep a thread from a barrier.

use crate::analysis::query::{self, constant};
use crate::analysis::uniformity;
use crate::ir::{Block, Expr, Function, Label, Module, Scalar, Stmt, Type, visit};

/// A `For` with literal bounds no further apart than this ends soon enough.
const FEW_PASSES: i128 = 1024;
/// How many loops are tried one by one when they cannot all have an exit.
const MOST_TRIES: usize = 16;

/// A helper, or with `None` the kernel, and a loop in it.
type LoopId = (Option<usize>, Label);

pub fn leave_loops_after_faults(module: &mut Module) {
    let helpers = module.functions.iter().enumerate().map(|(index, helper)| (Some(index), helper));
    let (mut loops, mut has_checks) = (Vec::new(), false);
    for (owner, function) in [(None, &module.kernel.body)].into_iter().chain(helpers) {
        visit::walk(&function.body, &mut |stmt| {
            has_checks |= matches!(stmt, Stmt::Check { .. });
            loops.extend(long_loop(stmt).map(|label| (owner, label)));
        });
    }
    if has_checks && !loops.is_empty() && !try_exits(module, &loops) {
        for one in loops.chunks(1).take(MOST_TRIES) {
            try_exits(module, one);
        }
    }
}

/// The label of a loop that may run long, and in which threads do not work together.
fn long_loop(stmt: &Stmt) -> Option<Label> {
    let (label, body) = match stmt {
        Stmt::Loop { label, body, .. } => (*label, body),
        Stmt::For(header) => match (constant(header.start), constant(header.end)) {
            (Some(start), Some(end)) if end - start <= FEW_PASSES => return None,
            _ => (header.label, &header.body),
        },
        _ => return None,
    };
    let cooperates = visit::any(body, &mut |stmt| {
        use Expr::{MatrixLoad, MatrixMulAdd, Subgroup};
        query::is_barrier(stmt)
            || matches!(
                stmt,
                Stmt::MatrixStore { .. }
                    | Stmt::Let(_, Subgroup { .. } | MatrixLoad(_) | MatrixMulAdd { .. })
            )
    });
    (!cooperates).then_some(label)
}

/// Gives whether the exits could stay.
fn try_exits(module: &mut Module, loops: &[LoopId]) -> bool {
    let mut trial = module.clone();
    let span = trial.kernel.span;
    let helpers =
        trial.functions.iter_mut().enumerate().map(|(index, helper)| (Some(index), helper));
    let loops: std::collections::BTreeSet<_> = loops.iter().collect();
    for (owner, Function { values, body, .. }) in helpers.chain([(None, &mut trial.kernel.body)]) {
        visit::walk_mut(body, &mut |stmt| {
            if let Some(label) = long_loop(stmt).filter(|&label| loops.contains(&(owner, label))) {
                let mut exit = Block::new();
                let condition =
                    query::bind(values, &mut exit, Expr::HasFaulted, Type::Scalar(Scalar::Bool));
                exit.push(Stmt::If {
                    condition,
                    then: vec![Stmt::Break(label)],
                    otherwise: Vec::new(),
                    span,
                });
                stmt.blocks_mut().for_each(|body| drop(body.splice(..0, exit.drain(..))));
            }
        });
    }
    uniformity::check(&trial).map(|()| *module = trial).is_ok()
}

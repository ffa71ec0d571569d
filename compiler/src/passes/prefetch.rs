//! Drops the test from `if k + step < end { next = load(..) }` in a `for` loop over `k`.
//!
//! It fails only in the last pass, so where nothing reads `next` after that, the loads may as well
//! run. With no branch around them, drivers overlap them better with the pass's arithmetic.

use crate::analysis::query;
use crate::ir::{BinaryOp, Block, Expr, ForLoop, Function, Operand, Place, Root, Stmt, visit};

pub fn drop_last_pass_tests(function: &mut Function) {
    let mut reads_left = vec![0; function.locals.len()];
    visit::walk(&function.body, &mut |stmt| tally(stmt, &mut reads_left, 1));
    search(&mut function.body, &mut reads_left);
}

fn tally(stmt: &Stmt, reads: &mut [isize], change: isize) {
    if let Stmt::Let(_, Expr::Load(Place { root: Root::Local(local), .. })) = stmt {
        reads[local.index()] += change;
    }
}

/// Counts off the statement's reads, so that `reads_left` has those that stand after it.
fn pass_over(stmt: &Stmt, reads_left: &mut [isize]) {
    visit::walk(std::slice::from_ref(stmt), &mut |inner| tally(inner, reads_left, -1));
}

/// Looks at outermost loops only: in any other, a read that stands earlier may run later.
fn search(block: &mut Block, reads_left: &mut [isize]) {
    for stmt in block {
        match stmt {
            Stmt::For(header) => open_tests(header, reads_left),
            Stmt::If { .. } | Stmt::Scope { .. } => {
                stmt.blocks_mut().for_each(|inner| search(inner, reads_left))
            }
            _ => pass_over(stmt, reads_left),
        }
    }
}

fn open_tests(header: &mut ForLoop, reads_left: &mut [isize]) {
    let (counter, mut next, mut goes_on) = (Operand::Value(header.counter), None, None);
    for stmt in std::mem::take(&mut header.body) {
        pass_over(&stmt, reads_left);
        match stmt {
            Stmt::Let(value, Expr::Binary(BinaryOp::Add, a, b))
                if (a, b) == (counter, header.step) =>
            {
                next = Some(Operand::Value(value));
            }
            Stmt::Let(
                value,
                Expr::Binary(BinaryOp::Lt, a, b) | Expr::Binary(BinaryOp::Gt, b, a),
            ) if Some(a) == next && b == header.end => {
                goes_on = Some(Operand::Value(value));
            }
            Stmt::If { condition, then, otherwise, .. }
                if Some(condition) == goes_on
                    && otherwise.is_empty()
                    && serves_only_next_pass(&then, reads_left) =>
            {
                header.body.extend(then);
                continue;
            }
            _ => {}
        }
        header.body.push(stmt);
    }
}

fn serves_only_next_pass(block: &[Stmt], reads_left: &[isize]) -> bool {
    !visit::any(block, &mut |stmt| match stmt {
        Stmt::If { .. } | Stmt::Let(_, Expr::Load(_)) => false,
        Stmt::Let(_, expr) => !query::is_arithmetic(expr),
        Stmt::Store { place: Place { root: Root::Local(local), .. }, .. } => {
            reads_left[local.index()] > 0
        }
        _ => true,
    })
}

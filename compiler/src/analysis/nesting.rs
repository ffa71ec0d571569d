//! How deeply a driver may find a function's branches and loops nested.
//!
//! A driver inlines every helper, and may turn a jump into a branch around all that the jump skips.
//! So a call counts as its helper's body, and each statement that may jump puts the rest of its
//! block one level deeper.

use super::query;
use crate::ir::{Label, Stmt};

#[derive(Clone, Copy)]
pub struct Nesting {
    /// The levels within it.
    pub height: usize,
    /// It holds a jump to somewhere outside it.
    pub jumps: bool,
}

/// `helpers` has the height of each helper that the statement may call.
pub fn of_stmt(stmt: &Stmt, helpers: &[usize]) -> Nesting {
    let (height, reach) = HeightGauge { helpers, labels: Vec::new() }.stmt(stmt);
    Nesting { height, jumps: reach == 0 }
}

pub fn height(block: &[Stmt], helpers: &[usize]) -> usize {
    HeightGauge { helpers, labels: Vec::new() }.block(block).0
}

/// Each method gives a height, and the fewest `labels` that a jump leaves open.
struct HeightGauge<'a> {
    helpers: &'a [usize],
    labels: Vec<Label>,
}

const NO_JUMP: usize = usize::MAX;

impl HeightGauge<'_> {
    fn block(&mut self, block: &[Stmt]) -> (usize, usize) {
        let (mut height, mut reach, mut jumps) = (0, NO_JUMP, 0);
        for stmt in block {
            let (own_height, own_reach) = self.stmt(stmt);
            height = height.max(jumps + own_height);
            reach = reach.min(own_reach);
            jumps += usize::from(own_reach <= self.labels.len());
        }
        (height, reach)
    }

    fn stmt(&mut self, stmt: &Stmt) -> (usize, usize) {
        match stmt {
            Stmt::Return(_) => (0, 0),
            Stmt::Break(label) | Stmt::Continue(label) => {
                (0, self.labels.iter().rposition(|open| open == label).map_or(0, |at| at + 1))
            }
            Stmt::If { .. } | Stmt::Scope { .. } | Stmt::Loop { .. } | Stmt::For(_) => {
                let (outer, mut height, mut reach) = (self.labels.len(), 0, NO_JUMP);
                self.labels.extend(query::label(stmt));
                for block in stmt.blocks() {
                    let (own_height, own_reach) = self.block(block);
                    (height, reach) = (height.max(own_height), reach.min(own_reach));
                }
                self.labels.truncate(outer);
                (height + 1, reach)
            }
            Stmt::Let(..)
            | Stmt::Call { .. }
            | Stmt::Store { .. }
            | Stmt::Check { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_)
            | Stmt::AtomicStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::MatrixStore { .. } => {
                (stmt.callee().map_or(0, |callee| self.helpers[callee.index()]), NO_JUMP)
            }
        }
    }
}

//! Finds the locals that some path reads before it has written the whole of them.
//!
//! In a loop, such a read may see what an earlier pass wrote: the payload of an `Option` that
//! starts as `None` is one. Any other local holds nothing from one pass to the next.

use crate::ir::{Function, Label, LocalId, Root, Stmt};
use std::collections::HashSet;

/// One flag for each local.
pub fn read_unwritten(function: &Function) -> Vec<bool> {
    let none = vec![false; function.locals.len()];
    let mut walk = WriteTracker {
        found: none.clone(),
        is_written: none,
        written: Vec::new(),
        exits: Vec::new(),
    };
    walk.block(&function.body);
    walk.found
}

/// What every path to a point has newly written. `None` if there is no path.
type Gains = Option<Vec<LocalId>>;

fn meet(a: Gains, b: Gains) -> Gains {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            let b: HashSet<_> = b.into_iter().collect();
            a.retain(|local| b.contains(local));
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

struct JumpTarget {
    label: Label,
    /// How much was written before its scope or loop.
    start: usize,
    gains: Gains,
}

struct WriteTracker {
    found: Vec<bool>,
    is_written: Vec<bool>,
    /// The same locals, in order, so that a branch can be undone.
    written: Vec<LocalId>,
    exits: Vec<JumpTarget>,
}

impl WriteTracker {
    /// Leaves the state as it found it.
    fn block(&mut self, block: &[Stmt]) -> Gains {
        let start = self.written.len();
        let goes_on = block.iter().all(|stmt| {
            let gains = self.statement(stmt);
            gains.map(|gains| gains.into_iter().for_each(|local| self.write(local))).is_some()
        });
        let gains = self.written.split_off(start);
        gains.iter().for_each(|local| self.is_written[local.index()] = false);
        goes_on.then_some(gains)
    }

    fn write(&mut self, local: LocalId) {
        if !std::mem::replace(&mut self.is_written[local.index()], true) {
            self.written.push(local);
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> Gains {
        match stmt {
            Stmt::If { then, otherwise, .. } => meet(self.block(then), self.block(otherwise)),
            Stmt::Scope { label, body } => {
                let (at_end, at_breaks) = self.labelled(*label, body);
                meet(at_end, at_breaks)
            }
            Stmt::Loop { label, body, .. } => self.labelled(*label, body).1,
            Stmt::For(header) => {
                self.labelled(header.label, &header.body);
                Some(Vec::new())
            }
            Stmt::Break(label) => {
                let exit = self.exits.iter_mut().rfind(|exit| exit.label == *label)?;
                exit.gains = meet(exit.gains.take(), Some(self.written[exit.start..].to_vec()));
                None
            }
            Stmt::Continue(_) | Stmt::Return(_) => None,
            Stmt::Let(..)
            | Stmt::Store { .. }
            | Stmt::AtomicStore { .. }
            | Stmt::MatrixStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::Call { .. }
            | Stmt::Check { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_) => Some(self.access(stmt).into_iter().collect()),
        }
    }

    fn labelled(&mut self, label: Label, body: &[Stmt]) -> (Gains, Gains) {
        self.exits.push(JumpTarget { label, start: self.written.len(), gains: None });
        (self.block(body), self.exits.pop().and_then(|exit| exit.gains))
    }

    /// Notes a read, or gives the local that is wholly written.
    fn access(&mut self, stmt: &Stmt) -> Option<LocalId> {
        let place = stmt.place()?;
        let Root::Local(local) = place.root else { return None };
        if matches!(stmt, Stmt::Store { .. }) {
            return place.path.is_empty().then_some(local);
        }
        self.found[local.index()] |= !self.is_written[local.index()];
        None
    }
}

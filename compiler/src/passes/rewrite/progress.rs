//! Proves that a loop ends, by integer locals that never move back, and of which each pass moves one
//! on. Their types are finite, so that cannot go on for ever.

use super::Rewriter;
use crate::analysis::facts::Facts;
use crate::ir::{Expr, Label, LocalId, Operand, Scalar};

/// How many of a loop's locals are tried. Each is tried both ways, as one bit of a `u32`.
const MOST_LOCALS: usize = 16;

#[derive(Default)]
pub(super) struct Progress {
    measures: Vec<Measure>,
    /// Those that have not moved back on any way to the loop's head so far.
    steady: u32,
    /// For each such way, those that it moves on.
    moved: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Measure {
    local: LocalId,
    at_head: Operand,
    rises: bool,
}

/// A condition that picks between two values of some locals, and what it is taken to be.
type Case = Option<(Operand, bool)>;

impl Progress {
    pub fn is_certain(&self) -> bool {
        self.steady != 0 && self.moved.iter().all(|moved| moved & self.steady != 0)
    }

    /// The measures that have moved on by `gap` or more.
    fn moved_by(&self, gap: i128, case: Case, facts: &Facts) -> u32 {
        let has_moved = |&Measure { local, at_head, rises }: &Measure| {
            let Some(now) = facts.content(local) else { return false };
            let now = match (facts.definition(now), case) {
                (Some(&Expr::Select { condition, then, otherwise }), Some((known, truth)))
                    if condition == known =>
                {
                    if truth {
                        then
                    } else {
                        otherwise
                    }
                }
                _ => now,
            };
            if rises { facts.ordered(at_head, gap, now) } else { facts.ordered(now, gap, at_head) }
        };
        let steady = self.measures.iter().enumerate().filter(|(at, _)| self.steady >> at & 1 == 1);
        steady.map(|(at, measure)| u32::from(has_moved(measure)) << at).sum()
    }

    /// As in a merge or a binary search, one branch may move one local, and the other another.
    fn cases(&self, facts: &Facts) -> Vec<Case> {
        let chooser = |measure: &Measure| match *facts.definition(facts.content(measure.local)?)? {
            Expr::Select { condition, .. } => Some(condition),
            _ => None,
        };
        match self.measures.iter().find_map(chooser) {
            Some(condition) => vec![Some((condition, true)), Some((condition, false))],
            None => vec![None],
        }
    }
}

impl Rewriter<'_> {
    /// At the head of the innermost loop, which may write the `stored` locals.
    pub(super) fn start_measures(&mut self, stored: &[LocalId]) {
        let is_integer = |local: &LocalId| {
            self.out.locals[local.index()].ty.as_scalar().is_some_and(Scalar::is_integer)
        };
        let locals: Vec<_> = stored.iter().copied().filter(is_integer).take(MOST_LOCALS).collect();
        let mut measures = Vec::new();
        for local in locals {
            let at_head = self.load_local(local);
            measures.extend([true, false].map(|rises| Measure { local, at_head, rises }));
        }
        let steady = (0..measures.len()).map(|at| 1 << at).sum();
        if let Some(target) = self.frame.targets.last_mut() {
            target.progress = Progress { measures, steady, moved: Vec::new() };
        }
    }

    /// Where control goes back to the head of the loop `source`.
    pub(super) fn check_progress(&mut self, source: Label) {
        let Some(target) = self.target(source) else { return };
        let mut progress = std::mem::take(&mut target.progress);
        for case in progress.cases(&self.facts) {
            progress.steady = progress.moved_by(0, case, &self.facts);
            progress.moved.push(progress.moved_by(1, case, &self.facts));
        }
        if let Some(target) = self.target(source) {
            target.progress = progress;
        }
    }
}

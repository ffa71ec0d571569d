//! Unrolls loops whose passes can be counted, within a budget.
//!
//! Each loop is simply tried: its passes are written one after another, and taken back if they grow
//! too large. Inner loops unroll as part of that, and stay unrolled when the outer one gives up.

use super::{Flow, Rewriter, Stage};
use crate::ir::{Expr, ForLoop, Function, Label, Operand, Root, Step, Stmt, visit};
use crate::passes::query::{self, Map, constant};

/// The most passes, and the most operations in all of them together, of an unrolled loop.
#[derive(Clone, Copy)]
struct Limit {
    passes: usize,
    size: usize,
}

const PLAIN: Limit = Limit { passes: 64, size: 512 };
/// For a loop that indexes a local array, which can live in registers only once it is unrolled.
const FOR_REGISTERS: Limit = Limit { passes: 256, size: 4096 };
/// Once a function has this many operations, nothing more is unrolled or inlined.
const FUNCTION_SIZE: usize = 16_384;
/// How many statements one attempt may read, and how many all attempts that fail may.
const ATTEMPT_STEPS: usize = 200_000;

#[derive(Default)]
pub struct Budget {
    /// Operations written.
    size: usize,
    /// Statements read.
    steps: usize,
    wasted_steps: usize,
    /// The step at which the outermost attempt gives up.
    deadline: Option<usize>,
    /// No loop is tried again after it failed, so nested attempts do not multiply.
    failed: Map<(*const Function, Label), ()>,
}

impl Budget {
    /// Counts a statement of the source; false if the attempt under way has failed.
    pub fn step(&mut self) -> bool {
        self.steps += 1;
        self.in_time()
    }

    fn in_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| self.steps <= deadline)
    }

    /// Counts a statement of the result, unless it is likely to vanish.
    pub fn charge(&mut self, stmt: &Stmt) {
        let is_free = match stmt.place() {
            Some(place) => {
                matches!(place.root, Root::Local(_)) && !place.path.iter().any(is_dynamic)
            }
            None => matches!(stmt, Stmt::Break(_) | Stmt::Let(_, Expr::Extract(..))),
        };
        self.size += usize::from(!is_free);
    }

    pub fn may_grow(&self) -> bool {
        self.size < FUNCTION_SIZE && self.wasted_steps < ATTEMPT_STEPS
    }
}

fn is_dynamic(step: &Step) -> bool {
    matches!(step, Step::Element { index: Operand::Value(_), .. })
}

fn limit(body: &[Stmt]) -> Limit {
    let indexes_local = visit::any(body, &mut |stmt| {
        stmt.place().is_some_and(|place| {
            matches!(place.root, Root::Local(_)) && place.path.iter().any(is_dynamic)
        })
    });
    if indexes_local { FOR_REGISTERS } else { PLAIN }
}

impl<'a> Rewriter<'a> {
    pub(super) fn unroll_for(
        &mut self,
        header: &'a ForLoop,
        start: Operand,
        end: Operand,
        step: Operand,
    ) -> Option<Flow> {
        let (first, step) = (constant(start)?, constant(step)?.max(1));
        let passes = usize::try_from((constant(end)? - first + step - 1) / step).ok()?;
        let limit = Some(limit(&header.body)).filter(|limit| passes <= limit.passes)?;
        self.attempt(header.label, |this| {
            let size = this.budget.size;
            for done in 0..passes {
                // Passes are much alike, so a loop that will not fit shows it early.
                if (this.budget.size - size) * passes > limit.size * done {
                    return None;
                }
                let counter = query::integer(this.scalar(start), first + step * done as i128);
                this.frame.values[header.counter.index()] = counter;
                if this.pass(&header.body) == Flow::Left {
                    return Some(Flow::Left);
                }
            }
            Some(Flow::Next)
        })
    }

    /// Succeeds if in every pass a known condition says whether to go on.
    pub(super) fn unroll_loop(&mut self, source: Label, body: &'a [Stmt]) -> Option<Flow> {
        let limit = limit(body);
        self.attempt(source, |this| {
            let size = this.budget.size;
            for _ in 0..=limit.passes {
                if this.pass(body) == Flow::Left {
                    return Some(Flow::Left);
                }
                if !this.frame.targets.last()?.counted || this.budget.size - size > limit.size {
                    break;
                }
            }
            None
        })
    }

    /// Keeps what `passes` writes only if it gives a result in time.
    fn attempt(
        &mut self,
        source: Label,
        passes: impl FnOnce(&mut Self) -> Option<Flow>,
    ) -> Option<Flow> {
        let key = (std::ptr::from_ref(self.frame.source), source);
        if self.stage == Stage::Guard
            || !self.budget.may_grow()
            || self.budget.failed.contains_key(&key)
        {
            return None;
        }
        let (start, mark) = (self.block.len(), self.facts.mark());
        let Budget { size, steps, deadline, .. } = self.budget;
        self.budget.deadline = deadline.or(Some(steps + ATTEMPT_STEPS));
        let mut finished = false;
        let flow = self.labelled(source, |this| {
            passes(this).inspect(|_| finished = true).unwrap_or(Flow::Left)
        });
        finished &= self.budget.in_time();
        self.budget.deadline = deadline;
        if finished {
            return Some(flow);
        }
        self.block.truncate(start);
        self.facts.undo(mark);
        self.budget.size = size;
        self.budget.wasted_steps += self.budget.steps - steps;
        self.budget.failed.insert(key, ());
        None
    }
}

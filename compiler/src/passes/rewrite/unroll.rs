//! Unrolls loops whose passes can be counted, within a budget.
//!
//! Each loop is simply tried: its passes are written one after another, and taken back if they grow
//! too large. Inner loops unroll as part of that, and stay unrolled when the outer one gives up.

use super::{Flow, Rewriter, Stage};
use crate::analysis::query::{Map, constant};
use crate::ir::{
    BinaryOp, Expr, ForLoop, Function, FunctionId, Label, Operand, Place, Root, Step, Stmt,
    Variable, visit,
};
use crate::passes::split;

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
/// The same, once this many statements have been read.
const FUNCTION_STEPS: usize = 400_000;
/// How many statements one attempt may read.
const ATTEMPT_STEPS: usize = 200_000;

#[derive(Default)]
pub struct Budget {
    /// Operations written.
    size: usize,
    /// Statements read.
    steps: usize,
    /// The step at which the outermost attempt gives up.
    deadline: Option<usize>,
    /// No loop is tried again after it failed, so nested attempts do not multiply.
    failed: Map<(*const Function, Label), ()>,
    /// The size of each helper that has been called, once a driver has inlined its own calls.
    helper_sizes: Map<FunctionId, usize>,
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
    pub fn charge(&mut self, stmt: &Stmt, helpers: &[Function]) {
        // A driver inlines each call, so copies of calls within copies of calls would multiply.
        if let Some(size) = stmt.callee().map(|callee| self.inlined_size(callee, helpers))
            && size > PLAIN.size
        {
            self.size += size;
        }
        let is_free = match stmt.place() {
            Some(place) => {
                matches!(place.root, Root::Local(_)) && !place.path.iter().any(is_dynamic)
            }
            None => matches!(stmt, Stmt::Break(_) | Stmt::Let(_, Expr::Extract(..))),
        };
        self.size += usize::from(!is_free);
    }

    fn inlined_size(&mut self, helper: FunctionId, helpers: &[Function]) -> usize {
        if let Some(&size) = self.helper_sizes.get(&helper) {
            return size;
        }
        let mut size = 0;
        visit::walk(&helpers[helper.index()].body, &mut |stmt| {
            size += stmt.callee().map_or(1, |callee| self.inlined_size(callee, helpers));
        });
        // No loop is unrolled around a larger one anyway.
        *self.helper_sizes.entry(helper).or_insert(size.min(FOR_REGISTERS.size))
    }

    pub fn may_grow(&self) -> bool {
        self.size < FUNCTION_SIZE && self.steps < FUNCTION_STEPS
    }
}

fn is_dynamic(step: &Step) -> bool {
    matches!(step, Step::Element { index: Operand::Value(_), .. })
}

fn limit(body: &[Stmt], locals: &[Variable]) -> Limit {
    let indexes_local = visit::any(body, &mut |stmt| match stmt.place() {
        Some(Place { root: Root::Local(local), path, .. }) => {
            path.iter().any(is_dynamic) && split::may_fit_registers(&locals[local.index()].ty)
        }
        _ => false,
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
        let step = constant(step)?.max(1);
        let passes = self.passes(start, end, step)?;
        let limit = Some(limit(&header.body, &self.frame.source.locals))
            .filter(|limit| passes <= limit.passes)?;
        self.attempt(header.label, |this| {
            let never_runs = this.binary(BinaryOp::Ge, start, end);
            this.choose(never_runs, header.span, |this| this.leave(header.label), |_| Flow::Next);
            let size = this.budget.size;
            for done in 0..passes {
                // Passes are much alike, so a loop that will not fit shows it early.
                if (this.budget.size - size) * passes > limit.size * done {
                    return None;
                }
                let counter = this.with_number(BinaryOp::Add, start, step * done as i128);
                this.facts.assume_ordered(counter, 1, end);
                this.name(counter, &this.frame.source.values[header.counter.index()]);
                this.frame.values[header.counter.index()] = counter;
                if this.pass(&header.body) == Flow::Left {
                    return Some(Flow::Left);
                }
            }
            Some(Flow::Next)
        })
    }

    /// How often a `For` runs if it runs at all, where that is fixed.
    fn passes(&self, start: Operand, end: Operand, step: i128) -> Option<usize> {
        let distance = match self.facts.definition(end) {
            Some(&Expr::Binary(BinaryOp::Add, from, by))
                if from == start && constant(by) > Some(0) =>
            {
                self.facts.range(by)
            }
            _ => self.facts.range(end).unwrapped(BinaryOp::Sub, self.facts.range(start))?,
        };
        let [fewest, most] =
            [distance.low, distance.high].map(|distance| (distance.max(1) - 1) / step + 1);
        usize::try_from(most).ok().filter(|_| fewest == most)
    }

    /// Succeeds if in every pass a known condition says whether to go on.
    pub(super) fn unroll_loop(&mut self, source: Label, body: &'a [Stmt]) -> Option<Flow> {
        let limit = limit(body, &self.frame.source.locals);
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
        self.budget.failed.insert(key, ());
        None
    }
}

//! Unrolls loops whose passes can be counted, within a budget.
//!
//! Each loop is simply tried: its passes are written one after another, and taken back if they grow
//! too large. Inner loops unroll as part of that, and stay unrolled when the outer one gives up.

use super::{Flow, Rewriter, Stage};
use crate::analysis::query::{Map, constant};
use crate::ir::{
    BinaryOp, Expr, ForLoop, Function, FunctionId, Label, Operand, Place, Root, Scalar, Step, Stmt,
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
/// What a 64-bit division counts for. It is a long routine, and Mesa's time grows with their square.
const LONG_DIVISION: usize = 256;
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
    helper_sizes: Map<FunctionId, InlinedSize>,
}

/// The size of a helper, once a driver has inlined its own calls.
#[derive(Clone, Copy, Default)]
struct InlinedSize {
    all: usize,
    /// The part of it that is 64-bit division.
    divisions: usize,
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
    pub fn charge(&mut self, stmt: &Stmt, within: &Function, helpers: &[Function]) {
        // A driver inlines each call, so copies of calls within copies of calls would multiply.
        if let Some(size) = stmt.callee().map(|callee| self.inlined_size(callee, helpers)) {
            self.size += if size.all > PLAIN.size { size.all } else { size.divisions };
        }
        self.size += division_size(stmt, within);
        let is_free = match stmt.place() {
            Some(place) => {
                matches!(place.root, Root::Local(_)) && !place.path.iter().any(is_dynamic)
            }
            None => matches!(stmt, Stmt::Break(_) | Stmt::Let(_, Expr::Extract(..))),
        };
        self.size += usize::from(!is_free);
    }

    fn inlined_size(&mut self, helper: FunctionId, helpers: &[Function]) -> InlinedSize {
        if let Some(&size) = self.helper_sizes.get(&helper) {
            return size;
        }
        let (function, mut sum) = (&helpers[helper.index()], InlinedSize::default());
        visit::walk(&function.body, &mut |stmt| {
            let divisions = division_size(stmt, function);
            let own = InlinedSize { all: 1 + divisions, divisions };
            let size = stmt.callee().map_or(own, |callee| self.inlined_size(callee, helpers));
            // No loop is unrolled around a larger one anyway.
            sum.all = (sum.all + size.all).min(FOR_REGISTERS.size);
            sum.divisions = (sum.divisions + size.divisions).min(sum.all);
        });
        *self.helper_sizes.entry(helper).or_insert(sum)
    }

    pub fn may_grow(&self) -> bool {
        self.size < FUNCTION_SIZE && self.steps < FUNCTION_STEPS
    }
}

/// What a statement counts for beyond one operation, if it may become a 64-bit division.
fn division_size(stmt: &Stmt, within: &Function) -> usize {
    let &Stmt::Let(_, Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)) = stmt else {
        return 0;
    };
    let is_shift = constant(divisor).is_some_and(|by| by.count_ones() == 1);
    match within.scalar_of(divisor) {
        Some(Scalar::U64) if !is_shift => LONG_DIVISION,
        Some(Scalar::I64) => LONG_DIVISION,
        // Most of these will be narrowed to 32 bits, but which is not known yet.
        Some(Scalar::Usize | Scalar::Isize) if !is_shift => LONG_DIVISION / 8,
        _ => 0,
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

//! Loops that stay loops. In the guarded result every one ends, and no counter wraps.

use super::progress::Progress;
use super::{Flow, Rewriter, Stage};
use crate::analysis::facts::Range;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, ForLoop, Label, LocalId, MathFn, Operand, Scalar, Stmt, Type, Variable, visit,
};
use proc_macro2::Span;

/// What the jumps to one label of the source become.
pub(super) struct Destination {
    source: Label,
    label: Label,
    /// The scope around one pass, if `Continue` is to leave that instead.
    pub pass: Option<Label>,
    /// A way out of it was skipped on a condition that is known.
    pub counted: bool,
    pub progress: Progress,
}

impl<'a> Rewriter<'a> {
    fn enter(&mut self, source: Label) -> Label {
        let label = self.new_label();
        let target = Destination {
            source,
            label,
            pass: None,
            counted: false,
            progress: Progress::default(),
        };
        self.frame.targets.push(target);
        label
    }

    pub(super) fn target(&mut self, source: Label) -> Option<&mut Destination> {
        self.frame.targets.iter_mut().rfind(|target| target.source == source)
    }

    /// Writes what `Break(source)` leaves, as a scope.
    pub(super) fn labelled(
        &mut self,
        source: Label,
        inside: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let label = self.enter(source);
        let flow = self.scope(label, inside);
        self.frame.targets.pop();
        flow
    }

    /// Writes one pass of the innermost loop as a scope, which `Continue` leaves.
    pub(super) fn pass(&mut self, body: &'a [Stmt]) -> Flow {
        let label = self.new_label();
        if let Some(target) = self.frame.targets.last_mut() {
            (target.pass, target.counted) = (Some(label), false);
        }
        self.scope(label, |this| this.walk(body))
    }

    pub(super) fn leave(&mut self, source: Label) -> Flow {
        self.target(source)
            .map(|target| target.label)
            .map_or(Flow::Left, |label| self.jump_out(label))
    }

    pub(super) fn go_round(&mut self, source: Label) -> Flow {
        match self.target(source).map(|target| (target.label, target.pass)) {
            Some((_, Some(pass))) => return self.jump_out(pass),
            Some((label, None)) => {
                self.check_progress(source);
                self.push(Stmt::Continue(label));
            }
            None => {}
        }
        Flow::Left
    }

    pub(super) fn note_skipped(&mut self, arm: &[Stmt]) {
        if let Some(&Stmt::Break(source)) = arm.last()
            && let Some(target) = self.target(source)
        {
            target.counted = true;
        }
    }

    /// Forgets all that a loop may write, and gives the locals among it.
    fn forget_stored(&mut self, body: &[Stmt]) -> Vec<LocalId> {
        let mut stored = query::stored_locals(body);
        stored.iter_mut().for_each(|local| local.0 += self.frame.first_local);
        self.facts.forget(&stored);
        self.changes.note_all();
        stored
    }

    /// WGSL lets threads meet again after a scope, but not after a `continue`.
    fn body(&mut self, body: &'a [Stmt]) -> Flow {
        if visit::any(body, &mut query::is_barrier) { self.pass(body) } else { self.walk(body) }
    }

    pub(super) fn repeat(&mut self, source: Label, body: &'a [Stmt], span: Span) -> Flow {
        if let Some(flow) = self.unroll_loop(source, body) {
            return flow;
        }
        let (stored, label) = (self.forget_stored(body), self.enter(source));
        let mut arm = self.apart(|this| {
            this.start_measures(&stored);
            if this.body(body) == Flow::Next {
                this.check_progress(source);
            }
            Flow::Next
        });
        let ends = self.frame.targets.pop().is_some_and(|target| target.progress.is_certain());
        if ends || self.frame.source.ending_loops.contains(&source) {
            self.out.ending_loops.push(label);
        } else if self.stage == Stage::Guard {
            arm.block.splice(..0, self.bound_passes(label, span));
        }
        self.push(Stmt::Loop { label, body: arm.block, span });
        Flow::Next
    }

    /// Declares a 64-bit count of passes, and gives the statements that leave the loop when it runs
    /// out. No run lasts that long, but a compiler may assume that a loop with no such exit ends.
    fn bound_passes(&mut self, label: Label, span: Span) -> Vec<Stmt> {
        let halves = ["passes_low", "passes_high"].map(|name| {
            let local = self
                .new_local(Variable { name: Some(name.to_owned()), ty: Type::Scalar(Scalar::U32) });
            self.store_local(local, query::integer(Scalar::U32, 0));
            local
        });
        self.facts.forget(&halves);
        self.apart(|this| this.count_pass(&halves, label, span)).block
    }

    fn count_pass(&mut self, digits: &[LocalId], label: Label, span: Span) -> Flow {
        let Some((&digit, higher)) = digits.split_first() else { return self.jump_out(label) };
        let old = self.load_local(digit);
        let new = self.with_number(BinaryOp::Add, old, 1);
        self.store_local(digit, new);
        let carries = self.with_number(BinaryOp::Eq, new, 0);
        self.choose(carries, span, |this| this.count_pass(higher, label, span), |_| Flow::Next)
    }

    pub(super) fn count(&mut self, header: &'a ForLoop) -> Flow {
        let [start, end, step] =
            [header.start, header.end, header.step].map(|bound| self.operand(bound));
        if self.facts.ordered(end, 0, start) {
            return Flow::Next;
        }
        if let Some(flow) = self.unroll_for(header, start, end, step) {
            return flow;
        }
        let step = self.math(MathFn::Max, step, self.number(step, 1));
        let (first, stride) = (self.facts.range(start), self.facts.range(step));
        let zeros = first.zeros.min(stride.zeros);
        let range = Range::new(first.low, self.facts.range(end).high - 1)
            .meet(Range { zeros, ..Range::ANY });
        let may_wrap = range.high + stride.high > Range::of_type(self.scalar(start)).high;
        let passes =
            (self.stage == Stage::Guard && may_wrap).then(|| self.pass_count(start, end, step));

        self.forget_stored(&header.body);
        let variable = &self.frame.source.values[header.counter.index()];
        let label = self.enter(header.label);
        let counter = match passes {
            Some(passes) => self.define(query::temporary(self.out.type_of(passes)), None),
            None => self.define(variable.clone(), None),
        };
        let arm = self.apart(|this| {
            let mut current = Operand::Value(counter);
            if passes.is_some() {
                current = this.cast(current, this.scalar(start));
                current = this.binary(BinaryOp::Mul, current, step);
                current = this.binary(BinaryOp::Add, start, current);
                this.name(current, variable);
            }
            this.facts.narrow(current, range);
            this.facts.assume_ordered(start, 0, current);
            this.facts.assume_ordered(current, 1, end);
            this.frame.values[header.counter.index()] = current;
            this.body(&header.body)
        });
        self.frame.targets.pop();
        let [start, end, step] = match passes {
            Some(passes) => [self.number(passes, 0), passes, self.number(passes, 1)],
            None => [start, end, step],
        };
        let span = header.span;
        self.push(Stmt::For(Box::new(ForLoop {
            label,
            counter,
            start,
            end,
            step,
            body: arm.block,
            span,
        })));
        Flow::Next
    }

    /// How often a `For` runs, as an unsigned number of its width.
    fn pass_count(&mut self, start: Operand, end: Operand, step: Operand) -> Operand {
        let unsigned = match self.scalar(start) {
            Scalar::I8 => Scalar::U8,
            Scalar::I16 => Scalar::U16,
            Scalar::I32 => Scalar::U32,
            Scalar::I64 => Scalar::U64,
            Scalar::Isize => Scalar::Usize,
            unsigned => unsigned,
        };
        let runs = self.binary(BinaryOp::Lt, start, end);
        let distance = self.binary(BinaryOp::Sub, end, start);
        let (distance, step) = (self.cast(distance, unsigned), self.cast(step, unsigned));
        let last = self.with_number(BinaryOp::Sub, distance, 1);
        let last = self.binary(BinaryOp::Div, last, step);
        let passes = self.with_number(BinaryOp::Add, last, 1);
        self.select(runs, passes, self.number(passes, 0))
    }
}

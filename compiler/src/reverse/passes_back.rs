//! Goes back through the passes of a loop, in one of three ways.
//!
//! - A loop that only sums is run again from its start, with each pass reversed at once.
//! - One that writes memory which matters has stored its passes, and they are popped.
//! - Any other is run again from checkpoints. The state before pass `i` is kept for each prefix of
//!   `i`'s bits, so `n` passes take room for `log2(n)` states and the time of `n * log2(n) / 2`.

use super::Reverser;
use super::forward::{Keeping, Passes};
use crate::analysis::query;
use crate::ir::{
    AtomicOp, BinaryOp, Expr, LocalId, MathFn, Operand, Place, Root, Scalar, Step, Stmt, Type,
    visit,
};
use crate::passes::edit::{WORD, word};

impl<'a> Reverser<'a> {
    pub(super) fn back_through(&mut self, passes: Passes<'a>) {
        if self.stores_passes(passes) {
            return self.pop_passes(passes);
        }
        let count = self.pass_count(passes);
        // Its own locals, so that running it again disturbs no loop round it.
        let outer_locals = std::mem::take(&mut self.locals);
        for (input, kept) in self.kept.inputs[&passes.label].clone() {
            let (local, value) = (self.local(input), self.recall(kept));
            self.out.set(local, value);
        }
        let outer_tape = self.tape.take();
        let was_rerunning = std::mem::replace(&mut self.is_rerunning, true);
        if !self.replayed.is_empty() && visit::any(passes.body, &mut query::is_barrier) {
            // Other threads may be restoring memory that only the loop's last barrier kept from it.
            self.out.push(Stmt::Barrier(vec![passes.span]));
        }
        if self.is_sum(passes) {
            self.repeat(passes, |this| this.there_and_back(passes.body));
        } else {
            self.back_from_checkpoints(passes, count);
        }
        (self.locals, self.tape, self.is_rerunning) = (outer_locals, outer_tape, was_rerunning);
    }

    pub(super) fn there_and_back(&mut self, block: &'a [Stmt]) {
        self.forward(block, Keeping::AllButValues);
        self.backward(block);
    }

    /// Whether no slope passes from one pass to another.
    fn is_sum(&self, passes: Passes) -> bool {
        let has_slope = |&local: &LocalId| self.has_slope(Root::Local(local));
        let is_ordered = &mut |stmt: &Stmt| match stmt {
            Stmt::Store { place, .. } | Stmt::AtomicStore { place, .. } => {
                matches!(place.root, Root::Param(_)) && self.has_slope(place.root)
            }
            // The slope of a shared sum grows with each load from it.
            Stmt::Let(_, Expr::Atomic { place, op: AtomicOp::Update(..) }) => {
                self.is_shared(place) && self.has_slope(place.root)
            }
            _ => query::is_barrier(stmt),
        };
        !self.source.loops[&passes.label].ordered.iter().any(has_slope)
            && !visit::any(passes.body, is_ordered)
    }

    fn pop_passes(&mut self, passes: Passes<'a>) {
        let ((top, capacity), count) = (self.kept.tapes[&passes.label], self.pass_count(passes));
        self.count([word(0), count], |this, done| {
            let left = this.out.binary(BinaryOp::Sub, count, done);
            let pass = this.out.binary(BinaryOp::Sub, left, word(1));
            this.set_counter(passes, pass);
            let [_, index] = this.add_to(top, BinaryOp::Sub);
            this.on_tape(index, capacity, |this| {
                this.recall_values(passes.body);
                this.backward(passes.body);
            });
        });
    }

    fn back_from_checkpoints(&mut self, passes: Passes<'a>, count: Operand) {
        let habits = &self.source.loops[&passes.label];
        let depth = 1 + passes.bound().map_or(u32::BITS, |bound| u32::BITS - bound.leading_zeros());
        let mut carried = Vec::new();
        for &local in habits.inputs.intersection(&habits.written) {
            let ty = Type::Array(self.source.body.locals[local.index()].ty.clone().into(), depth);
            carried.push((self.local(local), self.out.local(Some("checkpoints"), ty)));
        }
        self.save_checkpoint(&carried, word(0));
        self.count([word(0), count], |this, done| {
            let left = this.out.binary(BinaryOp::Sub, count, done);
            let pass = this.out.binary(BinaryOp::Sub, left, word(1));
            let shared_prefix = this.out.binary(BinaryOp::And, left, pass);
            let is_first = this.out.binary(BinaryOp::Eq, done, word(0));
            let start = this.select(is_first, word(0), shared_prefix);
            for &(local, checkpoints) in &carried {
                let ty = this.out.function.locals[local.index()].ty.clone();
                let place = this.checkpoint(checkpoints, start);
                let value = this.out.bind(Expr::Load(place), ty);
                this.out.set(local, value);
            }
            this.count([start, pass], |this, earlier| {
                this.set_counter(passes, earlier);
                this.forward(passes.body, Keeping::Nothing);
                let next = this.out.binary(BinaryOp::Add, earlier, word(1));
                this.save_checkpoint(&carried, next);
            });
            this.set_counter(passes, pass);
            this.there_and_back(passes.body);
        });
    }

    /// No later pass that has `pass` as a prefix has as few ones, so none displaces it.
    fn checkpoint(&mut self, checkpoints: LocalId, pass: Operand) -> Place {
        let ones = self.out.bind(Expr::Math(MathFn::CountOnes, vec![pass]), WORD);
        let index = self.out.cast(ones, Scalar::Usize);
        Place { path: vec![Step::Element { index, window: None }], ..self.out.whole(checkpoints) }
    }

    fn save_checkpoint(&mut self, carried: &[(LocalId, LocalId)], pass: Operand) {
        for &(local, checkpoints) in carried {
            let (place, value) = (self.checkpoint(checkpoints, pass), self.out.get(local));
            self.out.push(Stmt::Store { place, value });
        }
    }

    fn set_counter(&mut self, passes: Passes, pass: Operand) {
        let Some(header) = passes.header else { return };
        let pass = self.out.cast(pass, self.source.body.scalar(header.start));
        let advance = self.out.binary(BinaryOp::Mul, pass, self.operand(header.step));
        let counter = self.out.binary(BinaryOp::Add, self.operand(header.start), advance);
        self.values.insert(header.counter, counter);
    }

    /// A `u32`.
    fn pass_count(&mut self, passes: Passes) -> Operand {
        if let Some(counted) = self.recall_for(passes.stmt) {
            return counted;
        } else if let Some(bound) = passes.bound() {
            return word(bound);
        }
        let header = passes.header.expect("a loop with no header has counted its passes");
        let [start, end, step] = [header.start, header.end, header.step].map(|it| self.operand(it));
        let runs = self.out.binary(BinaryOp::Lt, start, end);
        // The distance between two signed numbers may fit only an unsigned one.
        let unsigned = match self.out.function.scalar(start) {
            Scalar::Usize | Scalar::Isize => Scalar::Usize,
            Scalar::U64 | Scalar::I64 => Scalar::U64,
            _ => Scalar::U32,
        };
        let [start, end, step] = [start, end, step].map(|it| self.out.cast(it, unsigned));
        let mut count = self.out.binary(BinaryOp::Sub, end, start);
        if query::constant(step) != Some(1) {
            let one = query::integer(unsigned, 1);
            let last = self.out.binary(BinaryOp::Sub, count, one);
            let steps = self.out.binary(BinaryOp::Div, last, step);
            count = self.out.binary(BinaryOp::Add, steps, one);
        }
        let count = self.out.cast(count, Scalar::U32);
        self.select(runs, count, word(0))
    }
}

//! Counted loops over `usize` and `isize`. The counter that a pass advances is always one word.

use super::ranges::INT;
use super::{Narrower, twin_type};
use crate::analysis::facts::Range;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Block, Expr, ForLoop, Label, MathFn, Operand, Scalar, Stmt, Type, ValueId, visit,
};

/// A loop whose bounds may not fit a word runs in laps of this many passes.
const LAP: i128 = 1 << 31;

impl Narrower<'_> {
    pub(super) fn count(&mut self, header: &ForLoop) {
        let &ForLoop { counter, start, end, step, .. } = header;
        let mut narrowed = ForLoop { body: Vec::new(), ..*header };
        let is_int = |operand| self.ranges.of(operand).within(INT);
        match self.pointer_sized(start) {
            None => {}
            Some(scalar) if self.is_word(end) && self.have_unsigned_order(start, end, scalar) => {
                let most = self.ranges.of(end).high;
                self.ranges.assume(counter, Range::new(0, (most - 1).max(0)));
                narrowed.start = self.saturated(start, most);
                narrowed.end = self.low(end);
                narrowed.step = self.saturated(step, u32::MAX.into());
            }
            Some(Scalar::Isize) if [start, end, step].into_iter().all(is_int) => {
                self.ranges.assume(counter, INT);
                [narrowed.start, narrowed.end, narrowed.step] =
                    [start, end, step].map(|bound| self.word(bound, Scalar::I32));
                narrowed.counter = self.new_counter(Scalar::I32);
            }
            Some(scalar) => return self.count_in_laps(header, twin_type(scalar)),
        }
        let own_counter = narrowed.counter;
        narrowed.body = self.pass(header, |this| {
            if own_counter != counter {
                this.push(Stmt::Let(counter, Expr::Cast(Operand::Value(own_counter))));
            }
        });
        self.push(Stmt::For(Box::new(narrowed)));
    }

    fn new_counter(&mut self, scalar: Scalar) -> ValueId {
        query::add_value(&mut self.values, query::temporary(Type::Scalar(scalar)))
    }

    /// The loop's body, after what `prologue` writes.
    fn pass(&mut self, header: &ForLoop, prologue: impl FnOnce(&mut Self)) -> Block {
        let &ForLoop { counter, start, end, .. } = header;
        self.counted.insert(counter, (start, end));
        self.apart(|this| {
            let (current, facts) = (Operand::Value(counter), &mut this.ranges.facts);
            facts.narrow(current, Range::new(facts.range(start).low, facts.range(end).high - 1));
            facts.assume_ordered(start, 0, current);
            facts.assume_ordered(current, 1, end);
            prologue(this);
            this.walk(&header.body);
        })
    }

    /// Drivers make a loop with a 64-bit counter slower, so there is an outer one for the laps,
    /// which in practice runs once.
    fn count_in_laps(&mut self, header: &ForLoop, wide: Scalar) {
        use BinaryOp::{Add, Div, Lt, Mul, Sub};
        use Scalar::{Bool, U32, U64};
        let long = |number| query::integer(U64, number);
        let [start, end, step] = [header.start, header.end, header.step].map(|it| self.full(it));
        let runs = self.emit(Expr::Binary(Lt, start, end), Bool);
        let [start, end, step] = [start, end, step].map(|it| self.cast(it, U64));
        let mut passes = self.emit(Expr::Binary(Sub, end, start), U64);
        if step != long(1) {
            for (op, operand) in [(Sub, long(1)), (Div, step), (Add, long(1))] {
                passes = self.emit(Expr::Binary(op, passes, operand), U64);
            }
        }
        let passes =
            self.emit(Expr::Select { condition: runs, then: passes, otherwise: long(0) }, U64);

        let (done, pass) = (self.new_counter(U64), self.new_counter(U32));
        let laps = Label(self.next_label);
        self.next_label += 1;
        let lap = self.apart(|this| {
            let left = this.emit(Expr::Binary(Sub, passes, Operand::Value(done)), U64);
            let length = this.emit(Expr::Math(MathFn::Min, vec![left, long(LAP)]), U64);
            let skipped = this.emit(Expr::Binary(Mul, Operand::Value(done), step), U64);
            let first = this.emit(Expr::Binary(Add, start, skipped), U64);
            let [length, low_first, low_step] = [length, first, step].map(|it| this.cast(it, U32));
            let mut body = this.pass(header, |this| {
                let offset = this.emit(Expr::Binary(Mul, Operand::Value(pass), low_step), U32);
                this.push(Stmt::Let(header.counter, Expr::Binary(Add, low_first, offset)));
                let pass = this.cast(Operand::Value(pass), U64);
                let offset = this.emit(Expr::Binary(Mul, pass, step), U64);
                let whole = this.emit(Expr::Binary(Add, first, offset), U64);
                let twin = this.new_twin(header.counter, wide);
                this.push(Stmt::Let(twin, Expr::Cast(whole)));
            });
            visit::walk_mut(&mut body, &mut |stmt| {
                if matches!(stmt, Stmt::Break(label) if *label == header.label) {
                    *stmt = Stmt::Break(laps);
                }
            });
            let [start, step] = [0, 1].map(query::index);
            let inner = ForLoop { counter: pass, start, end: length, step, body, ..*header };
            this.push(Stmt::For(Box::new(inner)));
        });
        self.push(Stmt::For(Box::new(ForLoop {
            label: laps,
            counter: done,
            start: long(0),
            end: passes,
            step: long(LAP),
            body: lap,
            span: header.span,
        })));
    }
}

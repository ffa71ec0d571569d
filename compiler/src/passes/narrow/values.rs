//! Arithmetic on `usize` and `isize`: the low word of each result, and its twin where it needs one.

use super::cells::Cell;
use super::ranges::{INT, WORD, fits_a_word};
use super::{Narrower, twin_type};
use crate::analysis::facts::Range;
use crate::analysis::query::{self, add_value};
use crate::ir::{BinaryOp, Expr, MathFn, Operand, Scalar, Stmt, Type, ValueId, Variable};

/// The counts by which a shift of the low word gives the low word of the shift.
const WORD_SHIFTS: Range = Range::new(0, 31);

impl Narrower<'_> {
    /// The low word of a `usize` or an `isize`. Any other operand stays as it is.
    pub(super) fn low(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Literal(literal) if literal.scalar.is_pointer_sized() => {
                query::integer(Scalar::U32, literal.bits.into())
            }
            _ => operand,
        }
    }

    /// All of a `usize` or an `isize`, as a `u64` or an `i64`. Any other operand stays as it is.
    pub(super) fn full(&mut self, operand: Operand) -> Operand {
        let Some(wide) = self.pointer_sized(operand).map(twin_type) else { return operand };
        let value = match operand {
            Operand::Literal(literal) => return query::integer(wide, literal.bits.into()),
            Operand::Value(value) => value,
        };
        let range = self.ranges.of(operand);
        match self.twins[value.index()] {
            Some(twin) if !fits_a_word(range) => twin,
            _ if range.within(WORD) => self.cast(operand, wide),
            _ => {
                let int = self.cast(operand, Scalar::I32);
                self.cast(int, wide)
            }
        }
    }

    /// The 32-bit type in which all these operands keep their values, as their own type reads them.
    pub(super) fn exact_word(&self, operands: &[Operand]) -> Option<Scalar> {
        let all = |range| operands.iter().all(|&operand| self.ranges.of(operand).within(range));
        if all(WORD) {
            Some(Scalar::U32)
        } else if self.pointer_sized(operands[0]) == Some(Scalar::Isize) && all(INT) {
            Some(Scalar::I32)
        } else {
            None
        }
    }

    pub(super) fn word(&mut self, operand: Operand, ty: Scalar) -> Operand {
        self.cast(self.low(operand), ty)
    }

    /// Defines a `usize` or an `isize` by arithmetic.
    pub(super) fn compute(&mut self, value: ValueId, expr: &Expr, scalar: Scalar) {
        let range = self.ranges.define(value, expr, scalar);
        let low = self.low_word(expr, scalar);
        if low.is_none() || !fits_a_word(range) {
            let mut whole = expr.clone();
            whole.for_each_operand_mut(&mut |operand| *operand = self.full(*operand));
            self.define_twin(value, whole, twin_type(scalar));
        }
        let low = low.or_else(|| Some(self.low_of_twin(expr, self.twins[value.index()]?)));
        self.block.extend(low.map(|low| Stmt::Let(value, low)));
    }

    /// Most launches show that the operands fit a word after all, and then the twin is not needed.
    fn low_of_twin(&mut self, expr: &Expr, twin: Operand) -> Expr {
        let exact = (Expr::Cast(twin), Scalar::U32);
        match *expr {
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b) => {
                self.in_words_if_settled(&[a, b], exact, |this| {
                    Expr::Binary(op, this.low(a), this.low(b))
                })
            }
            Expr::Binary(BinaryOp::Shr, a, count) => {
                self.in_words_if_settled(&[a], exact, |this| {
                    this.shift_word(BinaryOp::Shr, a, count)
                })
            }
            Expr::Math(function, ref args) => self.in_words_if_settled(args, exact, |this| {
                Expr::Math(function, args.iter().map(|&arg| this.low(arg)).collect())
            }),
            _ => exact.0,
        }
    }

    /// The low word shifted, with nothing left of it once the count, taken modulo 64, reaches 32.
    fn shift_word(&mut self, op: BinaryOp, a: Operand, count: Operand) -> Expr {
        let [zero, word] = [0, 32].map(query::index);
        let beyond = self.emit(Expr::Binary(BinaryOp::And, count, word), Scalar::U32);
        let condition = self.emit(Expr::Binary(BinaryOp::Eq, beyond, zero), Scalar::Bool);
        let then = self.emit(Expr::Binary(op, self.low(a), count), Scalar::U32);
        Expr::Select { condition, then, otherwise: zero }
    }

    fn define_twin(&mut self, value: ValueId, whole: Expr, wide: Scalar) -> Operand {
        let twin = self.new_twin(value, wide);
        self.push(Stmt::Let(twin, whole));
        Operand::Value(twin)
    }

    pub(super) fn new_twin(&mut self, value: ValueId, wide: Scalar) -> ValueId {
        let name =
            self.source.values[value.index()].name.as_ref().map(|name| format!("{name}_wide"));
        let twin = add_value(&mut self.values, Variable { name, ty: Type::Scalar(wide) });
        self.twins[value.index()] = Some(Operand::Value(twin));
        twin
    }

    /// The low word of the result, where 32-bit operations can give it.
    fn low_word(&mut self, expr: &Expr, scalar: Scalar) -> Option<Expr> {
        use BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
        let by_less_than_a_word = |count| self.ranges.facts.range(count).within(WORD_SHIFTS);
        match *expr {
            Expr::Binary(op @ (Shl | Shr), a, count) if !by_less_than_a_word(count) => {
                (op == Shl || self.is_word(a)).then(|| self.shift_word(op, a, count))
            }
            Expr::Binary(Shr, a, count) => {
                let ty = self.exact_word(&[a])?;
                let shifted = Expr::Binary(Shr, self.word(a, ty), count);
                Some(self.as_low(shifted, ty))
            }
            Expr::Binary(op @ (Div | Rem), a, b) => {
                // `i32::MIN / -1` wraps, and still has the right low word.
                let ty = self.exact_word(&[a, b])?;
                let result = Expr::Binary(op, self.word(a, ty), self.word(b, ty));
                Some(self.as_low(result, ty))
            }
            Expr::Math(function, ref args) => self.low_extreme(function, args[0], args[1], scalar),
            Expr::Cast(a) | Expr::Bitcast(a) => match self.source.scalar_of(a) {
                Some(from) if from.is_float() => None,
                _ => Some(Expr::Cast(self.low(a))),
            },
            // No high bit of an operand reaches the low bits of these.
            Expr::Binary(Add | Sub | Mul | And | Or | Xor | Shl, ..)
            | Expr::Unary(..)
            | Expr::Select { .. }
            | Expr::Zero
            | Expr::Len(_)
            | Expr::Param(_)
            | Expr::Thread(_) => {
                let mut low = expr.clone();
                low.for_each_operand_mut(&mut |operand| *operand = self.low(*operand));
                Some(low)
            }
            _ => None,
        }
    }

    /// Of `Min` or `Max`.
    fn low_extreme(
        &mut self,
        function: MathFn,
        a: Operand,
        b: Operand,
        scalar: Scalar,
    ) -> Option<Expr> {
        if let Some(ty) = self.exact_word(&[a, b]) {
            let extreme = Expr::Math(function, vec![self.word(a, ty), self.word(b, ty)]);
            return Some(self.as_low(extreme, ty));
        }
        if function != MathFn::Min || !self.have_unsigned_order(a, b, scalar) {
            return None;
        }
        let [wide, bound] = [[a, b], [b, a]].into_iter().find(|it| self.is_word(it[1]))?;
        let wide = self.saturated(wide, self.ranges.of(bound).high);
        Some(Expr::Math(function, vec![wide, self.low(bound)]))
    }

    pub(super) fn is_word(&self, operand: Operand) -> bool {
        self.ranges.of(operand).within(WORD)
    }

    fn as_low(&mut self, expr: Expr, ty: Scalar) -> Expr {
        if ty == Scalar::U32 { expr } else { Expr::Cast(self.emit(expr, ty)) }
    }

    /// A cast from a `usize` or an `isize` to any other type.
    pub(super) fn convert(&mut self, a: Operand, to: Scalar) -> Expr {
        match self.exact_word(&[a]) {
            _ if to.is_integer() && to.bits() <= 32 => Expr::Cast(self.low(a)),
            Some(ty) => Expr::Cast(self.word(a, ty)),
            None => {
                let exact = (Expr::Cast(self.full(a)), to);
                self.in_words_if_settled(&[a], exact, |this| Expr::Cast(this.low(a)))
            }
        }
    }

    /// Defines a `usize` or an `isize` by `fetch`, which reads it from the cell.
    pub(super) fn take(&mut self, value: ValueId, scalar: Scalar, cell: &Cell, fetch: Expr) {
        self.ranges.assume(value, self.cells.range(cell));
        let low = match self.cells.holder(cell, scalar) {
            Scalar::U32 => fetch,
            wide => Expr::Cast(self.define_twin(value, fetch, wide)),
        };
        self.push(Stmt::Let(value, low));
    }

    /// Defines a `usize` or an `isize` as another lane's `sent`, whose words each move by `fetch`.
    pub(super) fn exchange(
        &mut self,
        value: ValueId,
        sent: Operand,
        scalar: Scalar,
        fetch: impl Fn(Operand) -> Expr,
    ) {
        // All lanes come by this point, so what is known here holds for each of them.
        let range = self.ranges.of(sent);
        self.ranges.assume(value, range);
        self.push(Stmt::Let(value, fetch(self.low(sent))));
        if !fits_a_word(range) {
            let (wide, whole, word) = (twin_type(scalar), self.full(sent), query::index(32));
            let high = self.emit(Expr::Binary(BinaryOp::Shr, whole, word), wide);
            let high = self.cast(high, Scalar::U32);
            let high = self.emit(fetch(high), Scalar::U32);
            let [low, high] = [Operand::Value(value), high].map(|half| self.cast(half, wide));
            let high = self.emit(Expr::Binary(BinaryOp::Shl, high, word), wide);
            self.define_twin(value, Expr::Binary(BinaryOp::Or, low, high), wide);
        }
    }

    /// The operand as it is to be put into the cell.
    pub(super) fn give(&mut self, operand: Operand, cell: impl FnOnce() -> Cell) -> Operand {
        let Some(scalar) = self.pointer_sized(operand) else { return operand };
        let cell = cell();
        self.cells.hold(&cell, self.ranges.of(operand));
        match self.cells.holder(&cell, scalar) {
            Scalar::U32 => self.low(operand),
            _ => self.full(operand),
        }
    }
}

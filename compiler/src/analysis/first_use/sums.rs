//! Reads indices and conditions as sums of a thread's coordinates, times numbers that the host knows.
//!
//! Only unsigned integers of at least 32 bits are followed, and only through `+`, `*` and casts. So
//! a sum is the value that the kernel computes whenever it is below 2^32.

use super::origins::{ValueOrigin, ValueOrigins};
use crate::ir::{
    BinaryOp, Expr, ForLoop, Kernel, Operand, ParamId, Scalar, ThreadValue, Type, UnaryOp,
};
use kernelgraph_abi::{Coordinate, HostNumber};

/// Expressions share their parts, so following them costs up to two to the power of this.
const DEPTH_LIMIT: usize = 8;

/// Sorted, so that equal sums compare equal.
pub type IndexSum = Vec<IndexTerm>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexTerm {
    /// With none, the term is the same in every thread.
    pub coordinate: Option<Coordinate>,
    /// Sorted. With none, their product is one.
    pub factors: Vec<HostNumber>,
}

/// The condition `sum < bound`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Below {
    pub sum: IndexSum,
    pub bound: Vec<HostNumber>,
}

pub fn just(coordinate: Coordinate) -> IndexSum {
    vec![IndexTerm { coordinate: Some(coordinate), factors: Vec::new() }]
}

pub struct SumReader<'a> {
    kernel: &'a Kernel,
    pub origins: ValueOrigins<'a>,
}

impl<'a> SumReader<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self { kernel, origins: ValueOrigins::new(&kernel.body) }
    }

    /// For a loop that counts from zero in steps of one, the condition for a pass to be made.
    pub fn enter_loop(&mut self, header: &ForLoop) -> Option<Below> {
        let is = |operand: Operand, bits| operand.as_literal().is_some_and(|it| it.bits == bits);
        if !is(header.start, 0) || !is(header.step, 1) {
            return None;
        }
        self.origins.define_counter(header.counter);
        self.below(Operand::Value(header.counter), header.end)
    }

    pub fn sum(&self, operand: Operand) -> Option<IndexSum> {
        let mut sum = self.sum_within(operand, DEPTH_LIMIT)?;
        sum.iter_mut().for_each(|term| term.factors.sort_unstable());
        sum.sort_unstable();
        Some(sum)
    }

    /// Conditions that together are enough for `condition` to be `wanted`.
    pub fn enough_for(&self, condition: Operand, wanted: bool) -> Option<Vec<Below>> {
        self.enough_within(condition, wanted, DEPTH_LIMIT)
    }

    /// The same for `value < bound`, where the bound may be chosen by a condition, as that of a
    /// view's row is.
    pub fn enough_to_be_below(&self, value: Operand, bound: Operand) -> Option<Vec<Below>> {
        let (mut conditions, bound) = match self.origins.of(bound)? {
            ValueOrigin::Expr(&Expr::Select { condition, then, .. }) => {
                (self.enough_for(condition, true)?, then)
            }
            _ => (Vec::new(), bound),
        };
        conditions.push(self.below(value, bound)?);
        Some(conditions)
    }

    fn enough_within(&self, condition: Operand, wanted: bool, depth: usize) -> Option<Vec<Below>> {
        let depth = depth.checked_sub(1)?;
        let ValueOrigin::Expr(expr) = self.origins.of(condition)? else { return None };
        let below = match (expr, wanted) {
            (&Expr::Unary(UnaryOp::Not, a), _) => return self.enough_within(a, !wanted, depth),
            (&Expr::Binary(BinaryOp::And, a, b), true)
            | (&Expr::Binary(BinaryOp::Or, a, b), false) => {
                let mut both = self.enough_within(a, wanted, depth)?;
                both.extend(self.enough_within(b, wanted, depth)?);
                return Some(both);
            }
            (&Expr::Binary(BinaryOp::Lt, a, b) | &Expr::Binary(BinaryOp::Gt, b, a), true)
            | (&Expr::Binary(BinaryOp::Ge, a, b) | &Expr::Binary(BinaryOp::Le, b, a), false) => {
                self.below(a, b)?
            }
            (&Expr::Binary(BinaryOp::Eq, a, Operand::Literal(zero)), true)
            | (&Expr::Binary(BinaryOp::Ne, a, Operand::Literal(zero)), false)
                if zero.bits == 0 =>
            {
                Below { sum: self.sum(a)?, bound: vec![HostNumber::Constant(1)] }
            }
            _ => return None,
        };
        Some(vec![below])
    }

    fn below(&self, value: Operand, bound: Operand) -> Option<Below> {
        match &self.sum(bound)?[..] {
            [IndexTerm { coordinate: None, factors }] => {
                Some(Below { sum: self.sum(value)?, bound: factors.clone() })
            }
            _ => None,
        }
    }

    fn sum_within(&self, operand: Operand, depth: usize) -> Option<IndexSum> {
        let depth = depth.checked_sub(1)?;
        let scalar = self.kernel.body.scalar_of(operand)?;
        if !matches!(scalar, Scalar::U32 | Scalar::Usize | Scalar::U64) {
            return None;
        }
        let fixed = |factor| Some(vec![IndexTerm { coordinate: None, factors: vec![factor] }]);
        let expr = match self.origins.of(operand)? {
            ValueOrigin::Literal(literal) if literal.bits == 0 => return Some(Vec::new()),
            ValueOrigin::Literal(literal) => {
                return fixed(HostNumber::Constant(literal.bits.try_into().ok()?));
            }
            ValueOrigin::Counter(counter) => return Some(just(Coordinate::Counter(counter.0))),
            ValueOrigin::Part(..) | ValueOrigin::Expr(Expr::Param(_)) => {
                let (param, word) = self.first_word(operand)?;
                let is_one_word = Type::Scalar(scalar).launch_word_count() == 1;
                let number = HostNumber::Word { field: self.kernel.field(param), word };
                return if is_one_word { fixed(number) } else { None };
            }
            ValueOrigin::Expr(expr) => expr,
        };
        match *expr {
            Expr::Thread(ThreadValue::GridSize(axis)) => fixed(HostNumber::GridSize(axis)),
            Expr::Thread(value) => coordinate(value).map(just),
            Expr::Len(param) => fixed(HostNumber::Len { field: self.kernel.field(param) }),
            Expr::Cast(a) => self.sum_within(a, depth),
            Expr::Binary(BinaryOp::Add, a, b) => {
                Some([self.sum_within(a, depth)?, self.sum_within(b, depth)?].concat())
            }
            Expr::Binary(BinaryOp::Mul, a, b) => {
                multiply(self.sum_within(a, depth)?, self.sum_within(b, depth)?)
            }
            _ => None,
        }
    }

    /// The parameter that `operand` is, or is a part of, and where among its words it starts.
    fn first_word(&self, operand: Operand) -> Option<(ParamId, usize)> {
        match self.origins.of(operand)? {
            ValueOrigin::Expr(&Expr::Param(param)) => Some((param, 0)),
            ValueOrigin::Part(whole, index) => {
                let (param, start) = self.first_word(whole)?;
                let before = self.kernel.body.type_of(whole).launch_words_before(index);
                Some((param, start + before))
            }
            _ => None,
        }
    }
}

fn coordinate(value: ThreadValue) -> Option<Coordinate> {
    Some(match value {
        ThreadValue::GlobalIndex => Coordinate::GlobalIndex,
        ThreadValue::GlobalId(axis) => Coordinate::GlobalId(axis),
        ThreadValue::GroupIndex => Coordinate::GroupIndex,
        ThreadValue::GroupId(axis) => Coordinate::GroupId(axis),
        ThreadValue::LocalIndex => Coordinate::LocalIndex,
        ThreadValue::LocalId(axis) => Coordinate::LocalId(axis),
        _ => return None,
    })
}

/// `None` unless one side is a single term that is the same in every thread.
fn multiply(a: IndexSum, b: IndexSum) -> Option<IndexSum> {
    let is_fixed = |sum: &IndexSum| matches!(sum[..], [IndexTerm { coordinate: None, .. }]);
    let (mut sum, scale) = if is_fixed(&b) { (a, b) } else { (b, a) };
    if !is_fixed(&scale) {
        return None;
    }
    sum.iter_mut().for_each(|term| term.factors.extend(&scale[0].factors));
    Some(sum)
}

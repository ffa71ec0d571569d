//! Takes indices apart into a base and a literal offset, and finds the alignment of each base.
//!
//! All of it is arithmetic modulo 2³², as an index's is, so no range or condition is needed.

use crate::analysis::facts::{ALL_ZEROS, low_zeros};
use crate::analysis::query::{self, Map, constant};
use crate::ir::{
    BinaryOp, Expr, Function, Operand, Place, Root, Scalar, Step, Stmt, ValueId, visit,
};

/// A sum of more terms than this is left as one value.
const MOST_TERMS: usize = 8;
/// What is first hoped of a local's low bits; runs need no more.
const HOPED_ZEROS: u32 = 4;
/// After this many rounds, locals that still change are given up on.
const ROUNDS: usize = 8;

type Terms = Vec<(ValueId, u32)>;

/// `offset + Σ value * factor`, with the terms in order.
#[derive(Clone, Default)]
pub struct Sum {
    pub terms: Terms,
    pub offset: u32,
}

impl Sum {
    /// `self + other * factor`.
    fn plus(mut self, other: &Self, factor: u32) -> Self {
        self.offset = self.offset.wrapping_add(other.offset.wrapping_mul(factor));
        for &(value, times) in &other.terms {
            let times = times.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(times),
                Err(at) => self.terms.insert(at, (value, times)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

/// Elements of one array. With equal bases, different offsets are different elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: usize,
    pub offset: u32,
}

pub struct Addresses {
    sums: Vec<Option<Sum>>,
    zeros: Vec<u32>,
    bases: Map<(Root, Vec<Step>, Terms), usize>,
}

impl Addresses {
    pub fn new(function: &Function) -> Self {
        let sums = vec![None; function.values.len()];
        let mut this = Self { sums, zeros: alignments(function), bases: Map::default() };
        let is_word = |operand| {
            function
                .scalar_of(operand)
                .is_some_and(|scalar| scalar.is_integer() && scalar.bits() == 32)
        };
        visit::walk(&function.body, &mut |stmt| match *stmt {
            Stmt::Let(value, Expr::Binary(op, a, b)) if is_word(a) => {
                this.sums[value.index()] =
                    this.combine(op, a, b).filter(|sum| sum.terms.len() <= MOST_TERMS);
            }
            Stmt::Let(value, Expr::Cast(a)) if is_word(a) && is_word(Operand::Value(value)) => {
                this.sums[value.index()] = Some(this.sum(a));
            }
            _ => {}
        });
        this
    }

    fn combine(&self, op: BinaryOp, a: Operand, b: Operand) -> Option<Sum> {
        let times = |factor: i128| Some(Sum::default().plus(&self.sum(a), factor as u32));
        match (op, constant(b)) {
            (BinaryOp::Add, _) => Some(self.sum(a).plus(&self.sum(b), 1)),
            (BinaryOp::Sub, _) => Some(self.sum(a).plus(&self.sum(b), u32::MAX)),
            (BinaryOp::Mul, Some(factor)) => times(factor),
            (BinaryOp::Shl, Some(count)) => times(1 << (count % 32)),
            (BinaryOp::Or, Some(bits)) if bits >> self.zeros_of(a) == 0 => {
                self.combine(BinaryOp::Add, a, b)
            }
            _ => None,
        }
    }

    fn zeros_of(&self, operand: Operand) -> u32 {
        zeros_of(&self.zeros, operand)
    }

    pub fn sum(&self, operand: Operand) -> Sum {
        match operand {
            Operand::Literal(literal) => Sum { terms: Vec::new(), offset: literal.bits as u32 },
            Operand::Value(value) => match self.sums.get(value.index()) {
                Some(Some(sum)) => sum.clone(),
                _ => Sum { terms: vec![(value, 1)], offset: 0 },
            },
        }
    }

    /// The address of a place that ends in an element, and the low zero bits of its base.
    pub fn of(&mut self, place: &Place) -> Option<(Address, u32)> {
        let (last, prefix) = place.path.split_last()?;
        let Step::Element { index, window: None } = *last else {
            return None;
        };
        let Sum { terms, offset } = self.sum(index);
        let zeros = terms
            .iter()
            .map(|&(value, factor)| self.zeros_of(Operand::Value(value)) + factor.trailing_zeros());
        let (zeros, next) = (zeros.min().unwrap_or(ALL_ZEROS), self.bases.len());
        let base = *self.bases.entry((place.root, prefix.to_vec(), terms)).or_insert(next);
        Some((Address { base, offset }, zeros))
    }
}

fn zeros_of(zeros: &[u32], operand: Operand) -> u32 {
    match operand {
        Operand::Value(value) => zeros.get(value.index()).copied().unwrap_or(0),
        Operand::Literal(_) => {
            constant(operand).map_or(0, |value| value.trailing_zeros().min(ALL_ZEROS))
        }
    }
}

/// The low zero bits of every value. A local has those that all its stores agree on.
fn alignments(function: &Function) -> Vec<u32> {
    let mut values = vec![0; function.values.len()];
    let mut locals = vec![HOPED_ZEROS; function.locals.len()];
    let is_integer = |value: ValueId| {
        function.values[value.index()].ty.as_scalar().is_some_and(Scalar::is_integer)
    };
    for round in 1.. {
        let mut changed = false;
        visit::walk(&function.body, &mut |stmt| match (
            stmt,
            stmt.place().and_then(query::whole_local),
        ) {
            (Stmt::Let(value, _), _) if !is_integer(*value) => {}
            (Stmt::Let(value, _), Some(local)) => values[value.index()] = locals[local.index()],
            (Stmt::Let(value, expr), None) => {
                values[value.index()] = low_zeros(expr, &|operand| zeros_of(&values, operand));
            }
            (Stmt::Store { value, .. }, Some(local))
                if zeros_of(&values, *value) < locals[local.index()] =>
            {
                locals[local.index()] = zeros_of(&values, *value);
                changed |= value.as_value().is_none_or(is_integer);
            }
            (Stmt::For(header), _) => {
                values[header.counter.index()] =
                    zeros_of(&values, header.start).min(zeros_of(&values, header.step));
            }
            _ => {}
        });
        if !changed {
            break;
        } else if round == ROUNDS {
            locals.fill(0);
        }
    }
    values
}

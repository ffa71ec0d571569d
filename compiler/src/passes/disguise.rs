//! Hides integer idioms from a driver that would recognise them and then get them wrong.
//!
//! NVIDIA's driver has a second compiler, to which it gives the shaders that have matrices or much
//! 64-bit arithmetic. That one loses the device on a three-way comparison, swaps the bytes of a
//! 16-bit number wrongly, and turns a test of a float's bits back into a comparison that ignores
//! NaN. Adding a run-time zero to one operand breaks each pattern, and changes no value.

use crate::analysis::query::{self, Map, constant};
use crate::ir::{
    BinaryOp, Block, Expr, Function, MathFn, Module, Operand, Scalar, Stmt, Type, Variable, visit,
};

pub fn disguise_idioms(module: &mut Module) {
    let Module { kernel, functions, .. } = module;
    if std::iter::once(&kernel.body).chain(&*functions).any(may_reach_second_compiler) {
        std::iter::once(&mut kernel.body).chain(functions).for_each(disguise_in);
    }
}

fn may_reach_second_compiler(function: &Function) -> bool {
    visit::any(&function.body, &mut |stmt| {
        let is_wide = |value| function.scalar_of(value).is_some_and(|it| it.bits() == 64);
        query::is_matrix_operation(stmt)
            || matches!(*stmt, Stmt::Let(value, _) if is_wide(Operand::Value(value)))
    })
}

fn disguise_in(function: &mut Function) {
    let mut comparisons = Comparisons::default();
    visit::walk(&function.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Binary(op, a, b)) = *stmt
            && op.is_comparison()
        {
            comparisons.add(op, a, b);
        }
    });
    Disguiser { values: &mut function.values, comparisons }.block(&mut function.body);
}

/// One side of a comparison. Constants go by their value, so that neighbours can be looked up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Constant(i128),
    Other(Operand),
}

impl Side {
    fn of(operand: Operand) -> Self {
        constant(operand).map_or(Self::Other(operand), Self::Constant)
    }
}

/// How a function compares each pair of numbers.
#[derive(Default)]
struct Comparisons(Map<(Side, Side), Vec<BinaryOp>>);

impl Comparisons {
    fn add(&mut self, op: BinaryOp, a: Operand, b: Operand) {
        let ops = self.0.entry((Side::of(a), Side::of(b))).or_default();
        if !ops.contains(&op) {
            ops.push(op);
        }
    }

    /// Whether another test of the same numbers could make a three-way comparison with this one.
    fn has_partner(&self, op: BinaryOp, a: Operand, b: Operand) -> bool {
        let (a, b) = (Side::of(a), Side::of(b));
        // To the driver, `x >= 8` is `x > 7`.
        let alike = |side| match side {
            Side::Constant(value) => (value - 2..=value + 2).map(Side::Constant).collect(),
            Side::Other(_) => vec![side],
        };
        let ops_on = |pair| self.0.get(&pair).into_iter().flatten();
        alike(a).into_iter().any(|left| {
            alike(b).into_iter().any(|right| {
                ops_on((left, right)).any(|&other| (left, other, right) != (a, op, b))
                    || ops_on((right, left)).next().is_some()
            })
        })
    }
}

struct Disguiser<'a> {
    values: &'a mut Vec<Variable>,
    comparisons: Comparisons,
}

impl Disguiser<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::Let(value, expr) = &mut stmt {
                self.expr(block, Operand::Value(*value), expr);
            }
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            block.push(stmt);
        }
    }

    /// What the new `expr` needs goes at the end of `block`.
    fn expr(&mut self, block: &mut Block, result: Operand, expr: &mut Expr) {
        use BinaryOp::{Ge, Gt, Le, Lt, Mul, Shl};
        match expr {
            Expr::Binary(op @ (Lt | Le | Gt | Ge), a, b)
                if self.comparisons.has_partner(*op, *a, *b) =>
            {
                // Two tests with the same key would be of the same number again.
                let kind = 2 * u8::from(matches!(op, Gt | Ge)) + u8::from(matches!(op, Le | Ge));
                let bound = constant(*a).or(constant(*b)).unwrap_or(0);
                let key = 1 + 3 * kind + bound.rem_euclid(3) as u8;
                let side = if a.as_value().is_some() { a } else { b };
                *side = self.hide(block, *side, key);
            }
            Expr::Binary(Shl, low_byte, by) if constant(*by) == Some(8) => {
                *low_byte = self.hide(block, *low_byte, 1);
            }
            Expr::Binary(Mul, low_byte, by) | Expr::Binary(Mul, by, low_byte)
                if constant(*by) == Some(256) =>
            {
                *low_byte = self.hide(block, *low_byte, 1);
            }
            &mut Expr::Bitcast(float)
                if self.integer(float).is_none()
                    && let Some(scalar) = self.integer(result) =>
            {
                let bits = self.bind(block, Expr::Bitcast(float), scalar);
                *expr = Expr::Binary(BinaryOp::Add, bits, self.zero(block, scalar, 1));
            }
            _ => {}
        }
    }

    /// The same number, if it is an integer, but as one that the driver knows nothing of.
    fn hide(&mut self, block: &mut Block, number: Operand, key: u8) -> Operand {
        let Some(scalar) = self.integer(number) else { return number };
        let zero = self.zero(block, scalar, key);
        self.bind(block, Expr::Binary(BinaryOp::Add, number, zero), scalar)
    }

    fn zero(&mut self, block: &mut Block, scalar: Scalar, key: u8) -> Operand {
        let fence = Expr::Math(MathFn::Fence(key), vec![query::index(0)]);
        let word = self.bind(block, fence, Scalar::U32);
        if scalar == Scalar::U32 { word } else { self.bind(block, Expr::Cast(word), scalar) }
    }

    fn bind(&mut self, block: &mut Block, expr: Expr, scalar: Scalar) -> Operand {
        query::bind(self.values, block, expr, Type::Scalar(scalar))
    }

    fn integer(&self, operand: Operand) -> Option<Scalar> {
        let value = operand.as_value()?;
        self.values[value.index()].ty.as_scalar().filter(|scalar| scalar.is_integer())
    }
}

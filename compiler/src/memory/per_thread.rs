//! Works out, for each thread of a workgroup, the values that depend only on its place there.
//!
//! It follows 32-bit unsigned integers and `bool`s, on demand, and gives up on anything else and
//! once its fuel is spent. Whatever it does give is exact.

use crate::analysis::query::constant;
use crate::ir::{
    BinaryOp, Expr, Extent, Function, Kernel, MathFn, Operand, Scalar, ThreadValue, UnaryOp,
    ValueId,
};
use std::rc::Rc;

/// How many values it works out in all, each thread's counted apart. That takes a few milliseconds.
const FUEL: usize = 100_000;

/// How many operations deep it follows one value.
const DEPTH: u32 = 32;

/// No device has larger workgroups.
const MOST_THREADS: u32 = 2048;

/// One for each thread, by its local index.
pub type Values = Rc<Vec<u32>>;

#[derive(Clone)]
enum Knowledge<'k> {
    Unknown,
    Defined(&'k Expr),
    Known(Values),
}

pub struct PerThread<'k> {
    function: &'k Function,
    /// `None` if the runtime decides. One thread, of an unknown place, then stands for all.
    sides: Option<[u32; 3]>,
    threads: usize,
    /// One for each of the function's values.
    knowledge: Vec<Knowledge<'k>>,
    fuel: usize,
}

impl<'k> PerThread<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        let sides = match kernel.workgroup {
            [Extent::Fixed(x), Extent::Fixed(y), Extent::Fixed(z)]
                if x.saturating_mul(y).saturating_mul(z) <= MOST_THREADS =>
            {
                Some([x, y, z])
            }
            _ => None,
        };
        let threads = sides.map_or(1, |[x, y, z]| (x * y * z) as usize);
        let knowledge = vec![Knowledge::Unknown; kernel.body.values.len()];
        Self { function: &kernel.body, sides, threads, knowledge, fuel: FUEL }
    }

    pub fn everyone(&self) -> Values {
        Rc::new(vec![1; self.threads])
    }

    /// Those of the `active` threads whose `condition` is as `wanted`, or `None` if there are none.
    pub fn those_with(&self, active: &Values, condition: &Values, wanted: bool) -> Option<Values> {
        let those = zip(active, condition, |is_active, holds| {
            (is_active != 0 && (holds != 0) == wanted).into()
        });
        those.contains(&1).then_some(those)
    }

    /// Notes what a value is from here on. In a loop, that replaces what it was in the last pass.
    pub fn define(&mut self, value: ValueId, expr: &'k Expr) {
        self.knowledge[value.index()] = Knowledge::Defined(expr);
    }

    pub fn set(&mut self, value: ValueId, values: Option<Values>) {
        self.knowledge[value.index()] = values.map_or(Knowledge::Unknown, Knowledge::Known);
    }

    pub fn spend(&mut self, fuel: usize) -> Option<()> {
        self.fuel = self.fuel.checked_sub(fuel)?;
        Some(())
    }

    pub fn combine(&mut self, a: &Values, b: &Values, op: fn(u32, u32) -> u32) -> Option<Values> {
        self.spend(self.threads)?;
        Some(zip(a, b, op))
    }

    pub fn values(&mut self, operand: Operand) -> Option<Values> {
        self.follow(operand, DEPTH)
    }

    fn follow(&mut self, operand: Operand, depth: u32) -> Option<Values> {
        let scalar = self.function.scalar_of(operand)?;
        if !matches!(scalar, Scalar::U32 | Scalar::Bool) {
            return None;
        }
        let Operand::Value(value) = operand else {
            return Some(Rc::new(vec![u32::try_from(constant(operand)?).ok()?; self.threads]));
        };
        match self.knowledge[value.index()].clone() {
            Knowledge::Unknown => None,
            Knowledge::Known(values) => Some(values),
            Knowledge::Defined(expr) => {
                let values = self.evaluate(expr, scalar, depth.checked_sub(1)?);
                self.set(value, values.clone());
                values
            }
        }
    }

    fn evaluate(&mut self, expr: &Expr, result: Scalar, depth: u32) -> Option<Values> {
        let (a, b, op): (_, _, fn(u32, u32) -> u32) = match *expr {
            Expr::Thread(value) => return self.place(value),
            Expr::Cast(a) => return self.follow(a, depth),
            Expr::Select { condition, then, otherwise } => {
                let [holds, then, otherwise] =
                    [condition, then, otherwise].map(|operand| self.follow(operand, depth));
                let holds = holds?;
                let then = self.combine(&holds, &then?, |holds, then| holds * then)?;
                let otherwise = self.combine(&holds, &otherwise?, |holds, it| (1 - holds) * it)?;
                return self.combine(&then, &otherwise, |then, otherwise| then | otherwise);
            }
            Expr::Unary(UnaryOp::Not, a) if result == Scalar::Bool => (a, a, |a, _| a ^ 1),
            Expr::Binary(op, a, b) => (a, b, operation(op)),
            Expr::Math(MathFn::Min, ref args) => (args[0], args[1], u32::min),
            Expr::Math(MathFn::Max, ref args) => (args[0], args[1], u32::max),
            _ => return None,
        };
        let (a, b) = (self.follow(a, depth)?, self.follow(b, depth)?);
        self.combine(&a, &b, op)
    }

    fn place(&self, value: ThreadValue) -> Option<Values> {
        let sides = self.sides?;
        let (below, side) = match value {
            ThreadValue::LocalIndex => (1, u32::MAX),
            ThreadValue::LocalId(axis) => {
                (sides[..axis.into()].iter().product(), sides[usize::from(axis)])
            }
            _ => return None,
        };
        Some(Rc::new((0..self.threads as u32).map(|thread| thread / below % side).collect()))
    }
}

/// With the IR's meaning.
fn operation(op: BinaryOp) -> fn(u32, u32) -> u32 {
    match op {
        BinaryOp::Add => u32::wrapping_add,
        BinaryOp::Sub => u32::wrapping_sub,
        BinaryOp::Mul => u32::wrapping_mul,
        BinaryOp::Div => |a, b| a.checked_div(b).unwrap_or(a),
        BinaryOp::Rem => |a, b| a.checked_rem(b).unwrap_or(0),
        BinaryOp::And => |a, b| a & b,
        BinaryOp::Or => |a, b| a | b,
        BinaryOp::Xor => |a, b| a ^ b,
        BinaryOp::Shl => u32::wrapping_shl,
        BinaryOp::Shr => u32::wrapping_shr,
        BinaryOp::Eq => |a, b| (a == b).into(),
        BinaryOp::Ne => |a, b| (a != b).into(),
        BinaryOp::Lt => |a, b| (a < b).into(),
        BinaryOp::Le => |a, b| (a <= b).into(),
        BinaryOp::Gt => |a, b| (a > b).into(),
        BinaryOp::Ge => |a, b| (a >= b).into(),
    }
}

/// A plain loop, since the macro runs unoptimised.
fn zip(a: &[u32], b: &[u32], op: impl Fn(u32, u32) -> u32) -> Values {
    let mut values = a.to_vec();
    let (slots, mut thread) = (&mut values[..], 0);
    while thread < b.len() {
        slots[thread] = op(a[thread], b[thread]);
        thread += 1;
    }
    Rc::new(values)
}

//! The range of a new value, with what every launch promises of a kernel's inputs.

use super::{Facts, Range};
use crate::ir::{Expr, Extent, Kernel, Scalar, ThreadValue};

/// No device has wider subgroups.
const MOST_LANES: i128 = 128;

impl Facts {
    /// Of an expression that gives an integer or a `bool`.
    pub fn range_of(&mut self, expr: &Expr, scalar: Scalar, kernel: &Kernel) -> Range {
        match *expr {
            Expr::Thread(value) => thread_range(value, kernel),
            Expr::Len(param) => Range::new(0, kernel.params[param.index()].longest().into()),
            // The host refuses to send more than a word.
            Expr::Param(_) if scalar == Scalar::Usize => Range::of_type(Scalar::U32),
            Expr::Param(_) if scalar == Scalar::Isize => Range::of_type(Scalar::I32),
            Expr::Select { condition, then, otherwise } => {
                let then = self.supposing(condition, true, |facts| facts.range(then));
                then.join(self.supposing(condition, false, |facts| facts.range(otherwise)))
            }
            _ => Range::of_expr(expr, scalar, &|operand| self.range(operand)),
        }
    }
}

fn thread_range(value: ThreadValue, kernel: &Kernel) -> Range {
    let most = i128::from(u32::MAX);
    let sides = kernel.workgroup.map(|extent| match extent {
        Extent::Fixed(side) => i128::from(side.max(1)),
        Extent::Spec(_) => most,
    });
    let threads = sides.iter().product::<i128>().min(most);
    match value {
        ThreadValue::LocalIndex | ThreadValue::SubgroupIndex => Range::new(0, threads - 1),
        ThreadValue::LocalId(axis) => Range::new(0, sides[usize::from(axis)] - 1),
        ThreadValue::GlobalIndex | ThreadValue::GlobalId(_) => Range::new(0, most - 1),
        ThreadValue::SubgroupSize => Range::new(1, MOST_LANES),
        ThreadValue::SubgroupLane => Range::new(0, MOST_LANES - 1),
        ThreadValue::SubgroupCount => Range::new(1, threads),
        ThreadValue::GroupIndex | ThreadValue::GroupId(_) => Range::new(0, most),
        ThreadValue::GridSize(_) => Range::new(1, most),
    }
}

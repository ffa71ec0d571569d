//! Keeps a driver from treating floats as real numbers.
//!
//! Drivers cancel, regroup and distribute, and WGSL cannot ask them not to. This pass puts a
//! [`MathFn::Fence`] on each operand through which they could, and changes no value. `origins` finds
//! what a driver can see of each float, and `rules` which of that it could make use of.
//!
//! What a kernel's `#[each]` elements were made from is hidden by the entry point, when maps fuse.

mod identity;
mod origins;
mod rules;
mod sight;

use crate::analysis::query;
use crate::ir::{
    BinaryOp, Block, Expr, Function, MathFn, Module, Operand, Param, Root, Stmt, Type, Variable,
    fold, visit,
};
use origins::Sights;
use rules::{Fences, Rules, SOURCE_KEY};
use sight::Sight;

pub fn fence_floats(module: &mut Module) {
    let Module { kernel, functions, .. } = module;
    let mut arguments: Vec<_> =
        functions.iter().map(|helper| vec![Sight::default(); helper.params.len()]).collect();
    fence_function(&mut kernel.body, &kernel.params, &[], &mut arguments);
    // Callers come first, so that all of a helper's arguments have been seen.
    for (index, helper) in functions.iter_mut().enumerate().rev() {
        let own = std::mem::take(&mut arguments[index]);
        fence_function(helper, &[], &own, &mut arguments);
    }
}

/// `own` is what this function's arguments show. It adds to `arguments` what its calls pass.
fn fence_function(
    function: &mut Function,
    params: &[Param],
    own: &[Sight],
    arguments: &mut [Vec<Sight>],
) {
    let is_float = |value: &Variable| value.ty.has_floats();
    if !function.values.iter().any(is_float) && !visit::any(&function.body, &mut is_call) {
        return;
    }
    visit::walk_mut(&mut function.body, &mut multiply_by_exact_reciprocal);
    let sights = Sights::of(function, params, own);
    let mut rules = Rules::new(&sights);
    visit::walk(&function.body, &mut |stmt| match stmt {
        Stmt::Call { function, args } | Stmt::Let(_, Expr::Call { function, args }) => {
            for (shown, &arg) in arguments[function.index()].iter_mut().zip(args) {
                *shown = *shown | sights.sight(arg).replacing(Sight::LITERALS, Sight::FOLDABLE);
            }
        }
        Stmt::Let(value, expr) => rules.consider(*value, expr),
        _ => {}
    });
    let fences = rules.fences;
    if !fences.operands.is_empty() || fences.hidden_in_value.contains(&true) {
        insert(&mut function.body, &mut function.values, &fences, params.len());
    }
}

fn is_call(stmt: &Stmt) -> bool {
    stmt.callee().is_some()
}

/// An exact division is costly, and one by a power of two need not be one.
fn multiply_by_exact_reciprocal(stmt: &mut Stmt) {
    if let Stmt::Let(_, Expr::Binary(op @ BinaryOp::Div, _, Operand::Literal(divisor))) = stmt
        && let Some(number) = fold::to_float(*divisor)
        && number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
        && (number as f32).is_normal()
        && (number.recip() as f32).is_normal()
        && let Some(reciprocal) = fold::float(divisor.scalar, number.recip())
    {
        (*op, *divisor) = (BinaryOp::Mul, reciprocal);
    }
}

/// `first_local` is the place of the first local among the holders.
fn insert(block: &mut Block, values: &mut Vec<Variable>, fences: &Fences, first_local: usize) {
    for mut stmt in std::mem::take(block) {
        let (keys, hides_literals) = match &stmt {
            Stmt::Let(value, _) => {
                (fences.operands.get(value), fences.hidden_in_value[value.index()])
            }
            Stmt::Store { place, .. } => match place.root {
                Root::Param(param) => (None, fences.hidden_in_holder[param.index()]),
                Root::Local(local) => (None, fences.hidden_in_holder[first_local + local.index()]),
                Root::Table(_) => (None, false),
            },
            _ => (None, false),
        };
        if keys.is_some() || hides_literals {
            let mut keys = keys.into_iter().flatten();
            stmt.for_each_operand_mut(&mut |operand| {
                let (ty, is_hidden) = match *operand {
                    Operand::Literal(literal) => {
                        (Type::Scalar(literal.scalar), hides_literals && literal.scalar.is_float())
                    }
                    Operand::Value(value) => (values[value.index()].ty.clone(), false),
                };
                if let Some(key) =
                    keys.next().copied().flatten().or(is_hidden.then_some(SOURCE_KEY))
                {
                    let fence = Expr::Math(MathFn::Fence(key), vec![*operand]);
                    *operand = query::bind(values, block, fence, ty);
                }
            });
        }
        stmt.blocks_mut().for_each(|inner| insert(inner, values, fences, first_local));
        block.push(stmt);
    }
}

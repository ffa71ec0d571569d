//! Hides integer idioms from a driver that would recognise them and then get them wrong.
//!
//! NVIDIA's driver has a second compiler, to which it gives the shaders that have matrices or much
//! 64-bit arithmetic. That one loses the device on a three-way comparison, swaps the bytes of a
//! 16-bit number wrongly, and turns a test of a float's bits back into a comparison that ignores
//! NaN. Adding a run-time zero to one operand breaks each pattern, and changes no value.

mod partners;

use super::edit::Editor;
use crate::analysis::query::{self, constant};
use crate::ir::{
    BinaryOp, Block, Expr, Function, Module, Operand, Param, ParamKind, Scalar, Stmt, Type,
    ValueId, visit,
};
use partners::{Comparisons, Crossings};
use std::collections::HashSet;

pub fn disguise_idioms(module: &mut Module) {
    let Module { kernel, functions, .. } = module;
    let all: Vec<_> = functions.iter().chain([&kernel.body]).collect();
    if !all.iter().copied().any(may_reach_second_compiler) {
        return;
    }
    let (crossings, params) = (&mut Crossings::of(&all), kernel.params.clone());
    let mut settled_params: Vec<_> =
        functions.iter().map(|helper| vec![true; helper.params.len()]).collect();
    let all: Vec<_> = functions.iter_mut().chain([&mut kernel.body]).collect();
    // Callers come first, so that all of a helper's arguments have been seen.
    for (number, function) in all.into_iter().enumerate().rev() {
        let own = function.params.iter().zip(settled_params.get(number).into_iter().flatten());
        let settled = own.filter_map(|(&param, &is_settled)| is_settled.then_some(param)).collect();
        let comparisons = Comparisons::of(function);
        let (editor, body) = Editor::open(function, kernel.span);
        let (params, settled_params) = (&params[..], &mut settled_params[..]);
        Disguiser { editor, number, comparisons, crossings, params, settled, settled_params }
            .block(body);
    }
}

fn may_reach_second_compiler(function: &Function) -> bool {
    visit::any(&function.body, &mut |stmt| {
        let is_wide = |value| function.scalar_of(value).is_some_and(|it| it.bits() == 64);
        query::is_matrix_operation(stmt)
            || matches!(*stmt, Stmt::Let(value, _) if is_wide(Operand::Value(value)))
    })
}

struct Disguiser<'a> {
    editor: Editor<'a>,
    /// By which `crossings` knows the function.
    number: usize,
    comparisons: Comparisons,
    crossings: &'a mut Crossings,
    params: &'a [Param],
    /// The values that a pipeline fixes. A driver works those out before it looks for any idiom.
    settled: HashSet<ValueId>,
    /// For each helper's parameters, whether every call so far passes such a value.
    settled_params: &'a mut [Vec<bool>],
}

impl Disguiser<'_> {
    fn block(&mut self, block: Block) {
        for mut stmt in block {
            if let Stmt::Call { function, args } | Stmt::Let(_, Expr::Call { function, args }) =
                &stmt
            {
                for (at, &arg) in args.iter().enumerate() {
                    self.settled_params[function.index()][at] &= self.is_known(arg);
                }
            }
            if let Stmt::Let(value, expr) = &mut stmt {
                if self.is_settled(expr) {
                    self.settled.insert(*value);
                } else {
                    self.expr(Operand::Value(*value), expr);
                }
            }
            for inner in stmt.blocks_mut() {
                let outer = std::mem::take(&mut self.editor.function.body);
                self.block(std::mem::take(inner));
                *inner = std::mem::replace(&mut self.editor.function.body, outer);
            }
            self.editor.push(stmt);
        }
    }

    fn is_known(&self, operand: Operand) -> bool {
        operand.as_value().is_none_or(|value| self.settled.contains(&value))
    }

    fn is_settled(&self, expr: &Expr) -> bool {
        let is_known = |it| self.is_known(it);
        match *expr {
            Expr::Param(param) => self.params[param.index()].kind == ParamKind::Spec,
            Expr::Unary(_, a) | Expr::Cast(a) => is_known(a),
            Expr::Binary(_, a, b) => is_known(a) && is_known(b),
            Expr::Math(_, ref args) => args.iter().copied().all(is_known),
            Expr::Select { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().all(is_known)
            }
            _ => false,
        }
    }

    /// Writes what the new `expr` needs.
    fn expr(&mut self, result: Operand, expr: &mut Expr) {
        use BinaryOp::{Ge, Gt, Le, Lt, Mul, Shl};
        match expr {
            Expr::Binary(op @ (Lt | Le | Gt | Ge), a, b)
                if self.comparisons.has_partner(*op, *a, *b)
                    || self.crossings.has_partner(self.number, *a, *b) =>
            {
                // Two tests with the same key would be of the same number again.
                let kind = 2 * u8::from(matches!(op, Gt | Ge)) + u8::from(matches!(op, Le | Ge));
                let bound = constant(*a).or(constant(*b)).unwrap_or(0);
                let key = 1 + 3 * kind + bound.rem_euclid(3) as u8;
                let side = if a.as_value().is_some() { a } else { b };
                *side = self.hide(*side, key);
            }
            Expr::Binary(Shl, low_byte, by) if constant(*by) == Some(8) => {
                *low_byte = self.hide(*low_byte, 1);
            }
            Expr::Binary(Mul, low_byte, by) | Expr::Binary(Mul, by, low_byte)
                if constant(*by) == Some(256) =>
            {
                *low_byte = self.hide(*low_byte, 1);
            }
            &mut Expr::Bitcast(float)
                if self.integer(float).is_none()
                    && let Some(scalar) = self.integer(result) =>
            {
                let bits = self.editor.bind(Expr::Bitcast(float), Type::Scalar(scalar));
                *expr = Expr::Binary(BinaryOp::Add, bits, self.zero(scalar, 1));
            }
            _ => {}
        }
    }

    /// The same number, if it is an integer, but as one that the driver knows nothing of.
    fn hide(&mut self, number: Operand, key: u8) -> Operand {
        let Some(scalar) = self.integer(number) else { return number };
        let zero = self.zero(scalar, key);
        self.editor.binary(BinaryOp::Add, number, zero)
    }

    fn zero(&mut self, scalar: Scalar, key: u8) -> Operand {
        let word = self.editor.fence(query::index(0), key);
        self.editor.cast(word, scalar)
    }

    fn integer(&self, operand: Operand) -> Option<Scalar> {
        operand.as_value()?;
        self.editor.function.scalar_of(operand).filter(|scalar| scalar.is_integer())
    }
}

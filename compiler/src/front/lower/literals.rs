//! Makes a table of each large array that is written out in literals, as if a `const` held it.
//!
//! Each thread would otherwise fill a copy of its own, which drivers take long to compile.

use super::Output;
use super::tables::{COPIED_SCALARS, remove};
use crate::ir::{
    Constant, Expr, Function, Literal, Operand, Place, Root, Stmt, Table, Type, visit,
};
use proc_macro2::Span;

pub fn make_tables(function: &mut Function, output: &mut Output, span: Span) {
    let is_large = |ty: &Type| matches!(ty, Type::Array(..)) && ty.leaf_count() > COPIED_SCALARS;
    let Function { values, locals, body, .. } = function;
    if !values.iter().any(|value| is_large(&value.ty)) {
        return;
    }
    let mut constants: Vec<Option<Constant>> = vec![None; values.len()];
    let (mut is_needed, mut names) = (vec![false; values.len()], vec![None; values.len()]);
    let mut definitions = Vec::new();
    visit::walk(body, &mut |stmt| {
        match stmt {
            Stmt::Let(value, expr) => {
                let ty = &values[value.index()].ty;
                if let Some(constant) = constant(expr, ty, &constants, &output.tables) {
                    constants[value.index()] = Some(constant);
                    return definitions.push((*value, expr.clone()));
                }
            }
            Stmt::Store {
                place: Place { root: Root::Local(local), .. },
                value: Operand::Value(value),
            } => {
                names[value.index()] = locals[local.index()].name.as_deref();
            }
            _ => {}
        }
        stmt.for_each_operand(&mut |operand| note(operand, &mut is_needed));
    });

    // Wholes come before their parts, so that the rows of a table do not become tables too.
    let mut tables = vec![None; values.len()];
    for (value, expr) in definitions.iter().rev() {
        let (at, ty) = (value.index(), &values[value.index()].ty);
        match (expr, &constants[at]) {
            _ if !is_needed[at] => {}
            (Expr::Construct(_), Some(constant)) if is_large(ty) => {
                tables[at] = Some(output.table(names[at].unwrap_or("table"), ty, constant.clone()));
            }
            _ => expr.for_each_operand(&mut |operand| note(operand, &mut is_needed)),
        }
    }
    remove(
        body,
        &|stmt| matches!(stmt, Stmt::Let(value, _) if constants[value.index()].is_some() && !is_needed[value.index()]),
    );
    visit::walk_mut(body, &mut |stmt| {
        if let Stmt::Let(value, expr) = stmt
            && let Some(table) = tables[value.index()]
        {
            *expr = Expr::Load(Place { root: Root::Table(table), path: Vec::new(), span });
        }
    });
}

fn note(operand: &Operand, is_needed: &mut [bool]) {
    if let Operand::Value(value) = operand {
        is_needed[value.index()] = true;
    }
}

/// `known` holds the values that come before it. A long run of one value is cheaper as it is.
fn constant(
    expr: &Expr,
    ty: &Type,
    known: &[Option<Constant>],
    tables: &[Table],
) -> Option<Constant> {
    let of = |operand: &Operand| match *operand {
        Operand::Literal(literal) => Some(Constant::Scalar(literal)),
        Operand::Value(value) => known[value.index()].clone(),
    };
    let is_small = || ty.leaf_count() <= COPIED_SCALARS;
    match expr {
        Expr::Construct(parts) => parts.iter().map(of).collect(),
        Expr::Repeat(part) if is_small() && ty.leaf_count() > 0 => {
            (0..ty.part_count()?).map(|_| of(part)).collect()
        }
        Expr::Zero if is_small() => zero(ty),
        Expr::Load(Place { root: Root::Table(table), path, .. }) if path.is_empty() => {
            Some(tables[table.index()].value.clone())
        }
        _ => None,
    }
}

fn zero(ty: &Type) -> Option<Constant> {
    match *ty {
        Type::Scalar(scalar) => Some(Constant::Scalar(Literal { scalar, bits: 0 })),
        _ => (0..ty.part_count()?).map(|index| zero(ty.part(index)?)).collect(),
    }
}

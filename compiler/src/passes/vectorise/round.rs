//! Gives a kernel a second body for when its sizes are round numbers, as they usually are.
//!
//! A row length that is known only at run time hides the alignment of `x[row * n + j]`. Testing each
//! run is no cure, since the branch makes the thread wait for the load; so the test stands once,
//! around everything, where the runtime can settle it for the whole pipeline.

use super::join;
use crate::analysis::query::{self, Map, bind};
use crate::ir::{
    BinaryOp, Block, Expr, Function, Kernel, Label, Operand, ParamId, ParamKind, Place, ROUND,
    Root, Scalar, Settlement, Stmt, Type, ValueId, visit,
};

/// A kernel with more statements than this is not doubled.
const MOST_STATEMENTS: usize = 8192;
/// How many of a kernel's integers are considered.
const MOST_SIZES: usize = 8;

/// A 32-bit integer that is a parameter, or a part of one.
#[derive(Clone, PartialEq)]
struct Size {
    param: ParamId,
    path: Vec<u32>,
}

/// Vectorises the function as it is and, if that gains runs, also for round sizes.
pub fn join_both_ways(function: &mut Function, kernel: &Kernel) {
    let sources = sources(function);
    let mut sizes = sizes(function, &sources);
    if sizes.is_empty() || visit::size(&function.body) > MOST_STATEMENTS {
        join(function, kernel);
        return;
    }
    let (original, attempt) =
        (function.body.clone(), |body: &Block, function: &mut Function, sizes: &[Size]| {
            function.body = body.clone();
            round_down(&mut function.body, &mut function.values, &|value| {
                sources.get(&value).is_some_and(|source| sizes.contains(source))
            });
            (join(function, kernel), std::mem::take(&mut function.body))
        });
    let (least, general) = attempt(&original, function, &[]);
    let (most, mut round) = attempt(&original, function, &sizes);
    if most <= least {
        function.body = general;
        return;
    }
    // Each size that is asked for in vain makes the better body less likely to run.
    for position in (0..sizes.len()).rev() {
        let size = sizes.remove(position);
        match (!sizes.is_empty()).then(|| attempt(&original, function, &sizes)) {
            Some((gain, body)) if gain == most => round = body,
            _ => sizes.insert(position, size),
        }
    }
    use_fresh_names(&mut round, function);
    let condition = sizes.iter().fold(query::boolean(true), |all, size| {
        let is_round = test(size, function, kernel);
        bind(
            &mut function.values,
            &mut function.body,
            Expr::Binary(BinaryOp::And, all, is_round),
            BOOL,
        )
    });
    function.body.push(Stmt::If { condition, then: round, otherwise: general, span: kernel.span });
}

const BOOL: Type = Type::Scalar(Scalar::Bool);

/// The parameter, or the part of one, that each such value is.
fn sources(function: &Function) -> Map<ValueId, Size> {
    let mut sources: Map<ValueId, Size> = Map::default();
    visit::walk(&function.body, &mut |stmt| match *stmt {
        Stmt::Let(value, Expr::Param(param)) => {
            drop(sources.insert(value, Size { param, path: Vec::new() }))
        }
        Stmt::Let(value, Expr::Extract(Operand::Value(whole), index)) => {
            if let Some(mut part) = sources.get(&whole).cloned() {
                part.path.push(index);
                sources.insert(value, part);
            }
        }
        _ => {}
    });
    sources
}

/// The first few that are 32-bit integers, each once.
fn sizes(function: &Function, sources: &Map<ValueId, Size>) -> Vec<Size> {
    let mut sizes = Vec::new();
    visit::walk(&function.body, &mut |stmt| {
        if let Stmt::Let(value, _) = stmt
            && let Some(scalar) = function.values[value.index()].ty.as_scalar()
            && scalar.is_integer()
            && scalar.bits() == 32
            && let Some(size) = sources.get(value)
            && sizes.len() < MOST_SIZES
            && !sizes.contains(size)
        {
            sizes.push(size.clone());
        }
    });
    sizes
}

/// Clears the low bits of each size, which shows the analyses what the test has found.
fn round_down(
    block: &mut Block,
    values: &mut Vec<crate::ir::Variable>,
    is_size: &impl Fn(ValueId) -> bool,
) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|inner| round_down(inner, values, is_size));
        if let Stmt::Let(value, expr) = &mut stmt
            && let Some(scalar) = values[value.index()].ty.as_scalar()
            && is_size(*value)
        {
            let exact = bind(values, block, expr.clone(), Type::Scalar(scalar));
            *expr = Expr::Binary(BinaryOp::And, exact, query::integer(scalar, -i128::from(ROUND)));
        }
        block.push(stmt);
    }
}

/// Gives a copy of the function's body values, labels and locals of its own, so that both can stand
/// in one function, and each can declare its locals where it needs them.
fn use_fresh_names(body: &mut Block, function: &mut Function) {
    let (values, locals) = (function.values.len() as u32, function.locals.len() as u32);
    function.values.extend_from_within(..);
    function.locals.extend_from_within(..);
    let mut labels = 0;
    visit::walk_mut(body, &mut |stmt| {
        if let Some(label) = label_mut(stmt) {
            labels = labels.max(label.0 + 1);
        }
    });
    let ending = function.ending_loops.iter().filter(|label| label.0 < labels);
    function.ending_loops = ending.flat_map(|&label| [label, Label(label.0 + labels)]).collect();
    visit::walk_mut(body, &mut |stmt| {
        if let Some(label) = label_mut(stmt) {
            label.0 += labels;
        }
        if let Some(Place { root: Root::Local(local), .. }) = stmt.place_mut() {
            local.0 += locals;
        }
        stmt.for_each_operand_mut(&mut |operand| {
            if let Operand::Value(value) = operand {
                value.0 += values;
            }
        });
        match stmt {
            Stmt::Let(value, _) => value.0 += values,
            Stmt::For(header) => header.counter.0 += values,
            _ => {}
        }
    });
}

/// The label that it declares or jumps to.
fn label_mut(stmt: &mut Stmt) -> Option<&mut Label> {
    match stmt {
        Stmt::Scope { label, .. } | Stmt::Loop { label, .. } => Some(label),
        Stmt::Break(label) | Stmt::Continue(label) => Some(label),
        Stmt::For(header) => Some(&mut header.label),
        _ => None,
    }
}

/// Appends a test of whether the size is round.
fn test(size: &Size, function: &mut Function, kernel: &Kernel) -> Operand {
    let param = &kernel.params[size.param.index()];
    let mut emit =
        |expr, ty: &Type| bind(&mut function.values, &mut function.body, expr, ty.clone());
    let (mut value, mut ty) = (emit(Expr::Param(size.param), &param.ty), &param.ty);
    for &index in &size.path {
        ty = ty.part(index).unwrap_or(ty);
        value = emit(Expr::Extract(value, index), ty);
    }
    let number =
        |number: u32| query::integer(ty.as_scalar().expect("a size is a scalar"), number.into());
    let rest = emit(Expr::Binary(BinaryOp::And, value, number(ROUND - 1)), ty);
    let is_round = emit(Expr::Binary(BinaryOp::Eq, rest, number(0)), &BOOL);
    if param.kind == ParamKind::Value && size.path.is_empty() {
        emit(Expr::Settled(Settlement::Round(size.param), is_round), &BOOL)
    } else {
        is_round
    }
}

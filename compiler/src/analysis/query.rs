//! Questions about the IR that several passes ask.

use crate::ir::{
    Access, Expr, Function, Kernel, Label, Literal, LocalId, Operand, ParamKind, Place, Root,
    Scalar, Step, Stmt, Type, ValueId, Variable, visit,
};
use std::hash::BuildHasherDefault;

/// The standard hasher is too slow for a macro that runs unoptimised.
pub type Map<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<rustc_hash::FxHasher>>;

pub fn integer(scalar: Scalar, value: i128) -> Operand {
    Operand::Literal(Literal::integer(scalar, value))
}

/// An index as it is once `usize` has been narrowed.
pub fn index(value: u32) -> Operand {
    integer(Scalar::U32, value.into())
}

pub fn boolean(value: bool) -> Operand {
    Operand::Literal(Literal::bool(value))
}

/// The number that an integer or `bool` literal stands for.
pub fn constant(operand: Operand) -> Option<i128> {
    match operand {
        Operand::Literal(literal) if !literal.scalar.is_float() => Some(literal.to_integer()),
        _ => None,
    }
}

pub fn temporary(ty: Type) -> Variable {
    Variable { name: None, ty }
}

pub fn add_value(values: &mut Vec<Variable>, variable: Variable) -> ValueId {
    values.push(variable);
    ValueId(values.len() as u32 - 1)
}

/// Appends a `Let` of a new temporary.
pub fn bind(values: &mut Vec<Variable>, block: &mut Vec<Stmt>, expr: Expr, ty: Type) -> Operand {
    let value = add_value(values, temporary(ty));
    block.push(Stmt::Let(value, expr));
    Operand::Value(value)
}

/// The local that a place is the whole of.
pub fn whole_local(place: &Place) -> Option<LocalId> {
    match place.root {
        Root::Local(local) if place.path.is_empty() => Some(local),
        _ => None,
    }
}

/// The locals that a block may write, each once.
pub fn stored_locals(block: &[Stmt]) -> Vec<LocalId> {
    let mut locals = Vec::new();
    visit::walk(block, &mut |stmt| {
        if let Stmt::Store { place: Place { root: Root::Local(local), .. }, .. } = stmt {
            locals.push(*local);
        }
    });
    locals.sort_unstable();
    locals.dedup();
    locals
}

/// Whether control never reaches the end of the block. A loop always counts as ending.
pub fn diverges(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::If { then, otherwise, .. }) => diverges(then) && diverges(otherwise),
        last => last.is_some_and(Stmt::is_jump),
    }
}

pub fn is_barrier(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Barrier(_) | Stmt::Let(_, Expr::UniformLoad(..)))
}

pub fn is_matrix_operation(stmt: &Stmt) -> bool {
    matches!(
        stmt,
        Stmt::MatrixStore { .. } | Stmt::Let(_, Expr::MatrixLoad(_) | Expr::MatrixMulAdd { .. })
    )
}

/// Whether its result depends on nothing but its operands and the thread, and it has no effect.
pub fn is_arithmetic(expr: &Expr) -> bool {
    match expr {
        Expr::Zero
        | Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::Overflows(..)
        | Expr::Cast(_)
        | Expr::Bitcast(_)
        | Expr::Math(..)
        | Expr::Select { .. }
        | Expr::Construct(_)
        | Expr::Repeat(_)
        | Expr::Extract(..)
        | Expr::Len(_)
        | Expr::Param(_)
        | Expr::Thread(_)
        | Expr::Settled(..) => true,
        Expr::Load(_)
        | Expr::HasFaulted
        | Expr::Call { .. }
        | Expr::Atomic { .. }
        | Expr::UniformLoad(..)
        | Expr::Subgroup { .. }
        | Expr::TextureLoad(_)
        | Expr::MatrixLoad(_)
        | Expr::MatrixMulAdd { .. } => false,
    }
}

/// Whether nothing can write the memory while the kernel runs.
pub fn is_read_only(root: Root, kernel: &Kernel) -> bool {
    match root {
        Root::Local(_) => false,
        Root::Table(_) => true,
        Root::Param(param) => matches!(
            kernel.params[param.index()].kind,
            ParamKind::Slice(Access::Read) | ParamKind::Single(Access::Read)
        ),
    }
}

/// Whether some statement of the function passes `test`, or calls a helper marked in `earlier`.
pub fn reaches(function: &Function, earlier: &[bool], test: impl Fn(&Stmt) -> bool) -> bool {
    visit::any(&function.body, &mut |stmt| {
        test(stmt) || stmt.callee().is_some_and(|callee| earlier[callee.index()])
    })
}

/// Whether `stmt` is the same `Break` or `Continue` as `jump`.
pub fn is_same_jump(stmt: &Stmt, jump: &Stmt) -> bool {
    match (stmt, jump) {
        (Stmt::Break(a), Stmt::Break(b)) | (Stmt::Continue(a), Stmt::Continue(b)) => a == b,
        _ => false,
    }
}

/// The position of the first statement that holds `jump`, or else the block's length.
pub fn first_jump(block: &[Stmt], jump: &Stmt) -> usize {
    let holds =
        |stmt| visit::any(std::slice::from_ref(stmt), &mut |inner| is_same_jump(inner, jump));
    block.iter().position(holds).unwrap_or(block.len())
}

/// The field or element that a step takes, if that is fixed.
pub fn fixed_step(step: &Step) -> Option<u32> {
    match *step {
        Step::Field(field) => Some(field),
        Step::Element { index, window: None } => constant(index)?.try_into().ok(),
        _ => None,
    }
}

/// The label of a loop or a scope.
pub fn label(stmt: &Stmt) -> Option<Label> {
    match stmt {
        Stmt::Scope { label, .. } | Stmt::Loop { label, .. } => Some(*label),
        Stmt::For(header) => Some(header.label),
        _ => None,
    }
}

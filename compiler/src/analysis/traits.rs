//! Facts about a whole kernel, which decide how it is launched and what each function is passed.

use super::query;
use crate::ir::{
    Expr, Function, Matrix, MatrixRole, Module, ParamKind, Scalar, Settlement, Stmt, ThreadValue,
    Type, visit,
};
use std::collections::BTreeSet;

/// What the entry point works out for a thread, and passes to the functions that use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    GlobalIndex,
    /// The thread's place in the bindings of `#[each]` slots.
    Element,
    LocalIndex,
    GroupIndex,
    GlobalId,
    LocalId,
    GroupId,
    GridSize,
    SubgroupSize,
    SubgroupLane,
    SubgroupIndex,
    SubgroupCount,
}

impl Input {
    pub const ALL: [Self; 12] = [
        Self::GlobalIndex,
        Self::Element,
        Self::LocalIndex,
        Self::GroupIndex,
        Self::GlobalId,
        Self::LocalId,
        Self::GroupId,
        Self::GridSize,
        Self::SubgroupSize,
        Self::SubgroupLane,
        Self::SubgroupIndex,
        Self::SubgroupCount,
    ];

    /// With the axis, if it is a vector.
    pub fn of(value: ThreadValue) -> (Self, Option<u8>) {
        match value {
            ThreadValue::GlobalIndex => (Self::GlobalIndex, None),
            ThreadValue::LocalIndex => (Self::LocalIndex, None),
            ThreadValue::GroupIndex => (Self::GroupIndex, None),
            ThreadValue::GlobalId(axis) => (Self::GlobalId, Some(axis)),
            ThreadValue::LocalId(axis) => (Self::LocalId, Some(axis)),
            ThreadValue::GroupId(axis) => (Self::GroupId, Some(axis)),
            ThreadValue::GridSize(axis) => (Self::GridSize, Some(axis)),
            ThreadValue::SubgroupSize => (Self::SubgroupSize, None),
            ThreadValue::SubgroupLane => (Self::SubgroupLane, None),
            ThreadValue::SubgroupIndex => (Self::SubgroupIndex, None),
            ThreadValue::SubgroupCount => (Self::SubgroupCount, None),
        }
    }
}

/// What a function does, itself or through the helpers that it calls.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub inputs: BTreeSet<Input>,
    pub checks: bool,
    pub prints: bool,
    /// How many loops it has, with its helpers inlined.
    pub loops: usize,
    /// Its threads need their whole workgroup.
    pub cooperates: bool,
    pub subgroups: bool,
    /// The number of statements.
    pub size: usize,
    /// The parameters, by index, that it tests for [`Settlement::Round`].
    pub round_params: BTreeSet<usize>,
    pub matrices: BTreeSet<MatrixUse>,
}

/// A square product that the device must offer. A matrix that is only moved fixes one scalar of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MatrixUse {
    pub side: u32,
    /// The scalar of the left and right matrices.
    pub input: Option<Scalar>,
    /// The scalar of the accumulator.
    pub output: Option<Scalar>,
}

impl MatrixUse {
    /// Adds what it takes to hold a value of `ty`.
    fn note(ty: &Type, uses: &mut BTreeSet<Self>) {
        match ty {
            Type::Scalar(_) | Type::Atomic(_) => {}
            Type::Array(element, _) => Self::note(element, uses),
            Type::Struct(it) => it.fields.iter().for_each(|field| Self::note(&field.ty, uses)),
            &Type::Matrix(Matrix { scalar, side, role }) => {
                uses.insert(match role {
                    MatrixRole::Left | MatrixRole::Right => {
                        Self { side, input: Some(scalar), output: None }
                    }
                    MatrixRole::Accumulator => Self { side, input: None, output: Some(scalar) },
                });
            }
        }
    }

    fn includes(self, other: Self) -> bool {
        self.side == other.side
            && (other.input.is_none() || other.input == self.input)
            && (other.output.is_none() || other.output == self.output)
    }

    /// What it takes to multiply `left` into `sum`.
    fn product(left: &Type, sum: &Type) -> Option<Self> {
        let (Type::Matrix(left), Type::Matrix(sum)) = (left, sum) else { return None };
        Some(Self { side: left.side, input: Some(left.scalar), output: Some(sum.scalar) })
    }
}

/// Each helper's traits, then the kernel's.
pub fn traits(module: &Module) -> (Vec<Traits>, Traits) {
    let mut helpers = Vec::with_capacity(module.functions.len());
    for function in &module.functions {
        helpers.push(function_traits(function, &helpers));
    }
    let mut kernel = function_traits(&module.kernel.body, &helpers);
    kernel.cooperates |= module.kernel.params.iter().any(|param| param.kind == ParamKind::Shared);
    (helpers, kernel)
}

fn function_traits(function: &Function, helpers: &[Traits]) -> Traits {
    let mut traits = Traits::default();
    visit::walk(&function.body, &mut |stmt| {
        traits.size = traits.size.saturating_add(1);
        if let Stmt::Let(value, expr) = stmt {
            let ty = &function.values[value.index()].ty;
            MatrixUse::note(ty, &mut traits.matrices);
            if let &Expr::MatrixMulAdd { a, .. } = expr {
                traits.matrices.extend(MatrixUse::product(&function.type_of(a), ty));
            }
        }
        match stmt {
            Stmt::Let(_, Expr::Settled(Settlement::Round(param), _)) => {
                traits.round_params.insert(param.index());
            }
            Stmt::Let(_, Expr::Thread(value)) => drop(traits.inputs.insert(Input::of(*value).0)),
            Stmt::Check { .. } => traits.checks = true,
            Stmt::Print { .. } => traits.prints = true,
            Stmt::Loop { .. } | Stmt::For(_) => traits.loops = traits.loops.saturating_add(1),
            Stmt::Let(_, Expr::Subgroup { .. }) => traits.subgroups = true,
            _ => traits.cooperates |= is_meeting(stmt),
        }
        if let Some(callee) = stmt.callee().and_then(|callee| helpers.get(callee.index())) {
            traits.inputs.extend(&callee.inputs);
            traits.checks |= callee.checks;
            traits.prints |= callee.prints;
            traits.loops = traits.loops.saturating_add(callee.loops);
            traits.size = traits.size.saturating_add(callee.size);
        }
    });
    // A product says all that its matrices do.
    let all = traits.matrices.clone();
    traits.matrices.retain(|&it| !all.iter().any(|&other| other != it && other.includes(it)));
    traits.subgroups |= traits.inputs.last() >= Some(&Input::SubgroupSize);
    traits.cooperates |= traits.subgroups;
    traits
}

/// Whether threads must reach it together.
fn is_meeting(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Barrier(_) | Stmt::MatrixStore { .. } => true,
        Stmt::Let(_, expr) => match expr {
            Expr::UniformLoad(..)
            | Expr::Subgroup { .. }
            | Expr::MatrixLoad(_)
            | Expr::MatrixMulAdd { .. } => true,
            Expr::Load(_) | Expr::HasFaulted | Expr::Call { .. } | Expr::Atomic { .. } => false,
            Expr::TextureLoad(_) => false,
            // So a new kind of expression is a meeting until it is known not to be.
            other => !query::is_arithmetic(other),
        },
        Stmt::Store { .. }
        | Stmt::AtomicStore { .. }
        | Stmt::TextureStore { .. }
        | Stmt::Call { .. }
        | Stmt::If { .. }
        | Stmt::Scope { .. }
        | Stmt::Loop { .. }
        | Stmt::For(_)
        | Stmt::Break(_)
        | Stmt::Continue(_)
        | Stmt::Return(_)
        | Stmt::Check { .. }
        | Stmt::Print { .. } => false,
    }
}

/// Whether each helper is ever called.
pub fn called(module: &Module) -> Vec<bool> {
    let mut called = vec![false; module.functions.len()];
    let mark = |function: &Function, called: &mut [bool]| {
        visit::walk(&function.body, &mut |stmt| {
            stmt.callee().into_iter().for_each(|callee| called[callee.index()] = true);
        });
    };
    mark(&module.kernel.body, &mut called);
    for (index, function) in module.functions.iter().enumerate().rev() {
        if called[index] {
            mark(function, &mut called);
        }
    }
    called
}

//! Facts about a whole kernel, which decide how it is launched and what each function is passed.

use crate::ir::{Expr, Function, Module, ParamKind, Stmt, ThreadValue, visit};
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

    /// The namer reserves these.
    pub fn name(self) -> &'static str {
        [
            "global_index",
            "element",
            "local_index",
            "group_index",
            "global_id",
            "local_id",
            "group_id",
            "grid_size",
            "subgroup_size",
            "subgroup_lane",
            "subgroup_index",
            "subgroup_count",
        ][self as usize]
    }

    pub fn ty(self) -> &'static str {
        if (Self::GlobalId..=Self::GridSize).contains(&self) { "vec3u" } else { "u32" }
    }
}

/// What a function does, itself or through the helpers that it calls.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub inputs: BTreeSet<Input>,
    pub checks: bool,
    pub prints: bool,
    pub loops: bool,

    /// Its threads need their whole workgroup.
    pub cooperates: bool,
    pub subgroups: bool,
    /// The number of statements.
    pub size: usize,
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
        match stmt {
            Stmt::Let(_, Expr::Thread(value)) => drop(traits.inputs.insert(Input::of(*value).0)),
            Stmt::Check { .. } => traits.checks = true,
            Stmt::Print { .. } => traits.prints = true,
            Stmt::Loop { .. } | Stmt::For(_) => traits.loops = true,
            Stmt::Let(_, Expr::Subgroup { .. }) => traits.subgroups = true,
            _ => traits.cooperates |= is_meeting(stmt),
        }
        if let Some(callee) = stmt.callee().and_then(|callee| helpers.get(callee.index())) {
            traits.inputs.extend(&callee.inputs);
            traits.checks |= callee.checks;
            traits.prints |= callee.prints;
            traits.loops |= callee.loops;
            traits.size = traits.size.saturating_add(callee.size);
        }
    });
    traits.subgroups |= traits.inputs.last() >= Some(&Input::SubgroupSize);
    traits.cooperates |= traits.subgroups;
    traits
}

/// Whether threads must reach it together.
fn is_meeting(stmt: &Stmt) -> bool {
    matches!(
        stmt,
        Stmt::Barrier(_)
            | Stmt::MatrixStore { .. }
            | Stmt::Let(_, Expr::UniformLoad(..) | Expr::MatrixLoad(_) | Expr::MatrixMulAdd { .. })
    )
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

//! Facts about a whole kernel, which decide how it is launched and what each function is passed.

use crate::ir::{
    Access, Expr, Function, Kernel, Label, Module, Operand, ParamId, ParamKind, Place, Root, Step,
    Stmt, ThreadValue, Type, visit,
};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// What a kernel asks of whoever runs it. The CPU twin relies on this too, so it is read from the
/// code as the user wrote it.
#[derive(Clone, Debug)]
pub struct Demands {
    /// No thread of a workgroup may be left out.
    pub whole_workgroups: bool,
    /// For each parameter, whether it is an `#[each]` element that is written whole and not read.
    pub overwrites: Vec<bool>,
}

impl Demands {
    pub fn of(module: &Module) -> Self {
        let params = (0..).map(ParamId).take(module.kernel.params.len());
        Self {
            whole_workgroups: traits(module).1.cooperates,
            overwrites: params.map(|param| overwrites(&module.kernel, param)).collect(),
        }
    }
}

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

/// The barriers that must order buffer memory too, which costs far more than workgroup memory:
/// those with an access to one buffer on each side, one of them a write.
pub fn storage_barriers(kernel: &Kernel) -> HashSet<*const Stmt> {
    let mut barriers = Vec::new();
    // For each buffer, the stretch of statements in which it is touched, and in which it is written.
    let mut stretches = HashMap::<ParamId, [Option<Range<usize>>; 2]>::new();
    let (mut position, mut outermost_loop) = (0, 0..0);
    visit::walk(&kernel.body.body, &mut |stmt| {
        position += 1;
        if position >= outermost_loop.end && matches!(stmt, Stmt::Loop { .. } | Stmt::For(_)) {
            outermost_loop = position..position + visit::size(std::slice::from_ref(stmt));
        }
        if matches!(stmt, Stmt::Barrier(_) | Stmt::Let(_, Expr::UniformLoad(..))) {
            barriers.push((position, std::ptr::from_ref(stmt)));
        }
        let Some(&Place { root: Root::Param(param), .. }) = stmt.place() else { return };
        if matches!(kernel.params[param.index()].kind, ParamKind::Slice(_) | ParamKind::Single(_)) {
            let here = if position < outermost_loop.end {
                outermost_loop.clone()
            } else {
                position..position
            };
            let stretches = stretches.entry(param).or_default();
            for stretch in &mut stretches[..=usize::from(is_write(stmt))] {
                stretch.get_or_insert(here.clone()).end = here.end;
            }
        }
    });
    let is_crossed = |position: usize| {
        stretches.values().any(|stretches| {
            let [Some(touched), Some(written)] = stretches else { return false };
            (written.start..touched.end).contains(&position)
                || (touched.start..written.end).contains(&position)
        })
    };
    barriers.into_iter().filter(|&(position, _)| is_crossed(position)).map(|(_, at)| at).collect()
}

fn is_write(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Atomic { op, .. }) => !matches!(op, crate::ir::AtomicOp::Load),
        Stmt::Let(..) => false,
        _ => true,
    }
}

/// Whether every thread writes the whole of this `#[each]` element before it reads any of it.
pub fn overwrites(kernel: &Kernel, param: ParamId) -> bool {
    let declared = &kernel.params[param.index()];
    if declared.kind != ParamKind::Each(Access::Write) {
        return false;
    }
    let mut flow = Overwrite { param, ty: &declared.ty, breaks: HashMap::new(), failed: false };
    let whole = flow.leaves(&[]).unwrap_or(u128::MAX);
    flow.block(&kernel.body.body, 0) & whole == whole && !flow.failed
}

/// Follows the set of scalars that are surely written. All bits are set where no thread comes.
struct Overwrite<'a> {
    param: ParamId,
    ty: &'a Type,
    breaks: HashMap<Label, u128>,
    failed: bool,
}

impl Overwrite<'_> {
    /// The scalars that `path` surely covers. With too many to count, only the whole is known.
    fn leaves(&self, path: &[Step]) -> Option<u128> {
        if self.ty.leaf_count() >= u128::BITS.into() {
            return path.is_empty().then_some(u128::MAX);
        }
        let (mut ty, mut first) = (self.ty, 0);
        for step in path {
            let index = match *step {
                Step::Field(index) => index,
                Step::Element { index: Operand::Literal(index), window: None } => {
                    u32::try_from(index.bits).ok().filter(|&index| Some(index) < ty.part_count())?
                }
                _ => return None,
            };
            first += match ty {
                Type::Array(element, _) => element.leaf_count() * u64::from(index),
                _ => (0..index).filter_map(|at| ty.part(at)).map(Type::leaf_count).sum(),
            };
            ty = ty.part(index)?;
        }
        Some(((1 << ty.leaf_count()) - 1) << first)
    }

    fn require(&mut self, written: u128, path: &[Step]) {
        let needed = self.leaves(path).or(self.leaves(&[])).unwrap_or(u128::MAX);
        self.failed |= written & needed != needed;
    }

    fn block(&mut self, block: &[Stmt], mut written: u128) -> u128 {
        for stmt in block {
            let place = stmt.place().filter(|place| place.root == Root::Param(self.param));
            match (stmt, place) {
                (Stmt::Store { .. }, Some(place)) => {
                    written |= self.leaves(&place.path).unwrap_or(0)
                }
                (_, Some(place)) => self.require(written, &place.path),
                (Stmt::If { then, otherwise, .. }, _) => {
                    written = self.block(then, written) & self.block(otherwise, written);
                }
                (Stmt::Scope { label, body }, _) => {
                    written = self.block(body, written) & self.breaks.remove(label).unwrap_or(!0);
                }
                (Stmt::Loop { label, body, .. }, _) => {
                    self.block(body, written);
                    written = self.breaks.remove(label).unwrap_or(!0);
                }
                (Stmt::For(header), _) => drop(self.block(&header.body, written)),
                (Stmt::Break(label), _) => *self.breaks.entry(*label).or_insert(!0) &= written,
                (Stmt::Return(_), _) => self.require(written, &[]),
                _ => {}
            }
            if stmt.is_jump() {
                return !0;
            }
        }
        written
    }
}

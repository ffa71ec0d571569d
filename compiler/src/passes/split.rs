//! Replaces a local array or struct by one local for each scalar, where every index into it is a
//! literal. The scalars can then be forwarded, and drivers keep them in registers.

use crate::analysis::query::{self, bind};
use crate::ir::{
    Block, Expr, Function, LocalId, Operand, Place, Root, Stmt, Type, Variable, visit,
};

/// No device has registers for more.
const MOST_LEAVES: u64 = 256;

/// What a local is split into.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Grain {
    /// Scalars, but for arrays of 8- or 16-bit ones, which stay packed in words. That takes fewer
    /// registers, and nothing has to wait for a load in order to unpack it.
    Packed,
    Scalars,
}

impl Grain {
    fn is_leaf(self, ty: &Type) -> bool {
        let is_narrow = |element: &Type| element.as_scalar().is_some() && element.layout().size < 4;
        ty.part_count().is_none()
            || self == Self::Packed && matches!(ty, Type::Array(element, 1..) if is_narrow(element))
    }

    fn count(self, ty: &Type) -> u64 {
        match ty {
            _ if self.is_leaf(ty) => 1,
            Type::Array(element, len) => self.count(element).saturating_mul((*len).into()),
            _ => parts(ty).map(|(_, part)| self.count(part)).fold(0, u64::saturating_add),
        }
    }
}

/// Gives whether it split any.
pub fn split_locals(function: &mut Function) -> bool {
    let chosen = choose(function);
    if chosen.iter().all(Option::is_none) {
        return false;
    }
    let mut first_leaves = vec![None; chosen.len()];
    for (local, grain) in chosen.into_iter().enumerate() {
        let Some(grain) = grain else { continue };
        first_leaves[local] = Some((function.locals.len() as u32, grain));
        let Variable { name, ty } = function.locals[local].clone();
        declare(name, &ty, grain, &mut function.locals);
    }
    let Function { values, locals, body, .. } = function;
    Splitter { values, locals, first_leaves }.block(body);
    true
}

/// The grain of each that is used in parts, and only in fixed parts that exist.
fn choose(function: &Function) -> Vec<Option<Grain>> {
    let mut grains = vec![None; function.locals.len()];
    let mut fixed = vec![true; function.locals.len()];
    visit::walk(&function.body, &mut |stmt| {
        if let Some(place @ Place { root: Root::Local(local), path, .. }) = stmt.place()
            && !path.is_empty()
        {
            let (local, ty) = (local.index(), &function.locals[local.index()].ty);
            let reaches = |&grain: &Grain| locate(place, ty, grain).is_some();
            let grain = [Grain::Packed, Grain::Scalars].into_iter().find(reaches);
            fixed[local] &= grain.is_some();
            if grain > grains[local] {
                grains[local] = grain;
            }
        }
    });
    let may_split = |local: usize| fixed[local] && may_fit_registers(&function.locals[local].ty);
    grains
        .into_iter()
        .enumerate()
        .map(|(local, grain)| grain.filter(|_| may_split(local)))
        .collect()
}

pub fn may_fit_registers(ty: &Type) -> bool {
    weight(ty) <= MOST_LEAVES
}

/// Its leaves, with an empty part counting as one.
fn weight(ty: &Type) -> u64 {
    match ty {
        Type::Array(element, len) => weight(element).saturating_mul((*len).into()).max(1),
        Type::Struct(layout) => {
            layout.fields.iter().map(|field| weight(&field.ty)).fold(0, u64::saturating_add).max(1)
        }
        _ => 1,
    }
}

/// How many leaves precede a fixed place that is not inside one, and its type.
fn locate<'a>(place: &Place, mut ty: &'a Type, grain: Grain) -> Option<(u64, &'a Type)> {
    let mut offset = 0_u64;
    for step in &place.path {
        let exists = |&index: &u32| !grain.is_leaf(ty) && Some(index) < ty.part_count();
        let index = query::fixed_step(step).filter(exists)?;
        offset = offset.saturating_add(match ty {
            Type::Array(element, _) => grain.count(element).saturating_mul(index.into()),
            _ => parts(ty)
                .take(index as usize)
                .map(|(_, part)| grain.count(part))
                .fold(0, u64::saturating_add),
        });
        ty = ty.part(index)?;
    }
    Some((offset, ty))
}

fn parts(ty: &Type) -> impl Iterator<Item = (u32, &Type)> {
    (0..ty.part_count().unwrap_or(0)).filter_map(|index| Some((index, ty.part(index)?)))
}

fn declare(name: Option<String>, ty: &Type, grain: Grain, locals: &mut Vec<Variable>) {
    if grain.is_leaf(ty) {
        return locals.push(Variable { name, ty: ty.clone() });
    }
    for (index, part) in parts(ty) {
        let name = name.as_ref().map(|name| match ty {
            Type::Struct(layout) => format!("{name}_{}", layout.fields[index as usize].name),
            _ => format!("{name}_{index}"),
        });
        declare(name, part, grain, locals);
    }
}

struct Splitter<'a> {
    values: &'a mut Vec<Variable>,
    locals: &'a [Variable],
    /// For each local that is split, where its leaves start among the locals.
    first_leaves: Vec<Option<(u32, Grain)>>,
}

impl<'a> Splitter<'a> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            match (stmt.place().and_then(|place| self.leaves(place)), stmt) {
                (Some((mut next, ty)), Stmt::Let(value, _)) => {
                    let expr = self.load(&mut next, ty, block);
                    block.push(Stmt::Let(value, expr));
                }
                (Some((mut next, ty)), Stmt::Store { value, .. }) => {
                    self.store(&mut next, ty, value, block)
                }
                (_, stmt) => block.push(stmt),
            }
        }
    }

    /// The leaves from a place's first on, and its type.
    fn leaves(&self, place: &Place) -> Option<(Leaves, &'a Type)> {
        let Root::Local(local) = place.root else { return None };
        let (first, grain) = self.first_leaves[local.index()]?;
        let (offset, ty) = locate(place, &self.locals[local.index()].ty, grain)?;
        Some((Leaves { next: first + offset as u32, grain, span: place.span }, ty))
    }

    fn load(&mut self, leaves: &mut Leaves, ty: &Type, block: &mut Block) -> Expr {
        match ty.part_count() {
            _ if leaves.grain.is_leaf(ty) => Expr::Load(leaves.take()),
            Some(0) => Expr::Zero,
            _ => {
                let part = |(_, part): (u32, &Type)| {
                    let expr = self.load(leaves, part, block);
                    bind(self.values, block, expr, part.clone())
                };
                Expr::Construct(parts(ty).map(part).collect())
            }
        }
    }

    fn store(&mut self, leaves: &mut Leaves, ty: &Type, value: Operand, block: &mut Block) {
        if leaves.grain.is_leaf(ty) {
            return block.push(Stmt::Store { place: leaves.take(), value });
        }
        for (index, part) in parts(ty) {
            let value = bind(self.values, block, Expr::Extract(value, index), part.clone());
            self.store(leaves, part, value, block);
        }
    }
}

struct Leaves {
    next: u32,
    grain: Grain,
    span: proc_macro2::Span,
}

impl Leaves {
    fn take(&mut self) -> Place {
        self.next += 1;
        Place { root: Root::Local(LocalId(self.next - 1)), path: Vec::new(), span: self.span }
    }
}

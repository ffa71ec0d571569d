//! Replaces a local array or struct by one local for each scalar, where every index into it is a
//! literal. The scalars can then be forwarded, and drivers keep them in registers.

use super::query::{self, bind};
use crate::ir::{
    Block, Expr, Function, LocalId, Operand, Place, Root, Stmt, Type, Variable, visit,
};

/// No device has registers for more.
const MOST_LEAVES: u64 = 256;

/// Gives whether it split any.
pub fn split_locals(function: &mut Function) -> bool {
    let chosen = choose(function);
    if !chosen.contains(&true) {
        return false;
    }
    let mut first_leaves = vec![None; chosen.len()];
    for local in (0..chosen.len()).filter(|&local| chosen[local]) {
        first_leaves[local] = Some(function.locals.len() as u32);
        let Variable { name, ty } = function.locals[local].clone();
        declare(name, &ty, &mut function.locals);
    }
    let Function { values, locals, body, .. } = function;
    Splitter { values, locals, first_leaves }.block(body);
    true
}

/// Those that are used in parts, and only in fixed parts that exist.
fn choose(function: &Function) -> Vec<bool> {
    let mut in_parts = vec![false; function.locals.len()];
    let mut fixed = vec![true; function.locals.len()];
    visit::walk(&function.body, &mut |stmt| {
        if let Some(place @ Place { root: Root::Local(local), path, .. }) = stmt.place()
            && !path.is_empty()
        {
            in_parts[local.index()] = true;
            fixed[local.index()] &= locate(place, &function.locals[local.index()].ty).is_some();
        }
    });
    let small = function.locals.iter().map(|local| weight(&local.ty) <= MOST_LEAVES);
    small.enumerate().map(|(local, small)| small && in_parts[local] && fixed[local]).collect()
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

/// How many leaves precede a fixed place, and its type.
fn locate<'a>(place: &Place, mut ty: &'a Type) -> Option<(u64, &'a Type)> {
    let mut offset = 0_u64;
    for step in &place.path {
        let index = query::fixed_step(step).filter(|&index| Some(index) < ty.part_count())?;
        offset = offset.saturating_add(match ty {
            Type::Array(element, _) => element.leaf_count().saturating_mul(index.into()),
            _ => parts(ty)
                .take(index as usize)
                .map(|(_, part)| part.leaf_count())
                .fold(0, u64::saturating_add),
        });
        ty = ty.part(index)?;
    }
    Some((offset, ty))
}

fn parts(ty: &Type) -> impl Iterator<Item = (u32, &Type)> {
    (0..ty.part_count().unwrap_or(0)).filter_map(|index| Some((index, ty.part(index)?)))
}

fn declare(name: Option<String>, ty: &Type, locals: &mut Vec<Variable>) {
    if ty.part_count().is_none() {
        return locals.push(Variable { name, ty: ty.clone() });
    }
    for (index, part) in parts(ty) {
        let name = name.as_ref().map(|name| match ty {
            Type::Struct(layout) => format!("{name}_{}", layout.fields[index as usize].name),
            _ => format!("{name}_{index}"),
        });
        declare(name, part, locals);
    }
}

struct Splitter<'a> {
    values: &'a mut Vec<Variable>,
    locals: &'a [Variable],
    /// For each local that is split, where its leaves start among the locals.
    first_leaves: Vec<Option<u32>>,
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
        let first = self.first_leaves[local.index()]?;
        let (offset, ty) = locate(place, &self.locals[local.index()].ty)?;
        Some((Leaves { next: first + offset as u32, span: place.span }, ty))
    }

    fn load(&mut self, leaves: &mut Leaves, ty: &Type, block: &mut Block) -> Expr {
        match ty.part_count() {
            None => Expr::Load(leaves.take()),
            Some(0) => Expr::Zero,
            Some(_) => {
                let part = |(_, part): (u32, &Type)| {
                    let expr = self.load(leaves, part, block);
                    bind(self.values, block, expr, part.clone())
                };
                Expr::Construct(parts(ty).map(part).collect())
            }
        }
    }

    fn store(&mut self, leaves: &mut Leaves, ty: &Type, value: Operand, block: &mut Block) {
        if ty.part_count().is_none() {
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
    span: proc_macro2::Span,
}

impl Leaves {
    fn take(&mut self) -> Place {
        self.next += 1;
        Place { root: Root::Local(LocalId(self.next - 1)), path: Vec::new(), span: self.span }
    }
}

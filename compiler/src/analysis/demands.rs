//! What a kernel asks of whoever runs it: whole workgroups, and the old contents of its slots.
//!
//! The CPU twin relies on the answers too, so they are read from the code as the user wrote it.

use super::traits::traits;
use crate::ir::{
    Access, Expr, Kernel, Label, Module, Operand, ParamId, ParamKind, Root, Step, Stmt,
    TextureType, Type,
};
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub struct Demands {
    /// No thread of a workgroup may be left out.
    pub whole_workgroups: bool,
    /// For each parameter, whether it is an `#[each]` element or texel, written whole and not read.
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

/// Whether every thread writes the whole of this `#[each]` element before it reads any of it.
fn overwrites(kernel: &Kernel, param: ParamId) -> bool {
    let declared = &kernel.params[param.index()];
    let is_own = matches!(
        declared.kind,
        ParamKind::Each(Access::Write)
            | ParamKind::Texture(Access::Write, TextureType { is_each: true, .. })
    );
    if !is_own {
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
                (Stmt::TextureStore { texel, .. }, _) if texel.texture == self.param => {
                    written = !0
                }
                (Stmt::Let(_, Expr::TextureLoad(texel)), _) if texel.texture == self.param => {
                    self.require(written, &[]);
                }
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

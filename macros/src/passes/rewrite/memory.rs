//! Loads and stores: locals are forwarded, constant tables folded, and read-only loads shared.

use super::{Rewriter, Stage};
use crate::ir::{Constant, Expr, LocalId, Operand, Place, Root, Step, Stmt, Type, eval};
use crate::passes::query;

impl Rewriter<'_> {
    fn local_place(&self, local: LocalId) -> Place {
        Place { root: Root::Local(local), path: Vec::new(), span: self.span() }
    }

    pub(super) fn load_local(&mut self, local: LocalId) -> Operand {
        self.facts.content(local).unwrap_or_else(|| {
            let ty = self.out.locals[local.index()].ty.clone();
            let value = self.emit(Expr::Load(self.local_place(local)), ty);
            self.facts.set_content(local, Some(value));
            value
        })
    }

    pub(super) fn store_local(&mut self, local: LocalId, value: Operand) {
        self.facts.set_content(local, Some(value));
        self.push(Stmt::Store { place: self.local_place(local), value });
    }

    pub(super) fn load(&mut self, mut place: Place, ty: Type) -> Operand {
        if let Some(local) = query::whole_local(&place) {
            return self.load_local(local);
        }
        if !self.aim_read(&mut place) {
            return self.pure(Expr::Zero, ty);
        }
        match self.known_part(&place) {
            Some(known) => known,
            None if query::is_read_only(place.root, self.context.kernel) => {
                self.pure(Expr::Load(place), ty)
            }
            None => self.emit(Expr::Load(place), ty),
        }
    }

    /// What a fixed part of a table, or of a local whose whole content is known, holds.
    fn known_part(&mut self, place: &Place) -> Option<Operand> {
        let mut path = place.path.iter().map(query::fixed_step);
        if path.clone().any(|step| step.is_none()) {
            return None;
        }
        match place.root {
            Root::Local(local) => path
                .try_fold(self.facts.content(local)?, |whole, index| self.extract(whole, index?)),
            Root::Table(table) => {
                let table = &self.context.tables[table.index()].value;
                match path
                    .try_fold(table, |whole, index| eval::parts(whole).get(index? as usize))?
                {
                    Constant::Scalar(literal) => Some(self.operand(Operand::Literal(*literal))),
                    Constant::Composite(_) => None,
                }
            }
            Root::Param(_) => None,
        }
    }

    pub(super) fn store(&mut self, place: Place, value: Operand) {
        match (place.root, place.path.last()) {
            (Root::Local(local), None) => self.store_local(local, value),
            (Root::Local(local), _) => {
                self.facts.set_content(local, None);
                self.confine(Stmt::Store { place, value });
            }
            (_, Some(&Step::Run { index, count })) if self.stage == Stage::Guard => {
                self.store_run(place, index, count, value);
            }
            _ => self.confine(Stmt::Store { place, value }),
        }
    }
}

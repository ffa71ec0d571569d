//! Loads and stores: locals are forwarded, constant tables folded, and a load is shared
//! with an earlier one if nothing between them can have changed its memory.

use super::{Rewriter, Stage};
use crate::analysis::query;
use crate::ir::{
    Constant, Expr, Kernel, LocalId, Operand, ParamId, ParamKind, Place, Root, Step, Stmt, Type,
};

/// When each parameter's memory may last have changed, in the order that statements are written.
pub struct Changes {
    now: usize,
    /// `None` for a parameter that is read-only.
    own: Vec<Option<usize>>,
    /// When other threads' writes may last have come into view.
    all: usize,
}

impl Changes {
    pub fn new(kernel: &Kernel) -> Self {
        let roots = (0..).map(|param| Root::Param(ParamId(param))).take(kernel.params.len());
        let own = roots.map(|root| (!query::is_read_only(root, kernel)).then_some(0)).collect();
        Self { now: 0, own, all: 0 }
    }

    pub fn latest(&self, root: Root) -> usize {
        let Root::Param(param) = root else { return 0 };
        self.own[param.index()].map_or(0, |own| own.max(self.all))
    }

    pub fn note(&mut self, stmt: &Stmt) {
        self.now += 1;
        match (stmt, stmt.place().map(|place| place.root)) {
            (Stmt::Let(_, Expr::Load(_) | Expr::MatrixLoad(_)), _) => {}
            (Stmt::Store { .. } | Stmt::MatrixStore { .. }, Some(Root::Param(param))) => {
                self.own[param.index()] = Some(self.now);
            }
            (Stmt::Barrier(_) | Stmt::Let(_, Expr::Subgroup { .. }), _)
            | (_, Some(Root::Param(_))) => self.note_all(),
            _ => {}
        }
    }

    pub fn note_all(&mut self) {
        self.now += 1;
        self.all = self.now;
    }
}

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
            None if self.may_share(place.root) => self.pure(Expr::Load(place), ty),
            None => self.emit(Expr::Load(place), ty),
        }
    }

    /// Two `#[each]` parameters may be the same memory, and locals are followed in other ways.
    fn may_share(&self, root: Root) -> bool {
        match root {
            Root::Local(_) => false,
            Root::Table(_) => true,
            Root::Param(param) => {
                !matches!(self.context.kernel.params[param.index()].kind, ParamKind::Each(_))
            }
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
                match path.try_fold(table, |whole, index| whole.parts().get(index? as usize))? {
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
                self.store_run(place, index, count, value)
            }
            _ => self.confine(Stmt::Store { place, value }),
        }
    }
}

//! Walks a function's statements: its control flow, and the `usize`s that go to and from memory.

use super::cells::{self, Cell};
use super::ranges::INT;
use super::{Narrower, twin_type};
use crate::analysis::query::{self, bind, boolean};
use crate::ir::{
    BinaryOp, Expr, FunctionId, LocalId, Operand, ParamId, ParamKind, Place, Root, Scalar, Step,
    Stmt, Type, ValueId, Variable,
};

impl Narrower<'_> {
    /// A local that may not fit a word keeps its low word too, so that its twin can die.
    pub(super) fn declare_twin_locals(&mut self) {
        for (id, local) in (0..).zip(&self.source.locals) {
            if let Some(scalar) = local.ty.as_scalar().filter(|scalar| scalar.is_pointer_sized())
                && self.cells.holder(&Cell::Local(self.owner, LocalId(id)), scalar) != Scalar::U32
            {
                self.twin_locals[id as usize] =
                    Some(Root::Local(LocalId(self.locals.len() as u32)));
                let name = local.name.as_ref().map(|name| format!("{name}_wide"));
                self.locals.push(Variable { name, ty: Type::Scalar(twin_type(scalar)) });
            }
        }
    }

    /// Gives the function's new parameters.
    pub(super) fn receive_arguments(&mut self) -> Vec<ValueId> {
        let mut params = self.source.params.clone();
        for (position, param) in params.iter_mut().enumerate() {
            let scalar = self.pointer_sized(Operand::Value(*param));
            let Some((scalar, owner)) = scalar.zip(self.owner) else { continue };
            let cell = Cell::Argument(owner, position);
            self.ranges.assume(*param, self.cells.range(&cell));
            if self.cells.holder(&cell, scalar) != Scalar::U32 {
                let twin = self.new_twin(*param, twin_type(scalar));
                self.push(Stmt::Let(*param, Expr::Cast(Operand::Value(twin))));
                *param = twin;
            }
        }
        params
    }

    pub(super) fn walk(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value, ref expr) => self.define(value, expr),
            Stmt::If { condition, ref then, ref otherwise, span } => {
                let [first, second] = [(true, then), (false, otherwise)].map(|(truth, arm)| {
                    self.apart(|this| {
                        this.ranges.facts.assume(condition, truth);
                        this.walk(arm);
                    })
                });
                if query::diverges(then) != query::diverges(otherwise) {
                    self.ranges.facts.assume(condition, query::diverges(otherwise));
                }
                self.push(Stmt::If { condition, then: first, otherwise: second, span });
            }
            Stmt::Scope { label, ref body } => {
                let body = self.apart(|this| this.walk(body));
                self.push(Stmt::Scope { label, body });
            }
            Stmt::Loop { label, ref body, span } => {
                let body = self.apart(|this| this.walk(body));
                self.push(Stmt::Loop { label, body, span });
            }
            Stmt::For(ref header) => self.count(header),
            Stmt::Call { function, ref args } => {
                let args = self.arguments(function, args);
                self.push(Stmt::Call { function, args });
            }
            Stmt::Return(result) => {
                let result = result.zip(self.owner);
                let result =
                    result.map(|(result, owner)| self.give(result, || Cell::Result(owner)));
                self.push(Stmt::Return(result));
            }
            Stmt::Store { .. } | Stmt::AtomicStore { .. } | Stmt::MatrixStore { .. } => {
                self.write(stmt.clone());
            }
            Stmt::Check { .. }
            | Stmt::TextureStore { .. }
            | Stmt::Print { .. }
            | Stmt::Break(_)
            | Stmt::Continue(_)
            | Stmt::Barrier(_) => {
                let mut stmt = stmt.clone();
                stmt.for_each_operand_mut(&mut |operand| *operand = self.full(*operand));
                self.push(stmt);
            }
        }
    }

    fn arguments(&mut self, function: FunctionId, args: &[Operand]) -> Vec<Operand> {
        let args = args.iter().enumerate();
        args.map(|(position, &arg)| self.give(arg, || Cell::Argument(function, position))).collect()
    }

    fn define(&mut self, value: ValueId, source: &Expr) {
        let ty = &self.source.values[value.index()].ty;
        let expr = self.expr(source, ty);
        let scalar = match ty.as_scalar() {
            Some(scalar) if scalar.is_pointer_sized() => scalar,
            Some(scalar) if !scalar.is_float() => {
                self.ranges.define_other(value, source, scalar);
                return self.push(Stmt::Let(value, expr));
            }
            _ => return self.push(Stmt::Let(value, expr)),
        };
        match *source {
            Expr::Load(ref place) if let Some(local) = query::whole_local(place) => {
                self.ranges.assume(value, self.cells.range(&self.cell_at(place)));
                if let Some(root) = self.twin_locals[local.index()] {
                    let twin = self.new_twin(value, twin_type(scalar));
                    self.push(Stmt::Let(twin, Expr::Load(Place { root, ..place.clone() })));
                }
                self.push(Stmt::Let(value, expr));
            }
            Expr::Load(ref place) | Expr::UniformLoad(ref place, _) => {
                self.take(value, scalar, &self.cell_at(place), expr);
            }
            Expr::Extract(whole, index) => {
                self.take(value, scalar, &Cell::part(&self.source.type_of(whole), index), expr);
            }
            Expr::Call { function, .. } => self.take(value, scalar, &Cell::Result(function), expr),
            Expr::Subgroup { op, value: sent, lane, span } => {
                self.exchange(value, sent, scalar, |value| Expr::Subgroup {
                    op,
                    value,
                    lane,
                    span,
                });
            }
            _ => self.compute(value, source, scalar),
        }
    }

    /// The expression with its operands narrowed, unless it is arithmetic that gives a `usize`.
    fn expr(&mut self, source: &Expr, ty: &Type) -> Expr {
        let mut expr = source.clone();
        match expr {
            Expr::Binary(op, a, b)
                if op.is_comparison()
                    && let Some(scalar) = self.pointer_sized(a) =>
            {
                return self.compare(op, a, b, scalar);
            }
            Expr::Overflows(op, a, b) if let Some(scalar) = self.pointer_sized(a) => {
                return self.overflows(op, a, b, scalar);
            }
            Expr::Cast(a) | Expr::Bitcast(a)
                if self.pointer_sized(a).is_some()
                    && let Some(to) = ty.as_scalar().filter(|to| !to.is_pointer_sized()) =>
            {
                let is_cast = matches!(source, Expr::Cast(_)) || to.is_integer();
                return if is_cast { self.convert(a, to) } else { Expr::Bitcast(self.full(a)) };
            }
            Expr::Param(param) if ty.as_scalar().is_none() => return self.parameter(param, ty),
            Expr::Construct(ref mut parts) => {
                for (index, part) in (0..).zip(parts) {
                    *part = self.give(*part, || Cell::part(ty, index));
                }
            }
            Expr::Repeat(ref mut part) => *part = self.give(*part, || Cell::part(ty, 0)),
            Expr::Call { function, ref mut args } => *args = self.arguments(function, args),
            Expr::Load(ref mut place) | Expr::UniformLoad(ref mut place, _) => self.aim(place),
            Expr::MatrixLoad(ref mut tile) => {
                self.aim(&mut tile.first);
                tile.stride = self.low(tile.stride);
            }
            Expr::Atomic { ref mut place, .. } => {
                let bounds = self.greatest_indices(place);
                for (index, most) in indices(place).zip(bounds) {
                    *index = self.saturated(*index, most);
                }
            }
            _ => {}
        }
        expr
    }

    /// A by-value array or struct, widened where its type also holds larger numbers than it can.
    fn parameter(&mut self, param: ParamId, ty: &Type) -> Expr {
        let sent = cells::as_sent(ty);
        if sent == self.cells.value_type(ty) {
            return Expr::Param(param);
        }
        let whole = bind(&mut self.values, &mut self.block, Expr::Param(param), sent);
        self.widened(whole, ty)
    }

    fn widened(&mut self, whole: Operand, ty: &Type) -> Expr {
        let mut parts = Vec::new();
        for index in 0..ty.part_count().unwrap_or(0) {
            let Some(part) = ty.part(index) else { break };
            let (sent, held) =
                (cells::as_sent(part), self.cells.stored_type(&Cell::part(ty, index), part));
            let is_same = sent == held;
            let word = bind(&mut self.values, &mut self.block, Expr::Extract(whole, index), sent);
            parts.push(match part.as_scalar() {
                _ if is_same => word,
                Some(scalar) => {
                    let extends = if scalar.is_signed() { Scalar::I32 } else { Scalar::U32 };
                    let word = self.cast(word, extends);
                    self.cast(word, twin_type(scalar))
                }
                None => {
                    let expr = self.widened(word, part);
                    bind(&mut self.values, &mut self.block, expr, held)
                }
            });
        }
        Expr::Construct(parts)
    }

    /// A read that is out of range may give any value, so the low word of each index will do.
    fn aim(&mut self, place: &mut Place) {
        for index in indices(place) {
            *index = self.saturated_float(*index).unwrap_or_else(|| self.low(*index));
        }
    }

    /// Writes a store of any kind, so that an index which passes a word does not wrap into range.
    fn write(&mut self, mut stmt: Stmt) {
        let mut tests = Vec::new();
        match &mut stmt {
            Stmt::Store { place, value } if self.pointer_sized(*value).is_some() => {
                let (source, cell) = (*value, self.cell_at(place));
                *value = self.give(source, || cell);
                if let Some(local) = query::whole_local(place) {
                    if let Some(root) = self.twin_locals[local.index()] {
                        self.push(Stmt::Store {
                            place: Place { root, ..place.clone() },
                            value: *value,
                        });
                    }
                    *value = self.low(source);
                }
            }
            Stmt::MatrixStore { tile, .. } => {
                let (test, stride) = self.stand_in(tile.stride, INT.high);
                tile.stride = stride;
                tests.push(test);
            }
            _ => {}
        }
        let Some(place) = stmt.place_mut() else { return };
        let (span, bounds) = (place.span, self.greatest_indices(place));
        for (index, most) in indices(place).zip(bounds) {
            let test;
            (test, *index) = self.stand_in(*index, most);
            tests.push(test);
        }
        tests.retain(|&test| test != boolean(true));
        let all = tests
            .into_iter()
            .reduce(|a, b| self.emit(Expr::Binary(BinaryOp::And, a, b), Scalar::Bool));
        self.push(match all {
            Some(condition) => {
                Stmt::If { condition, then: vec![stmt], otherwise: Vec::new(), span }
            }
            None => stmt,
        });
    }

    /// The type of a root; for a slice, that of the longest one that a device can bind.
    fn root_type(&self, root: Root) -> Type {
        match root {
            Root::Local(local) => self.source.locals[local.index()].ty.clone(),
            Root::Table(table) => self.module.tables[table.index()].ty.clone(),
            Root::Param(param) => {
                let param = &self.module.kernel.params[param.index()];
                match param.kind {
                    ParamKind::Slice(_) => Type::Array(param.ty.clone().into(), param.longest()),
                    _ => param.ty.clone(),
                }
            }
        }
    }

    /// Each step of the place, with the type that it is taken in.
    fn steps(&self, place: &Place) -> Vec<(Type, u32)> {
        let (mut ty, mut steps) = (self.root_type(place.root), Vec::new());
        for step in &place.path {
            let index = if let Step::Field(field) = *step { field } else { 0 };
            let part = ty.part(index).expect("a step is taken in an array or a struct").clone();
            steps.push((std::mem::replace(&mut ty, part), index));
        }
        steps
    }

    fn greatest_indices(&self, place: &Place) -> Vec<i128> {
        let greatest = |(whole, _)| match whole {
            Type::Array(_, len) => Some(len.saturating_sub(1).into()),
            _ => None,
        };
        self.steps(place).into_iter().filter_map(greatest).collect()
    }

    /// Of a place that holds a `usize` or an `isize`.
    fn cell_at(&self, place: &Place) -> Cell {
        match (self.steps(place).last(), place.root) {
            (Some((whole, index)), _) => Cell::part(whole, *index),
            (None, Root::Local(local)) => Cell::Local(self.owner, local),
            (None, Root::Param(param)) => Cell::Shared(param),
            (None, Root::Table(_)) => unreachable!("a table is an array"),
        }
    }
}

/// The windows are open by now.
fn indices(place: &mut Place) -> impl Iterator<Item = &mut Operand> {
    place.path.iter_mut().filter_map(|step| match step {
        Step::Element { index, .. } | Step::Run { index, .. } => Some(index),
        Step::Field(_) => None,
    })
}

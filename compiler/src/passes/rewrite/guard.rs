//! Spells out what the IR promises of stray indices, zero divisors and long shifts.
//!
//! Each guard is built from ordinary operations, so one that is proved needless folds away. Windows
//! are opened in every stage; everything else waits for [`Stage::Guard`]. Memory safety rests on the
//! length of each array and slot alone, never on a window.

use super::{Flow, Rewriter, Stage};
use crate::analysis::facts::Range;
use crate::analysis::query::{self, constant};
use crate::ir::{
    AtomicOp, BinaryOp, Expr, MathFn, Operand, ParamKind, Place, Root, Step, Stmt, Tile, Type,
};

/// How many operations deep a run's index is taken apart.
const SUM_DEPTH: u32 = 4;

impl Rewriter<'_> {
    /// A right operand that gives the same result, and for which no device's result is undefined.
    pub(super) fn safe_operand(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let scalar = self.scalar(a);
        match op {
            _ if b.as_literal().is_some() || !scalar.is_integer() => b,
            BinaryOp::Shl | BinaryOp::Shr => {
                self.with_number(BinaryOp::And, b, i128::from(scalar.bits()) - 1)
            }
            BinaryOp::Div | BinaryOp::Rem if scalar.is_unsigned() => {
                self.math(MathFn::Max, b, self.number(b, 1))
            }
            BinaryOp::Div | BinaryOp::Rem => {
                let by_zero = self.with_number(BinaryOp::Eq, b, 0);
                let least = self.with_number(BinaryOp::Eq, a, Range::of_type(scalar).low);
                let negates = self.with_number(BinaryOp::Eq, b, -1);
                let overflows = self.binary(BinaryOp::And, least, negates);
                let undefined = self.binary(BinaryOp::Or, by_zero, overflows);
                self.select(undefined, self.number(b, 1), b)
            }
            _ => b,
        }
    }

    /// For each step, the length of the array or slice that it indexes; then the place's type.
    fn lengths(&mut self, place: &Place) -> (Vec<Operand>, Type) {
        let mut lengths = Vec::with_capacity(place.path.len());
        let mut ty = match place.root {
            Root::Local(local) => self.out.locals[local.index()].ty.clone(),
            Root::Table(table) => self.context.tables[table.index()].ty.clone(),
            Root::Param(id) => {
                let param = &self.context.kernel.params[id.index()];
                if let ParamKind::Slice(_) = param.kind {
                    lengths.push(self.pure(Expr::Len(id), self.out.type_of(self.index(0))));
                }
                param.ty.clone()
            }
        };
        for step in place.path.iter().skip(lengths.len()) {
            lengths.push(self.index(ty.part_count().unwrap_or(0)));
            let field = if let Step::Field(field) = step { *field } else { 0 };
            ty = ty.part(field).unwrap_or(&ty).clone();
        }
        (lengths, ty)
    }

    /// Makes the place one that is safe to read; false if it lies in an array with no elements.
    pub(super) fn aim_read(&mut self, place: &mut Place) -> bool {
        for step in &mut place.path {
            if let Step::Element { index, window } = step
                && let Some(window) = window.take()
            {
                *index = self.binary(BinaryOp::Add, window.start, *index);
            }
        }
        if self.stage != Stage::Guard {
            return true;
        }
        let (lengths, _) = self.lengths(place);
        for (step, len) in place.path.iter_mut().zip(lengths) {
            let (index, count) = match step {
                Step::Field(_) => continue,
                _ if constant(len) == Some(0) => return false,
                Step::Element { index, .. } => (index, 1),
                Step::Run { index, count } => (index, *count),
            };
            let whole = self.with_number(BinaryOp::Div, len, count.into());
            let is_proved = self.distribute_run(index, count, whole);
            self.facts.refresh(*index);
            if !is_proved && !self.facts.ordered(*index, 1, whole) {
                let len = self.math(MathFn::Max, len, self.index(1));
                let last = self.with_number(BinaryOp::Sub, len, 1);
                let last = self.with_number(BinaryOp::Div, last, count.into());
                *index = self.math(MathFn::Min, *index, last);
            }
        }
        true
    }

    /// Gives whether the index is a run's and is proved to be below `runs`. That is asked first,
    /// since a condition speaks of the elements' indices, which distributing hides.
    fn distribute_run(&mut self, index: &mut Operand, count: u32, runs: Operand) -> bool {
        let is_proved = count > 1 && self.facts.ordered(*index, 1, runs);
        *index = self.distributed(*index, count, SUM_DEPTH);
        is_proved
    }

    /// A run's index `(4 * i + 64) / 4` as `i + 16`, so that drivers see which runs share a base.
    fn distributed(&mut self, index: Operand, count: u32, depth: u32) -> Operand {
        use BinaryOp::{Add, Div, Mul};
        let Some(&Expr::Binary(Div, sum, by)) = self.facts.definition(index) else { return index };
        let Some(&Expr::Binary(op, a, b)) = self.facts.definition(sum) else { return index };
        let divides = |operand| self.facts.range(operand).zeros >= count.trailing_zeros();
        if depth == 0 || by != self.index(count) || !divides(b) || !self.never_overflows(op, a, b) {
            return index;
        }
        let part = |this: &mut Self, operand| {
            let quotient = this.binary(Div, operand, by);
            this.distributed(quotient, count, depth - 1)
        };
        let (a, b) = match op {
            Add => (part(self, a), part(self, b)),
            Mul => (a, part(self, b)),
            _ => return index,
        };
        self.binary(op, a, b)
    }

    /// Whether the `extent` elements from `index` on all lie below `len`.
    fn fits(&mut self, index: Operand, extent: Operand, len: Operand) -> Operand {
        self.facts.refresh(index);
        if constant(extent) == Some(1) {
            return self.binary(BinaryOp::Lt, index, len);
        }
        // No length is so great, and naga would refuse such an index even in dead code.
        if self.facts.range(index).low + self.facts.range(extent).low > u32::MAX.into() {
            return query::boolean(false);
        }
        if self.facts.range(index).high + self.facts.range(extent).high - 1 <= u32::MAX.into() {
            let reach = self.with_number(BinaryOp::Sub, extent, 1);
            let last = self.binary(BinaryOp::Add, index, reach);
            return self.binary(BinaryOp::Lt, last, len);
        }
        let long_enough = self.binary(BinaryOp::Le, extent, len);
        let room = self.binary(BinaryOp::Sub, len, extent);
        let in_room = self.binary(BinaryOp::Le, index, room);
        self.binary(BinaryOp::And, long_enough, in_room)
    }

    /// Opens the place's windows, and gives the condition under which it may be touched. The last
    /// step covers `extent` elements.
    fn admit(&mut self, place: &mut Place, extent: Operand) -> Operand {
        let lengths = if self.stage == Stage::Guard { self.lengths(place).0 } else { Vec::new() };
        let (mut admitted, steps) = (query::boolean(true), place.path.len());
        for (position, step) in place.path.iter_mut().enumerate() {
            let extent = if position + 1 == steps { extent } else { self.index(1) };
            let (index, window, count) = match step {
                Step::Field(_) => continue,
                Step::Element { index, window } => (index, window.take(), 1),
                Step::Run { index, count } => (index, None, *count),
            };
            if let Some(window) = window {
                let inside = self.fits(*index, extent, window.len);
                admitted = self.binary(BinaryOp::And, admitted, inside);
                *index = self.binary(BinaryOp::Add, window.start, *index);
            }
            if let Some(&len) = lengths.get(position) {
                let whole = self.with_number(BinaryOp::Div, len, count.into());
                if !self.distribute_run(index, count, whole) {
                    let inside = self.fits(*index, extent, whole);
                    admitted = self.binary(BinaryOp::And, admitted, inside);
                }
            }
        }
        admitted
    }

    /// How many elements lie from a matrix's first to its last. A stride so long that this would
    /// wrap gives a number that is still above any length.
    fn tile_extent(&mut self, tile: &Tile, matrix: &Type) -> Operand {
        let side = if let Type::Matrix(matrix) = matrix { matrix.side } else { 2 };
        let packed = self.lengths(&tile.first).1.part_count().unwrap_or(1);
        let longest = self.index((u32::MAX - side) / (side - 1));
        let stride = self.math(MathFn::Min, tile.stride, longest);
        let last_row = self.with_number(BinaryOp::Mul, stride, (side - 1).into());
        self.with_number(BinaryOp::Add, last_row, side.div_ceil(packed).into())
    }

    /// Writes a store of any kind, so that it happens only in range.
    pub(super) fn confine(&mut self, mut stmt: Stmt) {
        let extent = match &stmt {
            Stmt::MatrixStore { tile, value } => self.tile_extent(tile, &self.out.type_of(*value)),
            _ => self.index(1),
        };
        let admitted =
            stmt.place_mut().map_or(query::boolean(true), |place| self.admit(place, extent));
        self.when(admitted, |this| this.push(stmt));
    }

    /// The value of an atomic, a matrix load or a uniform load, which happens only in range.
    pub(super) fn confine_value(&mut self, mut expr: Expr, ty: Type) -> Operand {
        let admitted = match &mut expr {
            // Every thread must reach its barriers, so it is aimed and never skipped.
            Expr::UniformLoad(place, chain) => {
                if !self.aim_read(place) {
                    self.push(Stmt::Barrier(chain.clone()));
                    return self.pure(Expr::Zero, ty);
                }
                query::boolean(true)
            }
            // It changes nothing. Behind a test each, a driver would wait for one load before the next.
            Expr::Atomic { place, op: AtomicOp::Load } => query::boolean(self.aim_read(place)),
            Expr::MatrixLoad(tile) => self.aim_tile(tile, &ty),
            other => other
                .place_mut()
                .map_or(query::boolean(true), |place| self.admit(place, self.index(1))),
        };
        if admitted == query::boolean(true) {
            return self.emit(expr, ty);
        }
        let unless_admitted = match expr {
            // It seems to succeed, so that a loop of tries ends whatever a stray load has given.
            Expr::Atomic { op: AtomicOp::CompareExchange { current, .. }, .. } => current,
            _ => self.pure(Expr::Zero, ty.clone()),
        };
        let result = self.new_local(query::temporary(ty.clone()));
        self.store_local(result, unless_admitted);
        self.when(admitted, |this| {
            let value = this.emit(expr, ty);
            this.store_local(result, value);
        });
        self.load_local(result)
    }

    /// Where a whole matrix is sure to fit, a stray one reads the first, and needs no branch.
    fn aim_tile(&mut self, tile: &mut Tile, matrix: &Type) -> Operand {
        let extent = self.tile_extent(tile, matrix);
        let len = self.lengths(&tile.first).0.pop();
        let admitted = self.admit(&mut tile.first, extent);
        match (&mut tile.first.path[..], len) {
            ([Step::Element { index, .. }], Some(len)) if self.facts.ordered(extent, 0, len) => {
                *index = self.select(admitted, *index, self.index(0));
                query::boolean(true)
            }
            _ => admitted,
        }
    }

    /// Stores a run at once if all of it is in range, and else the elements that are.
    pub(super) fn store_run(
        &mut self,
        mut place: Place,
        index: Operand,
        count: u32,
        value: Operand,
    ) {
        let admitted = self.admit(&mut place, self.index(1));
        let whole = Stmt::Store { place: place.clone(), value };
        // An array holds whole runs, so only a slice can end within one.
        let in_slice = place.path.len() == 1 && constant(self.lengths(&place).0[0]).is_none();
        let store_whole = |this: &mut Self| {
            this.push(whole);
            Flow::Next
        };
        self.choose(admitted, self.span(), store_whole, |this| {
            // Only a slice can end part-way through a run.
            let lanes = if in_slice { count - 1 } else { 0 };
            for lane in 0..lanes {
                let first = this.with_number(BinaryOp::Mul, index, count.into());
                let index = this.with_number(BinaryOp::Add, first, lane.into());
                let place = Place { path: vec![Step::Element { index, window: None }], ..place };
                if let Some(value) = this.extract(value, lane) {
                    this.confine(Stmt::Store { place, value });
                }
            }
            Flow::Next
        });
    }
}

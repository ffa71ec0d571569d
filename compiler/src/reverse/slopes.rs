//! Where slopes lie while a reverse kernel runs, and how they are added to and taken.
//!
//! To take a slope leaves zero behind. So all are zero wherever nothing is owed to them, and a loop
//! need clear none.

use super::Reverser;
use super::interface::{Form, Home, atomic_count};
use super::types::{
    can_have_slope, float, is_brain, precisions, slope_scalar, slope_type, usize_of,
};
use crate::analysis::query;
use crate::ir::{
    AtomicOp, AtomicUpdate, BinaryOp, Expr, LocalId, Operand, ParamId, ParamKind, Place, Root,
    Scalar, Step, Stmt, Type, ValueId,
};
use crate::passes::edit::{BOOL, WORD, word};
use proc_macro2::Span;
use std::collections::HashMap;

/// A longer array is gone through by a loop.
const UNROLLED: u32 = 4;

#[derive(Default)]
pub struct Slopes {
    /// For each open block, its scalar values and what is owed to them so far.
    pub owed: Vec<HashMap<ValueId, Option<Operand>>>,
    /// The locals for the slopes of values that are no scalars, or that an inner block uses.
    of_values: HashMap<ValueId, LocalId>,
    /// Those for locals, and for the parameters that a thread sums for itself.
    of_roots: HashMap<Root, LocalId>,
    /// The locals that must be zero at the kernel's start.
    pub zeroed: Vec<LocalId>,
}

/// A slope, or a part of one.
#[derive(Clone)]
pub struct Spot {
    base: Base,
    path: Vec<Step>,
    span: Span,
}

#[derive(Clone, Copy)]
enum Base {
    Local(LocalId),
    /// The home of this forward parameter.
    Memory(ParamId),
}

impl Spot {
    /// A field or an element of a slope of `ty`.
    pub fn part(&self, ty: &Type, index: u32) -> Self {
        match ty {
            Type::Array(..) => self.element(usize_of(index)),
            _ => self.then(Step::Field(index)),
        }
    }

    pub fn element(&self, index: Operand) -> Self {
        self.then(Step::Element { index, window: None })
    }

    fn then(&self, step: Step) -> Self {
        Self { path: [&self.path[..], &[step]].concat(), ..self.clone() }
    }
}

type LeafWriter<'w, 'a> = &'w dyn Fn(&mut Reverser<'a>, &[Spot], Scalar);

impl<'a> Reverser<'a> {
    pub(super) fn zeroed_local(&mut self, name: &str, ty: Type) -> LocalId {
        let local = self.out.local(Some(name), ty);
        self.slopes.zeroed.push(local);
        local
    }

    pub(super) fn has_slope(&self, root: Root) -> bool {
        match root {
            Root::Local(_) => self.flows.stored_in(root).varies,
            Root::Param(param) => self.interface.homes.contains_key(&param),
            Root::Table(_) => false,
        }
    }

    pub(super) fn local_spot(&self, local: LocalId) -> Spot {
        Spot { base: Base::Local(local), path: Vec::new(), span: self.out.span }
    }

    pub(super) fn memory_spot(&self, param: ParamId) -> Spot {
        let span = self.source.params[param.index()].span;
        Spot { base: Base::Memory(param), path: Vec::new(), span }
    }

    /// The slope that this thread holds for itself, of a local or of a whole parameter.
    pub(super) fn own_spot(&mut self, root: Root) -> Spot {
        let (name, ty) = match root {
            Root::Local(local) => {
                let variable = &self.source.body.locals[local.index()];
                (variable.name.as_deref().unwrap_or("local"), &variable.ty)
            }
            Root::Param(param) => {
                let param = &self.source.params[param.index()];
                (&*param.name, &param.ty)
            }
            Root::Table(_) => unreachable!("a table has no slope"),
        };
        let known = self.slopes.of_roots.get(&root).copied();
        let local =
            known.unwrap_or_else(|| self.zeroed_local(&format!("{name}_sum"), slope_type(ty)));
        self.slopes.of_roots.insert(root, local);
        self.local_spot(local)
    }

    /// The slope of a place that holds a `ty`, if it has one.
    pub(super) fn spot(&mut self, place: &Place, ty: &Type) -> Option<Spot> {
        if !self.has_slope(place.root) || !can_have_slope(ty) {
            return None;
        }
        let whole = match place.root {
            Root::Param(param) => {
                let forward = &self.source.params[param.index()];
                let is_integer = ty.as_scalar().is_some_and(Scalar::is_integer);
                if is_integer && self.interface.homes[&param].precision.bytes() != 2 {
                    return None;
                }
                // A thread adds to memory once for a value that it may read many times.
                let is_own = matches!(forward.kind, ParamKind::Each(_) | ParamKind::Single(_))
                    && !self.source.is_written_memory(place.root);
                if is_own { self.own_spot(place.root) } else { self.memory_spot(param) }
            }
            root => self.own_spot(root),
        };
        let mut place = place.clone();
        place.for_each_operand_mut(&mut |operand| *operand = self.operand(*operand));
        Some(Spot { path: place.path, span: place.span, ..whole })
    }

    fn value_spot(&mut self, value: ValueId) -> Spot {
        let ty = slope_type(&self.source.body.values[value.index()].ty);
        let known = self.slopes.of_values.get(&value).copied();
        let local = known.unwrap_or_else(|| self.zeroed_local("slope", ty));
        self.slopes.of_values.insert(value, local);
        self.local_spot(local)
    }

    /// The slope of a value that is no scalar, if it can be given one.
    pub(super) fn operand_spot(&mut self, operand: Operand) -> Option<Spot> {
        let value = operand.as_value().filter(|&value| self.flows.varies(value))?;
        Some(self.value_spot(value))
    }

    /// The same, if anything has been added to it.
    pub(super) fn owed_spot(&self, value: ValueId) -> Option<Spot> {
        self.slopes.of_values.get(&value).map(|&local| self.local_spot(local))
    }

    /// Adds to the slope of a scalar.
    pub(super) fn owe(&mut self, operand: Operand, slope: impl FnOnce(&mut Self) -> Operand) {
        let Some(value) = operand.as_value().filter(|&it| self.flows.varies(it)) else { return };
        let slope = slope(self);
        match self.slopes.owed.last_mut().and_then(|owed| owed.get_mut(&value)) {
            Some(owed) => {
                *owed = Some(owed.map_or(slope, |it| self.out.binary(BinaryOp::Add, it, slope)));
            }
            None => {
                let spot = self.value_spot(value);
                self.add_leaf(&spot, slope);
            }
        }
    }

    /// The slope of a scalar of the innermost block, unless nothing depends on it.
    pub(super) fn take_owed(&mut self, value: ValueId) -> Option<Operand> {
        let scalar = self.source.body.scalar(Operand::Value(value));
        let direct = self.slopes.owed.last_mut()?.remove(&value).flatten();
        let nested = self.owed_spot(value).map(|spot| self.take_leaf(&spot, scalar));
        direct.into_iter().chain(nested).reduce(|a, b| self.out.binary(BinaryOp::Add, a, b))
    }

    /// Takes the slope at `from`, and adds it to that of an operand of the same type.
    pub(super) fn pay_operand(&mut self, from: Spot, operand: Operand) {
        let ty = self.source.body.type_of(operand);
        if let Some(scalar) = ty.as_scalar() {
            if can_have_slope(&ty) {
                let slope = self.take_leaf(&from, scalar);
                self.owe(operand, |_| slope);
            }
        } else if let Some(to) = self.operand_spot(operand) {
            self.transfer(from, to, &ty);
        } else {
            self.for_leaves(&ty, &[from], &|this, at, scalar| _ = this.take_leaf(&at[0], scalar));
        }
    }

    /// Takes the slope of a value, and adds it to the one that `to` gives.
    pub(super) fn pay_spot(&mut self, value: ValueId, to: impl FnOnce(&mut Self) -> Option<Spot>) {
        let ty = &self.source.body.values[value.index()].ty;
        if ty.as_scalar().is_some() {
            if let Some(slope) = self.take_owed(value)
                && let Some(to) = to(self)
            {
                self.add_leaf(&to, slope);
            }
        } else if let Some(from) = self.owed_spot(value)
            && let Some(to) = to(self)
        {
            self.transfer(from, to, ty);
        }
    }

    pub(super) fn transfer(&mut self, from: Spot, to: Spot, ty: &Type) {
        self.for_leaves(ty, &[from, to], &|this, at, scalar| {
            let slope = this.take_leaf(&at[0], scalar);
            this.add_leaf(&at[1], slope);
        });
    }

    /// Calls `write` with the same float of each spot, for each float of `ty`.
    pub(super) fn for_leaves(&mut self, ty: &Type, spots: &[Spot], write: LeafWriter<'_, 'a>) {
        let parts = |index| spots.iter().map(|spot| spot.part(ty, index)).collect::<Vec<_>>();
        match ty {
            _ if precisions(ty).is_empty() => {}
            Type::Scalar(scalar) | Type::Atomic(scalar) => write(self, spots, *scalar),
            _ if is_brain(ty) => write(self, &parts(0), Scalar::U16),
            Type::Array(element, len) if *len > UNROLLED => {
                self.count([word(0), word(*len)], |this, index| {
                    let index = this.out.cast(index, Scalar::Usize);
                    let elements: Vec<_> = spots.iter().map(|spot| spot.element(index)).collect();
                    this.for_leaves(element, &elements, write);
                });
            }
            _ => {
                for index in 0..ty.part_count().unwrap_or(0) {
                    self.for_leaves(ty.part(index).expect("it is in range"), &parts(index), write);
                }
            }
        }
    }

    fn home(&self, spot: &Spot) -> Option<Home> {
        match spot.base {
            Base::Local(_) => None,
            Base::Memory(param) => Some(self.interface.homes[&param]),
        }
    }

    /// The place of one float's slope.
    fn leaf_place(&mut self, spot: &Spot) -> Place {
        let (mut path, span) = (spot.path.clone(), spot.span);
        let param = match spot.base {
            Base::Local(local) => return Place { root: Root::Local(local), path, span },
            Base::Memory(param) => param,
        };
        let (forward, home) = (&self.source.params[param.index()], self.interface.homes[&param]);
        let element = match (forward.kind, &forward.ty) {
            (ParamKind::Each(_) | ParamKind::Slice(_), ty) => ty,
            (ParamKind::Shared, Type::Array(element, _)) => element,
            (_, ty) => {
                path.insert(0, Step::Element { index: usize_of(0), window: None });
                ty
            }
        };
        if home.form == Form::Atomics {
            let within = path.split_off(1);
            if atomic_count(element, home.precision) > 1 {
                let index = self.position(element, &within, home.precision.bytes() as u64);
                path.push(Step::Element { index, window: None });
            }
        }
        Place { root: Root::Param(home.param), path, span }
    }

    /// How many units of `bytes` precede the end of a path.
    fn position(&mut self, mut ty: &Type, path: &[Step], bytes: u64) -> Operand {
        let units = |size: u64| usize_of((size / bytes) as u32);
        let mut position = usize_of(0);
        for step in path {
            let offset = match (*step, ty) {
                (Step::Field(index), Type::Struct(it)) => {
                    ty = &it.fields[index as usize].ty;
                    units(it.fields[index as usize].offset)
                }
                (Step::Element { index, window }, Type::Array(element, _)) => {
                    ty = element;
                    let start = window.map_or(usize_of(0), |window| window.start);
                    let index = self.out.binary(BinaryOp::Add, start, index);
                    self.out.binary(BinaryOp::Mul, index, units(element.layout().size))
                }
                _ => unreachable!("a path suits its type"),
            };
            position = self.out.binary(BinaryOp::Add, position, offset);
        }
        position
    }

    /// `scalar` is the type of the float itself, as in all that follows.
    pub(super) fn peek_leaf(&mut self, spot: &Spot, scalar: Scalar) -> Operand {
        let (place, wide) = (self.leaf_place(spot), slope_scalar(scalar));
        match self.home(spot).map(|home| home.form) {
            None => self.out.bind(Expr::Load(place), Type::Scalar(wide)),
            Some(Form::Atomics) => self.atomic(place, AtomicOp::Load, wide),
            Some(Form::Plain) => {
                let stored = self.out.bind(Expr::Load(place), Type::Scalar(scalar));
                self.widen(stored, scalar)
            }
        }
    }

    pub(super) fn take_leaf(&mut self, spot: &Spot, scalar: Scalar) -> Operand {
        let wide = slope_scalar(scalar);
        if self.home(spot).is_some_and(|home| home.form == Form::Atomics) {
            let zero = query::integer(if wide == Scalar::F64 { Scalar::U64 } else { wide }, 0);
            let place = self.leaf_place(spot);
            return self.atomic(place, AtomicOp::Update(AtomicUpdate::Swap, zero), wide);
        }
        let slope = self.peek_leaf(spot, scalar);
        self.set_leaf(spot, float(wide, 0.0), scalar);
        slope
    }

    /// Of a slope without atomics.
    pub(super) fn set_leaf(&mut self, spot: &Spot, slope: Operand, scalar: Scalar) {
        let value = if self.home(spot).is_some() { self.narrow(slope, scalar) } else { slope };
        let place = self.leaf_place(spot);
        self.out.push(Stmt::Store { place, value });
    }

    /// Of a local slope, or one of atomics.
    pub(super) fn add_leaf(&mut self, spot: &Spot, slope: Operand) {
        let wide = self.out.function.scalar(slope);
        let Some(home) = self.home(spot) else {
            let old = self.peek_leaf(spot, wide);
            let sum = self.out.binary(BinaryOp::Add, old, slope);
            return self.set_leaf(spot, sum, wide);
        };
        let mut adds = self.out.binary(BinaryOp::Ne, slope, float(wide, 0.0));
        if let Some(switch) = home.switch {
            let is_wanted = self.out.bind(Expr::Param(switch), BOOL);
            adds = self.out.binary(BinaryOp::And, is_wanted, adds);
        }
        self.when(adds, |this| {
            let place = this.leaf_place(spot);
            match wide {
                Scalar::F64 => this.add_by_exchange(place, slope),
                _ => _ = this.atomic(place, AtomicOp::Update(AtomicUpdate::Add, slope), wide),
            }
        });
    }

    /// Gives the old slope.
    fn atomic(&mut self, place: Place, op: AtomicOp, wide: Scalar) -> Operand {
        if wide == Scalar::F32 {
            return self.out.bind(Expr::Atomic { place, op }, Type::Scalar(wide));
        }
        let bits = self.out.bind(Expr::Atomic { place, op }, Type::Scalar(Scalar::U64));
        self.out.with_bits(bits, wide)
    }

    fn add_by_exchange(&mut self, place: Place, slope: Operand) {
        let (label, span, bits) = (self.out.labels(1), place.span, Type::Scalar(Scalar::U64));
        let body = self.nested(|this| {
            let load = Expr::Atomic { place: place.clone(), op: AtomicOp::Load };
            let current = this.out.bind(load, bits.clone());
            let old = this.out.with_bits(current, Scalar::F64);
            let sum = this.out.binary(BinaryOp::Add, old, slope);
            let op = AtomicOp::CompareExchange { current, new: this.out.bits_of(sum, Scalar::F64) };
            let found = this.out.bind(Expr::Atomic { place, op }, bits);
            let is_done = this.out.binary(BinaryOp::Eq, found, current);
            this.when(is_done, |this| this.out.push(Stmt::Break(label)));
        });
        self.out.push(Stmt::Loop { label, body, span });
    }

    fn widen(&mut self, stored: Operand, scalar: Scalar) -> Operand {
        if scalar != Scalar::U16 {
            return self.out.cast(stored, slope_scalar(scalar));
        }
        let bits = self.out.cast(stored, Scalar::U32);
        let bits = self.out.binary(BinaryOp::Shl, bits, word(16));
        self.out.with_bits(bits, Scalar::F32)
    }

    fn narrow(&mut self, slope: Operand, scalar: Scalar) -> Operand {
        if scalar != Scalar::U16 {
            return self.out.cast(slope, scalar);
        }
        // To the nearest. A NaN could carry into its sign, so it is cut off instead.
        let bits = self.out.bits_of(slope, Scalar::F32);
        let size = self.out.binary(BinaryOp::And, bits, word(0x7fff_ffff));
        let is_finite = self.out.binary(BinaryOp::Lt, size, word(0x7f80_0000));
        let half = self.select(is_finite, word(0x8000), word(0));
        let rounded = self.out.bind(Expr::Binary(BinaryOp::Add, bits, half), WORD);
        let high = self.out.binary(BinaryOp::Shr, rounded, word(16));
        self.out.cast(high, Scalar::U16)
    }
}

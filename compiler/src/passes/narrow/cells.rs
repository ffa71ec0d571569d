//! How wide each stored `usize` has to be. A cell's range covers all that is ever put into it.

use super::ranges::{self, EVERY, INT, WORD};
use super::twin_type;
use crate::analysis::facts::Range;
use crate::analysis::query::Map;
use crate::ir::{
    Constant, FunctionId, Literal, LocalId, Module, ParamId, ParamKind, Scalar, Struct, Type,
};
use std::rc::Rc;

/// The ranges that a cell may have, best first. Two numbers from the first add up within a word,
/// and it holds every index into a buffer of 32-bit elements.
const STEPS: [Range; 5] =
    [Range::new(0, (1 << 30) - 1), Range::new(-(1 << 30), (1 << 30) - 1), WORD, INT, EVERY];

/// Somewhere that a `usize` or an `isize` is kept.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    /// Of a helper, or with `None` of the kernel.
    Local(Option<FunctionId>, LocalId),
    Argument(FunctionId, usize),
    Result(FunctionId),
    Shared(ParamId),
    /// A field of all structs of one type, or with 0 the elements of all arrays of one type. Whole
    /// arrays and structs then move without conversion.
    Part(Type, u32),
}

impl Cell {
    pub fn part(whole: &Type, index: u32) -> Self {
        Self::Part(whole.clone(), if matches!(whole, Type::Array(..)) { 0 } else { index })
    }
}

#[derive(Default)]
pub struct Cells {
    ranges: Map<Cell, Range>,
    grew: bool,
    all_wide: bool,
}

impl Cells {
    pub fn range(&self, cell: &Cell) -> Range {
        if self.all_wide { EVERY } else { self.ranges.get(cell).copied().unwrap_or(STEPS[0]) }
    }

    /// Makes room in the cell for these values.
    pub fn hold(&mut self, cell: &Cell, values: Range) {
        let old = self.range(cell);
        if !values.within(old) {
            let both = old.join(values);
            let step = STEPS.into_iter().find(|&step| both.within(step));
            self.ranges.insert(cell.clone(), step.unwrap_or(EVERY));
            self.grew = true;
        }
    }

    /// Whether any cell has grown since this was last asked.
    pub fn take_growth(&mut self) -> bool {
        std::mem::take(&mut self.grew)
    }

    pub fn give_up(&mut self) {
        self.all_wide = true;
    }

    /// Makes room for what the host sends, and for the tables.
    pub fn hold_inputs(&mut self, module: &Module) {
        for param in &module.kernel.params {
            if param.kind == ParamKind::Value {
                self.hold_sent(&param.ty);
            }
        }
        for table in module.tables.iter().filter(|table| has_pointer_sized(&table.ty)) {
            self.hold_constant(&table.value, &table.ty);
        }
        self.grew = false;
    }

    fn hold_sent(&mut self, whole: &Type) {
        for (index, part) in distinct_parts(whole) {
            match part.as_scalar() {
                Some(scalar) if scalar.is_pointer_sized() => {
                    self.hold(&Cell::part(whole, index), ranges::sent(scalar));
                }
                _ => self.hold_sent(part),
            }
        }
    }

    fn hold_constant(&mut self, constant: &Constant, whole: &Type) {
        for (index, part) in (0..).zip(constant.parts()) {
            match (part, whole.part(index)) {
                (Constant::Scalar(literal), _) if literal.scalar.is_pointer_sized() => {
                    self.hold(&Cell::part(whole, index), ranges::of_literal(*literal));
                }
                (Constant::Composite(_), Some(ty)) => self.hold_constant(part, ty),
                _ => {}
            }
        }
    }

    /// The scalar that keeps a `usize` or an `isize` in the cell.
    pub fn holder(&self, cell: &Cell, pointer_sized: Scalar) -> Scalar {
        if ranges::fits_a_word(self.range(cell)) { Scalar::U32 } else { twin_type(pointer_sized) }
    }

    /// What a type becomes in the cell. Only a bare scalar depends on which cell that is.
    pub fn stored_type(&self, cell: &Cell, ty: &Type) -> Type {
        match ty.as_scalar() {
            Some(scalar) if scalar.is_pointer_sized() => Type::Scalar(self.holder(cell, scalar)),
            _ => self.value_type(ty),
        }
    }

    /// What a type becomes as a value. A bare scalar is its low word.
    pub fn value_type(&self, ty: &Type) -> Type {
        map_parts(ty, &|index, part| self.stored_type(&Cell::part(ty, index), part))
    }
}

/// A by-value parameter's type as the host sends it, with one word for each `usize`.
pub fn as_sent(ty: &Type) -> Type {
    map_parts(ty, &|_, part| as_sent(part))
}

fn map_parts(ty: &Type, change: &dyn Fn(u32, &Type) -> Type) -> Type {
    match ty {
        _ if !has_pointer_sized(ty) => ty.clone(),
        Type::Array(element, len) => Type::Array(Rc::new(change(0, element)), *len),
        Type::Struct(old) => {
            let fields = (0..).zip(&old.fields);
            let fields =
                fields.map(|(index, field)| (field.name.clone(), change(index, &field.ty)));
            let new = Struct::in_order(old.name.clone(), fields.collect(), 1);
            Type::Struct(Rc::new(new.expect("no field has grown")))
        }
        Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_) => Type::Scalar(Scalar::U32),
    }
}

/// A struct's fields, or an array's element once.
fn distinct_parts(whole: &Type) -> impl Iterator<Item = (u32, &Type)> {
    let count = if let Type::Struct(it) = whole { it.fields.len() as u32 } else { 1 };
    (0..count).filter_map(|index| Some((index, whole.part(index)?)))
}

pub fn has_pointer_sized(ty: &Type) -> bool {
    match ty.as_scalar() {
        Some(scalar) => scalar.is_pointer_sized(),
        None => distinct_parts(ty).any(|(_, part)| has_pointer_sized(part)),
    }
}

/// The same numbers, as a constant of the narrowed type.
pub fn retyped(constant: &Constant, ty: &Type) -> Constant {
    match (constant, ty.as_scalar()) {
        (Constant::Scalar(literal), Some(holder)) if literal.scalar.is_pointer_sized() => {
            Constant::Scalar(Literal::integer(holder, literal.bits.into()))
        }
        (Constant::Scalar(_), _) => constant.clone(),
        (Constant::Composite(parts), _) => {
            let typed =
                (0..).zip(parts.iter()).filter_map(|(index, part)| Some((part, ty.part(index)?)));
            typed.map(|(part, ty)| retyped(part, ty)).collect()
        }
    }
}

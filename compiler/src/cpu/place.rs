//! Writes accesses to places. Locals are Rust's own; parameters go through views.
//!
//! An index that no check has covered is guarded, so that no access can panic.

use super::function::{Writer, put};
use super::{expr::is_f16_matrix, scalar, tables};
use crate::ir::{Operand, ParamKind, Place, Root, Scalar, Step, Tile, Type, Window};
use std::fmt::Write;

/// A place, as text.
struct Access {
    ty: Type,
    /// A place expression or, in memory, the arguments that name that memory and a byte offset.
    path: String,
    /// It lies in a parameter or in a large table.
    in_memory: bool,
    /// What has to hold for the place to exist.
    guards: Vec<String>,
    /// How many elements there are from the last one indexed on.
    remaining: String,
}

impl Access {
    fn guard_value(&self, value: String, otherwise: &str) -> String {
        if self.guards.is_empty() {
            return value;
        }
        format!("if {}{{{value}}}else{{{otherwise}}}", self.guards.join("&&"))
    }

    fn guard_statement(&self, statement: String) -> String {
        if self.guards.is_empty() {
            return statement;
        }
        format!("if {}{{{statement}}}", self.guards.join("&&"))
    }
}

impl Writer<'_, '_> {
    pub fn load(&mut self, place: &Place) -> String {
        let access = self.access(place);
        let value = if access.in_memory && matches!(place.root, Root::Table(_)) {
            self.twin.items.look_up(&access.ty, &access.path)
        } else if access.in_memory {
            let address = self.address(&access, place);
            self.twin.items.load(&access.ty, &address)
        } else {
            access.path.clone()
        };
        if access.guards.is_empty() {
            return value;
        }
        access.guard_value(value, &self.twin.items.zero(&access.ty))
    }

    pub fn store(&mut self, place: &Place, value: Operand) {
        let (access, value) = (self.access(place), self.operand(value));
        let statement = if access.in_memory {
            let address = self.address(&access, place);
            self.twin.items.store(&access.ty, &address, &value)
        } else {
            format!("{}={value};", access.path)
        };
        self.text += &access.guard_statement(statement);
    }

    /// The old value, with `update` a variant of the runtime's `Update`.
    pub fn atomic(&mut self, place: &Place, update: &str, value: Option<Operand>) -> String {
        let access = self.access(place);
        let scalar = if let Type::Atomic(scalar) = access.ty { scalar } else { Scalar::U32 };
        let bits =
            value.map_or("0".to_owned(), |value| scalar::to_bits(scalar, &self.operand(value)));
        let (width, address) = (scalar::width(scalar), self.address(&access, place));
        let old = format!("t.atomic{width}({address},Update::{update},{bits})");
        access.guard_value(scalar::from_bits(scalar, &old), &self.twin.items.zero(&access.ty))
    }

    /// `direction` is `load` or `store`, and `matrix` borrows one of type `ty`.
    pub fn move_matrix(&mut self, direction: &str, tile: &Tile, ty: &Type, matrix: &str) {
        self.converge(tile.first.span);
        let access = self.access(&tile.first);
        let (scalars, stride) = (access.ty.leaf_count(), self.operand(tile.stride));
        let tile = format!(
            "Tile{{address:({}),available:({}) as usize*{scalars},\
             stride:{stride}.saturating_mul({scalars}),\
             row_major:{},is_f16:{}}}",
            self.address(&access, &tile.first),
            access.remaining,
            tile.row_major,
            is_f16_matrix(ty)
        );
        put!(
            self,
            "{}",
            access.guard_statement(format!("t.{direction}_matrix(&{tile},{matrix});"))
        );
    }

    fn address(&mut self, access: &Access, place: &Place) -> String {
        format!("{},{}", access.path, self.twin.places.index(place.span))
    }

    fn access(&self, place: &Place) -> Access {
        let module = self.twin.module;
        let (mut slice_len, mut in_memory) = (None, matches!(place.root, Root::Param(_)));
        let (ty, path) = match place.root {
            Root::Local(local) => {
                (&self.function.locals[local.index()].ty, format!("l{}", local.0))
            }
            Root::Table(id) => {
                let table = &module.tables[id.index()];
                in_memory = tables::is_bytes(table);
                (&table.ty, format!("C{}{}", id.0, if in_memory { ",0" } else { "" }))
            }
            Root::Param(id) => {
                let param = &module.kernel.params[id.index()];
                slice_len = matches!(param.kind, ParamKind::Slice(_)).then(|| format!("n{}", id.0));
                let offset = match param.kind {
                    ParamKind::Each(_) => format!("g*{}", param.ty.layout().size),
                    _ => "0".to_owned(),
                };
                (&param.ty, format!("b{},{offset}", id.0))
            }
        };
        let remaining = "1".to_owned();
        let mut access = Access { ty: ty.clone(), path, in_memory, guards: Vec::new(), remaining };
        for step in &place.path {
            match *step {
                Step::Field(index) => field(&mut access, index),
                Step::Element { index, window } => {
                    self.element(&mut access, index, window, slice_len.take())
                }
                // Only the passes make runs, and the twin is written before them.
                Step::Run { .. } => {}
            }
        }
        access
    }

    /// `slice_len` is given if this is the first step into a slice, whose `ty` is the element's.
    fn element(
        &self,
        access: &mut Access,
        index: Operand,
        window: Option<Window>,
        slice_len: Option<String>,
    ) {
        let fixed_len =
            if slice_len.is_some() { None } else { access.ty.part_count().map(u64::from) };
        if slice_len.is_none() {
            access.ty = access.ty.part(0).unwrap_or(&access.ty).clone();
        }
        let whole_len = slice_len.unwrap_or_else(|| format!("{}u64", fixed_len.unwrap_or(0)));
        let (at, len) = (self.operand(index), window.map_or(whole_len, |w| self.operand(w.len)));
        let in_range = format!("{at}<{len}");
        let is_plain = window.is_none()
            && index.as_literal().zip(fixed_len).is_some_and(|(at, len)| at.bits < len);
        if !is_plain && !self.known.contains(&in_range) {
            access.guards.push(in_range);
        }
        access.remaining = format!("{len}-{at}");
        let at =
            window.map_or(at.clone(), |window| format!("({}+{at})", self.operand(window.start)));
        // The index is in range by now, so it fits the host's `usize`.
        let _ = if access.in_memory {
            write!(access.path, "+{at} as usize*{}", access.ty.layout().size)
        } else {
            write!(access.path, "[{at} as usize]")
        };
    }
}

fn field(access: &mut Access, index: u32) {
    let Type::Struct(layout) = access.ty.clone() else { return };
    let field = &layout.fields[index as usize];
    access.ty = field.ty.clone();
    let _ = if access.in_memory {
        write!(access.path, "+{}", field.offset)
    } else {
        write!(access.path, ".{index}")
    };
}

//! Reads and writes of places: variables, tables, buffers and workgroup memory.

use super::{FunctionWriter, InValueArray};
use crate::ir::{
    Access, AtomicOp, AtomicUpdate, Constant, Literal, LocalId, Operand, ParamKind, Place, Root,
    Scalar, Step, Stmt, TableId, Tile, Type, ValueId,
};
use crate::memory::root_type;
use crate::wgsl::memory::{Address, Memory, Space};
use crate::wgsl::params::{Home, overhangs, root_address};
use crate::wgsl::text::{Code, Reads};
use crate::wgsl::types::{Value, bits, is_finite, is_negative_zero, packing, unpack};
use crate::wgsl::writer::Feature;
use kernelgraph_abi::markup::Choice;
use std::fmt::Write;

/// A place in a WGSL variable.
struct Held {
    code: Code,
    /// For an element of a packed array, its type and its first bit within `code`.
    field: Option<(Scalar, Code)>,
}

impl<'m> FunctionWriter<'_, 'm> {
    /// Declares the locals that `stmt` is the first to use. Says whether that was all it does.
    pub(super) fn declare_locals(&mut self, stmt: &Stmt) -> bool {
        let locals = self.usage.declarations.remove(&std::ptr::from_ref(stmt)).unwrap_or_default();
        let mut is_done = false;
        for local in locals {
            if self.variables.contains_key(&Root::Local(local)) {
                continue;
            }
            let variable = &self.function.locals[local.index()];
            let name = variable.name.as_deref();
            let code = match *stmt {
                Stmt::Store { ref place, value }
                    if place.root == Root::Local(local) && place.path.is_empty() =>
                {
                    is_done = true;
                    if self.alias_array(local, value) {
                        continue;
                    }
                    let value = self.code(value);
                    self.w.opaque(name, &value)
                }
                _ => {
                    let ty = self.w.type_name(&variable.ty);
                    self.w.variable(name, &ty)
                }
            };
            self.variables.insert(Root::Local(local), code.reading(Reads::variable(local.index())));
        }
        is_done
    }

    /// Spares each thread its own copy of a large value that it only reads.
    fn alias_array(&mut self, local: LocalId, value: Operand) -> bool {
        let part = value.as_value().and_then(|value| self.array_values.get(&value));
        let Some(&part) = part.filter(|_| self.usage.stores[local.index()] == 1) else {
            return false;
        };
        self.array_roots.insert(Root::Local(local), part);
        true
    }

    /// Where a table starts in the buffer, if it is not in the shader.
    fn table_offset(&self, id: TableId) -> Option<u64> {
        self.cx.plan.tables.as_ref()?.offsets[id.index()]
    }

    /// Declares a table of the shader on first use.
    fn table(&mut self, id: TableId) -> Code {
        if let Some(name) = self.cx.tables.get(&id) {
            return name.clone();
        }
        let table = &self.cx.module.tables[id.index()];
        let (name, ty) = (self.w.names.global(&table.name), self.w.type_name(&table.ty));
        let value = self.w.constant(&table.value, &table.ty);
        let value = self.w.whole(value, &table.ty);
        // As a `const`, naga would copy it for each access at a run-time index.
        let filled = format!("var<private> {name} = {value};");
        let (empty, setup) = (format!("var<private> {name}: {ty};"), format!("{name} = {value};"));
        let declaration = if any_literal(&table.value, |it| !is_finite(it)) {
            self.cx.table_setup.push((None, setup));
            empty
        } else if any_literal(&table.value, is_negative_zero) {
            self.cx.table_setup.push((Some(Choice::Browser), setup));
            Choice::Browser.either(&empty, &filled)
        } else {
            filled
        };
        let _ = writeln!(self.w.declarations, "{declaration}\n");
        self.cx.tables.entry(id).or_insert(Code::atom(name)).clone()
    }

    fn type_of_root(&self, root: Root) -> Type {
        match root {
            Root::Local(local) => self.function.locals[local.index()].ty.clone(),
            Root::Table(table) => self.cx.module.tables[table.index()].ty.clone(),
            Root::Param(param) => root_type(&self.cx.module.kernel.params[param.index()]),
        }
    }

    /// `None` if the place is in memory.
    fn held(&mut self, place: &Place) -> Option<Held> {
        if let Some(code) = self.spilled_word(place) {
            return Some(Held { code, field: None });
        }
        let mut code = match place.root {
            Root::Table(table) if self.table_offset(table).is_some() => return None,
            Root::Table(table) => self.table(table),
            root => self.variables.get(&root)?.clone(),
        };
        let mut ty = self.type_of_root(place.root);
        for step in &place.path {
            let (index, field) = match *step {
                Step::Field(field) => (None, field),
                Step::Element { index, .. } | Step::Run { index, .. } => {
                    (Some(self.code(index)), 0)
                }
            };
            code = match (index, packing(&ty)) {
                (Some(index), Some((scalar, per_word, _))) => {
                    let (per_word, width) = (u64::from(per_word), u64::from(bits(scalar)));
                    let (word, shift) = match index.literal {
                        Some(at) => (
                            Code::number(at.bits / per_word),
                            Code::number(at.bits % per_word * width),
                        ),
                        None => {
                            let at = self.w.stable(index);
                            (at.by("/", per_word), at.by("%", per_word).by("*", width))
                        }
                    };
                    return Some(Held { code: code.index(&word), field: Some((scalar, shift)) });
                }
                (Some(index), None) => code.index(&index),
                (None, _) => {
                    let field = self.w.held(&Value::Whole(code), &ty, field);
                    self.w.whole(field, &ty)
                }
            };
            ty = ty.part(field)?.clone();
        }
        Some(Held { code, field: None })
    }

    /// The memory, the address and the type of a place that is not [`Self::held`].
    fn locate(&mut self, place: &Place) -> Option<(&'m Memory, Address, Type)> {
        let params = self.cx.params;
        let (memory, start) = match place.root {
            Root::Local(_) => return None,
            Root::Table(id) => {
                (params.tables.as_ref()?, Address::default().plus(self.table_offset(id)?))
            }
            Root::Param(id) => {
                let Home::Memory { memory, .. } = &params.homes[id.index()] else { return None };
                (memory, root_address(&self.cx.module.kernel.params[id.index()]))
            }
        };
        let root = self.type_of_root(place.root);
        let (address, ty) = start.walk(memory.layout, &root, &place.path, |index| self.code(index));
        Some((memory, address, ty))
    }

    pub(super) fn load_from_array(
        &mut self,
        part: InValueArray,
        ty: &Type,
        path: &[Step],
    ) -> Value {
        let Home::Array(memory) = &self.cx.params.homes[part.param.index()] else {
            return Value::Whole(Code::invalid());
        };
        let start = Address::default().plus(part.offset);
        let (address, ty) = start.walk(memory.layout, ty, path, |index| self.code(index));
        memory.load(self.w, &address, &ty)
    }

    pub(super) fn load(&mut self, id: ValueId, place: &Place) {
        let value = if let Some(&part) = self.array_roots.get(&place.root) {
            if place.path.is_empty() {
                return self.define_in_array(id, part);
            }
            self.load_from_array(part, &self.type_of_root(place.root), &place.path)
        } else if let Some(Held { code, field }) = self.held(place) {
            Value::Whole(
                field.map_or(code.clone(), |(scalar, shift)| unpack(&code, &shift, scalar)),
            )
        } else if let Some((memory, mut address, ty)) = self.locate(place) {
            if let Root::Param(param) = place.root {
                address.overhangs =
                    overhangs(&self.cx.module.kernel.params[param.index()], &place.path);
            }
            memory.load(self.w, &address, &ty)
        } else {
            return;
        };
        if self.is_kernel
            && self.cx.survey.steering_loads.contains(&id)
            && let Some(is_writable) = self.writable_when(place.root)
        {
            return self.define_agreed(id, value, is_writable);
        }
        let is_element = matches!(place.root, Root::Param(_)) && place.path.is_empty();
        // Read twice, it could give two values: one to a guard, and another to what that guards.
        if self.is_contested(place.root) && value.reads().overlaps(Reads::MEMORY) {
            self.define_here(id, value);
        } else if is_element && value.weight() == 0 && value.reads() == Reads::NOTHING {
            self.alias(id, value);
        } else {
            self.define_read(id, value);
        }
    }

    /// Whether another thread can write it.
    fn is_contested(&self, root: Root) -> bool {
        let Root::Param(id) = root else { return false };
        let param = &self.cx.module.kernel.params[id.index()];
        match param.kind {
            ParamKind::Shared => true,
            ParamKind::Slice(access) | ParamKind::Single(access) => access != Access::Read,
            ParamKind::Value | ParamKind::Spec | ParamKind::Each(_) | ParamKind::Texture(..) => {
                false
            }
        }
    }

    pub(super) fn uniform_load(&mut self, place: &Place) -> Value {
        match self.locate(place) {
            Some((memory, address, ty)) => memory.load_uniform(self.w, &address, &ty),
            None => Value::Whole(Code::invalid()),
        }
    }

    pub(super) fn store(&mut self, place: &Place, value: Operand) {
        if let Some(Held { code, field }) = self.held(place) {
            let mut value = self.code(value);
            if let Some((scalar, shift)) = field {
                let word = self.w.words(value, scalar).remove(0);
                value = Code::call(
                    "insertBits",
                    &[code.clone(), word, shift, Code::number(bits(scalar).into())],
                );
            }
            self.settle(code.reads);
            self.w.out.line(code.assign(&value) + ";");
        } else if let Some((memory, address, ty)) = self.locate(place) {
            let value = self.value(value);
            self.settle(Reads::MEMORY);
            memory.store(self.w, &address, &ty, value);
        }
    }

    /// Also notes what a 64-bit atomic needs of the device.
    fn locate_atomic(
        &mut self,
        place: &Place,
        is_blind_extreme: bool,
    ) -> Option<(&'m Memory, Address, Scalar)> {
        let (memory, address, Type::Atomic(scalar)) = self.locate(place)? else { return None };
        let address =
            address.map(|index| if index.has_choices() { self.w.stable(index) } else { index });
        if bits(scalar) == 64 {
            self.w.features.insert(Feature::Int64);
            let is_basic = is_blind_extreme && memory.space != Space::Workgroup;
            self.w.features.insert(if is_basic {
                Feature::Int64AtomicMinMax
            } else {
                Feature::Int64Atomics
            });
        }
        Some((memory, address, scalar))
    }

    pub(super) fn atomic(&mut self, id: ValueId, place: &Place, op: AtomicOp) {
        let is_used = self.usage.uses[id.index()] > 0;
        let is_extreme = matches!(op, AtomicOp::Update(AtomicUpdate::Min | AtomicUpdate::Max, _));
        let Some((memory, address, scalar)) = self.locate_atomic(place, is_extreme && !is_used)
        else {
            return;
        };
        let call = match op {
            AtomicOp::Load if !is_used => return,
            AtomicOp::Load => {
                memory.atomic_call(self.w, "atomicLoad", &address, None, (scalar, true))
            }
            AtomicOp::Update(update, operand) => {
                let operand = self.code(operand);
                memory.atomic_update(self.w, update, &address, operand, (scalar, is_used))
            }
            AtomicOp::CompareExchange { current, new } => {
                let operands = [current, new].map(|operand| self.code(operand));
                let call = memory.compare_exchange(self.w, &address, operands, scalar);
                self.settle(Reads::MEMORY);
                return self.define_here(id, Value::Whole(call));
            }
        };
        self.settle(Reads::MEMORY);
        if is_used {
            self.define_here(id, Value::Whole(call))
        } else {
            self.w.out.line(format!("{call};"))
        }
    }

    pub(super) fn atomic_store(&mut self, place: &Place, value: Operand) {
        let Some((memory, address, scalar)) = self.locate_atomic(place, false) else { return };
        let value = self.code(value);
        let call =
            memory.atomic_call(self.w, "atomicStore", &address, Some(value), (scalar, false));
        self.settle(Reads::MEMORY);
        self.w.out.line(format!("{call};"));
    }

    /// The pointer and the stride, and the letter that marks a row-major built-in.
    fn tile(&mut self, tile: &Tile) -> Option<([Code; 2], &'static str)> {
        let (memory, address, element) = self.locate(&tile.first)?;
        let stride = self.code(tile.stride);
        Some((
            memory.tile(&address, &stride, element.layout().size),
            if tile.row_major { "T" } else { "" },
        ))
    }

    pub(super) fn matrix_load(&mut self, id: ValueId, tile: &Tile) {
        let Some((args, order)) = self.tile(tile) else { return };
        let ty = self.w.type_name(&self.function.values[id.index()].ty);
        self.define_here(id, Value::Whole(Code::call(&format!("coopLoad{order}<{ty}>"), &args)));
    }

    pub(super) fn matrix_store(&mut self, tile: &Tile, value: Operand) {
        let Some(([pointer, stride], order)) = self.tile(tile) else { return };
        // naga emits this statement ahead of its arguments, unless they already have names.
        let args = [self.code(value), pointer, stride].map(|arg| self.w.bind(None, &arg));
        let call = Code::call(&format!("coopStore{order}"), &args);
        self.settle(Reads::MEMORY);
        self.w.out.line(format!("{call};"));
    }
}

fn any_literal(constant: &Constant, test: fn(Literal) -> bool) -> bool {
    match constant {
        Constant::Scalar(literal) => test(*literal),
        Constant::Composite(parts) => parts.iter().any(|part| any_literal(part, test)),
    }
}

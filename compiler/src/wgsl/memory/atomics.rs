//! Atomic operations, and the pointers that cooperative matrices take.
//!
//! Where WGSL or the device lacks an operation, it is a loop around compare-exchange.

use super::{Address, Memory, Space};
use crate::ir::{AtomicUpdate, Scalar};
use crate::memory::Cells;
use crate::wgsl::text::Code;
use crate::wgsl::wide::is_wide;
use crate::wgsl::writer::{Feature, Writer};
use kernelgraph_abi::markup::Choice;

impl Memory {
    fn may_hold_floats(&self) -> bool {
        self.cells == Cells::Atomics(Scalar::F32) && self.space != Space::Workgroup
    }

    /// What its atomics hold where those of `f32` are missing.
    fn integer(&self) -> Scalar {
        match self.cells {
            Cells::Atomics(scalar) if scalar.is_integer() => scalar,
            _ => Scalar::U32,
        }
    }

    pub(super) fn atomic_type(&self, w: &mut Writer) -> String {
        if is_wide(self.integer()) {
            // The type needs these even where no operation on it is left.
            w.features.insert(Feature::Int64);
            w.features.extend((self.space == Space::Workgroup).then_some(Feature::Int64Atomics));
        }
        let integer = w.scalar_name(self.integer());
        if self.may_hold_floats() {
            Choice::FloatAtomics.either("f32", integer)
        } else {
            integer.into()
        }
    }

    /// Calls one of WGSL's atomic functions. Operands and result are of type `scalar`.
    pub fn atomic_call(
        &self,
        w: &mut Writer,
        function: &str,
        address: &Address,
        operand: Option<Code>,
        (scalar, wants_result): (Scalar, bool),
    ) -> Code {
        let pointer = self.scalar(address, 0).unary("&");
        let call = |operand: Option<Code>| {
            Code::call(function, &[pointer.clone()].into_iter().chain(operand).collect::<Vec<_>>())
        };
        let on_bits =
            call(operand.clone().map(|operand| w.bitcast(operand, scalar, self.integer())));
        let on_bits =
            if wants_result { w.bitcast(on_bits, self.integer(), scalar) } else { on_bits };
        if self.may_hold_floats() {
            Code::either(Choice::FloatAtomics, &call(operand), &on_bits)
        } else {
            on_bits
        }
    }

    pub fn atomic_update(
        &self,
        w: &mut Writer,
        update: AtomicUpdate,
        address: &Address,
        operand: Code,
        (scalar, wants_result): (Scalar, bool),
    ) -> Code {
        if scalar.is_float() && matches!(update, AtomicUpdate::Min | AtomicUpdate::Max) {
            let key = self.key(&format!("{update:?}_f32").to_lowercase());
            let function = w.support_function(&key, |w, name| self.define_extreme(w, name, update));
            return Code::call(&function, &[address.count(self.unit), operand]);
        }
        let function = match update {
            AtomicUpdate::Swap => "atomicExchange".into(),
            _ => format!("atomic{update:?}"),
        };
        let new = match update {
            _ if scalar == self.integer() => None,
            AtomicUpdate::Add if scalar.is_float() => Some("_old + _operand"),
            AtomicUpdate::Sub if scalar.is_float() => Some("_old - _operand"),
            AtomicUpdate::Min => Some("min(_old, _operand)"),
            AtomicUpdate::Max => Some("max(_old, _operand)"),
            _ => None,
        };
        let Some(new) = new else {
            return self.atomic_call(w, &function, address, Some(operand), (scalar, wants_result));
        };
        let key = self.key(&format!("{update:?}_{}", scalar.name()).to_lowercase());
        let emulated = w.support_function(&key, |w, name| self.define_update(w, name, new, scalar));
        let emulated = Code::call(&emulated, &[address.count(self.unit), operand.clone()]);
        if !self.may_hold_floats() {
            return emulated;
        }
        let native = Code::call(&function, &[self.scalar(address, 0).unary("&"), operand]);
        Code::either(Choice::FloatAtomics, &native, &emulated)
    }

    fn define_update(&self, w: &mut Writer, name: &str, new: &str, scalar: Scalar) -> String {
        w.emulates_float_atomics |= self.may_hold_floats();
        w.has_loops |= !self.may_hold_floats();
        let (ty, cell) = (scalar.name(), self.in_slot(Code::atom("_index"), self.unit, false));
        let function = format!(
            "fn {name}(_index: u32, _operand: {ty}) -> {ty} {{
    var _bits = atomicLoad(&{cell});
    loop {{
        let _old = bitcast<{ty}>(_bits);
        let _found = atomicCompareExchangeWeak(&{cell}, _bits, bitcast<u32>({new}));
        if _found.exchanged {{
            break;
        }}
        _bits = _found.old_value;
    }}
    return bitcast<{ty}>(_bits);
}}\n\n"
        );
        if self.may_hold_floats() { Choice::FloatAtomics.either("", &function) } else { function }
    }

    /// The least or greatest of floats. It goes by their bits, as a driver may assume that none is
    /// NaN, and stores only a value that wins.
    fn define_extreme(&self, w: &mut Writer, name: &str, update: AtomicUpdate) -> String {
        w.has_loops = true;
        let cell = self.in_slot(Code::atom("_index"), self.unit, false);
        let loses = if update == AtomicUpdate::Min { ">=" } else { "<=" };
        let is_number = |bits: &str| format!("(({bits} & 0x7fffffffu) <= 0x7f800000u)");
        let rank =
            |bits: &str| format!("select({bits} | 0x80000000u, ~{bits}, {bits} >= 0x80000000u)");
        let [old_is_number, new_is_number] = ["_bits", "_new"].map(is_number);
        let [old_rank, new_rank] = ["_bits", "_new"].map(rank);
        format!(
            "fn {name}(_index: u32, _operand: f32) -> f32 {{
    let _new = bitcast<u32>(_operand);
    var _bits = atomicLoad(&{cell});
    loop {{
        let _loses = {new_rank} {loses} {old_rank};
        if !{new_is_number} | ({old_is_number} & _loses) {{
            break;
        }}
        let _found = atomicCompareExchangeWeak(&{cell}, _bits, _new);
        if _found.exchanged {{
            break;
        }}
        _bits = _found.old_value;
    }}
    return bitcast<f32>(_bits);
}}\n\n"
        )
    }

    /// Gives the old value. Unlike WGSL's, it never fails spuriously.
    pub fn compare_exchange(
        &self,
        w: &mut Writer,
        address: &Address,
        operands: [Code; 2],
        scalar: Scalar,
    ) -> Code {
        let function = w.support_function(&self.key("compare_exchange"), |w, name| {
            let (ty, cell) = (
                w.scalar_name(self.integer()),
                self.in_slot(Code::atom("_index"), self.unit, false),
            );
            format!(
                "fn {name}(_index: u32, _current: {ty}, _new: {ty}) -> {ty} {{
    var _old: {ty};
    loop {{
        let _found = atomicCompareExchangeWeak(&{cell}, _current, _new);
        _old = _found.old_value;
        if _found.exchanged | (_old != _current) {{
            break;
        }}
    }}
    return _old;
}}\n\n"
            )
        });
        let [current, new] = operands.map(|operand| w.bitcast(operand, scalar, self.integer()));
        let old = Code::call(&function, &[address.count(self.unit), current, new]);
        w.bitcast(old, self.integer(), scalar)
    }

    /// The pointer and the stride of a matrix whose rows are `stride` elements of `size` bytes apart.
    pub fn tile(&self, address: &Address, stride: &Code, size: u64) -> [Code; 2] {
        let usual = self.tile_in_own_cells(address, stride, size);
        let Some(halves) = self.as_halves() else { return usual };
        let in_halves = halves.tile_in_own_cells(address, stride, size);
        [0, 1].map(|at| Code::either(Choice::ScalarCells, &in_halves[at], &usual[at]))
    }

    fn tile_in_own_cells(&self, address: &Address, stride: &Code, size: u64) -> [Code; 2] {
        let in_scalars = || stride.by("*", size / self.scalar_bytes());
        if !self.has_vectors() {
            return [self.scalar(address, 0).unary("&"), in_scalars()];
        }
        let first = self.split_or(|| self.scalar(address, 0), self.vector(address, 0));
        [first.unary("&"), self.split_or(in_scalars, stride.by("*", size / self.unit))]
    }
}

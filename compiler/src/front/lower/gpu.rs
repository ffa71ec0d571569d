//! The intrinsics that only a GPU has: thread ids, barriers, atomics, subgroups and matrices.

use super::Lowerer;
use super::builder::{boolean, index, word};
use super::intrinsics::{Call, find};
use super::value::{Address, Place, Value};
use crate::front::ast::Span;
use crate::ir::{
    self, AtomicOp, AtomicUpdate, BinaryOp, Expr, Extent, Operand, ParamKind, Root, Scalar, Stmt,
    SubgroupOp, ThreadValue, Type,
};

const THREAD: [(&str, ThreadValue); 7] = [
    ("global_index", ThreadValue::GlobalIndex),
    ("local_index", ThreadValue::LocalIndex),
    ("group_index", ThreadValue::GroupIndex),
    ("subgroup_size", ThreadValue::SubgroupSize),
    ("subgroup_lane", ThreadValue::SubgroupLane),
    ("subgroup_index", ThreadValue::SubgroupIndex),
    ("subgroup_count", ThreadValue::SubgroupCount),
];

type PerAxis = fn(u8) -> ThreadValue;

const PER_AXIS: [(&str, PerAxis); 4] = [
    ("global_id", ThreadValue::GlobalId),
    ("local_id", ThreadValue::LocalId),
    ("group_id", ThreadValue::GroupId),
    ("grid_size", ThreadValue::GridSize),
];

const ATOMIC: [(&str, AtomicUpdate); 8] = [
    ("swap", AtomicUpdate::Swap),
    ("add", AtomicUpdate::Add),
    ("sub", AtomicUpdate::Sub),
    ("min", AtomicUpdate::Min),
    ("max", AtomicUpdate::Max),
    ("and", AtomicUpdate::And),
    ("or", AtomicUpdate::Or),
    ("xor", AtomicUpdate::Xor),
];

const SUBGROUP: [(&str, SubgroupOp); 19] = [
    ("sum", SubgroupOp::Add),
    ("product", SubgroupOp::Mul),
    ("min", SubgroupOp::Min),
    ("max", SubgroupOp::Max),
    ("and", SubgroupOp::And),
    ("or", SubgroupOp::Or),
    ("xor", SubgroupOp::Xor),
    ("all", SubgroupOp::All),
    ("any", SubgroupOp::Any),
    ("inclusive_sum", SubgroupOp::InclusiveAdd),
    ("exclusive_sum", SubgroupOp::ExclusiveAdd),
    ("inclusive_product", SubgroupOp::InclusiveMul),
    ("exclusive_product", SubgroupOp::ExclusiveMul),
    ("ballot", SubgroupOp::Ballot),
    ("first", SubgroupOp::BroadcastFirst),
    ("shuffle", SubgroupOp::Shuffle),
    ("shuffle_up", SubgroupOp::ShuffleUp),
    ("shuffle_down", SubgroupOp::ShuffleDown),
    ("shuffle_xor", SubgroupOp::ShuffleXor),
];

/// A value's move between lanes.
#[derive(Clone, Copy)]
struct Exchange {
    op: SubgroupOp,
    lane: Option<Operand>,
    span: proc_macro2::Span,
}

impl Lowerer<'_> {
    pub(super) fn gpu_intrinsic(&mut self, call: &Call) -> Option<Value> {
        self.needs_subgroups |= ["subgroup_", "matrix_"].iter().any(|it| call.name.starts_with(it));
        let name = call.name.trim_start_matches("optional_");
        if let Some(value) = find(&THREAD, "", name) {
            return Some(Value::Data(self.builder.scalar(Scalar::Usize, Expr::Thread(value))));
        }
        if let Some(value) = find(&PER_AXIS, "", call.name) {
            return Some(self.per_axis(|this, axis| {
                this.builder.scalar(Scalar::Usize, Expr::Thread(value(axis)))
            }));
        }
        self.builder.needs_kernel = true;
        if let Some(op) = find(&SUBGROUP, "subgroup_", name) {
            return self.subgroup(op, call);
        }
        match call.name {
            "group_size" => Some(self.per_axis(Self::group_size)),
            "group_cells" => self.group_cells(call.typed.instance.args.first()?, call.span),
            "barrier" => {
                self.builder.push(Stmt::Barrier(self.call_chain(call.span)));
                Some(Value::unit())
            }
            "uniform_load" => self.uniform_load(call),
            "matrix_load" | "matrix_store" | "matrix_mul_add" => self.matrix(call),
            name if name.starts_with("atomic_") => self.atomic(call),
            name => {
                self.refuse(call.span, format!("a kernel cannot call `{name}`, which has no body"))
            }
        }
    }

    fn per_axis(&mut self, value: impl Fn(&mut Self, u8) -> Operand) -> Value {
        let axes = (0..3).map(|axis| value(self, axis)).collect();
        Value::Data(
            self.builder
                .define(Type::Array(Type::Scalar(Scalar::Usize).into(), 3), Expr::Construct(axes)),
        )
    }

    fn group_size(&mut self, axis: u8) -> Operand {
        self.extent(self.workgroup[usize::from(axis)])
    }

    pub(super) fn extent(&mut self, extent: Extent) -> Operand {
        match extent {
            Extent::Fixed(side) => index(side as usize),
            Extent::Spec(param) => {
                let side =
                    self.builder.define(self.params[param.index()].ty.clone(), Expr::Param(param));
                self.builder.cast(side, Scalar::Usize)
            }
        }
    }

    fn call_chain(&self, span: Span) -> ir::CallChain {
        span.into_iter().chain(self.chain.iter().rev().copied()).collect()
    }

    /// The address, if it is in a parameter whose kind passes `test`.
    pub(super) fn in_param(
        &self,
        place: &Place,
        test: impl Fn(ParamKind) -> bool,
    ) -> Option<Address> {
        let Place::Memory(address) = place else { return None };
        matches!(address.root, Root::Param(param) if test(self.params[param.index()].kind))
            .then(|| (**address).clone())
    }

    fn uniform_load(&mut self, call: &Call) -> Option<Value> {
        let address = self
            .in_param(&call.pointee(0), |kind| kind == ParamKind::Shared)
            .filter(|it| it.window.is_none());
        let Some(address) = address else {
            return self.refuse(call.span, "`uniform_load` reads one place in a `#[shared]` parameter; have one thread store the value there");
        };
        let load =
            Expr::UniformLoad(self.ir_place(&address, call.span), self.call_chain(call.span));
        let loaded = self.builder.define(address.ty, load);
        Some(self.unpack(loaded))
    }

    fn atomic(&mut self, call: &Call) -> Option<Value> {
        self.on_each(&call.pointee(0), &call.typed.result, &mut |this, place| {
            let Some(address @ Address { ty: Type::Atomic(scalar), .. }) =
                this.in_param(place, |_| true)
            else {
                if matches!(place, Place::Fixed(Value::Absent)) {
                    return Some(Value::Absent);
                }
                return this.refuse(
                    call.span,
                    "an atomic lives in a buffer or in `#[shared]` memory; take it as a parameter",
                );
            };
            let place = this.ir_place(&address, call.span);
            let op = match (call.name, &call.scalars[..]) {
                ("atomic_load", []) => AtomicOp::Load,
                ("atomic_store", &[value]) => {
                    this.builder.push(Stmt::AtomicStore { place, value });
                    return Some(Value::unit());
                }
                ("atomic_compare_exchange", &[current, new]) => {
                    AtomicOp::CompareExchange { current, new }
                }
                (name, &[value]) if let Some(update) = find(&ATOMIC, "atomic_", name) => {
                    AtomicOp::Update(update, value)
                }
                // An argument is no number, which rustc reports.
                ("atomic_compare_exchange", _) | (_, []) => return Some(Value::Absent),
                (name, _) => unreachable!("`{name}` has no row in `ATOMIC`"),
            };
            this.require_atomic(op, scalar, call.span)?;
            Some(Value::Data(this.builder.scalar(scalar, Expr::Atomic { place, op })))
        })
    }

    fn subgroup(&mut self, op: SubgroupOp, call: &Call) -> Option<Value> {
        use SubgroupOp::{BroadcastFirst, Shuffle, ShuffleDown, ShuffleUp, ShuffleXor};
        let (result, span) = (self.stored(&call.typed.result, call.span)?, self.locate(call.span));
        if !matches!(op, BroadcastFirst | Shuffle | ShuffleUp | ShuffleDown | ShuffleXor) {
            self.require_subgroup(op, &call.typed.params[0], call.span)?;
            let value = call.scalars.first().copied().unwrap_or(boolean(false));
            return Some(Value::Data(
                self.builder.define(result, Expr::Subgroup { op, value, lane: None, span }),
            ));
        }
        let lane = call
            .args
            .get(1)
            .map(|lane| self.builder.cast(self.scalar(lane, Scalar::Usize), Scalar::U32));
        self.afford_parts(&result, call.span)?;
        let value = self.pack(&call.args[0], &result);
        let moved = self.exchange(Exchange { op, lane, span }, value, &result)?;
        Some(self.unpack(moved))
    }

    /// A GPU moves only 32-bit scalars between lanes, so anything else goes in pieces.
    fn exchange(&mut self, how: Exchange, value: Operand, ty: &Type) -> Option<Operand> {
        let Some(scalar) = ty.as_scalar() else {
            let Some(count) = ty.part_count() else {
                return self.refuse(Some(how.span), "a matrix cannot move between lanes");
            };
            let mut parts = Vec::new();
            for position in 0..count {
                let part =
                    self.builder.define(ty.part(position)?.clone(), Expr::Extract(value, position));
                parts.push(self.exchange(how, part, ty.part(position)?)?);
            }
            return Some(self.builder.define(ty.clone(), Expr::Construct(parts)));
        };
        let through =
            |this: &mut Self, value, carrier| this.exchange(how, value, &Type::Scalar(carrier));
        Some(match scalar {
            // How many words a `usize` needs is known only once it is narrowed.
            Scalar::U32 | Scalar::I32 | Scalar::F32 | Scalar::Usize | Scalar::Isize => {
                let Exchange { op, lane, span } = how;
                self.builder.scalar(scalar, Expr::Subgroup { op, value, lane, span })
            }
            Scalar::F16 | Scalar::F64 | Scalar::I64 => {
                let carrier = if scalar == Scalar::F16 { Scalar::U16 } else { Scalar::U64 };
                let bits = self.builder.bitcast(value, carrier);
                let moved = through(self, bits, carrier)?;
                self.builder.bitcast(moved, scalar)
            }
            Scalar::U64 => {
                let high = self.builder.binary(BinaryOp::Shr, value, word(32));
                let [low, high] = [value, high].map(|half| self.builder.cast(half, Scalar::U32));
                let halves = [through(self, low, Scalar::U32)?, through(self, high, Scalar::U32)?];
                let [low, high] = halves.map(|half| self.builder.cast(half, Scalar::U64));
                let high = self.builder.binary(BinaryOp::Shl, high, word(32));
                self.builder.binary(BinaryOp::Or, low, high)
            }
            Scalar::Bool | Scalar::U8 | Scalar::I8 | Scalar::U16 | Scalar::I16 => {
                let carrier = if scalar.is_signed() { Scalar::I32 } else { Scalar::U32 };
                let widened = self.builder.cast(value, carrier);
                let moved = through(self, widened, carrier)?;
                if scalar == Scalar::Bool {
                    self.builder.binary(BinaryOp::Ne, moved, word(0))
                } else {
                    self.builder.cast(moved, scalar)
                }
            }
        })
    }
}

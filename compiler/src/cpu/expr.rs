//! Writes values. A pure one that is used once is written where it is used, since each `let` costs
//! the user's build time.

use super::function::{Writer, put};
use super::{items, scalar};
use crate::analysis::query;
use crate::ir::{
    AtomicOp, AtomicUpdate, BinaryOp, Expr, FunctionId, Operand, Place, Scalar, SubgroupOp,
    ThreadValue, Type, ValueId,
};
use proc_macro2::Span;

/// Longer text gets a `let`, which keeps expressions shallow.
const LONGEST_INLINED: usize = 160;

impl Writer<'_, '_> {
    pub fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Literal(literal) => scalar::literal(literal),
            Operand::Value(value) => {
                self.inlined.get(&value).cloned().unwrap_or_else(|| format!("v{}", value.0))
            }
        }
    }

    pub fn scalar_of(&self, operand: Operand) -> Scalar {
        self.function.scalar(operand)
    }

    fn operands(&self, operands: &[Operand]) -> String {
        items::list(operands.iter().map(|&operand| self.operand(operand)))
    }

    pub fn define(&mut self, value: ValueId, expr: &Expr) {
        let ty = &self.function.values[value.index()].ty;
        let (text, is_pure) = match self.pure(ty, expr) {
            Some(text) => (text, true),
            None => (self.effect(ty, expr), false),
        };
        if let Expr::Binary(BinaryOp::Lt, a, b) = *expr {
            self.comparisons.insert(value, format!("{}<{}", self.operand(a), self.operand(b)));
        }
        let is_word = || text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_brief = self.uses[value.index()] <= 1 && text.len() <= LONGEST_INLINED;
        if is_pure && (is_brief || is_word()) {
            self.inlined.insert(value, text);
        } else {
            put!(self, "let v{}={text};", value.0);
        }
    }

    /// The text of an expression that gives the same wherever it stands; `None` for any other.
    fn pure(&mut self, ty: &Type, expr: &Expr) -> Option<String> {
        let result = || ty.as_scalar().expect("arithmetic gives a scalar");
        let text = |operand: &Operand| self.operand(*operand);
        Some(match expr {
            Expr::Zero => self.twin.items.zero(ty),
            Expr::Unary(op, a) => scalar::unary(*op, result(), &text(a)),
            Expr::Binary(op, a, b) => {
                let is_safe_divisor = query::constant(*b).is_some_and(|divisor| divisor > 0);
                scalar::binary(*op, self.scalar_of(*a), &text(a), &text(b), is_safe_divisor)
            }
            Expr::Overflows(op, a, b) => scalar::overflows(*op, &text(a), &text(b)),
            Expr::Cast(a) => scalar::cast(self.scalar_of(*a), result(), &text(a)),
            Expr::Bitcast(a) => {
                scalar::from_bits(result(), &scalar::to_bits(self.scalar_of(*a), &text(a)))
            }
            Expr::Math(function, args) => {
                scalar::math(*function, self.scalar_of(*args.first()?), &self.operands(args))
            }
            Expr::Select { condition, then, otherwise } => {
                format!("(if {}{{{}}}else{{{}}})", text(condition), text(then), text(otherwise))
            }
            Expr::Construct(parts) if parts.is_empty() => self.twin.items.zero(ty),
            Expr::Construct(parts) => items::construct(ty, parts.iter().map(text)),
            Expr::Repeat(a) => format!("[{};{}]", text(a), ty.part_count()?),
            Expr::Extract(whole, index) => match self.function.type_of(*whole) {
                Type::Array(..) => format!("{}[{index}]", text(whole)),
                _ => format!("{}.{index}", text(whole)),
            },
            Expr::Len(param) => format!("n{}", param.0),
            Expr::Param(param) => format!("p{}", param.0),
            Expr::Thread(value) => format!("({} as u64)", thread_value(*value)),
            _ => return None,
        })
    }

    /// Writes what has to come first, and gives the text of the value.
    fn effect(&mut self, ty: &Type, expr: &Expr) -> String {
        match expr {
            Expr::Load(place) => self.load(place),
            Expr::Call { function, args } => self.call(*function, args),
            Expr::Atomic { place, op } => self.atomic_op(place, *op),
            Expr::UniformLoad(place, calls) => {
                self.barrier(calls);
                put!(self, "let u={};", self.load(place));
                self.barrier(calls);
                "u".to_owned()
            }
            Expr::Subgroup { op, value, lane, span } => {
                self.subgroup(ty, *op, *value, *lane, *span)
            }
            Expr::TextureLoad(texel) => self.texture_load(texel, ty),
            Expr::MatrixLoad(tile) => {
                put!(self, "let mut m={};", self.twin.items.zero(ty));
                self.move_matrix("load", tile, ty, "&mut m");
                "m".to_owned()
            }
            Expr::MatrixMulAdd { a, b, c, span } => {
                self.converge(*span);
                let [a, b, c] = [a, b, c].map(|matrix| self.operand(*matrix));
                format!(
                    "{{let mut m={c};multiply_add(t,&{a},&{b},&mut m,{});m}}",
                    is_f16_matrix(ty)
                )
            }
            _ => self.twin.items.zero(ty),
        }
    }

    pub fn call(&self, function: FunctionId, args: &[Operand]) -> String {
        let (index, args) = (function.index(), self.operands(args));
        match &self.twin.module.functions[index].host_equivalent {
            _ if self.twin.can_fail[index] => {
                format!("match helper{index}(t,g,{args}){{Some(r)=>r,None=>{}}}", self.abort())
            }
            Some(path) => format!("{path}({args})"),
            None => format!("helper{index}(t,g,{args})"),
        }
    }

    fn atomic_op(&mut self, place: &Place, op: AtomicOp) -> String {
        match op {
            AtomicOp::Load => self.atomic(place, "Load", None),
            AtomicOp::Update(update, value) => {
                let scalar = self.scalar_of(value);
                let prefix = match update {
                    AtomicUpdate::Swap => "",
                    _ if scalar.is_float() => "Float",
                    AtomicUpdate::Min | AtomicUpdate::Max if scalar.is_signed() => "Signed",
                    _ => "",
                };
                self.atomic(place, &format!("{prefix}{update:?}"), Some(value))
            }
            AtomicOp::CompareExchange { current, new } => {
                let current = scalar::to_bits(self.scalar_of(current), &self.operand(current));
                self.atomic(place, &format!("SwapIf({current} as u64)"), Some(new))
            }
        }
    }

    fn subgroup(
        &mut self,
        ty: &Type,
        op: SubgroupOp,
        value: Operand,
        lane: Option<Operand>,
        span: Span,
    ) -> String {
        let scalar = self.scalar_of(value);
        let number = match scalar {
            Scalar::F32 => "Float",
            Scalar::I32 => "Signed",
            _ => "Unsigned",
        };
        let (point, bits) = (self.point(span), scalar::to_bits(scalar, &self.operand(value)));
        let lane = lane.map_or("0".to_owned(), |lane| self.operand(lane));
        let exchange = |word: &str| {
            format!(
                "t.subgroup({point},SubgroupOp::{op:?},Number::{number},{word} as u32,{lane}).await;"
            )
        };
        self.text += &exchange(&bits);
        if scalar.is_pointer_sized() {
            put!(self, "let low=t.received()[0] as u64;{}", exchange(&format!("({bits}>>32)")));
            return scalar::from_bits(scalar, "(low|(t.received()[0] as u64)<<32)");
        }
        match ty.as_scalar() {
            Some(result) => scalar::from_bits(result, "t.received()[0]"),
            None => "t.received()".to_owned(),
        }
    }

    /// Brings the subgroup together for a matrix operation.
    pub fn converge(&mut self, span: Span) {
        put!(self, "t.converge({}).await;", self.point(span));
    }
}

pub fn is_f16_matrix(ty: &Type) -> bool {
    matches!(ty, Type::Matrix(matrix) if matrix.scalar == Scalar::F16)
}

fn thread_value(value: ThreadValue) -> String {
    match value {
        ThreadValue::GlobalIndex => "g".into(),
        ThreadValue::LocalIndex => "t.local_index()".into(),
        ThreadValue::GroupIndex => "t.group_index()".into(),
        ThreadValue::GlobalId(axis) => format!("t.global_id({axis})"),
        ThreadValue::LocalId(axis) => format!("t.local_id({axis})"),
        ThreadValue::GroupId(axis) => format!("t.group_id({axis})"),
        ThreadValue::GridSize(axis) => format!("t.grid_size({axis})"),
        ThreadValue::SubgroupSize => "t.subgroup_size()".into(),
        ThreadValue::SubgroupLane => "t.subgroup_lane()".into(),
        ThreadValue::SubgroupIndex => "t.subgroup_index()".into(),
        ThreadValue::SubgroupCount => "t.subgroup_count()".into(),
    }
}

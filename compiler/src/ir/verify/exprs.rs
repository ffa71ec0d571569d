//! The types that each expression takes and gives.

use super::places::Use;
use super::{Verdict, Verifier, require};
use crate::ir::Scalar::{Bool, F16, F32, F64, I32, U32};
use crate::ir::{
    AtomicOp, AtomicUpdate, BinaryOp, Expr, MathFn, MatrixRole, Operand, ParamKind, Root, Scalar,
    Settlement, SubgroupOp, ThreadValue, Type, UnaryOp,
};

/// An `f16` is only stored.
fn is_real(scalar: Scalar) -> bool {
    matches!(scalar, F32 | F64)
}

fn is_number(scalar: Scalar) -> bool {
    scalar.is_integer() || is_real(scalar)
}

fn is_bits(scalar: Scalar) -> bool {
    scalar.is_integer() || scalar == Bool
}

/// Gives the scalar, if the operation takes it.
fn taking(scalar: Scalar, is_taken: bool) -> Verdict<Scalar> {
    require!(is_taken, "the operation does not take {}", scalar.name());
    Ok(scalar)
}

impl Verifier<'_> {
    /// `declared` is the type of the value that it defines.
    pub(super) fn expr(&self, expr: &Expr, declared: &Type) -> Verdict {
        let given = self.type_of(expr, declared)?;
        require!(given == *declared, "it gives {given}, not {declared}");
        Ok(())
    }

    fn type_of(&self, expr: &Expr, declared: &Type) -> Verdict<Type> {
        let declared_scalar = || declared.as_scalar().ok_or("it gives a scalar");
        Ok(match expr {
            Expr::Zero => declared.clone(),
            Expr::Unary(op, a) => {
                let scalar = self.scalar(*a)?;
                let is_taken = match op {
                    UnaryOp::Neg => is_number(scalar),
                    UnaryOp::Not => is_bits(scalar),
                };
                Type::Scalar(taking(scalar, is_taken)?)
            }
            Expr::Binary(op, a, b) => Type::Scalar(self.binary(*op, *a, *b)?),
            Expr::Overflows(op, a, b) => {
                let can_overflow = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
                require!(can_overflow, "only a sum, a difference or a product overflows");
                let scalar = self.binary(*op, *a, *b)?;
                taking(scalar, scalar.is_integer())?;
                Type::Scalar(Bool)
            }
            Expr::Cast(a) => {
                let (from, to) = (self.scalar(*a)?, declared_scalar()?);
                let exists = match (from, to) {
                    (F16, F32) | (F32, F16) => true,
                    (F16, _) | (_, F16 | Bool) => false,
                    _ => true,
                };
                require!(exists, "{} does not convert to {declared}", from.name());
                declared.clone()
            }
            Expr::Bitcast(a) => {
                let (from, to) = (self.scalar(*a)?, declared_scalar()?);
                require!(from.bits() == to.bits(), "the widths differ");
                declared.clone()
            }
            Expr::Math(function, args) => Type::Scalar(self.math(*function, args)?),
            Expr::Select { condition, then, otherwise } => {
                self.expect_scalar(*condition, Bool)?;
                let scalar = self.scalar(*then)?;
                self.expect_scalar(*otherwise, scalar)?;
                Type::Scalar(scalar)
            }
            Expr::Construct(parts) => {
                let count = parts.len() as u32;
                require!(declared.part_count() == Some(count), "{declared} has not {count} parts");
                let types = (0..count).filter_map(|index| declared.part(index));
                parts.iter().zip(types).try_for_each(|(&part, ty)| self.expect(part, ty))?;
                declared.clone()
            }
            Expr::Repeat(part) => {
                let Type::Array(element, _) = declared else {
                    return Err("it gives an array".to_owned());
                };
                self.expect(*part, element)?;
                declared.clone()
            }
            Expr::Extract(whole, index) => {
                let whole = self.function.type_of(*whole);
                match whole.part(*index) {
                    Some(part) if Some(*index) < whole.part_count() => part.clone(),
                    _ => return Err(format!("{whole} has no part {index}")),
                }
            }
            Expr::Load(place) => self.place(place, Use::Read)?,
            Expr::Len(param) => {
                self.in_kernel("a parameter")?;
                let is_slice = matches!(self.param(*param)?.kind, ParamKind::Slice(_));
                require!(is_slice, "the parameter is no slice");
                self.expect_index(declared)?;
                declared.clone()
            }
            Expr::Param(param) => {
                self.in_kernel("a parameter")?;
                let param = self.param(*param)?;
                let is_value = matches!(param.kind, ParamKind::Value | ParamKind::Spec);
                require!(is_value, "the parameter is memory");
                param.ty.clone()
            }
            Expr::Thread(value) => {
                require!(axis(*value).is_none_or(|axis| axis < 3), "no such axis");
                self.expect_index(declared)?;
                declared.clone()
            }
            Expr::HasFaulted => {
                self.by_passes("`HasFaulted`")?;
                Type::Scalar(Bool)
            }
            Expr::Settled(settlement, answer) => {
                self.by_passes("`Settled`")?;
                self.in_kernel("what a launch settles")?;
                if let Settlement::Round(param) = settlement {
                    let is_value = self.param(*param)?.kind == ParamKind::Value;
                    require!(is_value, "the parameter is no value");
                }
                self.expect_scalar(*answer, Bool)?;
                Type::Scalar(Bool)
            }
            Expr::Call { function, args } => {
                self.call(*function, args)?.ok_or("the helper has no result")?.clone()
            }
            Expr::Atomic { place, op } => Type::Scalar(self.atomic_op(self.atomic(place)?, *op)?),
            Expr::UniformLoad(place, _) => {
                let is_shared = match place.root {
                    Root::Param(param) => self.param(param)?.kind == ParamKind::Shared,
                    Root::Local(_) | Root::Table(_) => false,
                };
                require!(is_shared, "the place is not in shared memory");
                match self.place(place, Use::Read)? {
                    Type::Atomic(scalar) => Type::Scalar(scalar),
                    plain => plain,
                }
            }
            Expr::Subgroup { op, value, lane, .. } => self.subgroup(*op, *value, *lane)?,
            Expr::TextureLoad(texel) => {
                let lane = self.texel(texel, Use::Read)?.channel().in_kernel();
                Type::Array(Type::Scalar(lane).into(), 4)
            }
            Expr::MatrixLoad(tile) => {
                self.tile(tile, declared, Use::Read)?;
                declared.clone()
            }
            Expr::MatrixMulAdd { a, b, c, .. } => {
                let types = [a, b, c].map(|&operand| self.function.type_of(operand));
                let [Type::Matrix(a), Type::Matrix(b), Type::Matrix(c)] = types else {
                    return Err("the operation takes matrices".to_owned());
                };
                let roles = [MatrixRole::Left, MatrixRole::Right, MatrixRole::Accumulator];
                let fit = [a.role, b.role, c.role] == roles
                    && a.scalar == b.scalar
                    && [a.side, b.side] == [c.side; 2];
                require!(fit, "the matrices do not fit together");
                Type::Matrix(c)
            }
        })
    }

    fn binary(&self, op: BinaryOp, a: Operand, b: Operand) -> Verdict<Scalar> {
        use BinaryOp::*;
        let scalar = self.scalar(a)?;
        let (is_taken, right, result) = match op {
            Add | Sub | Mul | Div => (is_number(scalar), scalar, scalar),
            Rem => (scalar.is_integer(), scalar, scalar),
            And | Or | Xor => (is_bits(scalar), scalar, scalar),
            Shl | Shr => (scalar.is_integer(), U32, scalar),
            Eq | Ne | Lt | Le | Gt | Ge => (scalar != F16, scalar, Bool),
        };
        taking(scalar, is_taken)?;
        self.expect_scalar(b, right)?;
        Ok(result)
    }

    fn math(&self, function: MathFn, args: &[Operand]) -> Verdict<Scalar> {
        use MathFn::*;
        let scalar = self.scalar(*args.first().ok_or("the function takes arguments")?)?;
        let (count, is_taken) = match function {
            Min | Max => (2, is_number(scalar)),
            CountOnes | LeadingZeros | TrailingZeros | ReverseBits => (1, scalar == U32),
            Dot4U8 | Dot4I8 => (2, scalar == U32),
            Abs | Floor | Ceil | Trunc | RoundTiesEven | Sqrt => (1, is_real(scalar)),
            MulAdd | Residual => (3, is_real(scalar)),
            Fence(key) => {
                (1, (scalar.is_float() || scalar == Scalar::U32) && (1..16).contains(&key))
            }
            FastSqrt => (1, scalar == F32),
            InverseSqrt | Exp | Exp2 | Ln | Log2 | Sin | Cos => (1, scalar == F32),
            FastDiv | Pow => (2, scalar == F32),
        };
        taking(scalar, is_taken)?;
        require!(args.len() == count, "the function takes {count} arguments");
        args.iter().try_for_each(|&arg| self.expect_scalar(arg, scalar))?;
        Ok(if function == Dot4I8 { I32 } else { scalar })
    }

    fn atomic_op(&self, scalar: Scalar, op: AtomicOp) -> Verdict<Scalar> {
        use AtomicUpdate::*;
        let (operands, takes_floats) = match op {
            AtomicOp::Load => (vec![], true),
            AtomicOp::Update(Swap | Add | Sub | Min | Max, value) => (vec![value], true),
            AtomicOp::Update(And | Or | Xor, value) => (vec![value], false),
            AtomicOp::CompareExchange { current, new } => (vec![current, new], false),
        };
        operands.into_iter().try_for_each(|operand| self.expect_scalar(operand, scalar))?;
        taking(scalar, takes_floats || scalar.is_integer())
    }

    fn subgroup(&self, op: SubgroupOp, value: Operand, lane: Option<Operand>) -> Verdict<Type> {
        use SubgroupOp::*;
        self.in_kernel("a subgroup operation")?;
        let scalar = self.scalar(value)?;
        let is_word = matches!(scalar, U32 | I32 | F32);
        let can_move = is_word || scalar.is_pointer_sized();
        let (is_taken, is_shuffle) = match op {
            BroadcastFirst => (can_move, false),
            Add | Mul | Min | Max => (is_word, false),
            InclusiveAdd | ExclusiveAdd | InclusiveMul | ExclusiveMul => (is_word, false),
            And | Or | Xor => (matches!(scalar, U32 | I32), false),
            All | Any | Ballot => (scalar == Bool, false),
            Shuffle | ShuffleUp | ShuffleDown | ShuffleXor => (can_move, true),
        };
        taking(scalar, is_taken)?;
        require!(lane.is_some() == is_shuffle, "the shuffles take a lane, and nothing else does");
        lane.map_or(Ok(()), |lane| self.expect_scalar(lane, U32))?;
        Ok(match op == Ballot {
            true => Type::Array(Type::Scalar(U32).into(), 4),
            false => Type::Scalar(scalar),
        })
    }
}

fn axis(value: ThreadValue) -> Option<u8> {
    use ThreadValue::*;
    match value {
        GlobalId(axis) | LocalId(axis) | GroupId(axis) | GridSize(axis) => Some(axis),
        GlobalIndex | LocalIndex | GroupIndex => None,
        SubgroupSize | SubgroupLane | SubgroupIndex | SubgroupCount => None,
    }
}

//! The IR's scalar operations, each with the IR's exact meaning.

use super::text::Code;
use super::types::{bits, holder, is_narrow};
use super::wide::is_wide;
use super::writer::Writer;
use crate::ir::{BinaryOp, MathFn, Scalar, UnaryOp, fold};
use kernelgraph_abi::launch::RUN_TIME_ZERO;
use kernelgraph_abi::markup::Choice;

impl Writer {
    pub fn unary(&mut self, op: UnaryOp, a: &Code, scalar: Scalar) -> Code {
        match op {
            UnaryOp::Not if scalar == Scalar::Bool => a.not(),
            UnaryOp::Not => wrap(a.unary("~"), scalar),
            UnaryOp::Neg if scalar.is_unsigned() || is_wide(scalar) => {
                let zero = self.integer(scalar, 0);
                self.binary(BinaryOp::Sub, &zero, a, scalar)
            }
            UnaryOp::Neg => wrap(a.unary("-"), scalar),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: &Code, b: &Code, scalar: Scalar) -> Code {
        use BinaryOp::{Add, Ge, Gt, Le, Lt, Mul, Shl, Sub, Xor};
        match op {
            _ if is_wide(scalar) => self.wide_binary(op, a, b, scalar),
            Xor if scalar == Scalar::Bool => a.binary("!=", b),
            Lt | Le | Gt | Ge if scalar == Scalar::Bool => {
                a.clone().apply("u32").binary(op.symbol(), &b.clone().apply("u32"))
            }
            Add | Sub | Mul | Shl => wrap(a.binary(op.symbol(), b), scalar),
            _ => a.binary(op.symbol(), b),
        }
    }

    pub fn overflows(&mut self, op: BinaryOp, a: Code, b: Code, scalar: Scalar) -> Code {
        if is_narrow(scalar) {
            let exact = self.stable(a.binary(op.symbol(), &b));
            return wrap(exact.clone(), scalar).binary("!=", &exact);
        }
        let factor = b.literal.map(|literal| literal.to_integer());
        match (op, scalar.is_signed(), factor) {
            (BinaryOp::Add, false, _) => self.binary(BinaryOp::Gt, &a, &b.unary("~"), scalar),
            (BinaryOp::Sub, false, _) => self.binary(BinaryOp::Lt, &a, &b, scalar),
            (_, false, Some(factor @ 1..)) => {
                let most = self.integer(scalar, fold::bounds(scalar).1 / factor);
                self.binary(BinaryOp::Gt, &a, &most, scalar)
            }
            _ if is_wide(scalar) => {
                self.wide(&format!("{op:?}_overflows").to_lowercase(), scalar, &[a, b])
            }
            _ => Code::call(&self.overflow_test(op, holder(scalar)), &[a, b]),
        }
    }

    /// Of `u32` or `i32`.
    fn overflow_test(&mut self, op: BinaryOp, scalar: Scalar) -> String {
        let ty = self.scalar_name(scalar);
        let key = format!("{op:?}_overflows_{ty}").to_lowercase();
        self.support_function(&key, |w, name| {
            let (half, most) = (bits(scalar) / 2, fold::bounds(scalar).1);
            let body = match op {
                BinaryOp::Add => "return ((a ^ (a + b)) & (b ^ (a + b))) < 0;".into(),
                BinaryOp::Sub => "return ((a ^ b) & (a ^ (a - b))) < 0;".into(),
                _ if scalar.is_unsigned() => {
                    let low = w.integer(scalar, most >> half);
                    format!(
                        "let high = vec2(a, b) >> vec2({half}u);
    let low = vec2(a, b) & vec2({low});
    let middle = high.x * low.y + low.x * high.y + ((low.x * low.y) >> {half}u);
    return (min(high.x, high.y) != 0) | (middle > {low});"
                    )
                }
                _ => {
                    let unsigned = Scalar::U32;
                    let (test, word) = (w.overflow_test(op, unsigned), unsigned.name());
                    let (most, sign) = (w.integer(unsigned, most), bits(scalar) - 1);
                    format!(
                        "let x = bitcast<{word}>((a ^ (a >> {sign}u)) - (a >> {sign}u));
    let y = bitcast<{word}>((b ^ (b >> {sign}u)) - (b >> {sign}u));
    return {test}(x, y) | (x * y > {most} + (bitcast<{word}>(a ^ b) >> {sign}u));"
                    )
                }
            };
            format!("fn {name}(a: {ty}, b: {ty}) -> bool {{\n    {body}\n}}\n\n")
        })
    }

    pub fn cast(&mut self, a: Code, from: Scalar, to: Scalar) -> Code {
        let name = self.scalar_name(to);
        match (from, to) {
            _ if from == to => a,
            (Scalar::F16, _) => a.apply("unpack2x16float").member("x"),
            (_, Scalar::F16) => a.apply(&self.support_function("f32_to_f16", |_, f| f32_to_f16(f))),
            _ if is_wide(from) || is_wide(to) => self.wide_cast(a, from, to),
            (Scalar::U32, Scalar::F32) => {
                let exact = self.support_function("u32_to_f32", |_, f| u32_to_f32(f));
                a.apply(&Choice::Browser.either(&exact, name))
            }
            (Scalar::Bool, Scalar::F64) => a.apply("u32").apply(name),
            (Scalar::Bool, _) | (_, Scalar::F32 | Scalar::F64) => a.apply(name),
            (Scalar::F32 | Scalar::F64, _) => a.apply(&self.saturating_cast(from, to)),
            _ => self.integer_cast(a, from, to),
        }
    }

    /// Between integers of at most 32 bits.
    fn integer_cast(&mut self, mut a: Code, from: Scalar, to: Scalar) -> Code {
        if holder(from) != holder(to) {
            a = a.apply(self.scalar_name(to));
        }
        let (source, target) = (fold::bounds(from), fold::bounds(to));
        if target.0 <= source.0 && source.1 <= target.1 { a } else { wrap(a, to) }
    }

    fn saturating_cast(&mut self, from: Scalar, to: Scalar) -> String {
        self.support_function(&format!("{}_to_{}", from.name(), to.name()), |w, name| {
            let (float, int) = (w.scalar_name(from), w.scalar_name(to));
            let (least, most) = fold::bounds(to);
            let (limit, most) = (most + 1, w.integer(to, most));
            // Drivers may assume that floats are never NaN, but not that bits never say so.
            let is_nan = if from == Scalar::F32 {
                "(bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u".to_owned()
            } else {
                format!("{} > 0x7ff00000u", w.call_routine("size", from, &[Code::atom("x")]))
            };
            format!(
                "fn {name}(x: {float}) -> {int} {{
    let saturated = select({int}(max(x, {least}.0)), {most}, x >= {limit}.0);
    return select(saturated, {int}(), {is_nan});
}}\n\n"
            )
        })
    }

    pub fn bitcast(&mut self, a: Code, from: Scalar, to: Scalar) -> Code {
        let as_integer = |scalar| if scalar == Scalar::F16 { Scalar::U16 } else { scalar };
        match (as_integer(from), as_integer(to)) {
            (from, to) if holder(from) == holder(to) => a,
            (from, to) if is_narrow(to) => self.integer_cast(a, from, to),
            _ => match a.literal {
                Some(literal) => self.integer(to, literal.bits.into()),
                None if bits(to) == 64 => {
                    let words = self.split_wide(a, from);
                    self.join_wide(words, to)
                }
                None => a.apply(&format!("bitcast<{}>", self.scalar_name(to))),
            },
        }
    }

    /// A scalar as one word or two, the low one first, each a `u32`.
    pub fn words(&mut self, a: Code, scalar: Scalar) -> Vec<Code> {
        match (a.literal, bits(scalar)) {
            (Some(literal), 64) => [literal.bits, literal.bits >> 32].map(Code::number).into(),
            (_, 64) => {
                let both = self.split_wide(a, scalar);
                let both = self.stable(both);
                vec![both.member("x"), both.member("y")]
            }
            (_, 1) => vec![a.apply("u32")],
            (Some(literal), _) if scalar.is_signed() => {
                vec![self.integer(Scalar::U32, literal.to_integer())]
            }
            _ => vec![self.bitcast(a, holder(scalar), Scalar::U32)],
        }
    }

    /// A 64-bit scalar from two `u32`s.
    pub fn join_words(&mut self, low: Code, high: Code, scalar: Scalar) -> Code {
        self.join_wide(Code::call("vec2u", &[low, high]), scalar)
    }
}

pub fn math(function: MathFn, args: &[Code]) -> Code {
    let name = match function {
        MathFn::Min => "min",
        MathFn::Max => "max",
        MathFn::CountOnes => "countOneBits",
        MathFn::LeadingZeros => "countLeadingZeros",
        MathFn::TrailingZeros => "countTrailingZeros",
        MathFn::ReverseBits => "reverseBits",
        MathFn::Dot4U8 => "dot4U8Packed",
        MathFn::Dot4I8 => "dot4I8Packed",
        MathFn::Abs => "abs",
        MathFn::Floor => "floor",
        MathFn::Ceil => "ceil",
        MathFn::Trunc => "trunc",
        MathFn::RoundTiesEven => "round",
        MathFn::FastSqrt => "sqrt",
        MathFn::FastDiv => return args[0].binary("/", &args[1]),
        // `float` writes these.
        MathFn::Sqrt | MathFn::MulAdd | MathFn::Residual | MathFn::Fence(_) => {
            return Code::invalid();
        }
        MathFn::InverseSqrt => "inverseSqrt",
        MathFn::Exp => "exp",
        MathFn::Exp2 => "exp2",
        MathFn::Ln => "log",
        MathFn::Log2 => "log2",
        MathFn::Pow => "pow",
        MathFn::Sin => "sin",
        MathFn::Cos => "cos",
    };
    Code::call(name, args)
}

/// Brings a 32-bit result back into the range of a narrow type.
fn wrap(code: Code, scalar: Scalar) -> Code {
    if !is_narrow(scalar) {
        code
    } else if scalar.is_signed() {
        // If NVIDIA's driver can see that this extends a sign, it may take a sum of two narrow
        // numbers to be narrow already, and leave it out.
        let unused = Code::number((32 - bits(scalar)).into());
        code.binary("<<", &unused).binary(">>", &unused.binary("+", &Code::atom(RUN_TIME_ZERO)))
    } else {
        code.binary("&", &Code::mask((1 << bits(scalar)) - 1))
    }
}

/// In integers, unless the device is known: `pack2x16float` may round either way, and says nothing
/// of large values. Even there it loses the bits of a NaN.
fn f32_to_f16(name: &str) -> String {
    let in_integers = "let exponent = size >> 23u;
    let is_normal = exponent > 112u;
    let digits = select((size & 0x7fffffu) | 0x800000u, size - (112u << 23u), is_normal);
    let dropped = select(min(126u - exponent, 31u), 13u, is_normal);
    let rounded = (digits + (1u << (dropped - 1u)) - 1u + ((digits >> dropped) & 1u)) >> dropped;
    let number = min(rounded, 0x7c00u);";
    let number =
        Choice::RoundsHalves.either("let number = pack2x16float(vec2f(x, 0.0));", in_integers);
    format!(
        "fn {name}(x: f32) -> u32 {{
    let size = bitcast<u32>(x) & 0x7fffffffu;
    {number}
    let nan = 0x7e00u | ((size >> 13u) & 0x3ffu);
    return ((bitcast<u32>(x) >> 16u) & 0x8000u) | select(number, nan, size > 0x7f800000u);
}}\n\n"
    )
}

/// Chromium's software driver rounds twice from 2^31 on. Halved, a number converts as an `i32` does,
/// and its last bit can only break a tie.
fn u32_to_f32(name: &str) -> String {
    Choice::Browser.when(&format!(
        "fn {name}(x: u32) -> f32 {{
    return select(f32(x), f32((x >> 1u) | (x & 1u)) * 2.0f, x >= 0x80000000u);
}}\n\n"
    ))
}

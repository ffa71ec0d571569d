//! Float operations with Rust's results, which WGSL's own do not promise.
//!
//! Each is a call of a routine from the `.wgsl` files here. NaN and infinity are told by their
//! bits, since a driver may assume that neither occurs.

mod streams;

pub use streams::fenced_stream;

use super::text::Code;
use super::writer::Writer;
use crate::ir::{BinaryOp, Literal, MathFn, Scalar, fold};
use kernelgraph_abi::launch::RUN_TIME_ZERO;

const OF_F32: &str = include_str!("f32.wgsl");
const OF_F64: &str = include_str!("f64.wgsl");
const OF_EITHER: &str = include_str!("routines.wgsl");

impl Writer {
    /// Of two `f32`s or two `f64`s.
    pub fn float_binary(&mut self, op: BinaryOp, a: &Code, b: &Code, scalar: Scalar) -> Code {
        use BinaryOp::{Add, And, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Shr, Sub, Xor};
        let (name, mirrored) = match op {
            Add | Sub | Mul => return a.binary(op.symbol(), b),
            Div => return self.call_routine("divide", scalar, &[a.clone(), b.clone()]),
            Ne => return self.float_binary(Eq, a, b, scalar).not(),
            Eq => ("equal", "equal"),
            Lt => ("less", "greater"),
            Le => ("at_most", "at_least"),
            Gt => ("greater", "less"),
            Ge => ("at_least", "at_most"),
            Rem | And | Or | Xor | Shl | Shr => return Code::invalid(),
        };
        let is_bound = |code: &Code| code.literal.is_some_and(is_plain_bound);
        let (name, args) = match (is_bound(a), is_bound(b)) {
            (_, true) => (format!("{name}_constant"), [a, b]),
            (true, false) => (format!("{mirrored}_constant"), [b, a]),
            (false, false) => (name.to_owned(), [a, b]),
        };
        self.call_routine(&name, scalar, &args.map(Code::clone))
    }

    /// `None` if WGSL's function of that name will do.
    pub fn float_math(&mut self, function: MathFn, args: &[Code], scalar: Scalar) -> Option<Code> {
        Some(match (function, args) {
            (MathFn::Sqrt, _) => self.call_routine("sqrt", scalar, args),
            (MathFn::Trunc, _) if scalar == Scalar::F64 => self.call_routine("trunc", scalar, args),
            (MathFn::MulAdd, _) => self.call_routine("mul_add", scalar, args),
            (MathFn::Residual, _) => self.call_routine("residual", scalar, args),
            (MathFn::Fence(key), [x]) => {
                let is_firm = key == MathFn::CAST_KEY || x.literal.is_some();
                let key = Code::number(key.into());
                if matches!(scalar, Scalar::F16 | Scalar::U32) {
                    x.binary("+", &key.binary("*", &Code::atom(RUN_TIME_ZERO)))
                } else {
                    let name = if is_firm { "firm_fence" } else { "fence" };
                    self.call_routine(name, scalar, &[x.clone(), key])
                }
            }
            _ => return None,
        })
    }

    /// An infinity or a NaN, which no constant expression may be and no driver should see.
    pub fn non_finite(&mut self, literal: Literal) -> String {
        let words = match literal.scalar {
            Scalar::F64 => vec![literal.bits as u32, (literal.bits >> 32) as u32],
            _ => vec![literal.bits as u32],
        };
        let words: Vec<_> = words.into_iter().map(Code::mask).collect();
        self.call_routine("from_bits", literal.scalar, &words).to_string()
    }

    pub(super) fn call_routine(&mut self, name: &str, scalar: Scalar, args: &[Code]) -> Code {
        Code::call(&self.float_routine(name, scalar), args)
    }

    /// The routine's name in this module. It is written on first use, after those that it calls.
    fn float_routine(&mut self, name: &str, scalar: Scalar) -> String {
        let float = self.scalar_name(scalar);
        self.support_function(&format!("{float}_{name}"), |w, own_name| {
            let mut pieces = routine_text(name, scalar).split('$');
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let end = piece.find(|c: char| !c.is_ascii_alphabetic() && c != '_');
                let (blank, rest) = piece.split_at(end.unwrap_or(piece.len()));
                match constant(blank, scalar) {
                    Some(value) => text += value,
                    None if blank == name => text += own_name,
                    None => text += &w.float_routine(blank, scalar),
                }
                text += rest;
            }
            text + "\n\n"
        })
    }
}

fn routine_text(name: &str, scalar: Scalar) -> &'static str {
    let head = format!("fn ${name}(");
    let files = [if scalar == Scalar::F64 { OF_F64 } else { OF_F32 }, OF_EITHER];
    let from_head = files.iter().find_map(|file| Some(&file[file.find(&head)?..]));
    from_head.and_then(|text| text.split("\n\n").next()).expect("the routine exists").trim_end()
}

fn constant(name: &str, scalar: Scalar) -> Option<&'static str> {
    let (single, double) = match name {
        "T" => ("f32", "f64"),
        "ZERO" => (RUN_TIME_ZERO, RUN_TIME_ZERO),
        "BIAS" => ("127", "1023"),
        // The high word's bits of fraction: their number and their mask.
        "SHIFT" => ("23u", "20u"),
        "FRACTION" => ("0x7fffffu", "0xfffffu"),
        // High words.
        "ONE" => ("0x3f800000u", "0x3ff00000u"),
        "INFINITY" => ("0x7f800000u", "0x7ff00000u"),
        // The range in which no step of a quotient or a root overflows or underflows, as high words
        // less their signs: 2^-48 to 2^48, and 2^-120 to 2^120.
        "MODERATE_START" => ("0x4f000000u", "0x70e00000u"),
        "MODERATE_WIDTH" => ("0x60000000u", "0x1e000000u"),
        "EPSILON" => ("0x1p-23f", "0x1p-52lf"),
        // Past these differences of exponents, one of a product and an addend is only a nudge.
        "WIDEST_GAP" => ("34", "63"),
        "NARROWEST_GAP" => ("-58", "-116"),
        // Stands for the exponent of infinity and NaN, and its opposite for that of zero.
        "ENDLESS" => ("10000", "10000"),
        _ => return None,
    };
    Some(if scalar == Scalar::F64 { double } else { single })
}

/// Whether a comparison with it can be made on the bits alone.
fn is_plain_bound(literal: Literal) -> bool {
    literal.scalar == Scalar::F32 && fold::to_float(literal).is_some_and(|bound| !bound.is_nan())
}

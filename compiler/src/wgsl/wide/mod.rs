//! `u64` and `i64`, as the device's own where it has them and as pairs of words where it has not.
//!
//! Every operation but the bitwise ones is a call of a routine in `routines.wgsl`, and only those
//! routines, the two types and the literals hold the choice. Nothing else may spell such a type.

use super::text::Code;
use super::writer::Writer;
use crate::ir::{BinaryOp, Literal, Scalar};
use kernelgraph_abi::launch::RUN_TIME_ZERO;
use kernelgraph_abi::markup::Choice;

const ROUTINES: &str = include_str!("routines.wgsl");

pub fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U64 | Scalar::I64)
}

pub fn literal(literal: Literal) -> String {
    let native = match literal.to_integer() {
        // The least integer has no literal: its digits are out of range before the minus.
        number if number == i64::MIN.into() => "i64(-9223372036854775807 - 1)".to_owned(),
        number if literal.scalar.is_signed() => format!("i64({number})"),
        number => format!("{number}lu"),
    };
    let pair = format!("vec2u({}u, {}u)", literal.bits as u32, literal.bits >> 32);
    Choice::Int64.either(&native, &pair)
}

impl Writer {
    /// The alias that stands for the type, which is declared on first use.
    pub(super) fn wide_type(&mut self, scalar: Scalar) -> &'static str {
        let alias = if scalar.is_signed() { "I64§" } else { "U64§" };
        self.support_function(scalar.name(), |_, _| {
            format!("alias {alias} = {};\n\n", Choice::Int64.either(scalar.name(), "vec2u"))
        });
        alias
    }

    /// Calls the routine of this name for a 64-bit type.
    pub(super) fn wide(&mut self, name: &str, scalar: Scalar, args: &[Code]) -> Code {
        Code::call(&self.routine(name, scalar), args)
    }

    fn routine(&mut self, name: &str, scalar: Scalar) -> String {
        self.support_function(&format!("{}_{name}", scalar.name()), |w, own_name| {
            let start = ROUTINES.find(&format!("fn ${name}(")).expect("the routine exists");
            let text = ROUTINES[start..].split("\n\n").next().unwrap_or_default().trim_end();
            let mut pieces = text.split('$');
            let mut out = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let (blank, rest) = piece.split_at(end.unwrap_or(piece.len()));
                match blank {
                    "T" => out.push_str(w.wide_type(scalar)),
                    "U" => out.push_str(w.wide_type(Scalar::U64)),
                    "SIGNED" => out.push_str(&scalar.is_signed().to_string()),
                    "ZERO" => out.push_str(RUN_TIME_ZERO),
                    _ if blank == name => out.push_str(own_name),
                    _ => out.push_str(&match blank.strip_prefix("u64_") {
                        Some(unsigned) => w.routine(unsigned, Scalar::U64),
                        None => w.routine(blank, scalar),
                    }),
                }
                out.push_str(rest);
            }
            out + "\n\n"
        })
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, a: &Code, b: &Code, scalar: Scalar) -> Code {
        let divisor = b.literal.filter(|by| scalar.is_unsigned() && by.bits.is_power_of_two());
        let (name, first, second) = match (op, divisor) {
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) => return a.binary(op.symbol(), b),
            (BinaryOp::Rem, Some(by)) => {
                return a.binary("&", &self.integer(scalar, (by.bits - 1).into()));
            }
            (BinaryOp::Div, Some(by)) => ("shr", a, &Code::number(by.bits.ilog2().into())),
            (BinaryOp::Div, None) => ("div", a, b),
            (BinaryOp::Rem, None) => ("rem", a, b),
            (BinaryOp::Add, _) => ("add", a, b),
            (BinaryOp::Sub, _) => ("sub", a, b),
            (BinaryOp::Mul, _) => ("mul", a, b),
            (BinaryOp::Shl, _) => ("shl", a, b),
            (BinaryOp::Shr, _) => ("shr", a, b),
            (BinaryOp::Eq | BinaryOp::Ne, _) => ("equal", a, b),
            (BinaryOp::Lt | BinaryOp::Ge, _) => ("less", a, b),
            (BinaryOp::Gt | BinaryOp::Le, _) => ("less", b, a),
        };
        let call = self.wide(name, scalar, &[first.clone(), second.clone()]);
        if matches!(op, BinaryOp::Ne | BinaryOp::Ge | BinaryOp::Le) { call.not() } else { call }
    }

    /// Rust's `as` between two different types, of which one is a 64-bit integer.
    pub(super) fn wide_cast(&mut self, a: Code, from: Scalar, to: Scalar) -> Code {
        if is_wide(from) && to.is_float() {
            self.wide(&format!("to_{}", to.name()), from, &[a])
        } else if is_wide(from) {
            let words = self.wide("words", from, &[a]);
            if is_wide(to) {
                self.wide("from_words", to, &[words])
            } else {
                self.cast(words.member("x"), Scalar::U32, to)
            }
        } else if from == Scalar::F64 {
            let bits = self.split_wide(a, from);
            self.wide("from_f64", to, &[bits])
        } else if from == Scalar::F32 {
            self.wide("from_f32", to, &[a])
        } else {
            let word = if from.is_signed() { Scalar::I32 } else { Scalar::U32 };
            let a = self.cast(a, from, word);
            self.wide(&format!("from_{}", word.name()), to, &[a])
        }
    }

    /// The bits of a 64-bit integer or an `f64`, as a `vec2u`.
    pub(super) fn split_wide(&mut self, a: Code, scalar: Scalar) -> Code {
        if is_wide(scalar) {
            return self.wide("words", scalar, &[a]);
        }
        self.call_routine("words", scalar, &[a])
    }

    /// The reverse of [`Self::split_wide`].
    pub(super) fn join_wide(&mut self, words: Code, scalar: Scalar) -> Code {
        if is_wide(scalar) {
            return self.wide("from_words", scalar, &[words]);
        }
        self.call_routine("from_words", scalar, &[words])
    }
}

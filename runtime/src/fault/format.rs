//! Rust's format syntax, interpreted at run time. It gives the text that `format!` would.
//!
//! A `format!` for each site would be simpler, but every user's build would pay to compile it.

use kernelgraph_abi::Scalar;
use kernelgraph_abi::report::WIDE_MARK;
use std::fmt::{Debug, Display, LowerExp};

/// Fills each `{}` or `{:spec}` of `format` with the next operand, given as its type and bits.
pub fn render(format: &str, mut operands: impl Iterator<Item = (Scalar, u64)>) -> String {
    let mut text = String::new();
    let mut rest = format;
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let mut inside = &rest[1..];
        let is_wide = eat(&mut inside, WIDE_MARK);
        let Some(((spec, after), (ty, bits))) = Spec::parse(inside).zip(operands.next()) else {
            break;
        };
        text += &match is_wide.then(|| operands.next()).flatten() {
            Some((_, low)) => spec.apply_wide(ty, u128::from(bits) << 64 | u128::from(low)),
            None => spec.apply(ty, bits),
        };
        rest = after;
    }
    text + rest
}

#[derive(Default)]
struct Spec<'a> {
    fill: Option<char>,
    align: Option<char>,
    plus: bool,
    alternate: bool,
    zero: bool,
    width: usize,
    precision: Option<usize>,
    /// `?`, `x`, `e` and so on; empty for `Display`.
    style: &'a str,
}

impl<'a> Spec<'a> {
    /// Reads what follows a `{`, and gives what follows the `}`.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let mut spec = Self::default();
        let Some(mut text) = text.strip_prefix(':') else {
            return Some((spec, text.split_once('}')?.1));
        };
        let mut chars = text.chars();
        match (chars.next(), chars.next()) {
            (fill, align @ Some('<' | '^' | '>')) => {
                (spec.fill, spec.align, text) = (fill, align, chars.as_str());
            }
            (align @ Some('<' | '^' | '>'), _) => (spec.align, text) = (align, &text[1..]),
            _ => {}
        }
        spec.plus = eat(&mut text, '+');
        eat(&mut text, '-');
        spec.alternate = eat(&mut text, '#');
        spec.zero = eat(&mut text, '0');
        spec.width = number(&mut text).unwrap_or(0);
        spec.precision = eat(&mut text, '.').then(|| number(&mut text)).flatten();
        let (style, rest) = text.split_once('}')?;
        spec.style = style.trim();
        Some((spec, rest))
    }

    fn apply(&self, ty: Scalar, bits: u64) -> String {
        let (prefix, digits) = match ty {
            Scalar::Bool => {
                let word = (bits != 0).to_string();
                return self.pad(&word[..word.len().min(self.precision.unwrap_or(5))], '<');
            }
            Scalar::F16 => ("", self.decimal(half::f16::from_bits(bits as u16).to_f32())),
            Scalar::F32 => ("", self.decimal(f32::from_bits(bits as u32))),
            Scalar::F64 => ("", self.decimal(f64::from_bits(bits))),
            Scalar::U8 => self.integer(bits as u8, bits & 0xff),
            Scalar::I8 => self.integer(bits as i8, bits & 0xff),
            Scalar::U16 => self.integer(bits as u16, bits & 0xffff),
            Scalar::I16 => self.integer(bits as i16, bits & 0xffff),
            Scalar::U32 => self.integer(bits as u32, bits & 0xffff_ffff),
            Scalar::I32 => self.integer(bits as i32, bits & 0xffff_ffff),
            Scalar::U64 | Scalar::Usize => self.integer(bits, bits),
            Scalar::I64 | Scalar::Isize => self.integer(bits as i64, bits),
        };
        self.lay_out(prefix, &digits)
    }

    fn apply_wide(&self, high: Scalar, bits: u128) -> String {
        let (prefix, digits) = match high {
            Scalar::I64 => self.integer(bits.cast_signed(), bits),
            _ => self.integer(bits, bits),
        };
        self.lay_out(prefix, &digits)
    }

    fn lay_out(&self, prefix: &str, digits: &str) -> String {
        let (sign, digits) = match digits.strip_prefix('-') {
            Some(digits) => ("-", digits),
            None => (if self.plus && digits != "NaN" { "+" } else { "" }, digits),
        };
        let prefix = if self.alternate { prefix } else { "" };
        let length = sign.len() + prefix.len() + digits.len();
        let zeros = "0".repeat(if self.zero { self.width.saturating_sub(length) } else { 0 });
        self.pad(&[sign, prefix, &zeros, digits].concat(), '>')
    }

    /// The prefix that `#` adds, and the digits.
    fn integer(
        &self,
        value: impl Display + Debug + LowerExp,
        bits: impl Into<u128>,
    ) -> (&str, String) {
        let bits: u128 = bits.into();
        match self.style {
            "x" | "x?" => ("0x", format!("{bits:x}")),
            "X" | "X?" => ("0x", format!("{bits:X}")),
            "o" => ("0o", format!("{bits:o}")),
            "b" => ("0b", format!("{bits:b}")),
            _ => ("", self.decimal(value)),
        }
    }

    fn decimal(&self, value: impl Display + Debug + LowerExp) -> String {
        let text = match (self.style, self.precision) {
            ("e" | "E", Some(precision)) => format!("{value:.precision$e}"),
            ("e" | "E", None) => format!("{value:e}"),
            (_, Some(precision)) => format!("{value:.precision$}"),
            ("", None) => format!("{value}"),
            (_, None) => format!("{value:?}"),
        };
        if self.style == "E" { text.replace('e', "E") } else { text }
    }

    fn pad(&self, text: &str, default_align: char) -> String {
        let spare = self.width.saturating_sub(text.len());
        let before = match self.align.unwrap_or(default_align) {
            '<' => 0,
            '^' => spare / 2,
            _ => spare,
        };
        let fill = self.fill.unwrap_or(' ').to_string();
        fill.repeat(before) + text + &fill.repeat(spare - before)
    }
}

fn eat(text: &mut &str, flag: char) -> bool {
    text.strip_prefix(flag).map(|rest| *text = rest).is_some()
}

fn number(text: &mut &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    *text = rest;
    digits.parse::<u16>().ok().map(usize::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! assert_as_format {
        ($ty:ident, $value:expr, $bits:expr, $($format:literal)*) => {$(
            let text = render($format, [(Scalar::$ty, $bits as u64)].into_iter());
            assert_eq!(text, format!($format, $value), "{}", $format);
        )*};
    }

    #[test]
    fn integers_match_format() {
        for n in [0, 7, -7, 1200, i16::MIN, i16::MAX] {
            assert_as_format!(I16, n, n, "{}" "{:?}" "{:5}" "{:<5}|" "{:é^9}" "{:+}" "{:06}" "{:x}"
                "{:#06X}" "{:#b}" "{:+#o}" "{:e}" "{:.1E}" "{:#x?}" "{:.2}" "{:<06}" "{{{}}}" "{:}>4}");
        }
        assert_as_format!(U64, u64::MAX, u64::MAX, "{}" "{:#x}");
    }

    #[test]
    fn floats_match_format() {
        for x in [0.0, -0.0, 1.0, -2.5, 1e-9, 3e20, f32::NAN, f32::NEG_INFINITY] {
            assert_as_format!(F32, x, x.to_bits(), "{}" "{:?}" "{:#?}" "{:.3}" "{:8.2?}" "{:+}"
                "{:+09.1}" "{:e}" "{:.2E}" "{:*<12}");
        }
    }

    #[test]
    fn booleans_match_format() {
        for b in [false, true] {
            assert_as_format!(Bool, b, b, "{}" "{:?}" "{:7}|" "{:>7}" "{:.1}" "{:07}");
        }
    }
}

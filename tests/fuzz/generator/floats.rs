//! Random operations on floats, each of which has one right answer on every device.
//!
//! Every value is NaN, an infinity or a multiple of the least normal number, so no sum is ever
//! subnormal. A product that may be inexact or tiny goes through `settle_f32`, which restores that
//! and keeps it from fusing. Nothing reads the sign of a zero or the bits of a NaN. Quotients,
//! roots and powers are those whose true result is representable.

use crate::scope::Generator;
use crate::types::Ty;

impl Generator {
    pub fn float_literal(&mut self, ty: &Ty) -> String {
        if self.one_in(4) {
            return format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "NEG_INFINITY", "MAX"]));
        }
        let digits = self.pick(&[
            "0.0",
            "0.0",
            "1.0",
            "-1.0",
            "0.5",
            "0.1",
            "-2.5",
            "255.5",
            "1e-9",
            "1e8",
            "-1e30",
            "12582912.0",
            "2147483648.0",
            "6755399441055744.0",
        ]);
        format!("({digits}{ty})")
    }

    pub fn float_operation(&mut self, ty: &Ty, depth: u32) -> String {
        match self.rng.u32(..20) {
            0..=3 => format!(
                "({} {} {})",
                self.expr(ty, depth),
                self.pick(&["+", "-"]),
                self.expr(ty, depth)
            ),
            4..=7 => self.cancellation(ty, depth),
            8 | 9 => self.product(ty, depth),
            10 | 11 => self.exact_function(ty, depth),
            12 => format!(
                "{}.{}({})",
                self.expr(ty, depth),
                self.pick(&["min", "max"]),
                self.expr(ty, depth)
            ),
            13 | 14 => format!(
                "{}.{}()",
                self.expr(ty, depth),
                self.pick(&["floor", "ceil", "round", "round_ties_even", "trunc", "fract", "abs"])
            ),
            15 => self.with_operands(ty, depth, |this, [a, b]| {
                format!("if {a} {} {b} {{ {a} }} else {{ {b} }}", this.comparison())
            }),
            16 => {
                let source = self.integer();
                format!("({} as {ty})", self.expr(&source, depth))
            }
            17 if self.style.has_doubles => match ty {
                Ty::Float { bits: 32 } => {
                    format!("settle_f32({} as f32)", self.expr(&Ty::Float { bits: 64 }, depth))
                }
                _ => format!("({} as f64)", self.expr(&Ty::F32, depth)),
            },
            18 if self.has_room_for(100) => {
                format!("({} % {})", self.expr(ty, depth), self.expr(ty, depth))
            }
            _ => {
                let a = self.expr(ty, depth);
                match self.rng.u32(..4) {
                    0 => format!("{a}.clamp({})", self.pick(&["0.0, 1.0", "-1.0, 1e8"])),
                    1 => format!("settle_{ty}({a}).signum()"),
                    2 => format!("{a}.copysign({})", self.signed(ty)),
                    _ => format!("(-{a})"),
                }
            }
        }
    }

    /// A value that is neither zero nor NaN, so that its sign is specified.
    fn signed(&mut self, ty: &Ty) -> String {
        format!("settle_{ty}({}.max({ty}::MIN))", self.leaf(ty))
    }

    /// A formula that algebra would simplify, and rounding, NaN or infinity would not.
    fn cancellation(&mut self, ty: &Ty, depth: u32) -> String {
        let (c, d) = (self.float_literal(ty), self.float_literal(ty));
        self.with_operands(ty, depth, |this, [a, b]| match this.rng.u32(..13) {
            0 => format!("({a} + {b}) - {a}"),
            1 => format!("({a} - {b}) + {b}"),
            2 => format!("{a} - ({a} - {b})"),
            3 => format!("({a} - {a}) + {b}"),
            4 => format!("(-{a} + {b}) + {a}"),
            5 => format!("({a} + {c}) - {c}"),
            6 => format!("{a} + {c} + {d}"),
            7 => format!("{a} * 0.0 + {b}"),
            8 => format!("({a} + {b} + {c}) - ({a} + ({b} + {c}))"),
            9 => format!("({a} + {c}) - ({b} + {c})"),
            10 => format!("({a} + {a} + {b}) - {a} - {a}"),
            11 => format!(
                "let sum = {a} + {b}; let second = sum - {a}; ({a} - (sum - second)) + ({b} - second)"
            ),
            _ => format!(
                "let (mut sum, mut lost) = ({a}, 0.0); for term in [{b}, {c}, {b}] {{ \
                 let term = term - lost; let next = sum + term; lost = (next - sum) - term; sum = next; }} lost"
            ),
        })
    }

    /// A whole number so small that the product of three is exact.
    fn small(&mut self, ty: &Ty, depth: u32) -> String {
        let source = self.integer();
        format!("({} as i8 as {ty})", self.expr(&source, depth))
    }

    fn product(&mut self, ty: &Ty, depth: u32) -> String {
        let a = self.expr(ty, depth);
        match self.rng.u32(..8) {
            0 | 1 => format!("settle_{ty}({a} * {})", self.expr(ty, depth)),
            2 => format!("settle_{ty}({a} * {})", self.pick(&["3.0 * 0.1", "1e30 * 1e-30"])),
            3 => format!("({a} * {})", self.pick(&["0.0", "1.0", "-1.0"])),
            4 => format!("({a} * {}).{}()", self.leaf(ty), self.pick(&["round", "trunc"])),
            5 => format!("({a} * ({} as u8 as {ty}))", self.expr(&Ty::Bool, depth)),
            _ => format!("({} * {} + {a})", self.small(ty, depth), self.small(ty, 0)),
        }
    }

    fn exact_function(&mut self, ty: &Ty, depth: u32) -> String {
        let (n, m) = (self.name("t"), self.name("t"));
        let formula = match self.rng.u32(..11) {
            0 | 1 => format!("{n} * {m} / {m}"),
            2 => format!("{n} * 41.0 / 41.0"),
            3 => format!("({n} * {n} * {m}.signum()).sqrt()"),
            4 => format!("{n}.powf({})", self.pick(&["2.0", "3.0", "0.0", "1.0"])),
            5 => format!("{n}.powf(({m} as u8 & 3) as {ty})"),
            6 => format!("({n} * 0.5).trunc().exp2()"),
            7 => format!("((1u32 << ({n} as i32 & 31)) as {ty}).log2()"),
            8 => format!("({n} * {n} * {n}).cbrt()"),
            9 => format!("settle_{ty}({} / {})", self.leaf(ty), self.pick(&["2.0", "-0.25"])),
            _ => format!("let any = {}; any / any", self.leaf(ty)),
        };
        let (first, second) = (self.small(ty, depth), self.small(ty, 0));
        format!("({{ let ({n}, {m}) = ({first}, {second}); {formula} }})")
    }

    pub fn float_condition(&mut self, depth: u32) -> String {
        let (ty, is) = (&self.float(), self.comparison());
        let c = self.float_literal(ty);
        self.with_operands(ty, depth, |this, [a, b]| match this.rng.u32(..14) {
            0..=2 => format!("{a} {is} {b}"),
            3 | 4 => format!("!({a} {is} {b})"),
            5 => format!("{a} {is} {a}"),
            6 => format!("{a} {is} {c}"),
            7 => format!("{a} + {b} {is} {a}"),
            8 => format!("{a} - {b} {is} 0.0"),
            9 => format!("{} >= 0.0", this.pick(&[format!("{a} * {a}"), format!("{a}.abs()")])),
            10 => format!("{a} {is} {b} || {a} {} {b}", this.comparison()),
            11 => format!("{a} {is} {c} && {b} {is} {c}"),
            12 => format!("({a} / {b}).is_nan()"),
            _ => format!("({a} + {b}).{}()", this.pick(&["is_nan", "is_finite", "is_infinite"])),
        })
    }

    pub fn integer_from_floats(&mut self, ty: &Ty, depth: u32) -> String {
        let float = &self.float();
        match self.rng.u32(..7) {
            0 => self.with_operands(float, depth, |_, [a, b]| {
                format!("{a}.partial_cmp(&{b}).map_or(2, |order| order as i32) as {ty}")
            }),
            1 => self.with_operands(float, depth, |_, [a, b]| {
                format!("(({a} > {b}) as i32 - ({a} < {b}) as i32) as {ty}")
            }),
            2 => format!("({}.total_cmp(&{}) as {ty})", self.signed(float), self.signed(float)),
            3 => format!("(({} * {}) as {ty})", self.expr(float, depth), self.leaf(float)),
            _ => format!("({} as {ty})", self.expr(float, depth)),
        }
    }
}

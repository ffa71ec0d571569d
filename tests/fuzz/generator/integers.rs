//! Random operations on integers, with the idioms that drivers recognise and rewrite.

use crate::scope::Generator;
use crate::types::{Integer, Ty};

impl Generator {
    pub fn integer_operation(&mut self, integer: Integer, depth: u32) -> String {
        let (ty, other) = (&Ty::Integer(integer), self.integer());
        match self.rng.u32(..22) {
            0..=3 => {
                let (a, b) = (self.expr(ty, depth), self.expr(ty, depth));
                self.arithmetic(integer, &a, &b)
            }
            4 => {
                let (a, b) = (self.expr(ty, depth), format!("({}{ty})", self.number(ty)));
                self.arithmetic(integer, &a, &b)
            }
            5..=8 => self.division(integer, depth),
            9 | 10 => self.shift(integer, depth),
            11 => format!("({} ^ {} as {ty})", self.expr(ty, depth), self.expr(&other, depth)),
            12..=15 => self.integer_method(ty, depth),
            16 if self.has_room_for(9) => self.frozen(|this| {
                let source = this.iterator(&other, depth);
                let (sum, item) = (this.bind(ty), this.bind(&other));
                let next = format!("({sum}.wrapping_mul(3) ^ {item} as {ty})");
                format!("{source}.fold(0{ty}, |{sum}, {item}| {next} ^ {})", this.leaf(ty))
            }),
            17 => self.three_way_comparison(ty, depth),
            18 => self.byte_swap(ty, depth),
            19 | 20 => self.bit_trick(integer, depth),
            _ => format!("(!{})", self.expr(ty, depth)),
        }
    }

    /// A random operator between `a` and `b`, which never overflows in a checked kernel.
    fn arithmetic(&mut self, integer: Integer, a: &str, b: &str) -> String {
        let operator = self.pick(&["+", "-", "*", "+", "-", "*", "&", "|", "^"]);
        // These pass 32 bits, but never 64.
        if integer.bits == 64 && (integer.signed || operator != "-") && self.one_in(3) {
            let (ty, word) = (Ty::Integer(integer), Ty::integer(integer.signed, 32));
            return format!("(({a} as {word} as {ty}) {operator} ({b} as {word} as {ty}))");
        }
        if !self.style.is_checked {
            return format!("({a} {operator} {b})");
        }
        let half = integer.bits / 2;
        match (operator, self.rng.bool()) {
            ("+", true) => format!("{a}.wrapping_add({b})"),
            ("-", true) => format!("{a}.wrapping_sub({b})"),
            ("*", true) => format!("{a}.wrapping_mul({b})"),
            ("-", false) if !integer.signed => {
                format!("(({a} | {}) - ({b} >> 1))", integer.most() / 2 + 1)
            }
            ("+" | "-", false) => format!("(({a} >> 1) {operator} ({b} >> 1))"),
            ("*", false) => format!("(({a} >> {half}) * ({b} >> {half}))"),
            _ => format!("({a} {operator} {b})"),
        }
    }

    /// An operand whose upper bits matter: often a cast through a narrow type, or a product.
    fn extended(&mut self, integer: Integer, depth: u32) -> String {
        let (ty, source) = (Ty::Integer(integer), self.integer());
        let narrow = self.pick(&[Ty::I8, Ty::I8, Ty::I16, Ty::I16, Ty::U8, Ty::U16, Ty::I32]);
        match self.rng.u32(..6) {
            0 | 1 => format!("({} as {narrow} as {ty})", self.expr(&source, depth)),
            2 => format!("({} as {ty})", self.expr(&source, depth)),
            3 if integer.bits == 64 && !integer.signed => format!(
                "({} as {ty} * {} as {ty})",
                self.expr(&Ty::U32, depth),
                self.leaf(&Ty::U32)
            ),
            3 => {
                format!("({} as {ty}).wrapping_mul({})", self.expr(&source, depth), self.leaf(&ty))
            }
            _ => self.expr(&ty, depth),
        }
    }

    fn division(&mut self, integer: Integer, depth: u32) -> String {
        let (a, operator) = (self.extended(integer, depth), self.pick(&["/", "%"]));
        let ty = Ty::Integer(integer);
        match self.rng.u32(..6) {
            0 => format!("({a} {operator} {})", self.rng.u32(1..100)),
            1 => format!("({a} {operator} {})", self.number(&ty).max(1)),
            2 => format!("({a} {operator} (({} & 63) + 1))", self.expr(&ty, depth)),
            3 => format!("({a} {operator} {}.max(1))", self.extended(integer, depth)),
            _ => {
                let method = self.pick(&["div", "rem", "rem_euclid", "div_euclid"]);
                format!("{a}.wrapping_{method}({} | 1)", self.extended(integer, depth))
            }
        }
    }

    fn shift(&mut self, integer: Integer, depth: u32) -> String {
        let (a, operator) = (self.extended(integer, depth), self.pick(&["<<", ">>", ">>"]));
        if self.one_in(3) {
            return format!("({a} {operator} {})", self.rng.u32(..integer.bits));
        }
        let count = self.integer();
        let count = self.expr(&count, depth);
        if self.style.is_checked {
            return format!("({a} {operator} ({count} & {}))", integer.bits - 1);
        }
        format!("({a} {operator} {count})")
    }

    fn integer_method(&mut self, ty: &Ty, depth: u32) -> String {
        let a = self.expr(ty, depth);
        match self.rng.u32(..9) {
            0 => {
                format!("{a}.{}({})", self.pick(&["min", "max", "midpoint"]), self.expr(ty, depth))
            }
            1..=3 => format!(
                "{a}.{}_{}({})",
                self.pick(&["saturating", "saturating", "wrapping"]),
                self.pick(&["add", "sub", "mul"]),
                self.expr(ty, depth)
            ),
            4 => format!(
                "({a}.{}() as {ty})",
                self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"])
            ),
            5 => format!("{a}.{}()", self.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            6 => format!("({a}.abs_diff({}) as {ty})", self.expr(ty, depth)),
            7 => format!(
                "({{ let (value, wrapped) = {a}.overflowing_{}({}); value ^ wrapped as {ty} }})",
                self.pick(&["add", "sub", "mul"]),
                self.expr(ty, depth)
            ),
            _ => format!(
                "{a}.{}({} % 70)",
                self.pick(&["rotate_left", "rotate_right", "wrapping_pow", "unbounded_shr"]),
                self.expr(&Ty::U32, depth)
            ),
        }
    }

    /// An `Option<ty>`.
    pub fn checked_operation(&mut self, ty: &Ty, depth: u32) -> String {
        let other = self.integer();
        match self.rng.u32(..7) {
            0 => format!("{ty}::try_from({}).ok()", self.expr(&other, depth)),
            1 => format!(
                "{}.checked_{}({} % 70)",
                self.expr(ty, depth),
                self.pick(&["shl", "shr", "pow"]),
                self.expr(&Ty::U32, depth)
            ),
            _ => format!(
                "{}.checked_{}({})",
                self.expr(ty, depth),
                self.pick(&["add", "sub", "mul", "div", "rem"]),
                self.expr(ty, depth)
            ),
        }
    }

    fn three_way_comparison(&mut self, ty: &Ty, depth: u32) -> String {
        let compared = self.integer();
        let sign = self.with_operands(&compared, depth, |this, [a, b]| match this.rng.u32(..5) {
            0 | 1 => format!("({a} > {b}) as i32 - ({a} < {b}) as i32"),
            2 => format!("if {a} < {b} {{ -1i32 }} else {{ ({a} != {b}) as i32 }}"),
            3 => format!("if {a} == {b} {{ 0i32 }} else if {a} > {b} {{ 1 }} else {{ -1 }}"),
            _ => format!("{a}.cmp(&{b}) as i32"),
        });
        format!("({sign} as {ty})")
    }

    fn byte_swap(&mut self, ty: &Ty, depth: u32) -> String {
        let swapped = self.with_operands(&Ty::U32, depth, |this, [a]| match this.rng.u32(..5) {
            0 => format!("{a} << 24 | ({a} & 0xff00) << 8 | {a} >> 8 & 0xff00 | {a} >> 24"),
            1 => format!("(({a} & 0xff00ff) << 8 | {a} >> 8 & 0xff00ff).rotate_left(16)"),
            2 => format!("({a} as u16) << 8 | {a} as u16 >> 8"),
            3 => format!("u32::from_be_bytes({a}.to_le_bytes())"),
            _ => format!("i16::from_le_bytes([({a} >> 8) as u8, {a} as u8])"),
        });
        format!("({swapped} as {ty})")
    }

    fn bit_trick(&mut self, integer: Integer, depth: u32) -> String {
        let (ty, bits) = (Ty::Integer(integer), integer.bits);
        let (some, top) = (self.rng.u32(1..bits), bits - 1);
        let mask = (1i128 << self.rng.u32(1..top)) - 1;
        self.with_operands(&ty, depth, |this, [a, b]| match this.rng.u32(..10) {
            0 => format!("{a} << {some} >> {some}"),
            1 => format!("{a} >> {some} & {mask}"),
            2 => format!("{a} << {some} | {b} >> {}", bits - some),
            3 => format!("{a} & {mask} | {b} & !{mask}"),
            4 => format!("({a} ^ {a} >> {top}).wrapping_sub({a} >> {top})"),
            5 => format!("({a}.wrapping_add({b}) < {a}) as {ty}"),
            6 => format!("if {a} > {b} {{ {a}.wrapping_sub({b}) }} else {{ 0 }}"),
            7 => format!("{a}.clamp({}, {mask}) ^ {b}", integer.least().max(-mask - 1)),
            8 if this.style.has_wide_integers => {
                format!("(({a} as i64).wrapping_mul({b} as i64) >> 32) as {ty}")
            }
            _ => format!("({a} & {b}).wrapping_add(({a} ^ {b}) >> 1)"),
        })
    }
}

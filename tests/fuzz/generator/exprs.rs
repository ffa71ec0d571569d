//! Random expressions of a given type. Each is safe to use as an operand without more brackets.

use crate::Generator;
use crate::types::Ty;

impl Generator {
    pub fn expr(&mut self, ty: &Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.rng.u32(..20) {
            0 | 1 => self.leaf(ty),
            2 => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.expr(&Ty::Bool, depth),
                self.expr(ty, depth),
                self.expr(ty, depth)
            ),
            3 => format!("({})", self.block(ty, 1, depth)),
            4 => self.matching(ty, depth),
            5 => self.extraction(ty, depth),
            6 => self.call(ty, depth),
            _ => self.operation(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        let exact = self.visible(|it| it.ty == *ty);
        if !exact.is_empty() && self.rng.u32(..5) > 0 {
            return self.pick(&exact).name;
        }
        let integers = self.visible(|it| matches!(it.ty, Ty::Integer { .. }));
        match ty {
            Ty::Integer { .. } if self.rng.u32(..3) == 0 => format!("({}{ty})", self.number(ty)),
            Ty::Integer { .. } => format!("({} as {ty})", self.pick(&integers).name),
            Ty::Bool => format!("({} & {} == 0)", self.pick(&integers).name, self.rng.u32(1..8)),
            _ => self.construction(ty, 0),
        }
    }

    fn construction(&mut self, ty: &Ty, depth: u32) -> String {
        match (ty, self.rng.u32(..4)) {
            (Ty::Array(element), 0) => format!("[{}; 4]", self.expr(element, depth)),
            (Ty::Array(element), 1) => self.frozen(|this| {
                let position = this.bind(&Ty::U8);
                format!(
                    "core::array::from_fn::<_, 4, _>(|i| {{ let {position} = i as u8; {} }})",
                    this.expr(element, depth)
                )
            }),
            (Ty::Array(element), _) => {
                format!("[{}]", [depth, 0, 0, 0].map(|depth| self.expr(element, depth)).join(", "))
            }
            (Ty::Tuple(a, b), _) => format!("({}, {})", self.expr(a, depth), self.expr(b, depth)),
            (Ty::Option(inner), 0) => format!("Some({})", self.expr(inner, depth)),
            (Ty::Option(inner), _) => {
                format!("{}.then_some({})", self.expr(&Ty::Bool, depth), self.expr(inner, depth))
            }
            (Ty::Point, 0) => {
                format!("(Point {{ x: {}, ..Point::default() }})", self.expr(&Ty::I16, depth))
            }
            (Ty::Point, _) => format!(
                "(Point {{ y: {}, x: {} }})",
                self.expr(&Ty::U32, depth),
                self.expr(&Ty::I16, depth)
            ),
            (_, 0) => format!("Shape::Dot({})", self.expr(&Ty::U8, depth)),
            _ => format!("Shape::of({})", self.expr(&Ty::U32, depth)),
        }
    }

    fn operation(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Integer { .. } => self.arithmetic(ty, depth),
            Ty::Bool => self.condition(depth),
            Ty::Point if self.rng.bool() => {
                format!("({} + {})", self.expr(ty, depth), self.expr(ty, depth))
            }
            Ty::Option(inner) if matches!(**inner, Ty::Integer { .. }) => {
                let method = self.pick(&[
                    "checked_add",
                    "checked_sub",
                    "checked_mul",
                    "checked_div",
                    "checked_rem",
                ]);
                format!("{}.{method}({})", self.expr(inner, depth), self.expr(inner, depth))
            }
            _ => self.construction(ty, depth),
        }
    }

    fn arithmetic(&mut self, ty: &Ty, depth: u32) -> String {
        let (a, other) = (self.expr(ty, depth), self.integer());
        match self.rng.u32(..16) {
            0..=3 => format!(
                "({a} {} {})",
                self.pick(&["+", "-", "*", "&", "|", "^"]),
                self.expr(ty, depth)
            ),
            4 => {
                format!("({a} {} {})", self.pick(&["+", "-", "*", "&", "|", "^"]), self.number(ty))
            }
            5 => format!("({a} {} {})", self.pick(&["/", "%"]), self.rng.u32(1..100)),
            6 => {
                let method = self.pick(&[
                    "wrapping_div",
                    "wrapping_rem",
                    "wrapping_rem_euclid",
                    "wrapping_div_euclid",
                ]);
                format!("{a}.{method}({} | 1)", self.expr(ty, depth))
            }
            7 => format!("({a} {} {})", self.pick(&["<<", ">>"]), self.expr(&other, depth)),
            8 => format!("({a} ^ {} as {ty})", self.expr(&other, depth)),
            9 => {
                let methods = [
                    "min",
                    "max",
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "wrapping_mul",
                ];
                format!("{a}.{}({})", self.pick(&methods), self.expr(ty, depth))
            }
            10 => format!(
                "({a}.{}() as {ty})",
                self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"])
            ),
            11 => format!("{a}.{}()", self.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            12 => format!(
                "{a}.{}({} % 70)",
                self.pick(&["rotate_left", "rotate_right", "wrapping_pow"]),
                self.expr(&Ty::U32, depth)
            ),
            13 => self.frozen(|this| {
                let source = this.iterator(&other, depth);
                let (sum, item) = (this.bind(ty), this.bind(&other));
                format!(
                    "{source}.fold(0{ty}, |{sum}, {item}| {sum} * 3 + {item} as {ty} + {})",
                    this.expr(ty, 0)
                )
            }),
            // Halves and quarters of small numbers are exact on every GPU.
            14 => format!(
                "(({a} as i16 as f32 * 0.25).{}() as {ty})",
                self.pick(&["round", "floor", "trunc", "abs", "signum"])
            ),
            _ => format!("(!{a})"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let comparison = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
        match self.rng.u32(..6) {
            0 | 1 => format!(
                "({} {} {})",
                self.expr(&Ty::Bool, depth),
                self.pick(&["&&", "||", "&&", "||", "^", "|"]),
                self.expr(&Ty::Bool, depth)
            ),
            2 => {
                let ty = self.ty(1);
                self.frozen(|this| {
                    format!("({} {comparison} {})", this.expr(&ty, depth), this.expr(&ty, depth))
                })
            }
            _ => {
                let ty = self.integer();
                format!("({} {comparison} {})", self.expr(&ty, depth), self.expr(&ty, depth))
            }
        }
    }

    /// An index below `len`.
    pub fn index(&mut self, len: &str, depth: u32) -> String {
        format!("{} as usize % {len}", self.frozen(|this| this.expr(&Ty::U32, depth)))
    }

    fn extraction(&mut self, ty: &Ty, depth: u32) -> String {
        if matches!(ty, Ty::Array(_) | Ty::Tuple(..) | Ty::Option(_)) {
            return format!(
                "choose({}, {}, {})",
                self.expr(&Ty::Bool, depth),
                self.expr(ty, depth),
                self.expr(ty, 0)
            );
        }
        let inner = Box::new(ty.clone());
        match self.rng.u32(..3) {
            0 => format!(
                "{}.unwrap_or({})",
                self.expr(&Ty::Option(inner), depth),
                self.expr(ty, depth)
            ),
            1 => format!("{}.0", self.expr(&Ty::Tuple(inner, Ty::Bool.into()), depth)),
            _ => format!("{}[{}]", self.expr(&Ty::Array(inner), depth), self.index("4", depth)),
        }
    }

    fn call(&mut self, ty: &Ty, depth: u32) -> String {
        let Some(helper) = self.helpers.last() else { return self.operation(ty, depth) };
        let (name, params, result) =
            (helper.name.clone(), helper.params.clone(), helper.result.clone());
        let args: Vec<_> = params.iter().map(|param| self.expr(param, depth)).collect();
        self.scoped(|this| {
            let value = this.bind(&result);
            let mixed = format!("{} & 1 == 0", result.digest(&value));
            format!(
                "({{ let {value} = {name}({}); if {mixed} {{ {} }} else {{ {} }} }})",
                args.join(", "),
                this.leaf(ty),
                this.leaf(ty)
            )
        })
    }

    fn matching(&mut self, ty: &Ty, depth: u32) -> String {
        let number = self.integer();
        let mut ends = [self.number(&number), self.number(&number)];
        ends.sort_unstable();
        let (matched, arms) = match self.rng.u32(..3) {
            0 => (
                number.clone(),
                vec![
                    (format!("0 | {}", ends[1]), None),
                    (format!("# @ {}..={}", ends[0], ends[1]), Some(number)),
                ],
            ),
            1 => (
                Ty::Option(number.clone().into()),
                vec![("Some(#)".into(), Some(number)), ("None".into(), None)],
            ),
            _ => (
                Ty::Shape,
                vec![("Shape::Dot(#) | Shape::Line { width: #, .. }".into(), Some(Ty::U8))],
            ),
        };
        let mut text = format!("(match {} {{", self.expr(&matched, depth));
        for (pattern, bound) in arms {
            text += &self.scoped(|this| {
                let name = bound.map(|ty| this.bind(&ty)).unwrap_or_default();
                let guard = if this.rng.bool() {
                    this.frozen(|this| format!("if {}", this.expr(&Ty::Bool, depth)))
                } else {
                    String::new()
                };
                format!(" {} {guard} => {},", pattern.replace('#', &name), this.expr(ty, depth))
            });
        }
        format!("{text} _ => {} }})", self.leaf(ty))
    }

    /// A short iterator over an integer type. It borrows nothing.
    pub fn iterator(&mut self, item: &Ty, depth: u32) -> String {
        let start = self.expr(item, depth);
        let mut text = match self.rng.u32(..4) {
            0 => format!("({}{item}..{})", self.rng.u32(..3), self.rng.u32(..9)),
            1 => format!("(0..{start} & 7)"),
            2 => format!(
                "({{ let first = {start}; (first..=first.saturating_add(5)).filter(|it| it & 3 != 1) }})"
            ),
            _ => format!("[{start}, {}, {}].into_iter()", self.leaf(item), self.leaf(item)),
        };
        if text.contains(".filter(") || matches!(item, Ty::Integer { bits: 64, .. }) {
            return text;
        }
        for _ in 0..self.rng.u32(..3) {
            text += self.pick(&[".rev()", ".step_by(2)", ".skip(1)", ".take(3)", ".step_by(3)"]);
        }
        text
    }
}

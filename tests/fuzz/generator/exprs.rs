//! Random expressions of a given type. Each is safe to use as an operand without more brackets.

use crate::scope::{Generator, Helper};
use crate::types::{Integer, POINT, Ty};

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
            7 => self.load(ty, depth),
            8 | 9 if self.style.has_buffers => self.load(ty, depth),
            _ => self.operation(ty, depth),
        }
    }

    pub fn leaf(&mut self, ty: &Ty) -> String {
        if *ty == Ty::USIZE && !self.scope.memories.is_empty() && self.one_in(6) {
            return format!("{}.len()", self.pick(&self.scope.memories.clone()).name);
        }
        let exact = self.visible(|it| it.ty == *ty);
        if !exact.is_empty() && !self.one_in(5) {
            return self.pick(&exact).name;
        }
        let integers = self.visible(|it| it.ty.is_integer());
        match ty {
            Ty::Integer(_) if self.one_in(3) => format!("({}{ty})", self.number(ty)),
            Ty::Float { .. } if self.rng.bool() => self.float_literal(ty),
            Ty::Integer(_) | Ty::Float { .. } => format!("({} as {ty})", self.pick(&integers).name),
            Ty::Bool => format!("({} & {} == 0)", self.pick(&integers).name, self.rng.u32(1..8)),
            _ => self.construction(ty, 0),
        }
    }

    /// A block that names some values, so that `formula` may use each more than once.
    pub fn with_operands<const N: usize>(
        &mut self,
        ty: &Ty,
        depth: u32,
        formula: impl FnOnce(&mut Self, [String; N]) -> String,
    ) -> String {
        let names = [(); N].map(|()| self.name("t"));
        let mut lets = String::new();
        for name in &names {
            lets += &format!("let {name}: {ty} = {}; ", self.expr(ty, depth));
        }
        format!("({{ {lets}{} }})", formula(self, names))
    }

    fn construction(&mut self, ty: &Ty, depth: u32) -> String {
        match (ty, self.rng.u32(..4)) {
            (Ty::Array(element, len), 0) => format!("[{}; {len}]", self.expr(element, depth)),
            (Ty::Array(element, len), 1) => self.frozen(|this| {
                let position = this.bind(&Ty::U8);
                format!(
                    "core::array::from_fn::<_, {len}, _>(|i| {{ let {position} = i as u8; {} }})",
                    this.expr(element, depth)
                )
            }),
            (Ty::Array(element, len), _) => {
                let mut elements = vec![self.expr(element, depth)];
                elements.resize_with(*len, || self.leaf(element));
                format!("[{}]", elements.join(", "))
            }
            (Ty::Tuple(a, b), _) => format!("({}, {})", self.expr(a, depth), self.expr(b, depth)),
            (Ty::Option(inner), 0) => format!("Some({})", self.expr(inner, depth)),
            (Ty::Option(inner), _) => {
                format!("{}.then_some({})", self.expr(&Ty::Bool, depth), self.expr(inner, depth))
            }
            (Ty::Struct(it), 0) => {
                let (name, (field, ty)) = (it.name, self.pick(it.fields));
                format!("({name} {{ {field}: {}, ..{name}::default() }})", self.expr(&ty, depth))
            }
            // In reverse, since fields are evaluated as written and not as declared.
            (Ty::Struct(it), _) => {
                let mut fields = String::new();
                for (name, ty) in it.fields.iter().rev() {
                    fields += &format!("{name}: {}, ", self.expr(ty, depth));
                }
                format!("({} {{ {fields}}})", it.name)
            }
            (Ty::Shape, 0) => format!("Shape::Dot({})", self.expr(&Ty::U8, depth)),
            (Ty::Shape, _) => format!("Shape::of({})", self.expr(&Ty::U32, depth)),
            (Ty::Integer(_) | Ty::Float { .. } | Ty::Bool, _) => self.leaf(ty),
        }
    }

    pub fn operation(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Integer(_) if self.style.has_floats && self.one_in(3) => {
                self.integer_from_floats(ty, depth)
            }
            Ty::Integer(integer) => self.integer_operation(*integer, depth),
            Ty::Float { .. } => self.float_operation(ty, depth),
            Ty::Bool if self.style.has_floats && !self.one_in(3) => self.float_condition(depth),
            Ty::Bool => self.condition(depth),
            Ty::Struct(it) if **it == POINT && self.rng.bool() => {
                format!("({} + {})", self.expr(ty, depth), self.expr(ty, depth))
            }
            Ty::Option(inner) if inner.is_integer() => self.checked_operation(inner, depth),
            _ => self.construction(ty, depth),
        }
    }

    pub fn comparison(&mut self) -> &'static str {
        self.pick(&["==", "!=", "<", "<=", ">", ">="])
    }

    fn condition(&mut self, depth: u32) -> String {
        let comparison = self.comparison();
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
        let ty = if self.style.has_sizes { self.integer() } else { Ty::U32 };
        format!("{} as usize % {len}", self.frozen(|this| this.expr(&ty, depth)))
    }

    fn extraction(&mut self, ty: &Ty, depth: u32) -> String {
        if matches!(ty, Ty::Array(..) | Ty::Tuple(..) | Ty::Option(_)) {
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
            _ => format!("{}[{}]", self.expr(&Ty::Array(inner, 4), depth), self.index("4", depth)),
        }
    }

    fn call(&mut self, ty: &Ty, depth: u32) -> String {
        let Some(Helper { name, params, result }) = self.helpers.last().cloned() else {
            return self.operation(ty, depth);
        };
        let args: Vec<_> = params.iter().map(|param| self.expr(param, depth)).collect();
        if result == *ty {
            return format!("{name}({})", args.join(", "));
        }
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
        let mut text = match self.rng.u32(..5) {
            0 => format!("({}{item}..{})", self.rng.u32(..3), self.rng.u32(..9)),
            1 => format!("(0..{start} & 7)"),
            2 => format!(
                "({{ let first = {start}; (first..=first.saturating_add(5)).filter(|it| it & 3 != 1) }})"
            ),
            3 => format!("({{ let first = {start}; first..first.saturating_add(6) }})"),
            _ => format!("[{start}, {}, {}].into_iter()", self.leaf(item), self.leaf(item)),
        };
        let has_no_exact_size =
            matches!(item, Ty::Integer(Integer { bits: 64, is_size: false, .. }));
        if text.contains(".filter(") || has_no_exact_size {
            return text;
        }
        for _ in 0..self.rng.u32(..3) {
            text += self.pick(&[".rev()", ".step_by(2)", ".skip(1)", ".take(3)", ".step_by(3)"]);
        }
        text
    }
}

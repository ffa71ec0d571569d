//! Random statements and functions. Every loop ends.

use crate::scope::{Generator, Helper};
use crate::types::{Ty, mix};

/// What a thread computes.
pub fn result_type() -> Ty {
    Ty::Array(Ty::U32.into(), 4)
}

impl Generator {
    pub fn add_helper(&mut self) {
        let helper = Helper {
            name: self.name("helper"),
            params: vec![self.ty(1), self.integer()],
            result: self.ty(1),
        };
        let text = self.scoped(|this| {
            let Helper { name, params, result } = &helper;
            let params: Vec<_> =
                params.iter().map(|ty| format!("{}: {ty}", this.bind(ty))).collect();
            // It may be called from any loop.
            (this.scope.returns, this.scope.passes) = (Some(result.clone()), 30);
            format!("fn {name}({}) -> {result} {}\n", params.join(", "), this.block(result, 1, 2))
        });
        self.items += &text;
        self.helpers.push(helper);
    }

    /// Mixes all that is mutable into a [`result_type`], so that little code is dead. Its words
    /// take turns, which tells where to look when one is wrong.
    pub fn digest_of_scope(&self) -> String {
        let variables = self.visible(|it| it.mutable).into_iter().map(|it| it.ty.digest(&it.name));
        let arrays = self.scope.memories.iter().filter(|it| it.name.starts_with("array"));
        let arrays = arrays.map(|it| Ty::Array(it.element.clone().into(), it.len).digest(&it.name));
        let digests: Vec<_> = variables.chain(arrays).collect();
        let words = [0, 1, 2, 3].map(|word| mix(digests.iter().skip(word).step_by(4).cloned()));
        format!("[\n{}\n]", words.join(",\n"))
    }

    pub fn block(&mut self, ty: &Ty, statements: u32, depth: u32) -> String {
        self.scoped(|this| {
            let body: String = (0..statements).map(|_| this.statement(depth)).collect();
            format!("{{ {body}{} }}", this.expr(ty, depth))
        })
    }

    pub fn body(&mut self, depth: u32) -> String {
        self.scoped(|this| (0..this.rng.u32(1..3)).map(|_| this.statement(depth)).collect())
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let text = match self.rng.u32(..if depth == 0 { 8 } else { 16 }) {
            0 | 3 if !self.scope.counters.is_empty() => self.atomic_update(inner),
            1 | 4 | 15 if self.style.has_buffers => self.memory_statement(depth),
            0..=2 => self.binding(depth),
            6 => self.memory_statement(depth),
            7 | 8 => self.jump(inner),
            9 | 10 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.expr(&Ty::Bool, depth),
                self.body(inner),
                self.body(0)
            ),
            11..=13 if self.has_room_for(9) => self.short_loop(inner),
            _ => self.assignment(depth),
        };
        text + "\n"
    }

    /// Its value is computed, and not just copied, wherever `depth` allows.
    pub fn binding(&mut self, depth: u32) -> String {
        let ty = self.ty(1);
        let value = match depth.checked_sub(1) {
            Some(depth) if self.rng.bool() => self.operation(&ty, depth),
            _ => self.expr(&ty, depth),
        };
        format!("let mut {}: {ty} = {value};", self.declare(&ty))
    }

    pub fn assignment(&mut self, depth: u32) -> String {
        let variables = self.visible(|it| it.mutable);
        if variables.is_empty() {
            return self.binding(depth);
        }
        let variable = self.pick(&variables);
        self.assignment_to(&variable.name, &variable.ty, depth)
    }

    /// Changes `whole`, or a part of it.
    pub fn assignment_to(&mut self, whole: &str, ty: &Ty, depth: u32) -> String {
        let (place, ty) = match (ty, self.one_in(3)) {
            (Ty::Array(element, len), false) => {
                (format!("{whole}[{}]", self.index(&len.to_string(), 1)), (**element).clone())
            }
            (Ty::Tuple(first, _), false) => (format!("{whole}.0"), (**first).clone()),
            (Ty::Struct(it), false) => {
                let (field, ty) = self.pick(it.fields);
                (format!("{whole}.{field}"), ty)
            }
            _ => (whole.to_string(), ty.clone()),
        };
        let twins = self.visible(|it| it.mutable && it.ty == ty && it.name != whole);
        let operators: &[&str] = match ty {
            Ty::Integer(_) if self.style.is_checked => &["^", "^", "|", "&"],
            Ty::Integer(_) => &["+", "-", "*", "^", ">>"],
            Ty::Float { .. } => &["+", "-"],
            _ => &[],
        };
        let value = self.expr(&ty, depth);
        match self.rng.u32(..6) {
            0 if !twins.is_empty() => {
                let (twin, which) = (self.pick(&twins).name, self.leaf(&Ty::Bool));
                format!(
                    "{{ let new = {value}; let chosen = if {which} {{ &mut {place} }} else {{ &mut {twin} }}; *chosen = new; }}"
                )
            }
            1 => format!("{{ let new = {value}; core::mem::replace(&mut {place}, new); }}"),
            2..=4 if !operators.is_empty() => format!("{place} {}= {value};", self.pick(operators)),
            _ => format!("{place} = {value};"),
        }
    }

    fn atomic_update(&mut self, depth: u32) -> String {
        let counters = self.pick(&self.scope.counters.clone());
        format!(
            "{}[{}].{}({});",
            counters.name,
            self.index(&format!("{}.len()", counters.name), depth),
            self.pick(counters.methods),
            self.expr(&counters.element, depth)
        )
    }

    fn jump(&mut self, depth: u32) -> String {
        let jump = match (self.scope.loops.clone(), self.scope.returns.clone()) {
            (loops, _) if !loops.is_empty() => {
                format!("{} {}", self.pick(&["break", "continue"]), self.pick(&loops))
            }
            (_, Some(ty)) if self.rng.bool() => format!("return {}", self.expr(&ty, depth)),
            _ => return self.assignment(depth),
        };
        format!("if {} && {} {{ {jump}; }}", self.expr(&Ty::Bool, depth), self.leaf(&Ty::Bool))
    }

    fn short_loop(&mut self, depth: u32) -> String {
        let (label, item) = (self.name("'l"), self.integer());
        self.scoped(|this| {
            let source = this.frozen(|this| this.iterator(&item, depth));
            let bound = this.frozen(|this| this.expr(&Ty::U8, depth));
            this.scope.loops.push(label.clone());
            this.scope.passes *= 9;
            let head = match this.rng.u32(..5) {
                0 => format!("{label}: for {} in 1..{bound} % 6 {{", this.bind(&Ty::U8)),
                1 => {
                    let left = this.bind(&Ty::U8);
                    format!("let mut {left} = {bound}; {label}: while {left} > 0 {{ {left} /= 3;")
                }
                2 => format!(
                    "{label}: for (i, {}) in {source}.enumerate() {{ let {} = i as u32;",
                    this.bind(&item),
                    this.bind(&Ty::U32)
                ),
                _ => format!("{label}: for {} in {source} {{", this.bind(&item)),
            };
            format!("{head} {} }}", this.body(depth))
        })
    }
}

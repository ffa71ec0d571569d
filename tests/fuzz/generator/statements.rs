//! Random statements. Every loop is short and ends.

use crate::Generator;
use crate::types::Ty;

impl Generator {
    pub fn block(&mut self, ty: &Ty, statements: u32, depth: u32) -> String {
        self.scoped(|this| {
            let body: String = (0..statements).map(|_| this.statement(depth, false)).collect();
            format!("{{ {body}{} }}", this.expr(ty, depth))
        })
    }

    fn body(&mut self, depth: u32, has_memory: bool) -> String {
        self.scoped(|this| {
            (0..this.rng.u32(1..3)).map(|_| this.statement(depth, has_memory)).collect()
        })
    }

    /// `data` and `own`, the kernel's buffers, may be used if `has_memory`.
    pub fn statement(&mut self, depth: u32, has_memory: bool) -> String {
        let inner = depth.saturating_sub(1);
        let text = match self.rng.u32(..if depth == 0 { 8 } else { 16 }) {
            0..=2 => self.binding(depth),
            3..=5 => self.assignment(depth),
            6 | 7 if has_memory => self.memory(depth),
            6 | 7 => self.jump(inner),
            8 => self.jump(inner),
            9 | 10 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.expr(&Ty::Bool, depth),
                self.body(inner, has_memory),
                self.body(0, has_memory)
            ),
            11..=13 => self.repetition(inner, has_memory),
            _ => self.assignment(depth),
        };
        text + "\n"
    }

    fn binding(&mut self, depth: u32) -> String {
        let ty = self.ty(1);
        let value = self.expr(&ty, depth);
        format!("let mut {}: {ty} = {value};", self.declare(&ty, true))
    }

    fn assignment(&mut self, depth: u32) -> String {
        let variables = self.visible(|it| it.mutable);
        if variables.is_empty() {
            return self.binding(depth);
        }
        let variable = self.pick(&variables);
        let (place, ty) = match (variable.ty, self.rng.bool()) {
            (Ty::Array(element), _) => {
                (format!("{}[{}]", variable.name, self.index("4", 1)), *element)
            }
            (Ty::Tuple(first, _), true) => (format!("{}.0", variable.name), *first),
            (Ty::Point, true) => (format!("{}.y", variable.name), Ty::U32),
            (ty, _) => (variable.name.clone(), ty),
        };
        let twins = self.visible(|it| it.mutable && it.ty == ty && it.name != variable.name);
        match self.rng.u32(..6) {
            0 if !twins.is_empty() => {
                let (twin, which) =
                    (self.pick(&twins).name, self.frozen(|this| this.expr(&Ty::Bool, 0)));
                format!(
                    "{{ let new = {}; let chosen = if {which} {{ &mut {place} }} else {{ &mut {twin} }}; *chosen = new; }}",
                    self.expr(&ty, depth)
                )
            }
            1 => format!(
                "{{ let new = {}; core::mem::replace(&mut {place}, new); }}",
                self.expr(&ty, depth)
            ),
            2..=4 if matches!(ty, Ty::Integer { .. }) => format!(
                "{place} {}= {};",
                self.pick(&["+", "-", "*", "^", ">>"]),
                self.expr(&ty, depth)
            ),
            _ => format!("{place} = {};", self.expr(&ty, depth)),
        }
    }

    fn memory(&mut self, depth: u32) -> String {
        let (value, at) =
            (self.frozen(|this| this.expr(&Ty::U32, depth)), self.index("own.len()", 1));
        match self.rng.u32(..6) {
            0 => format!("own[{at}] = {value};"),
            1 => format!("own[{at}] += data[{value} as usize % data.len()];"),
            2 => format!("state ^= data.get({value} as usize % 40).copied().unwrap_or(own[{at}]);"),
            3 => format!(
                "{{ let at = {at}; for (to, from) in own[at..].iter_mut().zip(data) {{ *to += from ^ {value}; }} }}"
            ),
            4 => format!(
                "{{ let at = {value} as usize % 4 * 4; for i in 0..4 {{ own[i + 4] ^= data[at + i]; }} }}"
            ),
            _ => format!(
                "{{ let at = {value} as usize % 64; if at + 1 < data.len() {{ state += data[at + 1] - data[at]; }} }}"
            ),
        }
    }

    fn jump(&mut self, depth: u32) -> String {
        let jump = match (self.loops.clone(), self.returns.clone()) {
            (loops, _) if !loops.is_empty() => {
                format!("{} {}", self.pick(&["break", "continue"]), self.pick(&loops))
            }
            (_, Some(ty)) if self.rng.bool() => format!("return {}", self.expr(&ty, depth)),
            _ => return self.assignment(depth),
        };
        format!("if {} && {} {{ {jump}; }}", self.expr(&Ty::Bool, depth), self.expr(&Ty::Bool, 0))
    }

    fn repetition(&mut self, depth: u32, has_memory: bool) -> String {
        let (label, item) = (self.name("'l"), self.integer());
        self.scoped(|this| {
            let source = this.frozen(|this| this.iterator(&item, depth));
            let bound = this.frozen(|this| this.expr(&Ty::U8, depth));
            this.loops.push(label.clone());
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
            format!("{head} {} }}", this.body(depth, has_memory))
        })
    }
}

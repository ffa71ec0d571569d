//! Random reads and writes of buffers, shared memory, large arrays and tables.
//!
//! Every access is in range, but for those of `stray_access`.

use crate::scope::{Generator, Memory};
use crate::types::Ty;

/// The place `value`, of the type `from`, as a value of the type `to`.
pub fn convert(value: &str, from: &Ty, to: &Ty) -> String {
    if from == to {
        value.into()
    } else if from.is_integer() && to.is_integer() {
        format!("({value} as {to})")
    } else {
        format!("({{ let it = {value}; let word = {}; {} }})", from.digest("it"), to.spread("word"))
    }
}

impl Generator {
    pub fn index_into(&mut self, memory: &Memory, depth: u32) -> String {
        match self.rng.u32(..5) {
            0 if memory.is_whole => self.rng.usize(..memory.len).to_string(),
            1 | 2 if memory.is_whole => self.index(&memory.len.to_string(), depth),
            _ => self.index(&format!("{}.len()", memory.name), depth),
        }
    }

    /// A value that depends on something in memory.
    pub fn load(&mut self, ty: &Ty, depth: u32) -> String {
        if self.scope.memories.is_empty() {
            return self.operation(ty, depth);
        }
        let memory = self.pick(&self.scope.memories.clone());
        let name = &memory.name;
        let element = match self.rng.u32(..6) {
            0 => format!("(*{name}.get({}).unwrap_or(&{name}[0]))", self.any_index(&memory)),
            _ => format!("{name}[{}]", self.index_into(&memory, depth)),
        };
        convert(&element, &memory.element, ty)
    }

    /// An index that is out of range about as often as not, by little or by much.
    fn any_index(&mut self, memory: &Memory) -> String {
        let near = format!("({} as usize % {})", self.leaf(&Ty::U32), 2 * memory.len);
        match self.rng.u32(..6) {
            0 => format!("({} as usize)", self.leaf(&Ty::U32)),
            1 => format!("{near}.wrapping_sub(2)"),
            2 => format!("(({} % 8) as usize)", self.leaf(&Ty::I32)),
            // These would be back in range if an offset in bytes wrapped, or an index lost its top.
            3 => {
                let bit = self.pick(&[28, 29, 30, 31, 32]);
                format!("({near} + (({} as usize) << {bit}))", self.leaf(&Ty::Bool))
            }
            _ => near,
        }
    }

    pub fn memory_statement(&mut self, depth: u32) -> String {
        let mut writable = self.scope.memories.clone();
        writable.retain(|memory| memory.mutable);
        if writable.is_empty() {
            return self.assignment(depth);
        }
        let memory = self.pick(&writable);
        if self.style.has_strays && self.rng.bool() {
            return self.stray_access(&memory);
        }
        match self.rng.u32(..8) {
            0 | 1 if self.has_room_for(memory.len) => self.slice_method(&memory),
            2 | 3 if self.has_room_for(memory.len) => self.copy_loop(&memory),
            4 | 5 if depth > 0 => self.with_part_of(&memory, depth - 1),
            _ => {
                let place = format!("{}[{}]", memory.name, self.index_into(&memory, 1));
                self.assignment_to(&place, &memory.element, depth)
            }
        }
    }

    fn slice_method(&mut self, memory: &Memory) -> String {
        let Memory { name, element, len, .. } = memory;
        let (at, other) = (self.index_into(memory, 1), self.index_into(memory, 0));
        let call = match self.rng.u32(..7) {
            0 => format!("let value = {}; {name}[low..high].fill(value)", self.leaf(element)),
            1 => format!("{name}[low..=high].reverse()"),
            2 => format!("{name}.swap(low, high)"),
            3 => format!("{name}[..=high].rotate_left(low)"),
            4 => format!("{name}.copy_within(low..high, {})", self.pick(&["0", "low + 1"])),
            5 if element.is_integer() && self.has_room_for(len * len) => {
                format!("{name}[low..].sort_unstable()")
            }
            _ => format!(
                "let (front, back) = {name}.split_at_mut(high); let len = low.min(back.len()); \
                 front[..len].copy_from_slice(&back[..len])"
            ),
        };
        format!(
            "{{ let ends: [usize; 2] = [{at}, {other}]; \
             let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1])); {call}; }}"
        )
    }

    /// Loops over neighbouring elements, which the compiler may prove in range and join.
    fn copy_loop(&mut self, to: &Memory) -> String {
        let mut sources = self.scope.memories.clone();
        sources.retain(|source| source.name != to.name);
        if sources.is_empty() {
            return self.slice_method(to);
        }
        let from = self.pick(&sources);
        let (start, at) = (self.index_into(&from, 1), self.index_into(to, 0));
        let converted = |value: &str| convert(value, &from.element, &to.element);
        let (from, to, run) = (&from.name, &to.name, self.pick(&[2, 3, 4, 4]));
        let copy = match self.rng.u32(..5) {
            0 => format!(
                "for (to, &from) in {to}[at..].iter_mut().zip(&{from}[start..]) {{ *to = {}; }}",
                converted("from")
            ),
            1 => format!(
                "for (to, from) in {to}.iter_mut().rev().zip({from}[start..].{}({run})) {{ *to = {}; }}",
                self.pick(&["chunks", "chunks_exact", "windows"]),
                converted("from[from.len() - 1]")
            ),
            2 => format!(
                "let (at, start) = (at / {run} * {run}, start / {run} * {run}); \
                 if at + {run} <= {to}.len() && start + {run} <= {from}.len() {{ \
                 for i in 0..{run} {{ {to}[at + i] = {}; }} }}",
                converted(&format!("{from}[start + i]"))
            ),
            3 => format!(
                "for i in 0..{run} {{ if at + i < {to}.len() && start.wrapping_sub(i) < {from}.len() {{ \
                 {to}[at + i] = {}; }} }}",
                converted(&format!("{from}[start - i]"))
            ),
            _ => format!(
                "for i in (at..{to}.len().min({from}.len())).step_by({run}) {{ {to}[i] = {}; }}",
                converted(&format!("{from}[i]"))
            ),
        };
        format!("{{ let (start, at): (usize, usize) = ({start}, {at}); {copy} }}")
    }

    /// Statements that see a sub-slice in place of the whole.
    fn with_part_of(&mut self, whole: &Memory, depth: u32) -> String {
        let (name, part, at) = (&whole.name, self.name("part"), self.index_into(whole, 1));
        self.scoped(|this| {
            let head = match this.rng.u32(..4) {
                0 if this.has_room_for(whole.len) => {
                    this.scope.passes *= whole.len;
                    let method = this.pick(&["chunks_mut", "chunks_exact_mut"]);
                    format!("for {part} in {name}[at..].{method}({}) {{", this.rng.u32(2..5))
                }
                1 => format!("{{ let {part} = &mut {name}[..=at];"),
                2 => format!("{{ let {part} = &mut {name}[at / 2..at + 1];"),
                _ => format!("{{ let {part} = {name}.split_at_mut(at).1;"),
            };
            let part = Memory { name: part, is_whole: false, ..whole.clone() };
            this.scope.memories.retain(|memory| memory.name != *name);
            this.scope.memories.push(part);
            let statements = this.memory_statement(depth) + &this.statement(depth);
            format!("{{ let at: usize = {at}; {head} {statements} }} }}")
        })
    }

    /// The kernel is `careless`, and the host is not: it spells out what an unchecked shader does.
    fn stray_access(&mut self, to: &Memory) -> String {
        let Memory { name, element, len, .. } = to;
        let (at, value) = (self.any_index(to), self.leaf(element));
        let from = self.pick(&self.scope.memories.clone());
        let access = match self.rng.u32(..6) {
            0 => format!(
                "let from = {}; let is_inside = from < {1}.len(); \
                 let found = {1}[if careless || is_inside {{ from }} else {{ 0 }}]; \
                 if is_inside {{ {name}[0] = {2}; }}",
                self.any_index(&from),
                from.name,
                convert("found", &from.element, element),
            ),
            1 => format!(
                "let at = at % {}; for i in 0..4 {{ if careless || at + i < {name}.len() {{ {name}[at + i] = value; }} }}",
                len + 2
            ),
            2 if self.has_room_for(*len) => format!(
                "let start = {}; let end = at.max(start); \
                 let end = if careless {{ end }} else {{ end.min({name}.len()) }}; \
                 {name}[start..end].fill(value);",
                self.index_into(to, 0)
            ),
            3 if let Ty::Array(_, lanes) = element => format!(
                "let lane = {} as usize % 7; \
                 if careless || (at < {name}.len() && lane < {lanes}) {{ {name}[at][lane] = value[0]; }}",
                self.leaf(&Ty::U32)
            ),
            _ => format!("if careless || at < {name}.len() {{ {name}[at] = value; }}"),
        };
        format!("{{ let (at, value): (usize, {element}) = ({at}, {value}); {access} }}")
    }
}

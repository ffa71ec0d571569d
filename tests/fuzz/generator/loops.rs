//! Long code: loops with early exits, chains of branches, large arrays and tables.
//!
//! These statements stand only at the top of a function, so their sizes do not multiply. Exits and
//! branches are spread over their whole length, since a fault may lie only in the last.

use crate::memory::convert;
use crate::scope::{Generator, Memory};
use crate::types::Ty;

impl Generator {
    pub fn long_statement(&mut self) -> String {
        let text = match self.rng.u32(..9) {
            0 | 1 => self.search(),
            2..=4 => self.carrying_loop(),
            5 | 6 => self.chain(),
            7 => self.scattered_array(),
            _ => self.table_lookup(),
        };
        text + "\n"
    }

    /// A `u32` that differs from thread to thread in all of its bits.
    fn noise(&mut self) -> String {
        format!("((a ^ b.rotate_left(9) ^ {}).wrapping_mul(0x9e3779b1) >> 7)", self.leaf(&Ty::U32))
    }

    fn new_array(&mut self, element: &Ty, len: usize) -> Memory {
        let name = self.name("array");
        self.add_memory(&name, element, len, true)
    }

    /// Looks for an element of a local array, which has the compiler unroll the loop.
    fn search(&mut self) -> String {
        let (element, len) = (self.integer(), self.pick(&[24, 64, 100, 128, 128, 200, 300]));
        let (first, wanted, find) = (self.noise(), self.noise(), self.name("find"));
        let is_found = format!("items[i] {} key", self.pick(&["==", "==", ">="]));
        let body = match self.rng.u32(..5) {
            0 | 1 => format!("for i in 0..{len} {{ if {is_found} {{ return i as u32; }} }} 1000"),
            2 => format!(
                "let mut sum = 0; for i in 0..{len} {{ if {is_found} {{ break; }} sum += 3; }} sum"
            ),
            3 => format!(
                "let mut last = None; for i in (0..{len}).rev() {{ if items[i] & 3 == 1 {{ continue; }} \
                 if items[i] == key {{ return last.unwrap_or(7); }} last = Some(i as u32); }} 1000"
            ),
            _ => "items.iter().position(|&it| it == key).map_or(1000, |at| at as u32)".into(),
        };
        self.items +=
            &format!("fn {find}(items: [{element}; {len}], key: {element}) -> u32 {{ {body} }}\n");
        let value = format!(
            "{{ let first = {first}; let item = |i: usize| (first + i as u32) as {element}; \
             {find}(core::array::from_fn(item), item({wanted} as usize % {})) }}",
            len + len / 8
        );
        self.keep(&Ty::U32, &value)
    }

    /// Values of any type go from pass to pass, and each thread leaves at a pass of its own.
    fn carrying_loop(&mut self) -> String {
        let ty = match self.rng.u32(..5) {
            0 => Ty::Option(self.ty(0).into()),
            1 => Ty::Shape,
            _ => self.ty(1),
        };
        let (older, newer, label) = (self.name("v"), self.name("v"), self.name("'l"));
        let (len, last) = (self.pick(&[5, 12, 30, 64, 65, 100, 250]), self.name("last"));
        let mut text = format!("let {last} = {} % {};\n", self.noise(), len + 2);
        for name in [&older, &newer] {
            text += &format!("let mut {name}: {ty} = {};\n", self.leaf(&ty));
            self.add_variable(name, &ty, true);
        }
        text + &self.scoped(|this| {
            let pass = this.bind(&Ty::U32);
            this.scope.passes *= len;
            let head = match this.rng.u32(..5) {
                0 => format!("let mut {pass} = 0u32; {label}: loop {{ {pass} += 1; if {pass} > {len} {{ break; }}"),
                1 => format!("let mut {pass} = {len}u32; {label}: while {pass} > 0 {{ {pass} -= 1;"),
                2 => format!("{label}: for {pass} in ({last} / 2..={len}).rev() {{"),
                _ => format!("{label}: for {pass} in 0..{len}u32 {{"),
            };
            let next = format!(
                "{{ let word = {}.wrapping_mul(5).wrapping_add({pass}); {} }}",
                ty.digest(&older),
                ty.spread("word")
            );
            let mut steps = vec![
                format!("if {pass} == {last} {{ break; }}\n"),
                match this.rng.u32(..3) {
                    0 => format!("({older}, {newer}) = ({newer}, {next});\n"),
                    1 => format!("{older} = {next}; core::mem::swap(&mut {older}, &mut {newer});\n"),
                    _ => format!("if {pass} % 3 == 1 {{ {older} = {newer}; continue; }} {newer} = {next};\n"),
                },
            ];
            this.scope.loops.push(label);
            for _ in 0..this.rng.u32(..3) {
                steps.push(this.scoped(|this| format!("{{ {} }}\n", this.statement(1))));
            }
            this.rng.shuffle(&mut steps);
            format!("{head}\n{}}}", steps.concat())
        })
    }

    fn chain(&mut self) -> String {
        let (ty, len) = (self.integer(), self.pick(&[6, 20, 45, 85, 100]));
        let (key, form) = (self.noise(), self.rng.u32(..4));
        let mut arms = String::new();
        for arm in 0..len {
            let condition = format!("key {} {arm}", self.pick(&["==", "<="]));
            let mut value = format!("{} ^ {}", self.leaf(&ty), arm % 100);
            if self.one_in(8) {
                value = format!(
                    "{} {value}",
                    self.scoped(|this| format!("{{ {} }}", this.assignment(0)))
                );
            }
            arms += &match form {
                0 => format!("if {condition} {{ break 'chain ({{ {value} }}); }}\n"),
                1 => format!("_ if {condition} => {{ {value} }}\n"),
                _ => format!("if {condition} {{ {value} }} else\n"),
            };
        }
        let rest = self.leaf(&ty);
        let chain = match form {
            0 => format!("'chain: {{ {arms} {rest} }}"),
            1 => format!("match key {{ {arms} _ => {rest} }}"),
            _ => format!("{arms} {{ {rest} }}"),
        };
        self.keep(&ty, &format!("{{ let key = {key} % {}; {chain} }}", len + 1))
    }

    /// A large local array, written at places that are known only at run time.
    fn scattered_array(&mut self) -> String {
        let element = if self.one_in(4) { self.ty(1) } else { self.integer() };
        let most = if element.is_integer() { 8 } else { 5 };
        let len = self.pick(&[9, 17, 33, 70, 130, 300, 1000, 4096][..most]);
        let (filler, start) = (self.leaf(&element), self.noise());
        let name = self.new_array(&element, len).name;
        format!(
            "let mut {name}: [{element}; {len}] = [{filler}; {len}];\n\
             {{ let start = {start} as usize; for i in 0..{}usize {{ let old = {name}[(start + i * 7) % {len}]; \
             let word = {} ^ (start + i) as u32; {name}[(start + i * 67) % {len}] = {}; }} }}",
            self.pick(&[3, 20, 64, 100]),
            element.digest("old"),
            element.spread("word")
        )
    }

    fn table_lookup(&mut self) -> String {
        let element = if self.one_in(3) { self.ty(1) } else { self.integer() };
        let most = if element.is_integer() { 7 } else { 4 };
        let (name, len) =
            (self.name("TABLE"), self.pick(&[3, 16, 65, 256, 700, 2048, 3000][..most]));
        self.items += &format!(
            "const {name}: [{element}; {len}] = {{ let mut word = {}u32; let mut table = [{}; {len}]; let mut i = 0; \
             while i < {len} {{ word = word.wrapping_mul(747796405).wrapping_add(1); table[i] = {1}; i += 1; }} table }};\n",
            self.rng.u32(..),
            element.spread("word"),
        );
        let (ty, at) = (self.ty(0), self.noise());
        self.add_memory(&name, &element, len, false);
        self.keep(&ty, &convert(&format!("{name}[{at} as usize % {len}]"), &element, &ty))
    }
}

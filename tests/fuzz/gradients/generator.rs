//! Writes a random kernel with `grad` for each seed, and a table of them.
//!
//! Each has branches, loops, early exits, gathers and writes in place, and half have shared memory
//! and barriers. None has a race, and its numbers stay small.

#[path = "../runner/seeds.rs"]
mod seeds;

use fastrand::Rng;
use std::{env, fs, path::PathBuf};

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Context {
    depth: u32,
    /// How many loops are round it. Each has a counter, from `i0` on.
    loops: u32,
    /// The whole workgroup comes here together, so barriers may follow and no thread may leave.
    is_uniform: bool,
    /// The outermost of those loops that a thread may leave by itself.
    first_free_loop: u32,
    can_return: bool,
}

struct Generator {
    rng: Rng,
    /// A difference in `f32` is wide enough to straddle many a kink.
    has_kinks: bool,
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    /// A `usize` that all threads agree on.
    fn uniform_index(&mut self, cx: Context) -> String {
        match self.rng.u32(..cx.loops + 2) {
            0 => self.rng.u32(..4).to_string(),
            1 => "n".to_owned(),
            counter => format!("i{}", counter - 2),
        }
    }

    fn index(&mut self, cx: Context, len: u32) -> String {
        let own = self.pick(&["", "me + ", "k + "]);
        format!("({own}{}) % {len}", self.uniform_index(cx))
    }

    fn place(&mut self, cx: Context) -> String {
        match self.rng.u32(..8) {
            0 => format!("array[{}]", self.index(cx, 5)),
            1 => format!("cells[2 * me + {}]", self.index(cx, 2)),
            _ => self.pick(&["a", "b", "c", "v.x", "v.y", "*own"]),
        }
    }

    fn expr(&mut self, cx: Context, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u32(..8) {
                0 | 1 => format!("table[{}]", self.index(cx, 4)),
                2 => self.pick(&["held.unwrap_or(c)", "v.dot(v)", "array.iter().sum::<F>()"]),
                _ => format!("({})", self.place(cx)),
            };
        }
        let lesser = self.rng.u32(..depth);
        let (x, y) = (self.expr(cx, depth - 1), self.expr(cx, lesser));
        match self.rng.u32(..if self.has_kinks { 9 } else { 7 }) {
            0 => format!("({x} + {y})"),
            1 => format!("({x} - {y})"),
            2 | 3 => format!("({x} * {y})"),
            4 => format!("({x} / (1.0 + {y}.powi(2)))"),
            5 => format!("({x}.mul_add(0.5, {y}))"),
            6 => format!("(if {} {{ {x} }} else {{ {y} }})", self.condition(cx)),
            7 => format!("{x}.max({y} + 0.1)"),
            _ => format!("({x} - {y}).{}", self.pick(&["abs()", "sin()", "clamp(-0.5, 0.5)"])),
        }
    }

    fn condition(&mut self, cx: Context) -> String {
        match self.has_kinks && self.rng.bool() {
            true => format!("{} > {} + 0.1", self.expr(cx, 0), self.expr(cx, 0)),
            false => format!("{} == 0", self.index(cx, 3)),
        }
    }

    fn block(&mut self, cx: Context) -> String {
        let inner = Context { depth: cx.depth + 1, ..cx };
        let count = if cx.depth == 0 { self.rng.u32(3..6) } else { self.rng.u32(1..4) };
        let statements: String = (0..count).map(|_| self.stmt(inner) + "\n").collect();
        format!("{{\n{statements}}}")
    }

    fn stmt(&mut self, cx: Context) -> String {
        let (place, value) = (self.place(cx), self.expr(cx, 2));
        let apart = Context { is_uniform: false, ..cx };
        match self.rng.u32(..if cx.depth < 3 { 18 } else { 11 }) {
            0 | 1 if cx.is_uniform => {
                let other = self.index(cx, 4);
                format!(
                    "barrier(); tile[me % 4] = soft({value}); barrier(); {place} = 0.5 * tile[{other}] * (1.0 + a);"
                )
            }
            2 if cx.is_uniform => {
                let across = self.pick(&["group_sum", "group_exclusive_sum"]);
                format!("{place} = soft({across}({value}));")
            }
            0..=4 => format!("{place} = 0.5 * ({place}) + soft({value});"),
            5 | 6 => format!("{place} {} 0.3 * soft({value});", self.pick(&["+=", "-="])),
            7 => format!("held = ({}).then(|| soft({value}));", self.condition(cx)),
            8 => format!("k = (3 * k + 1) % 7; v = v.perp() * soft({value}) + 0.3;"),
            9 | 10 if cx.first_free_loop < cx.loops => {
                let (jump, target) =
                    (self.pick(&["break", "continue"]), self.rng.u32(cx.first_free_loop..cx.loops));
                format!("if {} {{ {place} *= 0.9; {jump} 'l{target}; }}", self.condition(cx))
            }
            9 if cx.can_return => format!("if {} {{ *own *= a; return; }}", self.condition(cx)),
            9 | 10 => {
                format!("array = array.map(|it| 0.5 * it + 0.2 * c); {place} = soft({value});")
            }
            11 if cx.is_uniform => {
                format!("if {} % 2 == 1 {}", self.uniform_index(cx), self.block(cx))
            }
            11 | 12 => format!(
                "if {} {} else {}",
                self.condition(cx),
                self.block(apart),
                self.block(apart)
            ),
            13 => format!(
                "match {} {{ 0 => {} 1 => {} _ => {{}} }}",
                self.index(cx, 3),
                self.block(apart),
                self.block(apart)
            ),
            _ => self.repetition(cx),
        }
    }

    fn repetition(&mut self, cx: Context) -> String {
        let (own, is_uniform) = (cx.loops, cx.is_uniform && self.rng.bool());
        let first_free_loop = if is_uniform { own + 1 } else { cx.first_free_loop };
        let end = if is_uniform { self.uniform_index(cx) } else { self.index(cx, 6) };
        let body = self.block(Context { loops: own + 1, is_uniform, first_free_loop, ..cx });
        match self.rng.u32(..5) {
            0 | 1 => format!("'l{own}: for i{own} in 0_usize..{end} {body}"),
            2 => format!("'l{own}: for i{own} in (1_usize..=1 + {end}).step_by(2) {body}"),
            3 => format!("'l{own}: for i{own} in (0_usize..{end}).rev() {body}"),
            _ => format!(
                "let mut i{own}: usize = {end}; 'l{own}: while i{own} > 0 {{ i{own} -= 1; {body} }}"
            ),
        }
    }
}

fn case(seed: u64) -> String {
    // Every GPU can run those in `f32`.
    let (is_single, cooperates) = (seed % 4 == 3, seed % 8 < 4);
    let (float, vector) = if is_single { ("f32", "Vec2") } else { ("f64", "DVec2") };
    let mut generator = Generator { rng: Rng::with_seed(seed), has_kinks: !is_single };
    let cx = Context {
        depth: 0,
        loops: 0,
        is_uniform: cooperates,
        first_free_loop: 0,
        can_return: !cooperates,
    };
    let body = generator.block(cx);
    let tile = if cooperates { "#[shared] tile: &mut [F; 4]" } else { "" };
    format!(
        "use kernelgraph::glam::{vector};
use kernelgraph::ops::{{group_exclusive_sum, group_sum}};
use kernelgraph::prelude::*;

#[gpu]
type F = {float};

#[gpu]
fn soft(x: F) -> F {{
    x / (1.0 + x * x).sqrt()
}}

#[kernel(grad, workgroup = 4)]
fn case{seed}(n: usize, table: &[F], cells: &mut [F], #[each] own: &mut F, {tile}) {{
let (me, mut k, mut held) = (global_index(), n, None::<F>);
let (mut a, mut b, mut c) = (*own, table[me % 4], cells[2 * me]);
let (mut v, mut array) = ({vector}::new(a, b), [c; 5]);
{body}
*own += a - 2.0 * b + c * v.x - v.y + array[me % 5] + held.unwrap_or(0.0);
}}

pub fn check() {{
    crate::check::<F>({seed}, |g, [table, cells, own]| _ = g.map(Case{seed} {{ n: 3, table, cells, own }}));
}}
"
    )
}

fn main() {
    println!("cargo::rerun-if-changed=generator.rs");
    println!("cargo::rerun-if-env-changed={}", seeds::VARIABLE);
    let seeds = seeds::chosen().unwrap_or_else(|why| panic!("{why}"));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let mut table = String::new();
    for seed in seeds.unwrap_or_else(|| (0..48).collect()) {
        let file = folder.join(format!("case{seed}.rs"));
        fs::write(&file, case(seed)).expect("the folder is writable");
        table += &format!(
            "#[allow(warnings, clippy::all)] #[path = {file:?}] mod case{seed};
#[test] fn seed_{seed}() {{ case{seed}::check(); }}\n"
        );
    }
    fs::write(folder.join("cases.rs"), table).expect("the folder is writable");
}

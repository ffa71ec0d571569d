//! A kernel whose threads work together, through shared memory, a buffer and atomics.
//!
//! It is a row of phases with barriers between them, so the host can run each phase thread by
//! thread. No phase has a race: a thread writes only its own part of one tile, reads any of
//! another, and updates atomics only in ways that commute.

use crate::Program;
use crate::memory::convert;
use crate::scope::{Counters, Generator};
use crate::statements::result_type;
use crate::types::{Ty, mix};

const THREADS: usize = 192;
const COUNTERS: usize = 7;
const COMMUTING: [&[&str]; 7] = [
    &["fetch_add"],
    &["fetch_add", "fetch_sub"],
    &["fetch_min"],
    &["fetch_max"],
    &["fetch_and"],
    &["fetch_or"],
    &["fetch_xor"],
];

/// Memory that a workgroup has to itself.
#[derive(Clone)]
struct Tile {
    name: &'static str,
    element: Ty,
    per_thread: usize,
}

impl Tile {
    fn own_part(&self) -> String {
        format!("{}[lane * {1}..(lane + 1) * {1}]", self.name, self.per_thread)
    }
}

/// What the phases of one kernel have in common.
struct Group {
    size: usize,
    /// Two in shared memory, and one in a buffer.
    tiles: [Tile; 3],
    /// The element of the atomics in shared memory.
    count: Ty,
    /// The atomics in a buffer, which every workgroup updates.
    totals: Counters,
}

/// The same steps, as the kernel and as the host take them.
#[derive(Default)]
struct Steps {
    kernel: String,
    host: String,
}

impl Steps {
    /// Control flow that all threads of a workgroup agree on.
    fn add_uniform(&mut self, text: &str) {
        self.kernel += text;
        self.host += text;
    }

    fn add_phase(&mut self, call: &str, group_size: usize) {
        self.kernel += &format!("carried = {call};\nbarrier();\n");
        self.host += &format!(
            "for lane in 0..{group_size} {{ let thread = group * {group_size} + lane; \
             let (words, carried) = (words[thread], result[thread]); result[thread] = {call}; }}\n"
        );
    }
}

impl Generator {
    pub fn group_case(&mut self, seed: u64) -> Program {
        let size = self.pick(&[4, 16, 32, 48, 64, 64, 96, 192]);
        let tiles = ["left", "right", "board"].map(|name| Tile {
            name,
            element: self.element(),
            per_thread: if size > 64 { 1 } else { self.pick(&[1, 1, 2, 3]) },
        });
        let [count, element] = [(); 2].map(|()| self.pick(&[Ty::U32, Ty::I32]));
        let totals = Counters { name: "totals", element, methods: self.pick(&COMMUTING) };
        let group = Group { size, tiles, count, totals };
        let Steps { kernel, host } = self.steps(&group);

        let Group { tiles: [left, right, board], count, totals, .. } = &group;
        let (memory, total, board_len) = (&board.element, &totals.element, size * board.per_thread);
        let [left, right] =
            [left, right].map(|tile| format!("[{}; {}]", tile.element, size * tile.per_thread));
        let drivers = format!(
            "#[kernel(workgroup = {size})]
fn seed{seed}(rounds: usize, #[each] words: [u32; 2], memory: &mut [{memory}], totals: &[Atomic<{total}>], #[each] result: &mut [u32; 4],
    #[shared] left: &mut {left}, #[shared] right: &mut {right}, #[shared] counts: &[Atomic<{count}>; {COUNTERS}]) {{
let (group, lane, mut carried) = (group_index(), local_index(), *result);
let board = &mut memory[group * {board_len}..][..{board_len}];
{kernel}*result = carried;
}}

fn record(g: &Graph, [words, _, _, memory, totals, result]: [Slot<u8>; 6]) {{
    g.map(Seed{seed} {{ rounds: 3, words: words.cast(), memory: memory.cast(), totals: totals.cast(), result: result.cast() }});
}}

fn host([words, _, _, memory, sums, result]: [&mut [u8]; 6]) {{
let (words, result): (&mut [[u32; 2]], &mut [[u32; 4]]) = (cast_slice_mut(words), cast_slice_mut(result));
let (rounds, memory): (usize, &mut [{memory}]) = (3, cast_slice_mut(memory));
crate::case::with_atomics::<{total}>(sums, &mut |totals| for group in 0..{} {{
let board = &mut memory[group * {board_len}..][..{board_len}];
let (mut left, mut right): ({left}, {right}) = ([Default::default(); _], [Default::default(); _]);
let counts = &[0{count}; {COUNTERS}].map(Atomic::new);
{host}}});
}}\n",
            THREADS / size
        );
        let buffers = [
            ("[u32; 2]".into(), THREADS),
            ("[f32; 2]".into(), 0),
            ("u32".into(), 0),
            (memory.to_string(), THREADS * board.per_thread),
            (total.to_string(), 5),
            ("[u32; 4]".into(), THREADS),
        ];
        Program { code: self.items.clone(), drivers, buffers }
    }

    fn steps(&mut self, group: &Group) -> Steps {
        let mut steps = Steps::default();
        let mut written = self.rng.usize(..3);
        let mut add_phase = |this: &mut Self, steps: &mut Steps| {
            // Each phase reads what the one before it wrote.
            let from = &group.tiles[written];
            written = (written + this.rng.usize(1..3)) % 3;
            steps.add_phase(&this.phase(group, from, &group.tiles[written]), group.size);
        };
        add_phase(self, &mut steps);
        let rounds = self.pick(&["1", "2", "rounds", "group % 3 + 1"]);
        steps.add_uniform(&format!("for round in 0usize..{rounds} {{\n"));
        add_phase(self, &mut steps);
        match self.rng.u32(..4) {
            0 => steps.add_uniform("if (group + round) % 3 == 1 { continue; }\n"),
            1 => steps.add_uniform(&format!(
                "let first = kernelgraph::ops::uniform_load(&left[0]); if {} % 3 == 1 {{ break; }}\n",
                group.tiles[0].element.digest("first")
            )),
            _ => {}
        }
        if self.rng.bool() {
            steps.add_uniform(self.pick(&["{\n", "if (group + round) % 2 == 0 {\n"]));
            add_phase(self, &mut steps);
            steps.add_uniform("}\n");
        }
        steps.add_uniform("}\n");

        // At the end each thread takes in its own parts of shared memory.
        let [left, right] = [0, 1].map(|at| {
            let tile = &group.tiles[at];
            let part = Ty::Array(tile.element.clone().into(), tile.per_thread);
            mix([format!("carried[{at}]"), part.digest(&tile.own_part())])
        });
        let count = format!("carried[2] ^ counts[lane % {COUNTERS}].load() as u32");
        steps.add_phase(&format!("[{left}, {right}, {count}, carried[3]]"), group.size);
        steps
    }

    /// Adds a function to the items, and gives a call of it.
    fn phase(&mut self, group: &Group, from: &Tile, to: &Tile) -> String {
        let (name, from_len) = (self.name("phase"), group.size * from.per_thread);
        let body = self.scoped(|this| {
            this.scope.passes = 3;
            this.add_variable("a", &Ty::U32, false);
            this.add_variable("b", &Ty::U32, false);
            this.add_variable("carried", &result_type(), true);
            this.add_variable("seen", &from.element, true);
            let step = this.rng.usize(1..from_len);
            let mut body = format!("let mut seen = tile[(lane + {step}) % {from_len}];\n");
            this.add_memory("tile", &from.element, from_len, false);
            let own = this.add_memory("own", &to.element, to.per_thread, true);
            this.scope.counters.push(group.totals.clone());
            body += &this.use_of_counts(group);
            // Some elements stay unwritten, and so must read as zero.
            body += &format!(
                "if a % 5 != 0 {{ let word = {} ^ a; own[{}] = {}; }}\n",
                convert("seen", &from.element, &Ty::U32),
                this.index_into(&own, 0),
                to.element.spread("word"),
            );
            this.scope.returns = Some(result_type());
            body + &this.statement(1) + &this.digest_of_scope()
        });
        self.items += &format!(
            "pub fn {name}([a, b]: [u32; 2], lane: usize, mut carried: [u32; 4], tile: &[{}], own: &mut [{}], \
             counts: &[Atomic<{}>], totals: &[Atomic<{}>]) -> [u32; 4] {{\n{body}\n}}\n",
            from.element, to.element, group.count, group.totals.element
        );
        format!(
            "code::{name}(words, lane, carried, &{}[..], &mut {}, counts, totals)",
            from.name,
            to.own_part()
        )
    }

    /// In one phase the shared atomics are all updated together, or all read, or each has one owner.
    fn use_of_counts(&mut self, group: &Group) -> String {
        let ty = &group.count;
        let (at, value) = (self.index("counts.len()", 0), self.expr(ty, 1));
        if self.rng.bool() {
            let methods = self.pick(&COMMUTING);
            self.scope.counters.push(Counters { name: "counts", element: ty.clone(), methods });
            return format!("counts[{at}].{}({value});\n", methods[0]);
        }
        let update = match self.rng.u32(..4) {
            0 => format!("counts[lane].swap({value})"),
            1 => format!("counts[lane].{}({value})", self.pick(&COMMUTING)[0]),
            2 => format!("counts[lane].compare_exchange(0, {value}).unwrap_or_else(|old| !old)"),
            _ => return format!("let mut {} = counts[{at}].load();\n", self.declare(ty)),
        };
        let name = self.declare(ty);
        format!("let mut {name} = if lane < {COUNTERS} {{ {update} }} else {{ 0 }};\n")
    }
}

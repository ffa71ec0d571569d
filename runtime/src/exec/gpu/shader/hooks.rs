//! Writes the function behind a [hook](kernelgraph_abi::hook), round the statements of its maps.
//!
//! A *part* is what those statements do at one time: one element, or a batch of them. A cell of the
//! host's array holds a whole number of parts. Each part begins with what an entry point would have
//! worked out.

use kernelgraph_abi::hook::{LOAD, STORE};

/// What is known of the maps in one hook.
pub(super) struct HookShape {
    pub cell_bytes: u64,
    pub element_bytes: u64,
    /// The elements in a part.
    pub lanes: u64,
    /// The variable through which the hooked elements pass, and its length in words.
    pub stream: String,
    pub stream_words: u64,
}

/// The maps' statements: those that declare and fill their variables, and all the rest.
pub(super) struct Statements {
    pub loads: String,
    pub rest: String,
}

impl HookShape {
    pub fn load_hook(&self, Statements { loads, rest }: &Statements) -> String {
        let (Self { stream, .. }, part) = (self, format!("array<u32, {}>", self.stream_words));
        let (lanes, len) = (self.lanes, LOAD.len);
        let head = format!(
            "    let global_index = element * {lanes}u;
    if global_index >= launch.{len} {{
        return {part}();
    }}
    let left = launch.{len} - global_index;\n"
        );
        let parts =
            self.parts().map(|(at, index)| format!("    let _part{at} = _load_part({index});\n"));
        let words = (0..self.cell_bytes / 4).map(|word| self.loaded_word(word));
        let (cell, words) = (self.cell_type(), words.collect::<Vec<_>>().join(", "));
        format!(
            "\nfn _load_part(element: u32) -> {part} {{\n{head}{loads}{rest}    return {stream};\n}}\n\
             \nfn {}(_cell: u32) -> {cell} {{\n{}    return {cell}({words});\n}}\n",
            LOAD.function,
            parts.collect::<String>(),
        )
    }

    /// Its elements are words. A host stores whole cells, so no part is cut short.
    pub fn store_hook(&self, Statements { loads, rest }: &Statements) -> String {
        let (lanes, len, cell) = (self.lanes, STORE.len, self.cell_type());
        let head = format!(
            "    if element >= launch.{len} / {lanes}u {{
        return;
    }}
    let global_index = element * {lanes}u;
    let left = {lanes}u;\n"
        );
        let taken = (0..lanes).map(|at| format!("    {}[{at}] = _words[{at}];\n", self.stream));
        let word =
            |at| if self.cell_bytes == 4 { "_value".into() } else { format!("_value[{at}]") };
        let parts = self.parts().map(|(at, index)| {
            let words: Vec<String> = (at * lanes..(at + 1) * lanes).map(word).collect();
            format!("    _store_part({index}, array<u32, {lanes}>({}));\n", words.join(", "))
        });
        format!(
            "\nfn _store_part(element: u32, _words: array<u32, {lanes}>) {{\n{head}{loads}{}{rest}}}\n\
             \nfn {}(_cell: u32, _value: {cell}) {{\n{}}}\n",
            taken.collect::<String>(),
            STORE.function,
            parts.collect::<String>(),
        )
    }

    fn part_bytes(&self) -> u64 {
        self.element_bytes * self.lanes
    }

    /// For each part of a cell, its place there and the expression for its index among all parts.
    fn parts(&self) -> impl Iterator<Item = (u64, String)> {
        let count = self.cell_bytes / self.part_bytes();
        (0..count).map(move |at| (at, format!("_cell * {count}u + {at}u")))
    }

    fn loaded_word(&self, word: u64) -> String {
        let bytes = self.part_bytes();
        if bytes >= 4 {
            return format!("_part{}[{}]", 4 * word / bytes, 4 * word % bytes / 4);
        }
        let (per_word, mask) = (4 / bytes, (1 << (8 * bytes)) - 1);
        let field =
            |at| format!("((_part{}[0] & {mask}u) << {}u)", word * per_word + at, 8 * bytes * at);
        (0..per_word).map(field).collect::<Vec<_>>().join(" | ")
    }

    fn cell_type(&self) -> String {
        if self.cell_bytes == 4 { "u32".into() } else { format!("vec{}u", self.cell_bytes / 4) }
    }
}

//! Turns the user's names into WGSL's. No two that can meet are equal, and none hides a built-in.
//!
//! None starts with `_` and a letter, so the writer's own functions can use such names freely.

use crate::analysis::traits::Input;
use kernelgraph_abi::markup::{STAGE_SUFFIX, SUFFIX};
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use std::collections::{HashMap, HashSet};

/// What every module may declare under a fixed name, and built-ins that naga's lists lack.
const TAKEN: &[&str] = &[
    "main",
    "launch",
    "Launch",
    "grid",
    "Grid",
    "report",
    "dispatch_id",
    "group_size",
    "group_count",
    "group",
    "first",
    "left",
    "A",
    "B",
    "C",
    "I64",
    "U64",
    "i16",
    "u16",
    "vec2u",
    "vec3u",
    "vec4u",
    "vec2i",
    "vec4i",
    "vec2f",
    "vec3f",
    "vec4f",
    "vec2h",
    "vec4h",
    "immediate",
    "coopLoad",
    "coopLoadT",
    "coopStore",
    "coopStoreT",
    "coopMultiplyAdd",
    "coop_mat8x8",
    "coop_mat16x16",
];

impl Input {
    /// The name and the type under which the entry point hands it on.
    fn declaration(self) -> (&'static str, &'static str) {
        match self {
            Self::GlobalIndex => ("global_index", "u32"),
            Self::Element => ("element", "u32"),
            Self::LocalIndex => ("local_index", "u32"),
            Self::GroupIndex => ("group_index", "u32"),
            Self::GlobalId => ("global_id", "vec3u"),
            Self::LocalId => ("local_id", "vec3u"),
            Self::GroupId => ("group_id", "vec3u"),
            Self::GridSize => ("grid_size", "vec3u"),
            Self::SubgroupSize => ("subgroup_size", "u32"),
            Self::SubgroupLane => ("subgroup_lane", "u32"),
            Self::SubgroupIndex => ("subgroup_index", "u32"),
            Self::SubgroupCount => ("subgroup_count", "u32"),
        }
    }

    pub fn name(self) -> &'static str {
        self.declaration().0
    }

    pub fn ty(self) -> &'static str {
        self.declaration().1
    }
}

#[derive(Default)]
pub struct Namer {
    globals: HashSet<String>,
    /// Of every function so far: a later global must not be hidden by them.
    all_locals: HashSet<String>,
    locals: HashSet<String>,
    /// The last number tried after each stem, so that a thousand `x`s take linear time.
    numbers: HashMap<String, u32>,
}

impl Namer {
    /// A name at module scope, with the mark that keeps fused stages apart.
    pub fn global(&mut self, wanted: &str) -> String {
        let name = self.unused(wanted, true);
        self.globals.insert(name.clone());
        format!("{name}{SUFFIX}")
    }

    pub fn local(&mut self, wanted: &str) -> String {
        let name = self.unused(wanted, false);
        self.locals.insert(name.clone());
        name
    }

    /// Lets the next function use the last one's names again.
    pub fn end_function(&mut self) {
        self.all_locals.extend(self.locals.drain());
        self.numbers.clear();
    }

    fn unused(&mut self, wanted: &str, is_global: bool) -> String {
        let stem = legal(wanted);
        let mut name = stem.clone();
        while is_reserved(&name)
            || self.globals.contains(&name)
            || self.locals.contains(&name)
            || is_global && self.all_locals.contains(&name)
        {
            let number = self.numbers.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

fn is_reserved(name: &str) -> bool {
    TAKEN.contains(&name)
        || Input::ALL.iter().any(|input| input.name() == name)
        || RESERVED_SET.contains(name)
        || BUILTIN_IDENTIFIER_SET.contains(name)
}

/// Type names such as `Option<(u32, f32)>` come here too.
fn legal(wanted: &str) -> String {
    let words = wanted.split(|c| !is_portable(c)).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("_");
    if !name.starts_with(char::is_alphabetic) {
        name.insert(0, if name.is_empty() { 'v' } else { '_' });
    }
    if name.contains(STAGE_SUFFIX) {
        name.push('_');
    }
    name
}

/// WGSL stops at Unicode 14, so only scripts that have long been settled are kept.
fn is_portable(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || c.is_alphabetic()
            && matches!(c, '\u{aa}'..='\u{24f}' | 'Α'..='ω' | 'Ѐ'..='ҁ' | 'ぁ'..='ゖ' | 'ァ'..='ヺ')
        || matches!(c, '\u{4e00}'..='\u{9fa5}' | '\u{ac00}'..='\u{d7a3}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_become_legal_and_distinct() {
        let mut namer = Namer::default();
        let wanted =
            ["x", "x", "x_1", "loop", "min", "__t", "_", "0", "größe", "a_stage1", "Option<u8>"];
        let expected = [
            "x",
            "x_1",
            "x_1_1",
            "loop_1",
            "min_1",
            "t",
            "v",
            "_0",
            "größe",
            "a_stage1_",
            "Option_u8",
        ];
        assert_eq!(wanted.map(|name| namer.local(name)), expected);
    }

    #[test]
    fn a_local_never_hides_a_global() {
        let mut namer = Namer::default();
        assert_eq!([namer.global("a"), namer.local("a"), namer.local("b")], ["a§", "a_1", "b"]);
        namer.end_function();
        assert_eq!([namer.global("b"), namer.local("b")], ["b_1§", "b"]);
    }
}

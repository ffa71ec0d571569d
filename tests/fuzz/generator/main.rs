//! Writes one random, well-typed kernel for each seed, in a file of its own, and a table of them.
//!
//! A seed always gives the same kernel. What that kernel computes is fully specified: it has no
//! race, does not panic, and shows nothing that is left to the device.

mod exprs;
mod floats;
mod group_case;
mod integers;
mod loops;
mod memory;
mod scope;
#[path = "../runner/seeds.rs"]
mod seeds;
mod statements;
mod style;
mod thread_case;
mod types;

use scope::Generator;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};
use style::{Family, Style};

const FAMILIES: &str = "KERNELGRAPH_FUZZ_FAMILIES";

/// The modules of `runner/shared.rs`, and the words that show that a case needs one. Each import
/// costs build time.
const IMPORTS: [(&str, &[&str]); 4] = [
    ("shapes", &["Point", "Shape", "choose("]),
    ("spans", &["Span"]),
    ("reals", &["Sample", "settle_f", "digest_f"]),
    ("elements", &["Texel", "Entry"]),
];

/// A kernel, and what the runner needs in order to try it.
struct Program {
    /// The functions and constants that the kernel and the host both call.
    code: String,
    /// The kernel, `fn record` and `fn host`.
    drivers: String,
    /// The element type and length of each buffer, in the order of `Case::buffers`.
    buffers: [(String, usize); 6],
}

/// `None` if the kernel has no place in a browser: rustc's `usize` has 32 bits there, and WebGPU has
/// no `f64`.
fn case(seed: u64, is_checked: bool, is_for_wasm: bool) -> Option<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let family = Family::of(seed);
    let style = Style::new(family, is_checked, &mut rng);
    let mut generator = Generator::new(rng, style);
    let Program { code, drivers, buffers } = if family == Family::Groups {
        generator.group_case(seed)
    } else {
        generator.thread_case(seed)
    };

    let mentions =
        |words: &[&str]| words.iter().any(|word| code.contains(word) || drivers.contains(word));
    if is_for_wasm && (style.has_sizes || mentions(&["f64"])) {
        return None;
    }
    let mut imports = String::new();
    for (module, _) in IMPORTS.iter().filter(|(_, words)| mentions(words)) {
        imports += &format!("use crate::shared::{module}::*;\n");
    }
    // The bits of an `f64` are reached through a device's own 64-bit integers, so it needs them.
    let has_wide_integers =
        (style.has_sizes || style.has_strays || mentions(&["u64", "i64"])) && !mentions(&["f64"]);
    let buffers =
        buffers.map(|(element, len)| format!("Extent::of::<{element}>({len})")).join(", ");
    Some(format!(
        "use crate::case::{{Case, Extent}};
use kernelgraph::bytemuck::cast_slice_mut;
use kernelgraph::prelude::*;
{imports}
#[gpu]
mod code {{
use kernelgraph::Atomic;
{imports}
{code}}}

{drivers}
pub const CASE: Case = Case {{
    seed: {seed}, family: {:?}, file: file!(), has_wide_integers: {}, has_strays: {},
    buffers: [{buffers}], record, host,
}};\n",
        family.name(),
        has_wide_integers,
        style.has_strays,
    ))
}

fn chosen_families() -> Result<Vec<Family>, String> {
    let Ok(names) = env::var(FAMILIES) else { return Ok(Family::ALL.to_vec()) };
    let find = |name| {
        let family = Family::ALL.into_iter().find(|family| family.name() == name);
        family.ok_or(format!(
            "{FAMILIES} has `{name}`, not one of {:?}",
            Family::ALL.map(Family::name)
        ))
    };
    names.split(',').map(find).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed={}", seeds::VARIABLE);
    println!("cargo::rerun-if-env-changed={FAMILIES}");
    let is_checked = env::var("CARGO_PKG_NAME")?.ends_with("-checked");
    let is_for_wasm = env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32";
    let usual_seeds = match (is_for_wasm, is_checked) {
        (true, _) => 200..232,
        (false, true) => 160..200,
        (false, false) => 0..160,
    };
    let seeds = seeds::chosen()?.unwrap_or_else(|| usual_seeds.collect());
    let families = chosen_families()?;

    // A module for each case keeps the build linear, and puts the seed in any compile error.
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let (mut modules, mut table) = (String::new(), String::new());
    for seed in seeds.into_iter().filter(|&seed| families.contains(&Family::of(seed))) {
        let file = folder.join(format!("seed_{seed}.rs"));
        let Some(text) = case(seed, is_checked, is_for_wasm) else { continue };
        fs::write(&file, text)?;
        writeln!(modules, "#[path = {file:?}] mod seed_{seed};")?;
        writeln!(table, "seed_{seed}::CASE,")?;
    }
    let text = format!("{modules}pub static ALL: &[crate::case::Case] = &[\n{table}];\n");
    Ok(fs::write(folder.join("cases.rs"), text)?)
}

//! Runs random kernels on each device, and compares them with rustc's build of the same code.
//!
//! These sources make two tests: `fuzz` is built as a release build is, and `fuzz_checked` with
//! debug assertions. A seed gives each of them one kernel, of the family that `seed % 8` picks.
//!
//! | Family | Dwells on |
//! |---|---|
//! | 0 `integers` | all widths, casts that feed divisions and shifts, idioms that drivers rewrite |
//! | 1 `floats` | NaN, infinities, cancellation, exact quotients and powers |
//! | 2 `sizes` | `usize` and `isize` with a 64-bit host's results |
//! | 3 `buffers` | elements of many sizes, sub-slices, slice methods |
//! | 4 `groups` | shared memory, barriers and atomics |
//! | 5 `loops` | early exits, carried values, chains of branches, large arrays, tables |
//! | 6 `strays` | accesses out of range; in `fuzz_checked`, as `buffers` |
//! | 7 `mixed` | several of these at once |
//!
//! ```sh
//! KERNELGRAPH_FUZZ_SEEDS=1000..1500,2069 cargo tests --test fuzz
//! KERNELGRAPH_FUZZ_SEEDS=0..800 KERNELGRAPH_FUZZ_FAMILIES=floats,mixed cargo tests --test fuzz_checked
//! ```
//!
//! A failure names its seed, the first wrong element and the file that holds the kernel.
//!
//! # On another machine
//!
//! `--no-run` prints the path of a program that needs no other file. There,
//! `KERNELGRAPH_FUZZ_SEEDS` picks among the seeds that it was built with.
//!
//! ```sh
//! KERNELGRAPH_FUZZ_SEEDS=1000..2000 cargo tests --test fuzz --no-run
//! ./fuzz-* --nocapture on_the_gpu
//! KERNELGRAPH_FUZZ_SEEDS=1234 ./fuzz-* --nocapture
//! ```

#[allow(dead_code, reason = "a few seeds use only a part")]
mod case;
mod seeds;
#[allow(dead_code, reason = "a few seeds use only a part")]
mod shared;
mod workers;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "random code")]
mod cases {
    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

use case::Case;
use kernelgraph::{Device, wgpu::Features};
use workers::assert_all_match;

fn chosen_cases() -> Vec<&'static Case> {
    let seeds = seeds::chosen().unwrap();
    let is_chosen = |case: &&Case| seeds.as_ref().is_none_or(|seeds| seeds.contains(&case.seed));
    let chosen: Vec<_> = cases::ALL.iter().filter(is_chosen).collect();
    assert!(!chosen.is_empty(), "this program was built with none of those seeds");
    chosen
}

#[test]
fn kernels_match_rustc_on_the_gpu() {
    let open = || Device::gpu().expect("these tests need a wgpu adapter");
    assert_all_match("kernels_match_rustc_on_the_gpu", open, &chosen_cases());
}

#[test]
fn kernels_match_rustc_without_64_bit_integers() {
    let open = || {
        let options = Device::options().without(Features::SHADER_INT64);
        options.open_gpu().expect("these tests need a wgpu adapter")
    };
    let mut cases = chosen_cases();
    cases.retain(|case| case.has_wide_integers);
    assert_all_match("kernels_match_rustc_without_64_bit_integers", open, &cases);
}

#[test]
fn kernels_match_rustc_on_the_cpu() {
    assert_all_match("kernels_match_rustc_on_the_cpu", Device::cpu, &chosen_cases());
}

/// This also shows that no kernel has a race. The sanitizer reports overflow in any build, so it
/// cannot run those that wrap.
#[cfg(debug_assertions)]
#[test]
fn kernels_match_rustc_in_the_sanitizer() {
    assert_all_match("kernels_match_rustc_in_the_sanitizer", Device::sanitizer, &chosen_cases());
}

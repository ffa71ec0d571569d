//! Compiles random mutants of the repository's kernels, well-typed or not.
//!
//! Each must compile or be refused: no panic, no hang, no overflow of the stack, no IR that fails
//! the verifier, no invalid shader and no twin that is not Rust.

mod corpus;
mod found;
mod mutate;
mod templates;

use super::on_rustc_s_stack;
use crate::program::source::Source;
use crate::{Failure, compile};
use corpus::Corpus;
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// Few enough for every run of the tests.
const SEEDS: Range<u64> = 0..200;

/// How many mutants one seed makes of a program that compiles.
const STEPS: usize = 16;

/// No mutant needs a hundredth of this.
const HANG: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
struct Tally {
    programs: usize,
    compiled: usize,
    refused: usize,
    ill_typed: usize,
    faults: usize,
}

/// `KERNELGRAPH_MUTANT_SEEDS=5000..9000` picks other seeds.
#[test]
fn mutants_compile_or_are_refused() {
    let seeds = std::env::var("KERNELGRAPH_MUTANT_SEEDS").map_or(SEEDS, |range| {
        let (start, end) = range.split_once("..").expect("a range, such as 0..100");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let last = std::env::current_exe().unwrap().with_extension("mutant.rs");
    let (progress, watched) = mpsc::channel();
    let mut search = Search { last: last.clone(), progress, tally: Tally::default() };
    let search = on_rustc_s_stack(move || {
        let corpus = Corpus::read();
        seeds.for_each(|seed| search.walk(&corpus, seed));
        search.tally
    });
    let end = std::iter::repeat_with(|| watched.recv_timeout(HANG)).find_map(Result::err);
    assert_eq!(end, Some(RecvTimeoutError::Disconnected), "{} hangs", last.display());

    let tally = search.join().unwrap();
    println!("{tally:?}");
    assert_eq!(tally.faults, 0);
    // Or else the later stages would go untried.
    assert!(tally.programs < 100 || tally.compiled > tally.programs / 5, "{tally:?}");
}

struct Search {
    /// A stack that overflows ends the process, so each program is saved here before it is tried.
    last: PathBuf,
    progress: Sender<()>,
    tally: Tally,
}

impl Search {
    /// Changes one program step by step. Most steps that keep it from compiling are taken back,
    /// since a mistake hides the later stages.
    fn walk(&mut self, corpus: &Corpus, seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = corpus.pick(&mut rng).to_owned();
        let steps = if self.compiles(&text, seed) { STEPS } else { 2 };
        for _ in 0..steps {
            if let Some(mutant) = mutate::mutant(corpus, &text, &mut rng)
                && (self.compiles(&mutant, seed) || rng.u8(..12) == 0)
            {
                text = mutant;
            }
        }
        // Or else the text of every mutant would be kept for ever.
        proc_macro2::extra::invalidate_current_thread_spans();
    }

    fn compiles(&mut self, text: &str, seed: u64) -> bool {
        let text = format!("// Seed {seed}\n{text}\n");
        // To overwrite it would make some file systems wait for the disk.
        _ = std::fs::remove_file(&self.last);
        std::fs::write(&self.last, &text).unwrap();
        self.progress.send(()).unwrap();
        let outcome = catch_unwind(|| attempt(&text, seed.is_multiple_of(2)));
        self.tally.programs += 1;
        match outcome {
            Ok(Ok(())) => self.tally.compiled += 1,
            Ok(Err(Failure::Refused(_))) => self.tally.refused += 1,
            Ok(Err(Failure::IllTyped(_))) => self.tally.ill_typed += 1,
            Ok(Err(Failure::Bug(_))) | Err(_) => {
                eprintln!("The program that did this:\n{text}");
                self.tally.faults += 1;
            }
        }
        matches!(outcome, Ok(Ok(())))
    }
}

/// Panics on any fault of the compiler's.
fn attempt(text: &str, debug_assertions: bool) -> Result<(), Failure> {
    let Source { program, kernels } =
        Source::parse(text, debug_assertions).map_err(Failure::Refused)?;
    if kernels.is_empty() {
        return Err(Failure::Refused(syn::Error::new_spanned("", "it has no kernel")));
    }
    kernels.iter().try_for_each(|kernel| {
        let compiled = compile(&program, &kernel.request).inspect_err(super::assert_is_no_bug)?;
        syn::parse_file(&compiled.twin).expect("the twin is Rust");
        Ok(())
    })
}

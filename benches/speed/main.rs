//! The benchmark: each row checks its result, then times it beside a hand-written baseline.
//!
//! ```text
//! cargo bench -- [ROW...] [--peer NAME=PROGRAM]...
//! ```
//!
//! A `ROW` selects the rows whose names contain it. A peer is a program from `benches/peers`, whose
//! times for the same work get a column. `docs/performance.md` has the method.

mod harness;
mod rows;

use harness::{Bench, Result};
use std::process::ExitCode;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let mut bench = Bench::new(std::env::args().skip(1))?;
    rows::measure(&mut bench);
    bench.report()
}

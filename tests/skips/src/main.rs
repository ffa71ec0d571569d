//! `skip STEP CAUSE` lets a script leave out a step by the same rule as a test.

use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match &std::env::args().collect::<Vec<_>>()[..] {
        [_, step, cause] => skips::excuse(step, cause),
        _ => Err("usage: skip STEP CAUSE".to_owned()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            eprintln!("{refusal}");
            ExitCode::FAILURE
        }
    }
}

//! What happens to a test that cannot run, for want of a feature or a tool.
//!
//! It says so and passes. Under `CI` it fails, unless `tests/skips/allowed.txt` names both the test
//! and the cause. No test leaves anything out by any other way.

use std::fmt::Display;
use std::io::Write;

const LIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/allowed.txt");

/// Says that the calling test, or a part of it, cannot run here. The caller then leaves that out.
///
/// A cause that depends on the device should name it, so that the list can excuse one driver only.
#[cfg(not(target_family = "wasm"))]
#[track_caller]
pub fn cannot_run(cause: impl Display) {
    // The test harness names each thread after its test.
    let thread = std::thread::current();
    if let Err(refusal) = excuse(thread.name().unwrap_or_default(), &cause.to_string()) {
        panic!("{refusal}");
    }
}

/// In a browser it tells the runner, which has the list.
#[cfg(target_family = "wasm")]
pub fn cannot_run(cause: impl Display) {
    web_sys::console::warn_1(&format!("{MARK_IN_A_PAGE}{cause}").into());
}

/// What starts such a line of the console.
pub const MARK_IN_A_PAGE: &str = "cannot run: ";

/// Reports that `test` is left out, or else gives the reason why it may not be.
pub fn excuse(test: &str, cause: &str) -> Result<(), String> {
    if std::env::var_os("CI").is_some_and(|value| !value.is_empty()) {
        let list = std::fs::read_to_string(LIST).map_err(|error| format!("{LIST}: {error}"))?;
        if !entries(&list).any(|entry| entry.covers(test, cause)) {
            return Err(format!(
                "`{test}` cannot run: {cause}\n\
                 Under CI that is a failure. Supply what it lacks, or name it in {LIST}."
            ));
        }
    }
    // The harness would hide `eprintln!` in a test that passes.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {cause}");
    Ok(())
}

struct Entry<'a> {
    test: &'a str,
    cause: &'a str,
}

impl Entry<'_> {
    fn covers(&self, test: &str, cause: &str) -> bool {
        let is_named = match self.test.strip_suffix('*') {
            Some(start) => test.starts_with(start),
            None => test == self.test,
        };
        is_named && cause.contains(self.cause)
    }
}

fn entries(list: &str) -> impl Iterator<Item = Entry<'_>> {
    let lines = list.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    lines.map(|line| match *line.split('|').map(str::trim).collect::<Vec<_>>() {
        [test, cause, reason] if !cause.is_empty() && !reason.is_empty() => Entry { test, cause },
        _ => panic!("expected `TEST | CAUSE | REASON` in {LIST}, not `{line}`"),
    })
}

#[cfg(test)]
mod tests {
    use super::{LIST, entries};

    #[test]
    fn an_entry_covers_one_test_with_one_cause() {
        let list = "# a comment\n\nmatrices::large | old driver has no | the new one runs it\n";
        let is_covered = |test, cause| entries(list).any(|entry| entry.covers(test, cause));
        assert!(is_covered("matrices::large", "the old driver has no matrices"));
        assert!(!is_covered("matrices::large", "the new driver has no matrices"));
        assert!(!is_covered("matrices::larger", "the old driver has no matrices"));
    }

    #[test]
    fn a_star_stands_for_the_rest_of_a_name() {
        let is_covered =
            |test| entries("web::* | no f64 | none has").any(|it| it.covers(test, "no f64"));
        assert!(is_covered("web::floats::sums") && !is_covered("floats::sums"));
    }

    #[test]
    #[should_panic(expected = "expected `TEST | CAUSE | REASON`")]
    fn an_entry_needs_a_reason() {
        entries("matrices::large | old driver has no |").for_each(drop);
    }

    #[test]
    fn the_list_is_well_formed() {
        let list = std::fs::read_to_string(LIST).unwrap();
        assert!(entries(&list).all(|entry| !entry.test.is_empty()));
    }
}

//! The rule itself, as `tests/run` meets it.

use std::process::Command;

/// Whether `test` may be left out for `cause`, and what is said about it.
fn skip(ci: &str, test: &str, cause: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skip"));
    let output = command.args([test, cause]).env("CI", ci).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn an_unlisted_skip_fails_only_under_ci() {
    let said = "SKIPPED counting: there is no abacus\n".to_owned();
    assert_eq!(skip("", "counting", "there is no abacus"), (true, said));
    let (is_allowed, said) = skip("1", "counting", "there is no abacus");
    assert!(!is_allowed && said.contains("there is no abacus") && said.contains("allowed.txt"));
}

#[test]
fn a_listed_skip_passes_under_ci() {
    let test = "edges::a_grid_can_have_three_billion_threads";
    assert!(skip("1", test, "llvmpipe is a software GPU").0);
    assert!(!skip("1", test, "there is no abacus").0);
}

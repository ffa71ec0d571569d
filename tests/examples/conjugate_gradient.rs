//! The solver, on its own problem and on files.

use crate::support::{build, output_of, run_everywhere};
use std::path::Path;
use std::process::Command;

const NAME: &str = "conjugate_gradient";
const GENERAL: &str = "%%MatrixMarket matrix coordinate real general\n";

fn file(name: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.mtx"));
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

#[test]
fn solves_poissons_equation() {
    run_everywhere(NAME, &["20"], |output| {
        assert!(output.contains("400 unknowns and 1920 entries"), "{output}");
        assert!(output.contains("step ") && output.contains("solved"), "{output}");
    });
}

#[test]
fn reads_an_untidy_symmetric_file() {
    let text = "%%matrixmarket MATRIX Coordinate Real SYMMETRIC\r\n% a comment\r\n\r\n 3 3 5\r\n\
                1 1 4\r\n2 1 -1.0E0\r\n\r\n% another\r\n2\t2 3\r\n3 2 5D-1\r\n3 3 2";
    run_everywhere(NAME, &[&file("untidy", text)], |output| {
        assert!(output.contains("3 unknowns and 7 entries"), "{output}");
        assert!(output.contains("solved"), "{output}");
    });
}

/// A chain of 30 springs, with each entry multiplied by `scale(row, column)`, and `extra` added.
fn chain(scale: impl Fn(i32, i32) -> f64, extra: &[(i32, i32, f64)]) -> String {
    let band = (1..=30).flat_map(|i| [(i, i - 1, -1.0), (i, i, 2.5), (i, i + 1, -1.0)]);
    let entries = band.filter(|(_, j, _)| (1..=30).contains(j)).chain(extra.iter().copied());
    let lines: Vec<_> =
        entries.map(|(i, j, value)| format!("{i} {j} {:e}\n", value * scale(i, j))).collect();
    format!("{GENERAL}30 30 {}\n{}", lines.len(), lines.concat())
}

/// Asserts that the solver finds the `x` that it made the right side of.
#[track_caller]
fn assert_solves(name: &str, text: &str) {
    let mut command = Command::new(build(NAME));
    command.arg(file(name, text));
    for device in ["gpu", "cpu"] {
        let output = output_of(command.env("KERNELGRAPH_DEVICE", device));
        let (_, distance) = output.trim_end().rsplit_once("made of: ").expect(&output);
        assert!(distance.parse::<f64>().unwrap() < 1e-6, "{name} on {device}: {output}");
    }
}

#[test]
fn the_units_of_a_matrix_do_not_matter() {
    for scale in [1e20, 1e-20, 1e200, 1e-200] {
        assert_solves("scaled", &chain(|_, _| scale, &[]));
    }
}

#[test]
fn small_rows_are_solved_as_well_as_large_ones() {
    assert_solves("graded", &chain(|i, j| 10f64.powf(f64::from(i + j - 30) / 2.0), &[]));
    let halves = |i, j| match (i <= 15, j <= 15) {
        (true, true) => 1e25,
        _ => 1e-25,
    };
    assert_solves("halves", &chain(halves, &[]));
    let pinned = |i, j| if (i, j) == (1, 1) { 1e30 } else { 1.0 };
    assert_solves("pinned", &chain(pinned, &[]));
}

#[test]
fn a_matrix_need_only_be_symmetric_to_rounding() {
    let noise = [(1, 6, 1e-17), (6, 1, -2e-17), (9, 20, 3e-9), (4, 5, 2e-7), (8, 7, -9e-6)];
    for scale in [1.0, 1e20, 1e-20] {
        assert_solves("rounded", &chain(|_, _| scale, &noise));
    }
}

#[test]
fn lines_may_end_in_any_way() {
    assert_solves("returns", &chain(|_, _| 1.0, &[]).replace('\n', "\r"));
}

#[test]
fn says_when_the_solution_is_one_of_many() {
    let text = format!("{GENERAL}2 2 4\n1 1 1\n1 2 1\n2 1 1\n2 2 1\n");
    let output = output_of(Command::new(build(NAME)).arg(file("many", &text)));
    assert!(output.contains("singular or ill-conditioned"), "{output}");
}

#[test]
fn names_the_line_and_the_cause_of_a_bad_file() {
    let general = |rest| format!("{GENERAL}{rest}");
    let symmetric = |rest| general(rest).replace("general", "symmetric");
    let cases = [
        (String::new(), "line 1: expected `%%MatrixMarket"),
        (GENERAL.replace("real", "complex"), "line 1: this is `coordinate complex general`"),
        ("%\0%\0M\0".into(), "is not plain text"),
        (general("2 3 1\n"), "line 2: the matrix is 2 by 3"),
        (general("2 2 2\n1 1 1\n3 1 1\n"), "line 4: `3` is no index from 1 to 2"),
        (general("1 1 1\n\n1 1 one\n"), "line 4: `one` is no finite number"),
        (general("2 2 4000000000\n1 1 1\n"), "line 3: the file ends after 1 of 4000000000"),
        (general("1 1 1\n1 1 1\n1 1 2\n"), "line 4: there are more than the 1 entries"),
        (general("2 2 2\n1 1 1\n2 2 -1\n"), "line 4: the diagonal is not positive in row 2"),
        (general("2 2 3\n1 1 2\n1 2 1\n2 2 2\n"), "line 4: entry (1, 2) differs from (2, 1)"),
        (symmetric("2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 4\n"), "line 5: this entry's mirror image"),
        (symmetric("2 2 3\n1 1 2\n2 1 -1\n2 2 0.5\n"), "the matrix is singular"),
        (chain(|_, _| 1e-20, &[(3, 9, 1e-3)]), "line 91: entry (3, 9) differs from (9, 3)"),
        (chain(|_, _| 1e20, &[(5, 4, 1e-3)]), "entry (4, 5) differs from (5, 4)"),
        (chain(|row, _| if row == 2 { 1e6 } else { 1.0 }, &[]), "(1, 2) differs from (2, 1)"),
        (symmetric("2 2 3\n1 1 1\n2 1 1e60\n2 2 1\n"), "not positive definite"),
        (general("2 2 2\n1 1 1\n2 2 1e308\n"), "the right side overflows"),
    ];
    let program = build(NAME);
    for (text, expected) in cases {
        let output = Command::new(&program).arg(file("bad", &text)).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(expected), "{expected}: {message}");
    }
}

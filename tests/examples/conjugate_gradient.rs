//! The solver, on its own problem and on files.

use crate::support::{build, run_everywhere};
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
        assert!(output.contains("step    25") && output.contains("solved"), "{output}");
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

#[test]
fn names_the_line_and_the_cause_of_a_bad_file() {
    let general = |rest| format!("{GENERAL}{rest}");
    let symmetric = |rest| general(rest).replace("general", "symmetric");
    let cases = [
        (String::new(), "line 1: expected `%%MatrixMarket"),
        (GENERAL.replace("real", "complex"), "line 1: this is `coordinate complex general`"),
        (general("2 3 1\n"), "line 2: the matrix is 2 by 3"),
        (general("2 2 2\n1 1 1\n3 1 1\n"), "line 4: `3` is no index from 1 to 2"),
        (general("1 1 1\n\n1 1 one\n"), "line 4: `one` is no finite f32"),
        (general("2 2 4000000000\n1 1 1\n"), "line 3: the file ends after 1 of 4000000000"),
        (general("1 1 1\n1 1 1\n1 1 2\n"), "line 4: there are more than the 1 entries"),
        (general("2 2 2\n1 1 1\n2 2 -1\n"), "line 4: the diagonal is not positive in row 2"),
        (general("2 2 3\n1 1 2\n1 2 1\n2 2 2\n"), "line 4: entry (1, 2) differs from (2, 1)"),
        (symmetric("2 2 4\n1 1 4\n1 2 1\n2 1 1\n2 2 4\n"), "line 5: this entry's mirror image"),
        (symmetric("2 2 3\n1 1 2\n2 1 -1\n2 2 0.5\n"), "the matrix is singular"),
    ];
    let program = build(NAME);
    for (text, expected) in cases {
        let output = Command::new(&program).arg(file("bad", &text)).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(expected), "{expected}: {message}");
    }
}

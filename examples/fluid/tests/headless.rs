//! The program with no window, which checks its own steps against the host.

use std::path::Path;
use std::process::{Command, Output};

fn headless(out: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_fluid")).arg("--headless").arg(out).output().unwrap()
}

#[test]
fn it_passes_its_checks_and_paints_in_colour() {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fluid.png");
    let _ = std::fs::remove_file(&out);
    let output = headless(&out);
    assert!(output.status.success(), "{output:?}");
    let picture = image::open(out).unwrap().into_rgb8();
    assert!(picture.pixels().any(|&image::Rgb([red, _, blue])| red.abs_diff(blue) > 64));
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let output = headless(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("no such folder/fluid.png"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains("no such folder"), "{output:?}");
}

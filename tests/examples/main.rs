//! Runs every example on every kind of device. Each checks its own result, and fails if it is wrong.

mod conjugate_gradient;
mod gradients;
mod products;
mod support;
mod tour;

use std::process::Command;
use support::{build, output_of, run_everywhere};

#[test]
fn cast() {
    run_everywhere("cast", &[], |out| assert!(out.contains("[255, 254, 253, 252]"), "{out}"));
}

#[test]
fn cast_reuses_its_pipeline_on_the_second_start() {
    let folder = std::env::temp_dir().join(format!("kernelgraph-cast-{}", std::process::id()));
    let mut command = Command::new(build("cast"));
    command.arg(&folder).env("KERNELGRAPH_DEVICE", "gpu");
    let (first, second) = (output_of(&mut command), output_of(&mut command));
    if first.contains("no pipeline cache") {
        return skips::cannot_run("this adapter has no pipeline cache");
    }
    std::fs::remove_dir_all(folder).unwrap();
    assert!(first.contains("pipeline cache: empty"), "{first}");
    assert!(second.contains("pipeline cache: reused"), "{second}");
}

#[test]
fn path_tracer() {
    run_everywhere("path_tracer", &["21", "12", "3"], |out| {
        assert_eq!(out.matches("of 252 paths match").count(), 2, "{out}");
        let picture = image::open("target/path_tracer.png").unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (21, 12));
        assert!(picture.pixels().any(|&image::Rgb([red, _, blue])| red / 2 > blue), "no gold");
    });
}

#[test]
fn tree_sum() {
    run_everywhere("tree_sum", &[], |out| assert!(out.contains("root is 33566721"), "{out}"));
    run_everywhere("tree_sum", &["1"], |out| assert!(out.contains("root is 1\n"), "{out}"));
    run_everywhere("tree_sum", &["0"], |out| assert!(out.contains("no root"), "{out}"));
}

#[test]
fn prefix_sum() {
    // Past 92,682 the triangular numbers wrap.
    run_everywhere("prefix_sum", &["100000"], |out| {
        assert!(out.contains("the last is 704982704") && out.contains("G elements/s"), "{out}");
    });
}

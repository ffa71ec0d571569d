//! The two examples that descend a gradient. Each fails unless its loss falls.

use crate::support::{build, output_of, run_everywhere};
use std::process::Command;

#[test]
fn fit_image_writes_its_fit_beside_the_original() {
    let path = format!("{}/to-fit.png", env!("CARGO_TARGET_TMPDIR"));
    image::GrayImage::from_fn(8, 6, |x, _| [if x < 4 { 90 } else { 170 }].into())
        .save(&path)
        .unwrap();
    run_everywhere("fit_image", &[&path, "6"], |out| {
        assert!(out.contains("12 blobs") && out.contains("the loss fell"), "{out}");
        let both = image::open("target/fit_image.png").unwrap().into_luma8();
        let [left, right, fitted_left, fitted_right] = [0, 7, 8, 15].map(|x| both[(x, 3)][0]);
        assert_eq!((both.dimensions(), left, right), ((16, 6), 90, 170));
        assert!(fitted_left < 115 && fitted_right > 140, "{fitted_left} and {fitted_right}");
    });
}

#[test]
fn throw_gets_closer() {
    let program = build("throw");
    for device in ["gpu", "cpu", "sanitizer"] {
        let out = output_of(Command::new(&program).arg("2").env("KERNELGRAPH_DEVICE", device));
        assert!(out.contains("the miss fell from 15.07"), "{out}");
    }
}

#[test]
fn bad_arguments_are_refused() {
    for (name, argument, cause) in
        [("throw", "1", "usage"), ("fit_image", "Cargo.toml", "cannot read")]
    {
        let output = Command::new(build(name)).arg(argument).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

//! The tour as a program. Its own tests, in `examples/tour`, feed it every kind of file.

use crate::support::{build, output_of, run_everywhere};
use std::process::Command;

fn small_picture(name: &str) -> String {
    let path = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
    image::GrayImage::from_fn(33, 9, |x, y| [(x * y) as u8].into()).save(&path).unwrap();
    path
}

#[test]
fn names_the_device_and_times_each_node() {
    run_everywhere("tour", &[&small_picture("everywhere")], |output| {
        let nodes = ["Blur", "Histogram", "PrefixSum", "Equalise"];
        for part in ["device: ", "all 33 x 9 pixels match", "target/tour.png"].iter().chain(&nodes)
        {
            assert!(output.contains(part), "{part:?} is missing from:\n{output}");
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_it_uses_the_cpu() {
    let mut command = Command::new(build("tour"));
    command.arg(small_picture("no-driver")).env_remove("KERNELGRAPH_DEVICE");
    let output = output_of(command.env("VK_DRIVER_FILES", "no-such-driver.json"));
    assert!(output.contains("device: CPU executor"), "{output}");
}

#[test]
fn an_unreadable_file_fails_with_its_cause() {
    let output = Command::new(build("tour")).arg("Cargo.toml").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(errors.contains("cannot read Cargo.toml: it is no PNG or JPEG"), "{errors}");
}

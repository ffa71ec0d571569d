//! Builds an example and runs it as a user would.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// `KERNELGRAPH_DEVICE`, and the sanitizer's subgroup size.
const DEVICES: [(&str, &str); 5] =
    [("gpu", ""), ("cpu", ""), ("sanitizer", "4"), ("sanitizer", "32"), ("sanitizer", "64")];

/// Runs an example on a GPU, the CPU executor and the sanitizer, and gives `check` each one's output.
pub fn run_everywhere(name: &str, arguments: &[&str], check: impl Fn(&str)) {
    let program = build(name);
    for (device, subgroup_size) in DEVICES {
        let mut command = Command::new(&program);
        command.args(arguments).env("KERNELGRAPH_DEVICE", device);
        // A subgroup size is as good a seed as any.
        command.env("KERNELGRAPH_SUBGROUP_SIZE", subgroup_size);
        command.env("KERNELGRAPH_SEED", subgroup_size);
        println!("{name} on {device} {subgroup_size}");
        check(&output_of(&mut command));
    }
}

/// The path of an example's program, built with this test's profile.
///
/// Outside Cargo, as on a machine that the binaries were copied to, it must be there already.
pub fn build(name: &str) -> PathBuf {
    let test = env::current_exe().expect("the test has a path");
    let folder = test.ancestors().nth(2).expect("the test lies in a profile's `deps`");
    if let Some(cargo) = env::var_os("CARGO") {
        let profile = folder.file_name().filter(|&it| it != "debug").unwrap_or("dev".as_ref());
        let mut command = Command::new(cargo);
        // With any fewer packages the features differ, and Cargo would build wgpu again.
        command.args(["build", "--quiet", "--workspace", "--exclude=fluid", "--example", name]);
        output_of(command.arg("--profile").arg(profile));
    }
    folder.join("examples").join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// What a program that must succeed prints.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

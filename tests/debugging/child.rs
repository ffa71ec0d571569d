//! What only a whole process shows: its output, and the effect of environment variables.

use crate::printing::Chatter;
use kernelgraph::{ops, prelude::*};
use std::process::Command;

#[kernel(workgroup = 16)]
fn last_words(y: &mut [u32]) {
    let size = ops::subgroup_size();
    if local_index() == 0 {
        eprintln!("subgroups of {size}");
    }
    y[0] = 1;
}

/// An unchanged program, which takes its device from the environment.
#[test]
#[ignore = "the other tests of this module run it in a process of its own"]
fn program() -> kernelgraph::Result<()> {
    let g = Graph::new(&Device::new()?);
    let y = g.zeros(1);
    g.dispatch(LastWords { y }, 16);
    g.dispatch(Chatter { node: 9, lines: 100 }, 1000);
    g.read(y);
    g.run().map(drop)
}

/// Whether it succeeded, its output and its errors.
fn run_program(variables: &[(&str, &str)]) -> (bool, String, String) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "child::program", "--ignored", "--nocapture"])
        .env_remove("KERNELGRAPH_SUBGROUP_SIZE")
        .env_remove("KERNELGRAPH_SEED")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (output.status.success(), out, errors)
}

const SANITIZER: (&str, &str) = ("KERNELGRAPH_DEVICE", "sanitizer");

#[test]
fn lines_reach_the_standard_streams() {
    let (succeeded, out, errors) = run_program(&[("KERNELGRAPH_DEVICE", "cpu")]);
    assert!(succeeded, "{errors}");
    let kept = out.matches("node 9, thread").count();
    assert!(out.contains("node 9, thread 0, line 99\n") && errors.contains("subgroups of 32\n"));
    assert!(errors.contains(&format!("dropped {} lines", 100_000 - kept)), "{errors}");
}

#[test]
fn a_variable_turns_the_sanitizer_on_and_lines_before_the_fault_survive() {
    let (succeeded, _, errors) = run_program(&[SANITIZER, ("KERNELGRAPH_SUBGROUP_SIZE", "8")]);
    assert!(!succeeded && errors.contains("race") && errors.contains("`y[0]`"), "{errors}");
    assert!(errors.contains("subgroups of 8\n"), "{errors}");
}

#[test]
fn a_seed_from_the_environment_repeats_its_report() {
    let report = |seed| {
        let (_, _, errors) = run_program(&[SANITIZER, ("KERNELGRAPH_SEED", seed)]);
        errors.lines().find(|line| line.contains("race")).unwrap().to_owned()
    };
    assert_eq!(report("5"), report("5"));
    assert_ne!(report("5"), report("6"));
}

#[test]
fn a_bad_setting_is_named() {
    for setting in [("KERNELGRAPH_SEED", "soon"), ("KERNELGRAPH_SUBGROUP_SIZE", "48")] {
        let (succeeded, _, errors) = run_program(&[SANITIZER, setting]);
        assert!(!succeeded && errors.contains(setting.0) && errors.contains(setting.1), "{errors}");
    }
}

//! Mistakes that can have no snapshot: their messages hold a hash, or come only from a full build.
//!
//! In `tests/ui/built`, each `//~ text` on a line stands for one error there that says `text`.
//! Any other error fails the test, and so does a warning about generated code.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

fn json_lines(output: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(output);
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The build of `kernelgraph` that this test was linked with. Cargo finds it fresh.
fn library() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tests", "--test", "refusals", "--no-run", "--message-format=json"]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = json_lines(&output.stdout);
    let artifact = messages.iter().find(|it| it["target"]["name"] == "kernelgraph").unwrap();
    let mut files = artifact["filenames"].as_array().unwrap().iter().filter_map(Value::as_str);
    files.find(|file| file.ends_with(".rlib")).unwrap().into()
}

/// Each error's line in `case`, and all that it says apart from quoting the source.
fn errors(case: &Path, library: &Path) -> Vec<(u64, String)> {
    let dependencies = std::env::current_exe().unwrap().with_file_name("");
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--emit=obj", "--error-format=json", "-Dwarnings", "-Adead_code"])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("--extern=kernelgraph={}", library.display()))
        .arg(format!("-Ldependency={}", dependencies.display()))
        .arg(case)
        .output()
        .unwrap();
    let describe = |error: &Value| {
        let mut span = error["spans"].as_array()?.iter().find(|it| it["is_primary"] == true)?;
        while span["file_name"].as_str() != case.to_str() && !span["expansion"].is_null() {
            span = &span["expansion"]["span"];
        }
        let lines = error["rendered"].as_str()?.lines();
        let said = lines.map(|line| line.split("//~").next().unwrap_or_default());
        Some((span["line_start"].as_u64()?, said.collect::<Vec<_>>().join("\n")))
    };
    let diagnostics = json_lines(&output.stderr);
    diagnostics.iter().filter(|it| it["level"] == "error").filter_map(describe).collect()
}

/// What is amiss with the errors of one case.
fn complaints(case: &Path, library: &Path) -> Vec<String> {
    let (source, mut errors) = (std::fs::read_to_string(case).unwrap(), errors(case, library));
    assert!(source.contains("//~"), "{} expects no error", case.display());
    let mut complaints = Vec::new();
    for (number, line) in (1..).zip(source.lines()) {
        for text in line.split("//~").skip(1).map(str::trim) {
            match errors.iter().position(|(at, said)| *at == number && said.contains(text)) {
                Some(found) => _ = errors.remove(found),
                None => {
                    complaints.push(format!("{}:{number}: no error says {text}", case.display()))
                }
            }
        }
    }
    complaints.extend(errors.into_iter().map(|(_, said)| format!("unexpected {said}")));
    complaints
}

#[test]
fn each_marked_line_gets_its_error() {
    let library = library();
    let cases = Path::new("tests/ui/built").read_dir().unwrap().map(|it| it.unwrap().path());
    let complaints: Vec<_> = cases.flat_map(|case| complaints(&case, &library)).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

//! Prints the kernels of a file as each stage of the compiler leaves them.
//!
//! `cargo run -p kernelgraph-compiler --features inspect --example stages -- FILE [KERNEL]`

use kernelgraph_compiler::program::source::Source;
use kernelgraph_compiler::{Failure, compile};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [file] => show(file, None),
        [file, kernel] => show(file, Some(kernel)),
        _ => Err("usage: stages FILE [KERNEL]".to_owned()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn show(file: &str, wanted: Option<&str>) -> Result<(), String> {
    let Source { program, mut kernels } = Source::open(Path::new(file), true).map_err(describe)?;
    let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.clone()).collect();
    kernels.retain(|kernel| wanted.is_none_or(|wanted| kernel.name == wanted));
    if kernels.is_empty() {
        return Err(format!("found no kernel to show; {file} has {names:?}"));
    }
    for kernel in kernels {
        let compiled = compile(&program, &kernel.request).map_err(
            |(Failure::Refused(error) | Failure::IllTyped(error) | Failure::Bug(error))| {
                describe(error)
            },
        )?;
        for (stage, text) in compiled.stages() {
            writeln!(std::io::stdout(), "==== {}: {stage}\n\n{text}", kernel.name)
                .map_err(|error| error.to_string())?;
        }
    }
    Ok(())
}

fn describe(errors: syn::Error) -> String {
    let describe = |error: syn::Error| match error.span().source_text() {
        Some(text) => format!("error: {error}\n  line {}: {text}", error.span().start().line),
        None => format!("error: {error}"),
    };
    errors.into_iter().map(describe).collect::<Vec<_>>().join("\n")
}

//! A 2D fluid to stir, in a window or a browser. This module only picks the form to run.
//!
//! Every form records the same step, and every failure reaches the user as a sentence.

mod fields;
#[cfg(not(target_family = "wasm"))]
mod headless;
mod kernels;
mod settings;
mod step;
mod strokes;
#[cfg(feature = "window")]
mod window;

#[cfg(target_family = "wasm")]
fn main() {
    wasm_bindgen_futures::spawn_local(window::web::start());
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    const USAGE: &str = "\
usage: fluid                     opens a window: drag in it to stir
       fluid --headless OUT.png  checks the simulation against the host, and writes a picture";

    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        #[cfg(feature = "window")]
        [] => window::native::run(),
        #[cfg(not(feature = "window"))]
        [] => Err(format!("this build lacks the feature `window`\n{USAGE}").into()),
        [flag] if flag == "--help" || flag == "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        [flag, out] if flag == "--headless" => headless::run(out.as_ref()),
        [flag, ..] if flag == "--headless" => {
            Err(format!("--headless takes the name of one file\n{USAGE}").into())
        }
        [other, ..] => Err(format!("unknown argument `{}`\n{USAGE}", other.display()).into()),
    };
    if let Err(error) = outcome {
        eprintln!("fluid: {error}");
        return std::process::ExitCode::FAILURE;
    }
    std::process::ExitCode::SUCCESS
}

//! Tests of the whole compiler, most of them on programs that are read from text.

mod control;
mod disguises;
mod glam;
mod limits;
mod loops;
mod lowering;
mod mutants;
mod random_ir;
mod reading;
mod refusals;
mod reverse;
mod textures;
mod values;

use crate::program::source::Source;
use crate::{Compiled, Failure, compile};
use std::thread::{self, JoinHandle};

/// What rustc gives the thread on which it expands macros.
const RUSTC_STACK: usize = 8 << 20;

fn on_rustc_s_stack<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    thread::Builder::new().stack_size(RUSTC_STACK).spawn(work).unwrap()
}

/// Compiles the first kernel of the text, with debug assertions.
fn try_compile(text: &str) -> Result<Compiled, Failure> {
    let Source { program, kernels } = Source::parse(text, true).map_err(Failure::Refused)?;
    compile(&program, &kernels[0].request).inspect_err(assert_is_no_bug)
}

#[track_caller]
fn compiled(text: &str) -> Compiled {
    try_compile(text).unwrap_or_else(|failure| panic!("{failure:?} in\n{text}"))
}

/// The messages with which the text is refused, each with the source that it points at.
#[track_caller]
fn refusals(text: &str) -> Vec<(String, String)> {
    match try_compile(text) {
        Err(Failure::Refused(errors)) => {
            let quote = |error: &syn::Error| error.span().source_text().unwrap_or_default();
            errors.into_iter().map(|error| (error.to_string(), quote(&error))).collect()
        }
        Err(Failure::IllTyped(error)) => panic!("taken for ill-typed ({error}):\n{text}"),
        Err(Failure::Bug(error)) => panic!("{error}:\n{text}"),
        Ok(_) => panic!("it compiles:\n{text}"),
    }
}

/// A kernel with this body, which has a `u32` called `x` and a buffer called `out`.
fn kernel(body: &str) -> String {
    format!("#[kernel] fn subject(x: u32, out: &mut [u32]) {{ {body} }}")
}

/// Whatever the compiler takes for its own fault, it asks the user to report.
fn assert_is_no_bug(failure: &Failure) {
    let (Failure::Refused(errors) | Failure::IllTyped(errors) | Failure::Bug(errors)) = failure;
    for error in errors {
        assert!(!error.to_string().contains("please report"), "{error}");
    }
}

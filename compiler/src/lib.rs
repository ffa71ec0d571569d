//! The compiler behind `kernelgraph`'s attributes. Use it through that crate.
//!
//! [`compile`] is the whole of it: Rust items in, a shader and a CPU twin out. It needs no word from
//! rustc, so it also runs in tests.

mod analysis;
mod cpu;
mod front;
mod instance;
mod ir;
mod passes;
pub mod program;
mod wgsl;

pub use front::Failure;
pub use instance::{Instance, Names, Surroundings};

use program::{Program, Request};

/// Compiles one instance of a kernel.
pub fn compile(
    program: &Program,
    request: &Request,
    surroundings: &Surroundings,
) -> Result<Instance, Failure> {
    let module = front::compile(program, request, analysis::uniformity::check)?;
    instance::emit(&module, request.debug_assertions, surroundings).map_err(Failure::Refused)
}

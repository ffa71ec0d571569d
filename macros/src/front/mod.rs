//! The front end: linked Rust items in, typed IR out.

use crate::{ir, link};

/// Why a kernel did not compile.
#[derive(Debug)]
pub enum Failure {
    /// Mistakes that only we can see, each on the user's tokens.
    Refused(syn::Error),
    /// A type or name error, which rustc words better when it checks the kept function. It must
    /// still fail the build if rustc finds nothing.
    IllTyped(syn::Error),
}

pub fn compile(_program: &link::Program, request: &link::Request) -> Result<ir::Module, Failure> {
    Err(Failure::Refused(syn::Error::new(request.span, "no front end")))
}

//! Has naga check what the writer wrote. The user's mistakes were all refused earlier, so whatever
//! naga finds is a bug of ours.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use proc_macro2::Span;
use std::error::Error;

/// naga's time grows with the square of a function's length. A longer shader is left to wgpu,
/// which validates whatever it runs.
const MOST_LINES: usize = 10_000;

pub fn validate(text: &str, kernel: Span) -> syn::Result<()> {
    if text.lines().nth(MOST_LINES).is_some() {
        return Ok(());
    }
    let (detail, location) = match naga::front::wgsl::parse_str(text) {
        Err(error) => (error.message().to_owned(), error.location(text)),
        Ok(module) => match Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
        {
            Ok(_) => return Ok(()),
            Err(error) => {
                let causes =
                    std::iter::successors(Some(error.as_inner() as &dyn Error), |&e| e.source());
                let detail = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
                (detail, error.spans().last().map(|(span, _)| span.location(text)))
            }
        },
    };
    let line = location.and_then(|at| text.lines().nth((at.line_number as usize).checked_sub(1)?));
    let line: String = line.unwrap_or_default().trim().chars().take(200).collect();
    Err(syn::Error::new(
        kernel,
        format!(
            "kernelgraph wrote an invalid shader for this kernel. This is a bug in kernelgraph, not \
             in your code: please report it with the kernel and this note.\nnote: {detail}, in `{line}`"
        ),
    ))
}

//! Keeps a macro from taking the compiler down: no panic gets out.

use proc_macro2::{Span, TokenStream};
use std::panic::{self, AssertUnwindSafe};

/// Turns an error or a panic into a compile error, beside what `fallback` gives.
pub fn run(
    expand: impl FnOnce() -> syn::Result<TokenStream>,
    fallback: impl FnOnce() -> TokenStream,
) -> TokenStream {
    catch(Span::call_site(), expand).and_then(|result| result).unwrap_or_else(|error| {
        let mut tokens = error.into_compile_error();
        tokens.extend(fallback());
        tokens
    })
}

pub fn catch<T>(span: Span, work: impl FnOnce() -> T) -> syn::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message =
            format!("kernelgraph has a bug ({cause}); please report it, together with this code");
        syn::Error::new(span, message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = catch::<()>(Span::call_site(), || panic!("out of {}", "ids")).unwrap_err();
        assert!(error.to_string().contains("out of ids"));
    }
}

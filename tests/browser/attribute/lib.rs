//! A `#[test]` for the browser, where the standard harness can neither name a test nor print.

use proc_macro::TokenStream;
use quote::quote;

/// Lists the function with the harness. It takes the place of the standard attribute in a crate that
/// imports it by `#[macro_use]`.
#[proc_macro_attribute]
pub fn test(_: TokenStream, item: TokenStream) -> TokenStream {
    let function = syn::parse_macro_input!(item as syn::ItemFn);
    let name = &function.sig.ident;
    quote! {
        #function
        ::harness::list! {
            ::harness::Test {
                path: ::core::concat!(::core::module_path!(), "::", ::core::stringify!(#name)),
                run: || ::harness::Outcome::expect_success(#name()),
            }
        }
    }
    .into()
}

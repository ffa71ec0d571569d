//! Defines the macro that hands a marked item, and all that it needs, to whoever asks.

use super::entry::{Entries, carrier_macro, ident};
use super::unit::Export;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

/// Asks the last step for an item's macro.
pub fn request(export: &Export) -> TokenStream {
    let id = ident(&export.id);
    let public = matches!(export.visibility, syn::Visibility::Public(_)).then(|| quote!(pub));
    quote!(#public #id)
}

/// The ids in a list of requests, and whether other crates may ask for each.
pub fn requests(tokens: TokenStream) -> impl Iterator<Item = (String, bool)> {
    let mut words = tokens.into_iter().map(|token: TokenTree| token.to_string());
    std::iter::from_fn(move || match words.next()? {
        public if public == "pub" => Some((words.next()?, true)),
        id => Some((id, false)),
    })
}

/// Defines the macro and imports it as `name`.
pub fn define(entries: &Entries, id: &str, name: &Ident, is_public: bool) -> TokenStream {
    let (reached, error) = match entries.reach(id) {
        Ok(reached) => (reached, None),
        Err(error) => (Vec::new(), Some(error.into_compile_error())),
    };
    let own_name = ident(&format!("{id}_macro"));
    let definition = carrier_macro(&own_name, quote!(#(#reached)*));
    let (export, visibility) = match is_public {
        true => (Some(quote!(#[macro_export])), quote!(pub)),
        false => (None, quote!(pub(crate))),
    };
    quote! {
        #error
        #[doc(hidden)] #[allow(unused_macros)] #export #definition
        #[doc(hidden)] #[allow(unused_imports)] #visibility use #own_name as #name;
    }
}

//! Defines the macro that hands a marked item, and all that it needs, to whoever asks.

use super::entry::{Entries, carrier_macro, ident};
use super::unit::Export;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// What the last step needs to know to define an item's macro.
pub struct Request {
    pub id: String,
    pub host: usize,
    /// Other crates may ask for it.
    pub is_public: bool,
}

impl Request {
    pub fn write(export: &Export, host: usize) -> TokenStream {
        let (id, host) = (ident(&export.id), Literal::usize_unsuffixed(host));
        let is_public = matches!(export.visibility, syn::Visibility::Public(_));
        quote!(#id #host #is_public)
    }

    pub fn read_all(tokens: TokenStream) -> Vec<Self> {
        let words: Vec<_> = tokens.into_iter().map(|token| token.to_string()).collect();
        let read = |[id, host, is_public]: &[String; 3]| Self {
            id: id.clone(),
            host: host.parse().unwrap_or_default(),
            is_public: is_public == "true",
        };
        words.as_chunks().0.iter().map(read).collect()
    }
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

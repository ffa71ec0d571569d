//! Small things that all the linker's generated code shares.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What generated imports and checks would set off.
pub fn allow_lints() -> TokenStream {
    quote!(#[allow(unused_imports, unused_qualifications, deprecated, non_local_definitions)])
}

/// Errors point at `span`, and lints know that the code is not the user's.
pub fn generated_at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// The path as generated code at `span`, so that errors in it point there.
pub fn path_at(path: &TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        // Its hygiene is all that says which crate it is.
        let is_dollar_crate = matches!(&token, TokenTree::Ident(name) if name == "$crate");
        token.set_span(if is_dollar_crate { token.span().located_at(span) } else { span });
        token
    };
    path.clone().into_iter().map(relocate).collect()
}

/// Makes the last name before any generic arguments count as this macro's own.
pub fn claim_path(path: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = path.into_iter().collect();
    let is_angle = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == '<');
    let end = tokens.iter().position(is_angle).unwrap_or(tokens.len());
    if let Some(name) = tokens[..end].iter_mut().rfind(|it| matches!(it, TokenTree::Ident(_))) {
        name.set_span(generated_at(name.span()));
    }
    tokens.into_iter().collect()
}

/// Gives every token to `replace`, those within groups too.
pub fn map_tokens(tokens: TokenStream, replace: &impl Fn(TokenTree) -> TokenStream) -> TokenStream {
    let map = |token| match token {
        TokenTree::Group(old) => {
            let mut group = Group::new(old.delimiter(), map_tokens(old.stream(), replace));
            group.set_span(old.span());
            replace(group.into())
        }
        leaf => replace(leaf),
    };
    tokens.into_iter().map(map).collect()
}

pub fn has_word(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        TokenTree::Ident(name) => name == word,
        _ => false,
    })
}

/// A member's name, which may be a keyword.
pub fn member_ident(name: &str, span: Span) -> Ident {
    Ident::new_raw(name, span)
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

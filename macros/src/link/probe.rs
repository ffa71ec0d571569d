//! Finds out whether a name has a macro, without an error if it has none.
//!
//! A probe imports the name as `cfg_select`. A marked item's macro then takes the call, and
//! otherwise std's does. Either way, the call waits until rustc knows.

use super::entry::ident;
use super::question::Question;
use kernelgraph_compiler::program::route::{Route, is_capitalised, spelling};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{BTreeMap, HashSet};

/// How far the probes' modules are below the user's.
const DEPTH: usize = 3;

/// The module beside the probes that holds a glob of the host. A marked item that shadows another
/// can be imported only through it: from the host itself, that would be ambiguous.
pub const VIEW: &str = "view";

pub fn name(number: usize) -> Ident {
    format_ident!("probe{number}")
}

/// A module for each question, with one of the two things that `arms`
/// makes of the question and its path: the first if the name is unmarked. With
/// `is_exported`, the host's items can be re-exported from [`VIEW`].
pub fn each(
    questions: &[&Question],
    is_exported: bool,
    arms: impl Fn(&Question, &TokenStream) -> (TokenStream, TokenStream),
) -> TokenStream {
    let (mut tokens, paths) = views(questions, is_exported);
    for (number, (question, path)) in questions.iter().zip(&paths).enumerate() {
        let (probe, (unmarked, marked)) = (name(number), arms(question, path));
        tokens.extend(quote! {
            pub(crate) mod #probe {
                use #path as cfg_select;
                cfg_select! { all() => { #unmarked } _ => { #marked } }
            }
        });
    }
    tokens
}

/// Modules that see what the questions' scopes see, and each question's path through them.
///
/// A bare name is defined there, in the namespace that its case rules out, so that importing it
/// cannot fail: a misspelling is left for rustc to report in the user's code, and prelude names
/// need no special case. A glob costs as much as the host has names, so views are shared.
fn views(questions: &[&Question], is_exported: bool) -> (TokenStream, Vec<TokenStream>) {
    let open = |name, visibility: &TokenStream, globs: &[Route]| {
        let globs = [Route::keyword("self")].into_iter().chain(globs.iter().cloned());
        let globs = globs.map(|glob| glob.seen_from(DEPTH));
        (name, quote!(#(#visibility use #globs::*;)*), HashSet::new())
    };
    let (public, private) = (&quote!(pub), &quote!(pub(in super::super)));
    let mut views: BTreeMap<String, (Ident, TokenStream, HashSet<String>)> = BTreeMap::new();
    if is_exported || questions.iter().any(|it| it.globs.is_empty() && !it.route.is_anchored()) {
        views.insert(
            String::new(),
            open(ident(VIEW), if is_exported { public } else { private }, &[]),
        );
    }
    let bare: HashSet<_> = questions.iter().filter_map(|it| it.route.bare()).collect();
    let paths = questions.iter().enumerate().map(|(at, question @ Question { route, .. })| {
        if route.is_anchored() {
            return route.seen_from(DEPTH).into_token_stream();
        }
        let is_hidden =
            route.bare().is_none() && route.segments.first().is_some_and(|it| bare.contains(it));
        let key = question.globs_key() + if is_hidden { "paths" } else { "" };
        let (view, imports, names) = views
            .entry(key)
            .or_insert_with(|| open(format_ident!("view{at}"), private, &question.globs));
        let Some(name) = route.bare() else {
            let name = ident(&question.id);
            imports.extend(quote!(#private use #route as #name;));
            return quote!(super::#view::#name);
        };
        if names.insert(spelling(name)) {
            let other = if is_capitalised(name) { quote!(mem::drop) } else { quote!(marker) };
            imports.extend(quote!(#private use ::core::#other as #name;));
        }
        quote!(super::#view::#name)
    });
    let paths = paths.collect();
    let views =
        views.into_values().map(|(view, imports, _)| quote!(pub(crate) mod #view { #imports }));
    (views.collect(), paths)
}

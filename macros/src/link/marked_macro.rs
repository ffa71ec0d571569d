//! Makes a `macro_rules!` hand over its own rules, and knows which macros will.
//!
//! The request is a call of the macro itself, so rustc finds the same one as for the user's call.
//! An unmarked macro would fail on it, and rustc cannot be asked which kind a name has. So the
//! names of marked ones are noted in this process. A wrong note gives an error, never another macro.

use super::generated::map_tokens;
use kernelgraph_compiler::program::route::spelling;
use proc_macro2::{Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use syn::UseTree;

/// Starts a request. If the macro is unmarked, rustc's complaint about this word is the message.
pub const REQUEST: &str = "put_gpu_on_this_macro_if_it_is_yours";
/// A `$` in rules that travel.
const DOLLAR: &str = "__kernelgraph_dollar";

fn marked_names() -> MutexGuard<'static, BTreeSet<String>> {
    static NAMES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_marked(name: &str) -> bool {
    marked_names().contains(name)
}

/// The word comes thrice, since an unmarked macro may take the first ones for its arguments.
pub fn request(span: Span) -> TokenStream {
    let word = Ident::new(REQUEST, span);
    quote!(#word #word #word)
}

/// Gives a definition the rule that answers a request, and passes it on to the next macro.
pub fn mark_macro(definition: &mut syn::ItemMacro) {
    let Some(name) = &definition.ident else { return };
    marked_names().insert(spelling(name));
    let rules = definition.mac.tokens.clone();
    if rules.clone().into_iter().next().is_some_and(|first| first.to_string().contains(REQUEST)) {
        return;
    }
    let (request, escaped) = (request(Span::call_site()), escape(rules.clone()));
    let home = ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(|it| std::env::var(it).ok());
    let home = format!("{home:?}");
    definition.mac.tokens = quote! {
        (#request [$($next:tt)*] $($rest:tt)*) => {
            $($next)*! { #request $($rest)* { #home #escaped } }
        };
        #rules
    };
    // A module may have its only calls replaced.
    definition.attrs.push(syn::parse_quote!(#[allow(unused_macros, unused_macro_rules)]));
}

/// Takes the user's word that the macros which a `#[gpu] use` imports are marked.
pub fn mark_imports(tree: &UseTree) {
    match tree {
        UseTree::Path(it) => mark_imports(&it.tree),
        UseTree::Group(it) => it.items.iter().for_each(mark_imports),
        UseTree::Name(it) => drop(marked_names().insert(spelling(&it.ident))),
        UseTree::Rename(it) => marked_names().extend([&it.ident, &it.rename].map(spelling)),
        UseTree::Glob(_) => {}
    }
}

/// `$crate` stays, for rustc to fill in.
fn escape(rules: TokenStream) -> TokenStream {
    let mut trees = rules.into_iter().peekable();
    let mut escaped = TokenStream::new();
    while let Some(tree) = trees.next() {
        let is_crate = matches!(trees.peek(), Some(TokenTree::Ident(next)) if next == "crate");
        match tree {
            TokenTree::Punct(it) if it.as_char() == '$' && !is_crate => {
                Ident::new(DOLLAR, it.span()).to_tokens(&mut escaped);
            }
            TokenTree::Group(old) => {
                let mut group = proc_macro2::Group::new(old.delimiter(), escape(old.stream()));
                group.set_span(old.span());
                group.to_tokens(&mut escaped);
            }
            other => other.to_tokens(&mut escaped),
        }
    }
    escaped
}

/// Opens an answer into the crate that it comes from, and the rules.
pub fn open_answer(answer: TokenStream) -> (String, TokenStream) {
    let mut trees = answer.into_iter();
    let home = trees.next().map(|it| it.to_string()).unwrap_or_default();
    let rules = map_tokens(trees.collect(), &|tree| match tree {
        TokenTree::Ident(word) if word == DOLLAR => {
            Punct::new('$', Spacing::Alone).into_token_stream()
        }
        other => other.into(),
    });
    (home, rules)
}

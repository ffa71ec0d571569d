//! Waits for probes, and copes when rustc gives up on them.
//!
//! A cycle, or an import that does not resolve, leaves a probe waiting for ever. rustc then drops
//! all waiting calls, and each that others depend on would add an error of its own. So only one
//! call waits behind the probes: an attribute, whose item rustc keeps when it drops it. The item
//! learns from notes in this process which probes never answered. Should the notes be lost, only
//! the clarity of those errors goes with them.

use super::entry::next_group;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Notes {
    /// The names that the probes in each hidden child have yet to answer for.
    unanswered: BTreeMap<String, Vec<String>>,
    /// For each item that is stuck, the names that its unit waits for.
    stuck: BTreeMap<String, Vec<String>>,
    fresh: usize,
}

fn notes() -> MutexGuard<'static, Notes> {
    static NOTES: Mutex<Notes> =
        Mutex::new(Notes { unanswered: BTreeMap::new(), stuck: BTreeMap::new(), fresh: 0 });
    NOTES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the probe for `name` is to expand to once it has answered.
pub fn expect(root: &TokenStream, child: &Ident, name: &Ident) -> TokenStream {
    notes().unanswered.entry(child.to_string()).or_default().push(name.to_string());
    quote!(#root::__private::link! { answered #child #name })
}

pub fn note_answer(tokens: impl Iterator<Item = TokenTree>) {
    let words: Vec<_> = tokens.map(|word| word.to_string()).collect();
    if let [child, name] = &*words
        && let Some(names) = notes().unanswered.get_mut(child)
        && let Some(at) = names.iter().position(|other| other == name)
    {
        names.swap_remove(at);
    }
}

pub struct Waiter<'a> {
    /// The hidden children whose probes it waits for. It stands in the first.
    pub children: Vec<Ident>,
    /// The names that others may wait for in turn.
    pub defines: Vec<&'a Ident>,
    /// The probed names, where the user wrote them.
    pub uses: Vec<&'a Ident>,
    /// What it becomes if all the probes answer, and if one does not.
    pub answered: TokenStream,
    pub stuck: TokenStream,
}

impl Waiter<'_> {
    pub fn into_tokens(self, root: &TokenStream) -> TokenStream {
        let Self { children, defines, uses, answered, stuck } = self;
        let others = children.iter().skip(1);
        quote! {
            mod awaited {
                pub(super) use super::probes::*;
                #(pub(super) use super::super::#others::probes::*;)*
                pub(super) use ::core::mem::drop as absent;
            }
            use self::awaited::absent as derive;
            #[derive()]
            #[#root::__private::proceed((#(#children)*) (#answered) (#stuck) (#(#defines)*) (#(#uses)*))]
            struct Waiting;
        }
    }
}

/// A name that no other module from [`for_exported`] has.
pub fn fresh_name() -> Ident {
    let mut notes = notes();
    notes.fresh += 1;
    format_ident!("exported{}", notes.fresh)
}

/// Waits until this crate has exported these macros, which `answered` finds in `module`.
///
/// rustc would call a path to one of them an error at once. A bare name waits.
pub fn for_exported(
    root: &TokenStream,
    module: &Ident,
    names: &[Ident],
    answered: &TokenStream,
    stuck: &TokenStream,
) -> TokenStream {
    let notes = names.iter().map(|name| expect(root, module, name));
    quote! {
        mod #module {
            pub(super) use crate::*;
            #(#names! { all() => {} _ => { #notes } })*
            pub(super) use ::core::mem::drop as absent;
        }
        use #module::absent as derive;
        #[derive()]
        #[#root::__private::proceed((#module) (#answered) (#stuck) () ())]
        struct Waiting;
    }
}

/// Expands the attribute that a [`Waiter`] writes.
pub fn proceed(tokens: TokenStream) -> syn::Result<TokenStream> {
    let (mut tokens, mut notes) = (tokens.into_iter(), notes());
    let children = next_group(&mut tokens)?.into_iter();
    let unanswered = children.filter_map(|child| notes.unanswered.get(&child.to_string()));
    let unanswered: Vec<_> = unanswered.flatten().cloned().collect();
    let (answered, stuck) = (next_group(&mut tokens)?, next_group(&mut tokens)?);
    if unanswered.is_empty() {
        return Ok(answered);
    }
    let defines: Vec<_> = next_group(&mut tokens)?.into_iter().map(|it| it.to_string()).collect();
    let culprit = next_group(&mut tokens)?.into_iter().find(|name| {
        unanswered.contains(&name.to_string()) && notes.leads_to(name.to_string(), &defines)
    });
    notes.stuck.extend(defines.into_iter().map(|name| (name, unanswered.clone())));
    let error = culprit.map(|name| {
        let message = format!(
            "`{name}` leads back to the item that uses it: a kernel cannot use recursion, and \
             items that merely refer to each other belong in one `#[gpu] mod`"
        );
        syn::Error::new(name.span(), message).into_compile_error()
    });
    Ok(quote!(#error #stuck))
}

impl Notes {
    fn leads_to(&self, start: String, goals: &[String]) -> bool {
        let (mut open, mut seen) = (vec![&start], HashSet::new());
        while let Some(name) = open.pop() {
            if goals.contains(name) {
                return true;
            }
            open.extend(self.stuck.get(name).into_iter().flatten().filter(|it| seen.insert(*it)));
        }
        false
    }
}

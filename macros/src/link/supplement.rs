//! Macros at a crate's root that hold what no item's own macro can wait for.
//!
//! An impl needs its type's macro, so that macro cannot hold the impl. It holds a reference to a
//! *supplement* instead, which is fetched once all have been linked. A crate has one supplement for
//! its loose impls, and one for the reviews that had to wait for those.

use super::entry::{Entries, Entry, Kind, carrier_macro, chain, ident};
use super::generated::allow_lints;
use super::ledger::{Edition, ledger};
use super::waiting;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeMap;

/// Each macro in a chain is one level of rustc's recursion limit, which is 128.
const BATCH: usize = 48;

/// Ends the id of the first entry of a supplement.
const FETCHED: &str = "_fetched";

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Impls,
    Reviews,
}

impl Topic {
    /// Starts the names of its supplements.
    pub fn word(self) -> &'static str {
        match self {
            Self::Impls => "__impls",
            Self::Reviews => "__reviews",
        }
    }
}

/// Makes each item of the unit refer to this crate's supplement of that name.
pub fn refer(entries: &mut Entries, unit: &str, name: String) {
    let path = ident(&name);
    entries.insert(Entry::new(name.clone(), Kind::Supplement, Vec::new(), quote!($crate::#path)));
    entries.add_needs(unit, &[name]);
}

/// The newest edition of each supplement that the entries refer to and do not hold yet.
pub fn missing<'a>(entries: &'a Entries, topics: &[Topic]) -> Vec<&'a Entry> {
    let mut newest = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.kind == Kind::Supplement) {
        if let Some((series, edition)) = entry.id.rsplit_once('_')
            && topics.iter().any(|topic| series.starts_with(topic.word()))
        {
            let edition: usize = edition.parse().unwrap_or_default();
            let known = newest.entry(series).or_insert((edition, entry));
            *known = std::cmp::max_by_key(*known, (edition, entry), |it| it.0);
        }
    }
    let is_missing = |entry: &&Entry| entries.get(&format!("{}{FETCHED}", entry.id)).is_none();
    newest.into_values().map(|it| it.1).filter(is_missing).collect()
}

/// Calls `link!` with `state` and the supplements, or with `stuck` if rustc gives up on them.
pub fn fetch(
    root: &TokenStream,
    supplements: &[&Entry],
    state: TokenStream,
    stuck: TokenStream,
) -> TokenStream {
    let is_own = |entry: &&Entry| {
        let ledger = ledger();
        ledger.impls.owns(&entry.id) || ledger.reviews.owns(&entry.id)
    };
    let (own, foreign): (Vec<_>, Vec<_>) = supplements.iter().copied().partition(is_own);
    let own: Vec<_> = own.iter().map(|entry| ident(&entry.id)).collect();
    let (link, module) = (quote!(#root::__private::link), waiting::fresh_name());
    let mut macros: Vec<_> = foreign.iter().map(|entry| entry.body.stream()).collect();
    macros.extend(own.iter().map(|name| quote!(#module::#name)));
    macros.push(link.clone());
    let call = chain(&macros, state);
    if own.is_empty() {
        return call;
    }
    waiting::for_exported(root, &module, &own, &call, &quote!(#link! { #stuck }))
}

/// Defines a supplement of the entries that the macros named in the edition carry.
pub fn publish_impls(root: &TokenStream, Edition { name, parts }: Edition) -> TokenStream {
    let (name, link) = (ident(&name), quote!(#root::__private::link));
    let merge = |mut macros: Vec<TokenStream>, name: &Ident, is_whole: bool| {
        macros.push(link.clone());
        chain(&macros, quote!(merge #name #is_whole))
    };
    let mut batches = TokenStream::new();
    let mut merged = Vec::new();
    for (number, batch) in parts.chunks(BATCH).enumerate() {
        let (module, names) = (format_ident!("batch{number}"), batch.iter().map(|it| ident(it)));
        let call = merge(names.map(|it| quote!(super::root::#it)).collect(), &module, false);
        batches.extend(quote!(mod #module { #call }));
        merged.push(quote!(#module::#module));
    }
    let (allow, whole) = (allow_lints(), merge(merged, &name, true));
    // rustc lets a crate reach the macros that its own macros export only through a glob.
    quote!(#allow mod #name { mod root { pub(super) use crate::*; } #batches #whole })
}

/// Defines the macro that holds a batch of impls, or all the batches.
pub fn merge(mut tokens: impl Iterator<Item = TokenTree>) -> TokenStream {
    let name = tokens.next().map(|word| word.to_string()).unwrap_or_default();
    let is_whole = tokens.next().is_some_and(|word| word.to_string() == "true");
    let entries = Entries::read_groups(tokens);
    if is_whole {
        return define(&name, String::new(), entries.into_token_stream());
    }
    let name = ident(&name);
    let definition = carrier_macro(&name, entries);
    quote!(#definition pub(crate) use #name;)
}

/// What a review has found for the unit's items, as it is handed in to the ledger.
pub fn findings(entries: &Entries, unit: &str, traits: &[String]) -> String {
    let own = entries.iter().filter(|it| it.id.starts_with(unit) && !it.choices.is_empty());
    own.map(|entry| format!("{}|{}|{}/", entry.id, entry.choices, traits.join(" "))).collect()
}

pub fn publish_reviews(Edition { name, parts }: Edition) -> TokenStream {
    define(&name, parts.concat(), TokenStream::new())
}

/// Gives each item the choices of its review, and the traits that those rest on.
pub fn apply_findings(entries: &mut Entries) {
    let fetched = entries.iter().filter(|entry| entry.id.ends_with(FETCHED));
    let text: String = fetched.map(|entry| &*entry.choices).collect();
    for finding in text.split_terminator('/') {
        let mut parts = finding.split('|');
        if let Some(mut entry) = parts.next().and_then(|id| entries.get(id)).cloned() {
            entry.choices = parts.next().unwrap_or_default().to_owned();
            entry.needs.extend(parts.flat_map(str::split_whitespace).map(str::to_owned));
            entries.insert(entry);
        }
    }
}

fn define(name: &str, findings: String, entries: TokenStream) -> TokenStream {
    let first = Entry { choices: findings, ..Entry::alias(format!("{name}{FETCHED}"), Vec::new()) };
    let definition = carrier_macro(&ident(name), quote!(#first #entries));
    quote!(#[doc(hidden)] #[macro_export] #definition)
}

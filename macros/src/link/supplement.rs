//! Macros at a crate's root that hold what no item's own macro can wait for.
//!
//! An impl needs its type's macro, so that macro cannot hold the impl. It holds a reference to a
//! *supplement* instead, which is fetched once all have been linked. A crate has one supplement for
//! its loose impls, and one for the reviews that had to wait for those. Its own items only wait for
//! them, and then take the parts that they need.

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

/// How much an item takes of its own crate's supplements.
#[derive(Clone, Copy, PartialEq)]
pub enum Portion {
    Whole,
    /// Nothing, until it calls [`needed`].
    Needed,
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
    portion: Portion,
    mut state: TokenStream,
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
    for name in &own {
        if portion == Portion::Whole {
            macros.push(quote!(#module::#name));
        } else {
            // In place of the first entry. It names the module in which the parts can be found.
            let first =
                Entry::new(format!("{name}{FETCHED}"), Kind::Alias, Vec::new(), quote!(#module));
            state.extend(quote!((#first)));
        }
    }
    macros.push(link.clone());
    let call = chain(&macros, state);
    if own.is_empty() {
        return call;
    }
    waiting::for_exported(root, &module, &own, &call, &quote!(#link! { #stuck }))
}

/// The macros that hold the loose impls which the entries need and lack, after a [`Portion::Needed`].
///
/// `levels_taken` is about how much of rustc's recursion limit the item has used.
pub fn needed(entries: &mut Entries, members: &[String], levels_taken: usize) -> Vec<TokenStream> {
    let is_awaited = |entry: &&Entry| {
        entry.id.starts_with(Topic::Impls.word())
            && entry.id.ends_with(FETCHED)
            && !entry.body.stream().is_empty()
    };
    let Some(first) = entries.iter().rfind(is_awaited).cloned() else { return Vec::new() };
    let (module, ledger) = (first.body.stream(), ledger());
    let cues = entries.iter().map(|entry| &entry.id).chain(members).collect();
    let selected = ledger.catalogue.select(cues).into_iter();
    let mut names: Vec<_> =
        selected.filter(|name| entries.get(name).is_none()).map(ident).collect();
    if names.len() + levels_taken > BATCH {
        names = vec![ident(first.id.trim_end_matches(FETCHED))];
        entries.insert(Entry::alias(first.id, Vec::new()));
    }
    names.iter().map(|name| quote!(#module::#name)).collect()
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

/// Hands in what a review has found for the unit's items. The last review publishes them all.
pub fn hand_in_review(entries: &Entries, unit: &str, traits: &[String]) -> Option<TokenStream> {
    let (mut ledger, mut part) = (ledger(), String::new());
    for entry in entries.iter().filter(|it| it.id.starts_with(unit) && !it.choices.is_empty()) {
        let finding = format!("{}|{}|{}/", entry.id, entry.choices, traits.join(" "));
        part += &finding;
        ledger.findings.insert(entry.id.clone(), finding);
        ledger.catalogue.add_unnamed_traits(&entry.id, traits);
    }
    ledger.reviews.leave(unit, Some(part)).map(publish_reviews)
}

pub fn publish_reviews(Edition { name, parts }: Edition) -> TokenStream {
    define(&name, parts.concat(), TokenStream::new())
}

/// Gives each item the choices of its review, and the traits that those rest on.
pub fn apply_findings(entries: &mut Entries) {
    let (ledger, mut text) = (ledger(), String::new());
    for entry in entries.iter() {
        if let Some(finding) = ledger.findings.get(&entry.id) {
            text += finding;
        } else if entry.id.ends_with(FETCHED) {
            text += &entry.choices;
        }
    }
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

//! Decides which *loose* impls an item gets: those that stand apart from their type and trait.
//!
//! Each has a header entry, which names its *anchors*. Whoever reaches an anchor gets the impl, as
//! if the two stood in one `#[gpu] mod`.

use super::catalogue::Bundle;
use super::entry::{Entries, Entry, Kind, carrier_macro, ident};
use super::ledger::ledger;
use super::supplement::{self, Topic};
use kernelgraph_compiler::program::route::spelling;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use std::collections::HashSet;
use syn::{Item, TraitItem};

/// Among the needs of a header that has yet to be settled, it follows those of the impl's type.
const END_OF_TYPE: &str = "for";

/// The id of the entry that needs all of a unit's headers, and the name of its macro.
pub fn bundle_id(unit: &str) -> String {
    format!("{unit}_bundle")
}

/// `in_type` and `in_trait` are the ids of all that the paths there may mean.
pub fn header(id: &str, in_type: Vec<String>, in_trait: Vec<String>) -> Entry {
    let needs = [vec![id.to_owned()], in_type, vec![END_OF_TYPE.to_owned()], in_trait].concat();
    Entry::new(format!("{id}_header"), Kind::Header, needs, TokenStream::new())
}

/// Notes what others must know before they are linked. A module's impls follow once it is analysed.
pub fn announce(unit: &str, item: &Item) {
    ledger().units.insert(unit.to_owned());
    match item {
        Item::Impl(_) => expect(unit),
        _ => announce_traits(item),
    }
}

pub fn expect(unit: &str) {
    let mut ledger = ledger();
    ledger.impls.join(unit, Topic::Impls.word());
    // An impl's review is always late, and a kernel can then wait for both at once.
    ledger.reviews.join(unit, Topic::Reviews.word());
}

fn announce_traits(item: &Item) {
    match item {
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
            items.iter().for_each(announce_traits);
        }
        Item::Trait(declared) => {
            let members = declared.items.iter().filter_map(|it| match it {
                TraitItem::Fn(member) => Some(spelling(&member.sig.ident)),
                TraitItem::Const(member) => Some(spelling(&member.ident)),
                _ => None,
            });
            for member in members {
                ledger().trait_members.entry(member).or_default().insert(spelling(&declared.ident));
            }
        }
        _ => {}
    }
}

/// Has the unit refer to this crate's loose impls, if it could have a use for one.
pub fn refer(entries: &mut Entries, unit: &str, members: &[String]) {
    let ledger = ledger();
    let Some(name) = ledger.impls.newest().filter(|_| entries.iter().len() > 0) else { return };
    let may_have_impls = |entry: &Entry| {
        matches!(entry.kind, Kind::Type | Kind::Trait | Kind::OtherItem)
            && !has_keyword(entry, "fn")
    };
    if members.iter().any(|member| ledger.trait_members.contains_key(member))
        || entries.iter().any(may_have_impls)
    {
        supplement::refer(entries, unit, name);
        supplement::refer(entries, unit, ledger.reviews.newest().unwrap_or_default());
    }
}

/// Finds the anchors of the unit's loose impls, now that its names have their answers.
pub fn settle_headers(entries: &mut Entries, unit: &str) {
    let headers = entries.get(&bundle_id(unit)).map_or(&[][..], |bundle| &bundle.needs);
    let settled: Vec<_> =
        headers.iter().filter_map(|id| Some(settle(entries, entries.get(id)?))).collect();
    settled.into_iter().for_each(|header| entries.insert(header));
}

/// Hands in the unit's loose impls, if it has any.
pub fn hand_in(root: &TokenStream, unit: &str, entries: &Entries) -> Option<TokenStream> {
    let id = bundle_id(unit);
    entries.get(&id)?;
    let reached = entries.reach(&id).map(|reached| {
        let carried = reached.iter().map(|entry| entry.id.clone()).collect();
        ledger().catalogue.add(Bundle { name: id.clone(), carried }, cues(entries, &reached));
        quote!(#(#reached)*)
    });
    let error = reached.as_ref().err().map(syn::Error::to_compile_error);
    let definition = carrier_macro(&ident(&id), reached.unwrap_or_default());
    let edition = ledger().leave_impls(unit, Some(id));
    let published = edition.map(|edition| supplement::publish_impls(root, edition));
    Some(quote!(#error #[doc(hidden)] #[macro_export] #definition #published))
}

/// What makes [`attach`] or [`add_unnamed_traits`] give an item one of the impls in `bundle`.
fn cues(entries: &Entries, bundle: &[&Entry]) -> Vec<String> {
    let mut cues = Vec::new();
    for header in bundle.iter().filter(|entry| entry.kind == Kind::Header) {
        for anchor in header.needs[1..].iter().filter_map(|id| entries.get(id)) {
            cues.push(anchor.id.clone());
            if anchor.kind == Kind::Trait {
                cues.extend(member_names(anchor));
            }
        }
    }
    cues
}

/// Lets nobody wait for the unit any longer.
pub fn withdraw(root: &TokenStream, unit: &str) -> TokenStream {
    let mut ledger = ledger();
    let impls = ledger.leave_impls(unit, None).map(|it| supplement::publish_impls(root, it));
    let reviews = ledger.reviews.leave(unit, None).map(supplement::publish_reviews);
    quote!(#impls #reviews)
}

/// The anchors are the marked types in the impl's type; else those in its trait; else the trait.
fn settle(entries: &Entries, header: &Entry) -> Entry {
    let mut parts = header.needs[1..].split(|id| id == END_OF_TYPE).map(|it| named(entries, it));
    let (in_type, in_trait) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let (traits, arguments): (Vec<_>, Vec<_>) =
        in_trait.into_iter().partition(|entry| entry.kind == Kind::Trait);
    let anchors = [in_type, arguments, traits].into_iter().find(|it| !it.is_empty());
    let anchors = anchors.into_iter().flatten().map(|entry| entry.id.clone());
    Entry { needs: header.needs[..1].iter().cloned().chain(anchors).collect(), ..header.clone() }
}

/// The structs, enums and traits that the ids stand for, through answers and type aliases.
fn named<'a>(entries: &'a Entries, ids: &'a [String]) -> Vec<&'a Entry> {
    let (mut open, mut seen) = (ids.iter().collect::<Vec<_>>(), HashSet::new());
    let mut found = Vec::new();
    while let Some(id) = open.pop() {
        let Some(entry) = entries.get(id).filter(|_| seen.insert(id)) else { continue };
        if ["struct", "enum", "trait"].iter().any(|word| has_keyword(entry, word)) {
            found.push(entry);
        } else if has_keyword(entry, "type") || (entry.kind == Kind::Alias && !entry.is_common()) {
            open.extend(&entry.needs);
        }
    }
    found
}

fn has_keyword(entry: &Entry, keyword: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["struct", "enum", "trait", "type", "impl", "fn"];
    let mut words = entry.body.stream().into_iter().filter_map(|token| match token {
        TokenTree::Ident(word) => Some(word.to_string()),
        _ => None,
    });
    words.find(|word| KEYWORDS.contains(&&**word)).is_some_and(|word| word == keyword)
}

/// Makes each anchor need its impls.
pub fn attach(entries: &mut Entries) {
    let headers = entries.iter().filter(|entry| entry.kind == Kind::Header);
    let headers: Vec<_> = headers.map(|header| header.needs.clone()).collect();
    for (id, anchors) in headers.iter().filter_map(|needs| needs.split_first()) {
        anchors.iter().for_each(|anchor| entries.add_need(anchor, id));
    }
}

/// Gives the unit the traits with loose impls that it may use by a member's name alone.
///
/// Its types bring their own, so these are traits for built-in types. Gives their ids.
pub fn add_unnamed_traits(entries: &mut Entries, unit: &str, members: &[String]) -> Vec<String> {
    let headers = entries.iter().filter(|entry| entry.kind == Kind::Header);
    let anchors = headers.flat_map(|header| &header.needs[1..]).filter_map(|id| entries.get(id));
    let mut traits: Vec<_> = anchors.filter(|entry| entry.kind == Kind::Trait).collect();
    if traits.is_empty() || members.is_empty() {
        return Vec::new();
    }
    traits.sort_by_key(|entry| &entry.id);
    traits.dedup_by_key(|entry| &entry.id);
    // A trait that the unit does name is surer to be the one in scope.
    let reached = entries.reach_unit(unit);
    let known: Vec<_> = reached
        .iter()
        .filter(|it| it.kind == Kind::Trait)
        .flat_map(|it| member_names(it))
        .collect();
    let is_wanted = |name: &String| members.contains(name) && !known.contains(name);
    traits.retain(|entry| member_names(entry).iter().any(is_wanted));
    let ids: Vec<_> = traits.iter().map(|entry| entry.id.clone()).collect();
    entries.add_needs(unit, &ids);
    ids
}

fn member_names(declared: &Entry) -> Vec<String> {
    let Some(TokenTree::Group(block)) = declared.body.stream().into_iter().last() else {
        return Vec::new();
    };
    let word =
        |token| if let TokenTree::Ident(word) = token { spelling(&word) } else { String::new() };
    let words: Vec<_> = block.stream().into_iter().map(word).collect();
    let named = words.windows(2).filter(|pair| pair[0] == "fn" || pair[0] == "const");
    named.map(|pair| pair[1].clone()).collect()
}

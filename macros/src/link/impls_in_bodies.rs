//! Lets a kernel in a function body find the impls that stand there too.
//!
//! Their names mean nothing outside that body, so they stay out of the crate's supplement.

use super::entry::{Entries, Entry, ident};
use super::export;
use super::generated::allow_lints;
use super::impls::{bundle_id, withdraw};
use super::ledger::ledger;
use kernelgraph_compiler::program::route::spelling;
use proc_macro2::TokenStream;
use quote::quote;

/// Defines the macro of an impl in a function body, which only kernels in that body can ask for.
pub fn hand_in(
    root: &TokenStream,
    unit: &str,
    block: &syn::ItemImpl,
    entries: &mut Entries,
) -> TokenStream {
    struct Words(Vec<String>);
    impl syn::visit::Visit<'_> for Words {
        fn visit_ident(&mut self, word: &proc_macro2::Ident) {
            self.0.push(spelling(word));
        }
        fn visit_block(&mut self, _: &syn::Block) {}
    }
    let (id, mut words) = (bundle_id(unit), Words(Vec::new()));
    syn::visit::Visit::visit_item_impl(&mut words, block);
    ledger().in_bodies.insert(id.clone(), words.0);
    // Any kernel that can see it gets it, so it needs no header.
    let own = entries.iter().take(1).map(|entry| entry.id.clone()).collect();
    entries.insert(Entry::alias(id.clone(), own));
    let definition = export::define(entries, &id, &ident(&id), false);
    let (allow, withdrawn) = (allow_lints(), withdraw(root, unit));
    quote!(#definition #allow const _: () = { #withdrawn };)
}

/// The macros of the impls in function bodies that mention one of these items. Most are out of sight.
pub fn mentioning(reached: &[&Entry], members: &[String]) -> Vec<String> {
    let types: Vec<_> = reached.iter().filter(|it| it.kind.is_item()).collect();
    let is_used =
        |word: &String| members.contains(word) || types.iter().any(|it| it.is_named(word));
    let ledger = ledger();
    let used = ledger.in_bodies.iter().filter(|(_, words)| words.iter().any(is_used));
    used.map(|(id, _)| id.clone()).collect()
}

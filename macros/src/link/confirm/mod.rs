//! Writes the front end's claims as Rust that compiles only if they hold.
//!
//! Each stands in a copy of the scope that it was made in: its module, the imports of the blocks
//! around it and, if it has generic parameters, the header of its function.

mod copy;
mod facts;
mod header;
mod places;

pub use copy::source as source_to_copy;
pub use places::{Place, Places};

use kernelgraph_compiler::program::Program;
use kernelgraph_compiler::program::claims::{Claim, Fact, Setting};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, HashSet};

/// Claims on their way to becoming tokens.
pub struct Confirmation<'a> {
    pub root: &'a TokenStream,
    pub program: &'a Program,
    pub places: &'a Places,
    /// How many modules below the user's the tokens will stand.
    pub depth: usize,
}

/// The checks that share a scope.
#[derive(Default)]
struct Group {
    site: Option<Setting>,
    checks: TokenStream,
    /// These must see no trait, so they stand in a module of their own.
    without_traits: TokenStream,
    /// These must see all traits but the prelude's.
    without_prelude: TokenStream,
}

impl Confirmation<'_> {
    /// The items for each host. They need all the host's names and traits in scope.
    pub fn by_host(&self, claims: &[Claim]) -> BTreeMap<usize, TokenStream> {
        let mut groups: BTreeMap<(usize, String), Group> = BTreeMap::new();
        let mut seen = HashSet::new();
        for Claim { fact, span, site } in claims.iter().filter(|it| self.places.can_hold(it)) {
            let place = self.places.of(site.as_ref());
            let Some(check) = facts::check(self, fact, *span) else { continue };
            let key = (place.host, place.key(site.as_ref()));
            if !seen.insert((key.clone(), check.to_string())) {
                continue;
            }
            let group = groups
                .entry(key)
                .or_insert_with(|| Group { site: site.clone(), ..Group::default() });
            match fact {
                Fact::NoInherent { .. } => group.without_traits.extend(check),
                Fact::NoTrait { .. } => group.without_prelude.extend(quote!(const _: () = #check;)),
                _ => group.checks.extend(check),
            }
        }
        let mut hosts: BTreeMap<usize, TokenStream> = BTreeMap::new();
        for ((host, _), group) in groups {
            hosts.entry(host).or_default().extend(self.group(group));
        }
        hosts
    }

    fn group(&self, group: Group) -> Option<TokenStream> {
        let Group { site, checks, without_traits, without_prelude } = group;
        let place = self.places.of(site.as_ref());
        let header = match &site {
            Some(site) if site.is_generic => header::of(self.program, site, self.depth)?,
            _ => quote!(()),
        };
        // Nothing after the loop is reachable, so nothing there is borrow-checked or compiled.
        let function = |header, checks| quote!(fn confirm #header { loop {} #checks });
        let mut items = TokenStream::new();
        if !checks.is_empty() {
            items = place.under_imports(self.depth, function(header, checks));
        }
        if !without_traits.is_empty() {
            let function = function(quote!(()), without_traits);
            items.extend(quote!(#[no_implicit_prelude] mod without_traits { #function }));
        }
        if !without_prelude.is_empty() {
            let modules = place.in_modules(self.depth, without_prelude);
            items.extend(quote!(const _: () = { #modules };));
        }
        Some(quote! {
            #[allow(unused, deprecated, elided_lifetimes_in_paths, late_bound_lifetime_arguments)]
            #[allow(nonstandard_style, single_use_lifetimes, unused_lifetimes, unused_results)]
            #[allow(unused_qualifications, unstable_name_collisions, clippy::all, clippy::pedantic)]
            const _: () = { #items };
        })
    }
}

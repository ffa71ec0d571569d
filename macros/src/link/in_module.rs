//! Asks about names from a hidden child of the user's module.
//!
//! rustc says that a module lacks a macro only once nothing in it is left to expand, so every
//! expansion that waits for an answer stands in the child. A probe imports a name as `cfg_select`:
//! a marked item's macro takes the call, and otherwise std's does.

use super::entry::{Entries, carrier_macro, chain, ident, next_group};
use super::export;
use super::parcel::{Goal, Parcel};
use super::pin::{MIRROR, Pins, allow_lints, second_name};
use super::question::Question;
use super::route::{Route, spelling};
use super::stamp;
use super::unit::{Host, Unit, child_name};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, HashSet};

/// Each macro in a chain is one level of rustc's recursion limit, which is 128.
const BATCH: usize = 48;
const MAX_BATCHES: usize = 96;

/// The modules of batches and of the last step are this far below the user's.
pub const DEPTH: usize = 2;

/// What stands beside a single item, or the module with all that it gains.
pub fn ask(parcel: &Parcel, unit: &Unit) -> syn::Result<TokenStream> {
    let mut asker = Asker { parcel, unit, next_host: 0, batches: Vec::new() };
    let tokens = match parcel.item.clone() {
        syn::Item::Mod(mut module) => {
            asker.fill_module(&mut module, 0);
            module.into_token_stream()
        }
        _ => asker.host(0, 0),
    };
    if asker.batches.len() > MAX_BATCHES {
        let message = format!(
            "this names too much from outside itself: the limit is {MAX_BATCHES} modules, or \
             {} names; split it",
            BATCH * MAX_BATCHES
        );
        return Err(syn::Error::new(Span::call_site(), message));
    }
    Ok(tokens)
}

struct Asker<'a> {
    parcel: &'a Parcel,
    unit: &'a Unit,
    next_host: usize,
    /// The macros that will hold the answers, as the last step names them.
    batches: Vec<TokenStream>,
}

impl Asker<'_> {
    /// The hidden child of a host.
    fn child(&self, host: usize) -> Ident {
        ident(&child_name(&self.parcel.unit, host))
    }

    /// Visits modules in the order in which the unit numbered them.
    fn fill_module(&mut self, module: &mut syn::ItemMod, depth: usize) {
        let Some((_, items)) = &mut module.content else { return };
        let host = self.next_host;
        self.next_host += 1;
        let mut additions = TokenStream::new();
        for item in items.iter_mut() {
            stamp::function(item);
            if let syn::Item::Mod(inner) = item {
                let first = self.next_host;
                self.fill_module(inner, depth + 1);
                // The inner module may be private, so its hidden children are handed up.
                let children = (first..self.next_host).map(|host| self.child(host));
                let (allow, name) = (allow_lints(), &inner.ident);
                additions.extend(quote!(#allow pub(crate) use self::#name::{#(#children),*};));
            }
        }
        additions.extend(self.host(host, depth));
        items.push(syn::Item::Verbatim(additions));
    }

    /// Host 0 comes last, when all the others' batches are known.
    fn host(&mut self, number: usize, depth: usize) -> TokenStream {
        let Host { questions, exports } = &self.unit.hosts[number];
        let (probed, others): (Vec<_>, Vec<_>) = questions.iter().partition(|it| it.is_probed());
        let mut pins = Pins::new(&self.parcel.root, 0);
        others.iter().for_each(|question| pins.add(question, None));

        let (allow, child) = (allow_lints(), self.child(number));
        let is_exported = matches!(self.parcel.goal, Goal::Export(_));
        let has_second_names = is_exported && exports.iter().any(|it| it.stamp.is_none());
        let mirror = ident(MIRROR);
        let probes = (!probed.is_empty() || has_second_names).then(|| {
            let probes = self.probes(&child, &probed);
            // The child has no macro of its own name, so this waits until the user's module has
            // settled. Any sooner, a glob could bring an item that is about to be shadowed.
            quote! {
                use super::#child as cfg_select;
                cfg_select! { _ => { pub(crate) mod #mirror { pub use super::super::*; } #probes } }
            }
        });
        let last_step = (number == 0).then(|| self.last_step());
        let mut tokens = quote!(#pins #allow pub(crate) mod #child { #probes #last_step });

        if let Goal::Export(rename) = &self.parcel.goal {
            let linked = Route::keyword("self").join(&self.child(0)).seen_from(depth);
            for export in exports {
                let (visibility, name) =
                    (&export.visibility, rename.as_ref().unwrap_or(&export.name));
                let (id, second) = (ident(&export.id), second_name(&export.id));
                let import = quote!(#allow #[doc(hidden)] #visibility use);
                tokens.extend(quote!(#import #linked::linked::#id as #name;));
                let by_second_name = || quote!(#import self::#child::#mirror::#name as #second;);
                tokens.extend(export.stamp.clone().unwrap_or_else(by_second_name));
            }
        }
        tokens
    }

    fn probes(&mut self, child: &Ident, questions: &[&Question]) -> TokenStream {
        let root = &self.parcel.root;
        let (mut tokens, paths) = views(questions);
        for (at, (question, path)) in questions.iter().zip(&paths).enumerate() {
            let probe = format_ident!("probe{at}");
            // If items wait for each other, rustc reports this call.
            let span = Span::call_site().located_at(question.route.span());
            let call = quote_spanned!(span=> cfg_select!);
            tokens.extend(quote! {
                mod #probe {
                    use #path as cfg_select;
                    #call {
                        all() => { pub(super) use #root::__private::unmarked as answer; }
                        _ => { pub(super) use #path as answer; }
                    }
                }
            });
        }
        for (number, batch) in questions.chunks(BATCH).enumerate() {
            let probes = (0..batch.len()).map(|at| format_ident!("probe{}", number * BATCH + at));
            let mut macros: Vec<_> = probes.map(|probe| quote!(super::#probe::answer)).collect();
            macros.push(quote!(#root::__private::link));
            let chain = chain(&macros, quote!(gather (#root) (#(#batch)*)));
            let name = format_ident!("batch{number}");
            tokens.extend(quote!(pub(crate) mod #name { #chain }));
            self.batches.push(quote!(super::super::#child::#name::answers));
        }
        tokens
    }

    fn last_step(&self) -> TokenStream {
        let Parcel { root, goal, .. } = self.parcel;
        let exports = self.unit.hosts.iter().flat_map(|host| &host.exports);
        let wanted = exports.map(export::request);
        let (entries, mut macros) = (&self.unit.entries, self.batches.clone());
        macros.push(quote!(#root::__private::link));
        let is_single = !matches!(self.parcel.item, syn::Item::Mod(_));
        let questions = self.unit.hosts.iter().filter(|_| is_single).flat_map(|it| &it.questions);
        let state = quote!(finish (#root) (#goal) (#(#wanted)*) (#(#questions)*) (#entries));
        let chain = chain(&macros, state);
        quote!(pub(crate) mod linked { #chain })
    }
}

/// Modules that see what the questions' scopes see, and each question's path through them.
///
/// A bare name is given a value of its own there, so that importing it cannot fail: a misspelling
/// is left for rustc to report in the user's code, and prelude names need no special case.
fn views(questions: &[&Question]) -> (TokenStream, Vec<TokenStream>) {
    let mut views: BTreeMap<String, (Ident, TokenStream, HashSet<String>)> = BTreeMap::new();
    let paths = questions.iter().enumerate().map(|(at, question)| {
        if question.route.is_anchored() {
            return question.route.seen_from(DEPTH).into_token_stream();
        }
        let (view, imports, names) = views.entry(question.globs_key()).or_insert_with(|| {
            let globs = question.globs.iter().map(|glob| glob.seen_from(DEPTH));
            let imports = quote!(pub(super) use super::super::*; #(pub(super) use #globs::*;)*);
            (format_ident!("view{at}"), imports, HashSet::new())
        });
        let Some(name) = question.route.bare() else {
            let (route, name) = (&question.route, ident(&question.id));
            imports.extend(quote!(pub(super) use #route as #name;));
            return quote!(super::#view::#name);
        };
        if names.insert(spelling(name)) {
            imports.extend(quote!(pub(super) use ::core::mem::drop as #name;));
        }
        quote!(super::#view::#name)
    });
    let paths = paths.collect();
    let views = views.into_values().map(|(view, imports, _)| quote!(mod #view { #imports }));
    (views.collect(), paths)
}

/// Takes the answers to one batch: pins them, and defines the macro that holds them all.
pub fn gather(mut tokens: impl Iterator<Item = TokenTree>) -> syn::Result<TokenStream> {
    let root = next_group(&mut tokens)?;
    let mut pins = Pins::new(&root, DEPTH);
    let mut entries = Entries::default();
    for question in Question::read_all(next_group(&mut tokens)?)? {
        let item = question.record(next_group(&mut tokens)?, &mut entries);
        pins.add(&question, item.as_ref());
    }
    let name = ident("answers");
    let answers = carrier_macro(&name, entries);
    Ok(quote!(#pins #answers pub(crate) use #name;))
}

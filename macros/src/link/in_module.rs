//! Asks about names from a hidden child of the user's module.
//!
//! rustc says that a module lacks a macro only once nothing in it is left to expand, so every
//! expansion that waits for an answer stands in the child. The child grows in three steps: probes,
//! once the user's module has settled; then the batches that gather their answers; then `linked`.

use super::entry::{Entries, Kind, carrier_macro, chain, ident, next_group};
use super::generated::allow_lints;
use super::parcel::{Goal, Parcel};
use super::pin::{Pins, second_name};
use super::question::Question;
use super::unit::{Export, Host, Unit, child_name};
use super::waiting::{self, Waiter};
use super::{export, probe, stamp};
use kernelgraph_compiler::program::route::Route;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// Each macro in a chain is one level of rustc's recursion limit, which is 128.
const BATCH: usize = 48;
const MAX_BATCHES: usize = 96;

/// How far the modules of batches and `linked` are below the user's.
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
    /// The macros that will hold the answers, as `linked` names them.
    batches: Vec<TokenStream>,
}

impl<'a> Asker<'a> {
    fn child(&self, host: usize) -> Ident {
        ident(&child_name(&self.parcel.unit, host))
    }

    /// Its pins all wait for the last step, where they can share one glob.
    fn is_single(&self) -> bool {
        !matches!(self.parcel.item, syn::Item::Mod(_))
    }

    /// Visits modules in the order in which the unit numbered them.
    fn fill_module(&mut self, module: &mut syn::ItemMod, depth: usize) {
        let Some((_, items)) = &mut module.content else { return };
        let host = self.next_host;
        self.next_host += 1;
        let mut additions = TokenStream::new();
        for item in items.iter_mut() {
            stamp::add_witnesses(&self.parcel.root, item);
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
        let Host { questions, exports, stamps } = &self.unit.hosts[number];
        let (probed, others): (Vec<_>, Vec<_>) = questions.iter().partition(|it| it.is_probed());
        let mut pins = Pins::new(&self.parcel.root, 0);
        others.iter().for_each(|question| pins.add(question, None));

        let (allow, child) = (allow_lints(), self.child(number));
        let (probes, batches) = self.probe(&child, &probed, exports);
        let mut waiter = Waiter {
            children: vec![child.clone()],
            defines: Vec::new(),
            uses: Vec::new(),
            answered: batches,
            stuck: TokenStream::new(),
        };
        if number == 0 {
            self.wait_for_all(&mut waiter);
        }
        let rest = waiter.into_tokens(&self.parcel.root);
        let carriers = exports.iter().filter_map(constant_module);
        // The first host's checks are written by the last step. The others have to fetch theirs.
        let checks = (number > 0).then(|| {
            let first_child = Route::keyword("self").join(&self.child(0)).seen_from(depth + DEPTH);
            let name = checks_macro(number);
            quote!(mod confirmed { #first_child::linked::#name! {} })
        });
        // No macro has the child's name, so the probes wait until the user's module has settled.
        // Any sooner, a glob could bring an item that is about to be shadowed.
        // Nothing imports from the child of a kernel or an impl, so a block hides that from globs.
        if matches!(self.parcel.goal, Goal::Compile(_))
            || matches!(self.parcel.item, syn::Item::Impl(_))
        {
            let steps = quote!(pub(crate) mod probes { #probes } #rest);
            return quote! {
                #pins #stamps
                #allow const _: () = {
                    use ::core::mem::drop as #child;
                    use #child as cfg_select;
                    const _: () = { cfg_select! { _ => { mod #child { #steps } } } };
                };
            };
        }
        let steps = quote! {
            pub(crate) mod probes {
                use super::super::#child as cfg_select;
                cfg_select! { _ => { #probes } }
            }
            #rest
            #(#carriers)*
            #checks
        };
        let names = exports.iter().map(|export| self.names(export, &child, depth));
        quote!(#pins #allow pub(crate) mod #child { #steps } #stamps #(#names)*)
    }

    /// Gives an item its macro, and what its pins look for.
    fn names(&self, export: &Export, child: &Ident, depth: usize) -> Option<TokenStream> {
        let Goal::Export(rename) = &self.parcel.goal else { return None };
        let (visibility, name) = (&export.visibility, rename.as_ref().unwrap_or(&export.name));
        let (id, second, view) = (ident(&export.id), second_name(&export.id), ident(probe::VIEW));
        let first_child = Route::keyword("self").join(&self.child(0)).seen_from(depth);
        let allow = allow_lints();
        let import = quote!(#allow #[doc(hidden)] #visibility use);
        let by_second_name = || quote!(#import self::#child::probes::#view::#name as #second;);
        let proof = export.stamp.clone().unwrap_or_else(by_second_name);
        Some(quote!(#import #first_child::linked::#id as #name; #proof))
    }

    /// The probes, and the batches that take their answers.
    fn probe(
        &mut self,
        child: &Ident,
        questions: &[&Question],
        exports: &[Export],
    ) -> (TokenStream, TokenStream) {
        let has_second_names = matches!(self.parcel.goal, Goal::Export(_))
            && exports.iter().any(|it| it.stamp.is_none());
        let root = &self.parcel.root;
        let mut probes = probe::each(questions, has_second_names, |question, path| {
            let noted = question.route.segments.last().map(|it| waiting::expect(root, child, it));
            let answer = |source| quote!(pub(in super::super) use #source as answer; #noted);
            (answer(&quote!(#root::__private::unmarked)), answer(path))
        });
        let names: Vec<_> = (0..questions.len()).map(probe::name).collect();
        probes.extend(quote!(#(pub use self::#names::*;)*));
        let mut batches = TokenStream::new();
        let (pins_later, first) = (self.is_single(), self.child(0));
        for (number, (batch, names)) in questions.chunks(BATCH).zip(names.chunks(BATCH)).enumerate()
        {
            let mut macros: Vec<_> =
                names.iter().map(|it| quote!(super::probes::#it::answer)).collect();
            macros.push(quote!(#root::__private::link));
            let chain = chain(&macros, quote!(gather (#root) (#(#batch)*) #pins_later));
            let name = format_ident!("batch{number}");
            batches.extend(quote!(pub(crate) mod #name { #chain }));
            let owner = if *child == first { quote!(super) } else { quote!(super::super::#child) };
            self.batches.push(quote!(#owner::#name::answers));
        }
        (probes, batches)
    }

    /// Makes the first host's waiter end in `linked`, which gets no entries if it is stuck.
    fn wait_for_all(&self, waiter: &mut Waiter<'a>) {
        let (Parcel { root, goal, unit, .. }, Unit { hosts, entries, places, members }) =
            (self.parcel, self.unit);
        let exports = || hosts.iter().flat_map(|host| &host.exports);
        let questions = || hosts.iter().flat_map(|host| &host.questions);
        waiter.children = (0..hosts.len()).map(|host| self.child(host)).collect();
        waiter.uses = questions().filter_map(|it| it.route.segments.last()).collect();
        if let Goal::Export(_) = goal {
            waiter.defines = exports().map(|export| &export.name).collect();
        }

        let link = quote!(#root::__private::link);
        let wanted = hosts.iter().enumerate().flat_map(|(number, host)| {
            host.exports.iter().map(move |export| export::Request::write(export, number))
        });
        let host_count = proc_macro2::Literal::usize_unsuffixed(hosts.len());
        let about = quote!(#unit #host_count #members);
        let order = quote!(finish (#root) (#goal) (#(#wanted)*) (#about) (#places));
        let unpinned: Vec<_> = if self.is_single() { questions().collect() } else { Vec::new() };
        let macros = [&self.batches[..], std::slice::from_ref(&link)].concat();
        let chain = chain(&macros, quote!(#order (#(#unpinned)*) (#entries)));
        waiter.answered.extend(quote!(pub(crate) mod linked { #chain }));
        waiter.stuck = quote!(pub(crate) mod linked { #link! { #order () } });
    }
}

/// The macro that holds the checks of a host other than the first.
pub fn checks_macro(host: usize) -> Ident {
    format_ident!("checks{host}")
}

/// A module that can go by the constant's name, and holds its second name.
///
/// An unmarked constant hides only the value of that name, so the module still leads to this one.
fn constant_module(export: &Export) -> Option<TokenStream> {
    if !matches!(export.kind, Kind::Compound | Kind::Constant) {
        return None;
    }
    let visibility = match &export.visibility {
        syn::Visibility::Inherited => quote!(pub(in super::super)),
        syn::Visibility::Restricted(to) => {
            let module = Route::of(&to.path, usize::MAX).seen_from(DEPTH);
            quote!(pub(in #module))
        }
        syn::Visibility::Public(_) => quote!(pub),
    };
    let (id, second) = (ident(&export.id), second_name(&export.id));
    Some(quote!(#[doc(hidden)] pub mod #id { #visibility use super::super::#second; }))
}

/// Takes the answers to one batch: pins them, and defines the macro that holds them all.
pub fn gather(mut tokens: impl Iterator<Item = TokenTree>) -> syn::Result<TokenStream> {
    let root = next_group(&mut tokens)?;
    let mut pins = Pins::new(&root, DEPTH);
    let mut entries = Entries::default();
    let questions = Question::read_all(next_group(&mut tokens)?)?;
    let pins_now = tokens.next().is_some_and(|later| later.to_string() == "false");
    for question in questions {
        let item = question.record(next_group(&mut tokens)?, &mut entries);
        if pins_now {
            pins.add(&question, item.as_ref());
        }
    }
    let name = ident("answers");
    let answers = carrier_macro(&name, entries);
    Ok(quote!(#pins #answers pub(crate) use #name;))
}

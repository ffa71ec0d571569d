//! Asks about names from a function body.
//!
//! No module can see a body's names, and nothing comes back out of a block. So an item here gives
//! each name a unique alias and exports its questions unanswered, and the kernel asks them from
//! ever deeper blocks.

use super::entry::{Entries, Entry, Kind, chain, ident, next_group};
use super::generated::allow_lints;
use super::parcel::{Goal, Parcel};
use super::pin::Pins;
use super::question::{Question, Topic};
use super::review::UNREVIEWED;
use super::supplement::{self, Portion, Topic as Supplement};
use super::unit::Unit;
use super::{export, impls, impls_in_bodies};
use kernelgraph_compiler::program::Namespace;
use kernelgraph_compiler::program::builtins::Builtin;
use kernelgraph_compiler::program::route::Route;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// Each question, and each round of them, is one level of rustc's recursion limit, which is 128.
const MAX_LEVELS: usize = 100;

pub fn ask(parcel: &Parcel, unit: Unit) -> TokenStream {
    let Unit { mut entries, hosts, places, members } = unit;
    let (Some(host), root) = (hosts.first(), &parcel.root) else { return TokenStream::new() };
    let mut pins = Pins::new(root, 0);
    let mut tokens = TokenStream::new();
    for question in &host.questions {
        match question.topic {
            Topic::Path(namespace) if question.is_probed() && !is_builtin(question, namespace) => {
                if question.route.bare().is_some() && !question.globs.is_empty() {
                    let topic = Topic::Unshadowed(namespace);
                    pins.add(&Question { topic, ..question.clone() }, None);
                }
                tokens.extend(defer(question, &mut entries));
            }
            _ => pins.add(question, None),
        }
    }
    pins.to_tokens(&mut tokens);
    // It has no answers yet, so its review is left to the kernel.
    let leave_review = |entries: &mut Entries, places| {
        let id = format!("{}{UNREVIEWED}", parcel.unit);
        entries.insert(Entry::new(id.clone(), Kind::Alias, Vec::new(), places));
        entries.add_needs(&parcel.unit, &[id]);
    };
    if let syn::Item::Impl(block) = &parcel.item {
        leave_review(&mut entries, places);
        let (stamps, bundle) =
            (&host.stamps, impls_in_bodies::hand_in(root, &parcel.unit, block, &mut entries));
        return quote!(#tokens #stamps #bundle);
    }
    let Some(item) = host.exports.first() else { return tokens };
    let last = match &parcel.goal {
        Goal::Export(name) => {
            item.stamp.to_tokens(&mut tokens);
            host.stamps.to_tokens(&mut tokens);
            leave_review(&mut entries, places);
            // Nothing can import it from here, so it needs no module for its second name.
            if let Some(entry) = entries.get(&item.id).filter(|it| it.kind == Kind::Compound) {
                entries.insert(Entry { kind: Kind::Constant, ..entry.clone() });
            }
            export::define(&entries, &item.id, name.as_ref().unwrap_or(&item.name), false)
        }
        Goal::Compile(task) => {
            let (id, unit) = (ident(&item.id), ident(&parcel.unit));
            let about = quote!(#id #unit 0 #members);
            let state = quote!(resume (#root) (#task) (#about) (#places) (#entries) ());
            quote!(const _: () = { #root::__private::link! { #state } };)
        }
    };
    quote!(#tokens #last)
}

/// Importing a prelude's name can be ambiguous, so built-ins are only pinned.
fn is_builtin(question: &Question, namespace: Namespace) -> bool {
    let may_be_imported =
        |builtin: Builtin| builtin.is_approximation() && question.globs.is_empty();
    question.route.bare().is_some()
        && Builtin::named(&question.route.text(), namespace)
            .is_some_and(|builtin| !may_be_imported(builtin))
}

/// Imports the question's name under an alias, by which the kernel can ask it later.
fn defer(question: &Question, entries: &mut Entries) -> TokenStream {
    let Question { id, route, .. } = question;
    let alias = Ident::new(id, Span::call_site().located_at(route.span()));
    let deferred = Question { route: Route::name(&alias), globs: Vec::new(), ..question.clone() };
    entries.insert(Entry::new(id.clone(), Kind::Question, Vec::new(), deferred.to_token_stream()));
    let allow = allow_lints();
    quote!(#allow use #route as #alias;)
}

/// A kernel in a function body, part of the way through its questions.
pub struct Progress {
    pub root: TokenStream,
    pub task: TokenStream,
    pub id: String,
    pub unit: String,
    pub members: Vec<String>,
    pub places: TokenStream,
    pub entries: Entries,
    pub pins: TokenStream,
    levels: usize,
}

impl Progress {
    /// Takes the answers to the last round.
    pub fn resume(mut tokens: impl Iterator<Item = TokenTree>) -> syn::Result<Self> {
        let (root, task) = (next_group(&mut tokens)?, next_group(&mut tokens)?);
        let mut words = next_group(&mut tokens)?.into_iter().map(|word| word.to_string());
        let id = words.next().unwrap_or_default();
        let unit = words.next().unwrap_or_default();
        let levels = words.next().and_then(|levels| levels.parse().ok()).unwrap_or_default();
        let members = words.next().unwrap_or_default();
        let members = members.trim_matches('"').split_whitespace().map(str::to_owned).collect();
        let places = next_group(&mut tokens)?;
        let mut entries = Entries::default();
        entries.absorb(next_group(&mut tokens)?);
        let mut pins = Pins::new(&root, 0);
        for question in Question::read_all(next_group(&mut tokens)?)? {
            let item = question.record(next_group(&mut tokens)?, &mut entries);
            pins.add(&question, item.as_ref());
        }
        while let Ok(supplement) = next_group(&mut tokens) {
            entries.absorb(supplement);
        }
        let pins = pins.into_token_stream();
        Ok(Self { root, task, id, unit, members, places, entries, pins, levels })
    }

    /// Asks all the questions that are open, or else fetches the supplements that are missing.
    pub fn next_round(&mut self) -> syn::Result<Option<TokenStream>> {
        if let Some(round) = self.ask_open(&[])? {
            return Ok(Some(round));
        }
        impls::refer(&mut self.entries, &self.unit, &self.members);
        let missing = supplement::missing(&self.entries, &[Supplement::Impls, Supplement::Reviews]);
        if missing.is_empty() {
            let bundles = self.add_bundles()?;
            return self.ask_open(&bundles);
        }
        // Waiting takes a derive and an attribute.
        let levels = self.deeper(missing.len() + 2)?;
        let [state, stuck] =
            [&self.entries, &Entries::default()].map(|entries| self.state(levels, entries, &[]));
        // Parts would each take a level.
        let fetch = supplement::fetch(&self.root, &missing, Portion::Whole, state, stuck);
        let allow = allow_lints();
        Ok(Some(quote!(#allow const _: () = { #fetch };)))
    }

    /// Adds a question for each impl in a function body that may matter. Gives their macros' names.
    fn add_bundles(&mut self) -> syn::Result<Vec<Ident>> {
        let mut names = Vec::new();
        for bundle in impls_in_bodies::mentioning(&self.entries.reach(&self.id)?, &self.members) {
            let (id, name) = (format!("{bundle}_asked"), ident(&bundle));
            if self.entries.get(&id).is_none() {
                let (globs, route) = (Vec::new(), Route::name(&name));
                let question = Question { id: id.clone(), topic: Topic::Hint, globs, route };
                self.entries.add_need(&self.id, &id);
                let body = question.into_token_stream();
                self.entries.insert(Entry::new(id, Kind::Question, Vec::new(), body));
                names.push(name);
            }
        }
        Ok(names)
    }

    /// The names in `unsure` may not be in scope at all.
    fn ask_open(&self, unsure: &[Ident]) -> syn::Result<Option<TokenStream>> {
        let Self { root, entries, .. } = self;
        let open = entries.reach(&self.id)?.into_iter().filter(|it| it.kind == Kind::Question);
        let questions = Question::read_all(open.map(|entry| entry.body.stream()).collect())?;
        if questions.is_empty() {
            return Ok(None);
        }
        let state = self.state(self.deeper(questions.len())?, entries, &questions);
        let probes: Vec<_> = questions.iter().map(|it| format_ident!("{}_probe", it.id)).collect();
        let mut macros: Vec<_> = probes.iter().map(ToTokens::to_token_stream).collect();
        macros.push(quote!(#root::__private::link));
        let (allow, chain) = (allow_lints(), chain(&macros, state));
        let aliases = questions.iter().map(|question| &question.route);
        Ok(Some(quote! {
            #allow const _: () = {
                #(use ::core::mem::drop as #unsure;)*
                #(use #root::__private::unmarked as #probes;)*
                const _: () = { #(use #aliases as #probes;)* const _: () = { #chain }; };
            };
        }))
    }

    /// The levels that are used up after a round of so many macros.
    fn deeper(&self, macros: usize) -> syn::Result<usize> {
        let levels = self.levels + macros + 1;
        if levels > MAX_LEVELS {
            let message = "this kernel uses too many names for one that stands in a function \
                           body; move it and its `#[gpu]` items to a module";
            return Err(syn::Error::new(Span::call_site(), message));
        }
        Ok(levels)
    }

    /// As [`Self::resume`] reads it.
    fn state(&self, levels: usize, entries: &Entries, questions: &[Question]) -> TokenStream {
        let Self { root, task, places, .. } = self;
        let (id, unit, members) = (ident(&self.id), ident(&self.unit), self.members.join(" "));
        let levels = proc_macro2::Literal::usize_unsuffixed(levels);
        quote! {
            resume (#root) (#task) (#id #unit #levels #members) (#places) (#entries) (#(#questions)*)
        }
    }
}

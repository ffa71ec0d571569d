//! Checks, compiled in the user's scope, that each name means to rustc what it means to us.
//!
//! Macros have a namespace of their own, so an unmarked item can shadow a marked one, or a
//! built-in, and leave its macro in sight. Without pins the GPU would then run other code than the
//! host. Only a glob can be shadowed, and a glob also brings the item's hidden second name, so the
//! two names are compared.

use super::builtins::{Builtin, Form};
use super::entry::{Kind, ident};
use super::program::Namespace;
use super::question::{Question, Topic};
use super::route::{Route, spelling};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::{BTreeMap, HashMap};

/// The second name of a marked item. Where types cannot tell two items apart, rustc's complaint
/// that this name is ambiguous is the whole message.
pub fn second_name(id: &str) -> Ident {
    ident(&format!("{id}_is_shadowed_by_an_unmarked_item"))
}

/// What generated imports and checks would set off.
pub fn allow_lints() -> TokenStream {
    quote!(#[allow(unused_imports, unused_qualifications, deprecated, non_local_definitions)])
}

pub struct Pins<'a> {
    root: &'a TokenStream,
    /// How many modules below the user's scope the pins will stand.
    depth: usize,
    /// Pins share their globs, each of which costs rustc as much as its module has names.
    groups: BTreeMap<(String, usize), Group>,
    uses: HashMap<String, usize>,
}

/// Becomes `{ outer globs { imports { inner globs { checks } } } }`.
#[derive(Default)]
struct Group {
    outer: Vec<Route>,
    imports: TokenStream,
    inner: Vec<Route>,
    checks: TokenStream,
}

impl<'a> Pins<'a> {
    pub fn new(root: &'a TokenStream, depth: usize) -> Self {
        Self { root, depth, groups: BTreeMap::new(), uses: HashMap::new() }
    }

    /// `answer` is the id and kind of a marked item.
    pub fn add(&mut self, question: &Question, answer: Option<&(String, Kind)>) {
        let Some(name) = question.route.segments.last() else { return };
        let span = generated_at(name);
        match (question.topic, answer) {
            (Topic::Path(_), Some((id, kind))) => self.marked(question, id, *kind),
            (Topic::Path(namespace), None) => {
                if let Some(builtin) = Builtin::named(&spelling(name), namespace) {
                    self.builtin(question, name, &builtin);
                }
            }
            (Topic::Binding, _) => {
                let check = quote_spanned!(span=> match () { #name @ () => #name };);
                self.group(Vec::new(), self.replica(question), 0).checks.extend(check);
            }
            (Topic::Unshadowed(namespace), _) => {
                let stand_in = match namespace {
                    Namespace::Type => quote!(::core::marker),
                    Namespace::Value => quote!(::core::mem::drop),
                };
                self.same_import(question, name, &stand_in);
            }
        }
    }

    /// The globs that give a block the question's scope.
    fn replica(&self, question: &Question) -> Vec<Route> {
        let host = (self.depth > 0).then(|| Route::keyword("self"));
        host.into_iter().chain(question.globs.iter().cloned()).collect()
    }

    fn group(&mut self, outer: Vec<Route>, inner: Vec<Route>, copy: usize) -> &mut Group {
        let texts = |routes: &[Route]| routes.iter().map(Route::text).collect::<Vec<_>>();
        let key = (format!("{:?}{:?}", texts(&outer), texts(&inner)), copy);
        self.groups.entry(key).or_insert_with(|| Group { outer, inner, ..Group::default() })
    }

    /// Fails if the globs bring a `name` other than `expected`: an import cannot choose.
    fn same_import(&mut self, question: &Question, name: &Ident, expected: &TokenStream) {
        let copy = usize::MAX - self.count_use(spelling(name));
        let group = self.group(Vec::new(), self.replica(question), copy);
        group.imports.extend(quote!(use #expected as #name;));
        group.checks.extend(quote!(use #name as _;));
    }

    /// How often a block has had to import this name before.
    fn count_use(&mut self, name: String) -> usize {
        *self.uses.entry(name).and_modify(|count| *count += 1).or_default()
    }

    fn marked(&mut self, question: &Question, id: &str, kind: Kind) {
        let mut route = question.route.clone();
        let Some(name) = route.segments.last().cloned() else { return };
        let mut inner = self.replica(question);
        if route.bare().is_none() {
            inner = vec![route.prefix(route.segments.len() - 1)];
        } else if self.depth == 0 {
            inner.push(Route::keyword("self"));
        } else if question.globs.is_empty() {
            route = Route::keyword("self").join(&name);
        }
        let outer = if route.is_anchored() { Vec::new() } else { self.replica(question) };
        let route = route.seen_from(self.depth);

        let span = generated_at(&name);
        let found = Ident::new(&format!("{}_found", question.id), span);
        let mut real = second_name(id);
        real.set_span(span);
        let private = self.private(span);
        let same_value =
            quote_spanned!(span=> let pair = (&#found, &#real); #private::is_marked(pair););
        let check = match kind {
            Kind::Function => same_value,
            Kind::Type => quote_spanned!(span=> #private::is_marked_type::<#found, #real>();),
            Kind::Number => {
                let message = "this constant is not marked `#[gpu]`, and shadows one that is";
                let bits = |it| quote_spanned!(span=> (#it as i128, (#it as f64).to_bits()));
                let (a, b) = (bits(&found), bits(&real));
                quote_spanned!(span=> #same_value #private::is_same_number(#a, #b, #message);)
            }
            _ => quote_spanned!(span=> use #real as _;),
        };
        let copy = self.count_use(id.to_owned());
        let group = self.group(outer, inner, copy);
        group.imports.extend(quote!(use {#route as #found, #route as #real};));
        group.checks.extend(check);
    }

    fn builtin(&mut self, question: &Question, name: &Ident, builtin: &Builtin) {
        let span = generated_at(name);
        let (private, found) = (self.private(span), question.route.seen_from(self.depth));
        let (real, arguments) = (builtin.path(self.root), builtin.arguments());
        let same_value = quote_spanned! {span=>
            let pair = (&#found, &#real #arguments);
            #private::is_builtin(pair);
        };
        let check = match builtin.form {
            Form::Value => same_value,
            Form::Type => quote_spanned! {span=>
                #private::is_builtin_type::<#found #arguments, #real #arguments>();
            },
            Form::Float => {
                let message = format!("this `{name}` is not std's, and is not marked `#[gpu]`");
                let bits = |it: &dyn ToTokens| quote_spanned!(span=> (0, (#it as f64).to_bits()));
                let (a, b) = (bits(&found), bits(&real));
                quote_spanned!(span=> #same_value #private::is_same_number(#a, #b, #message);)
            }
            Form::Trait if found.bare().is_some() => {
                return self.same_import(question, name, &real);
            }
            Form::Trait => return,
        };
        self.group(Vec::new(), self.replica(question), 0).checks.extend(check);
    }

    fn private(&self, span: Span) -> TokenStream {
        let root = self.root.clone().into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(span=> #(#root)*::__private)
    }

    fn under_globs(&self, globs: &[Route], inside: TokenStream) -> TokenStream {
        globs.iter().rev().fold(inside, |inside, glob| {
            let glob = glob.seen_from(self.depth);
            quote!(use #glob::*; { #inside })
        })
    }
}

/// Errors point at `name`, and lints know that the code is not the user's.
fn generated_at(name: &Ident) -> Span {
    Span::mixed_site().located_at(name.span())
}

impl ToTokens for Pins<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for Group { outer, imports, inner, checks } in self.groups.values() {
            let inner = self.under_globs(inner, checks.clone());
            let all = self.under_globs(outer, quote!(#imports { #inner }));
            let allow = allow_lints();
            tokens.extend(quote!(#allow const _: () = { #all };));
        }
    }
}

//! Checks, compiled in the user's scope, that each name means to rustc what it means to us.
//!
//! Macros have a namespace of their own, so an unmarked item can shadow a marked one, or a
//! built-in, and leave its macro in sight. Without pins the GPU would then run other code than the
//! host. A type or a number is known by its stamp. For the rest, only a glob can be shadowed, and a
//! glob also brings the item's hidden second name, so the two names are compared.

use super::entry::{Entry, Kind, ident};
use super::probe::VIEW;
use super::question::{Question, Topic};
use super::stamp;
use kernelgraph_compiler::program::Namespace;
use kernelgraph_compiler::program::builtins::{Builtin, Form};
use kernelgraph_compiler::program::route::{Route, is_capitalised, spelling};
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

    pub fn add(&mut self, question: &Question, answer: Option<&Entry>) {
        let Some(name) = question.route.segments.last() else { return };
        let span = generated_at(name);
        match (question.topic, answer) {
            (Topic::Path(_), Some(item)) if item.kind.has_stamp() => self.stamped(question, item),
            (Topic::Path(_), Some(item)) => self.second_named(question, item),
            (Topic::Hint | Topic::Method, _) => {}
            (Topic::Exists, _) => {
                let route = question.route.seen_from(self.depth);
                self.check(question, quote!(use #route as _;));
            }
            (Topic::Path(namespace), None) => {
                if let Some(builtin) = Builtin::named(&spelling(name), namespace) {
                    self.builtin(question, name, &builtin);
                }
            }
            (Topic::Binding, _) => {
                let check = quote_spanned!(span=> match () { #name @ () => #name };);
                self.check(question, check);
            }
            (Topic::Unshadowed(namespace), _) => {
                let stand_in = match namespace {
                    Namespace::Type => quote!(::core::marker),
                    Namespace::Value => quote!(::core::mem::drop),
                };
                self.same_import(Vec::new(), question, name, &stand_in);
            }
        }
    }

    /// Checks that `name` is the variant of that name in `owner`.
    pub fn variant(&mut self, question: &Question, name: &Ident, owner: &Route) {
        let owner = match owner.bare() {
            Some(bare) => from_host(bare, self.depth),
            None => owner.seen_from(self.depth),
        };
        let outer = if owner.is_anchored() { Vec::new() } else { self.replica(question) };
        let expected = owner.join(name).into_token_stream();
        self.same_import(outer, question, name, &expected);
    }

    /// Checks that no trait takes the method's calls on `receiver` or, with none, on arrays.
    ///
    /// Such a trait would tie with a rival of ours, and rustc would name them both.
    pub fn method(&mut self, question: &Question, receiver: Option<&Route>) {
        let Some(name) = question.route.bare() else { return };
        let span = generated_at(name);
        let private = self.private(span);
        let calls = match receiver.map(|ty| ty.seen_from(self.depth)) {
            Some(ty) => quote_spanned! {span=>
                trait AnUnmarkedTraitTakesThisCall: ::core::marker::Sized { fn #name(self) {} }
                impl AnUnmarkedTraitTakesThisCall for #ty {}
                #private::any::<#ty>().#name();
            },
            // Each call gives an array of unknown type to the next, so the first tie is the last.
            None => quote_spanned! {span=>
                let array = #private::any::<[_; _]>();
                let array = { use #private::rivals::ByValue as _; array.#name() };
                let mut array = { use #private::rivals::ByReference as _; array.#name() };
                let _: [(); 0] = { use #private::rivals::ByMutableReference as _; array.#name() };
            },
        };
        self.check(question, quote_spanned!(span=> let _ = || { #calls };));
    }

    fn check(&mut self, question: &Question, check: TokenStream) {
        self.group(Vec::new(), self.replica(question), 0).checks.extend(check);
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
    fn same_import(
        &mut self,
        outer: Vec<Route>,
        question: &Question,
        name: &Ident,
        expected: &TokenStream,
    ) {
        let copy = usize::MAX - self.count_use(spelling(name));
        let group = self.group(outer, self.replica(question), copy);
        group.imports.extend(quote!(use #expected as #name;));
        group.checks.extend(quote!(use #name as _;));
    }

    /// How often a block has had to import this name before.
    fn count_use(&mut self, name: String) -> usize {
        *self.uses.entry(name).and_modify(|count| *count += 1).or_default()
    }

    fn stamped(&mut self, question: &Question, item: &Entry) {
        let span = Span::mixed_site().located_at(question.route.span());
        let (private, key) = (self.private(span), stamp::key(&item.id));
        let found = question.route.seen_from(self.depth).into_token_stream();
        let check = if item.kind == Kind::Type {
            quote_spanned!(span=> #private::is_stamped::<#found, _, #key>();)
        } else {
            let bits = stamp::number_bits(found.clone(), span);
            quote_spanned!(span=> #private::is_stamped_number::<_, _, #key>(&#found, #bits);)
        };
        self.check(question, check);
    }

    fn second_named(&mut self, question: &Question, Entry { id, kind, .. }: &Entry) {
        let mut route = question.route.seen_from(self.depth);
        let Some((name, module)) = question.route.split_last() else { return };
        let mut inner = self.replica(question);
        if route.bare().is_none() {
            inner = vec![module];
        } else if self.depth == 0 {
            inner.push(Route::keyword("self"));
        } else if question.globs.is_empty() {
            route = from_host(name, self.depth);
        }
        let outer = if route.is_anchored() { Vec::new() } else { self.replica(question) };

        let span = generated_at(name);
        let found = Ident::new(&format!("{}_found", question.id), span);
        let mut real = second_name(id);
        real.set_span(span);
        let private = self.private(span);
        // Where no glob brought the second name, the stamp is all that there is to go by.
        let check = match kind {
            Kind::Function => quote_spanned! {span=>
                #private::Pair(&#found, &#real::<'static>).is_marked();
            },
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
            #private::Pair(&#found, &#real #arguments).is_builtin();
        };
        let check = match builtin.form {
            Form::Value => same_value,
            Form::Type => quote_spanned! {span=>
                #private::is_builtin_type::<#found #arguments, #real #arguments>();
            },
            Form::Float => {
                let message = format!("this `{name}` is not std's, and is not marked `#[gpu]`");
                let [a, b] = [quote!(#found), real].map(|it| stamp::number_bits(it, span));
                quote_spanned!(span=> #same_value #private::is_same_number(#a, #b, #message);)
            }
            Form::Trait if found.bare().is_some() => {
                return self.same_import(Vec::new(), question, name, &real);
            }
            Form::Trait | Form::Alias => return,
        };
        self.check(question, check);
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

/// How a module in the hidden child imports one of the host's names.
fn from_host(name: &Ident, depth: usize) -> Route {
    if is_capitalised(name) {
        return Route::keyword("self").join(name).seen_from(depth);
    }
    Route::keyword("super").join(&ident("probes")).join(&ident(VIEW)).join(name)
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
            tokens.extend(
                quote!(#allow #[allow(late_bound_lifetime_arguments)] const _: () = { #all };),
            );
        }
    }
}

//! Checks, compiled in the user's scope, that each name means to rustc what it means to us.
//!
//! Macros have a namespace of their own, so an unmarked item can shadow a marked one, or a
//! built-in, and leave its macro in sight. Without pins the GPU would then run other code than the
//! host. A type or a number is known by its stamp, and a function by its witness. Only a glob can be
//! shadowed, and a glob also brings an item's hidden second name, so the two names are compared too.
//! Generic items and traits need arguments to be named with, so `confirm` has the last word on them.

use super::entry::{Entry, Kind, ident};
use super::generated::{allow_lints, generated_at, path_at};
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
        let span = generated_at(name.span());
        match (question.topic, answer) {
            (Topic::Path(_), Some(item)) if item.kind.has_stamp() => self.stamped(question, item),
            (Topic::Path(_), Some(item)) => self.second_named(question, item),
            (Topic::Hint, _) => {}
            (Topic::Macro, _) => self.std_macro(question, name),
            (Topic::Derive, _) => {
                let private = self.private(span);
                let host = Route::keyword("self").seen_from(self.depth + 1);
                // Two globs may bring one name only if they bring the same macro by it.
                let both = quote!(pub(super) use {#host::*, #private::derives::*};);
                self.check(question, quote!({ mod both { #both } use both::#name as _; }));
            }
            (Topic::Exists, _) => {
                let route = question.route.seen_from(self.depth);
                self.check(question, quote!(use #route as _;));
            }
            (Topic::Crate, _) => {
                // An import cannot choose between a glob's name and another from further out.
                let real = ident(&question.id);
                let module = quote!(mod #real { pub(super) use ::#name; });
                self.check(question, quote!({ #module { use #real::*; use #name as _; } }));
            }
            (Topic::Constant, _) => self.constant_of_primitive(question, span),
            (Topic::Path(namespace), None) => {
                if let Some(builtin) = Builtin::at(&question.route.text(), namespace) {
                    self.builtin(question, name, &builtin);
                }
            }
            (Topic::Binding, _) => {
                let check = quote_spanned!(span=> match () { #name @ () => #name };);
                self.check(question, check);
            }
            (Topic::NoValue, _) => {
                let copy = usize::MAX - self.count_use(spelling(name));
                let outer = self.host().into_iter().collect();
                let group = self.group(outer, question.globs.clone(), copy);
                group.imports.extend(quote!(use ::core::mem::drop as #name;));
                group.checks.extend(quote!(use #name as _;));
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
            Some(bare) if question.globs.is_empty() => from_host(bare, self.depth),
            _ => owner.seen_from(self.depth),
        };
        let outer = if owner.is_anchored() { Vec::new() } else { self.replica(question) };
        let expected = owner.join(name).into_token_stream();
        self.same_import(outer, question, name, &expected);
    }

    /// Adds items that need all the names and traits of the user's scope.
    pub fn in_scope(&mut self, items: TokenStream) {
        if !items.is_empty() {
            self.group(Vec::new(), self.host().into_iter().collect(), 0).checks.extend(items);
        }
    }

    /// An import cannot choose between std's macro and a `macro_rules!`, or one from a glob.
    fn std_macro(&mut self, question: &Question, name: &Ident) {
        let mut globs = vec![Route::keyword("self")];
        globs.extend(question.globs.iter().cloned());
        // `core` has a `panic!` of its own, which the user may well have imported.
        if name == "panic" {
            globs.clear();
        }
        let copy = usize::MAX - self.count_use(spelling(name));
        let group = self.group(Vec::new(), globs, copy);
        group.imports.extend(quote!(use ::std::#name;));
        // An import would find the attribute of that name too. A call cannot choose either.
        group.checks.extend(match name == "cfg" {
            true => quote!(const _: ::core::primitive::bool = #name!(all());),
            false => quote!(use #name as _;),
        });
    }

    /// The glob that gives a block the user's module, unless it stands there.
    fn host(&self) -> Option<Route> {
        (self.depth > 0).then(|| Route::keyword("self"))
    }

    fn check(&mut self, question: &Question, check: TokenStream) {
        self.group(Vec::new(), self.replica(question), 0).checks.extend(check);
    }

    /// The globs that give a block the question's scope.
    fn replica(&self, question: &Question) -> Vec<Route> {
        self.host().into_iter().chain(question.globs.iter().cloned()).collect()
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
            let bits = stamp::number_bits(found.clone(), item.kind, span);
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

        let span = generated_at(name.span());
        // A type of the constant's name hides its module, and this name is then the whole message.
        let role = if *kind == Kind::Compound {
            "rename_this_constant_as_a_type_or_kernel_has_its_name"
        } else {
            "found"
        };
        let found = Ident::new(&format!("{}_{role}", question.id), span);
        let mut real = second_name(id);
        real.set_span(span);
        let private = self.private(span);
        // Where no glob brought the second name, both imports are of the same item.
        let check = match kind {
            Kind::Function => quote_spanned! {span=>
                #private::Pair(&#found, &#private::put_gpu_on_this_function!(#real::<'static>))
                    .is_marked();
            },
            Kind::Compound => quote_spanned!(span=> { use #found::*; use #real as _; }),
            _ => quote_spanned!(span=> use #real as _;),
        };
        let copy = self.count_use(id.to_owned());
        let group = self.group(outer, inner, copy);
        group.imports.extend(quote!(use {#route as #found, #route as #real};));
        group.checks.extend(check);
    }

    fn builtin(&mut self, question: &Question, name: &Ident, builtin: &Builtin) {
        let span = generated_at(name.span());
        let (private, found) = (self.private(span), question.route.seen_from(self.depth));
        let (real, arguments) = (builtin.path(self.root), builtin.arguments(self.root));
        let same_value = quote_spanned! {span=>
            #private::Pair(&#found, &#real #arguments).is_builtin();
        };
        let same_variant = |pattern, value| {
            let message = format!("this `{name}` is not std's; import that under its own name");
            quote_spanned! {span=>
                #private::is_same_number((if let #pattern = #value { 1 } else { 0 }, 0), (1, 0), #message);
            }
        };
        let check = match builtin.form {
            Form::Value if builtin.is_unit_variant() => {
                let same_variant = same_variant(quote!(#real #arguments), quote!(#found));
                quote!(#same_value #same_variant)
            }
            Form::Variant => {
                let fields = (!builtin.is_unit_variant()).then(|| quote!((0)));
                same_variant(quote_spanned!(span=> #found { .. }), quote!(#real #arguments #fields))
            }
            Form::Value => same_value,
            Form::Type => quote_spanned! {span=>
                #private::is_builtin_type::<#found #arguments, #real #arguments>();
            },
            Form::Float => {
                let message = format!("this `{name}` is not std's, and is not marked `#[gpu]`");
                let [a, b] =
                    [quote!(#found), real].map(|it| stamp::number_bits(it, Kind::Number, span));
                quote_spanned!(span=> #same_value #private::is_same_number(#a, #b, #message);)
            }
            Form::Trait => return self.builtin_trait(question, name, &real),
            Form::Alias => return,
        };
        self.check(question, check);
    }

    /// A module may have the name of a primitive type, and rustc then looks there first.
    fn constant_of_primitive(&mut self, question: &Question, span: Span) {
        let (private, found) = (self.private(span), &question.route);
        let real = match found.segments.len() {
            2 => quote!(::core::primitive::#found),
            _ => quote!(::core::#found),
        };
        let message = format!("this `{}` is not std's, and is not marked `#[gpu]`", found.text());
        let [a, b] =
            [quote!(#found), real.clone()].map(|it| stamp::number_bits(it, Kind::Number, span));
        let check = quote_spanned! {span=>
            #private::Pair(&#found, &#real).is_builtin();
            #private::is_same_number(#a, #b, #message);
        };
        self.check(question, check);
    }

    /// A trait cannot be compared as a type can, so an import has to choose between the two.
    fn builtin_trait(&mut self, question: &Question, name: &Ident, real: &TokenStream) {
        let Some((_, module)) = question.route.split_last() else { return };
        if question.route.bare().is_some() {
            return self.same_import(Vec::new(), question, name, real);
        }
        let outer = if module.is_anchored() { Vec::new() } else { self.replica(question) };
        let copy = usize::MAX - self.count_use(spelling(name));
        // The innermost scope that has the name is the module's glob, and the next is the real one.
        let group = self.group(outer, vec![module], copy);
        group.imports.extend(quote!(use #real as #name;));
        group.checks.extend(quote!(use #name as _;));
    }

    fn private(&self, span: Span) -> TokenStream {
        let root = path_at(self.root, span);
        quote_spanned!(span=> #root::__private)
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

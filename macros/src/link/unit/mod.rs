//! Takes one marked item or module apart into entries, and the questions that they leave open.
//!
//! Items nested in modules and function bodies become entries of their own, so that a kernel
//! receives only what it reaches.

mod paths;

use super::bodies::Bodies;
use super::confirm::source_to_copy;
use super::derives::derives_in_doubt;
use super::entry::{COMMON, Entries, Entry, Kind, ident};
use super::parcel::Parcel;
use super::program::{self, Row};
use super::question::{Question, Topic};
use super::stamp::{self, describe};
use super::{hints, impls};
use kernelgraph_compiler::program::names::Walker;
use kernelgraph_compiler::program::route::{Route, is_capitalised, spelling};
use kernelgraph_compiler::program::scopes::{Meaning, Outside, ScopeKind, Scopes, Target};
use kernelgraph_compiler::program::{Namespace, namespaces, signature};
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::visit_mut::VisitMut;
use syn::{Item, Visibility};

/// Gives the name of the binding struct, if the function is a `#[kernel]`.
pub type BindingName = fn(&syn::ItemFn) -> Option<Ident>;

pub struct Unit {
    pub entries: Entries,
    /// The marked module and those within it, parents first; or the scope around a single item.
    pub hosts: Vec<Host>,
    /// Where its scopes stand, for its review.
    pub places: TokenStream,
    /// The names of the methods that it calls, and `abs` for a path such as `f32::abs`, with spaces
    /// between them.
    pub members: String,
}

#[derive(Default)]
pub struct Host {
    pub questions: Vec<Question>,
    pub exports: Vec<Export>,
    /// Those of its items that claims use.
    pub stamps: TokenStream,
}

/// An item that others can ask for.
pub struct Export {
    pub id: String,
    pub name: Ident,
    pub visibility: Visibility,
    pub kind: Kind,
    pub stamp: Option<TokenStream>,
}

/// An item whose entry is under construction.
struct Draft {
    id: String,
    kind: Kind,
    /// Taken out while it is walked.
    syntax: Option<Item>,
    is_const: bool,
    scope: usize,
    needs: BTreeSet<String>,
    variants: Vec<String>,
    is_stamped: bool,
    rows: Vec<Row>,
}

struct Builder<'a> {
    parcel: &'a Parcel,
    binding_name: BindingName,
    scopes: Scopes,
    hosts: Vec<Host>,
    drafts: Vec<Draft>,
    /// What a method call in any of the items might need: traits, and impls of outside types.
    common: BTreeSet<String>,
    /// Imports that may bring a trait into scope, yet to be followed.
    imports: Vec<(usize, Route)>,
    question_ids: HashMap<(usize, Topic, String), String>,
    /// The draft that is being walked, and the blocks with items that the walk is in.
    current: usize,
    blocks: Vec<usize>,
    seen: HashSet<(usize, Namespace, String)>,
    /// The trait, if that draft is an impl of one.
    implemented: Option<Route>,
    bodies: Bodies,
    places: TokenStream,
    members: BTreeSet<String>,
    /// Those of the impls that none of the unit's items brings along.
    headers: Vec<Entry>,
    /// Where it calls methods, which tells what files to look for traits in.
    method_spans: Vec<Span>,
}

pub fn analyse(parcel: &Parcel, binding_name: BindingName) -> Unit {
    let mut builder = Builder {
        parcel,
        binding_name,
        scopes: Scopes::default(),
        hosts: vec![Host::default()],
        drafts: Vec::new(),
        common: BTreeSet::new(),
        imports: Vec::new(),
        question_ids: HashMap::new(),
        current: 0,
        blocks: Vec::new(),
        seen: HashSet::new(),
        implemented: None,
        bodies: Bodies::default(),
        places: TokenStream::new(),
        members: BTreeSet::new(),
        headers: Vec::new(),
        method_spans: Vec::new(),
    };
    let root = builder.scopes.open(ScopeKind::Host(0), None);
    match parcel.expanded.as_ref().unwrap_or(&parcel.item).clone() {
        Item::Mod(module) => {
            builder.scopes.name_root(module.ident);
            builder.declare_all(root, module.content.unwrap_or_default().1);
        }
        item => builder.declare_item(root, item),
    }
    let traits = builder.follow_imports();
    builder.common.extend(traits);
    while builder.current < builder.drafts.len() {
        builder.walk_current();
        builder.current += 1;
    }
    for path in builder.scopes.own_paths.take() {
        let route = path.join(&ident(&child_name(&parcel.unit, 0)));
        builder.ask(Topic::Exists, Outside { host: 0, globs: Vec::new(), route });
    }
    // Nothing waits for a kernel, so a guess cannot make it part of a cycle.
    if let Item::Fn(function) = &parcel.item
        && signature::is_kernel(function)
    {
        let spans = builder.hosts[0].questions.iter().map(|question| question.route.span());
        let spans = spans.chain(builder.method_spans.drain(..)).chain([function.sig.ident.span()]);
        for name in hints::names_near(spans) {
            builder.ask(Topic::Hint, Outside::bare(0, &name));
        }
    }
    builder.finish()
}

/// The name of the hidden module that a host gains.
pub fn child_name(unit: &str, host: usize) -> String {
    format!("{unit}_link{host}")
}

impl Builder<'_> {
    fn declare_all(&mut self, scope: usize, items: Vec<Item>) {
        items.into_iter().for_each(|item| self.declare(scope, item));
    }

    fn declare(&mut self, scope: usize, item: Item) {
        match item {
            Item::Use(import) => {
                let routes = self.scopes.declare_use(scope, &import).into_iter();
                self.imports.extend(routes.filter(may_be_trait).map(|route| (scope, route)));
            }
            Item::Mod(syn::ItemMod { ident, vis, content: Some((_, items)), .. }) => {
                let mut kind = ScopeKind::Module;
                if let ScopeKind::Host(_) = self.scopes.kind(scope) {
                    kind = ScopeKind::Host(self.hosts.len());
                    self.hosts.push(Host::default());
                }
                let module = self.scopes.open(kind, Some(scope));
                if kind == ScopeKind::Module {
                    self.bodies.seal(module, &items);
                }
                self.scopes.declare(scope, Some(&ident), &vis, Meaning::Module(module));
                self.declare_all(module, items);
            }
            Item::Fn(function) if let Some(binding) = (self.binding_name)(&function) => {
                let names = [(&function.sig.ident, Namespace::Value), (&binding, Namespace::Type)];
                for (name, namespace) in names {
                    let meaning = Meaning::HostOnly(namespace);
                    self.scopes.declare(scope, Some(name), &function.vis, meaning);
                }
            }
            Item::Fn(function) if function.attrs.iter().any(|it| it.path().is_ident("test")) => {}
            Item::Const(constant) if constant.ident == "_" => {}
            Item::Impl(_) => self.declare_item(scope, item),
            _ if describe(&item).is_some() => self.declare_item(scope, item),
            _ => {}
        }
    }

    fn declare_item(&mut self, scope: usize, item: Item) {
        let index = self.drafts.len();
        let mut id = format!("{}_{index}", self.parcel.unit);
        let mut kind = Kind::OtherItem;
        if let Some((name, visibility, its_kind)) = describe(&item) {
            id.push('_');
            id.extend(spelling(name).chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_'));
            kind = its_kind;
            let meaning = Meaning::Item(index, namespaces(&item));
            self.scopes.declare(scope, Some(name), visibility, meaning);
            if let ScopeKind::Host(host) = self.scopes.kind(scope) {
                let stamp = stamp::for_name(&self.parcel.root, &id, &item);
                let (id, name, visibility) = (id.clone(), name.clone(), visibility.clone());
                self.hosts[host].exports.push(Export { id, name, visibility, kind, stamp });
            }
        }
        let mut is_stamped = false;
        if let ScopeKind::Host(host) = self.scopes.kind(scope) {
            let stamps = stamp::for_claims(&self.parcel.root, &id, &item);
            is_stamped = stamps.is_some();
            self.hosts[host].stamps.extend(stamps);
        }
        for name in derives_in_doubt(&item) {
            self.ask(Topic::Derive, Outside::bare(self.scopes.host_of(scope), &name));
        }
        let mut variants = Vec::new();
        match &item {
            Item::Enum(it) => {
                variants.extend(it.variants.iter().map(|variant| spelling(&variant.ident)));
                self.scopes.declare_variants(index, variants.iter().cloned());
            }
            Item::Trait(_) => {
                self.common.insert(id.clone());
            }
            _ => {}
        }
        let (is_const, syntax) = (matches!(item, Item::Const(_)), Some(item));
        let (needs, rows) = Default::default();
        self.drafts.push(Draft {
            id,
            kind,
            syntax,
            is_const,
            scope,
            needs,
            variants,
            is_stamped,
            rows,
        });
    }

    /// The ids of what the newly declared imports bring.
    fn follow_imports(&mut self) -> Vec<String> {
        let imports = std::mem::take(&mut self.imports);
        let rows = imports.iter().filter_map(|(at, route)| self.row(*at, route, Namespace::Type));
        rows.flat_map(|row| row.candidates).map(|candidate| candidate.id).collect()
    }

    fn walk_current(&mut self) {
        let Some(mut item) = self.drafts[self.current].syntax.take() else { return };
        self.seen.clear();
        self.implemented = None;
        if let Item::Impl(block) = &item {
            self.implemented = block.trait_.as_ref().map(|(path, _)| Route::of(path, usize::MAX));
            self.attach_impl(block);
        }
        self.note_place(Some(&item));
        Walker::new(self).visit_item_mut(&mut item);
        self.drafts[self.current].syntax = Some(item);
    }

    /// Makes the impl travel with each of the unit's items that its header names.
    fn attach_impl(&mut self, block: &syn::ItemImpl) {
        struct Paths(Vec<Route>);
        impl syn::visit::Visit<'_> for Paths {
            // An array's length names no type, and may have variables of its own.
            fn visit_expr(&mut self, _: &syn::Expr) {}

            fn visit_path(&mut self, path: &syn::Path) {
                self.0.push(Route::of(path, usize::MAX));
                syn::visit::visit_path(self, path);
            }
        }
        let mut paths = Paths(Vec::new());
        syn::visit::visit_type(&mut paths, &block.self_ty);
        let in_type = paths.0.len();
        if let Some((path, _)) = &block.trait_ {
            syn::visit::Visit::visit_path(&mut paths, path);
        }

        let Draft { id, scope, .. } = &self.drafts[self.current];
        let (id, scope) = (id.clone(), *scope);
        let mut is_attached = false;
        for route in &paths.0 {
            let resolved = self.scopes.resolve(scope, route, Namespace::Type);
            if let Some(Target::Item(owner, _)) = resolved.map(|it| it.target) {
                // The users of a type need not name an alias of it.
                is_attached |= !matches!(self.drafts[owner].syntax, Some(Item::Type(_)));
                self.drafts[owner].needs.insert(id.clone());
            }
        }
        if is_attached {
            return;
        }
        if let ScopeKind::Host(_) = self.scopes.kind(scope) {
            let (in_type, in_trait) = paths.0.split_at(in_type);
            let [in_type, in_trait] = [in_type, in_trait].map(|routes| {
                let rows = routes.iter().filter(|it| !is_parameter(it, &block.generics));
                let rows = rows.filter_map(|route| self.row(scope, route, Namespace::Type));
                rows.flat_map(|row| row.candidates).map(|candidate| candidate.id).collect()
            });
            self.headers.push(impls::header(&id, in_type, in_trait));
        }
        self.common.insert(id);
    }

    fn scope(&self) -> usize {
        self.blocks.last().copied().unwrap_or(self.drafts[self.current].scope)
    }

    /// The name under which the program finds the innermost scope's rows.
    fn scope_name(&self) -> String {
        let id = &self.drafts[self.current].id;
        self.blocks.last().map_or_else(|| id.clone(), |block| format!("{id}_block{block}"))
    }

    /// Tells the review where the innermost scope stands, unless that is the first host.
    ///
    /// There is an `item` if that is the scope around it.
    fn note_place(&mut self, item: Option<&Item>) {
        let scope = self.scope();
        let mut place = self.bodies.place(scope, self.scopes.host_of(scope));
        if let (Some(Item::Fn(function)), true) = (item, place.has_local_types) {
            place.has_local_types = self.bodies.may_be_named_by(&function.sig);
        }
        // Our expansion of a macro keeps its hygiene in a way that rustc does not read.
        if let (ScopeKind::Host(_), None) = (self.scopes.kind(scope), &self.parcel.expanded) {
            place.source = item.and_then(source_to_copy).unwrap_or_default();
        }
        // Within its impl a trait is in scope, imported or not.
        if let Some(path) = &self.implemented
            && path.bare().is_none()
            && !self.bodies.place(self.drafts[self.current].scope, 0).has_local_types
        {
            place.imports.push(quote::quote!(use #path as _;));
        }
        if !place.is_plain() {
            self.places.extend(place.write(&self.scope_name()));
        }
    }

    fn finish(self) -> Unit {
        let common = format!("{}{COMMON}", self.parcel.unit);
        let mut entries = Entries::default();
        for Draft { id, kind, syntax, mut needs, variants, is_stamped, scope, rows, .. } in
            self.drafts
        {
            needs.extend((!self.common.is_empty()).then(|| common.clone()));
            let body = program::entry_body(&rows, syntax.as_ref());
            entries.insert(Entry {
                variants,
                is_stamped,
                is_exported: matches!(self.scopes.kind(scope), ScopeKind::Host(_)),
                ..Entry::new(id, kind, needs.into_iter().collect(), body)
            });
        }
        if !self.common.is_empty() {
            entries.insert(Entry::alias(common, self.common.into_iter().collect()));
        }
        if !self.headers.is_empty() {
            let ids = self.headers.iter().map(|header| header.id.clone()).collect();
            entries.insert(Entry::alias(impls::bundle_id(&self.parcel.unit), ids));
            self.headers.into_iter().for_each(|header| entries.insert(header));
            impls::expect(&self.parcel.unit);
        }
        let members = Vec::from_iter(self.members).join(" ");
        Unit { entries, hosts: self.hosts, places: self.places, members }
    }
}

fn is_parameter(route: &Route, generics: &syn::Generics) -> bool {
    let names = generics.type_params().map(|it| &it.ident);
    let mut names = names.chain(generics.const_params().map(|it| &it.ident));
    route.starts_with(&["Self"]) || names.any(|name| route.segments.first() == Some(name))
}

/// By Rust's conventions for names.
fn may_be_trait(route: &Route) -> bool {
    let is_camel_case =
        |name: &Ident| is_capitalised(name) && name.to_string().contains(char::is_lowercase);
    route.segments.last().is_some_and(is_camel_case)
}

//! What linking hands to the front end: items, and what each path in them refers to.
//!
//! Every `#[cfg]` is already evaluated, and resolution needs no further word from rustc.

use super::entry::{Entry, Kind};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use syn::ext::IdentExt;

/// Marks a kernel on its way. Its expressions are linked as if they stood in the body.
pub const WORKGROUP_ATTRIBUTE: &str = "workgroup";

/// Indexes [`Program::items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(pub u32);

/// A module, or a block that declares items or imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
}

pub struct Item {
    /// A `fn`, `const`, `static`, `struct`, `enum`, `union`, `type`, `trait` or `impl`.
    pub syntax: syn::Item,
    /// Where the paths in its signature resolve.
    pub scope: ScopeId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// A marked item, and the segments left over after it: `["new"]` for `Point::new`, and
    /// `["Add"]` for a plain `Add` that `use Op::*` brought in.
    Item(ItemId, Vec<String>),
    /// No marked item: the path as written, with the imports that linking can see expanded. The
    /// front end looks for a built-in in it.
    Unmarked(Vec<String>),
}

pub struct Program {
    /// The linked items, those of function bodies too. The first is the one that asked for them.
    pub items: Vec<Item>,
    scopes: HashMap<String, ScopeId>,
    /// By the leading segments of a path, with `::` between them.
    paths: HashMap<(ScopeId, Namespace, String), Resolution>,
}

impl Program {
    /// `segments` carry no `r#`; a leading `::` is an empty first one. The caller has already
    /// ruled out locals, generic parameters and `Self`.
    pub fn resolve(&self, scope: ScopeId, segments: &[String], namespace: Namespace) -> Resolution {
        for len in 1..=segments.len() {
            let (known, rest) = segments.split_at(len);
            let namespace = if rest.is_empty() { namespace } else { Namespace::Type };
            if let Some(found) = self.paths.get(&(scope, namespace, known.join("::"))) {
                let mut found = found.clone();
                let (Resolution::Item(_, tail) | Resolution::Unmarked(tail)) = &mut found;
                tail.extend_from_slice(rest);
                return found;
            }
        }
        Resolution::Unmarked(segments.to_vec())
    }

    /// The scope inside `block`, which is part of [`Self::items`] and stands in `outer`.
    pub fn scope_of(&self, outer: ScopeId, block: &syn::Block) -> ScopeId {
        if let Some(syn::Stmt::Item(syn::Item::Use(marker))) = block.stmts.first()
            && let syn::UseTree::Name(name) = &marker.tree
            && let Some(&scope) = self.scopes.get(&name.ident.to_string())
        {
            return scope;
        }
        outer
    }

    /// Opens the entries. Whatever they need and lack is unmarked.
    pub(super) fn open(entries: &[&Entry]) -> syn::Result<Self> {
        let mut program = Self { items: Vec::new(), scopes: HashMap::new(), paths: HashMap::new() };
        let mut ids = HashMap::new();
        let mut tables = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind.is_item()) {
            let read = |input: syn::parse::ParseStream| Ok((input.parse()?, input.parse()?));
            let (table, syntax): (syn::LitStr, _) =
                syn::parse::Parser::parse2(read, entry.body.stream())?;
            ids.insert(&entry.id, ItemId(program.items.len() as u32));
            let scope = program.scope_named(&entry.id);
            program.items.push(Item { syntax, scope });
            tables.push(table.value());
        }
        for answer in entries.iter().filter(|entry| entry.kind == Kind::Alias) {
            if let Some(&item) = answer.needs.first().and_then(|id| ids.get(id)) {
                ids.insert(&answer.id, item);
            }
        }
        for row in tables.iter().flat_map(|table| table.lines()).filter_map(Row::read) {
            let resolution = program.choose(&row, &ids);
            let scope = program.scope_named(&row.scope);
            program.paths.insert((scope, row.namespace, row.written), resolution);
        }
        Ok(program)
    }

    fn scope_named(&mut self, name: &str) -> ScopeId {
        let next = ScopeId(self.scopes.len() as u32);
        *self.scopes.entry(name.to_owned()).or_insert(next)
    }

    /// The first candidate that is marked and fits the way in which the path is used.
    fn choose(&self, row: &Row, ids: &HashMap<&String, ItemId>) -> Resolution {
        let marked = row.candidates.iter().find_map(|Candidate { id, variant }| {
            let item = *ids.get(id)?;
            let fits = match (&self.items[item.0 as usize].syntax, variant) {
                (syn::Item::Enum(it), Some(name)) => {
                    it.variants.iter().any(|variant| variant.ident.unraw() == name)
                }
                // A generic kernel answers to the name of its struct.
                (syn::Item::Fn(it), None) if is_kernel(it) => row.namespace == Namespace::Type,
                (syntax, None) => namespaces(syntax).contains(&row.namespace),
                _ => false,
            };
            fits.then(|| Resolution::Item(item, variant.iter().cloned().collect()))
        });
        let segments = || row.unmarked.split("::").map(str::to_owned).collect();
        marked.unwrap_or_else(|| Resolution::Unmarked(segments()))
    }
}

pub(super) fn is_kernel(function: &syn::ItemFn) -> bool {
    function.attrs.iter().any(|attribute| attribute.path().is_ident(WORKGROUP_ATTRIBUTE))
}

/// Where the item has its name.
pub(super) fn namespaces(item: &syn::Item) -> &'static [Namespace] {
    match item {
        syn::Item::Fn(_) | syn::Item::Const(_) | syn::Item::Static(_) => &[Namespace::Value],
        syn::Item::Struct(it) if !matches!(it.fields, syn::Fields::Named(_)) => {
            &[Namespace::Type, Namespace::Value]
        }
        _ => &[Namespace::Type],
    }
}

/// What the leading segments of a path may mean in one scope.
pub(super) struct Row {
    pub scope: String,
    pub namespace: Namespace,
    pub written: String,
    pub candidates: Vec<Candidate>,
    /// The path with its imports expanded, in case that no candidate is marked.
    pub unmarked: String,
}

pub(super) struct Candidate {
    /// Of an item, or of the answer to a question.
    pub id: String,
    pub variant: Option<String>,
}

impl Row {
    pub fn new(namespace: Namespace, written: String) -> Self {
        let unmarked = written.clone();
        Self { scope: String::new(), namespace, written, candidates: Vec::new(), unmarked }
    }

    fn write(&self, table: &mut String) {
        let namespace = if self.namespace == Namespace::Type { "T" } else { "V" };
        table.extend([&self.scope, " ", namespace, " ", &self.written, " ", &self.unmarked]);
        for Candidate { id, variant } in &self.candidates {
            table.extend([" ", id, ".", variant.as_deref().unwrap_or_default()]);
        }
        table.push('\n');
    }

    fn read(line: &str) -> Option<Self> {
        let mut words = line.split(' ');
        let scope = words.next()?.to_owned();
        let namespace = if words.next()? == "T" { Namespace::Type } else { Namespace::Value };
        let (written, unmarked) = (words.next()?.to_owned(), words.next()?.to_owned());
        let candidates = words.filter_map(|word| word.split_once('.')).map(|(id, variant)| {
            Candidate { id: id.to_owned(), variant: (!variant.is_empty()).then(|| variant.into()) }
        });
        Some(Self { scope, namespace, written, candidates: candidates.collect(), unmarked })
    }
}

/// The body of an item's entry.
pub(super) fn entry_body(rows: &[Row], item: Option<&syn::Item>) -> TokenStream {
    let mut table = String::new();
    rows.iter().for_each(|row| row.write(&mut table));
    quote!(#table #item)
}

/// The first statement of a block whose items have become entries of their own.
pub(super) fn block_marker(scope: &Ident) -> syn::Stmt {
    syn::Stmt::Item(syn::Item::Verbatim(quote!(use #scope;)))
}

/// One instance of a kernel to compile.
pub struct Request {
    /// The function, without the attributes of its parameters.
    pub function: ItemId,
    /// One for each parameter.
    pub roles: Vec<Role>,
    /// Up to three sides, each a constant expression or the name of a `#[spec]` parameter. They
    /// resolve in the function's scope. None at all asks for the default.
    pub workgroup: Vec<syn::Expr>,
    /// The type and const arguments of a generic kernel.
    pub arguments: Vec<syn::GenericArgument>,
    /// Where `arguments` resolve.
    pub arguments_scope: ScopeId,
    /// Whether `debug_assert!` is in force.
    pub debug_assertions: bool,
    /// Where to report what belongs to no token.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Each,
    Shared,
    Spec,
}

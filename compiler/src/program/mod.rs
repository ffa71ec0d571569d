//! The compiler's input: items, and what each path in them refers to.
//!
//! Every `#[cfg]` is already evaluated, and resolution needs no further word from rustc.

pub mod builtins;
mod captures;
pub mod claims;
pub mod literal_macros;
mod locals;
pub mod macros;
pub mod names;
pub mod nesting;
pub mod route;
pub mod scopes;
pub mod signature;
#[cfg(any(test, feature = "inspect"))]
pub mod source;

use proc_macro2::{Ident, Span};
use std::collections::HashMap;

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

/// Where an unmarked item is defined, which decides what its user can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    ThisCrate,
    AnotherCrate,
    Unknown,
}

#[derive(Default)]
pub struct Program {
    /// The linked items, those of function bodies too. The first is the one that asked for them.
    pub items: Vec<Item>,
    /// One for each item, or none at all if there is no rustc to confirm anything.
    pub origins: Vec<claims::Origin>,
    /// Guesses it from the first segment of a path, and where that stands.
    pub provenance: Option<fn(&str, Span) -> Provenance>,
    scopes: HashMap<String, ScopeId>,
    /// By the leading segments of a path, with `::` between them.
    paths: HashMap<(ScopeId, Namespace, String), Resolution>,
}

impl Program {
    pub fn origin(&self, item: ItemId) -> Option<&claims::Origin> {
        self.origins.get(item.0 as usize)
    }

    /// Of the unmarked item at the end of `path`, which stands at `span`.
    pub fn provenance_of(&self, path: &[String], span: Span) -> Provenance {
        let first = path.iter().find(|segment| !segment.is_empty());
        self.provenance.zip(first).map_or(Provenance::Unknown, |(guess, first)| guess(first, span))
    }

    /// `segments` carry no `r#`; a leading `::` is an empty first one. The caller has already
    /// ruled out locals, generic parameters and `Self`.
    pub fn resolve(&self, scope: ScopeId, segments: &[String], namespace: Namespace) -> Resolution {
        self.lookup(scope, segments, namespace)
            .unwrap_or_else(|| Resolution::Unmarked(segments.to_vec()))
    }

    /// The same, but `None` unless linking has followed the path in this scope.
    pub fn lookup(
        &self,
        scope: ScopeId,
        segments: &[String],
        namespace: Namespace,
    ) -> Option<Resolution> {
        for len in 1..=segments.len() {
            let (known, rest) = segments.split_at(len);
            let namespace = if rest.is_empty() { namespace } else { Namespace::Type };
            if let Some(found) = self.paths.get(&(scope, namespace, known.join("::"))) {
                let mut found = found.clone();
                let (Resolution::Item(_, tail) | Resolution::Unmarked(tail)) = &mut found;
                tail.extend_from_slice(rest);
                return Some(found);
            }
        }
        None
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

    /// The scope of this name, which is new if nothing has named it yet.
    pub fn scope_named(&mut self, name: &str) -> ScopeId {
        let next = ScopeId(self.scopes.len() as u32);
        *self.scopes.entry(name.to_owned()).or_insert(next)
    }

    /// Records what the leading segments of a path, with `::` between them, mean in `scope`.
    pub fn define(&mut self, scope: ScopeId, namespace: Namespace, path: String, to: Resolution) {
        self.paths.insert((scope, namespace, path), to);
    }
}

/// Where the item has its name.
pub fn namespaces(item: &syn::Item) -> &'static [Namespace] {
    match item {
        syn::Item::Fn(_) | syn::Item::Const(_) | syn::Item::Static(_) => &[Namespace::Value],
        syn::Item::Struct(it) if !matches!(it.fields, syn::Fields::Named(_)) => {
            &[Namespace::Type, Namespace::Value]
        }
        _ => &[Namespace::Type],
    }
}

/// The first statement of a block whose items have become entries of their own.
pub fn block_marker(scope: &Ident) -> syn::Stmt {
    syn::parse_quote!(use #scope;)
}

/// One instance of a kernel to compile.
pub struct Request {
    /// The function, without the attributes of its parameters.
    pub function: ItemId,
    /// One for each parameter.
    pub roles: Vec<Role>,
    /// For each parameter, the name in its `#[shared(len = name)]`.
    pub shared_lens: Vec<Option<Ident>>,
    /// Up to three sides, each a constant expression or the name of a `#[spec]` parameter. They
    /// resolve in the function's scope. None at all asks for the default.
    pub workgroup: Vec<syn::Expr>,
    /// If it has `grad`: how many passes of a loop its reverse kernel can store.
    pub stored_passes: Option<u32>,
    /// The type and const arguments of a generic kernel.
    pub arguments: Vec<syn::GenericArgument>,
    /// Where `arguments` resolve.
    pub arguments_scope: ScopeId,
    /// Whether `debug_assert!` and the checks for other panics are in force.
    pub debug_assertions: bool,
    /// Whether the shader has those checks too, or only the twin.
    pub checks_shader: bool,
    /// Whether naga checks the shader now, rather than only when it runs.
    pub validates: bool,
    /// Where to report what belongs to no token.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Each,
    Shared,
    Spec,
    /// `#[__hook]`, which only `algo` writes: a plain slice whose accesses maps may be fused into.
    Hook,
    /// `#[__unordered]`, likewise: a buffer whose uses are right in any order. No barrier orders
    /// them, which spares each a wait for buffer memory.
    Unordered,
    /// `#[__scratch]`, likewise: shared memory of which the kernel uses only what it has stored. A
    /// GPU does not zero it, though the compiler could not prove that idle.
    Scratch,
}

impl Role {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Shared | Self::Scratch)
    }
}

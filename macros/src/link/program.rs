//! What linking hands to the front end: items, and what each path in them refers to.
//!
//! Every `#[cfg]` is already evaluated, and resolution needs no further word from rustc.

use proc_macro2::Span;

/// Indexes [`Program::items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(pub u32);

/// A module, or a block that declares items or imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// All linked items, those of `#[gpu]` modules and of function bodies too, used or not.
    pub items: Vec<Item>,
}

impl Program {
    /// `segments` carry no `r#`; a leading `::` is an empty first one. The caller has already
    /// ruled out locals, generic parameters and `Self`.
    pub fn resolve(
        &self,
        _scope: ScopeId,
        segments: &[String],
        _namespace: Namespace,
    ) -> Resolution {
        Resolution::Unmarked(segments.to_vec())
    }

    /// The scope inside `block`, which is part of [`Self::items`] and stands in `outer`.
    pub fn scope_of(&self, outer: ScopeId, _block: &syn::Block) -> ScopeId {
        outer
    }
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

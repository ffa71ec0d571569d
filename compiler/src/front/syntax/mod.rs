//! Turns `syn`'s trees into [`ast`](super::ast), resolving names on the way.
//!
//! Conversion never fails: what a kernel cannot hold becomes a `Refused` node with its explanation.

mod control;
mod derive;
mod exprs;
mod format;
mod items;
mod macros;
mod names;
mod patterns;
mod types;

pub use derive::tuple_impls;
pub use names::LibraryNames;

use super::ast::*;
use crate::program::{ItemId, Program, ScopeId};
use std::rc::Rc;
use syn::ext::IdentExt;

/// The user's program and a scope in it.
#[derive(Clone, Copy)]
pub struct UserScope<'a> {
    pub program: &'a Program,
    pub scope: ScopeId,
    pub debug_assertions: bool,
}

pub struct Converter<'a> {
    library: &'a LibraryNames,
    /// `None` while reading the library.
    user: Option<UserScope<'a>>,
    /// The user's item that is being read, and the paths in it to those of other modules.
    item: Option<ItemId>,
    mentions: Vec<Mention>,
    generics: Vec<Name>,
    self_type: Option<Type>,
    /// The associated types of the `impl` being read.
    own_types: Vec<(Name, Type)>,
    /// Collects the parameters that `impl Trait` arguments stand for.
    anonymous: Option<Generics>,
    /// It is reading one of the user's items, and is outside its bodies and patterns.
    in_signature: bool,
    body: Body,
    depth: usize,
}

/// What is known of the function being read.
#[derive(Default)]
struct Body {
    variables: Vec<Variable>,
    /// Innermost last.
    visible: Vec<Visible>,
    loops: Vec<control::Enclosing>,
    returns_to: TargetId,
    /// Every use of a variable so far, for closures.
    uses: Vec<VariableId>,
    node_count: usize,
    scopes: Vec<ScopeId>,
    last_target: TargetId,
}

struct Visible {
    variable: VariableId,
    hygiene: Hygiene,
}

/// Tells apart two identifiers of one spelling that come from different `macro_rules!` expansions.
type Hygiene = Option<u32>;

pub fn name_of(ident: &syn::Ident) -> Name {
    ident.unraw().to_string().into()
}

fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name_of(ident),
        syn::Member::Unnamed(index) => index.index.to_string().into(),
    }
}

impl<'a> Converter<'a> {
    pub fn new(library: &'a LibraryNames, user: Option<UserScope<'a>>) -> Self {
        Self {
            library,
            user,
            item: None,
            mentions: Vec::new(),
            generics: Vec::new(),
            self_type: None,
            own_types: Vec::new(),
            anonymous: None,
            in_signature: false,
            body: Body::default(),
            depth: 0,
        }
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        self.user.map(|_| span)
    }

    fn node(&mut self) -> NodeId {
        self.body.scopes.extend(self.user.map(|user| user.scope));
        self.body.node_count += 1;
        self.body.node_count - 1
    }

    fn target(&mut self) -> TargetId {
        self.body.last_target += 1;
        self.body.last_target
    }

    fn make(&mut self, span: Span, kind: ExprKind) -> Expr {
        Expr { id: self.node(), span, kind }
    }

    fn boxed(&mut self, span: Span, kind: ExprKind) -> Box<Expr> {
        Box::new(self.make(span, kind))
    }

    fn make_pattern(&mut self, span: Span, kind: PatKind) -> Pat {
        Pat { id: self.node(), span, kind }
    }

    /// A variable that no name reaches, and the pattern that binds it.
    fn temporary(&mut self, span: Span) -> (VariableId, Pat) {
        let variable = self.body.variables.len();
        self.body.variables.push(Variable { name: "".into(), mutable: false });
        (variable, self.make_pattern(span, PatKind::Bind { variable, by_ref: None, and: None }))
    }

    /// Stable Rust shows a span's syntax context only in its `Debug` text, as `#7 bytes(..)`. Should
    /// that change, variables are told apart by spelling alone.
    fn hygiene(&self, span: proc_macro2::Span) -> Hygiene {
        self.user?;
        format!("{span:?}").strip_prefix('#')?.split(' ').next()?.parse().ok()
    }

    fn declare(&mut self, name: Name, span: proc_macro2::Span, mutable: bool) -> VariableId {
        let variable = self.body.variables.len();
        self.body.variables.push(Variable { name, mutable });
        self.body.visible.push(Visible { variable, hygiene: self.hygiene(span) });
        variable
    }

    fn variable(&mut self, name: &str, span: proc_macro2::Span) -> Option<VariableId> {
        let Body { visible, variables, .. } = &self.body;
        let mut spelt_so = visible.iter().rev().filter(|it| *variables[it.variable].name == *name);
        let innermost = spelt_so.next()?;
        let hygiene = self.hygiene(span);
        let exact = std::iter::once(innermost).chain(spelt_so).find(|it| it.hygiene == hygiene);
        let variable = exact.unwrap_or(innermost).variable;
        self.body.uses.push(variable);
        Some(variable)
    }

    /// Variables declared by `convert` go out of scope after it.
    fn scoped<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.body.visible.len();
        let converted = convert(self);
        self.body.visible.truncate(visible);
        converted
    }
}

fn make_type(span: Span, kind: TypeKind) -> Type {
    Type { kind: Rc::new(kind), span }
}

fn let_statement(pattern: Pat, value: Expr) -> Stmt {
    Stmt::Let(Box::new(Let { pattern, ty: None, value: Some(value), otherwise: None }))
}

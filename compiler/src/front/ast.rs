//! The small language that the rest of the front end reads.
//!
//! Names are resolved, and `while`, `for`, `?`, `return`, ranges and macros are spelt out in a few
//! forms. What a kernel cannot hold stays in the tree as `Refused`, and is an error only if a kernel
//! reaches it. The library's trees hold no compiler handle, so they can outlive one expansion.

use crate::ir::{BinaryOp, Scalar, SiteKind, UnaryOp};
use crate::program::route::Route;
use crate::program::{ItemId, ScopeId};
use std::rc::Rc;

pub type Name = Rc<str>;

/// `None` in the library, whose faults and mistakes belong to its caller.
pub type Span = Option<proc_macro2::Span>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefId {
    Library(u32),
    User(ItemId),
}

impl DefId {
    /// The library declares these two first.
    pub const U128: Self = Self::Library(0);
    pub const I128: Self = Self::Library(1);

    pub fn is_library(self) -> bool {
        matches!(self, Self::Library(_))
    }
}

pub enum Def {
    Function(Rc<Function>),
    Adt(Rc<Adt>),
    Alias(Generics, Type),
    Trait(Rc<Trait>),
    Refused(&'static str),
}

#[derive(Clone, Default)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    pub bounds: Vec<(Type, Bound)>,
}

#[derive(Clone)]
pub struct GenericParam {
    pub name: Name,
    /// Set for a const parameter.
    pub const_type: Option<Type>,
    pub default: Option<Type>,
}

#[derive(Clone)]
pub enum Bound {
    Trait(TraitRef),
    /// `Fn`, `FnMut` or `FnOnce`, as a [`TypeKind::Function`].
    Callable(Type),
    /// A trait that is neither marked nor built in, such as `Copy`.
    Unknown(Name),
}

impl Bound {
    /// Whether an unknown trait is one of std's or ours, whose members we could not mistake.
    pub fn hides_nothing(name: &str) -> bool {
        [
            "Sized", "Copy", "Send", "Sync", "Unpin", "Eq", "Hash", "Debug", "Display", "Pod",
            "Zeroable",
        ]
        .contains(&name)
    }
}

impl Generics {
    /// A bound that may give its subject members, or choose its type, without our knowing.
    pub fn unmarked_bound(&self) -> Option<&Name> {
        self.bounds.iter().find_map(|(_, bound)| match bound {
            Bound::Unknown(name) if !Bound::hides_nothing(name) => Some(name),
            _ => None,
        })
    }

    /// Whether the front end can tell by itself that the bounds hold.
    pub fn has_only_known_bounds(&self) -> bool {
        !self
            .bounds
            .iter()
            .any(|(_, bound)| matches!(bound, Bound::Unknown(it) if &**it != "Sized"))
    }
}

/// A path that the user has written to an item of another module or crate.
pub struct Mention {
    /// A marked item, or std's `Result`, which has no pin.
    pub item: DefId,
    pub path: Route,
    pub scope: ScopeId,
    pub used_as: MentionedAs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MentionedAs {
    /// As a function, a constant or a constructor.
    Value,
    Type,
    /// As the start of a path to a member.
    Owner,
}

#[derive(Clone)]
pub struct TraitRef {
    pub def: DefId,
    /// Without `Self`.
    pub args: Vec<Type>,
    pub bindings: Vec<(Name, Type)>,
}

/// A struct, with one variant, or an enum.
pub struct Adt {
    pub name: Name,
    pub generics: Generics,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub repr: Repr,
}

#[derive(Clone, Copy, Default)]
pub struct Repr {
    /// `C` or `transparent`.
    pub ordered: bool,
    pub packed: bool,
    pub align: Option<u64>,
    pub discriminant: Option<Scalar>,
    /// `u128` or `i128`.
    pub is_wide: bool,
}

pub struct Variant {
    pub name: Name,
    /// Positional fields are named by their number.
    pub fields: Vec<(Name, Type)>,
    /// Written with parentheses, so its name is a function.
    pub positional: bool,
    pub discriminant: Option<Type>,
}

impl Adt {
    /// An enum is stored as its variant's index and then every variant's fields; this is where
    /// those of `variant` start.
    pub fn first_field(&self, variant: usize) -> usize {
        let earlier: usize = self.variants[..variant].iter().map(|it| it.fields.len()).sum();
        usize::from(self.is_enum) + earlier
    }
}

impl Variant {
    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|(field, _)| **field == *name)
    }
}

pub struct Trait {
    pub name: Name,
    /// `Self` comes first, and its first bound is the trait itself.
    pub generics: Rc<Generics>,
    pub types: Vec<Name>,
    /// The bounds that the user has put on those.
    pub type_bounds: Vec<(Name, Bound)>,
    pub members: Vec<Rc<Function>>,
    /// False for the library's own helpers, whose methods users cannot call.
    pub visible: bool,
}

pub struct Impl {
    /// `None` in the library, and for what is derived.
    pub item: Option<ItemId>,
    pub generics: Rc<Generics>,
    pub self_type: Type,
    pub implements: Option<TraitRef>,
    pub types: Vec<(Name, Type)>,
    pub members: Vec<Rc<Function>>,
}

/// A `fn`, or a `const` as a function of nothing.
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub is_const_item: bool,
    pub in_library: bool,
    /// The user's item that it is, or is part of.
    pub item: Option<ItemId>,
    pub owner: Owner,
    /// Those of the `impl` or `trait`. They come first in an instance's arguments.
    pub outer: Rc<Generics>,
    pub own: Generics,
    pub has_receiver: bool,
    pub params: Vec<(Pat, Type)>,
    pub result: Type,
    /// Missing from a trait's required member and from an intrinsic.
    pub body: Option<Expr>,
    pub hints: Hints,
    pub variables: Vec<Variable>,
    pub node_count: usize,
    /// For each node of the user's, the scope that it stands in.
    pub scopes: Vec<ScopeId>,
    pub target_count: usize,
}

impl Function {
    /// Whether the generic parameter has a bound such as `Fn(u32)`.
    pub fn is_closure_parameter(&self, index: usize) -> bool {
        self.outer.bounds.iter().chain(&self.own.bounds).any(|(subject, bound)| {
            matches!(bound, Bound::Callable(_))
                && matches!(*subject.kind, TypeKind::Generic(other) if other == index)
        })
    }
}

pub enum Owner {
    None,
    Impl(Type),
    Trait(DefId),
}

/// What attributes, and other such marks, say of a function.
#[derive(Default)]
pub struct Hints {
    /// `#[outline]` or `#[host]`: it stays a function in the output.
    pub outline: bool,
    /// `#[host]`: std's method of this name on the first argument computes it on the CPU.
    pub host: bool,
    /// `#[consumes]`: std's method takes `&mut self`, where ours takes `self`.
    pub consumes: bool,
    /// It is a method such as `zyx`, which glam has in a trait.
    pub is_swizzle: bool,
    /// It is the user's inherent member, and privacy or a bound may keep a caller from it.
    pub is_restricted: bool,
}

pub struct Variable {
    pub name: Name,
    pub mutable: bool,
}

#[derive(Clone)]
pub struct Type {
    pub kind: Rc<TypeKind>,
    pub span: Span,
}

/// A type, or a constant where it stands among types.
pub enum TypeKind {
    Infer,
    Never,
    Text,
    Scalar(Scalar),
    /// Indexes the enclosing item's generic parameters.
    Generic(usize),
    Def(DefId, Vec<Type>),
    Tuple(Vec<Type>),
    Array(Type, Type),
    Slice(Type),
    Ref {
        mutable: bool,
        to: Type,
    },
    Function(Vec<Type>, Type),
    Associated {
        base: Type,
        of: Option<TraitRef>,
        name: Name,
    },
    /// `impl Trait` as a result.
    Opaque(Vec<Bound>),
    Number(i128),
    /// A constant expression. Its one generic parameter is its type.
    Computed(Rc<Function>),
    Refused(String),
    /// A name that may be a misspelt variable, which rustc reports.
    Unresolved(String),
}

/// `base`, `base::member` or `<base as of>::member`, where `base` may name a function too.
#[derive(Clone)]
pub struct Path {
    pub base: Type,
    pub of: Option<TraitRef>,
    pub member: Option<(Name, Vec<Type>)>,
    /// It is written like `u32::member`, which rustc looks for in a module called `u32` first.
    pub may_be_in_module: bool,
}

impl Path {
    pub fn of_type(base: Type) -> Self {
        Self { base, of: None, member: None, may_be_in_module: false }
    }
}

/// Numbers a function's expressions and patterns.
pub type NodeId = usize;
/// Indexes [`Function::variables`].
pub type VariableId = usize;
/// Numbers what a jump can leave.
pub type TargetId = usize;
/// The function itself: `return` is a break from it.
pub const FUNCTION_TARGET: TargetId = 0;

pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
}

pub enum ExprKind {
    Literal(Literal),
    Variable(VariableId),
    Path(Path),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Type),
    Struct(Path, Vec<(Name, Expr)>, Option<Box<Expr>>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Borrow {
        mutable: bool,
        place: Box<Expr>,
    },
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Type),
    Assign(Box<Expr>, Box<Expr>),
    CompoundAssign(BinaryOp, Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// The receiver is the first of `args`.
    MethodCall {
        name: Name,
        generics: Vec<Type>,
        args: Vec<Expr>,
    },
    Closure(Rc<Closure>),
    Block(Vec<Stmt>, Option<Box<Expr>>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// Only in the `&&` chain of a condition or a guard.
    Let(Box<Pat>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Scope(TargetId, Box<Expr>),
    Loop(TargetId, Box<Expr>),
    ForRange(Box<ForRange>),
    Break(TargetId, Option<Box<Expr>>),
    Continue(TargetId),
    /// A panic or a printed line.
    Report(SiteKind, Format),
    /// The library's `refuse!`: an error only if it is left after constant branches are dropped.
    Unsupported(String),
    Refused(String),
}

pub enum Literal {
    Bool(bool),
    /// One past `i128::MAX` wraps.
    Integer(i128, Option<Scalar>),
    /// With the suffix `u128` or `i128`.
    Wide(i128, DefId),
    /// The digits, to be rounded once the type is known.
    Float(String, Option<Scalar>),
    Text(Name),
}

pub struct Closure {
    pub params: Vec<(Pat, Type)>,
    pub result: Type,
    pub body: Expr,
    /// The outer variables that it uses. The body of a `for` lists none, as it is never kept.
    pub captured: Vec<VariableId>,
    /// It copies them.
    pub is_move: bool,
}

pub struct ForRange {
    pub target: TargetId,
    pub pattern: Pat,
    pub start: Expr,
    pub end: Expr,
    pub body: Expr,
}

pub struct Arm {
    pub pattern: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

pub struct Format {
    pub pieces: Vec<Piece>,
    pub args: Vec<Expr>,
}

pub enum Piece {
    Text(String),
    /// `spec` is what follows the colon.
    Argument {
        index: usize,
        spec: String,
    },
}

pub enum Stmt {
    Let(Box<Let>),
    Expr(Expr),
}

pub struct Let {
    pub pattern: Pat,
    pub ty: Option<Type>,
    pub value: Option<Expr>,
    pub otherwise: Option<Expr>,
}

pub struct Pat {
    pub id: NodeId,
    pub span: Span,
    pub kind: PatKind,
}

pub enum PatKind {
    Wild,
    /// `by_ref` holds whether the written `ref` is `mut`.
    Bind {
        variable: VariableId,
        by_ref: Option<bool>,
        and: Option<Box<Pat>>,
    },
    /// A literal, a constant or a unit variant.
    Value(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Ref(Box<Pat>),
    Or(Vec<Pat>),
    Tuple(Sequence),
    Positional(Path, Sequence),
    Struct(Path, Vec<(Name, Pat)>),
    Slice(Sequence),
    Refused(String),
}

/// Patterns by position, around at most one `..`.
pub struct Sequence {
    pub before: Vec<Pat>,
    pub rest: Option<Box<Pat>>,
    pub after: Vec<Pat>,
}

impl Sequence {
    pub fn fixed_len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// Each pattern with its position among `len` values.
    pub fn positions(&self, len: usize) -> impl Iterator<Item = (usize, &Pat)> {
        let tail = len.saturating_sub(self.after.len());
        self.before.iter().enumerate().chain((tail..).zip(&self.after))
    }
}

impl Pat {
    /// Visits this pattern and all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Pat)) {
        visit(self);
        match &self.kind {
            PatKind::Bind { and: Some(inner), .. } | PatKind::Ref(inner) => inner.walk(visit),
            PatKind::Or(cases) => cases.iter().for_each(|case| case.walk(visit)),
            PatKind::Struct(_, fields) => fields.iter().for_each(|(_, field)| field.walk(visit)),
            PatKind::Tuple(parts) | PatKind::Positional(_, parts) | PatKind::Slice(parts) => {
                let all = parts.before.iter().chain(parts.rest.as_deref()).chain(&parts.after);
                all.for_each(|part| part.walk(visit));
            }
            _ => {}
        }
    }

    pub fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.walk(&mut |pat| match pat.kind {
            PatKind::Bind { variable, .. } if !variables.contains(&variable) => {
                variables.push(variable)
            }
            _ => {}
        });
        variables
    }
}

impl Expr {
    /// Whether this condition holds a `let`.
    pub fn binds(&self) -> bool {
        match &self.kind {
            ExprKind::And(left, right) => left.binds() || right.binds(),
            kind => matches!(kind, ExprKind::Let(..)),
        }
    }

    pub fn is_place(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_)
        )
    }
}

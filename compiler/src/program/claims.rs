//! What the front end has taken for granted, in a form that rustc can confirm.
//!
//! The front end sees only marked items, so each choice that it makes may be wrong for want of an
//! unmarked one. A claim says what must hold for a choice to be rustc's too.

use super::route::Route;
use super::{ItemId, ScopeId};
use proc_macro2::{Ident, Span};

/// What the Rust in a claim calls the `kernelgraph` crate.
pub const ROOT: &str = "__kernelgraph";
/// Stands for any type in an outline, and [`ANY_LENGTH`] for any length.
pub const ANY_TYPE: &str = "__AnyType";
pub const ANY_LENGTH: &str = "__ANY_LENGTH";
/// What it calls `Self` in a trait.
pub const SELF_PARAMETER: &str = "__Self";

/// What it calls the parameter that a function's `number`th `impl Trait` argument stands for.
pub fn anonymous_parameter(number: usize) -> String {
    format!("__Impl{number}")
}

/// A type with these attributes can have no `Drop`, so nobody need ask.
pub fn derives_copy(attributes: &[syn::Attribute]) -> bool {
    let derives = attributes.iter().filter(|it| it.path().is_ident("derive"));
    let mut words =
        derives.filter_map(|it| it.meta.require_list().ok()).flat_map(|it| it.tokens.clone());
    words.any(|word| matches!(word, proc_macro2::TokenTree::Ident(name) if name == "Copy"))
}

/// Stands on a struct that only describes another. Its value tells it from other mirrors of that.
pub const MIRROR_ATTRIBUTE: &str = "__mirror";

pub fn mirror_key(item: &syn::ItemStruct) -> Option<&syn::Expr> {
    let attribute = item.attrs.iter().find(|it| it.path().is_ident(MIRROR_ATTRIBUTE))?;
    attribute.meta.require_name_value().ok().map(|it| &it.value)
}

pub fn is_mirror(item: &syn::Item) -> bool {
    matches!(item, syn::Item::Struct(it) if mirror_key(it).is_some())
}

/// What linking knows of an item beyond its syntax.
pub struct Origin {
    /// Tells the item from all others, in any crate.
    pub key: u64,
    /// Its module also imports it under this name.
    pub second_name: String,
    /// It is part of the item or module that is being linked.
    pub is_own: bool,
    /// The crate that is being built defines it: it is not another crate's, nor a mirror.
    pub is_local: bool,
    /// It has the impls that let other scopes speak of it by its key. Those in a body do not.
    pub is_stamped: bool,
    /// Its generic parameters and their bounds can be copied, so that a claim can name them.
    pub has_header: bool,
    /// Those that rustc has confirmed where the item stands.
    pub choices: Vec<Choice>,
}

/// What one method call, or one path to a member, refers to in every instance of its function.
#[derive(Clone)]
pub struct Choice {
    pub function: String,
    /// Numbers the expression within the function.
    pub node: usize,
    /// The key of the member's trait, or 0 if it is inherent.
    pub owner: u64,
    /// How many forms of the receiver are tried before the one that fits.
    pub attempt: usize,
}

/// The outcome of inferring an item's functions where they stand.
#[derive(Default)]
pub struct Review {
    pub claims: Vec<Claim>,
    pub choices: Vec<(ItemId, Choice)>,
}

pub struct Claim {
    pub fact: Fact,
    /// The user's token that gave rise to it.
    pub span: Span,
    /// `None` if it is made in the scope of the kernel, and has no generic parameters.
    pub site: Option<Setting>,
}

/// The scope and the generic parameters under which a fact must hold.
#[derive(Clone, PartialEq)]
pub struct Setting {
    pub item: ItemId,
    /// The function's name, if the item is an `impl` or a trait.
    pub member: String,
    pub scope: ScopeId,
    /// The fact mentions generic parameters.
    pub is_generic: bool,
}

/// A type, written so that it means the same in any module.
pub type TypeText = String;

pub enum Fact {
    /// No method of this name takes `receiver` as it is, or borrowed in any way up to `last`.
    ///
    /// The receiver may be an *outline*, which has [`ANY_TYPE`] in place of some parts.
    NoMethod {
        receiver: TypeText,
        last: ReceiverForm,
        name: String,
        arguments: usize,
    },
    /// No trait in scope has a member of this name, but those of the prelude and the `known` ones.
    NoTrait {
        name: String,
        known: Vec<String>,
    },
    /// The type has no member of this name, apart from those of traits.
    NoInherent {
        owner: TypeText,
        name: String,
    },
    /// The built-in type has a member of this name of its own.
    Inherent {
        owner: TypeText,
        name: String,
    },
    /// The marked inherent member of this name applies to the type, and is not private.
    Usable {
        owner: TypeText,
        name: String,
    },
    /// The struct's field of this name is not private.
    VisibleField {
        owner: TypeText,
        name: String,
    },
    /// The type's member of this name is that of the built-in trait `of`.
    OfBuiltinTrait {
        owner: TypeText,
        name: String,
        of: TypeText,
    },
    /// The same for a member with one type parameter, which `sample` fits.
    GenericOfBuiltinTrait {
        owner: TypeText,
        name: String,
        of: TypeText,
        sample: TypeText,
    },
    /// The type implements the marked trait, which is in scope or, with a path, goes by that path.
    /// The number is that of the trait's parameters.
    OfMarkedTrait {
        owner: TypeText,
        trait_name: String,
        arguments: TypeText,
        path: Option<(Route, usize)>,
    },
    /// The path leads to the marked generic function, which can be called with these.
    IsFunction {
        path: Route,
        item: ItemId,
        arguments: Vec<TypeText>,
        values: Vec<String>,
    },
    /// The same for the path that ends in this very token of `caller`, whatever its arguments are.
    IsFunctionIn {
        name: Ident,
        item: ItemId,
        caller: ItemId,
        member: String,
    },
    /// The path, with these arguments, is the type `meaning`.
    IsType {
        path: Route,
        arguments: Vec<TypeText>,
        meaning: TypeText,
    },
    /// As a value, the path is the constructor of the struct that it names with these arguments.
    IsConstructor {
        path: Route,
        arguments: Vec<TypeText>,
        is_unit: bool,
    },
    /// `primitive::name` is `<owner>::name`, and not an item of a module with the primitive's name.
    OfPrimitive {
        primitive: String,
        owner: TypeText,
        name: String,
        /// `None` unless it is a constant number or `bool`, whose value can be compared.
        is_float: Option<bool>,
    },
    /// No module in scope has the primitive's name.
    NoModule {
        primitive: String,
    },
    /// There is no impl that would give a literal its default type. `Self` is the first argument.
    NoImpl {
        of: TraitText,
        arguments: TypeText,
    },
    /// The same for `Index`, on a type that indexing has dereferenced.
    NoIndex {
        of: TraitText,
        arguments: TypeText,
    },
    /// The trait is not implemented both for a mask and for its twin, such as `BVec3` and `BVec3A`.
    NotBothMasks {
        of: TraitText,
        arguments: [TypeText; 2],
    },
    /// The bounds of the marked impl with this key hold.
    ImplApplies {
        key: u64,
        arguments: TypeText,
    },
    /// The mirrored struct has the size, the alignment and the offsets that its mirror declares.
    LaidOutAlike {
        ty: TypeText,
        mirror_key: String,
    },
    NoDrop {
        ty: TypeText,
    },
    /// The same for a type with no parameters, which need not be in reach.
    NoDropByKey {
        key: u64,
    },
}

/// The ways in which rustc tries a receiver, in its order.
#[derive(Clone, Copy, PartialEq)]
pub enum ReceiverForm {
    Value,
    Borrowed,
    BorrowedMutably,
}

pub enum TraitText {
    /// Its path, and how many parameters it has besides `Self`.
    Builtin(String, usize),
    Marked(u64),
}

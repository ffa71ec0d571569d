//! What the stages share while one kernel compiles: definitions, finished work and errors.

use super::Failure;
use super::assumptions::Assumptions;
use super::ast::*;
use super::defs::Defs;
use super::library::Library;
use super::syntax::{Converter, UserScope};
use super::ty::{Instance, Ty};
use crate::ir::Constant;
use crate::program::claims::{Choice, ReceiverForm, is_mirror};
use crate::program::{ItemId, Program, Request, ScopeId};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// Types hold constants and constants have types, so inference is handed the later stage's evaluator.
pub type Evaluator = fn(&Context, &Instance, Span) -> Option<Constant>;

/// Each of these is also the library's type for glam's mask of the same name and an `A`.
pub const TWIN_MASKS: [&str; 2] = ["BVec3", "BVec4"];

/// An instance after inference. Each table is indexed by [`NodeId`].
pub struct Typed {
    pub instance: Instance,
    pub types: Vec<Ty>,
    pub variables: Vec<Ty>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub targets: HashMap<NodeId, Referent>,
    pub adjustments: HashMap<NodeId, Adjustment>,
    /// The compound assignments of numbers that are calls to rustc, and so go from left to right.
    pub assigning_calls: Vec<NodeId>,
    /// Mistakes were reported in it, so it cannot be lowered.
    pub broken: bool,
    /// It holds something that no kernel can, whatever else is linked.
    pub is_refused: bool,
    /// Only the user's functions have them.
    pub decisions: Vec<Decision>,
}

/// A choice of inference's that an unmarked item could make wrong.
pub enum Decision {
    Member(MemberDecision),
    /// A field of a marked struct, or of a `Range`, was used.
    Field {
        span: Span,
        owner: Ty,
        name: Name,
    },
    /// Indexing went on through the `Deref` of a type that has no marked `Index`.
    NoIndex {
        span: Span,
        owner: Ty,
        by: Ty,
    },
    /// A path such as `u32::from` was taken for a member of the number, which may be unknown yet.
    OfNumber {
        node: NodeId,
        span: Span,
        number: Ty,
    },
    /// A generic item, or a trait, was named and given these arguments.
    Named {
        item: DefId,
        args: Vec<Ty>,
        meaning: Ty,
    },
    /// The only impl of `of` that fits has decided a literal's type. `args` have its default.
    Literal {
        span: Span,
        of: DefId,
        args: Vec<Ty>,
    },
}

/// What a method call, or a path such as `Point::new`, was taken to mean.
pub struct MemberDecision {
    pub node: NodeId,
    pub span: Span,
    pub function: Rc<Function>,
    /// Its `Self`, and the arguments of its `impl` or trait.
    pub subject: Ty,
    pub owner_args: Vec<Ty>,
    /// The code knows the subject only by its bounds.
    pub on_parameter: bool,
    /// The receiver's type and what it led to, up to the one that fitted in `form`. A path has none.
    pub receivers: Vec<Ty>,
    pub form: ReceiverForm,
    /// A review has made this choice already.
    pub is_confirmed: bool,
}

impl MemberDecision {
    pub fn is_sound(&self) -> bool {
        !self.subject.has_error() && !self.receivers.iter().any(Ty::has_error)
    }

    pub fn choice(&self, cx: &Context, caller: &Function) -> Choice {
        Choice {
            function: caller.name.to_string(),
            node: self.node,
            owner: cx.owner_key(&self.function),
            attempt: self.receivers.len().saturating_sub(1) * 3 + self.form as usize,
        }
    }
}

/// What a path, a method call, an operator, a struct literal or a pattern refers to.
#[derive(Clone)]
pub enum Referent {
    /// A trait's member stands for that of the `impl` which its arguments select.
    Item(Instance, Span),
    Variant(usize),
    /// A const parameter's value.
    Number(Ty),
}

/// What Rust does to an expression unasked: dereference it, and then perhaps borrow it.
#[derive(Clone, Copy)]
pub struct Adjustment {
    pub derefs: usize,
    /// Whether the borrow is mutable.
    pub borrow: Option<bool>,
}

/// `None` marks work that is under way, or that failed.
pub type Memo<T> = RefCell<HashMap<Instance, Option<T>>>;

/// An impl, its generic arguments, and the call for which it was chosen.
type ChosenImpl = (Rc<Impl>, Vec<Ty>, Span);

pub struct Context<'a> {
    pub library: Rc<Library>,
    pub user: Defs,
    root: UserScope<'a>,
    pub evaluate: Evaluator,
    pub typed: Memo<Rc<Typed>>,
    pub dispatched: Memo<Instance>,
    pub constants: Memo<Constant>,
    /// The kernel is known to have mistakes, and what goes wrong now may only follow from them.
    pub salvaging: Cell<bool>,
    pub depth: InferenceDepth,
    pub assumptions: RefCell<Assumptions>,
    /// The user's types that are made anywhere, and so must have no `Drop`.
    pub constructed: RefCell<Vec<(Ty, Span)>>,
    /// The types that were found behind an `impl Trait`, which may be private to its module.
    pub revealed: RefCell<HashSet<ItemId>>,
    /// The impls that were chosen though they have bounds that we cannot check.
    pub unproved_impls: RefCell<Vec<ChosenImpl>>,
    /// The traits, with their arguments, for which a marked impl that names a twin mask was chosen.
    pub impls_for_masks: RefCell<Vec<(DefId, Vec<Ty>, Span)>>,
    pub impls_of_unknown_traits: Vec<ItemId>,
    swizzles: RefCell<HashMap<Name, Option<Rc<Function>>>>,
    errors: RefCell<Errors>,
    fallback_span: proc_macro2::Span,
}

/// How deep all inference is, since one function's may start another's.
#[derive(Default)]
pub struct InferenceDepth {
    pub exprs: Cell<usize>,
    pub types: Cell<usize>,
    /// A limit was passed. All that is under way ends at once, or each branch would try again.
    pub is_spent: Cell<bool>,
}

#[derive(Default)]
struct Errors {
    refused: Vec<syn::Error>,
    ill_typed: Vec<syn::Error>,
    seen: HashSet<String>,
    count: usize,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, request: &Request, evaluate: Evaluator) -> Self {
        let root = UserScope {
            program,
            scope: request.arguments_scope,
            debug_assertions: request.debug_assertions,
        };
        let library = Library::get();
        let (mut user, mut impls_of_unknown_traits) = (Defs::default(), Vec::new());
        for (id, item) in (0..).map(ItemId).zip(&program.items) {
            let scope = UserScope { scope: item.scope, ..root };
            let mut converter = Converter::new(&library.names, Some(scope));
            let converted = converter.item(DefId::User(id), &item.syntax);
            if program.origin(id).is_some_and(|origin| origin.is_own) {
                user.add_reviewed(id, converter.reviewed(&converted));
            }
            if matches!(item.syntax, syn::Item::Impl(_)) && converted.1.is_empty() {
                impls_of_unknown_traits.push(id);
            }
            user.add(DefId::User(id), converted);
        }
        Self {
            library,
            user,
            root,
            evaluate,
            typed: Memo::default(),
            dispatched: Memo::default(),
            constants: Memo::default(),
            salvaging: Cell::new(false),
            depth: InferenceDepth::default(),
            assumptions: RefCell::default(),
            constructed: RefCell::default(),
            revealed: RefCell::default(),
            unproved_impls: RefCell::default(),
            impls_for_masks: RefCell::default(),
            impls_of_unknown_traits,
            swizzles: RefCell::default(),
            errors: RefCell::default(),
            fallback_span: request.span,
        }
    }

    pub fn program(&self) -> &'a Program {
        self.root.program
    }

    pub fn is_own(&self, item: ItemId) -> bool {
        self.program().origin(item).is_some_and(|origin| origin.is_own)
    }

    /// Whether it is a marked type to which the crate that is being built can add an `impl`.
    pub fn is_users_own(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Adt(def, _) if self.is_local(*def))
    }

    pub fn is_local(&self, def: DefId) -> bool {
        let DefId::User(item) = def else { return false };
        self.program().origin(item).is_none_or(|origin| origin.is_local)
    }

    /// Whether it is a struct or an enum that any module may speak of.
    pub fn is_public(&self, item: ItemId) -> bool {
        let syntax = &self.program().items[item.0 as usize].syntax;
        matches!(
            syntax,
            syn::Item::Struct(syn::ItemStruct { vis: syn::Visibility::Public(_), .. })
                | syn::Item::Enum(syn::ItemEnum { vis: syn::Visibility::Public(_), .. })
        ) || is_mirror(syntax)
    }

    /// As in [`Choice::owner`].
    pub fn owner_key(&self, member: &Function) -> u64 {
        match member.owner {
            Owner::Trait(DefId::User(item)) => self.program().origin(item).map_or(0, |it| it.key),
            Owner::Trait(library) => {
                let mut hasher = DefaultHasher::new();
                self.as_trait(library).map(|it| &it.name).hash(&mut hasher);
                hasher.finish()
            }
            Owner::Impl(_) | Owner::None => 0,
        }
    }

    pub fn converter(&self, scope: ScopeId) -> Converter<'_> {
        Converter::new(&self.library.names, Some(UserScope { scope, ..self.root }))
    }

    pub fn def(&self, id: DefId) -> &Def {
        match id {
            DefId::Library(index) => self.library.def(index),
            DefId::User(item) => &self.user.items[item.0 as usize],
        }
    }

    pub fn adt(&self, id: DefId) -> &Adt {
        match self.def(id) {
            Def::Adt(adt) => adt,
            _ => unreachable!("`Ty::Adt` names a struct or an enum"),
        }
    }

    pub fn as_trait(&self, id: DefId) -> Option<&Trait> {
        match self.def(id) {
            Def::Trait(found) => Some(found),
            _ => None,
        }
    }

    pub fn find_builtin(&self, name: &str) -> Option<DefId> {
        self.library.names.find_item(name)
    }

    pub fn builtin(&self, name: &str) -> DefId {
        self.library.names.item(name)
    }

    /// The library's name for the type, if it is one of its structs or enums.
    pub fn builtin_name(&self, ty: &Ty) -> Option<&str> {
        match ty {
            Ty::Adt(def, _) if def.is_library() => Some(&self.adt(*def).name),
            _ => None,
        }
    }

    /// Whether it holds one of [`TWIN_MASKS`].
    pub fn has_twin_mask(&self, ty: &Ty) -> bool {
        self.builtin_name(ty).is_some_and(|name| TWIN_MASKS.contains(&name))
            || ty.parts().any(|part| self.has_twin_mask(part))
    }

    pub fn members(&self, name: &Name) -> Vec<Rc<Function>> {
        let mut swizzles = self.swizzles.borrow_mut();
        let swizzle = swizzles.entry(name.clone()).or_insert_with(|| self.library.swizzle(name));
        self.library
            .members(name)
            .chain(self.user.members(name).iter().chain(&*swizzle).cloned())
            .collect()
    }

    /// All that may fit `args`, as in [`Library::impls`]. The user's come first.
    pub fn impls_for(
        &self,
        of: DefId,
        args: &[Ty],
        is_open: bool,
    ) -> impl Iterator<Item = &Rc<Impl>> {
        self.user.impls(of).iter().chain(self.library.impls(of, args, is_open))
    }

    /// Without the library's deferred ones.
    pub fn impls(&self, of: DefId) -> impl Iterator<Item = &Rc<Impl>> {
        self.user.impls(of).iter().chain(self.library.defs.impls(of))
    }

    pub fn declaring(&self, associated_type: &str) -> impl Iterator<Item = DefId> {
        self.user
            .declaring(associated_type)
            .iter()
            .chain(self.library.defs.declaring(associated_type))
            .copied()
    }

    pub fn locate(&self, span: Span) -> proc_macro2::Span {
        span.unwrap_or(self.fallback_span)
    }

    /// Reports valid Rust that a kernel cannot hold.
    pub fn refuse(&self, span: Span, message: impl Into<String>) {
        self.report(span, message.into(), |errors| &mut errors.refused);
    }

    /// Reports what rustc should refuse too.
    pub fn ill_typed(&self, span: Span, message: impl Into<String>) {
        self.report(span, message.into(), |errors| &mut errors.ill_typed);
    }

    fn report(&self, span: Span, message: String, list: fn(&mut Errors) -> &mut Vec<syn::Error>) {
        let (span, mut errors) = (self.locate(span), self.errors.borrow_mut());
        errors.count += 1;
        if !self.salvaging.get() && errors.seen.insert(format!("{span:?} {message}")) {
            list(&mut errors).push(syn::Error::new(span, message));
        }
    }

    /// Reports a mistake that is certainly one of its own.
    pub fn add_refusal(&self, error: syn::Error) {
        let mut errors = self.errors.borrow_mut();
        errors.count += 1;
        if errors.seen.insert(format!("{:?} {error}", error.span())) {
            errors.refused.push(error);
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors.borrow().count
    }

    pub fn into_failure(self) -> Failure {
        let Errors { refused, ill_typed, .. } = self.errors.into_inner();
        let merge = |mut errors: Vec<syn::Error>| {
            errors.sort_by_cached_key(|error| (error.span().file(), error.span().start()));
            errors.into_iter().reduce(|mut all, next| {
                all.combine(next);
                all
            })
        };
        merge(refused)
            .map(Failure::Refused)
            .or_else(|| merge(ill_typed).map(Failure::IllTyped))
            .unwrap_or_else(|| {
                let message =
                    "kernelgraph gave up on this kernel without a reason; please report this bug";
                Failure::Bug(syn::Error::new(self.fallback_span, message))
            })
    }

    /// The type as its user would write it.
    pub fn describe(&self, ty: &Ty) -> String {
        let list = |parts: &[Ty]| {
            parts.iter().map(|part| self.describe(part)).collect::<Vec<_>>().join(", ")
        };
        match ty {
            Ty::Scalar(scalar) => scalar.name().into(),
            Ty::Never => "!".into(),
            Ty::Text => "str".into(),
            Ty::Tuple(parts) => format!("({})", list(parts)),
            Ty::Array(element, len) => {
                format!("[{}; {}]", self.describe(element), self.describe(len))
            }
            Ty::Slice(element) => format!("[{}]", self.describe(element)),
            Ty::Ref(mutable, to) => {
                format!("&{}{}", if *mutable { "mut " } else { "" }, self.describe(to))
            }
            Ty::Adt(def, args) if args.is_empty() => self.adt(*def).name.to_string(),
            Ty::Adt(def, args) => format!("{}<{}>", self.adt(*def).name, list(args)),
            Ty::Function(parts) => format!("fn({})", list(&parts[..parts.len() - 1])),
            Ty::Const(value) => value.to_string(),
            Ty::Generic(inner) => self.describe(inner),
            Ty::Parameter(_) | Ty::Var(_) | Ty::Error => "_".into(),
        }
    }
}

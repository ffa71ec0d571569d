//! Decides what a path refers to: a generic parameter, a marked item, else a built-in.

use super::{Converter, UserScope, make_type, name_of};
use crate::front::ast::*;
use crate::ir::Scalar;
use crate::program::builtins::Builtin;
use crate::program::route::Route;
use crate::program::{Namespace, Provenance, Resolution, builtins};
use std::collections::HashMap;

/// The library's items by their path within it.
#[derive(Default)]
pub struct LibraryNames(HashMap<String, LibraryName>);

#[derive(Clone)]
struct LibraryName {
    def: DefId,
    variant: Option<String>,
    public: bool,
}

impl LibraryNames {
    pub fn insert(&mut self, path: String, def: DefId, public: bool) {
        self.0.insert(path, LibraryName { def, variant: None, public });
    }

    /// Lets `name` alone stand for the item or the variant `parent::name`.
    pub fn alias(&mut self, parent: &str, name: String) {
        let target = self.0.get(&format!("{parent}::{name}")).cloned().unwrap_or_else(|| {
            LibraryName { def: self.item(parent), variant: Some(name.clone()), public: true }
        });
        self.0.insert(name, target);
    }

    /// The names that a user's path can end in.
    #[cfg(test)]
    pub fn public(&self) -> impl Iterator<Item = &str> {
        let paths = self.0.iter().filter(|(_, name)| name.public);
        paths.filter_map(|(path, _)| path.rsplit("::").next())
    }

    pub fn find_item(&self, name: &str) -> Option<DefId> {
        self.0.get(name).map(|it| it.def)
    }

    /// An item that the compiler itself relies on.
    pub fn item(&self, name: &str) -> DefId {
        self.0.get(name).unwrap_or_else(|| panic!("the library has no `{name}`")).def
    }

    /// Skips leading modules, since linking has rustc confirm that the name is the built-in.
    fn find(
        &self,
        segments: &[String],
        namespace: Namespace,
        from_user: bool,
    ) -> Option<(TypeKind, Vec<String>)> {
        let in_std = match segments {
            [empty, root, rest @ ..] if empty.is_empty() && (root == "std" || root == "core") => {
                rest
            }
            [root, rest @ ..] if root == "std" || root == "core" => rest,
            all => all,
        };
        if let [module, name, rest @ ..] = in_std
            && let namespace = if rest.is_empty() { namespace } else { Namespace::Type }
            && let Some(name) = builtins::by_path(module, name, namespace)
        {
            return Some((TypeKind::Def(self.item(name), Vec::new()), rest.to_vec()));
        }
        // The built-ins of these names are `array::from_fn` and `iter::repeat`.
        if let [.., module, name] = segments
            && matches!((module.as_str(), name.as_str()), ("iter", "from_fn") | ("array", "repeat"))
        {
            return None;
        }
        let root = segments.iter().find(|segment| !segment.is_empty())?;
        let is_in_std = root == "std" || root == "core";
        for start in 0..segments.len() {
            let name = segments[start].as_str();
            // The `u32` of `module::u32::MAX` may be any module, and linking takes it for one.
            let is_within = (1..segments.len() - 1).contains(&start);
            if is_within && !is_in_std && builtins::is_number(name) {
                break;
            }
            for end in (start + 1..=segments.len()).rev() {
                let found = self.0.get(&segments[start..end].join("::"));
                // A module may have the name of a built-in function, and a function that of a type.
                let namespace = if end < segments.len() { Namespace::Type } else { namespace };
                let is_pinned = || Builtin::named(&segments[end - 1], namespace).is_some();
                if let Some(name) = found.filter(|name| !from_user || name.public && is_pinned()) {
                    let rest = name.variant.iter().chain(&segments[end..]).cloned().collect();
                    return Some((TypeKind::Def(name.def, Vec::new()), rest));
                }
            }
            if let Some(scalar) = Scalar::ALL.into_iter().find(|scalar| scalar.name() == name) {
                return Some((TypeKind::Scalar(scalar), segments[start + 1..].to_vec()));
            }
            if name == "str" {
                return Some((TypeKind::Text, segments[start + 1..].to_vec()));
            }
            // What follows a type is its member.
            if name.trim_start_matches('_').starts_with(char::is_uppercase)
                || builtins::is_primitive(name)
            {
                break;
            }
        }
        None
    }
}

const ALLOCATING: [&str; 11] = [
    "Vec",
    "Box",
    "String",
    "Rc",
    "Arc",
    "HashMap",
    "HashSet",
    "BTreeMap",
    "BTreeSet",
    "VecDeque",
    "BinaryHeap",
];

/// The best known of glam's types that are not built in.
const OTHER_GLAM_TYPES: [&str; 6] = ["DQuat", "DMat2", "DMat3", "DMat4", "DAffine2", "DAffine3"];

const NOT_STDS_RESULT: &str =
    "std's `Result` has two arguments; if this is a type or an alias of yours, put `#[gpu]` on it";

pub const NO_ALLOCATION: &str = "a kernel cannot allocate; use an array or a buffer";

fn explain_unknown(segments: &[String], provenance: impl FnOnce() -> Provenance) -> String {
    let mentions =
        |names: &[&str]| segments.iter().any(|segment| names.contains(&segment.as_str()));
    let path = segments.join("::");
    if mentions(&ALLOCATING) {
        NO_ALLOCATION.into()
    } else if !cfg!(feature = "num-complex") && mentions(&["Complex", "Complex32", "Complex64"]) {
        format!(
            "`{path}` is not marked `#[gpu]`; if it is num-complex's, turn on kernelgraph's feature `num-complex`"
        )
    } else if mentions(&["char"]) {
        "a kernel has no `char`; use `u32`, or `u8` and byte literals".into()
    } else if segments.iter().any(|segment| segment.starts_with("Atomic")) {
        format!(
            "`{path}` works only on the host; take a `&[Atomic<u32>]` or `&Atomic<u32>` parameter"
        )
    } else if mentions(&["std", "core", "alloc", "glam", "half"]) {
        format!(
            "`{path}` is not among the built-ins of a kernel; write what it does in a `#[gpu]` helper"
        )
    } else if mentions(&OTHER_GLAM_TYPES) {
        format!(
            "`{path}` is not marked `#[gpu]`, and glam's is not built in; use its `f32` form or a marked type"
        )
    } else {
        match (provenance(), segments) {
            (Provenance::AnotherCrate, [name]) if let Some(path) = builtins::path_for(name) => {
                format!("a kernel knows std's `{name}` only by its path; write `{path}`")
            }
            (provenance, _) => explain_unmarked(&path, provenance),
        }
    }
}

fn explain_unmarked(path: &str, provenance: Provenance) -> String {
    const MARK: &str = "put `#[gpu]` on its definition";
    const INSTEAD: &str =
        "write a `#[gpu]` item of your own, or describe a plain struct with `#[gpu(mirror = ..)]`";
    let advice = match provenance {
        Provenance::ThisCrate => MARK.to_owned(),
        Provenance::AnotherCrate => format!("it is another crate's, so {INSTEAD}"),
        Provenance::Unknown => format!("if it is yours, {MARK}; if not, {INSTEAD}"),
    };
    format!("`{path}` is used in a kernel but is not marked; {advice}")
}

impl Converter<'_> {
    fn explain(&self, path: &[String], span: proc_macro2::Span) -> String {
        explain_unknown(path, || self.provenance(path, span))
    }

    pub(super) fn provenance(&self, path: &[String], span: proc_macro2::Span) -> Provenance {
        self.user.map_or(Provenance::Unknown, |user| user.program.provenance_of(path, span))
    }

    /// Whether a block of this item has a name of its own for the path's start.
    fn is_declared_in_body(&self, segments: &[String], namespace: Namespace) -> bool {
        self.user.zip(self.item).is_some_and(|(UserScope { program, scope, .. }, item)| {
            scope != program.items[item.0 as usize].scope
                && program.lookup(scope, segments, namespace).is_some()
        })
    }

    /// What the path starts with, and the names that follow it.
    fn resolve(
        &self,
        segments: &[String],
        namespace: Namespace,
        span: proc_macro2::Span,
    ) -> (TypeKind, Vec<String>) {
        if let Some(index) = self.generics.iter().rposition(|name| **name == *segments[0])
            && !self.is_declared_in_body(segments, namespace)
        {
            return (TypeKind::Generic(index), segments[1..].to_vec());
        }
        let resolution = match self.user {
            Some(user) => user.program.resolve(user.scope, segments, namespace),
            None => Resolution::Unmarked(segments.to_vec()),
        };
        match resolution {
            Resolution::Item(item, rest) => (TypeKind::Def(DefId::User(item), Vec::new()), rest),
            Resolution::Unmarked(path) => {
                (self.library.find(&path, namespace, self.user.is_some()))
                    .unwrap_or_else(|| (TypeKind::Refused(self.explain(&path, span)), Vec::new()))
            }
        }
    }

    pub(super) fn path(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Path {
        let written: Vec<_> = path.segments.iter().collect();
        if let Some(qself) = qself {
            let base = self.ty(&qself.ty);
            let (of, members) = written.split_at(qself.position.min(written.len()));
            let implements = self.trait_segments(path.leading_colon.is_some(), of);
            if implements.is_none() && !of.is_empty() {
                let names: Vec<_> = of.iter().map(|it| it.ident.to_string()).collect();
                let base = make_type(
                    base.span,
                    TypeKind::Refused(self.explain(&names, of[0].ident.span())),
                );
                return Path::of_type(base);
            }
            let names = members.iter().map(|it| name_of(&it.ident).to_string()).collect();
            return self.with_members(
                Path { of: implements, ..Path::of_type(base) },
                names,
                &written,
            );
        }
        let (base, rest) = self.base(path.leading_colon.is_some(), &written, namespace);
        let is_number =
            matches!(*base.kind, TypeKind::Scalar(_) | TypeKind::Def(DefId::U128 | DefId::I128, _))
                && !matches!(*base.kind, TypeKind::Scalar(Scalar::F16));
        let may_be_in_module = is_number && written.len() == 2 && written[0].ident != "Self";
        self.with_members(Path { may_be_in_module, ..Path::of_type(base) }, rest, &written)
    }

    fn base(
        &mut self,
        rooted: bool,
        written: &[&syn::PathSegment],
        namespace: Namespace,
    ) -> (Type, Vec<String>) {
        let root = rooted.then(String::new);
        let names: Vec<_> = root
            .into_iter()
            .chain(written.iter().map(|it| name_of(&it.ident).to_string()))
            .collect();
        if let ("Self", Some(self_type)) = (names[0].as_str(), &self.self_type) {
            let span = self.span(written[0].ident.span());
            return (Type { kind: self_type.kind.clone(), span }, names[1..].to_vec());
        }
        let (mut kind, rest) = self.resolve(&names, namespace, written[0].ident.span());
        // An imported variant has no segment for its enum.
        let mut segment = written.len().checked_sub(rest.len() + 1).map(|at| written[at]);
        if matches!(kind, TypeKind::Refused(_)) {
            let is_type =
                |it: &&syn::PathSegment| name_of(&it.ident).starts_with(char::is_uppercase);
            segment = written.iter().copied().find(is_type).or(segment);
        }
        if let (TypeKind::Def(_, args), Some(segment)) = (&mut kind, segment) {
            *args = self.generic_args(&segment.arguments);
        }
        if let (&TypeKind::Def(item, ref args), Some(segment)) = (&kind, segment) {
            let is_result = item == self.library.item("Result")
                && (rest.is_empty() || segment.ident == "Result");
            // Host code has aliases of `Result` with fewer arguments.
            if is_result && rest.is_empty() && args.len() != 2 {
                kind = TypeKind::Refused(NOT_STDS_RESULT.into());
            } else if is_result || !item.is_library() {
                let used_as = match namespace {
                    _ if !rest.is_empty() => MentionedAs::Owner,
                    Namespace::Type => MentionedAs::Type,
                    Namespace::Value => MentionedAs::Value,
                };
                self.mention(item, rooted, &written[..written.len() - rest.len()], used_as);
            }
        }
        (make_type(self.span(segment.unwrap_or(written[0]).ident.span()), kind), rest)
    }

    /// Notes a path that an unmarked item may have taken over, as it may any that leaves the module.
    fn mention(
        &mut self,
        item: DefId,
        absolute: bool,
        written: &[&syn::PathSegment],
        used_as: MentionedAs,
    ) {
        let Some(UserScope { program, scope, .. }) = self.user else { return };
        let is_own = |item| program.origin(item).is_some_and(|origin| origin.is_own);
        if self.item.is_some_and(is_own) && !matches!(item, DefId::User(item) if is_own(item)) {
            let segments = written.iter().map(|segment| segment.ident.clone()).collect();
            self.mentions.push(Mention {
                item,
                path: Route { absolute, segments },
                scope,
                used_as,
            });
        }
    }

    /// `names` are the last segments of `written`.
    fn with_members(
        &mut self,
        mut path: Path,
        names: Vec<String>,
        written: &[&syn::PathSegment],
    ) -> Path {
        for name in names {
            if path.member.is_some() {
                path = Path::of_type(self.path_as_type(path));
            }
            path.member = Some((name.into(), Vec::new()));
        }
        if let (Some((_, args)), Some(last)) = (&mut path.member, written.last()) {
            *args = self.generic_args(&last.arguments);
        }
        path
    }

    pub(super) fn path_as_type(&self, path: Path) -> Type {
        let Some((name, _)) = path.member else { return path.base };
        let on_self = self
            .self_type
            .as_ref()
            .is_some_and(|it| std::rc::Rc::ptr_eq(&it.kind, &path.base.kind));
        match self.own_types.iter().find(|(own, _)| *own == name) {
            Some((_, ty)) if on_self && path.of.is_none() => ty.clone(),
            _ => make_type(
                path.base.span,
                TypeKind::Associated { base: path.base, of: path.of, name },
            ),
        }
    }

    /// `None` for a trait that is neither marked nor built in.
    pub(super) fn trait_ref(&mut self, path: &syn::Path) -> Option<TraitRef> {
        let written: Vec<_> = path.segments.iter().collect();
        self.trait_segments(path.leading_colon.is_some(), &written)
    }

    fn trait_segments(&mut self, rooted: bool, written: &[&syn::PathSegment]) -> Option<TraitRef> {
        let last = written.last()?;
        let (base, _) = self.base(rooted, written, Namespace::Type);
        let TypeKind::Def(def, args) = &*base.kind else { return None };
        Some(TraitRef { def: *def, args: args.clone(), bindings: self.bindings(last) })
    }

    /// Such as `Item = u32`.
    pub(super) fn bindings(&mut self, segment: &syn::PathSegment) -> Vec<(Name, Type)> {
        let mut bindings = Vec::new();
        if let syn::PathArguments::AngleBracketed(list) = &segment.arguments {
            for arg in &list.args {
                if let syn::GenericArgument::AssocType(binding) = arg {
                    bindings.push((name_of(&binding.ident), self.ty(&binding.ty)));
                }
            }
        }
        bindings
    }

    /// Whether a lone name in a pattern compares, where any other binds.
    pub(super) fn names_constant(&self, name: &str) -> bool {
        let Some(user) = self.user else { return name.starts_with(char::is_uppercase) };
        match user.program.resolve(user.scope, &[name.into()], Namespace::Value) {
            Resolution::Item(item, rest) => {
                !rest.is_empty()
                    || !matches!(user.program.items[item.0 as usize].syntax, syn::Item::Fn(_))
            }
            Resolution::Unmarked(_) => name.starts_with(char::is_uppercase),
        }
    }

    /// The path of a library item, or of one of its members, whatever the user's scope holds.
    pub(super) fn library_path(&self, span: Span, item: &str, member: Option<&str>) -> Path {
        let base = make_type(span, TypeKind::Def(self.library.item(item), Vec::new()));
        Path { member: member.map(|name| (name.into(), Vec::new())), ..Path::of_type(base) }
    }
}

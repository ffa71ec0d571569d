//! The built-ins of a kernel, written in Rust under `source/` and compiled by this front end.
//!
//! Its functions are checked for each instance, with no borrow check, and its operators never
//! fault: it raises faults itself, at its caller's line. It is read once for each thread.

mod deferred;

use super::ast::{Def, DefId, Function, Impl};
use super::defs::Defs;
use super::syntax::{Converter, LibraryNames, tuple_impls};
use super::ty::Ty;
use deferred::Deferred;
use std::rc::Rc;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("source/", $name, ".rs")))),*] };
}

const SOURCES: &[(&str, &str)] = &sources!(
    "wide_types",
    "intrinsics",
    "traits",
    "compare",
    "option",
    "iter",
    "sums",
    "sources",
    "adapters",
    "zip",
    "filters",
    "range",
    "slice",
    "array",
    "integer",
    "integer_kinds",
    "wrappers",
    "float",
    "elementary",
    "half",
    "gpu",
    "group",
    "packed",
    "view",
    "vector",
    "vector_operators",
    "matrix"
);

pub struct Library {
    pub names: LibraryNames,
    pub defs: Defs,
    /// They are numbered on from the items of `defs`.
    deferred: Deferred,
}

thread_local! {
    static LIBRARY: Rc<Library> = Rc::new(Library::read());
}

impl Library {
    pub fn get() -> Rc<Self> {
        LIBRARY.with(Rc::clone)
    }

    fn read() -> Self {
        let mut index = Index::default();
        for (name, text) in SOURCES {
            let file = syn::parse_file(text)
                .unwrap_or_else(|error| panic!("library file `{name}`: {error}"));
            index.add("", file.items);
        }
        let Index { mut names, items, imports } = index;
        imports.iter().for_each(|import| add_aliases(&mut names, "", &import.tree));
        let deferred = Deferred::index(items.len() as u32, &mut names);
        assert_eq!([names.item("u128"), names.item("i128")], [DefId::U128, DefId::I128]);

        let mut defs = Defs::default();
        for (id, item) in (0..).map(DefId::Library).zip(&items) {
            let mut converter = Converter::new(&names, None);
            let converted = match item {
                Entry::Item(item) => converter.item(id, item),
                Entry::Intrinsic(it) => (
                    Def::Function(Rc::new(converter.function(&it.attrs, &it.sig, None))),
                    Vec::new(),
                ),
            };
            defs.add(id, converted);
        }
        tuple_impls(&names).for_each(|it| defs.add_impl(it));
        Self { names, defs, deferred }
    }

    pub fn def(&self, index: u32) -> &Def {
        self.defs.items.get(index as usize).unwrap_or_else(|| self.deferred.def(index, &self.names))
    }

    pub fn members(&self, name: &str) -> impl Iterator<Item = Rc<Function>> {
        self.defs.members(name).iter().cloned().chain(self.deferred.members(name, &self.names))
    }

    /// The `impl`s of a trait that may fit `args`, with the blanket ones after those of a deferred
    /// type. `is_open` says that one of `args` may yet be any type.
    pub fn impls(&self, of: DefId, args: &[Ty], is_open: bool) -> impl Iterator<Item = &Rc<Impl>> {
        let name = match of {
            DefId::Library(index) if let Def::Trait(declared) = self.def(index) => &*declared.name,
            _ => "",
        };
        (self.deferred.impls_about(name, args, &self.names))
            .chain(self.defs.impls(of))
            .chain(self.deferred.other_impls(name, args, is_open, &self.names))
    }

    /// A method of glam's vectors such as `zyx`. There are too many to write out.
    pub fn swizzle(&self, name: &str) -> Option<Rc<Function>> {
        if !(2..=4).contains(&name.len()) || !name.chars().all(|lane| "xyzw".contains(lane)) {
            return None;
        }
        let (result, lanes) =
            (format!("V::Of{}", name.len()), name.chars().map(|lane| format!("self.{lane},")));
        let lanes: String = lanes.collect();
        let text = format!(
            "impl<V: Vector> V {{ fn {name}(self) -> {result} {{ {result}::new({lanes}) }} }}"
        );
        let (_, mut impls) =
            Converter::new(&self.names, None).item(DefId::Library(0), &syn::parse_str(&text).ok()?);
        let mut method = Rc::into_inner(impls.pop()?.members.pop()?)?;
        method.hints.is_swizzle = true;
        Some(Rc::new(method))
    }
}

enum Entry {
    Item(Box<syn::Item>),
    Intrinsic(Box<syn::ForeignItemFn>),
}

/// Every name, gathered before any item is converted.
#[derive(Default)]
struct Index {
    names: LibraryNames,
    items: Vec<Entry>,
    imports: Vec<syn::ItemUse>,
}

impl Index {
    fn add(&mut self, prefix: &str, items: Vec<syn::Item>) {
        for item in items {
            let (ident, visibility) = match item {
                syn::Item::Mod(it) => {
                    self.add(&format!("{prefix}{}::", it.ident), it.content.unwrap_or_default().1);
                    continue;
                }
                syn::Item::Use(it) => {
                    self.imports.push(it);
                    continue;
                }
                syn::Item::ForeignMod(block) => {
                    for declared in block.items {
                        if let syn::ForeignItem::Fn(it) = declared {
                            self.name(prefix, &it.sig.ident, &it.vis);
                            self.items.push(Entry::Intrinsic(Box::new(it)));
                        }
                    }
                    continue;
                }
                syn::Item::Fn(ref it) => (&it.sig.ident, &it.vis),
                syn::Item::Const(syn::ItemConst { ref ident, ref vis, .. })
                | syn::Item::Struct(syn::ItemStruct { ref ident, ref vis, .. })
                | syn::Item::Enum(syn::ItemEnum { ref ident, ref vis, .. })
                | syn::Item::Type(syn::ItemType { ref ident, ref vis, .. })
                | syn::Item::Trait(syn::ItemTrait { ref ident, ref vis, .. }) => (ident, vis),
                _ => {
                    self.items.push(Entry::Item(Box::new(item)));
                    continue;
                }
            };
            self.name(prefix, ident, visibility);
            self.items.push(Entry::Item(Box::new(item)));
        }
    }

    /// Names the item that is pushed next.
    fn name(&mut self, prefix: &str, ident: &syn::Ident, visibility: &syn::Visibility) {
        let public = matches!(visibility, syn::Visibility::Public(_));
        self.names.insert(
            format!("{prefix}{ident}"),
            DefId::Library(self.items.len() as u32),
            public,
        );
    }
}

fn add_aliases(names: &mut LibraryNames, parent: &str, tree: &syn::UseTree) {
    match tree {
        syn::UseTree::Path(it) if parent.is_empty() => {
            add_aliases(names, &it.ident.to_string(), &it.tree)
        }
        syn::UseTree::Path(it) => add_aliases(names, &format!("{parent}::{}", it.ident), &it.tree),
        syn::UseTree::Group(it) => {
            it.items.iter().for_each(|tree| add_aliases(names, parent, tree))
        }
        syn::UseTree::Name(it) => names.alias(parent, it.ident.to_string()),
        _ => panic!("the library imports only by name"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_builtin_is_pinned() {
        let library = super::Library::get();
        let mut unpinned: Vec<_> = library
            .names
            .public()
            .filter(|name| !crate::program::builtins::is_pinned(name))
            .collect();
        unpinned.sort_unstable();
        assert!(unpinned.is_empty(), "add these to `program/builtins.rs`: {unpinned:?}");
    }
}

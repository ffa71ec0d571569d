//! Reads which file of a crate uses which other, by `use` or by a path.
//!
//! A name is followed through re-exports to the file that defines it. Code for tests is left out.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// Names that are imported by way of each other are given up on after this many steps.
const MOST_HOPS: usize = 12;

/// Files are named from the crate's `src`.
pub struct Import {
    pub from: String,
    pub to: String,
    /// One of the things that it uses.
    name: String,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} uses `{}` of {}", self.from, self.name, self.to)
    }
}

/// The crate's files, and one import for each two of which the first uses the second.
pub fn imports(read: &dyn Fn(&str) -> Option<String>) -> (Vec<String>, Vec<Import>) {
    let mut tree = ModuleTree { read, modules: Vec::new() };
    tree.add_file(None, "lib.rs", "");
    let mut pairs = BTreeMap::new();
    for (index, module) in tree.modules.iter().enumerate() {
        for path in &module.paths {
            if let Some(Meaning::ItemOf(home, name)) = tree.resolve(index, path, false, MOST_HOPS)
                && tree.modules[home].file != module.file
            {
                pairs.entry((module.file.clone(), tree.modules[home].file.clone())).or_insert(name);
            }
        }
    }
    let files: BTreeSet<_> = tree.modules.into_iter().map(|module| module.file).collect();
    let imports = pairs.into_iter().map(|((from, to), name)| Import { from, to, name });
    (files.into_iter().collect(), imports.collect())
}

type Segments = Vec<String>;

#[derive(Default)]
struct SourceModule {
    file: String,
    parent: Option<usize>,
    children: BTreeMap<String, usize>,
    items: BTreeSet<String>,
    /// What each `use` binds.
    aliases: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// All that it mentions. One that ends in `*` stands for everything in a module.
    paths: Vec<Segments>,
}

enum Meaning {
    Module(usize),
    ItemOf(usize, String),
}

struct ModuleTree<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    modules: Vec<SourceModule>,
}

impl ModuleTree<'_> {
    /// The files of its own modules are in `folder`.
    fn add_file(&mut self, parent: Option<usize>, file: &str, folder: &str) -> Option<usize> {
        let syntax = syn::parse_file(&(self.read)(file)?).expect(file);
        Some(self.add_module(parent, file, folder, &syntax.items))
    }

    fn add_module(
        &mut self,
        parent: Option<usize>,
        file: &str,
        folder: &str,
        items: &[Item],
    ) -> usize {
        let index = self.modules.len();
        self.modules.push(SourceModule { file: file.to_owned(), parent, ..Default::default() });
        for item in items {
            let (attributes, name) = describe(item);
            if attributes.iter().any(is_for_tests) {
                continue;
            }
            let Item::Mod(declared) = item else {
                self.modules[index].items.extend(name);
                self.modules[index].visit_item(item);
                continue;
            };
            let path = format!("{folder}{}", declared.ident);
            let folder = format!("{path}/");
            let child = match &declared.content {
                Some((_, items)) => self.add_module(Some(index), file, &folder, items),
                None => [format!("{path}.rs"), format!("{path}/mod.rs")]
                    .iter()
                    .find_map(|file| self.add_file(Some(index), file, &folder))
                    .expect(&path),
            };
            self.modules[index].children.insert(declared.ident.to_string(), child);
        }
        index
    }

    /// `None` for what is not this crate's. A module and a function may share a name, so
    /// `wants_module` says which to prefer at the end of the path.
    fn resolve(
        &self,
        from: usize,
        path: &[String],
        wants_module: bool,
        hops: usize,
    ) -> Option<Meaning> {
        let (mut module, hops) = (from, hops.checked_sub(1)?);
        for (at, name) in path.iter().enumerate() {
            let meaning = match name.as_str() {
                "crate" => Meaning::Module(0),
                "self" => Meaning::Module(module),
                "super" => Meaning::Module(self.modules[module].parent?),
                _ => match self.look_up(module, name, wants_module || at + 1 < path.len(), hops) {
                    Some(meaning) => meaning,
                    None if at == 0 || self.modules[module].aliases.contains_key(name) => {
                        return None;
                    }
                    // A macro defines it, or it is the `*` of a glob.
                    None => Meaning::ItemOf(module, name.clone()),
                },
            };
            match meaning {
                Meaning::Module(inner) => module = inner,
                item => return Some(item),
            }
        }
        Some(Meaning::Module(module))
    }

    fn look_up(
        &self,
        index: usize,
        name: &str,
        wants_module: bool,
        hops: usize,
    ) -> Option<Meaning> {
        let module = &self.modules[index];
        let child = module.children.get(name).map(|&child| Meaning::Module(child));
        if wants_module && child.is_some() {
            return child;
        }
        if module.items.contains(name) {
            return Some(Meaning::ItemOf(index, name.to_owned()));
        }
        if let Some(path) = module.aliases.get(name) {
            return self.resolve(index, path, wants_module, hops);
        }
        // A glob's own path is not looked for among the globs, which would never end.
        let mut globs = module.globs.iter().filter(|glob| glob[0] != name);
        child.or_else(|| {
            globs.find_map(|glob| match self.resolve(index, glob, true, hops / 2)? {
                Meaning::Module(source) => self.look_up(source, name, wants_module, hops / 2),
                Meaning::ItemOf(..) => None,
            })
        })
    }
}

impl SourceModule {
    /// A re-export only passes a name on, and is no use of it.
    fn add_use(&mut self, mut path: Segments, tree: &UseTree, is_reexport: bool) {
        let (original, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|it| self.add_use(path.clone(), it, is_reexport));
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                ("*".to_owned(), None)
            }
            UseTree::Name(it) if it.ident == "self" => ("self".to_owned(), path.last().cloned()),
            UseTree::Name(it) => (it.ident.to_string(), Some(it.ident.to_string())),
            UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
        };
        path.push(original);
        self.aliases.extend(alias.map(|alias| (alias, path.clone())));
        if !is_reexport {
            self.paths.push(path);
        }
    }

    /// Finds each `a::b` among a macro's arguments.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let (mut path, mut goes_on) = (Segments::new(), false);
        for token in tokens {
            match token {
                TokenTree::Ident(name) if goes_on => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.add_path(std::mem::replace(&mut path, vec![name.to_string()]));
                }
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    goes_on |= mark.spacing() == Spacing::Joint;
                    continue;
                }
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            goes_on = false;
        }
        self.add_path(path);
    }

    /// A single name is a variable, or else its `use` has been counted.
    fn add_path(&mut self, path: Segments) {
        if path.len() > 1 {
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for SourceModule {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.add_path(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        // What is quoted is another crate's code.
        if call.path.segments.iter().all(|it| !it.ident.to_string().contains("quote")) {
            self.add_paths_in(call.tokens.clone());
        }
        visit::visit_macro(self, call);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if !function.attrs.iter().any(is_for_tests) {
            visit::visit_impl_item_fn(self, function);
        }
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
}

/// An item's attributes, and the name that it defines.
fn describe(item: &Item) -> (&[Attribute], Option<String>) {
    let (attributes, name) = match item {
        Item::Const(it) => (&it.attrs, Some(&it.ident)),
        Item::Enum(it) => (&it.attrs, Some(&it.ident)),
        Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
        Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
        Item::Static(it) => (&it.attrs, Some(&it.ident)),
        Item::Struct(it) => (&it.attrs, Some(&it.ident)),
        Item::Trait(it) => (&it.attrs, Some(&it.ident)),
        Item::Type(it) => (&it.attrs, Some(&it.ident)),
        Item::Impl(it) => (&it.attrs, None),
        Item::Mod(it) => (&it.attrs, None),
        Item::Use(it) => (&it.attrs, None),
        _ => return (&[], None),
    };
    (attributes, name.map(ToString::to_string))
}

//! Name resolution within one marked item or module, by Rust's rules.
//!
//! A path ends either at an item declared here or outside, where only rustc can follow it.

use super::Namespace;
use super::builtins::{Builtin, Form};
use super::route::{Route, is_capitalised, spelling};
use proc_macro2::Ident;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use syn::UseTree;

/// A name that takes more imports than this to reach counts as unmarked, which spares the stack.
const MOST_IMPORTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// A module that generated code can be put in, with its number. The scope around a single
    /// marked item counts as one.
    Host(usize),
    /// A module inside a function body.
    Module,
    Block,
}

struct Scope {
    kind: ScopeKind,
    parent: Option<usize>,
    names: HashMap<String, Vec<Declaration>>,
    globs: Vec<Declaration>,
}

struct Declaration {
    meaning: Meaning,
    /// The scope within which a glob can import it.
    visible_in: usize,
}

pub enum Meaning {
    /// An index into the unit's items, and the namespaces that it has a name in.
    Item(usize, &'static [Namespace]),
    Module(usize),
    /// Declared here, but of no use to a kernel.
    HostOnly(Namespace),
    Import(Import),
}

pub struct Import {
    route: Route,
    /// Set while it is followed: an import cannot be resolved through itself.
    busy: Cell<bool>,
    glob_target: OnceCell<Option<Target>>,
}

impl Meaning {
    pub fn import(route: Route) -> Self {
        Self::Import(Import { route, busy: Cell::new(false), glob_target: OnceCell::new() })
    }
}

#[derive(Clone)]
pub enum Target {
    Module(usize),
    /// An item, and the variant if one was imported.
    Item(usize, Vec<Ident>),
    HostOnly,
    Outside(Outside),
}

/// A path for rustc to resolve.
#[derive(Clone)]
pub struct Outside {
    pub host: usize,
    /// The glob imports in function bodies that stand between the path and its host.
    pub globs: Vec<Route>,
    pub route: Route,
}

impl Outside {
    pub fn bare(host: usize, name: &Ident) -> Self {
        Self { host, globs: Vec::new(), route: Route::name(name) }
    }

    /// Equal for two paths of one host that rustc is sure to resolve alike.
    pub fn key(&self) -> String {
        self.globs.iter().chain([&self.route]).map(|route| route.text() + " ").collect()
    }
}

/// The globs of outside modules and enums that the search for a name could not look into.
#[derive(Default)]
pub struct Passed {
    pub modules: Vec<Route>,
    pub enums: Vec<Outside>,
}

pub struct Resolved {
    pub target: Target,
    /// How many of the path's segments lead to the target.
    pub len: usize,
    pub passed: Passed,
}

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    variants: HashMap<usize, HashSet<String>>,
    root_name: Option<Ident>,
    /// How many imports are being followed.
    import_depth: Cell<usize>,
    /// The first scope is the root of a crate, and not just of what is marked.
    is_crate: bool,
    /// The paths from the crate's root that were taken to lead back to the marked module.
    pub own_paths: RefCell<Vec<Route>>,
}

impl Scopes {
    pub fn of_crate() -> Self {
        Self { is_crate: true, ..Self::default() }
    }

    pub fn open(&mut self, kind: ScopeKind, parent: Option<usize>) -> usize {
        self.scopes.push(Scope { kind, parent, names: HashMap::new(), globs: Vec::new() });
        self.scopes.len() - 1
    }

    pub fn name_root(&mut self, name: Ident) {
        self.root_name = Some(name);
    }

    pub fn kind(&self, scope: usize) -> ScopeKind {
        self.scopes[scope].kind
    }

    /// With no name, `meaning` is a glob import.
    pub fn declare(
        &mut self,
        scope: usize,
        name: Option<&Ident>,
        visibility: &syn::Visibility,
        meaning: Meaning,
    ) {
        let module = self.module_of(scope);
        let visible_in = match visibility {
            syn::Visibility::Inherited => module,
            syn::Visibility::Restricted(to) if to.path.is_ident("self") => module,
            syn::Visibility::Restricted(to) if to.path.is_ident("super") => {
                self.parent_module(module).unwrap_or(0)
            }
            _ => 0,
        };
        let scope = &mut self.scopes[scope];
        let list = match name {
            Some(name) => scope.names.entry(spelling(name)).or_default(),
            None => &mut scope.globs,
        };
        // An import may turn out to be in another namespace, so items are tried first.
        let at = if matches!(meaning, Meaning::Import(_)) { list.len() } else { 0 };
        list.insert(at, Declaration { meaning, visible_in });
    }

    /// Declares all that a `use` imports. Gives the path of each name that it brings.
    pub fn declare_use(&mut self, scope: usize, import: &syn::ItemUse) -> Vec<Route> {
        let root = Route { absolute: import.leading_colon.is_some(), ..Route::default() };
        self.declare_tree(scope, &import.vis, &root, &import.tree)
    }

    fn declare_tree(
        &mut self,
        scope: usize,
        visibility: &syn::Visibility,
        route: &Route,
        tree: &UseTree,
    ) -> Vec<Route> {
        let (source, rename) = match tree {
            UseTree::Path(it) => {
                return self.declare_tree(scope, visibility, &route.join(&it.ident), &it.tree);
            }
            UseTree::Group(it) => {
                let trees = it.items.iter();
                return trees
                    .flat_map(|it| self.declare_tree(scope, visibility, route, it))
                    .collect();
            }
            UseTree::Glob(_) => {
                self.declare(scope, None, visibility, Meaning::import(route.clone()));
                return Vec::new();
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(&it.rename)),
        };
        let route = if source == "self" { route.clone() } else { route.join(source) };
        let Some(name) = rename.or(route.segments.last()) else { return Vec::new() };
        self.declare(scope, Some(name), visibility, Meaning::import(route.clone()));
        vec![route]
    }

    pub fn declare_variants(&mut self, item: usize, variants: impl Iterator<Item = String>) {
        self.variants.insert(item, variants.collect());
    }

    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    fn module_of(&self, scope: usize) -> usize {
        self.outwards(scope).find(|&scope| self.kind(scope) != ScopeKind::Block).unwrap_or(0)
    }

    fn parent_module(&self, module: usize) -> Option<usize> {
        self.scopes[module].parent.map(|parent| self.module_of(parent))
    }

    pub fn host_of(&self, scope: usize) -> usize {
        let number = |scope| match self.kind(scope) {
            ScopeKind::Host(number) => Some(number),
            _ => None,
        };
        self.outwards(scope).find_map(number).unwrap_or(0)
    }

    /// Follows `route` as far as an item or, outside, a type. `None` is a mistake for rustc to find.
    pub fn resolve(&self, scope: usize, route: &Route, namespace: Namespace) -> Option<Resolved> {
        let namespace_at =
            |at: usize| if at + 1 == route.segments.len() { namespace } else { Namespace::Type };
        let mut passed = Passed::default();
        let mut target = self.first_segment(scope, route, namespace_at(0), &mut passed)?;
        let mut len = 1;
        while let Some(segment) = route.segments.get(len) {
            target = match target {
                Target::Module(module) => self.member(module, segment, namespace_at(len))?,
                Target::Outside(outside) if self.leads_back(&outside.route, segment) => {
                    if !outside.route.starts_with(&["super"]) {
                        self.own_paths.borrow_mut().push(outside.route);
                    }
                    self.member(0, segment, namespace_at(len))?
                }
                Target::Outside(outside) if outside.route.type_len().is_none() => {
                    Target::Outside(Outside { route: outside.route.join(segment), ..outside })
                }
                _ => break,
            };
            len += 1;
        }
        Some(Resolved { target, len, passed })
    }

    /// Looks for a name in just the innermost `blocks`.
    pub fn find_in_blocks(
        &self,
        scope: usize,
        blocks: usize,
        name: &Ident,
        namespace: Namespace,
    ) -> (Option<Target>, Passed) {
        let mut passed = Passed::default();
        let find = |block| self.find(block, &mut Search::new(block, name, namespace, &mut passed));
        (self.outwards(scope).take(blocks).find_map(find), passed)
    }

    /// Whether a path such as `crate::shapes` is the marked module, as far as names can tell.
    /// Asking rustc would make the module wait for itself.
    fn leads_back(&self, route: &Route, next: &Ident) -> bool {
        let is_sibling = route.starts_with(&["super"]) && route.segments.len() == 2;
        (is_sibling || route.starts_with(&["crate", "$crate"]))
            && route.segments.last() == self.root_name.as_ref()
            && self.scopes[0].names.get(&spelling(next)).is_some_and(|declarations| {
                declarations.iter().any(|it| !matches!(it.meaning, Meaning::Import(_)))
            })
    }

    fn first_segment(
        &self,
        scope: usize,
        route: &Route,
        namespace: Namespace,
        passed: &mut Passed,
    ) -> Option<Target> {
        let name = route.segments.first()?;
        if name == "self" {
            return Some(Target::Module(self.module_of(scope)));
        } else if name == "crate" && self.is_crate {
            return Some(Target::Module(0));
        } else if name == "super" {
            return self.member(self.module_of(scope), name, namespace);
        } else if !route.is_anchored() {
            for outer in self.outwards(scope) {
                let mut search = Search::new(outer, name, namespace, passed);
                if let Some(target) = self.find(outer, &mut search) {
                    return Some(target);
                } else if self.kind(outer) != ScopeKind::Block {
                    break;
                }
            }
        }
        let globs = passed.modules.iter().rev().cloned().collect();
        Some(Target::Outside(Outside { host: self.host_of(scope), globs, route: route.prefix(1) }))
    }

    fn member(&self, module: usize, name: &Ident, namespace: Namespace) -> Option<Target> {
        let outside =
            |host, route| Some(Target::Outside(Outside { host, globs: Vec::new(), route }));
        if name == "super" {
            let parent = self.parent_module(module).map(Target::Module);
            return parent.or_else(|| outside(0, Route::name(name)));
        }
        let found =
            self.find(module, &mut Search::new(module, name, namespace, &mut Passed::default()));
        match self.kind(module) {
            ScopeKind::Host(host) if found.is_none() => {
                outside(host, Route::keyword("self").join(name))
            }
            _ => found,
        }
    }

    /// Looks at what `scope` declares, then through its globs.
    fn find(&self, scope: usize, search: &mut Search) -> Option<Target> {
        if !search.visited.insert(scope) {
            return None;
        }
        let from = search.from;
        let visible = |it: &&Declaration| self.outwards(from).any(|outer| outer == it.visible_in);
        let named = self.scopes[scope].names.get(&search.spelling).into_iter().flatten();
        let found = named.filter(visible).find_map(|it| self.follow(scope, &it.meaning, search));
        // A later glob may start with a name from an earlier one, so it counts as the inner.
        let mut globs = self.scopes[scope].globs.iter().rev().filter(visible);
        found.or_else(|| globs.find_map(|glob| self.find_in_glob(scope, &glob.meaning, search)))
    }

    fn follow(&self, scope: usize, meaning: &Meaning, search: &Search) -> Option<Target> {
        let namespace = search.namespace;
        match meaning {
            Meaning::Item(item, namespaces) => {
                namespaces.contains(&namespace).then(|| Target::Item(*item, Vec::new()))
            }
            Meaning::HostOnly(its) => (*its == namespace).then_some(Target::HostOnly),
            Meaning::Module(module) => {
                (namespace == Namespace::Type).then_some(Target::Module(*module))
            }
            // `use blur::blur` brings a function or a macro, and leaves the module's name alone.
            Meaning::Import(import)
                if namespace == Namespace::Type
                    && import.route.bare().is_none()
                    && import.route.starts_with(&[&search.spelling]) =>
            {
                None
            }
            Meaning::Import(import) => self.follow_import(scope, import, namespace),
        }
    }

    fn follow_import(&self, scope: usize, import: &Import, namespace: Namespace) -> Option<Target> {
        let depth = self.import_depth.get();
        if depth == MOST_IMPORTS || import.busy.replace(true) {
            return None;
        }
        self.import_depth.set(depth + 1);
        let resolved = self.resolve(scope, &import.route, namespace);
        self.import_depth.set(depth);
        import.busy.set(false);
        let Resolved { mut target, len, .. } = resolved?;
        let variant = &import.route.segments[len..];
        match &mut target {
            Target::Item(_, rest) => rest.extend_from_slice(variant),
            Target::Outside(outside) => outside.route.segments.extend_from_slice(variant),
            Target::Module(_) | Target::HostOnly => {}
        }
        Some(target)
    }

    fn find_in_glob(&self, scope: usize, glob: &Meaning, search: &mut Search) -> Option<Target> {
        let Meaning::Import(glob) = glob else { return None };
        if glob.busy.get() {
            return None;
        }
        let target =
            glob.glob_target.get_or_init(|| self.follow_import(scope, glob, Namespace::Type));
        let in_body = !matches!(self.kind(scope), ScopeKind::Host(_));
        match target.as_ref()? {
            Target::Module(module) => {
                let found = self.find(*module, search);
                let is_other_host = matches!(self.kind(*module),
                    ScopeKind::Host(host) if host != self.host_of(scope));
                if found.is_none() && in_body && is_other_host {
                    search.passed.modules.push(glob.route.clone());
                }
                return found;
            }
            Target::Item(item, _) if self.variants.get(item)?.contains(&search.spelling) => {
                return Some(Target::Item(*item, vec![search.name.clone()]));
            }
            // Which of std's two `PI`s it is shows only here.
            Target::Outside(outside)
                if in_body
                    && outside.route.is_in_std()
                    && outside.route.text().ends_with("::consts")
                    && Builtin::named(&search.spelling, search.namespace)
                        .is_some_and(|builtin| builtin.form == Form::Float)
                    && search.passed.modules.iter().all(Route::is_in_std) =>
            {
                let route = outside.route.join(search.name);
                return Some(Target::Outside(Outside { route, ..outside.clone() }));
            }
            Target::Outside(outside) => {
                let is_enum = outside.route.segments.last().is_some_and(is_capitalised);
                if is_enum && is_capitalised(search.name) {
                    search.passed.enums.push(outside.clone());
                }
                if in_body && (!is_enum || outside.route.text().ends_with("Ordering")) {
                    let here = outside.host == self.host_of(scope);
                    let route = if here { &outside.route } else { &glob.route };
                    search.passed.modules.push(route.clone());
                }
            }
            Target::Item(..) | Target::HostOnly => {}
        }
        None
    }
}

struct Search<'a> {
    from: usize,
    name: &'a Ident,
    spelling: String,
    namespace: Namespace,
    /// Globs may form a cycle.
    visited: HashSet<usize>,
    passed: &'a mut Passed,
}

impl<'a> Search<'a> {
    fn new(from: usize, name: &'a Ident, namespace: Namespace, passed: &'a mut Passed) -> Self {
        Self { from, name, spelling: spelling(name), namespace, visited: HashSet::new(), passed }
    }
}

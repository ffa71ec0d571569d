//! Finds the definition that a call means: in textual scope, by a path, or outside the item.
//!
//! Where these could disagree, rustc refuses the call as ambiguous.

use super::Source;
use super::hygiene::{Definition, Hygiene};
use super::rules::Rules;
use super::token::{self, Token};
use crate::program::Namespace;
use crate::program::route::{Route, spelling};
use crate::program::scopes::{Meaning, Outside, ScopeKind, Scopes, Target};
use proc_macro2::Ident;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Item, UseTree};

/// Only macros are declared in these scopes, so they can pass for values.
const MACROS: Namespace = Namespace::Value;

pub struct Lookup<'a> {
    source: Source<'a>,
    scopes: Scopes,
    /// The one that the walk is in.
    pub scope: usize,
    /// The macros that a `use` has given a path.
    imported: Vec<Rc<Definition>>,
    /// Those with `#[macro_export]`.
    exported: HashMap<String, Rc<Definition>>,
    outside: HashMap<String, Option<Rc<Definition>>>,
}

impl Definition {
    pub fn new(item: &syn::ItemMacro, name: &Ident, rules: &[Token]) -> Rc<Self> {
        let is_certain = !has_attribute(&item.attrs, "cfg");
        let rules = Rules::read(rules).filter(|_| is_certain);
        Rc::new(Self { name: spelling(name), rules })
    }
}

pub fn has_attribute(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|it| crate::program::signature::is_named(it, name))
}

impl<'a> Lookup<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let (scopes, imported, exported, outside) = Default::default();
        Self { source, scopes, scope: 0, imported, exported, outside }
    }

    /// Opens the scope of the marked module, or the one around a single item.
    pub fn open_root(&mut self, module: Option<&Ident>) {
        // Only the scopes of a body keep track of the globs that a search has passed.
        self.scopes.open(module.map_or(ScopeKind::Host(0), |_| ScopeKind::Module), None);
        module.into_iter().for_each(|name| self.scopes.name_root(name.clone()));
    }

    pub fn open_block(&mut self) {
        self.scope = self.scopes.open(ScopeKind::Block, Some(self.scope));
    }

    /// Moves into a module that has been declared.
    pub fn enter_module(&mut self, name: &Ident) {
        let found = self.scopes.resolve(self.scope, &Route::name(name), Namespace::Type);
        if let Some(Target::Module(module)) = found.map(|it| it.target) {
            self.scope = module;
        }
    }

    /// Declares all that has a path, which a call may use from anywhere. Definitions come into
    /// textual scope on the way, and the caller forgets them.
    pub fn declare(&mut self, item: &Item, hygiene: &mut Hygiene) {
        match item {
            Item::Macro(it) if let Some(name) = &it.ident => {
                let definition = Definition::new(it, name, &token::read(it.mac.tokens.clone()));
                if has_attribute(&it.attrs, "macro_export") {
                    self.exported.insert(spelling(name), definition.clone());
                }
                hygiene.define(definition);
            }
            Item::Use(import) => {
                self.scopes.declare_use(self.scope, import);
                self.import(&import.tree, &import.vis, hygiene);
            }
            Item::Mod(syn::ItemMod { attrs, vis, ident, content: Some((_, items)), .. }) => {
                let (outer, position) = (self.scope, hygiene.position());
                self.scope = self.scopes.open(ScopeKind::Module, Some(outer));
                self.scopes.declare(outer, Some(ident), vis, Meaning::Module(self.scope));
                items.iter().for_each(|item| self.declare(item, hygiene));
                self.scope = outer;
                if !has_attribute(attrs, "macro_use") {
                    hygiene.forget_since(position);
                }
            }
            _ => {}
        }
    }

    /// Gives a path to each macro in textual scope that a `use` names.
    pub fn import(&mut self, tree: &UseTree, visibility: &syn::Visibility, hygiene: &Hygiene) {
        let (source, name) = match tree {
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
            UseTree::Group(it) => {
                return it.items.iter().for_each(|tree| self.import(tree, visibility, hygiene));
            }
            UseTree::Path(_) | UseTree::Glob(_) => return,
        };
        if let Some(definition) = hygiene.definition(source) {
            let meaning = Meaning::Item(self.imported.len(), &[MACROS]);
            self.scopes.declare(self.scope, Some(name), visibility, meaning);
            self.imported.push(definition);
        }
    }

    pub fn find(&mut self, path: &syn::Path, hygiene: &Hygiene) -> Option<Rc<Definition>> {
        if let Some(definition) = path.get_ident().and_then(|name| hygiene.definition(name)) {
            return Some(definition);
        }
        let route = Route::of(path, usize::MAX);
        let resolved = self.scopes.resolve(self.scope, &route, MACROS)?;
        match resolved.target {
            _ if resolved.len < route.segments.len() => None,
            Target::Item(number, _) => Some(self.imported[number].clone()),
            Target::Outside(outside) => self.find_outside(&outside),
            Target::Module(_) | Target::HostOnly => None,
        }
    }

    fn find_outside(&mut self, outside: &Outside) -> Option<Rc<Definition>> {
        let name = spelling(outside.route.segments.last()?);
        if outside.route.text() == format!("crate::{name}")
            && let Some(definition) = self.exported.get(&name)
        {
            return Some(definition.clone());
        }
        let read = |rules| Rc::new(Definition { name, rules: Rules::read(&token::read(rules)) });
        let fetch = || (self.source)(outside).map(read);
        self.outside.entry(outside.key()).or_insert_with(fetch).clone()
    }
}

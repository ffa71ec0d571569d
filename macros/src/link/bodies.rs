//! What the blocks of function bodies declare, which no check outside them can see.

use super::confirm::Place;
use super::generated::has_word;
use super::stamp::describe;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};
use syn::{Item, ItemUse, UseTree};

#[derive(Default)]
pub struct Bodies {
    /// By their number among the unit's scopes. Their hosts are filled in later.
    places: HashMap<usize, Place>,
    /// What the blocks so far declare.
    names: HashSet<String>,
    /// One of them imports from what they declare.
    has_local_imports: bool,
    /// The definitions of macros in them, and their imports that may not be std's own names.
    macro_sources: Vec<TokenStream>,
}

impl Bodies {
    pub fn enter(&mut self, block: usize, parent: usize, items: &[Item]) {
        let mut place = self.places.get(&parent).cloned().unwrap_or_default();
        for item in items {
            let name = match item {
                Item::Mod(module) => &module.ident,
                Item::Macro(definition) => {
                    self.macro_sources.push(definition.ident.to_token_stream());
                    continue;
                }
                _ if let Some((name, ..)) = describe(item) => name,
                _ => continue,
            };
            place.has_local_types |= !matches!(item, Item::Fn(_));
            self.names.insert(name.to_string());
        }
        let mut imports = TokenStream::new();
        for item in items {
            let Item::Use(import) = item else { continue };
            if !starts_with(&import.tree, &|name| name == "std" || name == "core")
                || has_word(import.tree.to_token_stream(), "as")
            {
                self.macro_sources.push(import.tree.to_token_stream());
            }
            let copy = self.copy_of(import, place.is_sealed);
            self.has_local_imports |= copy.is_none();
            imports.extend(copy);
        }
        if !imports.is_empty() {
            place.imports.push(imports);
        }
        self.places.insert(block, place);
    }

    /// The import as it is written outside the body, unless it starts within it.
    fn copy_of(&self, import: &ItemUse, is_in_module: bool) -> Option<TokenStream> {
        let is_local = |name: &Ident| {
            self.names.contains(&name.to_string())
                || is_in_module && (name == "self" || name == "super")
        };
        let (start, tree) = match &import.tree {
            UseTree::Path(path) if is_in_module && path.ident == "super" => {
                (quote!(self::), &*path.tree)
            }
            tree => (import.leading_colon.to_token_stream(), tree),
        };
        (!starts_with(tree, &is_local)).then(|| quote!(use #start #tree;))
    }

    /// Notes a module that stands in a body.
    pub fn seal(&mut self, module: usize, items: &[Item]) {
        self.places.insert(module, Place { is_sealed: true, ..Place::default() });
        self.enter(module, module, items);
    }

    pub fn place(&self, scope: usize, host: usize) -> Place {
        Place { host, ..self.places.get(&scope).cloned().unwrap_or_default() }
    }

    /// Whether a copy of the function's generic parameters could name what a block declares.
    pub fn may_be_named_by(&self, signature: &syn::Signature) -> bool {
        let syn::Signature { generics, inputs, .. } = signature;
        let (bounds, mut header) = (&generics.where_clause, inputs.to_token_stream());
        if !has_word(header.clone(), "impl") {
            header = TokenStream::new();
        }
        header.extend(quote!(#generics #bounds));
        self.has_local_imports || self.names.iter().any(|name| has_word(header.clone(), name))
    }

    pub fn may_have_macro(&self, name: &Ident) -> bool {
        self.macro_sources.iter().any(|source| has_word(source.clone(), &name.to_string()))
    }
}

/// Whether any path in the tree starts with such a name.
fn starts_with(tree: &UseTree, is_such: &dyn Fn(&Ident) -> bool) -> bool {
    match tree {
        UseTree::Path(syn::UsePath { ident, .. })
        | UseTree::Name(syn::UseName { ident })
        | UseTree::Rename(syn::UseRename { ident, .. }) => is_such(ident),
        UseTree::Group(group) => group.items.iter().any(|tree| starts_with(tree, is_such)),
        UseTree::Glob(_) => false,
    }
}

//! Where each scope of a marked item stands, so that a claim can be made as if from within it.

use crate::link::entry::next_group;
use kernelgraph_compiler::program::claims::{Claim, Fact, Setting};
use kernelgraph_compiler::program::route::Route;
use kernelgraph_compiler::program::{Program, ScopeId};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::UseTree;
use syn::parse::{ParseStream, Parser};

#[derive(Clone, Default)]
pub struct Place {
    pub host: usize,
    /// The `use` items of each block around it, outermost first.
    pub imports: Vec<TokenStream>,
    /// A body declares types or modules, which a copy of a generic header could not name.
    pub has_local_types: bool,
    /// It is in a module within a body, of whose scope only the imports can be copied.
    pub is_sealed: bool,
    /// The item that stands here, if a claim may need [a copy](super::copy) of it.
    pub source: TokenStream,
}

impl Place {
    pub fn is_plain(&self) -> bool {
        let has_tokens = !self.imports.is_empty() || !self.source.is_empty();
        self.host == 0 && !has_tokens && !self.has_local_types && !self.is_sealed
    }

    /// Claims with equal keys can stand together.
    pub fn key(&self, site: Option<&Setting>) -> String {
        let mut key: String = self.imports.iter().map(|block| format!("{{{block}}}")).collect();
        if let Some(Setting { item, member, is_generic: true, .. }) = site {
            key += &format!("{} {member}", item.0);
        }
        key
    }

    pub fn under_imports(&self, depth: usize, inside: TokenStream) -> TokenStream {
        self.imports.iter().rev().fold(inside, |inside, block| {
            let imports = imports_seen_from(block, depth);
            quote!(#imports { #inside })
        })
    }

    /// The same with a module for each block, as only a module can hand its traits on by a glob.
    pub fn in_modules(&self, depth: usize, inside: TokenStream) -> TokenStream {
        // Within a function, an import may start at a name that no module can see.
        let blocks = if depth == 0 { &[] } else { &self.imports[..] };
        let inside = blocks.iter().enumerate().rfold(inside, |inside, (at, block)| {
            let imports = imports_seen_from(block, depth + at + 2);
            quote!(mod __block { use super::*; #imports #inside })
        });
        let host = Route::keyword("self").seen_from(depth + 1);
        quote!(mod __host { use #host::*; #inside })
    }

    /// The place with the name of its scope, as [`Places::read`] takes them.
    pub fn write(&self, scope: &str) -> TokenStream {
        let Self { host, imports, has_local_types, is_sealed, source } = self;
        let host = Literal::usize_unsuffixed(*host);
        quote!((#scope #host #has_local_types #is_sealed (#source) #((#imports))*))
    }
}

fn imports_seen_from(block: &TokenStream, depth: usize) -> TokenStream {
    let file: Option<syn::File> = syn::parse2(block.clone()).ok();
    let imports = file.into_iter().flat_map(|it| it.items).map(|item| match item {
        syn::Item::Use(syn::ItemUse { leading_colon: None, tree, .. }) => {
            let tree = seen_from(&tree, depth);
            quote!(use #tree;)
        }
        absolute => absolute.into_token_stream(),
    });
    imports.collect()
}

fn seen_from(tree: &UseTree, depth: usize) -> TokenStream {
    match tree {
        UseTree::Path(path) => {
            let (start, rest) = (Route::name(&path.ident).seen_from(depth), &path.tree);
            quote!(#start::#rest)
        }
        UseTree::Group(group) => {
            let trees = group.items.iter().map(|tree| seen_from(tree, depth));
            quote!({ #(#trees),* })
        }
        UseTree::Name(_) | UseTree::Rename(_) | UseTree::Glob(_) => tree.to_token_stream(),
    }
}

/// A scope that is not listed is that of the first host.
#[derive(Default)]
pub struct Places {
    listed: HashMap<ScopeId, Place>,
    plain: Place,
}

impl Places {
    pub fn read(tokens: TokenStream, program: &mut Program) -> syn::Result<Self> {
        let read = |input: ParseStream| {
            let scope = input.parse::<syn::LitStr>()?.value();
            let host = input.parse::<syn::LitInt>()?.base10_parse()?;
            let has_local_types = input.parse::<syn::LitBool>()?.value;
            let is_sealed = input.parse::<syn::LitBool>()?.value;
            let mut blocks = input.parse::<TokenStream>()?.into_iter();
            let source = next_group(&mut blocks)?;
            let imports = std::iter::from_fn(|| next_group(&mut blocks).ok()).collect();
            Ok((scope, Place { host, imports, has_local_types, is_sealed, source }))
        };
        let (mut places, mut tokens) = (Self::default(), tokens.into_iter());
        while let Ok(group) = next_group(&mut tokens) {
            let (scope, place) = read.parse2(group)?;
            places.listed.insert(program.scope_named(&scope), place);
        }
        Ok(places)
    }

    pub fn host_of(&self, scope: ScopeId) -> usize {
        self.listed.get(&scope).map_or(0, |place| place.host)
    }

    pub fn of(&self, site: Option<&Setting>) -> &Place {
        site.map_or(&self.plain, |site| self.at(site.scope))
    }

    pub fn at(&self, scope: ScopeId) -> &Place {
        self.listed.get(&scope).unwrap_or(&self.plain)
    }

    /// Whether the generic header of an item in this scope means the same outside all bodies.
    pub fn can_copy_header(&self, scope: ScopeId) -> bool {
        let around = self.at(scope);
        !around.is_sealed && !around.has_local_types
    }

    /// Whether the copy of the claim's scope is close enough for it.
    pub fn can_hold(&self, Claim { fact, site, .. }: &Claim) -> bool {
        let needs_no_names = matches!(
            fact,
            Fact::NoMethod { .. }
                | Fact::NoTrait { .. }
                | Fact::NoInherent { .. }
                | Fact::NoImpl { .. }
                | Fact::NoIndex { .. }
                | Fact::NoDrop { .. }
        );
        needs_no_names || !self.of(site.as_ref()).is_sealed
    }
}

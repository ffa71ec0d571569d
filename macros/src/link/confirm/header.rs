//! Copies the generic parameters and bounds of a function, and of its `impl` or trait, into the
//! header of a free function.

use crate::link::entry::ident;
use crate::link::stamp::as_arguments;
use kernelgraph_compiler::program::Program;
use kernelgraph_compiler::program::claims::{SELF_PARAMETER, Setting, anonymous_parameter};
use kernelgraph_compiler::program::route::{rebase, spelling};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, ImplItem, Item, Signature, TraitItem, Type, parse_quote};

/// All that stands between the name of a function and its body.
pub fn of(program: &Program, site: &Setting, depth: usize) -> Option<TokenStream> {
    let is_meant = |signature: &&Signature| spelling(&signature.ident) == site.member;
    let mut rewriter = Rewriter { depth, this: None, implemented: None };
    let (mut generics, signature) = match &program.items[site.item.0 as usize].syntax {
        Item::Fn(function) => (Generics::default(), Some(&function.sig)),
        Item::Impl(block) => {
            let mut this = (*block.self_ty).clone();
            NameLifetimes.visit_type_mut(&mut this);
            rewriter.this = Some(this);
            rewriter.implemented = block.trait_.as_ref().map(|it| it.0.clone());
            let mut signatures = block.items.iter().filter_map(|member| match member {
                ImplItem::Fn(it) => Some(&it.sig),
                _ => None,
            });
            (block.generics.clone(), signatures.find(is_meant))
        }
        Item::Trait(declared) => {
            let (this, name) = (ident(SELF_PARAMETER), &declared.ident);
            let arguments = as_arguments(&declared.generics);
            let mut generics = declared.generics.clone();
            generics.params.push(parse_quote!(#this: ?::core::marker::Sized + #name #arguments));
            rewriter.this = Some(parse_quote!(#this));
            let mut signatures = declared.items.iter().filter_map(|member| match member {
                TraitItem::Fn(it) => Some(&it.sig),
                _ => None,
            });
            (generics, signatures.find(is_meant))
        }
        Item::Struct(syn::ItemStruct { generics, ident: name, .. })
        | Item::Enum(syn::ItemEnum { generics, ident: name, .. }) => {
            let arguments = as_arguments(generics);
            rewriter.this = Some(parse_quote!(#name #arguments));
            (generics.clone(), None)
        }
        // An alias need not have the bounds that its type asks for.
        _ => return None,
    };
    if let Some(signature) = signature {
        add_own(&mut generics, signature.clone());
    }
    generics.params.insert(0, parse_quote!('__any));
    rewriter.visit_generics_mut(&mut generics);

    // A parameter of the type brings the bounds on lifetimes that the type implies.
    let mut this = rewriter.this.clone();
    if let Some(ty) = &mut this {
        rewriter.visit_type_mut(ty);
    }
    let (this, (params, _, where_clause)) = (this.iter(), generics.split_for_impl());
    Some(quote!(#params (#(_: &#this)*) #where_clause))
}

fn add_own(generics: &mut Generics, mut signature: Signature) {
    generics.params.extend(signature.generics.params);
    let predicates = signature.generics.where_clause.into_iter().flat_map(|it| it.predicates);
    generics.make_where_clause().predicates.extend(predicates);
    let mut anonymous = NameImplTraits(Vec::new());
    signature.inputs.iter_mut().for_each(|input| anonymous.visit_fn_arg_mut(input));
    generics.params.extend(anonymous.0);
}

/// Makes a parameter of each `impl Trait`, inner ones first, as the front end numbers them.
struct NameImplTraits(Vec<GenericParam>);

impl VisitMut for NameImplTraits {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
            let name = ident(&anonymous_parameter(self.0.len()));
            let traits = bounds.iter().filter(|it| matches!(it, syn::TypeParamBound::Trait(_)));
            self.0.push(parse_quote!(#name: #(#traits)+*));
            *ty = parse_quote!(#name);
        }
    }
}

/// An `impl` may leave lifetimes out of its type, where a bound may not.
struct NameLifetimes;

impl VisitMut for NameLifetimes {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('__any));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = parse_quote!('__any);
        }
    }
}

/// Spells out `Self`, and keeps `self::` and `super::` meaning the same.
struct Rewriter {
    depth: usize,
    this: Option<Type>,
    implemented: Option<syn::Path>,
}

impl VisitMut for Rewriter {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let (Type::Path(syn::TypePath { qself: None, path, .. }), Some(this)) =
            (&*ty, &self.this)
            && path.segments[0].ident == "Self"
        {
            let rest: Vec<_> = path.segments.iter().skip(1).collect();
            *ty = match &self.implemented {
                _ if rest.is_empty() => this.clone(),
                Some(implemented) => parse_quote!(<#this as #implemented> #(::#rest)*),
                None => parse_quote!(<#this> #(::#rest)*),
            };
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        let before = ty.path.segments.len();
        visit_mut::visit_type_path_mut(self, ty);
        // The path of the trait may have grown.
        if let Some(qself) = &mut ty.qself {
            qself.position += ty.path.segments.len() - before;
        }
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        rebase(path, self.depth);
    }
}

//! Says, from its spelling alone, what the host gives for a parameter's type.
//!
//! The front end goes by what the type really is, and has rustc confirm that the two agree.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A slot, which may have a shape and may be optional. It is always `Copy` and `Debug`.
    Slot,
    /// A struct of slots, which can be named only if the type arguments are `'static`.
    Slots,
    Value,
}

pub fn of(root: &TokenStream, ty: &Type, is_each: bool) -> (TokenStream, Kind) {
    let slot = |element| {
        let element = stored(element);
        (quote!(#root::Slot<#element>), Kind::Slot)
    };
    let (named, is_borrowed) = match peel(ty) {
        Type::Reference(reference) => (peel(&reference.elem), true),
        value => (value, false),
    };
    match (named, last_segment(named)) {
        (Type::Slice(slice), _) if is_borrowed => slot(&slice.elem),
        (_, Some((_, arguments))) if matches!(arguments[0], GenericArgument::Lifetime(_)) => {
            let mut lasting = named.clone();
            MakeStatic.visit_type_mut(&mut lasting);
            let span = Span::call_site().located_at(named.span());
            (quote_spanned!(span=> <#lasting as #root::__private::HasSlots>::Slots), Kind::Slots)
        }
        (_, Some((name, arguments)))
            if is_borrowed
                && name == "View"
                && let [GenericArgument::Type(element), axes] = arguments[..] =>
        {
            let element = stored(element);
            (quote!(#root::Shaped<#element, #axes>), Kind::Slot)
        }
        (_, Some((name, arguments)))
            if is_borrowed && name == if is_each { "Texel" } else { "Texture" } =>
        {
            (quote!(#root::texture::TextureSlot<#(#arguments),*>), Kind::Slot)
        }
        _ if is_borrowed || is_each => slot(named),
        (_, Some((name, arguments)))
            if name == "Option"
                && let [GenericArgument::Type(inner)] = arguments[..]
                && let Type::Reference(_) = peel(inner) =>
        {
            let (inner, kind) = of(root, inner, false);
            (quote!(::core::option::Option<#inner>), kind)
        }
        _ => (stored(named), Kind::Value),
    }
}

/// Drops parentheses, and the invisible ones around a macro's argument.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

/// The name that a path ends in, if it has at least one generic argument.
fn last_segment(ty: &Type) -> Option<(&syn::Ident, Vec<&GenericArgument>)> {
    let Type::Path(path) = peel(ty) else { return None };
    let last = path.path.segments.last()?;
    let syn::PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    (!list.args.is_empty()).then(|| (&last.ident, list.args.iter().collect()))
}

pub struct MakeStatic;

impl VisitMut for MakeStatic {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        lifetime.ident = syn::Ident::new("static", lifetime.ident.span());
    }
}

fn stored(ty: &Type) -> TokenStream {
    if can_be_field(ty) { without_atomics(ty) } else { quote!(()) }
}

/// A buffer of `Atomic<T>` holds plain `T`s for the host.
fn without_atomics(ty: &Type) -> TokenStream {
    match (peel(ty), last_segment(ty)) {
        (Type::Array(syn::TypeArray { elem, len, .. }), _) => {
            let element = without_atomics(elem);
            quote!([#element; #len])
        }
        (_, Some((name, arguments))) if name == "Atomic" => arguments[0].to_token_stream(),
        _ => ty.to_token_stream(),
    }
}

/// The front end refuses the types that cannot, and a second error would only confuse.
fn can_be_field(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type(&mut self, ty: &Type) {
            self.0 &= match ty {
                Type::Path(path) => !path.path.is_ident("str"),
                _ => {
                    matches!(ty, Type::Array(_) | Type::Tuple(_) | Type::Paren(_) | Type::Group(_))
                }
            };
            visit::visit_type(self, ty);
        }
        fn visit_lifetime(&mut self, _: &syn::Lifetime) {
            self.0 = false;
        }
        fn visit_expr(&mut self, _: &syn::Expr) {}
    }
    let mut finder = Finder(true);
    finder.visit_type(ty);
    finder.0
}

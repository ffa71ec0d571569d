//! Lets a marked struct or enum be a by-value parameter, provided that its fields can.
//!
//! The impl stands beside the type, where private fields are in reach.

use super::binding::with_bounds;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;
use syn::{Field, Generics, Item};

/// The impl for a struct or an enum. A module gains those of its own items.
pub fn implement(root: &TokenStream, item: &mut Item) -> TokenStream {
    let (private, packable) = (quote!(#root::__private), super::packable::implement(root, item));
    let value = match item {
        Item::Struct(it) => {
            let copies = super::packable::has_packed_repr(it);
            of_struct(&private, it, copies, |locals| locals)
        }
        Item::Enum(it) => of_enum(&private, it),
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
            let impls = items.iter_mut().map(|item| implement(root, item)).collect();
            items.push(Item::Verbatim(impls));
            return TokenStream::new();
        }
        _ => return TokenStream::new(),
    };
    quote!(#packable #value)
}

/// The struct is another crate's, so the orphan rule asks for a type of this one.
pub fn of_mirror(private: &TokenStream, item: &syn::ItemStruct) -> TokenStream {
    let value = of_struct(private, item, true, |locals| quote!(__Locals<#locals>));
    quote!(pub struct __Locals<T>(T); #value)
}

/// It `copies` the fields where they may be packed, and so cannot be borrowed.
fn of_struct(
    private: &TokenStream,
    item: &syn::ItemStruct,
    copies: bool,
    local: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let parts = Parts::new(private, item.fields.iter().collect(), copies);
    let pushes = item.fields.members().zip(&parts.fields).map(|(member, (ty, local))| {
        let field = if copies { quote!({ self.#member }) } else { quote!(self.#member) };
        quote!(<#ty as #private::Value<#local>>::push_words(&#field, __words)?;)
    });
    parts.implement(&item.ident, &item.generics, local, 0, pushes.collect())
}

fn of_enum(private: &TokenStream, item: &syn::ItemEnum) -> TokenStream {
    let parts =
        Parts::new(private, item.variants.iter().flat_map(|it| &it.fields).collect(), false);
    let arms = item.variants.iter().zip(0u32..).map(|(variant, index)| {
        let name = &variant.ident;
        quote!(Self::#name { .. } => #index)
    });
    let members = item.variants.iter().flat_map(|it| it.fields.members().map(|at| (&it.ident, at)));
    let pushes = members.zip(&parts.fields).map(|((name, member), (_, local))| {
        quote! {
            #private::push_field::<_, #local>(match self {
                Self::#name { #member: __field, .. } => ::core::option::Option::Some(__field),
                _ => ::core::option::Option::None,
            }, __words)?;
        }
    });
    let body = quote!(__words.push(match *self { #(#arms),* }); #(#pushes)*);
    parts.implement(&item.ident, &item.generics, |locals| locals, 1, body)
}

/// A type's fields. Their impl has a parameter for the `Local` of each type among them.
struct Parts<'a> {
    private: &'a TokenStream,
    fields: Vec<(&'a syn::Type, Ident)>,
    locals: Vec<Ident>,
    bounds: Vec<TokenStream>,
}

impl<'a> Parts<'a> {
    fn new(private: &'a TokenStream, fields: Vec<&'a Field>, copies: bool) -> Self {
        let mut parts =
            Self { private, fields: Vec::new(), locals: Vec::new(), bounds: Vec::new() };
        let (mut known, copy) = (HashMap::new(), copies.then(|| quote!(+ ::core::marker::Copy)));
        for Field { ty, .. } in fields {
            // Two paths that start with `$crate` may read alike, and lead to different crates.
            let text = ty.to_token_stream().to_string();
            let key = (text.contains('$').then_some(parts.fields.len()), text);
            let local = known.entry(key).or_insert_with(|| {
                let local = format_ident!("__Local{}", parts.locals.len());
                parts.locals.push(local.clone());
                parts.bounds.push(quote!(for<'__a> #ty: #private::Value<#local> #copy));
                local
            });
            parts.fields.push((ty, local.clone()));
        }
        parts
    }

    fn implement(
        &self,
        name: &Ident,
        generics: &Generics,
        local: impl FnOnce(TokenStream) -> TokenStream,
        index_words: usize,
        body: TokenStream,
    ) -> TokenStream {
        let Self { private, fields, locals, bounds } = self;
        let mut all = generics.clone();
        all.params.extend(locals.iter().map(|it| syn::GenericParam::Type(it.clone().into())));
        let (params, arguments) = (all.split_for_impl().0, generics.split_for_impl().1);
        let (local, where_clause) =
            (local(quote!((#(#locals,)*))), with_bounds(generics, bounds.iter().cloned()));
        let words =
            fields.iter().map(|(ty, local)| quote!(<#ty as #private::Value<#local>>::WORDS));
        quote! {
            #[automatically_derived]
            #[doc(hidden)]
            #[allow(deprecated, unreachable_code, unreachable_patterns)]
            impl #params #private::Value<#local> for #name #arguments #where_clause {
                const WORDS: ::core::primitive::usize = #index_words #(+ #words)*;
                fn push_words(&self, __words: &mut ::std::vec::Vec<::core::primitive::u32>)
                    -> ::core::result::Result<(), ::core::primitive::usize> {
                    #body
                    ::core::result::Result::Ok(())
                }
            }
        }
    }
}

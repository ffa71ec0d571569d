//! Lets a marked struct or enum be a by-value parameter, provided that its fields can.
//!
//! The impl stands beside the type, where private fields are in reach.

use super::binding::with_bounds;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

/// The impl for a struct or an enum. A module gains those of its own items.
pub fn implement(root: &TokenStream, item: &mut Item) -> TokenStream {
    let (private, packable) = (quote!(#root::__private), super::packable::implement(root, item));
    let (name, generics, fields, index_words, body): (_, _, Vec<_>, usize, _) = match item {
        Item::Struct(it) => (&it.ident, &it.generics, vec![&it.fields], 0, of_struct(&private, it)),
        Item::Enum(it) => {
            let fields = it.variants.iter().map(|variant| &variant.fields).collect();
            (&it.ident, &it.generics, fields, 1, of_enum(&private, it))
        }
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
            let impls = items.iter_mut().map(|item| implement(root, item)).collect();
            items.push(Item::Verbatim(impls));
            return TokenStream::new();
        }
        _ => return TokenStream::new(),
    };
    let types: Vec<_> = fields.into_iter().flatten().map(|field| &field.ty).collect();
    let (params, arguments, _) = generics.split_for_impl();
    let copy = body.copies.then(|| quote!(+ ::core::marker::Copy));
    let bounds = types.iter().map(|ty| quote!(for<'__a> #ty: #private::Value #copy));
    let (where_clause, body) = (with_bounds(generics, bounds), body.tokens);
    quote! {
        #packable
        #[automatically_derived]
        #[doc(hidden)]
        #[allow(deprecated, unreachable_code, unreachable_patterns)]
        impl #params #private::Value for #name #arguments #where_clause {
            const WORDS: ::core::primitive::usize =
                #index_words #(+ <#types as #private::Value>::WORDS)*;
            fn push_words(&self, __words: &mut ::std::vec::Vec<::core::primitive::u32>)
                -> ::core::result::Result<(), ::core::primitive::usize> {
                #body
                ::core::result::Result::Ok(())
            }
        }
    }
}

/// The orphan rule keeps `Value` from another crate's struct. This stands beside a `__Local`.
pub fn of_mirror(private: &TokenStream, item: &syn::ItemStruct) -> TokenStream {
    let (name, (params, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let types: Vec<_> = item.fields.iter().map(|field| &field.ty).collect();
    let bounds =
        types.iter().map(|ty| quote!(for<'__a> #ty: #private::Value + ::core::marker::Copy));
    let (where_clause, members) = (with_bounds(&item.generics, bounds), item.fields.members());
    quote! {
        impl #params #private::Sent<__Local> for #name #arguments #where_clause {
            const WORD_COUNT: ::core::primitive::usize = 0 #(+ <#types as #private::Value>::WORDS)*;
            fn send(&self, __words: &mut ::std::vec::Vec<::core::primitive::u32>)
                -> ::core::result::Result<(), ::core::primitive::usize> {
                #(#private::Value::push_words(&{ self.#members }, __words)?;)*
                ::core::result::Result::Ok(())
            }
        }
    }
}

struct Body {
    tokens: TokenStream,
    /// The fields of a packed struct cannot be borrowed.
    copies: bool,
}

fn of_struct(private: &TokenStream, item: &syn::ItemStruct) -> Body {
    let copies = super::packable::has_packed_repr(item);
    let pushes = item.fields.members().map(|member| {
        let field = if copies { quote!({ self.#member }) } else { quote!(self.#member) };
        quote!(#private::Value::push_words(&#field, __words)?;)
    });
    Body { tokens: pushes.collect(), copies }
}

fn of_enum(private: &TokenStream, item: &syn::ItemEnum) -> Body {
    let arms = item.variants.iter().zip(0u32..).map(|(variant, index)| {
        let name = &variant.ident;
        quote!(Self::#name { .. } => #index)
    });
    let mut tokens = quote!(__words.push(match *self { #(#arms),* }););
    for variant in &item.variants {
        let name = &variant.ident;
        tokens.extend(variant.fields.members().map(|member| {
            quote! {
                #private::push_field(match self {
                    Self::#name { #member: __field, .. } => ::core::option::Option::Some(__field),
                    _ => ::core::option::Option::None,
                }, __words)?;
            }
        }));
    }
    Body { tokens, copies: false }
}

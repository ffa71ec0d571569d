//! `#[gpu(mirror = path)]`: describes a struct that cannot be marked where it is defined.
//!
//! The description becomes an import of the real struct. It may say only what rustc can confirm.

use super::binding::with_bounds;
use super::value;
use kernelgraph_compiler::program::builtins::DERIVES;
use kernelgraph_compiler::program::claims::{MIRROR_ATTRIBUTE, mirror_key};
use kernelgraph_compiler::program::route::Route;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Fields, GenericParam, Item, ItemStruct, Token};

/// The import that takes the item's place.
pub fn import(real: &syn::Path, item: &Item) -> syn::Result<TokenStream> {
    let Item::Struct(ItemStruct { attrs, vis, ident: name, .. }) = item else {
        let message = "only a struct can be mirrored; for anything else, write a `#[gpu]` item \
                       of your own that does the same";
        return Err(syn::Error::new(Span::call_site(), message));
    };
    if let Some(segment) = real.segments.iter().find(|it| !it.arguments.is_none()) {
        let message = "name the struct without arguments, and give the mirror its parameters";
        return Err(syn::Error::new_spanned(&segment.arguments, message));
    }
    let (docs, real) =
        (attrs.iter().filter(|it| it.path().is_ident("doc")), Route::of(real, usize::MAX));
    Ok(quote!(#(#docs)* #vis use #real as #name;))
}

/// Leaves the description with only the attributes that a kernel needs.
pub fn describe(item: &mut ItemStruct, key: u64) {
    item.attrs.retain(|it| it.path().is_ident("derive") || it.path().is_ident("repr"));
    let marker = Ident::new(MIRROR_ATTRIBUTE, Span::call_site());
    item.attrs.push(syn::parse_quote!(#[#marker = #key]));
}

/// Items that compile only if the description is true, once its `#[cfg]`s are evaluated.
pub fn confirm(root: &TokenStream, item: &ItemStruct) -> TokenStream {
    let (private, name) = (quote!(#root::__private), &item.ident);
    let (params, arguments, where_clause) = item.generics.split_for_impl();
    let (fields, defaults, derives) = (fields(&private, item), defaults(item), derives(item));
    let layout = layout(&private, item);
    let sent = value::of_mirror(&private, item);
    quote! {
        #[allow(dead_code, deprecated, unnameable_types, non_local_definitions, clippy::all)]
        const _: () = {
            pub enum __Local {}
            fn fields #params (__real: &#name #arguments) #where_clause { #fields }
            #defaults #derives #layout #sent
        };
    }
}

/// The pattern has no `..`, so it fails if a field is left out, or is private.
fn fields(private: &TokenStream, item: &ItemStruct) -> TokenStream {
    let name = &item.ident;
    let members: Vec<_> = item.fields.members().collect();
    let pattern = match item.fields {
        Fields::Named(_) => quote_spanned!(name.span()=> #name { #(#members: _),* }),
        Fields::Unnamed(_) => {
            let blanks = members.iter().map(|_| quote!(_));
            quote_spanned!(name.span()=> #name(#(#blanks),*))
        }
        Fields::Unit => quote_spanned!(name.span()=> #name {} | #name),
    };
    let real = Ident::new("__real", Span::call_site());
    let types = item.fields.iter().zip(&members).map(|(syn::Field { ty, .. }, member)| {
        quote_spanned!(ty.span()=> #private::RealField(&raw const #real.#member).is_mirrored_as::<#ty>();)
    });
    quote!(#[allow(unreachable_patterns, unused_parens)] let (#pattern) = *#real; #(#types)*)
}

/// Leaving out an argument must give both structs the same one.
fn defaults(item: &ItemStruct) -> TokenStream {
    let ItemStruct { ident: name, generics, .. } = item;
    let default = |param: &GenericParam| match param {
        GenericParam::Type(it) => it.default.as_ref().map(|it| it.1.to_token_stream()),
        GenericParam::Const(it) => it.default.as_ref().map(|it| it.1.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    };
    let argument = |param: &GenericParam| match param {
        GenericParam::Type(it) => it.ident.to_token_stream(),
        GenericParam::Const(it) => it.ident.to_token_stream(),
        GenericParam::Lifetime(it) => it.lifetime.to_token_stream(),
    };
    let checks = generics.params.iter().enumerate().filter_map(|(at, param)| {
        let (default, function) = (default(param)?, format_ident!("default{at}"));
        let before: Vec<_> = generics.params.iter().take(at).map(argument).collect();
        let (params, _, where_clause) = generics.split_for_impl();
        Some(quote_spanned! {default.span()=>
            fn #function #params (real: #name<#(#before),*>) -> #name<#(#before,)* #default>
            #where_clause { real }
        })
    });
    checks.collect()
}

/// A `Copy` type's clone is its copy. Nothing can show what the other derives' traits do.
fn derives(item: &ItemStruct) -> TokenStream {
    let lists = item.attrs.iter().filter(|it| it.path().is_ident("derive"));
    let parser = Punctuated::<syn::Path, Token![,]>::parse_terminated;
    let paths = lists.flat_map(|list| list.parse_args_with(parser).unwrap_or_default());
    let derived: Vec<_> = paths.filter_map(|it| Some(it.segments.last()?.ident.clone())).collect();
    let copy = derived.iter().find(|name| *name == "Copy");
    let is_unconfirmed =
        |name: &&Ident| DERIVES.iter().any(|it| name == it) && (*name != "Clone" || copy.is_none());
    let errors = derived.iter().filter(is_unconfirmed).map(|name| {
        let message = format!(
            "nothing shows that the real struct's `{name}` is the derived one, so a mirror \
             derives only `Clone` with `Copy`; write what it does in a `#[gpu]` helper"
        );
        syn::Error::new(name.span(), message).into_compile_error()
    });
    let check = copy.map(|copy| {
        let (name, (params, arguments, _)) = (&item.ident, item.generics.split_for_impl());
        let types = item.generics.type_params().map(|param| &param.ident);
        let bounds = with_bounds(&item.generics, types.map(|it| quote!(#it: ::core::marker::Copy)));
        quote_spanned! {copy.span()=>
            fn copy #params (real: &#name #arguments) -> impl ::core::marker::Copy #bounds {
                ::core::option::Option::<&#name #arguments>::copied(::core::option::Option::Some(real))
            }
        }
    });
    quote!(#(#errors)* #check)
}

/// Compares the real struct with one that is declared as the mirror is. A kernel asks for the result.
fn layout(private: &TokenStream, item: &ItemStruct) -> TokenStream {
    let mut declared = item.clone();
    declared.ident = format_ident!("__Declared");
    declared.vis = syn::Visibility::Inherited;
    declared.attrs.retain(|it| it.path().is_ident("repr"));
    declared.fields.iter_mut().for_each(|field| field.attrs.clear());
    let (name, members, key) = (&item.ident, item.fields.members(), mirror_key(item));
    let (params, arguments, where_clause) = item.generics.split_for_impl();
    let (mem, other) = (quote!(::core::mem), quote!(__Declared #arguments));
    quote! {
        #declared
        impl #params #private::Mirror<__Local, #key> for #name #arguments #where_clause {
            const IS_LAID_OUT_ALIKE: ::core::primitive::bool =
                #mem::size_of::<Self>() == #mem::size_of::<#other>()
                    && #mem::align_of::<Self>() == #mem::align_of::<#other>()
                    #(&& #mem::offset_of!(Self, #members) == #mem::offset_of!(#other, #members))*;
        }
    }
}

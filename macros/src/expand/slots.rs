//! `#[gpu(slots = Name)]`: writes the struct that the host fills in for a struct of buffers.
//!
//! Its fields have the names of the marked struct's, and are public, as a kernel's are: the code
//! that binds them stands beside each kernel.

use super::binding::{require_static, with_bounds, without_lifetimes};
use super::host_type::{self, Kind, MakeStatic};
use kernelgraph_compiler::program::signature::is_named;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Item, ItemStruct};

/// What stands beside the item, given its option. A module gains what its own structs ask for.
pub fn define(
    root: &TokenStream,
    item: &mut Item,
    name: Option<Ident>,
) -> syn::Result<TokenStream> {
    match (item, name) {
        (Item::Struct(it), Some(name)) if it.generics.lifetimes().next().is_some() => {
            Ok(slots_struct(root, it, &name))
        }
        (_, Some(name)) => {
            let message =
                "`slots` is for a struct that borrows its buffers, such as `struct Scene<'a>`";
            Err(syn::Error::new(name.span(), message))
        }
        (Item::Mod(syn::ItemMod { content: Some((_, items)), .. }), None) => {
            let mut defined = TokenStream::new();
            for item in &mut *items {
                let name = option_of(item);
                defined.extend(define(root, item, name)?);
            }
            items.extend((!defined.is_empty()).then_some(Item::Verbatim(defined)));
            Ok(TokenStream::new())
        }
        (_, None) => Ok(TokenStream::new()),
    }
}

/// The name in the `#[gpu(slots = Name)]` of a struct within a marked module.
fn option_of(item: &Item) -> Option<Ident> {
    let Item::Struct(item) = item else { return None };
    let options =
        syn::punctuated::Punctuated::<syn::MetaNameValue, syn::Token![,]>::parse_terminated;
    let marks = item.attrs.iter().filter(|it| is_named(it, "gpu"));
    let mut options = marks.filter_map(|it| it.parse_args_with(options).ok()).flatten();
    syn::parse2(options.find(|option| option.path.is_ident("slots"))?.value.to_token_stream()).ok()
}

fn cfgs(attributes: &[syn::Attribute]) -> TokenStream {
    let cfgs = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

fn slots_struct(root: &TokenStream, item: &ItemStruct, name: &Ident) -> TokenStream {
    let ItemStruct { vis, ident: marked, .. } = item;
    let mut generics = without_lifetimes(&item.generics);
    MakeStatic.visit_generics_mut(&mut generics);
    require_static(&mut generics);
    let (params, arguments, where_clause) = generics.split_for_impl();
    let mut marked_type: syn::Type = {
        let arguments = item.generics.split_for_impl().1;
        syn::parse_quote!(#marked #arguments)
    };
    MakeStatic.visit_type_mut(&mut marked_type);

    let (mut fields, mut entries, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (field, member) in item.fields.iter().zip(item.fields.members()) {
        let ((ty, kind), cfgs) = (host_type::of(root, &field.ty, false), cfgs(&field.attrs));
        let (label, field_name) = (member.to_token_stream().to_string(), field.ident.iter());
        let doc = format!(" What a kernel finds in `{label}`.");
        fields.push(quote!(#cfgs #[doc = #doc] pub #(#field_name:)* #ty));
        entries.push(quote!(#cfgs __fields.field(#label, &self.#member);));
        values.extend((kind != Kind::Slot && cfgs.is_empty()).then_some(ty));
    }
    let body = match item.fields {
        syn::Fields::Named(_) => quote!(#where_clause { #(#fields),* }),
        _ => quote!((#(#fields),*) #where_clause;),
    };
    let if_values_are = |bound: TokenStream| {
        with_bounds(&generics, values.iter().map(|ty| quote!(for<'__a> #ty: #bound)))
    };
    let (if_copy, if_debug) =
        (if_values_are(quote!(::core::marker::Copy)), if_values_are(quote!(::core::fmt::Debug)));
    let doc = format!(" What a kernel's struct takes for a `{marked}`: a slot for each buffer.");
    let (cfgs, label) = (cfgs(&item.attrs), name.to_string());
    quote! {
        #cfgs
        #[doc = #doc]
        #[allow(dead_code, private_interfaces)]
        #vis struct #name #params #body
        #cfgs
        #[automatically_derived]
        impl #params #root::__private::HasSlots for #marked_type #where_clause {
            type Slots = #name #arguments;
        }
        #cfgs
        #[automatically_derived]
        impl #params ::core::marker::Copy for #name #arguments #if_copy {}
        #cfgs
        #[automatically_derived]
        impl #params ::core::clone::Clone for #name #arguments #if_copy {
            fn clone(&self) -> Self { *self }
        }
        #cfgs
        #[automatically_derived]
        impl #params ::core::fmt::Debug for #name #arguments #if_debug {
            fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let __fields = &mut __out.debug_struct(#label);
                #(#entries)*
                __fields.finish()
            }
        }
    }
}

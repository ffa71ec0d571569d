//! Lets a `Packed` hold a marked struct or enum, provided that it can hold each field.
//!
//! The type of its words is wrapped in a struct of its own, as it may mention private types.

use super::binding::{require_static, with_bounds};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Fields, Generics, Item};

/// The impl for a struct or an enum that borrows nothing and has a value.
pub fn implement(root: &TokenStream, item: &Item) -> Option<TokenStream> {
    let packed = quote!(#root::__private::packed);
    let (name, generics, variants): (_, _, Vec<_>) = match item {
        Item::Struct(it) => (&it.ident, &it.generics, vec![(quote!(Self), &it.fields)]),
        Item::Enum(it) => {
            let variants = it
                .variants
                .iter()
                .map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields));
            (&it.ident, &it.generics, variants.collect())
        }
        _ => return None,
    };
    if generics.lifetimes().next().is_some() || variants.is_empty() {
        return None;
    }
    let (mut words, pack, unpack) =
        (words(root, &variants), pack(&packed, item, &variants), unpack(&packed, item, &variants));
    if let Item::Enum(_) = item {
        words = quote!(#packed::Both<::core::primitive::u32, #words>);
    }
    let mut generics: Generics = generics.clone();
    require_static(&mut generics);
    let (params, arguments, _) = generics.split_for_impl();
    let types = variants.iter().flat_map(|(_, fields)| fields.iter().map(|field| &field.ty));
    let copy = is_packed(item).then(|| quote!(+ ::core::marker::Copy));
    let bounds =
        with_bounds(&generics, types.map(|ty| quote!(for<'__a> #ty: #root::Packable #copy)));
    let used = generics.type_params().map(|param| &param.ident);
    let wrapper = quote! {
        #[repr(C)]
        pub struct __Words #params (#words, ::core::marker::PhantomData<(#(fn() -> *const #used,)*)>) #bounds;
        impl #params ::core::marker::Copy for __Words #arguments #bounds {}
        #[automatically_derived]
        #[allow(clippy::expl_impl_clone_on_copy)]
        impl #params ::core::clone::Clone for __Words #arguments #bounds {
            fn clone(&self) -> __Words #arguments { *self }
        }
    };
    let turbofish = arguments.as_turbofish();
    let wrapper = replace_self(wrapper, &quote!(#name #turbofish));
    Some(quote! {
        #[doc(hidden)]
        #[allow(dead_code, deprecated, private_bounds, unreachable_pub, unreachable_code, unused_mut, unused_variables)]
        const _: () = {
            #wrapper
            #[automatically_derived]
            unsafe impl #params #root::Packable for #name #arguments #bounds {
                type Words = __Words #arguments;
                fn pack(&self, mut __words: &mut [::core::primitive::u32]) { #pack }
                fn unpack(mut __words: &[::core::primitive::u32]) -> Self { #unpack }
            }
        };
    })
}

/// An editor is shown no parcel, but `Packed<T>` has methods only with this impl. A module gains
/// those of its own items.
pub fn for_editor(root: &TokenStream, item: &mut Item) -> Option<TokenStream> {
    if let Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = item {
        let impls = items.iter_mut().filter_map(|item| for_editor(root, item)).collect();
        items.push(Item::Verbatim(impls));
    }
    implement(root, item)
}

/// The path that builds a variant, and its fields. A struct has one.
type Variant<'a> = (TokenStream, &'a Fields);

fn words(root: &TokenStream, variants: &[Variant]) -> TokenStream {
    let packed = quote!(#root::__private::packed);
    let of_fields = |(_, fields): &Variant| {
        let parts =
            fields.iter().map(|syn::Field { ty, .. }| quote!(<#ty as #root::Packable>::Words));
        tree(&quote!(#packed::Both), &parts.collect::<Vec<_>>())
    };
    let payloads = variants.iter().filter(|(_, fields)| !fields.is_empty()).map(of_fields);
    tree(&quote!(#packed::Either), &payloads.collect::<Vec<_>>())
}

/// Joins types in pairs. It is balanced, as rustc follows types only so deep.
fn tree(pair: &TokenStream, parts: &[TokenStream]) -> TokenStream {
    match parts {
        [] => quote!([::core::primitive::u32; 0]),
        [only] => only.clone(),
        _ => {
            let (left, right) = parts.split_at(parts.len() / 2);
            let (left, right) = (tree(pair, left), tree(pair, right));
            quote!(#pair<#left, #right>)
        }
    }
}

/// The fields of a `#[repr(packed)]` struct cannot be borrowed.
fn is_packed(item: &Item) -> bool {
    matches!(item, Item::Struct(it) if has_packed_repr(it))
}

pub fn has_packed_repr(item: &syn::ItemStruct) -> bool {
    let mut reprs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    reprs.any(|repr| quote!(#repr).to_string().contains("packed"))
}

fn pack(packed: &TokenStream, item: &Item, variants: &[Variant]) -> TokenStream {
    let is_enum = matches!(item, Item::Enum(_));
    let (by_ref, borrow) =
        if is_packed(item) { (None, Some(quote!(&))) } else { (Some(quote!(ref)), None) };
    let arms = variants.iter().zip(0u32..).map(|((path, fields), index)| {
        let (members, index) = (fields.members(), is_enum.then_some(index).into_iter());
        let names: Vec<Ident> = (0..fields.len()).map(|at| format_ident!("__field{at}")).collect();
        quote!(#path { #(#members: #by_ref #names),* } => {
            #(#packed::put(&#index, &mut __words);)*
            #(#packed::put(#borrow #names, &mut __words);)*
        })
    });
    quote!(match *self { #(#arms)* })
}

/// An index that no variant has gives the last.
fn unpack(packed: &TokenStream, item: &Item, variants: &[Variant]) -> TokenStream {
    let arms = variants.iter().zip(0u32..).map(|((path, fields), index)| {
        let members = fields.members();
        let index = if index as usize + 1 == variants.len() { quote!(_) } else { quote!(#index) };
        quote!(#index => #path { #(#members: #packed::take(&mut __words)),* })
    });
    let index = match item {
        Item::Enum(_) => quote!(#packed::take::<::core::primitive::u32>(&mut __words)),
        _ => quote!(()),
    };
    quote!(match #index { #(#arms),* })
}

/// In the wrapper's bounds and fields, the user's `Self` has to go on meaning the user's type.
fn replace_self(tokens: TokenStream, name: &TokenStream) -> TokenStream {
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(ident) if ident == "Self" => name.clone(),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), name));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}

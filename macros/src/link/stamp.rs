//! Gives a marked item something that an unmarked one of its name lacks, for checks to look for.
//!
//! A *witness* is added within the item. A *stamp* is an impl beside it, which any scope can reach
//! by the item's key.

use super::entry::{Kind, ident};
use super::generated::{has_word, hash_of, map_tokens};
use kernelgraph_compiler::program::claims::{SELF_PARAMETER, derives_copy, is_mirror};
use kernelgraph_compiler::program::{builtins, route::spelling};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, Generics, ImplItem, Item, ItemFn, Visibility};

/// The name, visibility and kind of an item that has a name.
pub fn describe(item: &Item) -> Option<(&Ident, &Visibility, Kind)> {
    let type_kind = |it: &Generics| if it.params.is_empty() { Kind::Type } else { Kind::OtherItem };
    Some(match item {
        Item::Fn(it) => {
            let is_plain = has_witness(it) && !is_generic(&it.sig);
            (&it.sig.ident, &it.vis, if is_plain { Kind::Function } else { Kind::OtherItem })
        }
        Item::Const(it) => (&it.ident, &it.vis, constant_kind(&it.ty)),
        Item::Static(it) => (&it.ident, &it.vis, Kind::Compound),
        Item::Struct(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Enum(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Union(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Type(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Trait(it) => (&it.ident, &it.vis, Kind::Trait),
        _ => return None,
    })
}

fn constant_kind(ty: &syn::Type) -> Kind {
    match ty {
        syn::Type::Group(inner) => constant_kind(&inner.elem),
        syn::Type::Paren(inner) => constant_kind(&inner.elem),
        syn::Type::Path(it) => match it.path.get_ident().map(spelling) {
            Some(name) if name != "bool" && builtins::is_number(&name) => Kind::Number,
            _ => Kind::Constant,
        },
        _ => Kind::Compound,
    }
}

fn is_generic(signature: &syn::Signature) -> bool {
    let inputs = signature.inputs.to_token_stream();
    !signature.generics.params.is_empty() || has_word(inputs, "impl")
}

/// Another macro that has yet to see the function might not expect a witness.
fn has_witness(function: &ItemFn) -> bool {
    const INERT: &str = "doc inline must_use cold track_caller allow expect warn deny forbid \
                         deprecated cfg rustfmt clippy";
    let is_inert = |attribute: &syn::Attribute| {
        INERT.split_whitespace().any(|name| attribute.path().segments[0].ident == name)
    };
    function.sig.ident != "main" && function.attrs.iter().all(is_inert)
}

/// How many lifetimes a path to the function can spell out, if a witness is among them.
pub fn early_lifetimes(function: &ItemFn) -> Option<usize> {
    let syn::Signature { generics, inputs, .. } = &function.sig;
    let mut bounds = generics.where_clause.to_token_stream();
    for param in &generics.params {
        match param {
            GenericParam::Lifetime(it) if it.bounds.is_empty() => {}
            bounded => bounded.to_tokens(&mut bounds),
        }
    }
    let impl_traits = inputs.iter().map(ToTokens::to_token_stream);
    bounds.extend(impl_traits.filter(|input| has_word(input.clone(), "impl")).map(from_impl_on));
    // Rust binds a lifetime late if it is in the arguments and in no bound.
    let is_early = |param: &&syn::LifetimeParam| {
        let name = param.lifetime.ident.to_string();
        has_word(bounds.clone(), &name) || !has_word(inputs.to_token_stream(), &name)
    };
    has_witness(function).then(|| 1 + generics.lifetimes().filter(is_early).count())
}

fn from_impl_on(input: TokenStream) -> TokenStream {
    input.into_iter().skip_while(|token| !has_word(token.clone().into(), "impl")).collect()
}

/// Where it is missing, rustc's complaint about this name is the whole message.
pub fn trait_witness(trait_name: &str, span: Span) -> Ident {
    format_ident!("{trait_name}_must_be_marked_gpu", span = span)
}

pub fn member_witness(member: &str, span: Span) -> Ident {
    format_ident!("the_marked_{member}_must_be_usable_here", span = span)
}

pub fn add_witnesses(root: &TokenStream, item: &mut Item) {
    let hidden = quote! {
        #[cfg(not(doc))] #[doc(hidden)] #[allow(dead_code, nonstandard_style, unused_braces)]
    };
    match item {
        // No trait can be implemented for one function, so it gets a lifetime that can be spelt out.
        Item::Fn(function) if has_witness(function) => {
            function.sig.generics.params.insert(0, syn::parse_quote!(#[cfg(not(doc))] 'gpu: 'gpu));
        }
        Item::Trait(it) => {
            let name = trait_witness(&spelling(&it.ident), Span::call_site());
            let arguments = packed(root, &it.generics).unwrap_or_default();
            it.items.push(syn::TraitItem::Verbatim(quote! {
                #hidden
                fn #name(&self, _: #root::__private::Is<(#arguments)>) -> #root::__private::Answer<true> {
                    #root::__private::Answer
                }
            }));
        }
        // It is as private as its member, and has the same bounds.
        Item::Impl(block) if block.trait_.is_none() => {
            let is_bounded = has_bounds(&block.generics);
            let witnesses = block.items.iter().filter_map(|member| {
                let (name, visibility, attributes) = match member {
                    ImplItem::Fn(it) => (&it.sig.ident, &it.vis, &it.attrs),
                    ImplItem::Const(it) => (&it.ident, &it.vis, &it.attrs),
                    _ => return None,
                };
                let name = member_witness(&spelling(name), Span::call_site());
                let is_restricted = is_bounded || !matches!(visibility, Visibility::Public(_));
                let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
                is_restricted
                    .then(|| quote!(#(#conditions)* #hidden #visibility const #name: () = ();))
            });
            let witnesses = witnesses.collect();
            block.items.push(ImplItem::Verbatim(witnesses));
        }
        _ => {}
    }
}

fn has_bounds(generics: &Generics) -> bool {
    generics.where_clause.is_some() || generics.type_params().any(|it| !it.bounds.is_empty())
}

/// The parameters as the elements of a tuple, as the front end's claims have their arguments.
fn packed(root: &TokenStream, generics: &Generics) -> Option<TokenStream> {
    let pack = |param: &GenericParam| match param {
        GenericParam::Lifetime(_) => Some(TokenStream::new()),
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            Some(quote!(#root::__private::Is<#ident>,))
        }
        GenericParam::Const(syn::ConstParam { ident: name, ty, .. }) => {
            let text = ty.to_token_stream().to_string();
            let is_primitive = builtins::is_number(&text) && !text.ends_with("128");
            is_primitive
                .then(|| ident(&text))
                .map(|ty| quote!(#root::__private::constant::#ty<{ #name }>,))
        }
    };
    generics.params.iter().map(pack).collect()
}

/// The parameters as arguments. Without its braces, a constant would lose to a type of its name.
pub fn as_arguments(generics: &Generics) -> TokenStream {
    let arguments = generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(it) => it.lifetime.to_token_stream(),
        GenericParam::Type(it) => it.ident.to_token_stream(),
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!({ #ident }),
    });
    quote!(<#(#arguments),*>)
}

/// The stamp by which a name is pinned to a type or, with its value, to a number.
pub fn for_name(root: &TokenStream, id: &str, item: &Item) -> Option<TokenStream> {
    match (item, describe(item)?) {
        (Item::Const(constant), (_, _, Kind::Number)) => {
            Some(for_number(root, id, constant, Kind::Number))
        }
        (_, (name, _, Kind::Type)) => {
            let key = key(id);
            Some(with_local(quote!(impl #root::__private::Stamp<__Local, #key> for #name {})))
        }
        _ => None,
    }
}

pub fn for_number(root: &TokenStream, id: &str, item: &syn::ItemConst, kind: Kind) -> TokenStream {
    let (key, ty) = (key(id), &item.ty);
    let bits = number_bits(item.ident.to_token_stream(), kind, Span::call_site());
    with_local(quote! {
        impl #root::__private::Stamp<__Local, #key> for #ty {
            const BITS: #root::__private::Bits = #bits;
        }
    })
}

/// The stamps that the front end's claims use. `None` if the item can have none, and so no claims.
pub fn for_claims(root: &TokenStream, id: &str, item: &Item) -> Option<TokenStream> {
    let (private, key) = (quote!(#root::__private), key(id));
    let names_local = quote! {
        #[doc(hidden)] impl #private::Named<__Local, #key, ()> for () { type Type = __Local; }
    };
    let mentions_self = |it: &Generics| {
        let (params, _, where_clause) = it.split_for_impl();
        has_word(quote!(#params #where_clause), "Self")
    };
    match item {
        Item::Struct(syn::ItemStruct { attrs, ident: name, generics, .. })
        | Item::Enum(syn::ItemEnum { attrs, ident: name, generics, .. })
            if !mentions_self(generics) =>
        {
            let arguments = packed(root, generics)?;
            let (written, (params, _, where_clause)) =
                (as_arguments(generics), generics.split_for_impl());
            let dropped = (arguments.is_empty() && !derives_copy(attrs)).then(|| {
                let lifetimes = generics.lifetimes().map(|_| quote!('static));
                let ty = quote!(#private::Is<#name<#(#lifetimes),*>>);
                with_local(quote! {
                    impl #private::Named<__Local, #key, #private::WhetherDropped> for () {
                        type Type = #private::Answer<{
                            use #private::Otherwise as _;
                            #private::Ask::<#private::Drops, (#ty,)>::YES
                        }>;
                    }
                })
            });
            let named = |local| {
                quote! {
                    #[allow(deprecated, unused_braces)]
                    impl #params #private::Named<#local, #key, (#arguments)> for () #where_clause {
                        type Type = #name #written;
                    }
                }
            };
            if is_mirror(item) {
                let named = with_local(named(quote!(__Local)));
                return Some(quote!(#named #dropped));
            }
            let named = named(quote!(#name #written));
            Some(quote!(#[automatically_derived] #[doc(hidden)] #named #dropped))
        }
        Item::Trait(syn::ItemTrait { ident: name, generics, .. }) => {
            let (arguments, this) = (packed(root, generics)?, ident(SELF_PARAMETER));
            let mut all = generics.clone();
            let written = as_arguments(generics);
            all.params.push(syn::parse_quote!(#this: ?::core::marker::Sized + #name #written));
            let (params, _, where_clause) = all.split_for_impl();
            let holds = quote! {
                impl #params #private::Holds<(#private::Is<#this>, #arguments)> for __Local
                #where_clause {}
            };
            let holds = map_tokens(holds, &|token| match token {
                TokenTree::Ident(word) if word == "Self" => this.to_token_stream(),
                other => other.into(),
            });
            Some(with_local(quote!(#holds #names_local)))
        }
        Item::Impl(block) if block.trait_.is_none() => Some(TokenStream::new()),
        Item::Impl(syn::ItemImpl { generics, .. })
            if has_bounds(generics) && !mentions_self(generics) =>
        {
            let (arguments, (params, _, where_clause)) =
                (packed(root, generics)?, generics.split_for_impl());
            Some(with_local(quote! {
                impl #params #private::Holds<(#arguments)> for __Local #where_clause {}
                #names_local
            }))
        }
        _ => None,
    }
}

/// Impls beside a type of this crate's own, `__Local`, which satisfies the orphan rule.
fn with_local(impls: TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated, unnameable_types, unused, unused_lifetimes, single_use_lifetimes)]
        const _: () = {
            #[doc(hidden)]
            pub enum __Local {}
            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            #[doc(hidden)]
            #impls
        };
    }
}

pub fn key(id: &str) -> u64 {
    hash_of(id)
}

/// A number, or a [`Kind::Whole`] one, as `__private::Bits`.
pub fn number_bits(number: TokenStream, kind: Kind, span: Span) -> TokenStream {
    let whole = quote_spanned!(span=> #number as ::core::primitive::i128);
    if kind == Kind::Whole {
        return quote_spanned!(span=> (#whole, 0));
    }
    quote_spanned!(span=> (#whole, (#number as ::core::primitive::f64).to_bits()))
}

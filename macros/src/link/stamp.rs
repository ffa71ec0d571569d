//! Gives a marked item something that an unmarked one of its name lacks, for pins to look for.

use super::entry::Kind;
use super::parcel::hash_of;
use kernelgraph_compiler::program::builtins;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Item, ItemFn, Visibility};

/// The name, visibility and kind of an item that has a name.
pub fn describe(item: &Item) -> Option<(&Ident, &Visibility, Kind)> {
    let only_if = |holds, kind| if holds { kind } else { Kind::OtherItem };
    let type_kind = |generics: &syn::Generics| only_if(generics.params.is_empty(), Kind::Type);
    Some(match item {
        Item::Fn(it) => (&it.sig.ident, &it.vis, only_if(is_plain(it), Kind::Function)),
        Item::Const(it) => {
            let is_number = matches!(&*it.ty, syn::Type::Path(ty)
                if ty.path.get_ident().is_some_and(|it| it != "bool" && builtins::is_number(&it.to_string())));
            (&it.ident, &it.vis, only_if(is_number, Kind::Number))
        }
        Item::Static(it) => (&it.ident, &it.vis, Kind::OtherItem),
        Item::Struct(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Enum(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Union(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Type(it) => (&it.ident, &it.vis, type_kind(&it.generics)),
        Item::Trait(it) => (&it.ident, &it.vis, Kind::Trait),
        _ => return None,
    })
}

/// It can be named without arguments, and no other macro has yet to see it.
fn is_plain(function: &ItemFn) -> bool {
    struct FindImpl(bool);
    impl syn::visit::Visit<'_> for FindImpl {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    const INERT: [&str; 8] =
        ["doc", "inline", "must_use", "cold", "allow", "expect", "deprecated", "cfg"];
    let mut is_generic = FindImpl(!function.sig.generics.params.is_empty());
    syn::visit::visit_signature(&mut is_generic, &function.sig);
    let is_inert = |it: &syn::Attribute| INERT.iter().any(|name| it.path().is_ident(name));
    !is_generic.0 && function.sig.ident != "main" && function.attrs.iter().all(is_inert)
}

/// No trait can be implemented for one function, so it gets a lifetime that can be spelled out.
pub fn function(item: &mut Item) {
    if let Item::Fn(function) = item
        && is_plain(function)
    {
        function.sig.generics.params.push(syn::parse_quote!(#[cfg(not(doc))] 'gpu: 'gpu));
    }
}

/// The impl that vouches for a type or, with its value, for a number.
pub fn implementation(root: &TokenStream, id: &str, item: &Item) -> Option<TokenStream> {
    let (name, _, kind) = describe(item)?;
    let (ty, value) = match item {
        Item::Const(constant) if kind == Kind::Number => {
            let (ty, bits) = (&constant.ty, number_bits(quote!(#name), Span::call_site()));
            (quote!(#ty), Some(quote!(const BITS: #root::__private::Bits = #bits;)))
        }
        _ if kind == Kind::Type => (quote!(#name), None),
        _ => return None,
    };
    let key = key(id);
    Some(quote! {
        #[allow(deprecated, unnameable_types)]
        const _: () = {
            #[doc(hidden)]
            pub enum __Local {}
            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            #[doc(hidden)]
            impl #root::__private::Stamp<__Local, #key> for #ty { #value }
        };
    })
}

pub fn key(id: &str) -> u64 {
    hash_of(id)
}

/// A number as `__private::Bits`.
pub fn number_bits(number: TokenStream, span: Span) -> TokenStream {
    let whole = quote_spanned!(span=> #number as ::core::primitive::i128);
    quote_spanned!(span=> (#whole, (#number as ::core::primitive::f64).to_bits()))
}

//! `instantiate!`: compiles a generic kernel for more arguments, in any crate.

use super::binding::{kernel_impls, stub_body};
use super::compile::Task;
use super::environment;
use crate::link::{self, Goal, Parcel};
use kernelgraph_compiler::program::signature::crate_option;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Token, Type};

/// `crate = path;`, then either `A<X>, B<Y>` or `pub struct Name(A<X>);`.
pub struct Instantiate {
    root: TokenStream,
    instances: Vec<Type>,
    wrapper: Option<syn::ItemStruct>,
}

impl Parse for Instantiate {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut root = None;
        if input.peek(Token![crate]) && input.peek2(Token![=]) {
            let _: (Token![crate], Token![=]) = (input.parse()?, input.parse()?);
            root = Some(crate_option(input)?);
            input.parse::<Token![;]>()?;
        }
        let root = root.unwrap_or_else(environment::crate_path);
        if !(input.peek(Token![#]) || input.peek(Token![pub]) || input.peek(Token![struct])) {
            let instances = input.parse_terminated(Type::parse, Token![,])?.into_iter().collect();
            return Ok(Self { root, instances, wrapper: None });
        }
        let wrapper: syn::ItemStruct = input.parse()?;
        let instances: Vec<_> = wrapper.fields.iter().map(|field| field.ty.clone()).collect();
        let is_newtype = matches!(wrapper.fields, syn::Fields::Unnamed(_)) && instances.len() == 1;
        if !is_newtype || !wrapper.generics.params.is_empty() {
            let message = "write `struct Name(GenericKernel<Arguments>);`";
            return Err(syn::Error::new_spanned(wrapper, message));
        }
        Ok(Self { root, instances, wrapper: Some(wrapper) })
    }
}

impl Instantiate {
    pub fn expand(&self) -> TokenStream {
        let Self { root, instances, wrapper } = self;
        let name = wrapper.as_ref().map(|wrapper| &wrapper.ident);
        let mut tokens = wrapper.iter().flat_map(|it| self.wrapper(it)).collect::<TokenStream>();
        if !environment::is_editor() {
            tokens.extend(request(root, instances, name));
        } else if let Some(name) = name {
            let body = stub_body(root);
            tokens.extend(quote!(unsafe impl #root::__private::Instance for #name { #body }));
        }
        tokens
    }

    fn wrapper(&self, wrapper: &syn::ItemStruct) -> TokenStream {
        let (name, inner) = (&wrapper.ident, self.instances.first());
        let kernel = kernel_impls(&self.root, name, &wrapper.generics);
        quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #wrapper
            #kernel
            impl ::core::ops::Deref for #name {
                type Target = #inner;
                fn deref(&self) -> &#inner { &self.0 }
            }
            impl ::core::ops::DerefMut for #name {
                fn deref_mut(&mut self) -> &mut #inner { &mut self.0 }
            }
        }
    }
}

/// Links an alias of the tuple of the instances, which brings their kernels and their arguments.
pub fn request(root: &TokenStream, instances: &[Type], wrapper: Option<&Ident>) -> TokenStream {
    let Some(first) = instances.first() else { return TokenStream::new() };
    let name = Ident::new("__Instances", Span::call_site());
    let alias = quote!(type #name = (#(#instances,)*););
    let at = Ident::new("here", syn::spanned::Spanned::span(first));
    let task = Task { at, binding: wrapper.cloned(), checked: false };
    let unit = link::unique_name(&alias);
    Parcel::send(root, &unit, &syn::parse_quote!(#alias), &Goal::Compile(quote!(#task)))
}

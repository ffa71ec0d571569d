//! Writes a kernel's binding struct from its signature alone, so that it exists whatever else fails.
//!
//! A bound that mentions no parameter must hold, unless it stands under `for<'a>`. That is how the
//! struct is `Copy` or `Debug` only where its fields are.

use super::host_type::{self, Kind};
use kernelgraph_compiler::program::Role;
use kernelgraph_compiler::program::signature::Param;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Generics, ItemFn};

/// How many type parameters `__private::Instance` has.
pub const MAX_TYPE_PARAMS: usize = 8;

struct Field<'a> {
    param: &'a Param,
    name: Ident,
    ty: TokenStream,
    kind: Kind,
}

pub struct Binding<'a> {
    root: &'a TokenStream,
    name: &'a Ident,
    function: &'a ItemFn,
    /// The function's, without lifetimes.
    generics: Generics,
    fields: Vec<Field<'a>>,
}

impl<'a> Binding<'a> {
    pub fn new(
        root: &'a TokenStream,
        name: &'a Ident,
        function: &'a ItemFn,
        params: &'a [Param],
    ) -> Self {
        let mut generics = without_lifetimes(&function.sig.generics);
        let bound = params.iter().filter(|param| !param.role.is_shared());
        let fields: Vec<_> = bound.map(|param| field(root, param)).collect();
        if fields.iter().any(|field| field.kind == Kind::Slots) {
            require_static(&mut generics);
        }
        let mut binding = Self { root, name, function, generics, fields };
        binding.use_all_type_params();
        binding
    }

    pub fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    /// A struct must use each type parameter, and a marker field would have to be filled in.
    fn use_all_type_params(&mut self) {
        let words: String = self.fields.iter().map(|field| format!(" {}", field.ty)).collect();
        let words: Vec<_> = words.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let names = self.generics.type_params().map(|param| &param.ident);
        let unused: Vec<_> = names.filter(|name| !words.iter().any(|word| name == word)).collect();
        if !unused.is_empty()
            && let Some(Field { ty, .. }) = self.fields.first_mut()
        {
            let root = self.root;
            *ty = quote!(<(#(#unused,)*) as #root::__private::Along<#ty>>::Field);
        }
    }

    pub fn definition(&self) -> TokenStream {
        let Self { name, generics, function, .. } = self;
        let (visibility, where_clause) = (&function.vis, &generics.where_clause);
        let docs: Vec<_> = function.attrs.iter().filter(|it| it.path().is_ident("doc")).collect();
        let docs = docs.iter().map(|doc| &doc.meta);
        let summary = format!("\n The arguments of the kernel `{}`.", function.sig.ident.unraw());
        let fields = self.fields.iter().map(|Field { param, name, ty, .. }| {
            let Param { docs, cfgs, .. } = param;
            let doc = docs.is_empty().then(|| format!(" The argument for `{}`.", name.unraw()));
            let doc = doc.iter();
            quote!(#(#cfgs)* #(#docs)* #(#[doc = #doc])* pub #name: #ty)
        });
        let (traits, kernel) = (self.std_traits(), kernel_impls(self.root, name, generics));
        let call = self.is_generic().then(|| self.call());
        quote! {
            #(#[#docs])*
            #[doc = #summary]
            #visibility struct #name #generics #where_clause { #(#fields),* }
            #traits #kernel #call
        }
    }

    fn std_traits(&self) -> TokenStream {
        let name = self.name;
        let (params, arguments, _) = self.generics.split_for_impl();
        let if_fields_are = |bound: TokenStream| {
            let values =
                self.fields.iter().filter(|it| it.kind != Kind::Slot && it.param.cfgs.is_empty());
            with_bounds(
                &self.generics,
                values.map(|Field { ty, .. }| quote!(for<'__a> #ty: #bound)),
            )
        };
        let if_copy = if_fields_are(quote!(::core::marker::Copy));
        let if_debug = if_fields_are(quote!(::core::fmt::Debug));
        let entries =
            self.fields.iter().map(|Field { param: Param { cfgs, .. }, name, .. }| {
                let label = name.unraw().to_string();
                quote!(#(#cfgs)* __fields.field(#label, &self.#name);)
            });
        let label = name.to_string();
        quote! {
            #[automatically_derived]
            impl #params ::core::marker::Copy for #name #arguments #if_copy {}
            #[automatically_derived]
            impl #params ::core::clone::Clone for #name #arguments #if_copy {
                fn clone(&self) -> Self { *self }
            }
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

    /// Another crate's instance knows the struct's path, but not the function's.
    fn call(&self) -> TokenStream {
        let Self { name, function, generics, .. } = self;
        let (params, arguments, where_clause) = generics.split_for_impl();
        let (callee, turbofish) = (&function.sig.ident, arguments.as_turbofish());
        let lifetimes = function.sig.generics.lifetimes();
        let (inputs, forwarded): (Vec<_>, Vec<_>) = (function.sig.inputs.iter().enumerate())
            .filter_map(|(at, input)| {
                let syn::FnArg::Typed(syn::PatType { attrs, ty, .. }) = input else { return None };
                let cfgs: Vec<_> = attrs.iter().filter(|it| it.path().is_ident("cfg")).collect();
                let name = quote::format_ident!("__{at}");
                Some((quote!(#(#cfgs)* #name: #ty), quote!(#(#cfgs)* #name)))
            })
            .unzip();
        quote! {
            #[automatically_derived]
            impl #params #name #arguments #where_clause {
                #[doc(hidden)]
                #[inline(always)]
                #[allow(clippy::too_many_arguments)]
                pub fn __call<#(#lifetimes),*>(#(#inputs),*) {
                    #callee #turbofish(#(#forwarded),*);
                }
            }
        }
    }

    /// Stands in for every instance of a kernel that cannot be compiled.
    pub fn stub(&self) -> TokenStream {
        let (name, root) = (self.name, self.root);
        let (params, arguments, where_clause) = self.generics.split_for_impl();
        let (instance, body) = (instance_trait(root, &self.generics), stub_body(root));
        quote!(unsafe impl #params #instance for #name #arguments #where_clause { #body })
    }
}

pub fn stub_body(root: &TokenStream) -> TokenStream {
    quote! {
        const WGSL: &'static ::core::primitive::str = "";
        fn info() -> &'static #root::__private::KernelInfo { ::core::unreachable!() }
        fn bind(&self, _: &mut #root::__private::Arguments) {}
    }
}

fn instance_trait(root: &TokenStream, generics: &Generics) -> TokenStream {
    let types = generics.type_params().take(MAX_TYPE_PARAMS).map(|param| &param.ident);
    quote!(#root::__private::Instance<#(#types),*>)
}

/// Makes the struct a `Kernel`, with a `WGSL`, wherever it has been compiled.
pub fn kernel_impls(root: &TokenStream, name: &Ident, generics: &Generics) -> TokenStream {
    let (params, arguments, _) = generics.split_for_impl();
    let instance = instance_trait(root, generics);
    let is_plain = quote!(for<'__a> Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static);
    let is_compiled = (!generics.params.is_empty()).then(|| quote!(Self: #instance));
    let if_compiled = with_bounds(generics, is_compiled.clone());
    let if_usable = with_bounds(generics, is_compiled.into_iter().chain([is_plain]));
    quote! {
        #[automatically_derived]
        unsafe impl #params #root::Kernel for #name #arguments #if_usable {
            fn info() -> &'static #root::__private::KernelInfo { <Self as #instance>::info() }
            fn bind(&self, __arguments: &mut #root::__private::Arguments) {
                <Self as #instance>::bind(self, __arguments);
            }
        }
        impl #params #name #arguments #if_compiled {
            /// The kernel as a whole WGSL module.
            pub const WGSL: &'static ::core::primitive::str = <Self as #instance>::WGSL;
        }
    }
}

pub fn without_lifetimes(generics: &Generics) -> Generics {
    let is_kept = |param: &&syn::GenericParam| !matches!(param, syn::GenericParam::Lifetime(_));
    Generics {
        params: generics.params.iter().filter(is_kept).cloned().collect(),
        ..generics.clone()
    }
}

/// Adds `T: 'static` for each type parameter.
pub fn require_static(generics: &mut Generics) {
    let names: Vec<_> = generics.type_params().map(|param| param.ident.clone()).collect();
    for name in names {
        generics.make_where_clause().predicates.push(syn::parse_quote!(#name: 'static));
    }
}

/// The `where` clause of `generics`, with more bounds.
pub fn with_bounds(
    generics: &Generics,
    more: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let own = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let more = more.into_iter();
    quote!(where #(#own,)* #(#more,)*)
}

fn field<'a>(root: &TokenStream, param: &'a Param) -> Field<'a> {
    let mut name = param.name.clone();
    // Lints have had their say on the parameter.
    name.set_span(Span::call_site().located_at(name.span()));
    let (ty, kind) = host_type::of(root, &param.ty, param.role == Role::Each);
    Field { param, name, ty, kind }
}

//! `#[operator]`: compiles the library's reductions and scan for a user's function.
//!
//! All that it writes goes through `#[gpu]` and `instantiate!`, as a user's own code would.

use super::environment;
use kernelgraph_compiler::program::nesting;
use kernelgraph_compiler::program::signature::{Options, crate_option};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, ItemFn, ReturnType, Type};

struct Operator {
    root: TokenStream,
    name: Ident,
    identity: Expr,
    item: Type,
    function: ItemFn,
}

pub fn operator(options: TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    nesting::check(&options)?;
    nesting::check(&tokens)?;
    Ok(Operator::read(options, syn::parse2(tokens)?)?.expand())
}

impl Operator {
    fn read(options: TokenStream, mut function: ItemFn) -> syn::Result<Self> {
        let (mut identity, mut name, mut root) = (None, None, None);
        let parser = syn::meta::parser(|meta| {
            match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("identity") => identity = Some(meta.value()?.parse()?),
                Some("name") => name = Some(meta.value()?.parse()?),
                Some("crate") => root = Some(crate_option(meta.value()?)?),
                _ => return Err(meta.error("an operator takes `identity`, `name` and `crate`")),
            }
            Ok(())
        });
        parser.parse2(options)?;
        let identity = identity.ok_or_else(|| {
            let message = "give the value that changes nothing: `#[operator(identity = ..)]`";
            syn::Error::new(Span::call_site(), message)
        })?;
        let signature = &function.sig;
        let is_binary = signature.inputs.len() == 2 && signature.receiver().is_none();
        let item = match &signature.output {
            ReturnType::Type(_, item) if is_binary && signature.generics.params.is_empty() => {
                (**item).clone()
            }
            _ => {
                let message = "an operator is a `fn(S, S) -> S` with no generic parameters";
                return Err(syn::Error::new_spanned(signature, message));
            }
        };
        let name = Options { name, ..Options::default() }.binding_name(&signature.ident)?;
        // It is marked below.
        function.attrs.retain(|it| it.path().segments.last().is_none_or(|it| it.ident != "gpu"));
        let root = root.unwrap_or_else(environment::crate_path);
        Ok(Self { root, name, identity, item, function })
    }

    fn expand(&self) -> TokenStream {
        let Self { root, name, identity, item, function } = self;
        let (visibility, callee) = (&function.vis, &function.sig.ident);
        let private = quote!(#root::__private::algo);
        let module = format_ident!("__{}", callee);
        // A module cannot see a function's items, and rustc then quotes this name.
        let alias = format_ident!("__{}MustStandOutsideAnyFunction", name);
        let doc = format!(" The operator `{}`, for reduce and scan.", callee.unraw());

        let size = quote!(::core::mem::size_of::<#item>());
        let shape = quote! {
            #item, #name, { #private::threads(#size) }, { #private::rows(#size) },
            { #private::cells(#size) }
        };
        let reduce = quote!(#private::Reduce<#shape>);
        let scan = quote!(#private::Scan<#shape, { #size }>);
        let rows = quote!(#private::ReduceRows<#item, #name, { #private::threads(#size) }>);
        // A parameter of the wrong type is blamed on itself.
        let arguments = function.sig.inputs.iter().zip(["left", "right"]);
        let arguments =
            arguments.map(|(it, name)| Ident::new(name, Span::call_site().located_at(it.span())));
        quote! {
            #[#root::gpu(crate = #root)]
            #function

            #[#root::gpu(crate = #root)]
            type #alias = #item;

            #[#root::gpu(crate = #root)]
            mod #module {
                #[doc = #doc]
                #[derive(Clone, Copy, Debug, Default)]
                pub struct #name;

                impl #private::Combine<super::#alias> for #name {
                    fn combine(_: u32, left: super::#alias, right: super::#alias) -> super::#alias {
                        super::#callee(#(#arguments),*)
                    }
                }
            }
            #visibility use #module::#name;

            #root::instantiate!(crate = #root; #reduce, #scan, #rows);

            impl #root::algo::Operator<#item> for #name {
                fn identity() -> #item {
                    #identity
                }

                fn record_reduce(
                    __graph: &#root::Graph,
                    __x: #root::Slot<#item>,
                ) -> #root::Slot<#item> {
                    let __identity = <Self as #root::algo::Operator<#item>>::identity();
                    <#reduce>::record(__graph, __x, __identity, 0, false)
                }

                fn record_scan(
                    __graph: &#root::Graph,
                    __x: #root::Slot<#item>,
                    __kind: #private::ScanKind,
                ) -> #root::Slot<#item> {
                    let __identity = <Self as #root::algo::Operator<#item>>::identity();
                    <#scan>::record(__graph, __x, __identity, 0, __kind)
                }

                fn record_rows(
                    __graph: &#root::Graph,
                    __x: #root::algo::Matrix<#item>,
                ) -> #root::Slot<#item> {
                    let __identity = <Self as #root::algo::Operator<#item>>::identity();
                    <#rows>::record(__graph, __x, __identity, 0, false)
                }
            }
        }
    }
}

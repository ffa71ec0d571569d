//! `#[gpu(derivative = f)]`: puts a function's body and `f` side by side in a call of a built-in.
//!
//! The result is ordinary Rust that computes the same. So the linker finds `f`, and rustc checks its
//! signature.

use kernelgraph_compiler::program::signature::{Errors, is_named};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, ExprPath, FnArg, Item, Pat, ReturnType, Signature};

/// `pullback` is the option of the item's own mark. The functions within it may have marks too.
pub fn attach(root: &TokenStream, item: &mut Item, pullback: Option<ExprPath>) -> syn::Result<()> {
    let mut inner = InnerMarks { root, errors: Errors::default() };
    inner.visit_item_mut(item);
    inner.errors.0.map_or(Ok(()), Err)?;
    match (item, pullback) {
        (_, None) => Ok(()),
        (Item::Fn(function), Some(pullback)) => {
            wrap(root, &mut function.sig, &mut function.block, &pullback)
        }
        (_, Some(pullback)) => {
            Err(syn::Error::new_spanned(pullback, "only a function has a `derivative`"))
        }
    }
}

/// Sees to the marks that are never expanded themselves, or only once the linker has a copy.
struct InnerMarks<'a> {
    root: &'a TokenStream,
    errors: Errors,
}

impl InnerMarks<'_> {
    fn function(
        &mut self,
        attributes: &mut [Attribute],
        signature: &mut Signature,
        body: &mut Block,
    ) {
        for attribute in attributes.iter_mut().filter(|it| is_named(it, "gpu")) {
            if let Ok(syn::MetaNameValue { path, value, .. }) = attribute.parse_args()
                && path.is_ident("derivative")
            {
                attribute.meta = attribute.path().clone().into();
                let pullback = syn::parse2(quote!(#value));
                let wrapped = pullback.and_then(|it| wrap(self.root, signature, body, &it));
                wrapped.unwrap_or_else(|error| self.errors.add(error));
            }
        }
    }
}

impl VisitMut for InnerMarks<'_> {
    fn visit_item_fn_mut(&mut self, it: &mut syn::ItemFn) {
        visit_mut::visit_item_fn_mut(self, it);
        self.function(&mut it.attrs, &mut it.sig, &mut it.block);
    }

    fn visit_impl_item_fn_mut(&mut self, it: &mut syn::ImplItemFn) {
        visit_mut::visit_impl_item_fn_mut(self, it);
        self.function(&mut it.attrs, &mut it.sig, &mut it.block);
    }
}

fn wrap(
    root: &TokenStream,
    signature: &mut Signature,
    body: &mut Block,
    pullback: &ExprPath,
) -> syn::Result<()> {
    let (ReturnType::Type(_, result), false) = (&signature.output, signature.inputs.is_empty())
    else {
        let message = "a function with a `derivative` takes something and gives something";
        return Err(syn::Error::new_spanned(&signature.ident, message));
    };
    let (mut names, mut patterns, mut types) = (Vec::new(), Vec::new(), Vec::new());
    for input in &mut signature.inputs {
        let message = "each parameter of a function with a `derivative` has a plain name, and is \
                       not `self`";
        let mistake = syn::Error::new_spanned(&*input, message);
        let FnArg::Typed(input) = input else { return Err(mistake) };
        let Pat::Ident(name) = &mut *input.pat else { return Err(mistake) };
        patterns.push(name.clone());
        name.mutability = None;
        names.push(name.ident.clone());
        types.push(input.ty.clone());
    }
    let (all, patterns, types) = (together(&names), together(&patterns), together(&types));
    let slope = Ident::new("__slope", Span::call_site());
    let call = quote_spanned!(pullback.span()=> #pullback(#(#names,)* #slope));
    *body = syn::parse_quote!({
        #root::__private::with_derivative(
            #all,
            |#patterns: #types| -> #result #body,
            |#all: #types, #slope: #result| -> #types { #call },
        )
    });
    Ok(())
}

/// The one part, or a tuple of several.
fn together(parts: &[impl quote::ToTokens]) -> TokenStream {
    if let [only] = parts { quote!(#only) } else { quote!((#(#parts),*)) }
}

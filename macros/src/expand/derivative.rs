//! `#[gpu(derivative = f)]`: puts a function's body and `f` side by side in a call of a built-in.
//!
//! The result is ordinary Rust that computes the same. So the linker finds `f`, and rustc checks its
//! signature.

use kernelgraph_compiler::program::signature::is_named;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Block, ExprPath, FnArg, ImplItem, Item, Pat, ReturnType, Signature};

/// `pullback` is the option of the item's own mark. The items within it may have marks too.
pub fn attach(root: &TokenStream, item: &mut Item, pullback: Option<ExprPath>) -> syn::Result<()> {
    match (item, pullback) {
        (Item::Fn(function), Some(pullback)) => {
            wrap(root, &mut function.sig, &mut function.block, &pullback)
        }
        (_, Some(pullback)) => {
            Err(syn::Error::new_spanned(pullback, "only a function has a `derivative`"))
        }
        (Item::Mod(syn::ItemMod { content: Some((_, items)), .. }), None) => {
            items.iter_mut().try_for_each(|item| {
                let Item::Fn(function) = item else { return attach(root, item, None) };
                let pullback = pullback_in(&function.attrs)?;
                attach(root, item, pullback)
            })
        }
        (Item::Impl(block), None) => block.items.iter_mut().try_for_each(|member| match member {
            ImplItem::Fn(it) if let Some(pullback) = pullback_in(&it.attrs)? => {
                wrap(root, &mut it.sig, &mut it.block, &pullback)
            }
            _ => Ok(()),
        }),
        _ => Ok(()),
    }
}

fn pullback_in(attributes: &[Attribute]) -> syn::Result<Option<ExprPath>> {
    let mut pullback = None;
    let has_options = |it: &&Attribute| is_named(it, "gpu") && it.meta.require_list().is_ok();
    for attribute in attributes.iter().filter(has_options) {
        attribute.parse_nested_meta(|meta| {
            let path = meta.value()?.parse()?;
            pullback = meta.path.is_ident("derivative").then_some(path).or(pullback.take());
            Ok(())
        })?;
    }
    Ok(pullback)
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

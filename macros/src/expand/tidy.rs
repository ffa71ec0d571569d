//! Small changes to a marked item, made before rustc or the linker sees it.

use kernelgraph_compiler::program::signature::is_named;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item};

pub fn item(root: &TokenStream, item: &mut Item) {
    Parenthesise.visit_item_mut(item);
    prepare(root, item);
}

/// rustc ignores the invisible group around a `$x:expr` once it has passed through an attribute,
/// which would turn `$x * 2` into `a + b * 2`.
struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            let inner = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
            *expr = match inner {
                Expr::Path(_) | Expr::Lit(_) | Expr::Paren(_) | Expr::Block(_) => inner,
                _ => Expr::Paren(syn::ExprParen {
                    attrs: Vec::new(),
                    paren_token: syn::token::Paren::default(),
                    expr: Box::new(inner),
                }),
            };
        }
    }
}

fn prepare(root: &TokenStream, item: &mut Item) {
    let attributes = match item {
        Item::Mod(syn::ItemMod { attrs, content: Some((_, items)), .. }) => {
            for item in items {
                let Some(mark) = mark_of_mirror(item) else {
                    prepare(root, item);
                    continue;
                };
                // It is no struct of this module's, so it is hidden from it and linked on its own.
                mark.path = syn::parse_quote!(#root::gpu);
                *item = syn::parse_quote!(#root::__private::link! { keep #item });
            }
            attrs
        }
        Item::Struct(it) => {
            lend_bytemuck(root, &mut it.attrs);
            &mut it.attrs
        }
        Item::Const(it) => &mut it.attrs,
        Item::Enum(it) => &mut it.attrs,
        Item::Fn(it) => &mut it.attrs,
        Item::Impl(it) => {
            for member in &mut it.items {
                if let syn::ImplItem::Fn(syn::ImplItemFn { attrs, .. })
                | syn::ImplItem::Const(syn::ImplItemConst { attrs, .. }) = member
                {
                    attrs.retain(|attribute| !is_named(attribute, "gpu"));
                }
            }
            &mut it.attrs
        }
        Item::Trait(it) => &mut it.attrs,
        Item::Type(it) => &mut it.attrs,
        _ => return,
    };
    // All that a marked module or `impl` holds is marked already.
    attributes.retain(|attribute| !is_named(attribute, "gpu"));
}

fn mark_of_mirror(item: &mut Item) -> Option<&mut syn::MetaList> {
    let Item::Struct(syn::ItemStruct { attrs, .. }) = item else { return None };
    let mark = attrs.iter_mut().find(|it| is_named(it, "gpu"))?;
    let syn::Meta::List(list) = &mut mark.meta else { return None };
    list.tokens.clone().into_iter().any(|word| word.to_string() == "mirror").then_some(list)
}

/// Points bytemuck's derives at our re-export, so that the user need not depend on it.
fn lend_bytemuck(root: &TokenStream, attributes: &mut Vec<Attribute>) {
    let mentions = |name: &str, word: &str| {
        let lists = attributes.iter().filter(|it| is_named(it, name));
        let text: String = lists.map(|it| it.meta.to_token_stream().to_string()).collect();
        text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
    };
    let path = format!("{root}::bytemuck");
    // `$crate` means nothing in a string.
    if mentions("derive", "Pod") && !mentions("bytemuck", "crate") && !path.contains('$') {
        attributes.push(syn::parse_quote!(#[bytemuck(crate = #path)]));
    }
}

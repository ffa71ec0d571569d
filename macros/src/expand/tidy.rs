//! Small changes to a marked item, made before rustc or the linker sees it.

use crate::link;
use kernelgraph_compiler::program::signature::is_named;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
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
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = parenthesise(std::mem::take(&mut call.tokens));
    }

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

/// The same among the arguments of a macro, where a group may as well hold a type or a pattern.
fn parenthesise(tokens: TokenStream) -> TokenStream {
    let is_operation = |tokens: &TokenStream| match syn::parse2(tokens.clone()) {
        Ok(Expr::Unary(it)) => !matches!(*it.expr, Expr::Lit(_)),
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_)) => true,
        _ => false,
    };
    let trees: Vec<_> = tokens.into_iter().collect();
    let is_boundary = |at: Option<usize>| match at.and_then(|at| trees.get(at)) {
        Some(TokenTree::Punct(it)) => matches!(it.as_char(), ',' | ';'),
        other => other.is_none(),
    };
    let each = |(at, tree): (usize, &TokenTree)| {
        let TokenTree::Group(old) = tree else { return tree.clone() };
        let needs_brackets = old.delimiter() == Delimiter::None
            && !(is_boundary(at.checked_sub(1)) && is_boundary(Some(at + 1)))
            && is_operation(&old.stream())
            && syn::parse2::<syn::Type>(old.stream()).is_err();
        let delimiter = if needs_brackets { Delimiter::Parenthesis } else { old.delimiter() };
        let mut group = Group::new(delimiter, parenthesise(old.stream()));
        group.set_span(old.span());
        group.into()
    };
    trees.iter().enumerate().map(each).collect()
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
        Item::Static(it) => &mut it.attrs,
        Item::Macro(it) => {
            link::mark_macro(it);
            &mut it.attrs
        }
        Item::Use(it) if it.attrs.iter().any(|attribute| is_named(attribute, "gpu")) => {
            link::mark_imports(&it.tree);
            &mut it.attrs
        }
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

//! Evaluates `#[cfg]` and `cfg!` in rustc's stead. Only `debug_assertions` can be set.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Token};

/// Removes whatever has a `#[cfg]` that does not hold.
pub fn strip(file: &mut syn::File, debug_assertions: bool) {
    Stripper { debug_assertions }.visit_file_mut(file);
}

pub fn holds(predicate: &TokenStream, debug_assertions: bool) -> bool {
    // Predicates happen to parse as expressions.
    syn::parse2(predicate.clone()).is_ok_and(|predicate| evaluate(&predicate, debug_assertions))
}

fn evaluate(predicate: &Expr, debug_assertions: bool) -> bool {
    let is_named = |expr: &Expr, name| matches!(expr, Expr::Path(it) if it.path.is_ident(name));
    let inner = |predicate| evaluate(predicate, debug_assertions);
    match predicate {
        Expr::Call(it) if is_named(&it.func, "all") => it.args.iter().all(inner),
        Expr::Call(it) if is_named(&it.func, "any") => it.args.iter().any(inner),
        Expr::Call(it) if is_named(&it.func, "not") => !it.args.iter().any(inner),
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Bool(it), .. }) => it.value,
        _ => is_named(predicate, "debug_assertions") && debug_assertions,
    }
}

struct Stripper {
    debug_assertions: bool,
}

impl Stripper {
    /// Goes by the node's tokens, as syn has no one way to ask for attributes.
    fn keeps(&self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream| {
            let attributes = Attribute::parse_outer(input)?;
            input.parse::<TokenStream>().map(|_| attributes)
        };
        let attributes = leading.parse2(node.to_token_stream()).unwrap_or_default();
        attributes.iter().all(|attribute| match &attribute.meta {
            syn::Meta::List(list) if list.path.is_ident("cfg") => {
                holds(&list.tokens, self.debug_assertions)
            }
            _ => true,
        })
    }

    fn retain<T: ToTokens>(&self, list: &mut Punctuated<T, Token![,]>) {
        *list = std::mem::take(list).into_iter().filter(|node| self.keeps(node)).collect();
    }
}

impl VisitMut for Stripper {
    fn visit_file_mut(&mut self, file: &mut syn::File) {
        file.items.retain(|item| self.keeps(item));
        visit_mut::visit_file_mut(self, file);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        match item {
            syn::Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                items.retain(|item| self.keeps(item));
            }
            syn::Item::Impl(it) => it.items.retain(|item| self.keeps(item)),
            syn::Item::Trait(it) => it.items.retain(|item| self.keeps(item)),
            syn::Item::Enum(it) => self.retain(&mut it.variants),
            _ => {}
        }
        visit_mut::visit_item_mut(self, item);
    }

    fn visit_fields_mut(&mut self, fields: &mut syn::Fields) {
        match fields {
            syn::Fields::Named(it) => self.retain(&mut it.named),
            syn::Fields::Unnamed(it) => self.retain(&mut it.unnamed),
            syn::Fields::Unit => {}
        }
        visit_mut::visit_fields_mut(self, fields);
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.retain(&mut signature.inputs);
        visit_mut::visit_signature_mut(self, signature);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|stmt| self.keeps(stmt));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Match(it) => it.arms.retain(|arm| self.keeps(arm)),
            Expr::Struct(it) => self.retain(&mut it.fields),
            Expr::Array(it) => self.retain(&mut it.elems),
            Expr::Call(it) => self.retain(&mut it.args),
            Expr::MethodCall(it) => self.retain(&mut it.args),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

//! Confirms a path to a generic function whose argument is a type that a body declares. No claim
//! can name that, so rustc infers it in a copy of the caller, which is never run.

use crate::link::generated::has_word;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, ImplItem, Item, PathArguments, parse_quote};

/// The path in the caller, and how it is to be written in the copy.
pub struct Witnessed<'a> {
    /// Its last segment.
    pub name: &'a Ident,
    /// How many lifetimes the marked function takes.
    pub lifetimes: usize,
    /// The macro that puts its name in rustc's message.
    pub wrapper: TokenStream,
}

/// The item as it was written, if it declares types in a body, and a copy would mean the same.
pub fn source(item: &Item) -> Option<TokenStream> {
    let mut contents = Contents::default();
    match item {
        Item::Fn(function) => contents.visit_block(&function.block),
        Item::Impl(block) if block.trait_.is_none() => contents.visit_item_impl(block),
        _ => {}
    }
    let is_wanted = !contents.names.is_empty() && contents.can_stand_twice();
    is_wanted.then(|| item.to_token_stream()).filter(|tokens| !depends_on_its_module(tokens))
}

/// A copy of the function in that [`source`], or of its method `member`.
pub fn of(source: &TokenStream, member: &str, mut path: Witnessed) -> Option<TokenStream> {
    let mut copy: Item = syn::parse2(source.clone()).ok()?;
    match &mut copy {
        Item::Fn(function) => {
            (function.attrs, function.sig.ident) = (Vec::new(), format_ident!("__copy"));
            for input in &mut function.sig.inputs {
                if let syn::FnArg::Typed(parameter) = input {
                    parameter.attrs.clear();
                }
            }
        }
        Item::Impl(block) => {
            block.attrs.clear();
            block.items.retain(|it| matches!(it, ImplItem::Fn(it) if it.sig.ident == member));
            let Some(ImplItem::Fn(method)) = block.items.first_mut() else { return None };
            // The type gains this method, so each copy needs a name of its own.
            let at = path.name.span().start();
            method.sig.ident = format_ident!("__{member}_{}_{}", at.line, at.column);
            (method.attrs, method.vis) = (Vec::new(), syn::Visibility::Inherited);
        }
        _ => return None,
    }
    path.visit_item_mut(&mut copy);
    Some(quote!(#[allow(warnings, non_local_definitions)] #copy))
}

fn depends_on_its_module(tokens: &TokenStream) -> bool {
    ["super", "mod", "gpu"].iter().any(|word| has_word(tokens.clone(), word))
        || tokens.to_string().contains("self ::")
}

/// What a body declares.
#[derive(Default)]
struct Contents {
    names: Vec<String>,
    /// The trait and the type of each impl.
    impls: Vec<TokenStream>,
}

impl Contents {
    /// An impl of an outer trait for an outer type would clash with its copy.
    fn can_stand_twice(&self) -> bool {
        self.impls.iter().all(|it| self.names.iter().any(|name| has_word(it.clone(), name)))
    }
}

impl Visit<'_> for Contents {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. }) => self.names.push(ident.to_string()),
            Item::Impl(syn::ItemImpl { trait_, self_ty, .. }) => {
                let implemented = trait_.as_ref().map(|it| &it.0);
                self.impls.push(quote!(#implemented #self_ty));
            }
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }
}

impl VisitMut for Witnessed<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = expr else { return };
        let Some(last) = path.segments.last_mut() else { return };
        if last.ident != *self.name || last.ident.span().start() != self.name.span().start() {
            return;
        }
        let written = match &last.arguments {
            PathArguments::AngleBracketed(it) => Vec::from_iter(&it.args),
            _ => Vec::new(),
        };
        let types = written.into_iter().filter(|it| !matches!(it, GenericArgument::Lifetime(_)));
        let lifetimes = (0..self.lifetimes).map(|_| quote!('_));
        last.arguments =
            PathArguments::AngleBracketed(parse_quote!(::<#(#lifetimes,)* #(#types),*>));
        let wrapper = &self.wrapper;
        *expr = Expr::Verbatim(quote!((#wrapper!(#path))));
    }
}

//! Expands the calls that stand among items, and decides what rustc is to see of a module.
//!
//! rustc expands a call for itself wherever it can. But linking adds to types, traits, inherent
//! impls and modules, so a call that writes one of those is replaced by its expansion.

use super::hygiene::Definition;
use super::lookup::has_attribute;
use super::{Expander, print};
use crate::program::signature;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Item};

type CallParts<'a> = (&'a [Attribute], &'a mut syn::Macro);

impl Expander<'_> {
    /// Gives a module as rustc is to see it.
    pub(super) fn root(&mut self, item: &mut Item) -> Option<Item> {
        let Item::Mod(module) = item else {
            self.lookup.open_root(None);
            self.visit_item_mut(item);
            return None;
        };
        self.lookup.open_root(Some(&module.ident));
        self.declare(module.content.iter().flat_map(|it| &it.1));
        Some(Item::Mod(self.module(module)))
    }

    pub(super) fn declare<'i>(&mut self, items: impl IntoIterator<Item = &'i Item>) {
        self.scoped(|this| {
            items.into_iter().for_each(|item| this.lookup.declare(item, &mut this.hygiene));
        });
    }

    /// Walks a module within another, or within a body, and gives it as rustc is to see it.
    pub(super) fn inner_module(&mut self, module: &mut syn::ItemMod) -> syn::ItemMod {
        let (outer, position) = (self.lookup.scope, self.hygiene.position());
        self.lookup.enter_module(&module.ident);
        let kept = self.module(module);
        self.lookup.scope = outer;
        if !has_attribute(&module.attrs, "macro_use") {
            self.hygiene.forget_since(position);
        }
        kept
    }

    fn module(&mut self, module: &mut syn::ItemMod) -> syn::ItemMod {
        let Some((braces, written)) = module.content.take() else { return module.clone() };
        let (mut expanded, mut kept) = (Vec::new(), Vec::new());
        for mut item in written {
            if let Item::Mod(inner) = &mut item {
                kept.push(Item::Mod(self.inner_module(inner)));
                expanded.push(item);
                continue;
            }
            let (original, failures) = (item.clone(), self.failure_count);
            let is_call = matches!(&item, Item::Macro(it) if it.ident.is_none());
            let mut made = self.item(item);
            let is_replaced = match &original {
                Item::Impl(block) if block.trait_.is_none() => {
                    block.items.iter().any(|it| matches!(it, syn::ImplItem::Macro(_)))
                }
                _ => is_call && made.iter().any(is_added_to),
            };
            let has_failed = self.failure_count > failures;
            if is_call && (made.iter().any(is_marked) || (is_replaced && has_failed)) {
                made.clear();
            }
            if is_replaced && !has_failed && !made.is_empty() {
                kept.extend(made.iter().cloned());
            } else {
                made.iter_mut().filter(|_| is_call).for_each(note_as_made);
                kept.push(original);
            }
            expanded.append(&mut made);
        }
        let as_kept = syn::ItemMod { content: Some((braces, kept)), ..module.clone() };
        module.content = Some((braces, expanded));
        as_kept
    }

    /// The items that this one stands for.
    fn item(&mut self, mut item: Item) -> Vec<Item> {
        match &mut item {
            Item::Macro(it) if it.ident.is_none() => {
                let walk = |this: &mut Self, items: &mut Vec<Item>| {
                    this.declare_made(items.iter_mut());
                    *items =
                        std::mem::take(items).into_iter().flat_map(|it| this.item(it)).collect();
                };
                if let Some(made) = self.call(&mut it.mac, all, walk) {
                    return under_conditions(&it.attrs, made, all);
                }
            }
            // It is expanded when its own attribute has its turn.
            Item::Fn(it) if self.depth == 0 && signature::options_of(it).is_some() => {}
            _ => self.visit_item_mut(&mut item),
        }
        vec![item]
    }

    /// Declares the imports and modules that a call has written.
    pub(super) fn declare_made<'i>(&mut self, items: impl Iterator<Item = &'i mut Item>) {
        struct Unmark;
        impl VisitMut for Unmark {
            fn visit_item_mut(&mut self, item: &mut Item) {
                if let Item::Use(_) | Item::Mod(_) = item {
                    syn::visit_mut::visit_item_mut(self, item);
                }
            }
            fn visit_ident_mut(&mut self, name: &mut syn::Ident) {
                print::unmark(name);
            }
        }
        for item in items.filter(|item| matches!(item, Item::Use(_) | Item::Mod(_))) {
            Unmark.visit_item_mut(item);
            self.declare([&*item]);
        }
    }

    /// Brings a `macro_rules!` into textual scope.
    pub(super) fn define(&mut self, item: &mut syn::ItemMacro) {
        let Some(mut name) = item.ident.clone() else { return };
        print::unmark(&mut name);
        let rules = self.printer.arguments(item.mac.tokens.clone());
        self.hygiene.define(Definition::new(item, &name, &rules));
        if self.depth > 0 {
            (item.ident, item.mac.tokens) = (Some(name), print::plain(&rules));
            item.attrs.push(syn::parse_quote!(#[allow(unused_macros)]));
        }
    }

    /// Walks the members of an impl or a trait. `as_call` gives the parts of one that is a call.
    pub(super) fn members<T: Parse + ToTokens>(
        &mut self,
        members: &mut Vec<T>,
        as_call: fn(&mut T) -> Option<CallParts<'_>>,
        visit: fn(&mut Self, &mut T),
    ) {
        for mut member in std::mem::take(members) {
            let Some((attributes, call)) = as_call(&mut member) else {
                self.scoped(|this| visit(this, &mut member));
                members.push(member);
                continue;
            };
            match self.call(call, all, |this, made| this.members(made, as_call, visit)) {
                Some(made) => members.extend(under_conditions(attributes, made, all)),
                None => members.push(member),
            }
        }
    }
}

fn all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let mut nodes = Vec::new();
    while !input.is_empty() {
        nodes.push(input.parse()?);
    }
    Ok(nodes)
}

/// Hands the `#[cfg]`s of a call on to all that it has written.
pub(super) fn under_conditions<T: ToTokens>(
    attributes: &[Attribute],
    made: Vec<T>,
    parser: fn(ParseStream) -> syn::Result<Vec<T>>,
) -> Vec<T> {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    let conditions = quote!(#(#conditions)*);
    if conditions.is_empty() {
        return made;
    }
    syn::parse::Parser::parse2(parser, quote!(#(#conditions #made)*)).unwrap_or(made)
}

fn is_added_to(item: &Item) -> bool {
    match item {
        Item::Struct(_) | Item::Enum(_) | Item::Trait(_) | Item::Mod(_) => true,
        Item::Impl(block) => block.trait_.is_none(),
        Item::Macro(it) => it.ident.is_some(),
        _ => false,
    }
}

/// Whether it holds a `#[gpu]` of its own, and so will be linked apart from the module.
fn is_marked(item: &Item) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            self.0 |= signature::is_named(attribute, "gpu");
        }
    }
    let mut find = Find(false);
    find.visit_item(item);
    find.0
}

/// Linking expects no witness in a function that has an attribute which it does not know.
fn note_as_made(item: &mut Item) {
    if let Item::Fn(function) = item {
        function.attrs.push(syn::parse_quote!(#[written_by_a_macro]));
    }
}

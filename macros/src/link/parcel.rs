//! Sends a marked item through a derive, which gets it back with every `#[cfg]` evaluated.
//!
//! Which derive answers tells where the item stands: a module can be looked into from a hidden
//! child, and a function body cannot.

use super::Place;
use super::entry::{ident, next_group};
use super::generated::{allow_lints, hash_of};
use super::impls;
use kernelgraph_compiler::program::macros::Expansion;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

/// What becomes of an item once it is linked.
#[derive(Clone)]
pub enum Goal {
    /// Its macro is defined, under the item's own name unless another is given.
    Export(Option<Ident>),
    /// It is handed back with these tokens.
    Compile(TokenStream),
}

impl Goal {
    pub(super) fn read(tokens: TokenStream) -> Self {
        match tokens.into_iter().next() {
            Some(TokenTree::Group(task)) => Self::Compile(task.stream()),
            Some(TokenTree::Ident(name)) => Self::Export(Some(name)),
            _ => Self::Export(None),
        }
    }
}

impl ToTokens for Goal {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Export(name) => name.to_tokens(tokens),
            Self::Compile(task) => tokens.extend(quote!((#task))),
        }
    }
}

pub struct Parcel {
    /// The absolute path of the `kernelgraph` crate.
    pub root: TokenStream,
    /// Starts the name of everything that is generated for the item.
    pub(super) unit: String,
    pub goal: Goal,
    pub item: syn::Item,
    /// The item with its macros expanded, if it calls any.
    pub expanded: Option<syn::Item>,
    /// The keys of the `cfg!` predicates that hold.
    holding: HashSet<String>,
}

impl Parcel {
    /// `unit` comes from [`unique_name`].
    pub fn send(root: &TokenStream, unit: &str, item: &syn::Item, goal: &Goal) -> TokenStream {
        impls::announce(unit, item);
        let (name, private) = (ident(unit), quote!(#root::__private));
        let carrier = carrier(root, &name, item.to_token_stream(), goal);
        if let syn::Item::Mod(_) = item {
            return quote!(#[derive(#private::InModule)] #carrier);
        }
        let allow = allow_lints();
        let mut linking = quote! {
            #allow mod #name {
                mod view {
                    pub(super) use super::super::*;
                    pub(super) use ::core::mem::drop as #name;
                }
                use self::view::#name as cfg_select;
                cfg_select! {
                    all() => { pub(super) use #private::InBody as Link; }
                    _ => { pub(super) use #private::InModule as Link; }
                }
            }
            #[derive(#name::Link)]
            #carrier
        };
        // Nobody asks for a kernel, so its modules can hide from the globs of all the others.
        if let Goal::Compile(_) = goal {
            linking = quote!(#allow const _: () = { #linking };);
        }
        quote!(#allow use #private::marked as #name; #linking)
    }

    /// Sends an item again, now that its place is known.
    pub(super) fn send_expanded(
        root: &TokenStream,
        unit: &str,
        Expansion { kept, expanded }: &Expansion,
        goal: &Goal,
        place: Place,
    ) -> TokenStream {
        let carrier = carrier(root, &ident(unit), quote!(#kept #expanded), goal);
        match place {
            Place::Module => quote!(#[derive(#root::__private::InModule)] #carrier),
            Place::Body => quote!(#[derive(#root::__private::InBody)] #carrier),
        }
    }

    pub fn open(tokens: TokenStream) -> syn::Result<Self> {
        let foreign =
            || syn::Error::new(Span::call_site(), "this derive is private to kernelgraph");
        let carrier: syn::ItemEnum =
            syn::parse2(tokens.clone()).or_else(|_| syn::parse2(without_stray_commas(tokens)))?;
        let header = carrier.attrs.first().ok_or_else(foreign)?.meta.require_list()?;
        let mut header = header.tokens.clone().into_iter();
        let (root, goal) = (next_group(&mut header)?, Goal::read(next_group(&mut header)?));
        let mut variants = carrier.variants.into_iter();
        if let Some((_, syn::Expr::Block(body))) = variants.next().and_then(|it| it.discriminant)
            && let mut copies = body.block.stmts.into_iter()
            && let Some(syn::Stmt::Item(item)) = copies.next()
        {
            let expanded =
                if let Some(syn::Stmt::Item(it)) = copies.next() { Some(it) } else { None };
            let holding = variants.map(|variant| variant.ident.to_string()).collect();
            return Ok(Self {
                root,
                unit: carrier.ident.to_string(),
                goal,
                item,
                expanded,
                holding,
            });
        }
        Err(foreign())
    }

    pub fn has_debug_assertions(&self) -> bool {
        self.cfg_holds(&quote!(debug_assertions))
    }

    pub(super) fn cfg_holds(&self, predicate: &TokenStream) -> bool {
        self.holding.contains(&predicate_key(predicate))
    }
}

/// The enum that holds `tokens`, and has a variant for each `cfg!` in them that holds.
fn carrier(root: &TokenStream, name: &Ident, tokens: TokenStream, goal: &Goal) -> TokenStream {
    let mut predicates = BTreeMap::new();
    find_predicates(quote!(cfg!(debug_assertions) #tokens), &mut predicates);
    let (keys, predicates) = (predicates.keys().map(|key| ident(key)), predicates.values());
    quote! {
        #[#root::__private::erase((#root) (#goal))]
        enum #name { Item = { #tokens 0 }, #(#[cfg(#predicates)] #keys),* }
    }
}

/// When rustc removes a parameter for its `#[cfg]`, it leaves the comma behind.
fn without_stray_commas(tokens: TokenStream) -> TokenStream {
    let mut at_start = true;
    let kept = tokens.into_iter().filter_map(|token| {
        let punct = if let TokenTree::Punct(it) = &token { it.as_char() } else { ' ' };
        let is_stray = punct == ',' && at_start;
        at_start = matches!(punct, ',' | '|' | '<');
        let TokenTree::Group(old) = token else { return (!is_stray).then_some(token) };
        let mut group = Group::new(old.delimiter(), without_stray_commas(old.stream()));
        group.set_span(old.span());
        Some(group.into())
    });
    kept.collect()
}

fn predicate_key(predicate: &TokenStream) -> String {
    let text = predicate.to_string();
    let mut is_quoted = false;
    let significant = text.chars().filter(|&c| {
        is_quoted ^= c == '"';
        is_quoted || !c.is_whitespace()
    });
    format!("Cfg{:x}", hash_of(significant.collect::<String>()))
}

fn find_predicates(tokens: TokenStream, found: &mut BTreeMap<String, TokenStream>) {
    // How much of `cfg !` the last tokens were.
    let mut matched = 0;
    for token in tokens {
        matched = match token {
            TokenTree::Ident(name) if name == "cfg" => 1,
            TokenTree::Punct(bang) if matched == 1 && bang.as_char() == '!' => 2,
            TokenTree::Group(group) => {
                let inside = group.stream();
                if matched != 2 {
                    find_predicates(inside, found);
                } else if !inside.to_string().contains('$') {
                    found.insert(predicate_key(&inside), inside);
                }
                0
            }
            _ => 0,
        };
    }
}

/// A number that no other expansion has, in any crate.
pub fn unique_key(item: &TokenStream) -> u64 {
    hash_of(unique_name(item))
}

/// A name that no other expansion has, in any crate.
///
/// It survives edits elsewhere in the file, so that rustc can reuse its work. One `macro_rules!`
/// may stamp out the same tokens at the same place twice, hence the count.
pub fn unique_name(item: &TokenStream) -> String {
    static COUNTS: Mutex<BTreeMap<u64, u32>> = Mutex::new(BTreeMap::new());
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var);
    let hash = hash_of((package.map(Result::ok), Span::call_site().file(), item.to_string()));
    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = counts.entry(hash).and_modify(|count| *count += 1).or_default();
    format!("__gpu_{:012x}", hash_of((hash, *count)) >> 16)
}

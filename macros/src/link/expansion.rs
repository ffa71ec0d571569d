//! Expands the macros that an item calls, before its names are looked up.
//!
//! Each round fetches the marked macros that the last one met, and starts afresh. The result goes
//! through the derive again, for the `#[cfg]`s in it. An item that calls only std's is not touched.

use super::Place;
use super::entry::{ident, next_group};
use super::generated::allow_lints;
use super::impls;
use super::marked_macro::{self, is_marked};
use super::parcel::{Goal, Parcel};
use super::stamp;
use kernelgraph_compiler::program::macros::{self, Expansion, OTHERS_OF_STD};
use kernelgraph_compiler::program::route::{Route, spelling};
use kernelgraph_compiler::program::scopes::Outside;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;
use syn::{ImplItem, Item};

/// Each is one level of rustc's recursion limit, and so is each round.
const MAX_FETCHED: usize = 32;

/// The front end expands these, and pins have rustc confirm that they are std's.
const BUILT_IN: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
                        panic unreachable todo unimplemented print println eprint eprintln dbg \
                        matches cfg";

/// An item on its way through the rounds.
struct Progress {
    root: TokenStream,
    goal: Goal,
    unit: String,
    place: Place,
    item: Item,
    /// The key of each macro that has been fetched, with its answer. `None` before the first round.
    fetched: Option<Vec<(String, TokenStream)>>,
}

/// `None` if the item can be linked as it is.
pub fn expand_macros(parcel: &Parcel, place: Place) -> Option<TokenStream> {
    if parcel.expanded.is_some() || !may_need_expansion(parcel.item.to_token_stream()) {
        return None;
    }
    let Parcel { root, goal, unit, item, .. } = parcel;
    let (root, goal, unit, item) = (root.clone(), goal.clone(), unit.clone(), item.clone());
    Progress { root, goal, unit, place, item, fetched: None }.advance()
}

/// Takes the answers to a round. The first word of the request is gone.
pub fn resume(tokens: impl Iterator<Item = TokenTree>) -> syn::Result<TokenStream> {
    let mut tokens = tokens.skip_while(|token| matches!(token, TokenTree::Ident(_)));
    let (root, goal) = (next_group(&mut tokens)?, Goal::read(next_group(&mut tokens)?));
    let unit = next_group(&mut tokens)?.to_string();
    let place = if next_group(&mut tokens)?.is_empty() { Place::Module } else { Place::Body };
    let item = syn::parse2(next_group(&mut tokens)?)?;
    let keys = next_group(&mut tokens)?.into_iter();
    let keys = keys.map(|key| key.to_string().trim_matches('"').to_owned());
    let fetched = Some(keys.zip(std::iter::from_fn(|| next_group(&mut tokens).ok())).collect());
    Ok(Progress { root, goal, unit, place, item, fetched }.advance().unwrap_or_default())
}

/// An `impl` that is marked alone has had its witnesses before its calls were expanded. This gives
/// another, with those of the members that the calls write.
pub fn late_witnesses(parcel: &Parcel) -> Option<Item> {
    let (Item::Impl(written), Some(Item::Impl(expanded))) = (&parcel.item, &parcel.expanded) else {
        return None;
    };
    let name = |member: &ImplItem| match member {
        ImplItem::Fn(it) => Some(spelling(&it.sig.ident)),
        ImplItem::Const(it) => Some(spelling(&it.ident)),
        _ => None,
    };
    let known: Vec<_> = written.items.iter().map(name).collect();
    let items = expanded.items.iter().filter(|it| !known.contains(&name(it))).cloned().collect();
    let mut block = Item::Impl(syn::ItemImpl { attrs: Vec::new(), items, ..written.clone() });
    stamp::add_witnesses(&parcel.root, &mut block);
    if let Item::Impl(block) = &mut block {
        block.items.retain(|member| matches!(member, ImplItem::Verbatim(_)));
    }
    written.trait_.is_none().then_some(block)
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|other| other == name)
}

fn may_need_expansion(tokens: TokenStream) -> bool {
    let (mut word, mut called) = (None, None::<Ident>);
    tokens.into_iter().any(|token| {
        let (last_word, last_called) = (word.take(), called.take());
        match token {
            TokenTree::Ident(name) => word = Some(name),
            TokenTree::Punct(it) if it.as_char() == '!' => called = last_word,
            TokenTree::Group(group) => {
                let is_users = |name: &str| {
                    !is_among(BUILT_IN, name) && (!is_among(OTHERS_OF_STD, name) || is_marked(name))
                };
                let is_call = last_called.is_some_and(|name| is_users(&spelling(&name)));
                return is_call || may_need_expansion(group.stream());
            }
            _ => {}
        }
        last_called.is_some_and(|name| name == "macro_rules")
    })
}

impl Progress {
    fn advance(&self) -> Option<TokenStream> {
        let answers = self.fetched.iter().flatten();
        let known: HashMap<_, _> =
            answers.map(|(key, it)| (key, marked_macro::open_answer(it.clone()))).collect();
        let mut unknown = Vec::new();
        let expansion = macros::expand(&self.item, &mut |outside| {
            let rules = known.get(&outside.key()).map(|it| it.1.clone());
            unknown.extend(rules.is_none().then(|| outside.clone()));
            rules
        });
        unknown.retain(|outside| may_be_marked(&outside.route));
        // A `#[gpu]` further down, or in another file, may not have had its turn yet.
        if self.fetched.is_none() && !unknown.iter().all(|it| is_marked(&name(it))) {
            return Some(self.fetch(&[]));
        }
        unknown.retain(|outside| is_marked(&name(outside)) || self.takes_for_marked(outside));

        let error = if let Some(extra) = unknown.get(MAX_FETCHED.saturating_sub(known.len())) {
            let message = format!(
                "this uses more than {MAX_FETCHED} macros from outside itself; move it into a \
                 `#[gpu] mod` with them"
            );
            Some(syn::Error::new(extra.route.span(), message))
        } else if let Some(error) = clash_of_crates(known.values()) {
            Some(error)
        } else if !unknown.is_empty() {
            // Kernels must not go ahead without the impls that the module may turn out to hold.
            if let Item::Mod(_) = self.item {
                impls::expect(&self.unit);
            }
            return Some(self.fetch(&unknown));
        } else {
            None
        };
        let unchanged = || Expansion { expanded: self.item.clone(), kept: self.item.clone() };
        let expansion = expansion.or_else(|| self.fetched.is_some().then(unchanged))?;
        let parcel =
            Parcel::send_expanded(&self.root, &self.unit, &expansion, &self.goal, self.place);
        Some(error.into_iter().map(syn::Error::into_compile_error).chain([parcel]).collect())
    }

    /// All of such an item is for kernels, so a macro that is not known to be unmarked has to be
    /// another crate's marked one.
    fn takes_for_marked(&self, outside: &Outside) -> bool {
        let may_hold_host_code = matches!(self.item, Item::Mod(_) | Item::Impl(_) | Item::Trait(_));
        if may_hold_host_code && !outside.route.starts_with(&["$crate"]) {
            return false;
        }
        let file =
            outside.route.span().local_file().and_then(|it| std::fs::read_to_string(it).ok());
        let definition = format!("macro_rules! {} ", name(outside));
        !file.is_some_and(|text| text.contains(&definition))
    }

    /// Calls each macro with a request. With none, it only waits for a round of rustc's.
    fn fetch(&self, wanted: &[Outside]) -> TokenStream {
        let Self { root, goal, unit, place, item, fetched } = self;
        let (keys, answers): (Vec<_>, Vec<_>) = fetched.iter().flatten().cloned().unzip();
        let (allow, mut imports) = (allow_lints(), TokenStream::new());
        let mut macros = Vec::new();
        for (number, Outside { globs, route, .. }) in (keys.len()..).zip(wanted) {
            if !matches!(item, Item::Mod(_)) {
                macros.push(route.to_token_stream());
                continue;
            }
            // It stands beside the marked module and has its globs, so the path means the same.
            let double = format_ident!("{unit}_macro{number}");
            let found = Ident::new("found", Span::call_site().located_at(route.span()));
            let globs = if route.is_anchored() { &[] } else { &globs[..] };
            imports.extend(quote! {
                #allow mod #double { #(pub(super) use #globs::*;)* pub(super) use #route as #found; }
            });
            macros.push(quote!(#double::#found));
        }
        let link = quote!(#root::__private::link);
        if wanted.is_empty() {
            let later = format_ident!("{unit}_later");
            imports.extend(quote!(#allow use #link as #later;));
            macros.push(later.into_token_stream());
        } else {
            macros.push(link);
        }
        let keys = keys.into_iter().chain(wanted.iter().map(Outside::key));
        let (unit, in_body) = (ident(unit), matches!(place, Place::Body).then(|| quote!(body)));
        let state = quote!((#root) (#goal) (#unit) (#in_body) (#item) (#(#keys)*) #({ #answers })*);
        let request =
            marked_macro::request(wanted.first().map_or(unit.span(), |it| it.route.span()));
        let (first, rest) = (&macros[0], &macros[1..]);
        quote!(#imports #first! { #request #([#rest])* #state })
    }
}

fn name(outside: &Outside) -> String {
    outside.route.segments.last().map(spelling).unwrap_or_default()
}

fn may_be_marked(route: &Route) -> bool {
    let name = route.segments.last().map(spelling).unwrap_or_default();
    !route.is_in_std()
        && !is_among(BUILT_IN, &name)
        && (!is_among(OTHERS_OF_STD, &name) || is_marked(&name))
}

/// Later stages know a path by its text, in which one crate's `$crate` is like another's.
fn clash_of_crates<'a>(
    answers: impl Iterator<Item = &'a (String, TokenStream)>,
) -> Option<syn::Error> {
    let mut homes = HashMap::new();
    for (home, rules) in answers {
        let text = rules.to_string().replace([' ', '\n'], "");
        for rest in text.split("$crate::").skip(1) {
            let start: String =
                rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
            if *homes.entry(start.clone()).or_insert(home) != home {
                let message = format!(
                    "macros of two crates name `$crate::{start}` here; call one of them in a \
                     `#[gpu]` function of its own"
                );
                return Some(syn::Error::new(Span::call_site(), message));
            }
        }
    }
    None
}

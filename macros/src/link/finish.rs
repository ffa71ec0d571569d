//! The last step of linking, when every name has its answer.
//!
//! It writes the item's pins and checks. Then it defines the item's macro, or compiles the kernel.

use super::confirm::{Confirmation, Places};
use super::entry::{Entries, Kind, ident, next_group};
use super::export::{self, Request};
use super::generated::allow_lints;
use super::in_body::Progress;
use super::in_module::{DEPTH, checks_macro};
use super::parcel::Goal;
use super::pin::Pins;
use super::question::Question;
use super::review::{Checks, Reviewer};
use super::unit::child_name;
use super::unnamed;
use kernelgraph_compiler::program::Program;
use kernelgraph_compiler::program::claims::Claim;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};

/// An item whose goal is [`Goal::Compile`], with all that it reaches.
pub struct Linked {
    pub root: TokenStream,
    pub task: TokenStream,
    /// How many modules below the item's scope the output will stand.
    pub depth: usize,
    /// It has no items if linking got stuck, which rustc reports.
    pub program: syn::Result<Program>,
}

/// Items that have rustc confirm what the instance of a kernel claims.
pub fn confirm(
    root: &TokenStream,
    depth: usize,
    program: &Program,
    claims: &[Claim],
) -> TokenStream {
    let confirmation = Confirmation { root, program, places: &Places::default(), depth };
    let mut pins = Pins::new(root, depth);
    pins.in_scope(confirmation.by_host(claims).into_values().collect());
    pins.into_token_stream()
}

/// Asks the next round of a kernel's questions or, if none is left, compiles it.
pub fn in_body(
    tokens: impl Iterator<Item = TokenTree>,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let progress = Progress::resume(tokens)?;
    let round = progress.next_round();
    let Progress { root, task, id, unit, places, entries, pins, .. } = progress;
    let reviewed = match round {
        Ok(Some(round)) => return Ok(quote!(#pins #round)),
        Ok(None) => Reviewer { root: &root, unit: &unit, places, depth: 0 }.kernel(&entries, &id),
        Err(error) => Err(error),
    };
    let (program, checks) = split(reviewed);
    let (checks, compiled) =
        (checks.into_values(), compile(Linked { root, task, depth: 0, program })?);
    Ok(quote!(#pins #(#checks)* #compiled))
}

/// If linking is stuck, it gets no entries and rustc has an error.
pub fn in_module(
    mut tokens: impl Iterator<Item = TokenTree>,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let (root, goal) = (next_group(&mut tokens)?, Goal::read(next_group(&mut tokens)?));
    let requests = Request::read_all(next_group(&mut tokens)?);
    let (unit, host_count, names_members) = read_about.parse2(next_group(&mut tokens)?)?;
    let places = next_group(&mut tokens)?;
    let questions = Question::read_all(next_group(&mut tokens)?)?;
    let mut entries = Entries::default();
    while let Ok(more) = next_group(&mut tokens) {
        entries.absorb(more);
    }
    let first = requests.first().map_or("", |request| &request.id);
    let mut pins = Pins::new(&root, DEPTH);
    unnamed::settle(&mut entries, first, &questions, &mut pins);

    let reviewer = Reviewer { root: &root, unit: &unit, places, depth: DEPTH };
    let (mut checks, mut rest) = match goal {
        Goal::Export(_) => {
            let checks = reviewer.exported(&mut entries, names_members)?;
            (checks, requests.iter().map(|it| define(&entries, &unit, it)).collect())
        }
        Goal::Compile(task) => {
            let (program, checks) = split(reviewer.kernel(&entries, first));
            (checks, compile(Linked { root: root.clone(), task, depth: DEPTH, program })?)
        }
    };
    pins.in_scope(checks.remove(&0).unwrap_or_default());
    for host in 1..host_count {
        let (name, mut its_pins) = (checks_macro(host), Pins::new(&root, DEPTH));
        its_pins.in_scope(checks.remove(&host).unwrap_or_default());
        rest.extend(quote!(macro_rules! #name { () => { #its_pins }; } pub(crate) use #name;));
    }
    Ok(quote!(#pins #rest))
}

/// The unit's name, how many hosts it has, and whether it names any member.
fn read_about(input: ParseStream) -> syn::Result<(String, usize, bool)> {
    let unit = input.parse::<syn::LitStr>()?.value();
    let host_count = input.parse::<syn::LitInt>()?.base10_parse()?;
    Ok((unit, host_count, input.parse::<syn::LitBool>()?.value))
}

fn split(reviewed: syn::Result<(Program, Checks)>) -> (syn::Result<Program>, Checks) {
    match reviewed {
        Ok((program, checks)) => (Ok(program), checks),
        Err(error) => (Err(error), Checks::new()),
    }
}

/// All that is imported under the item's name.
fn define(entries: &Entries, unit: &str, request: &Request) -> TokenStream {
    let name = ident(&request.id);
    let mut tokens = export::define(entries, &request.id, &name, request.is_public);
    if entries.get(&request.id).is_some_and(|entry| entry.kind == Kind::Compound) {
        let (allow, child) = (allow_lints(), ident(&child_name(unit, request.host)));
        tokens.extend(quote!(#allow pub use super::super::#child::#name;));
    }
    tokens
}

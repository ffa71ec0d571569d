//! The last step of linking, when every name has its answer.
//!
//! It writes the item's pins and checks. Then it defines the item's macro, or compiles the kernel.
//! Where loose impls may matter, the checks and the kernel wait for those, and the macro does not.

use super::confirm::{Confirmation, Places};
use super::entry::{Entries, Kind, chain, ident, next_group};
use super::export::{self, Request};
use super::generated::allow_lints;
use super::in_body::Progress;
use super::in_module::{DEPTH, checks_macro};
use super::ledger::ledger;
use super::parcel::Goal;
use super::pin::Pins;
use super::question::Question;
use super::review::{self, Checks, Reviewer};
use super::supplement::{self, Portion, Topic};
use super::unit::child_name;
use super::{impls, unnamed};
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
    let mut progress = Progress::resume(tokens)?;
    let round = progress.next_round();
    let Progress { root, task, id, unit, members, places, mut entries, pins, .. } = progress;
    let reviewer = Reviewer { root: &root, unit: &unit, members: &members, places, depth: 0 };
    let reviewed = match round {
        Ok(Some(round)) => return Ok(quote!(#pins #round)),
        Ok(None) => reviewer.kernel(&mut entries, &id),
        Err(error) => Err(error),
    };
    let (program, checks) = split(reviewed);
    let (checks, compiled) =
        (checks.into_values(), compile(Linked { root, task, depth: 0, program })?);
    Ok(quote!(#pins #(#checks)* #compiled))
}

/// What the last steps of a unit in a module need to know, besides its entries.
struct Order {
    /// All of it, as it was read.
    tokens: TokenStream,
    root: TokenStream,
    goal: Goal,
    requests: Vec<Request>,
    unit: String,
    host_count: usize,
    /// The names of the methods and other members that it mentions.
    members: Vec<String>,
    places: TokenStream,
}

impl Order {
    fn read(tokens: &mut impl Iterator<Item = TokenTree>) -> syn::Result<Self> {
        let all: TokenStream = tokens.take(5).collect();
        let tokens = &mut all.clone().into_iter();
        let (root, goal) = (next_group(tokens)?, Goal::read(next_group(tokens)?));
        let requests = Request::read_all(next_group(tokens)?);
        let (unit, host_count, members) = read_about.parse2(next_group(tokens)?)?;
        let places = next_group(tokens)?;
        Ok(Self { tokens: all, root, goal, requests, unit, host_count, members, places })
    }

    fn first(&self) -> &str {
        self.requests.first().map_or("", |request| &request.id)
    }

    fn reviewer(&self, depth: usize) -> Reviewer<'_> {
        let Self { root, unit, members, places, .. } = self;
        Reviewer { root, unit, members, places: places.clone(), depth }
    }

    /// Fetches the supplements that are missing, if any are, and goes on in [`late`].
    fn fetch(&self, entries: &Entries) -> Option<TokenStream> {
        let topics: &[_] = match self.goal {
            Goal::Export(_) => &[Topic::Impls],
            Goal::Compile(_) => &[Topic::Impls, Topic::Reviews],
        };
        let (missing, order) = (supplement::missing(entries, topics), &self.tokens);
        if missing.is_empty() {
            return None;
        }
        let (state, stuck) = (quote!(late #order (#entries)), quote!(late #order));
        let fetch = supplement::fetch(&self.root, &missing, Portion::Needed, state, stuck);
        // A kernel may wait twice, and a glob costs less in a block. Other hosts must see in.
        Some(if self.host_count == 1 { quote!(const _: () = { #fetch };) } else { fetch })
    }

    /// Fetches the loose impls of this crate that are missing, if any are, and goes on in [`late`].
    fn fetch_impls(&self, entries: &mut Entries) -> Option<TokenStream> {
        let mut macros = supplement::needed(entries, &self.members, self.host_count);
        if macros.is_empty() {
            return None;
        }
        let Self { root, tokens: order, .. } = self;
        macros.push(quote!(#root::__private::link));
        Some(chain(&macros, quote!(late #order (#entries))))
    }

    /// The first host's checks join `pins`. The other hosts get a macro each.
    fn write_checks(&self, mut checks: Checks, pins: &mut Pins, depth: usize) -> TokenStream {
        pins.in_scope(checks.remove(&0).unwrap_or_default());
        let of_host = |host| {
            let (name, mut pins) = (checks_macro(host), Pins::new(&self.root, depth));
            pins.in_scope(checks.remove(&host).unwrap_or_default());
            let pins = if depth > DEPTH { quote!(mod late { #pins }) } else { quote!(#pins) };
            quote!(macro_rules! #name { () => { #pins }; } pub(crate) use #name;)
        };
        (1..self.host_count).map(of_host).collect()
    }

    fn compile(
        &self,
        task: &TokenStream,
        entries: &mut Entries,
        pins: &mut Pins,
        depth: usize,
        compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
    ) -> syn::Result<TokenStream> {
        let (program, checks) = split(self.reviewer(depth).kernel(entries, self.first()));
        self.write_checks(checks, pins, depth);
        compile(Linked { root: self.root.clone(), task: task.clone(), depth, program })
    }

    /// The macros of the unit's items, and of its loose impls.
    fn define_all(&self, entries: &Entries) -> TokenStream {
        let mut tokens = impls::hand_in(&self.root, &self.unit, entries).unwrap_or_default();
        tokens.extend(self.requests.iter().map(|it| define(entries, &self.unit, it)));
        tokens
    }

    fn export(&self, entries: &mut Entries, pins: &mut Pins) -> syn::Result<TokenStream> {
        let needs_review = review::is_needed(entries, &self.members);
        let is_late = needs_review && !supplement::missing(entries, &[Topic::Impls]).is_empty();
        if !is_late {
            let checks = match needs_review {
                true => self.reviewer(DEPTH).exported(entries)?.0,
                false => Checks::new(),
            };
            let (checks, macros) =
                (self.write_checks(checks, pins, DEPTH), self.define_all(entries));
            // Only an impl that is stuck comes this way.
            let withdrawn = impls::withdraw(&self.root, &self.unit);
            return Ok(quote!(#checks #macros #withdrawn));
        }
        let fetch = self.fetch(entries);
        self.reviewer(DEPTH).settle_constants(entries)?;
        ledger().reviews.join(&self.unit, Topic::Reviews.word());
        let name = ledger().reviews.newest().unwrap_or_default();
        supplement::refer(entries, &self.unit, name);
        let (checks, macros) = ((1..self.host_count).map(checks_macro), self.define_all(entries));
        Ok(quote!(#macros mod late { #fetch } pub(crate) use self::late::{#(#checks),*};))
    }
}

/// If linking is stuck, it gets no entries and rustc has an error.
pub fn in_module(
    mut tokens: impl Iterator<Item = TokenTree>,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let order = Order::read(&mut tokens)?;
    let questions = Question::read_all(next_group(&mut tokens)?)?;
    let mut entries = Entries::read_groups(tokens);
    ledger().is_stuck |= entries.iter().len() == 0;
    let mut pins = Pins::new(&order.root, DEPTH);
    unnamed::settle(&mut entries, order.first(), &questions, &mut pins);
    impls::settle_headers(&mut entries, &order.unit);
    impls::refer(&mut entries, &order.unit, &order.members);
    let rest = match &order.goal {
        Goal::Export(_) => order.export(&mut entries, &mut pins)?,
        Goal::Compile(_) if let Some(fetch) = order.fetch(&entries) => quote!(mod late { #fetch }),
        Goal::Compile(task) => order.compile(task, &mut entries, &mut pins, DEPTH, compile)?,
    };
    Ok(quote!(#pins #rest))
}

/// Goes on with supplements, in a module of its own so that nobody waits for it.
pub fn late(
    mut tokens: impl Iterator<Item = TokenTree>,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let order = Order::read(&mut tokens)?;
    let mut entries = Entries::read_groups(tokens);
    // A missing impl would only add a misleading error to the one that rustc has.
    if ledger().is_stuck {
        entries = Entries::default();
    }
    if let Some(fetch) = order.fetch(&entries).or_else(|| order.fetch_impls(&mut entries)) {
        return Ok(fetch);
    }
    let (depth, unit) = (DEPTH + 1, &order.unit);
    let mut pins = Pins::new(&order.root, depth);
    let rest = match &order.goal {
        Goal::Compile(task) => order.compile(task, &mut entries, &mut pins, depth, compile)?,
        Goal::Export(_) => {
            // Kernels wait for this review, so it must be handed in whatever comes of it.
            let reviewed = order.reviewer(depth).exported(&mut entries);
            let error = reviewed.as_ref().err().map(syn::Error::to_compile_error);
            let (checks, traits) = reviewed.unwrap_or_default();
            let published = supplement::hand_in_review(&entries, unit, &traits);
            let checks = order.write_checks(checks, &mut pins, depth);
            quote!(#error #checks #published)
        }
    };
    Ok(quote!(#pins #rest))
}

/// The unit's name, how many hosts it has, and the members that it names.
fn read_about(input: ParseStream) -> syn::Result<(String, usize, Vec<String>)> {
    let unit = input.parse::<syn::LitStr>()?.value();
    let host_count = input.parse::<syn::LitInt>()?.base10_parse()?;
    let members = input.parse::<syn::LitStr>()?.value();
    Ok((unit, host_count, members.split_whitespace().map(str::to_owned).collect()))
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

//! Gathers a kernel and the `#[gpu]` items that it uses, across modules and crates.
//!
//! A macro sees only its own item, but rustc resolves macros by the same `use` as everything else.
//! So each marked item also defines a macro under its own name, which carries its tokens and those
//! of all it needs. An item goes through these expansions:
//!
//! 1. [`Parcel::send`] has rustc evaluate its `#[cfg]`s.
//! 2. [`begin`] resolves what it can within the item, and probes every other name.
//! 3. [`step`] takes the answers and pins each, so that no unmarked item can pass for a marked one
//!    or a built-in. Then it defines the item's macro or, for a kernel, gives the [`Program`].

mod entry;
mod export;
mod hints;
mod in_body;
mod in_module;
mod parcel;
mod pin;
mod probe;
mod program;
mod question;
mod stamp;
mod unit;
mod unnamed;
mod waiting;

pub use parcel::{Goal, Parcel, unique_name};
pub use stamp::function as stamp_function;
pub use waiting::proceed;

use entry::{Entries, ident, next_group};
use kernelgraph_compiler::program::Program;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// Where a marked item stands.
#[derive(Clone, Copy)]
pub enum Place {
    Module,
    Body,
}

/// An item whose goal is [`Goal::Compile`], with all that it reaches.
pub struct Linked {
    pub root: TokenStream,
    pub task: TokenStream,
    /// What to put before a name of the item's scope.
    pub scope: TokenStream,
    /// It has no items if linking got stuck, which rustc reports.
    pub program: syn::Result<Program>,
}

/// For a module, the result includes the module itself.
pub fn begin(
    parcel: &Parcel,
    place: Place,
    binding_name: unit::BindingName,
) -> syn::Result<TokenStream> {
    let unit = unit::analyse(parcel, binding_name);
    match place {
        Place::Module => in_module::ask(parcel, &unit),
        Place::Body => Ok(in_body::ask(parcel, unit)),
    }
}

/// Expands the call at the end of a chain of macros.
pub fn step(
    tokens: TokenStream,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let mut tokens = tokens.into_iter();
    match tokens.next().map(|word| word.to_string()).as_deref() {
        Some("gather") => in_module::gather(tokens),
        Some("resume") => {
            let progress = in_body::Progress::resume(tokens)?;
            let round = progress.next_round();
            let in_body::Progress { root, task, id, entries, pins, .. } = progress;
            let finish = |program| compile(Linked { root, task, scope: quote!(), program });
            let rest = match round {
                Ok(Some(round)) => round,
                Ok(None) => finish(open(&entries, &id))?,
                Err(error) => finish(Err(error))?,
            };
            Ok(quote!(#pins #rest))
        }
        Some("answered") => {
            waiting::note_answer(tokens);
            Ok(TokenStream::new())
        }
        _ => finish(tokens, compile),
    }
}

/// The last step in a module. If linking is stuck, it has no entries and rustc has an error.
fn finish(
    mut tokens: impl Iterator<Item = TokenTree>,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let (root, goal) = (next_group(&mut tokens)?, Goal::read(next_group(&mut tokens)?));
    let requests: Vec<_> = export::requests(next_group(&mut tokens)?).collect();
    let questions = question::Question::read_all(next_group(&mut tokens)?)?;
    let mut entries = Entries::default();
    while let Ok(more) = next_group(&mut tokens) {
        entries.absorb(more);
    }
    let first = requests.first().map_or("", |(id, _)| id);
    let mut pins = pin::Pins::new(&root, in_module::DEPTH);
    unnamed::settle(&mut entries, first, &questions, &mut pins);
    let rest = match goal {
        Goal::Export(_) => (requests.iter())
            .map(|(id, is_public)| export::define(&entries, id, &ident(id), *is_public))
            .collect(),
        Goal::Compile(task) => {
            let scope = (0..in_module::DEPTH).map(|_| quote!(super::)).collect();
            compile(Linked { root: root.clone(), task, scope, program: open(&entries, first) })?
        }
    };
    Ok(quote!(#pins #rest))
}

fn open(entries: &Entries, id: &str) -> syn::Result<Program> {
    program::open(&entries.reach(id)?)
}

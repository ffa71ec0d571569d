//! Gathers a kernel and the `#[gpu]` items that it uses, across modules and crates.
//!
//! A macro sees only its own item, but rustc resolves macros by the same `use` as everything else.
//! So each marked item also defines a macro under its own name, which carries its tokens and those
//! of all it needs. An item goes through these expansions:
//!
//! 1. [`Parcel::send`] has rustc evaluate its `#[cfg]`s.
//! 2. [`begin`] resolves what it can within the item, and probes every other name.
//! 3. [`step`] takes the answers and pins each, so that no unmarked item can pass for a marked one
//!    or a built-in. It has rustc confirm the front end's choices in the item. Then it defines the
//!    item's macro or, for a kernel, gives the [`Linked`] program.
//!
//! An `impl` has no name, so it signs in with the [`ledger`] and travels in a [`supplement`].
//!
//! `docs/linker.md` follows one kernel through all of it.

mod bodies;
mod catalogue;
mod confirm;
mod derives;
mod entry;
mod expansion;
mod export;
mod finish;
mod generated;
mod hints;
mod impls;
mod impls_in_bodies;
mod in_body;
mod in_module;
mod ledger;
mod marked_macro;
mod parcel;
mod pin;
mod probe;
mod program;
mod question;
mod review;
mod stamp;
mod supplement;
mod unit;
mod unnamed;
mod waiting;

pub use expansion::{expand_macros, late_witnesses};
pub use finish::{Linked, confirm};
pub use generated::claim_path;
pub use marked_macro::{mark_imports, mark_macro};
pub use parcel::{Goal, Parcel, unique_key, unique_name};
pub use stamp::add_witnesses;
pub use waiting::proceed;

use proc_macro2::TokenStream;

/// Where a marked item stands.
#[derive(Clone, Copy)]
pub enum Place {
    Module,
    Body,
}

/// For a module, the result includes the module itself.
pub fn begin(
    parcel: &Parcel,
    place: Place,
    binding_name: unit::BindingName,
) -> syn::Result<TokenStream> {
    let unit = unit::analyse(parcel, binding_name);
    match place {
        Place::Module => {
            let has_no_impls = unit.entries.get(&impls::bundle_id(&parcel.unit)).is_none();
            let mut tokens = in_module::ask(parcel, &unit)?;
            tokens.extend((parcel.expanded.is_some() && has_no_impls).then(|| give_up(parcel)));
            Ok(tokens)
        }
        Place::Body => Ok(in_body::ask(parcel, unit)),
    }
}

/// Tells those who wait for the item's impls that it could not be linked.
pub fn give_up(parcel: &Parcel) -> TokenStream {
    impls::withdraw(&parcel.root, &parcel.unit)
}

/// Expands the call at the end of a chain of macros.
pub fn step(
    tokens: TokenStream,
    compile: impl FnOnce(Linked) -> syn::Result<TokenStream>,
) -> syn::Result<TokenStream> {
    let mut tokens = tokens.into_iter();
    match tokens.next().map(|word| word.to_string()).as_deref() {
        Some(marked_macro::REQUEST) => expansion::resume(tokens),
        Some("gather") => in_module::gather(tokens),
        Some("resume") => finish::in_body(tokens, compile),
        Some("late") => finish::late(tokens, compile),
        Some("keep") => Ok(tokens.collect()),
        Some("merge") => Ok(supplement::merge(tokens)),
        Some("answered") => {
            waiting::note_answer(tokens);
            Ok(TokenStream::new())
        }
        _ => finish::in_module(tokens, compile),
    }
}

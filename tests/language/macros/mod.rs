//! A kernel expands `macro_rules!` as rustc does. The host's side of each test is rustc's expansion.

#[rustfmt::skip]
mod fragments;
mod hygiene;
mod items;
mod lines;
mod literals;
mod loose_impls;
mod real_code;
mod scope;

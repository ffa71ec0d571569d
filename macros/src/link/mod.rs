//! Gathers a kernel and the `#[gpu]` items that it uses, across modules and crates.

mod program;

pub use program::*;

//! The sanitizer: the twin, run one workgroup at a time with its memory accesses watched.
//!
//! What it reports depends only on the program, its inputs and the [`Sanitizer`] settings.

mod order;
mod settings;
mod shadow;
mod watcher;

pub(super) use order::{Permutation, shuffle};
pub use settings::Sanitizer;
pub(super) use watcher::{Polls, Touch, Watcher};

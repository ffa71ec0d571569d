//! WGSL as text: names, expressions and lines.
//!
//! Nothing here knows what the text means.

mod code;
mod lines;
mod names;

pub use code::{Code, Reads};
pub use lines::Lines;
pub use names::Namer;

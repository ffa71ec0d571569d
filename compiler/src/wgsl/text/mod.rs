//! WGSL as text: names, expressions, lines and the markup that the runtime expands.
//!
//! Nothing here knows what the text means.

mod code;
mod lines;
pub mod markup;
mod names;

pub use code::{Code, Reads};
pub use lines::Lines;
pub use names::Namer;

//! GPT-2 on kernelgraph. [`Source`] finds a model's files, [`Checkpoint`] reads them, and [`model`]
//! runs what they hold.

mod checkpoint;
pub mod model;
mod source;

pub use checkpoint::Checkpoint;
pub use source::Source;

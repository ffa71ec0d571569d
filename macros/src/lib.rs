//! The compiler behind `kernelgraph`'s attributes. Use it through that crate.

mod front;
mod ir;
mod link;
mod passes;
mod twin;
mod wgsl;

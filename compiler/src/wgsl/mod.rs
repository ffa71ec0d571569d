//! The WGSL writer: optimised IR and its memory plan in, text out.
//!
//! It adds no guard, since the passes have made each one explicit. It writes one text with markup
//! (see [`kernelgraph_abi::markup`]) for all the choices that only the runtime can make, so variants
//! add up and do not multiply.
//!
//! `module` drives `params`, `function` and `entry`. Those build on `memory`, `scalar` and `types`,
//! and all of them on `writer` and `text`.

mod context;
mod dump;
mod entry;
mod float;
mod function;
mod memory;
mod module;
mod params;
mod report;
mod samples;
mod scalar;
#[cfg(test)]
mod tests;
mod text;
mod texture;
mod tokens;
mod types;
mod validate;
mod wide;
mod writer;

pub use dump::dump;
pub use module::{Shader, print};
pub use samples::Sample;
pub use tokens::{extent_code, gpu_code};
pub use validate::validate;

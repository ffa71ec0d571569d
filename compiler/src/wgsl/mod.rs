//! The WGSL writer: optimised IR in, validated text and the tokens of `shader::GpuCode` out.
//!
//! It adds no guard, since the passes have made each one explicit. It writes one text with markup
//! (see [`kernelgraph_abi::markup`]) for all the choices that only the runtime can make, so variants add up
//! and do not multiply.
//!
//! `module` drives `params`, `function` and `entry`. Those build on `memory`, `scalar` and `types`,
//! and all of them on `writer` and `text`.

mod dump;
mod entry;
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
mod tokens;
mod types;
mod validate;
mod writer;

pub use dump::dump;
pub use module::{Shader, print};
pub use samples::Sample;
pub use tokens::gpu_code;
pub use validate::validate;

use crate::analysis::traits::Traits;
use crate::ir::{self, ParamKind};
use std::collections::{BTreeSet, HashMap, HashSet};

/// What is known of the kernel, and what its functions have asked for so far.
struct Context<'m> {
    module: &'m ir::Module,
    params: &'m params::Params,
    traits: &'m Traits,
    helper_traits: &'m [Traits],
    helper_names: Vec<String>,
    whole_workgroups: bool,
    storage_barriers: HashSet<*const ir::Stmt>,
    reporter: report::Reporter,
    tables: HashMap<ir::TableId, text::Code>,
    /// Statements that fill the tables which no constant expression can.
    table_setup: Vec<String>,
    matrices: BTreeSet<(u32, ir::Scalar, ir::Scalar)>,
    /// The first thing found that a GPU cannot do.
    refusal: Option<syn::Error>,
}

impl Context<'_> {
    fn has_each(&self) -> bool {
        self.module.kernel.params.iter().any(|param| matches!(param.kind, ParamKind::Each(_)))
    }

    /// Whether there is a loop for a driver to cut short. Known once the functions are written.
    fn watches(&self, w: &writer::Writer) -> bool {
        self.traits.loops || w.has_loops
    }
}

//! The WGSL writer: optimised IR in, validated text and the tokens of `shader::GpuCode` out.
//!
//! It adds no guard, since the passes have made each one explicit. It writes one text with markup
//! (see [`text::markup`]) for all the choices that only the runtime can make, so variants add up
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
mod scalar;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod types;
mod validate;
mod writer;

use crate::ir::{self, ParamKind};
use crate::passes;
use module::Variant;
use proc_macro2::TokenStream;
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Output {
    /// A constant expression of type `shader::GpuCode`.
    pub code: TokenStream,
    /// The unchecked module for aligned slots and a uniform buffer.
    pub wgsl: String,
    /// For each parameter, whether it is an `#[each]` element that is written whole and not read.
    pub overwrites: Vec<bool>,
    /// No thread of a workgroup may be left out.
    pub whole_workgroups: bool,
}

/// `module` comes from the front end. `private` is the path of the runtime's `__private`.
pub fn emit(module: &ir::Module, checked: bool, private: &TokenStream) -> syn::Result<Output> {
    // The CPU twin relies on these too, so they are read from the code as the user wrote it.
    let whole_workgroups = survey::traits(module).1.cooperates;
    let params = (0..).map(ir::ParamId).take(module.kernel.params.len());
    let overwrites: Vec<_> =
        params.map(|param| survey::overwrites(&module.kernel, param)).collect();

    let write =
        |checked| module::write(&passes::optimise(module, checked), whole_workgroups, &overwrites);
    let unchecked = write(false)?;
    let wgsl = unchecked.text(Variant::Standard);
    validate::validate(&wgsl, module.kernel.span)?;
    let shader = if checked && !module.sites.is_empty() { write(true)? } else { unchecked };
    validate::validate(&shader.text(Variant::Opposite), module.kernel.span)?;
    dump::dump(&module.kernel.body.name, &wgsl, || shader.text(Variant::General));
    Ok(Output { code: tokens::gpu_code(&shader, private), wgsl, overwrites, whole_workgroups })
}

/// What is known of the kernel, and what its functions have asked for so far.
struct Context<'m> {
    module: &'m ir::Module,
    params: &'m params::Params,
    traits: &'m survey::Traits,
    helper_traits: &'m [survey::Traits],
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

//! What a kernel does first with each slot that it may write: see [`kernelgraph_abi::FirstUse`].
//!
//! Both answers other than `Unknown` are certain, whatever the data. They are read from the code as
//! the user wrote it, so they hold for the shader and for the CPU twin.

mod origins;
mod pattern;
mod reads;
mod stores;
mod sums;

pub use pattern::{ProvedPattern, ProvedSweep};

use crate::ir::{Access, Kernel, ParamId, ParamKind, Root, Stmt, visit};

#[derive(Clone, Debug)]
pub enum ProvedUse {
    Unknown,
    Read,
    Write(ProvedPattern),
}

/// One for each parameter.
pub fn first_uses(kernel: &Kernel) -> Vec<ProvedUse> {
    let mut is_read = vec![false; kernel.params.len()];
    visit::walk(&kernel.body.body, &mut |stmt| {
        // Whatever defines a value from a place reads it.
        if let Stmt::Let(_, expr) = stmt
            && let Some(place) = expr.place()
            && let Root::Param(param) = place.root
        {
            is_read[param.index()] = true;
        }
    });
    let first_use = |param: ParamId| {
        let access = match kernel.params[param.index()].kind {
            ParamKind::Slice(access) | ParamKind::Single(access) | ParamKind::Each(access) => {
                access
            }
            _ => return ProvedUse::Unknown,
        };
        match (access, is_read[param.index()]) {
            (Access::Write | Access::Atomic, true) if reads::reads_first(kernel, param) => {
                ProvedUse::Read
            }
            (Access::Write, false) => {
                let stores = stores::sure_stores(kernel, param);
                stores
                    .iter()
                    .find_map(ProvedPattern::of)
                    .map_or(ProvedUse::Unknown, ProvedUse::Write)
            }
            _ => ProvedUse::Unknown,
        }
    };
    (0..).map(ParamId).take(kernel.params.len()).map(first_use).collect()
}

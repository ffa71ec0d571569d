//! `#[each]` parameters may be bound to the very same elements.
//!
//! A GPU loads each one before the kernel and stores the written ones after it, in order. So on
//! every device each parameter sees only its own changes, and the last `&mut` decides the result.

use super::invocation::{Invocation, TwinArgument};
use super::memory::HostMemory;
use crate::fault::Fault;
use kernelgraph_abi::{Access, ParamKind, Shape};

/// For each parameter, a copy of its elements if another parameter decides their result.
pub fn private_copies(invocation: &Invocation) -> Result<Vec<Option<HostMemory>>, Fault> {
    let params = invocation.kernel.params;
    let writes_each = |&param: &usize| match params[param].kind {
        ParamKind::Buffer { shape, access, .. } => shape == Shape::Each && access != Access::Read,
        _ => false,
    };
    let place = |param| {
        let (memory, bytes) = invocation.buffer(param)?;
        Some((std::ptr::from_ref(memory), bytes))
    };
    let copy_if_needed = |param: usize| {
        let Some((memory, bytes)) = invocation.buffer(param) else { return Ok(None) };
        let mut writers = (0..params.len()).filter(writes_each);
        let decider = writers.rfind(|&other| place(other) == place(param));
        if decider.is_none_or(|decider| decider == param) {
            return Ok(None);
        }
        let Some(copy) = HostMemory::zeroed(bytes.len()) else {
            return Err(invocation.out_of_memory(&format!("a copy of `{}`", params[param].name)));
        };
        copy.copy_from(0, memory, bytes);
        Ok(Some(copy))
    };
    (0..params.len()).map(copy_if_needed).collect()
}

/// The arguments, with the copies in place of their originals.
pub fn substitute<'a>(
    arguments: &[TwinArgument<'a>],
    copies: &'a [Option<HostMemory>],
) -> Vec<TwinArgument<'a>> {
    let argument =
        |(&argument, copy): (&TwinArgument<'a>, &'a Option<HostMemory>)| match (argument, copy) {
            (TwinArgument::Buffer { len, .. }, Some(memory)) => {
                TwinArgument::Buffer { memory, offset: 0, len }
            }
            _ => argument,
        };
    arguments.iter().zip(copies).map(argument).collect()
}

//! `#[each]` parameters may be bound to the very same elements.
//!
//! A GPU loads each one before the kernel and stores the written ones after it, in order. So on
//! every device each parameter sees only its own changes, and the last `&mut` decides the result.

use super::{Argument, Dispatch, Memory};
use crate::abi::{Access, ParamKind, Shape};
use crate::fault::Fault;

/// For each parameter, a copy of its elements if another parameter decides their result.
pub fn private_copies(dispatch: &Dispatch) -> Result<Vec<Option<Memory>>, Fault> {
    let params = dispatch.kernel.params;
    let writes_each = |&param: &usize| matches!(params[param].kind, ParamKind::Buffer { shape: Shape::Each, access, .. } if access != Access::Read);
    let place =
        |param| dispatch.buffer(param).map(|(memory, bytes)| (std::ptr::from_ref(memory), bytes));
    let copy =
        |param: usize| {
            let decider =
                (0..params.len()).filter(writes_each).rfind(|&other| place(other) == place(param));
            let (memory, bytes) =
                dispatch.buffer(param).filter(|_| decider.is_some_and(|it| it != param))?;
            let copy = Memory::zeroed(bytes.len()).inspect(|copy| copy.copy_from(0, memory, bytes));
            Some(copy.ok_or_else(|| {
                dispatch.out_of_memory(&format!("a copy of `{}`", params[param].name))
            }))
        };
    (0..params.len()).map(|param| copy(param).transpose()).collect()
}

/// The arguments, with the copies in place of their originals.
pub fn substitute<'a>(
    arguments: &[Argument<'a>],
    copies: &'a [Option<Memory>],
) -> Vec<Argument<'a>> {
    let argument = |(&argument, copy): (&Argument<'a>, &'a Option<Memory>)| match (argument, copy) {
        (Argument::Buffer { len, .. }, Some(memory)) => Argument::Buffer { memory, offset: 0, len },
        _ => argument,
    };
    arguments.iter().zip(copies).map(argument).collect()
}

//! How a binding struct hands its fields to the runtime.

use super::{Size, Slot, SlotRef};
use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::info::{KernelInfo, ParamKind};
use crate::support::value::Value;

/// A kernel with its arguments: the struct that `#[kernel]` writes beside the function.
///
/// # Safety
///
/// The runtime switches wgpu's own checks off, so the shader must keep every access within its
/// binding and end every loop, whatever its arguments are. `#[kernel]` proves or guards both.
/// Nothing else should implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "a generic kernel is compiled only for the arguments in its `instances = [..]` or in an `instantiate!`"
)]
pub unsafe trait Kernel: Copy + Send + Sync + 'static {
    /// Refers to a `static`, whose address identifies the kernel in the pipeline cache.
    #[doc(hidden)]
    fn info() -> &'static KernelInfo;

    /// Hands over every field, in the order of [`KernelInfo::params`].
    #[doc(hidden)]
    fn bind(&self, arguments: &mut Arguments);
}

/// The fields of a binding struct, with their types erased.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub(crate) slots: Vec<SlotRef>,
    pub(crate) specs: Vec<u32>,
    pub(crate) values: Vec<u32>,
    /// The words of `values` that vary, by index. Each holds the most that it can be.
    pub(crate) followers: Vec<(usize, Size)>,
    /// One for each of the slots that is a texture.
    pub(crate) textures: Vec<TextureLayout>,
    too_wide: Option<TooWide>,
}

/// The first `usize` that did not fit, and the word that it would have been.
#[derive(Clone, Copy, Debug)]
struct TooWide {
    value: usize,
    is_spec: bool,
    word: usize,
}

impl Arguments {
    pub fn slot<T>(&mut self, slot: Slot<T>) {
        self.slots.push(slot.erased());
    }

    pub fn spec<T: Value<Local>, Local>(&mut self, spec: &T) {
        if let Err(value) = spec.push_words(&mut self.specs) {
            self.too_wide.get_or_insert(TooWide { value, is_spec: true, word: self.specs.len() });
        }
    }

    /// Takes a whole value parameter or, in several calls, its parts in order.
    pub fn value<T: Value<Local>, Local>(&mut self, value: &T) {
        if let Err(value) = value.push_words(&mut self.values) {
            self.too_wide.get_or_insert(TooWide { value, is_spec: false, word: self.values.len() });
        }
    }

    pub(crate) fn of<K: Kernel>(kernel: &K) -> Self {
        let mut arguments = Self::default();
        kernel.bind(&mut arguments);
        arguments
    }

    pub(crate) fn check_widths(&self, info: &KernelInfo) -> Result<(), Problem> {
        match self.too_wide {
            None => Ok(()),
            Some(wide) => Err(Problem::ValueTooWide { param: wide.param(info), value: wide.value }),
        }
    }
}

impl TooWide {
    fn param(self, info: &KernelInfo) -> &'static str {
        let mut end = 0;
        let holder = info.params.iter().find(|param| {
            end += match param.kind {
                ParamKind::Value { words } if !self.is_spec => words,
                ParamKind::Spec(_) if self.is_spec => 1,
                _ => 0,
            };
            self.word < end
        });
        holder.map_or("", |param| param.name)
    }
}

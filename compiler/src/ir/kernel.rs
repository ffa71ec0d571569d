//! A kernel's interface. Its parameters stand in the order of the user's signature.

use super::{Function, LocalId, ParamId, TextureType, Type};
use proc_macro2::Span;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub params: Vec<Param>,
    pub workgroup: [Extent; 3],
    /// One thread's work. It has no parameters and no result of its own.
    pub body: Function,
    /// The array of words, among the body's locals, that holds all the large ones. It is used word by
    /// word, and may lie in a buffer. Only the passes make one.
    pub spill: Option<LocalId>,
    /// It uses subgroups only where they have more than one lane, so it runs on a device with none.
    pub subgroups_are_optional: bool,
    /// The function's name in the user's source.
    pub span: Span,
}

impl Kernel {
    /// The size of [`Self::spill`].
    pub fn spill_bytes(&self) -> u64 {
        self.spill.map_or(0, |local| self.body.locals[local.index()].ty.layout().size)
    }

    /// A parameter's place among the fields of the binding struct, which lacks shared memory.
    pub fn field(&self, param: ParamId) -> usize {
        self.params[..param.index()].iter().filter(|it| it.kind != ParamKind::Shared).count()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Fixed(u32),
    Spec(ParamId),
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    /// The value's type or, for a buffer, the element's.
    pub ty: Type,
    pub span: Span,
    /// `None` for shared memory, and for what the host passes along with the parameter before.
    pub source: Option<Source>,
    /// Unless this is empty, shared memory has only their product of its array's elements. It is
    /// then reached through a window of that length.
    pub len: Vec<Extent>,
    /// It is shared memory that the built-ins have added for themselves.
    pub is_workspace: bool,
    /// It is shared memory that is written before it is used, so it need not start as zeros.
    pub is_scratch: bool,
    /// The kernel lets maps be fused into its accesses.
    pub wants_hook: bool,
    /// No barrier has to order its accesses.
    pub is_unordered: bool,
}

/// Where in the binding struct the host keeps an argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    pub field: usize,
    /// The way on from there, through structs of slots.
    pub members: Vec<String>,
    /// Of a view, or else zero. A `usize` value for each follows the slice.
    pub axes: usize,
    /// A `bool` spec follows those, which says whether there is a slot.
    pub is_optional: bool,
    /// The optional slice stands for a single element.
    pub is_one: bool,
}

impl Source {
    /// Whether it stands for more than one parameter.
    pub fn has_parts(&self) -> bool {
        self.axes > 0 || self.is_optional
    }
}

impl Param {
    pub fn new(name: String, kind: ParamKind, ty: Type, span: Span) -> Self {
        let (source, len) = (None, Vec::new());
        let [is_workspace, is_scratch, wants_hook, is_unordered] = [false; 4];
        Self {
            name,
            kind,
            ty,
            span,
            source,
            len,
            is_workspace,
            is_scratch,
            wants_hook,
            is_unordered,
        }
    }

    /// The most elements that a slice can have: the runtime binds no slot of 4 GiB or more.
    pub fn longest(&self) -> u32 {
        u32::MAX / u32::try_from(self.ty.layout().size.max(1)).unwrap_or(u32::MAX)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// The host sends it as words: one for each scalar in declaration order, extended as its sign
    /// asks, and two for a 64-bit one, the low half first. A `usize` takes one.
    Value,
    /// A `u32`, `i32`, `f32`, `bool` or `usize` that is fixed for each pipeline.
    Spec,
    /// `&[T]` or `&mut [T]`.
    Slice(Access),
    /// `&T` or `&mut T`: a buffer of one element.
    Single(Access),
    /// The element of a buffer at `global_index()`.
    Each(Access),
    /// Workgroup memory, zero at the start.
    Shared,
    /// Its type is that of a texel in the host's memory. A `u32` value follows for each side, and one
    /// for its levels.
    Texture(Access, TextureType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// The element is an `Atomic<T>` or an array of them.
    Atomic,
}

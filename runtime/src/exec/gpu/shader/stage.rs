//! What a launch is made from, what it binds, and why one cannot be made.

use super::textures::TextureBinding;
use crate::info::KernelInfo;

/// One node of a dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    pub kernel: &'static KernelInfo,
    /// Its place in the recording, by which faults are ranked and printed lines are told apart.
    pub node: u32,
    /// One for each of the kernel's parameters.
    pub arguments: &'a [StageArgument<'a>],
    pub place: Place,
    /// Its own threads. In a hook, that is how many elements it has.
    pub threads: ThreadCount,
}

/// Where a stage's statements stand. The stages of a dispatch come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    LoadHook,
    /// In the entry point: a plain kernel, each of a chain of maps, or the host of the hooks.
    Entry,
    StoreHook,
}

#[derive(Clone, Copy, Debug)]
pub enum StageArgument<'a> {
    /// If it `varies`, its words may be anything up to these.
    Value {
        words: &'a [u32],
        varies: bool,
    },
    Spec(u32),
    Buffer(SlotExtent),
    Texture,
}

/// Tells buffers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferName {
    /// One of the schedule's.
    Planned(usize),
    /// No buffer: the slot, of this root, is empty or lives in registers.
    Unbacked(usize),
    /// A copy that the buffer parameter at this index has to itself.
    Private(usize),
}

/// Where a slot lies.
#[derive(Clone, Copy, Debug)]
pub struct SlotExtent {
    pub buffer: BufferName,
    /// In bytes, a multiple of 4.
    pub buffer_size: u64,
    /// In bytes.
    pub offset: u64,
    /// In elements.
    pub len: u64,
    /// It may be shorter in a run.
    pub varies: bool,
    /// It is what this hook stands for, in the host or in one of the hook's maps.
    pub hook: Option<Place>,
    /// Nothing after this dispatch reads what an `#[each]` parameter writes here.
    pub discard: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ThreadCount {
    /// At most `u32::MAX` in all, and no more than any `#[each]` slot has elements.
    Exactly([u32; 3]),
    /// A [`Template`](super::Template) decides in each run, within these sides if there are any.
    Varying(Option<[u32; 3]>),
}

impl ThreadCount {
    pub fn most(self) -> Option<[u32; 3]> {
        match self {
            Self::Exactly(threads) => Some(threads),
            Self::Varying(most) => most,
        }
    }
}

/// What to bind at one index of the bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingSource {
    /// A uniform buffer that holds the words of a [`LaunchChunk`](super::launch::LaunchChunk).
    Launch,
    /// The whole [`report`](super::report) buffer.
    Report,
    /// A range of bytes of the buffer that [`SlotExtent::buffer`] names. Of those, the slot has
    /// the ones from the first of `own` up to the second.
    Slot { buffer: BufferName, offset: u64, size: u64, own: [u64; 2], role: SlotRole },
    /// A buffer of `size` bytes that holds the [`bundled`](super::Launch::bundled) slots.
    Bundle { size: u64 },
    /// The [tables](super::GpuCode::tables) of one stage.
    Tables(&'static [u8]),
    /// A buffer of at least `size` bytes, for the large locals of the threads of one call.
    Spill { size: u64 },
    /// A stand-in of at least `size` bytes for an empty slot. One buffer cannot be both kinds.
    Empty { writable: bool, size: u64 },
    /// For the texture that is this slot of the one stage.
    Texture { slot: usize, binding: TextureBinding },
}

/// What a shader does with a slot's binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotRole {
    ReadOnly,
    /// It only reads, but the binding is writable as another of the same buffer is.
    BesideWritten,
    Written,
}

/// Why a device cannot run a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    /// A slot is too large to bind, and the work cannot be split.
    Binding { stage: usize, param: usize, bytes: u64, limit: u64 },
    /// A slot of cooperative matrices does not start at a multiple of `alignment` bytes.
    Misaligned { stage: usize, param: usize, offset: u64, alignment: u64 },
    /// The `#[each]` elements of threads that cooperate do not fit one binding.
    WorkgroupSpansBinding,
    /// A workgroup with cooperative matrices is not made of whole subgroups.
    PartialSubgroup { threads: u32, subgroup: u32 },
    /// The large locals of threads that must run together do not fit a binding.
    Locals { bytes: u64, limit: u64 },
    /// The slots that have to share a binding do not fit one.
    Bundle { bytes: u64, limit: u64 },
    /// The values do not fit a uniform buffer.
    Values { bytes: u64, limit: u64 },
}

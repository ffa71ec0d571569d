//! Every message that the runtime can give, in one place.

use super::ErrorKind;
use crate::builtins::texture::layout::TextureLayout;
use crate::fault::Fault;
use kernelgraph_abi::texture::TextureFormat;
use std::{ops::Range, time::Duration};

type Name = &'static str;

const HOW_TO_GET_AN_ADAPTER: &str = if cfg!(target_family = "wasm") {
    "serve the page from HTTPS or localhost to a browser that has WebGPU"
} else {
    "install a Vulkan, Metal or DX12 driver"
};

#[derive(Clone, Debug, thiserror::Error)]
#[cfg_attr(not(feature = "algo"), allow(dead_code))]
pub(crate) enum Problem {
    // Opening a device.
    #[error("no GPU adapter was found; {HOW_TO_GET_AN_ADAPTER}, or use `Device::cpu()`")]
    NoAdapter,
    #[error("no adapter {wanted}; the adapters are {found:?}")]
    NoSuchAdapter { wanted: String, found: Vec<String> },
    #[error(
        "KERNELGRAPH_DEVICE is {wanted:?}, which is not `gpu`, `cpu`, `sanitizer` or part of an adapter's name; \
         the adapters are {found:?}"
    )]
    NoSuchDevice { wanted: String, found: Vec<String> },
    #[error("{adapter} could not be opened: {cause}")]
    CannotOpen { adapter: String, cause: String },
    #[error("kernels cannot run on {name}; open the device on WebGPU, Vulkan, Metal or DirectX 12")]
    UnsupportedBackend { name: Name },
    #[error("{0}")]
    BadSanitizer(String),

    // In a browser.
    #[error(
        "two of its parameters update the same bytes, which a browser does not allow; pass them as one"
    )]
    SharedWritesInBrowser,
    #[cfg(target_family = "wasm")]
    #[error(
        "a `run_async` that imports the same buffer or texture is part-way through a loop or a read; await \
         it first"
    )]
    HeldByRun,
    #[cfg(target_family = "wasm")]
    #[error(
        "in a browser `submit` encodes every pass that a loop may make, which here is {commands} commands, \
         and the limit is {limit}; await `run_async`, or give the loop fewer passes"
    )]
    TooLongToSubmit { commands: u64, limit: u64 },

    // Handles.
    #[error("`{param}` belongs to another graph")]
    ForeignHandle { param: Name },
    #[error("`{param}` was recorded after this plan was compiled")]
    RecordedLater { param: Name },
    #[error("the buffer belongs to another device")]
    ForeignBuffer,
    #[error("`{param}` is the slice {range:?} of a slot of length {len}")]
    BadSlice { param: Name, range: Range<u128>, len: usize },
    #[error(
        "`{param}` casts the bytes {bytes:?} to elements of {size} bytes; their number must be a multiple of \
         {size}, and their start a multiple of {align}"
    )]
    BadCast { param: Name, bytes: Range<usize>, size: usize, align: usize },
    #[error("`{param}` has the shape {shape:?}, which does not fit its slot of {len} elements")]
    BadShape { param: Name, shape: Vec<i64>, len: usize },

    // Lengths.
    #[error("`{param}` has a length that belongs to another graph")]
    ForeignLength { param: Name },
    #[error(
        "`{param}` is the first elements of a slot of {len}, but its length can be as much as {most}"
    )]
    LengthOutgrowsSlot { param: Name, most: usize, len: usize },
    #[error("`{param}` follows a count in a slot of {len} elements, which must have exactly one")]
    NotOneCount { param: Name, len: usize },
    #[error("`flag` needs a slot of exactly one element, but was given {len}")]
    NotOneFlag { len: usize },
    #[error("`{param}` is read from a slot whose own length varies; use one of a fixed length")]
    VaryingCount { param: Name },
    #[error(
        "`{param}` is cast to elements of {bytes} bytes, but its length can end within one; cast \
         before `first`, or multiply the length so that it cannot"
    )]
    LengthSplitsElements { param: Name, bytes: usize },
    #[error(
        "`{param}` has rows of {len} elements, but its length can end within one; give `first` a \
         length such as `n * {len}`"
    )]
    LengthSplitsRows { param: Name, len: usize },
    #[error("it follows {counts} different counts on the device, but the limit is {limit}")]
    TooManyCounts { counts: usize, limit: usize },
    #[error(
        "the count that it read on the device is {count}, but there is room for at most {limit}"
    )]
    CountTooLarge { count: u32, limit: u32 },
    #[error(
        "a count on the device can stand for at most {} elements, or bytes of a copy or a fill, but \
         this one could stand for more; take a shorter slice",
        u32::MAX
    )]
    CountReachesTooFar,
    #[error("`{param}` is a reference, so it cannot take its length from a count")]
    CountedSingle { param: Name },
    #[error("it is set to {len}, but was made for at most {most}")]
    LengthTooLong { len: usize, most: usize },
    #[error(
        "`set_length` takes a length just as `Graph::length` made it, and no multiple or count"
    )]
    NotSettable,

    // Loops.
    #[error("a loop's body cannot read back; copy into a slot there, and read that after the loop")]
    ReadInLoop,
    #[error("a graph cannot be compiled or run from within a loop's body")]
    UnfinishedLoop,
    #[error("a loop cannot have {passes} passes")]
    BadPasses { passes: i128 },
    #[error("loops nest at most {limit} deep")]
    LoopsTooDeep { limit: usize },

    // One node.
    #[error("`{param}` is {value}, but a `usize` in a kernel holds at most {}", u32::MAX)]
    ValueTooWide { param: Name, value: usize },
    #[error(
        "`{param}` has {len} elements, but a reference needs exactly 1; pass a slice of that length"
    )]
    NotSingle { param: Name, len: usize },
    #[error(
        "`{first}` ({first_range:?}) and `{second}` ({second_range:?}) overlap in {slot}, and `{written}` is \
         written; use disjoint slices, or write to another slot"
    )]
    Overlap {
        first: Name,
        first_range: Range<usize>,
        second: Name,
        second_range: Range<usize>,
        written: Name,
        slot: String,
    },
    #[error("`map` needs an `#[each]` parameter to count threads by; use `dispatch`")]
    NothingToMap,
    #[error(
        "`{first}` has {first_len} elements and `{second}` has {second_len}, but `map` needs equal lengths"
    )]
    UnequalLengths { first: Name, first_len: usize, second: Name, second_len: usize },
    #[error("{threads} threads each take an element of `{param}`, which has only {len}")]
    TooFewElements { param: Name, len: usize, threads: u64 },
    #[error("`from` has {from} elements and `to` has {to}, but a copy needs equal lengths")]
    UnequalCopy { from: usize, to: usize },
    #[error(
        "`{param}` reads {range:?} of {slot}, which no earlier node writes; write it first, or use `zeros`"
    )]
    UnwrittenScratch { param: Name, range: Range<usize>, slot: String },

    // Grids.
    #[error("the grid has a side of {side}, which is negative")]
    NegativeGrid { side: i64 },
    #[error("the grid has {threads} threads, but the limit is {}", u32::MAX)]
    TooManyThreads { threads: String },
    #[error(
        "the kernel needs whole workgroups, but {threads} threads are not a multiple of {workgroup}; \
         dispatch it with `Grid::covering` or `Grid::groups`"
    )]
    PartialWorkgroup { threads: String, workgroup: String },
    #[error(
        "the kernel needs whole workgroups, so give its grid's slot to `Grid::covering` or `Grid::groups`"
    )]
    InexactIndirect,
    #[error("a slot that gives a grid holds 1, 2 or 3 sides, but this one has {len} elements")]
    BadGridSlot { len: usize },
    #[error("{side} is {value}, but this device allows 1..={most} there")]
    BadWorkgroupSide { side: String, value: i64, most: u32 },

    // Limits and features.
    #[error("the kernel needs the feature {features}, which this device lacks")]
    MissingFeatures { features: String },
    #[error("the kernel needs {needed} {what}, but this device allows {limit}")]
    OverLimit { what: Name, needed: u64, limit: u64 },
    #[error(
        "the kernel needs {needed} storage buffers ({uses}one is kept for reporting faults), but this device allows {limit}; merge some of its buffers{remedies}"
    )]
    TooManyBuffers { needed: u32, limit: u32, uses: String, remedies: String },
    #[error(
        "`{param}` binds {bytes} bytes, but this device allows {limit}; bind a slice, or use `#[each]` with `map`"
    )]
    BindingTooLarge { param: Name, bytes: u64, limit: u64 },
    #[error(
        "`{param}` starts at byte {offset}, but a slot of cooperative matrices must start at a multiple of {alignment}"
    )]
    MisalignedMatrices { param: Name, offset: u64, alignment: u64 },
    #[error(
        "the kernel uses cooperative matrices, so its workgroup must be whole subgroups, but \
         {threads} threads are not a multiple of this device's {subgroup}"
    )]
    PartialSubgroup { threads: u32, subgroup: u32 },
    #[error(
        "the `#[each]` elements of one workgroup lie too far apart for one binding; make the \
         workgroup smaller, or give it fewer rows and layers"
    )]
    WorkgroupSpansBinding,
    #[error(
        "this grid, which only the device knows, has too many threads for the kernel's large local \
         variables; dispatch it in parts, or with a grid that the host knows"
    )]
    GridOutgrowsLocals,
    #[error("{len} elements take {bytes} bytes, but a buffer on this device holds at most {limit}")]
    BufferTooLarge { len: usize, bytes: u128, limit: u64 },
    #[error(
        "this device can time at most {limit} steps and uploads at once; wait for earlier profiled \
         runs, or profile a smaller graph"
    )]
    TooManyTimers { limit: usize },
    #[error("out of memory: {bytes} bytes could not be allocated")]
    OutOfMemory { bytes: usize },
    #[error("the driver ran out of memory")]
    DriverOutOfMemory,

    // Plans and buffers.
    #[error("nothing was written to this input; call `plan.write` before the run")]
    UnwrittenInput,
    #[error(
        "the run needs {needed} elements of this input, but `plan.write` last gave it {written}; \
         write it again after `set_length`"
    )]
    ShortInput { needed: usize, written: usize },
    #[error("{len} elements from index {start} on do not fit a buffer of {room}")]
    OutOfBuffer { start: usize, len: usize, room: usize },
    #[error("`swap` needs two imports of one length, but these have {first} and {second} elements")]
    UnequalSwap { first: usize, second: usize },
    #[error("`{method}` takes the whole of a slot that `{source_method}` made")]
    WrongSlot { method: Name, source_method: Name },
    #[error("{given} elements were given where {expected} are needed")]
    WrongLength { given: usize, expected: usize },
    #[error("`set` changes values only, but `{param}` is {what}; record a new graph to change it")]
    FixedField { param: Name, what: Name },
    #[error("`set_grid` changes one fixed grid for another, but {reason}")]
    FixedGrid { reason: Name },
    #[error("`rebind` left the same buffer in this slot and in {other}")]
    ImportedTwice { other: String },
    #[error("the wgpu buffer cannot be wrapped: {reason}")]
    UnusableBuffer { reason: String },
    #[error("the CPU executor has no wgpu device; use `Device::gpu()` or `Device::from_wgpu`")]
    NotWgpu,

    // Textures.
    #[error("{0}")]
    BadTextureShape(String),
    #[error("the texture is {layout}, but this device allows at most {limit} {what}")]
    TextureTooLarge { layout: TextureLayout, what: Name, limit: u32 },
    #[error("{given} texels were given, but a texture of {layout} has {}", layout.len())]
    WrongTexelCount { given: usize, layout: TextureLayout },
    #[error("`{param}` is the levels {range:?} of a texture that has {count}")]
    BadLevels { param: Name, range: Range<u128>, count: usize },
    #[error("`{param}` is layer {layer} of a texture that has {count}")]
    BadLayer { param: Name, layer: usize, count: usize },
    #[error(
        "`{param}` has {count} levels, but the kernel can {verb} only one; choose it with `level`"
    )]
    SeveralLevels { param: Name, count: u32, verb: Name },
    #[error(
        "`{first}` and `{second}` share texels of {slot}, and `{written}` is written; write to \
         another texture, level or layer"
    )]
    TexturesOverlap { first: Name, second: Name, written: Name, slot: String },
    #[error(
        "`{first}` is {first_layout} and `{second}` is {second_layout}, but `map` needs one shape"
    )]
    UnequalShapes {
        first: Name,
        first_layout: TextureLayout,
        second: Name,
        second_layout: TextureLayout,
    },
    #[error(
        "{threads} threads each take a texel of `{param}`, which is only {layout}; use `map`, or \
         take the whole `Texture`"
    )]
    TooFewTexels { param: Name, layout: TextureLayout, threads: String },
    #[error("`from` is {from} and `to` is {to}, but a copy needs equal shapes")]
    UnequalTextures { from: TextureLayout, to: TextureLayout },
    #[error("a texture has a fixed shape, so the slot cannot follow a length or a count")]
    VaryingTexels,
    #[error("a texture of {given} cannot take the place of one of {expected}")]
    WrongTextureShape { given: TextureLayout, expected: TextureLayout },
    #[error(
        "the kernel stores into `{param}`, but this device cannot store into {format:?}; use a \
         format such as Rgba8Unorm, Rgba16Float or R32Float, or write a slot and `copy_to_texture`"
    )]
    UnstorableFormat { param: Name, format: TextureFormat },
    #[error(
        "the texture has to pass through a buffer of {bytes} bytes, but one on this device holds at \
         most {limit}; take a level or a layer at a time"
    )]
    TextureOutgrowsBuffer { bytes: u64, limit: u64 },
    #[error("the texture belongs to another device")]
    ForeignTexture,
    #[error("the wgpu texture cannot be wrapped: {reason}")]
    UnusableTexture { reason: String },
    #[error("{subject} was made without `TextureUsages::{usage}`")]
    MissingUsage { subject: String, usage: Name },

    // Running.
    #[error("{0}")]
    Fault(Box<Fault>),
    #[error(
        "it reads index {index} of {slot}, but nothing wrote that element of the scratch memory"
    )]
    UnwrittenRead { index: usize, slot: String },
    #[error("timed out after {limit:?}; the run goes on")]
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    TimedOut { limit: Duration },
    #[error("the results of this run were already taken")]
    AlreadyTaken,
    #[error("device lost: {reason}")]
    DeviceLost { reason: String },
    #[error("{0}")]
    Backend(String),

    // Gradients.
    #[error("the loss has {len} elements, and must have exactly one; `algo::reduce` gives a sum")]
    LossNotSingle { len: usize },
    #[error("a gradient is that of a whole run, so it cannot be asked for in a loop's body")]
    GradientInLoop,
    #[error(
        "`x` is taken as it is at the start of the run, when scratch and results hold nothing; for \
         the slope of what a node wrote, add `zeros` to that, and ask for theirs"
    )]
    GradientOfScratch,
    #[error("`x` is made anew in each pass of a loop, and written there; make it before the loop")]
    GradientOfPass,
    #[error("a gradient goes through this kernel, which has none; write `#[kernel(grad)]`")]
    NoReverseKernel,
    #[error(
        "a gradient goes through this call, which has none; built-in reductions of floats have, \
         and so do scans by `Sum`"
    )]
    NoDerivative,
    #[error("a gradient goes through this one, and there are no second derivatives")]
    SecondDerivative,
    #[error(
        "a gradient goes through `{param}`, which this kernel takes for integers; give it a type \
         of floats, or put what is made of its bits in `ops::detach`"
    )]
    GradientThroughIntegers { param: Name },
    #[error(
        "a gradient goes through a cast of {slot}, where `{kernel}` stores the integers of structs; \
         no slope can follow those, so keep integers and floats in separate slots"
    )]
    GradientThroughFields { slot: String, kernel: Name },
    #[error(
        "a gradient goes through {slot}, of whose floats this could move a part; give it elements \
         of whole floats"
    )]
    GradientThroughBytes { slot: String },
    #[error("a gradient goes through {what}, which have none")]
    GradientThrough { what: Name },
    #[error(
        "a gradient goes through {slot} as floats of two types; give each type a slot of its own"
    )]
    MixedFloats { slot: String },
    #[error(
        "a gradient has to run this loop again, but cannot keep {slot}, which is written; {advice}"
    )]
    CannotKeep { slot: String, advice: Name },
    #[error("going back through this loop takes more than {nodes} nodes; lower its bound")]
    GradientTooLarge { nodes: usize },
    #[error("a gradient goes through loops up to {limit} deep, and this one is deeper; merge some")]
    GradientTooDeep { limit: usize },
    #[error(
        "`x` is taken as it is at the start of the run, and all of that is overwritten unread; for \
         the slope of what a node wrote, add `zeros` to that, and ask for theirs"
    )]
    GradientOfOverwritten,

    // Algorithms.
    #[error(
        "{first} has {first_len} elements and {second} has {second_len}, but they must be equally long"
    )]
    UnpairedSlots { first: Name, first_len: usize, second: Name, second_len: usize },
    #[error("{first} and {second} must be equally long, so give both the same count with `first`")]
    UnpairedCounts { first: Name, second: Name },
    #[error("`{param}` is given a number of rows that is not what its slot's own length makes")]
    RowsDisagree { param: Name },
    #[error(
        "the rows and the columns of the product would both vary; give `b` a fixed number of \
         columns, which is then the stride of the result"
    )]
    BothSidesVary,
    #[error(
        "the product's columns vary, so it has to fit one binding of {limit} bytes; multiply fewer rows \
         at a time"
    )]
    VaryingColumnsTooLarge { limit: usize },
    #[error("the slot has {len} elements, but the limit is {limit}")]
    TooManyElements { len: usize, limit: usize },
    #[error("the order asks for the low {bits} bits of each key, but a key has only {width}")]
    TooManyKeyBits { bits: u32, width: u32 },
    #[error(
        "the order asks for the low {bits} bits of each key, and so needs unsigned keys; if none is negative, `cast` their slot"
    )]
    LowBitsOfSignedKeys { bits: u32 },
    #[error(
        "`{param}` is {} x {}, which takes {needed} elements, but its slot has {len}",
        shape[0], shape[1]
    )]
    WrongShape { param: Name, shape: [usize; 2], needed: u128, len: usize },
    #[error(
        "`a` is {} x {} and `b` is {} x {}, but `a` needs a column for each row of `b`",
        a[0], a[1], b[0], b[1]
    )]
    UnequalDepths { a: [usize; 2], b: [usize; 2] },
    #[error("`a` is {} x {}, so `x` needs {} elements, but it has {len}", a[0], a[1], a[1])]
    WrongVectorLength { a: [usize; 2], len: usize },
    #[error(
        "a matrix would be {} x {}, but one may have at most {limit} elements",
        shape[0], shape[1]
    )]
    MatrixTooLarge { shape: [usize; 2], limit: u128 },
    #[error(
        "`{param}` follows a length, but all matrices in a batch of products have fixed shapes"
    )]
    BatchVaries { param: Name },
    #[error(
        "`{param}` is a batch of {count}, which takes {needed} elements, but its slot has {len}"
    )]
    WrongBatch { param: Name, count: usize, needed: u128, len: usize },
    #[error(
        "`a` is a batch of {a} and `b` one of {b}; make them equal, or give one matrix for all to share"
    )]
    UnequalBatches { a: usize, b: usize },
    #[error("the product gives {}, but `c` is {}", matrices(product), matrices(c))]
    WrongDestination { product: [usize; 3], c: [usize; 3] },
    #[error(
        "the side of the product that varies lies along the rows of `c`'s memory, which are fixed; store it in a slot"
    )]
    DestinationCannotVary,
    #[error(
        "the rows or the matrices of `c` overlap; matrices have to follow one another, or stand side by side"
    )]
    DestinationRepeats,
    #[error("`{param}` is normalised, so its matrix cannot be a transposed one")]
    NormalisedTransposed { param: Name },
    #[error("`{name}` needs {columns} elements, one for each column, but has {len}")]
    NotOneForEachColumn { name: Name, len: usize, columns: usize },
    #[error("`{name}` has an element for each column, so it cannot follow a length")]
    OneForEachColumnVaries { name: Name },
    #[error("`{param}` is quantised, so its slots cannot follow a length")]
    QuantisedVaries { param: Name },
    #[error(
        "`{param}` is {} x {} weights of {bits} bits, which take {} words of codes and {} scales, but its slots have {} and {}",
        shape[0], shape[1], needed[0], needed[1], found[0], found[1]
    )]
    WrongQuantisedShape {
        param: Name,
        shape: [usize; 2],
        bits: usize,
        needed: [usize; 2],
        found: [usize; 2],
    },
    #[error("{len} weights are no whole number of rows of {columns}")]
    WeightsSplitRows { len: usize, columns: usize },
    #[error("the weight in row {row} and column {column} is {value}, which cannot be quantised")]
    WeightNotFinite { row: usize, column: usize, value: f32 },
}

fn matrices(&[count, rows, columns]: &[usize; 3]) -> String {
    match count {
        1 => format!("one matrix of {rows} x {columns}"),
        _ => format!("{count} matrices of {rows} x {columns}"),
    }
}

impl Problem {
    pub fn expect_texels(given: usize, &layout: &TextureLayout) -> Result<(), Self> {
        if given == layout.len() { Ok(()) } else { Err(Self::WrongTexelCount { given, layout }) }
    }

    pub fn kind(&self) -> ErrorKind {
        use Problem::*;
        match self {
            NoAdapter | NoSuchAdapter { .. } | NoSuchDevice { .. } | CannotOpen { .. } => {
                ErrorKind::NoDevice
            }
            MissingFeatures { .. }
            | OverLimit { .. }
            | TooManyBuffers { .. }
            | BindingTooLarge { .. }
            | BufferTooLarge { .. }
            | TooManyElements { .. }
            | MisalignedMatrices { .. }
            | PartialSubgroup { .. }
            | GridOutgrowsLocals
            | WorkgroupSpansBinding
            | MatrixTooLarge { .. }
            | VaryingColumnsTooLarge { .. }
            | CountReachesTooFar
            | TooManyTimers { .. }
            | TextureTooLarge { .. }
            | UnstorableFormat { .. }
            | TextureOutgrowsBuffer { .. }
            | UnsupportedBackend { .. }
            | SharedWritesInBrowser
            | NotWgpu => ErrorKind::Unsupported,
            #[cfg(target_family = "wasm")]
            TooLongToSubmit { .. } => ErrorKind::Unsupported,
            BadWorkgroupSide { value, .. } if *value > 0 => ErrorKind::Unsupported,
            OutOfMemory { .. } | DriverOutOfMemory => ErrorKind::OutOfMemory,
            Fault(_) | UnwrittenRead { .. } => ErrorKind::Fault,
            TimedOut { .. } => ErrorKind::TimedOut,
            DeviceLost { .. } => ErrorKind::DeviceLost,
            Backend(_) => ErrorKind::Backend,
            _ => ErrorKind::Invalid,
        }
    }
}

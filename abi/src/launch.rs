//! The launch words: what a dispatch tells its shader, as immediates or in a uniform buffer.
//!
//! The grid's words come first, and then the window's if there is one. Each stage adds its node if
//! the shader reports, and for each parameter in order: its value, or its length if it is a slice,
//! its maps' length if it is hooked, and its start if it is shifted.

/// The most maps that one dispatch can fuse.
pub const MAX_STAGES: usize = 32;

/// How many words [`GRID_STRUCT`] has.
pub const GRID_WORDS: usize = 8;

/// The workgroups dispatched along each axis, how many of those have work, the threads along each
/// axis, and the number of the first workgroup.
pub const GRID_STRUCT: &str = "\
struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}
";

/// Under [`Choice::Windowed`](crate::markup::Choice::Windowed), the first global index that belongs
/// to this call, and how many do. The bindings of `#[each]` slots start at the same index.
pub const WINDOW_FIELDS: &str = "    window_start: u32,\n    window_len: u32,\n";

/// The most workgroups that every device takes along one axis, and so the most that we dispatch.
pub const AXIS_LIMIT: u32 = 65_535;

/// A WGSL expression that is `0u` by [`AXIS_LIMIT`], which no driver can know as it compiles.
pub const RUN_TIME_ZERO: &str = "(launch.grid.dispatch.z >> 16u)";

/// A value that is an array in the launch struct starts and ends at a multiple of this many words.
pub const ARRAY_ALIGNMENT_WORDS: usize = 4;

/// The bytes to which Vulkan wants a cooperative matrix's start and stride aligned.
pub const MATRIX_ALIGNMENT: u64 = 16;

/// Large locals of more bytes than this always lie in a buffer. It is what WebGPU promises a thread.
pub const MOST_UNSPILLED_BYTES: u64 = 8 << 10;

/// In that buffer this many threads interleave their words, so that they can access them together.
pub const SPILL_LANES: u64 = 32;

/// How many neighbouring workgroups along x run as one, where a kernel is so brief that starting a
/// workgroup takes longer than running it.
pub const TURNS: u32 = 4;

//! The sizes past which the front end refuses a kernel. `docs/language.md` states each of them.

/// Expressions within expressions, in one function.
pub const NESTING: usize = 256;
/// The same, counted through every call.
pub const NESTING_THROUGH_CALLS: usize = 768;
/// Types and expressions within each other, counted through aliases, constants and `impl Trait`.
pub const INFERENCE_DEPTH: usize = 384;
/// Calls within calls.
pub const CALL_DEPTH: usize = 128;
/// Expressions in one kernel once its helpers are inlined.
pub const EXPRESSIONS: usize = 250_000;
/// Expressions in one constant: enough to spell out the largest table.
pub const CONSTANT_EXPRESSIONS: usize = 2_500_000;
/// Instances of functions in one kernel.
pub const INSTANCES: usize = 10_000;
/// Names in one type, written out in full.
pub const TYPE_SIZE: usize = 4096;
/// Trait bounds that lean on other bounds.
pub const BOUND_DEPTH: usize = 64;
/// Bytes in one local variable or constant.
pub const LOCAL_BYTES: u64 = 1 << 20;
/// Scalars in one printed line or panic message.
pub const FORMAT_SCALARS: usize = 32;

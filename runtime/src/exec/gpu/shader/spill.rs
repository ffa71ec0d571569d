//! Decides whether a kernel's large locals lie in a buffer, and how many threads that has room for.
//!
//! Each thread of a call has a part of the buffer to itself, and the next call uses it again.

use super::stage::{ThreadCount, Unfit};
use super::target::{ShaderTarget, needs};
use crate::info::KernelInfo;
use kernelgraph_abi::launch::{MOST_UNSPILLED_BYTES, SPILL_LANES};

/// The buffer is no larger than this, unless threads that must run together need more.
const USUAL_BYTES: u64 = 256 << 20;

pub(super) enum SpillNeed {
    None,
    /// Threads could keep their locals, but the shader would be slow to compile.
    Preferred,
    Required,
}

pub(super) fn need(target: &ShaderTarget, kernel: &KernelInfo, threads: ThreadCount) -> SpillNeed {
    let bytes = kernel.gpu.spill_bytes;
    if bytes > MOST_UNSPILLED_BYTES {
        return SpillNeed::Required;
    }
    // A buffer takes a binding, and sets a limit on a grid that has none.
    let is_preferred = bytes > 0
        && target.slow_locals
        && needs(kernel).storage_buffers < target.storage_buffers
        && threads.most().is_some();
    if is_preferred { SpillNeed::Preferred } else { SpillNeed::None }
}

/// How many threads, of `bytes` each, one call may have. That is at least `together`.
pub(super) fn room(target: &ShaderTarget, bytes: u64, together: u64) -> Result<u64, Unfit> {
    let (least, limit) = (together.next_multiple_of(SPILL_LANES), target.binding_bytes);
    if least.saturating_mul(bytes) > limit {
        return Err(Unfit::Locals { bytes: least.saturating_mul(bytes), limit });
    }
    // With less than twice the least, a call would have room for hardly more than one workgroup.
    let threads = USUAL_BYTES.max(2 * least * bytes).min(limit) / bytes;
    Ok(threads - threads % SPILL_LANES)
}

/// The size of the buffer for so many threads. It is rounded, so that dispatches share a buffer.
pub(super) fn size(target: &ShaderTarget, bytes: u64, threads: u64) -> u64 {
    (threads.next_multiple_of(SPILL_LANES) * bytes).next_power_of_two().min(target.binding_bytes)
}

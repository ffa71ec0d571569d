//! Stands for `pool` where there is one thread, whose stack is all there is.

/// Room for the executor's own frames.
const SPARE_BYTES: usize = 128 << 10;

pub fn thread_count() -> usize {
    1
}

/// Calls `work` if the stack has room for variables of `frame_bytes`.
pub fn with_stack<R>(frame_bytes: usize, work: impl FnOnce() -> R) -> Option<R> {
    // rustc puts the stack first in memory, and it grows down, so an address on it is what is left.
    let left = (&raw const frame_bytes).addr().saturating_sub(SPARE_BYTES);
    // Unoptimised code holds several copies of each variable.
    (frame_bytes.saturating_mul(8) <= left).then(work)
}

pub fn spread(worker: &dyn Fn(&mut dyn FnMut())) {
    worker(&mut || {});
}

//! The threads that run kernels.
//!
//! They are a rayon pool of our own: an application that waits for a run from all the threads of
//! the global pool would leave none to do it.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const STACK_BYTES: usize = 256 << 20;

/// `None` where threads cannot be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    builder.thread_name(|index| format!("kernelgraph-{index}")).build().ok()
});

pub fn thread_count() -> usize {
    POOL.as_ref().map_or(1, ThreadPool::current_num_threads)
}

/// Calls `work` on a stack with room for variables of `frame_bytes`, if there is one.
pub fn with_stack<R: Send>(frame_bytes: usize, work: impl FnOnce() -> R + Send) -> Option<R> {
    // Unoptimised code holds several copies of each variable.
    let needed = frame_bytes.saturating_mul(8);
    if needed <= 512 << 10 {
        return Some(work());
    }
    if needed > STACK_BYTES {
        return None;
    }
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let outcome = builder.spawn_scoped(scope, work).ok()?.join();
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Calls `worker` on this thread and, once the job has lasted long enough to be worth waking them,
/// on the others. Each worker takes pieces of the job until none is left, and calls its argument
/// before each.
pub fn spread(worker: &(dyn Fn(&mut dyn FnMut()) + Sync)) {
    const WORTH_SHARING: Duration = Duration::from_micros(30);
    let Some(pool) = POOL.as_ref() else { return worker(&mut || {}) };
    pool.in_place_scope(|scope| {
        let mut alone_since = Some(Instant::now());
        worker(&mut || {
            if alone_since.take_if(|start| start.elapsed() > WORTH_SHARING).is_some() {
                for _ in 1..pool.current_num_threads() {
                    scope.spawn(|_| worker(&mut || {}));
                }
            }
        });
    });
}

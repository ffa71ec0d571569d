//! Threads that copy several staging buffers at once.

use super::thread::JoinOnDrop;
use crate::error::Problem;
use crate::lock;
use std::num::NonZero;
use std::sync::{Mutex, OnceLock};

/// One core copies memory more slowly than the bus moves it.
const LANES: usize = 8;

/// Threads that help with large transfers. They start with the first.
#[derive(Default)]
pub struct TransferLanes(OnceLock<Option<Helpers>>);

struct Helpers {
    /// Dropping it tells the threads to end, so it comes before them.
    pool: rayon_core::ThreadPool,
    _threads: Vec<JoinOnDrop>,
}

impl TransferLanes {
    /// Does `work` for each item, roughly in order, on as many threads as help.
    pub fn for_each<T>(
        &self,
        mut items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), Problem> + Sync,
    ) -> Result<(), Problem> {
        // While a rayon thread waits it runs other jobs, and one might want a lock that the caller
        // holds.
        let wanted = items.len() > 1 && rayon_core::current_thread_index().is_none();
        let helpers = if wanted { self.0.get_or_init(start_helpers).as_ref() } else { None };
        let Some(Helpers { pool, .. }) = helpers else {
            return items.try_for_each(work);
        };
        let helpers = pool.current_num_threads().min(items.len() - 1);
        let (items, failure) = (Mutex::new(items), OnceLock::new());
        let next = || if failure.get().is_none() { lock(&items).next() } else { None };
        let lane = || {
            if let Err(problem) = std::iter::from_fn(next).try_for_each(&work) {
                failure.get_or_init(|| problem);
            }
        };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| lane()));
            lane();
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

fn start_helpers() -> Option<Helpers> {
    let lanes = std::thread::available_parallelism().map_or(1, NonZero::get).clamp(2, LANES);
    let (builder, mut threads) = (rayon_core::ThreadPoolBuilder::new(), Vec::new());
    let builder = builder.num_threads(lanes - 1).spawn_handler(|worker| {
        let name = format!("kernelgraph-transfer-{}", worker.index());
        JoinOnDrop::spawn(name, || worker.run()).map(|thread| threads.push(thread))
    });
    let pool = builder.build().ok()?;
    Some(Helpers { pool, _threads: threads })
}

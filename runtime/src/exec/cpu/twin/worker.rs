//! What one core keeps while it runs workgroup after workgroup: its view of memory, and its watcher.

use super::{group::Workgroup, run::TwinRun, sanitizer::Watcher, view::View};
use crate::fault::Fault;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Worker<'a> {
    pub group: Workgroup<'a>,
    pub watcher: Option<Watcher<'a>>,
    /// One for each region.
    pub views: Vec<View<'a>>,
    shared: &'a [Vec<AtomicU64>],
}

/// Memory for each `#[shared]` parameter.
pub fn allocate_shared(run: &TwinRun) -> Result<Vec<Vec<AtomicU64>>, Fault> {
    let regions = &run.invocation.kernel.regions[run.buffers.len()..];
    let allocate = |len: usize| {
        let mut words = Vec::new();
        words.try_reserve_exact(len).map_err(|_| run.invocation.out_of_memory("shared memory"))?;
        words.resize_with(len, AtomicU64::default);
        Ok(words)
    };
    regions.iter().map(|region| allocate(run.invocation.shared_bytes(region).div_ceil(8))).collect()
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a TwinRun<'a>, shared: &'a [Vec<AtomicU64>]) -> Result<Self, Fault> {
        let watcher = run.sanitizer.map(|_| Watcher::new(run)).transpose()?;
        let buffers = run.buffers.iter().map(|buffer| (buffer.words, buffer.bytes.clone()));
        let regions = buffers.chain(shared.iter().map(|words| (&words[..], 0..words.len() * 8)));
        let views = regions.enumerate().map(|(region, (words, bytes))| {
            let watched = watcher.as_ref().is_some_and(|watcher| watcher.watches(region));
            View::new(words, bytes, region, watched)
        });
        Ok(Self { group: Workgroup::new(run), views: views.collect(), watcher, shared })
    }

    /// Goes on to the workgroup at `index`, with its shared memory zeroed.
    pub fn enter(&self, index: usize) {
        self.group.enter(index);
        self.watcher.iter().for_each(Watcher::enter_group);
        for words in self.shared {
            for word in words {
                word.store(0, Relaxed);
            }
        }
    }
}

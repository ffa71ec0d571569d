//! Pairs of timestamp queries, cut one after another from sets that all timers share.
//!
//! No query is used twice, so one that the device did not write reads as zero and never as an
//! earlier time.

use super::Gpu;
use crate::error::Problem;
use crate::lock;
use std::sync::{Arc, Mutex, Weak};
use std::{ops::Range, time::Duration};

const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;

/// Metal loses the device when more than 32 are alive. This leaves the application some.
const MOST_SETS_ON_METAL: usize = 24;

/// Some pairs of one query set, which lives as long as any of its timers.
pub(super) struct Timer {
    set: Arc<wgpu::QuerySet>,
    queries: Range<u32>,
}

/// Two queries of a set: this one and the next.
pub(super) type QueryPair = (wgpu::QuerySet, u32);

pub(super) struct QuerySets {
    most: usize,
    stock: Mutex<QueryStock>,
}

#[derive(Default)]
struct QueryStock {
    /// The queries of the newest set that no timer has had.
    unused: Option<Timer>,
    sets: Vec<Weak<wgpu::QuerySet>>,
}

impl QuerySets {
    pub fn new(backend: wgpu::Backend) -> Self {
        let most = if backend == wgpu::Backend::Metal { MOST_SETS_ON_METAL } else { usize::MAX };
        Self::at_most(most)
    }

    pub fn at_most(most: usize) -> Self {
        Self { most, stock: Mutex::default() }
    }

    fn take(&self, gpu: &Gpu, queries: u32) -> Result<Timer, Problem> {
        let stock = &mut *lock(&self.stock);
        stock.unused.take_if(|unused| unused.queries.len() < queries as usize);
        let unused = match &mut stock.unused {
            Some(unused) => unused,
            none => none.insert(self.new_set(gpu, &mut stock.sets)?),
        };
        let first = unused.queries.start;
        unused.queries.start += queries;
        Ok(Timer { set: unused.set.clone(), queries: first..first + queries })
    }

    fn new_set(&self, gpu: &Gpu, sets: &mut Vec<Weak<wgpu::QuerySet>>) -> Result<Timer, Problem> {
        sets.retain(|set| set.strong_count() > 0);
        if sets.len() >= self.most {
            return Err(Problem::TooManyTimers { limit: self.most * Timer::PAIRS });
        }
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("kernelgraph profile"),
            ty: wgpu::QueryType::Timestamp,
            count: QUERIES,
        };
        let set = gpu.catching(|| Ok::<_, Problem>(gpu.device.create_query_set(&descriptor)))?;
        let set = Arc::new(set);
        sets.push(Arc::downgrade(&set));
        Ok(Timer { set, queries: 0..QUERIES })
    }
}

impl Timer {
    /// The most pairs that one timer has.
    pub const PAIRS: usize = QUERIES as usize / 2;

    /// `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu, pairs: usize) -> Result<Option<Self>, Problem> {
        if !gpu.capabilities.features.contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        gpu.query_sets.take(gpu, 2 * pairs.min(Self::PAIRS) as u32).map(Some)
    }

    pub fn pairs(&self) -> usize {
        self.queries.len() / 2
    }

    /// Gives up all but its first `pairs`.
    pub fn truncate(&mut self, pairs: usize) {
        self.queries.end = self.queries.start + 2 * pairs.min(self.pairs()) as u32;
    }

    pub fn pair(&self, index: usize) -> Option<QueryPair> {
        (index < self.pairs()).then(|| ((*self.set).clone(), self.queries.start + 2 * index as u32))
    }

    /// Has its queries written to the start of `buffer`.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        encoder.resolve_query_set(&self.set, self.queries.clone(), buffer, 0);
    }

    /// The size of its resolved queries.
    pub fn bytes(&self) -> usize {
        self.pairs() * size_of::<[u64; 2]>()
    }
}

/// The time between each two resolved queries, counted from the earliest. A tick takes `period`
/// nanoseconds. A pair that holds a zero has none, since the device did not write it.
pub(super) fn intervals(ticks: &[[u64; 2]], period: f32) -> Vec<Option<Range<Duration>>> {
    let is_written = |pair: &[u64; 2]| !pair.contains(&0);
    let starts = ticks.iter().filter(|pair| is_written(pair)).map(|&[start, _]| start);
    let origin = starts.min().unwrap_or(0);
    let time = |tick: u64| {
        Duration::from_nanos((tick.saturating_sub(origin) as f64 * f64::from(period)) as u64)
    };
    let interval = |&[start, end]: &[u64; 2]| {
        is_written(&[start, end]).then(|| time(start)..time(end.max(start)))
    };
    ticks.iter().map(interval).collect()
}

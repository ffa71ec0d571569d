//! Pairs of timestamp queries.

use super::Gpu;
use std::{ops::Range, time::Duration};

const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;

/// One query set, and how many of its pairs are in use.
pub(super) struct Timer {
    pub queries: wgpu::QuerySet,
    pub pairs: u32,
}

/// Two queries of a set: this one and the next.
pub(super) type QueryPair = (wgpu::QuerySet, u32);

impl Timer {
    /// The most pairs that one timer has.
    pub const PAIRS: usize = QUERIES as usize / 2;

    /// `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu, pairs: usize) -> Option<Self> {
        gpu.capabilities.features.contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let pairs = pairs.min(Self::PAIRS) as u32;
            let label = Some("kernelgraph profile");
            let descriptor = wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * pairs,
            };
            Self { queries: gpu.device.create_query_set(&descriptor), pairs }
        })
    }

    pub fn pair(&self, index: usize) -> Option<QueryPair> {
        (index < self.pairs as usize).then(|| (self.queries.clone(), 2 * index as u32))
    }

    /// The size of its resolved queries.
    pub fn bytes(&self) -> usize {
        self.pairs as usize * size_of::<[u64; 2]>()
    }
}

/// The time between two resolved queries.
pub(super) fn interval(gpu: &Gpu, ticks: [u64; 2], origin: u64) -> Range<Duration> {
    let period = f64::from(gpu.queue.get_timestamp_period());
    let [start, end] = ticks
        .map(|tick| Duration::from_nanos((tick.saturating_sub(origin) as f64 * period) as u64));
    start..end.max(start)
}

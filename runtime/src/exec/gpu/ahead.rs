//! A plan's next run, encoded while the device works on this one.
//!
//! It holds commands and no data: inputs, values and lengths reach the device through buffers, when
//! the run is submitted. Whatever changes a command drops it.

use super::Gpu;
use super::commands::Destination;
use super::cursor::{Budget, Cursor, Histories, Output, Pause, Route};
use super::download::Downloads;
use super::encoding::Encoding;
use crate::error::Problem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// By the time that the device has done this much, the host has long encoded more.
const MOST_WEIGHT: usize = 8192;

/// On one device. Metal loses it when about 2,000 wait to be submitted.
const MOST_PASSES: usize = 512;

/// Reads that take more staging than this are left until the run is submitted.
const MOST_STAGED_BYTES: usize = 2 << 20;

pub(super) struct Ahead {
    pub commands: wgpu::CommandBuffer,
    pub downloads: Downloads<Destination>,
    /// Where it stopped, and why.
    pub cursor: Cursor,
    pub pause: Pause,
    _share: ShareOfPasses,
}

/// The run after the one that is being submitted. It is encoded as soon as the host would otherwise
/// wait for the device.
pub(super) struct NextRun {
    pub is_wanted: bool,
    pub ahead: Option<Ahead>,
}

impl NextRun {
    /// If this fails, that run encodes its own commands, and reports whatever it meets.
    pub fn encode_if_wanted(&mut self, gpu: &Gpu, route: Route, histories: &Histories) {
        if std::mem::take(&mut self.is_wanted) {
            self.ahead = Ahead::encode(gpu, route, histories).unwrap_or(None);
        }
    }
}

/// Counts towards [`MOST_PASSES`] until it is dropped.
struct ShareOfPasses(Arc<AtomicUsize>, usize);

impl Drop for ShareOfPasses {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

impl Ahead {
    /// The staging that it holds. `None` if it leaves the reads until the run is submitted.
    pub fn staged_bytes(route: Route) -> Option<usize> {
        let mut reads = route.reads.iter().filter_map(|&turn| route.commands[turn].read());
        let bytes = route.staged_bytes(0);
        (bytes <= MOST_STAGED_BYTES && reads.all(|read| read.is_copied_whole())).then_some(bytes)
    }

    /// `None` if the device has too much waiting already.
    fn encode(gpu: &Gpu, route: Route, histories: &Histories) -> Result<Option<Self>, Problem> {
        let passes @ 1.. = MOST_PASSES.saturating_sub(gpu.passes_ahead.load(Ordering::Relaxed))
        else {
            return Ok(None);
        };
        let staged_bytes = Self::staged_bytes(route);
        let allows_reads = staged_bytes.is_some();
        let mut out =
            Output { encoding: Encoding::new(gpu), downloads: Downloads::new(), clocks: None };
        out.downloads.reserve(gpu, staged_bytes.unwrap_or(0))?;
        gpu.catching(|| {
            let (mut cursor, budget) =
                (Cursor::default(), Budget { weight: MOST_WEIGHT, passes, allows_reads });
            let pause = cursor.advance(route, &mut histories.clone(), &mut out, budget)?;
            let Output { encoding, downloads, .. } = out;
            let passes = encoding.passes + 1;
            gpu.passes_ahead.fetch_add(passes, Ordering::Relaxed);
            let _share = ShareOfPasses(gpu.passes_ahead.clone(), passes);
            Ok(Some(Self { commands: encoding.finish(), downloads, cursor, pause, _share }))
        })
    }
}

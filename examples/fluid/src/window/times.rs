//! The figures on screen. Each is a mean over the last half second or so, and stands still between.

use kernelgraph::{Profile, SpanKind};

/// In seconds.
const PERIOD: f32 = 0.5;

#[derive(Default)]
pub struct Times {
    /// The last whole period's.
    pub shown: Option<Means>,
    sums: Means,
    runs: u32,
    intervals: u32,
}

#[derive(Default)]
pub struct Means {
    /// Each step of the plan, with its seconds on the device. Empty if that has no timestamps.
    pub steps: Vec<(String, f32)>,
    pub passes: f32,
    /// The host's seconds from one run to the next.
    pub interval: f32,
}

impl Times {
    pub fn add_run(&mut self, passes: u32, profile: Option<&Profile>) {
        self.runs += 1;
        self.sums.passes += passes as f32;
        let spans = profile.into_iter().flat_map(Profile::spans);
        // An upload happens once, and is no step of the plan.
        for span in spans.filter(|span| span.kind != SpanKind::Upload) {
            let seconds = span.duration.as_secs_f32();
            match self.sums.steps.iter_mut().find(|(name, _)| *name == span.name) {
                Some((_, sum)) => *sum += seconds,
                None => self.sums.steps.push((span.name.clone(), seconds)),
            }
        }
    }

    pub fn add_interval(&mut self, seconds: f32) {
        self.intervals += 1;
        self.sums.interval += seconds;
        if self.sums.interval >= PERIOD && self.runs > 0 {
            let Self { sums: mut means, runs, intervals, .. } = std::mem::take(self);
            means.steps.iter_mut().for_each(|(_, seconds)| *seconds /= runs as f32);
            means.passes /= runs as f32;
            means.interval /= intervals as f32;
            self.shown = Some(means);
        }
    }
}

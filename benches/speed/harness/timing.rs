//! One way to time everything: the same work runs for a while first, since an idle card lowers its
//! clocks, and the figure is a median.

use super::Result;
use kernelgraph::{Graph, Plan, Profile, Slot, SpanKind, kernel};
use std::time::{Duration, Instant};

const WARM_UP: Duration = Duration::from_millis(700);
/// How many runs are queued at once, so that the device never waits for the host.
pub(super) const BATCH: usize = 25;
/// The first runs of a batch start on an idle device.
const DISCARDED: usize = 5;

/// The median time in the first batch that starts after the warm-up. `batch` gives each run's.
pub(super) fn warm_median(mut batch: impl FnMut() -> Result<Vec<Duration>>) -> Result<Duration> {
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        batch()?;
    }
    let mut times = batch()?.split_off(DISCARDED);
    times.sort_unstable();
    Ok(times[times.len() / 2])
}

/// The device's time from the start of a plan's first step to the end of its last, transfers apart.
pub fn device_time(plan: &mut Plan) -> Result<Duration> {
    plan.set_profiling(true);
    warm_median(|| {
        let runs = (0..BATCH).map(|_| plan.submit()).collect::<kernelgraph::Result<Vec<_>>>()?;
        let time = |run: kernelgraph::Pending| -> Result<_> {
            Ok(run.wait()?.profile().and_then(busy_time).ok_or("the device has no timestamps")?)
        };
        runs.into_iter().map(time).collect()
    })
}

/// The host's time for one call of `work`.
pub fn wall_time(mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    warm_median(|| {
        // Quick work gets many samples, and slow work at least five that count.
        let (mut times, batch) = (Vec::new(), Instant::now());
        while times.len() < 2 * DISCARDED || batch.elapsed() < WARM_UP / 7 {
            let start = Instant::now();
            work()?;
            times.push(start.elapsed());
        }
        Ok(times)
    })
}

/// The time of one run among many that are queued at once, with steps free to overlap.
pub fn queued_time(plan: &mut Plan) -> Result<Duration> {
    let batch = wall_time(|| {
        let runs = (0..BATCH).map(|_| plan.submit()).collect::<kernelgraph::Result<Vec<_>>>()?;
        Ok(runs.into_iter().try_for_each(|run| run.wait().map(drop))?)
    });
    Ok(batch? / BATCH as u32)
}

/// The time of one call of `record`, which reads the imported `input` and gives its result.
///
/// Timestamps between an algorithm's steps would add more than some of them take. So the host times
/// a plan of many calls, each of which changes the first word of the input for the next.
pub fn chained_time(
    g: &Graph,
    input: Slot<u32>,
    calls: usize,
    record: impl Fn() -> Slot<u32>,
) -> Result<Duration> {
    for _ in 0..calls {
        g.dispatch(FeedBack { result: record().slice(..1), input: input.slice(..1) }, 1);
    }
    let mut plan = g.compile()?;
    Ok(wall_time(|| Ok(plan.run().map(drop)?))? / calls as u32)
}

#[kernel]
fn feed_back(result: &u32, input: &mut u32) {
    *input = *result;
}

fn busy_time(profile: &Profile) -> Option<Duration> {
    let steps = profile
        .spans()
        .iter()
        .filter(|span| !matches!(span.kind, SpanKind::Upload | SpanKind::Readback));
    let start = steps.clone().map(|span| span.start).min()?;
    Some(steps.map(|span| span.start + span.duration).max()? - start)
}

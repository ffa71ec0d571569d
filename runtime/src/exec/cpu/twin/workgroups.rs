//! Divides the workgroups of a twin among the workers.
//!
//! Workgroups start in order, so one that waits for an earlier one always gets its answer.

use super::sanitizer::{Permutation, Sanitizer};
use super::{code::Twin, invocation::Invocation, pool, run::TwinRun, schedule};
use crate::fault::{Fault, Printed};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn run(
    twin: Twin,
    invocation: &Invocation,
    sanitizer: Option<&Sanitizer>,
    printed: &mut Printed,
) -> Result<(), Fault> {
    let (locked, first_line) = (&mut invocation.lock_buffers(), printed.len());
    let run = TwinRun::new(invocation, sanitizer, locked, std::mem::take(printed));
    if sanitizer.is_some() || run.mixes_atomic_sizes() {
        one_at_a_time(twin, &run);
    } else {
        on_all_cores(twin, &run);
    }
    let (lines, fault) = run.finish();
    *printed = lines;
    printed.sort_from(first_line);
    fault.map_or(Ok(()), Err)
}

fn one_at_a_time(twin: Twin, run: &TwinRun) {
    let seed = run.sanitizer.and_then(|sanitizer| sanitizer.order_seed());
    let order = Permutation::new(run.group_count(), seed);
    let turns = (0..run.group_count()).take_while(|_| !run.has_faulted());
    schedule::work(twin, run, &mut turns.map(|turn| order.get(turn)));
}

fn on_all_cores(twin: Twin, run: &TwinRun) {
    let (count, next) = (run.group_count(), AtomicUsize::new(0));
    let longest = (8192 / run.workgroup.iter().product::<usize>()).max(1);
    let batch = (count / (16 * pool::thread_count())).clamp(1, longest);
    pool::spread(&|before_each| {
        let batches = std::iter::from_fn(|| {
            let first = next.fetch_add(batch, Relaxed);
            if first >= count {
                return None;
            }
            before_each();
            Some(first..count.min(first + batch))
        });
        let mut groups = batches.flatten().take_while(|&group| run.needs_group(group));
        schedule::work(twin, run, &mut groups);
    });
}

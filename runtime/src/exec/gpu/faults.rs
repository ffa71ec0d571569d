//! Turns what shaders reported into a run's error and its printed lines.

use crate::error::Problem;
use crate::exec::RunOutcome;
use crate::exec::gpu::shader::report;
use crate::fault::{Fault, ThreadId};
use crate::recording::{Op, Recording};
use kernelgraph_abi::launch::MOST_UNSPILLED_BYTES;

pub(super) fn decode(words: &[u32], recording: &Recording, outcome: &mut RunOutcome) {
    let report = report::decode(words, |node| match &recording.nodes.get(node as usize)?.op {
        Op::Dispatch(dispatch) => Some(dispatch.info),
        _ => None,
    });
    for line in &report.lines {
        outcome.printed.push(line.site, line.thread, line.site.message_from_words(line.operands));
    }
    outcome.printed.add_dropped(report.dropped as _);
    let fault = report.fault.map(|record| {
        // Only the device knows the shape of an indirect grid.
        let grid = recording.dispatch(record.node as usize).threads().ok().flatten().unwrap_or([
            u32::MAX,
            1,
            1,
        ]);
        let (thread, message) =
            (ThreadId::new(record.thread, grid), record.site.message_from_words(record.operands));
        (
            record.node,
            Problem::Fault(Box::new(Fault::at(record.kernel.name, record.site, thread, message))),
        )
    });
    let bad_grid = report.bad_grid.map(|bad| {
        let dispatch = recording.dispatch(bad.node as usize);
        let problem = match dispatch.indirect_threads(&bad.counts) {
            Err(problem) => problem,
            // The device has two reasons to refuse a grid that the host would take.
            Ok(_) if dispatch.info.gpu.spill_bytes > MOST_UNSPILLED_BYTES => {
                Problem::GridOutgrowsLocals
            }
            Ok(_) => Problem::WorkgroupSpansBinding,
        };
        (bad.node, problem)
    });
    let earliest = fault.into_iter().chain(bad_grid).min_by_key(|(node, _)| *node);
    outcome.failure =
        earliest.map(|(node, problem)| recording.nodes[node as usize].origin.blame(problem));
}

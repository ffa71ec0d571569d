//! Turns what shaders reported into a run's error and its printed lines.

use crate::error::Problem;
use crate::exec::RunOutcome;
use crate::exec::gpu::shader::report;
use crate::fault::{Fault, ThreadId};
use crate::recording::Op;
use crate::schedule::Script;
use kernelgraph_abi::launch::MOST_UNSPILLED_BYTES;

/// `other` is a failure that the host found, with its node.
pub(super) fn decode(
    words: &[u32],
    Script { recording, lengths, .. }: &Script,
    other: Option<(u32, Problem)>,
    outcome: &mut RunOutcome,
) {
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
        let grid = match recording.nodes[record.node as usize].op.at_lengths(lengths) {
            Ok(Op::Dispatch(dispatch)) => dispatch.threads().ok().flatten(),
            _ => None,
        };
        let grid = grid.unwrap_or([u32::MAX, 1, 1]);
        let (thread, message) =
            (ThreadId::new(record.thread, grid), record.site.message_from_words(record.operands));
        (
            record.node,
            Problem::Fault(Box::new(Fault::at(record.kernel.name, record.site, thread, message))),
        )
    });
    let bad_counts = report.bad_counts.map(|bad| {
        let node = bad.node as usize;
        let places = recording.nodes[node].op.counts();
        let counts: Vec<_> = places.into_iter().zip(bad.counts).collect();
        let problem = match &recording.nodes[node].op.in_run(lengths, &counts) {
            Err(problem) => problem.clone(),
            // The device has two reasons to refuse a grid that the host would take.
            Ok(Op::Dispatch(it)) if it.info.gpu.spill_bytes > MOST_UNSPILLED_BYTES => {
                Problem::GridOutgrowsLocals
            }
            Ok(_) => Problem::WorkgroupSpansBinding,
        };
        (bad.node, problem)
    });
    let failures = fault.into_iter().chain(bad_counts).chain(other);
    let earliest = failures.min_by_key(|(node, _)| *node);
    outcome.failure =
        earliest.map(|(node, problem)| recording.nodes[node as usize].origin.blame(problem));
}

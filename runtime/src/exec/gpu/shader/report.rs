//! Reads the buffer through which shaders report faults and print.

use crate::fault::Site;
use crate::info::KernelInfo;
use crate::ordering::sort_by_number;
use crate::recording::MOST_COUNTS;
use kernelgraph_abi::report::{
    BAD_COUNTS, DROPPED, FAULT_WORDS, FAULTS, FIRST_BAD_COUNTS, FIRST_FAULT, HEAD_WORDS, LOG,
    PASS_END,
};

const LOG_WORDS: usize = 1 << 18;

/// The buffer's size in bytes, with or without room for printed lines.
pub fn size(prints: bool) -> u64 {
    4 * (LOG + if prints { LOG_WORDS } else { 0 }) as u64
}

/// What a run left in the buffer.
#[derive(Debug)]
pub struct Report<'a> {
    /// One fault of the earliest node that had any, in the earliest pass.
    pub fault: Option<Record<'a>>,
    pub bad_counts: Option<BadCounts>,
    /// By pass, then by node, then by thread, then as the thread printed them.
    pub lines: Vec<Record<'a>>,
    /// The lines for which the log had no room.
    pub dropped: u32,
}

/// A fault, or a printed line.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub node: u32,
    pub kernel: &'static KernelInfo,
    pub site: &'static Site,
    /// Its `global_index()`.
    pub thread: u32,
    /// Laid out as a value parameter's words.
    pub operands: &'a [u32],
}

/// Counts on the device that a node could not run with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadCounts {
    pub node: u32,
    /// In the order of their places. Any beyond the node's own mean nothing.
    pub counts: [u32; MOST_COUNTS],
}

/// Reads a whole buffer. `kernel_of` knows every node that was given to a [`Stage`](super::Stage).
pub fn decode(words: &[u32], kernel_of: impl Fn(u32) -> Option<&'static KernelInfo>) -> Report<'_> {
    // What fails after the first pass that failed may only follow from that.
    let (faults, bad_counts) = match (words[FIRST_FAULT], words[FIRST_BAD_COUNTS]) {
        (0, 0) => (FAULTS..FIRST_FAULT, BAD_COUNTS),
        _ => (FIRST_FAULT..BAD_COUNTS, FIRST_BAD_COUNTS),
    };
    let faults = words[faults].chunks(FAULT_WORDS).filter_map(|words| record(words, &kernel_of));
    let fault = faults.min_by_key(|(it, _)| it.node);
    let (mut log, mut lines) = (&words[LOG..], Vec::new());
    loop {
        let first_of_pass = lines.len();
        while let Some((line, rest)) = record(log, &kernel_of) {
            lines.push(line);
            log = rest;
        }
        sort_by_number(&mut lines[first_of_pass..], |line| {
            u64::from(line.node) << 32 | u64::from(line.thread)
        });
        match log {
            [_, PASS_END, ..] => log = &log[HEAD_WORDS..],
            _ => break,
        }
    }
    let (node, counts) = (words[bad_counts], std::array::from_fn(|at| words[bad_counts + 1 + at]));
    Report {
        fault: fault.map(|(record, _)| record),
        bad_counts: (node != 0).then_some(BadCounts { node: !node, counts }),
        lines,
        dropped: words[DROPPED],
    }
}

/// The record at the start of `words`, if there is one, and what follows it.
fn record(
    words: &[u32],
    kernel_of: impl Fn(u32) -> Option<&'static KernelInfo>,
) -> Option<(Record<'_>, &[u32])> {
    let &[node @ 1..=u32::MAX, site, thread, len, ref rest @ ..] = words else { return None };
    let (node, site) = (!node, site as usize);
    let kernel = kernel_of(node)?;
    let site =
        kernel.sites.get(site).or_else(|| kernel.gpu.loops.get(site - kernel.sites.len()))?;
    let (operands, rest) = rest.split_at_checked(len as usize)?;
    let operands = operands.get(..site.word_count())?;
    Some((Record { node, kernel, site, thread, operands }, rest))
}

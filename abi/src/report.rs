//! The buffer through which shaders report faults and print. All positions count words.
//!
//! It is all zero before a run. A fault or a printed line is a record: its node, its site, its
//! thread, the number of its operand words, and those. Nodes are stored complemented, so that zero
//! means none and `atomicMax` keeps the earliest.

use crate::launch::MAX_STAGES;

/// How many words threads have asked of the log.
pub const LOG_LENGTH: usize = 0;
/// How many lines found no room in the log.
pub const DROPPED: usize = 1;
/// What [`LOG_LENGTH`] was when a loop's pass last ended.
pub const LOG_LENGTH_AT_PASS_END: usize = 2;
/// Nothing writes it, but no driver can know that.
pub const ALWAYS_ZERO: usize = 7;
/// One record of [`FAULT_WORDS`] for each stage of a fused chain.
pub const FAULTS: usize = 8;
/// A fault's record, put aside at the end of a loop's pass so that no later pass can displace it.
pub const FIRST_FAULT: usize = FAULTS + MAX_STAGES * FAULT_WORDS;
/// A node that could not run with the counts that it read on the device, and then those counts.
pub const BAD_COUNTS: usize = FIRST_FAULT + FAULT_WORDS;
/// [`BAD_COUNTS`] as they were at the end of the first pass in which anything failed.
pub const FIRST_BAD_COUNTS: usize = BAD_COUNTS + FAULT_WORDS / 2;
/// The records of printed lines, up to the end of the buffer.
pub const LOG: usize = BAD_COUNTS + FAULT_WORDS;

/// Stands for the site in a record of the log that only marks the end of a loop's pass.
pub const PASS_END: u32 = u32::MAX;

/// The room for one fault's record.
pub const FAULT_WORDS: usize = 64;
/// The words of a record that come before its operands.
pub const HEAD_WORDS: usize = 4;

/// What happens at a place in a kernel that can report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// A bad index or sub-slice.
    Bounds,
    /// A zero divisor, or `MIN / -1`.
    Division,
    /// Integer overflow, which a release build wraps on purpose.
    Overflow,
    /// `assert!`, `panic!`, `unwrap` and their kin.
    Panic,
    /// A cooperative matrix whose start or stride is not aligned. Every build checks this.
    Alignment,
    /// A loop of a reverse kernel with more passes than can be stored. Every build checks this.
    Room,
    /// `println!`, and `print!` alike: each makes one line.
    Stdout,
    /// `eprintln!` and `dbg!`.
    Stderr,
    /// A loop that the driver ended early. The IR has no such site: the WGSL writer adds them.
    LoopCut,
}

/// After a `{` in a site's format, it joins two operands into one 128-bit integer. The high half
/// comes first, and has the sign.
pub const WIDE_MARK: char = 'w';

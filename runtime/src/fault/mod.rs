//! What a kernel reports while it runs: faults and printed lines.
//!
//! Every device builds its reports from the same [`Site`]s, so they read the same on all of them.

mod format;
mod printed;
mod site;

pub use printed::Printed;
pub use site::{Location, Scalar, Site, SiteKind};

use std::fmt;

/// A bug in a kernel, caught as it ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub(crate) kernel: &'static str,
    pub(crate) kind: FaultKind,
    pub(crate) location: Location,
    pub(crate) thread: ThreadId,
    pub(crate) message: String,
}

/// The class of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An index or a sub-slice was out of range.
    Bounds,
    /// An integer was divided by zero, or `MIN` by -1.
    Division,
    /// Integer arithmetic overflowed.
    Overflow,
    /// `assert!`, `panic!`, `unwrap` or one of their kin failed.
    Panic,
    /// The driver ended a loop early.
    LoopCut,
    /// A loop made more passes than its reverse kernel can store.
    OutOfRoom,
    /// Two threads touched the same memory in no set order, and one of them wrote.
    Race,
    /// A thread read scratch memory that nothing had written.
    Unwritten,
    /// Only some threads reached a barrier or a subgroup operation.
    Divergence,
    /// A thread waited without end for another.
    Stall,
    /// The host had too little memory to run the kernel.
    OutOfMemory,
}

impl Fault {
    pub(crate) fn at(kernel: &'static str, site: &Site, thread: ThreadId, message: String) -> Self {
        let kind = match site.kind {
            SiteKind::Bounds => FaultKind::Bounds,
            SiteKind::Division => FaultKind::Division,
            SiteKind::Overflow => FaultKind::Overflow,
            SiteKind::Room => FaultKind::OutOfRoom,
            SiteKind::LoopCut => FaultKind::LoopCut,
            SiteKind::Panic | SiteKind::Alignment | SiteKind::Stdout | SiteKind::Stderr => {
                FaultKind::Panic
            }
        };
        Self { kernel, kind, location: site.location, thread, message }
    }

    /// The name of the kernel's binding struct.
    pub fn kernel(&self) -> &str {
        self.kernel
    }

    /// What went wrong.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }

    /// The source file, which may be a helper's.
    pub fn file(&self) -> &str {
        self.location.file
    }

    /// The line in [`file`](Self::file), counted from 1.
    pub fn line(&self) -> u32 {
        self.location.line
    }

    /// The thread's [`global_index`](crate::global_index).
    pub fn thread(&self) -> usize {
        self.thread.index as usize
    }

    /// The description, with the values involved.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, kind, location, thread, message } = self;
        let verb = match kind {
            FaultKind::Bounds | FaultKind::Division | FaultKind::Overflow | FaultKind::Panic => {
                "panicked"
            }
            _ => "failed",
        };
        write!(f, "kernel `{kernel}` {verb} at {location} in {thread}: {message}")
    }
}

impl std::error::Error for Fault {}

/// A thread, as a message names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ThreadId {
    pub index: u32,
    /// `None` in a grid of one row.
    position: Option<[u32; 3]>,
}

impl ThreadId {
    pub fn new(index: u32, grid: [u32; 3]) -> Self {
        let [width, height, depth] = grid.map(|side| side.max(1));
        let position = [index % width, index / width % height, index / width / height];
        Self { index, position: (height > 1 || depth > 1).then_some(position) }
    }
}

impl fmt::Display for ThreadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "thread {}", self.index)?;
        self.position.map_or(Ok(()), |position| write!(f, " {position:?}"))
    }
}

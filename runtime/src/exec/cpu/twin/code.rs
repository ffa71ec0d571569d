//! What the macro writes so that a kernel can run on the CPU.

use super::{direct::Direct, layout::Region, thread::Thread};
use crate::fault::Location;
use std::pin::Pin;

#[derive(Debug)]
pub struct CpuCode {
    pub twin: Twin,
    pub direct: Option<Direct>,
    /// One for each field of the binding struct, then one for each `#[shared]` parameter.
    pub regions: &'static [Region],
    /// The lines of the twin's memory accesses and collective operations.
    pub places: &'static [Location],
    /// The kernel's own.
    pub location: Location,
    /// The size of all the twin's variables together.
    pub frame_bytes: usize,
}

/// The kernel as Rust written from its IR. It reaches each scalar in memory only as that scalar.
#[derive(Clone, Copy, Debug)]
pub enum Twin {
    /// Runs so many threads of a row one after another, from the given one on.
    Plain(fn(&Thread<'_>, usize)),
    /// Makes a task that plays one lane in workgroup after workgroup. It pauses at each collective
    /// operation and at [`Thread::finish`], and completes only if it faults.
    Cooperative(for<'a> fn(&'a Thread<'a>) -> LaneTask<'a>),
}

pub type LaneTask<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

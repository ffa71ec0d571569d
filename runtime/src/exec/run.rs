//! What a run gives back, on every executor.

use crate::error::Error;
use crate::fault::Printed;
use crate::recording::HostArray;
use std::{collections::HashMap, ops::Range, time::Duration};

/// Where each `read` goes, by the index that its handle has.
pub(crate) type Arrays = HashMap<usize, Box<dyn HostArray>>;

pub(crate) struct RunOutcome {
    pub arrays: Arrays,
    pub printed: Printed,
    /// The earliest node's fault.
    pub failure: Option<Error>,
    /// Empty unless the run was profiled on a device with a clock.
    pub timings: Vec<Timing>,
}

/// A stretch of device time, counted from any moment that is fixed for the device.
#[derive(Clone, Debug)]
pub(crate) struct Timing {
    pub subject: Subject,
    pub time: Range<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    /// The transfer from the host into this recorded root.
    Upload(usize),
    /// This index of [`Schedule::order`].
    Turn(usize),
}

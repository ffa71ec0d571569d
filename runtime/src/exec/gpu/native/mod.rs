//! Waits for the device where there are threads: by blocking, or through a thread that does.
//!
//! Each error is known when the call that raised it returns. `web` has the same names.

mod belt;
mod capture;
mod completion;
mod lanes;
mod run;
mod thread;
mod version;
mod waiter;
mod waits;

pub(super) use completion::Completion;
pub(super) use version::{adapted_source, is_known_lost, probe_finds_loss, submit};

/// A submission, to wait for.
pub(super) type Ticket = wgpu::SubmissionIndex;

#[derive(Default)]
pub(super) struct Platform {
    lanes: lanes::TransferLanes,
    waiter: waiter::WaitingThread,
    belt: belt::Belt,
}

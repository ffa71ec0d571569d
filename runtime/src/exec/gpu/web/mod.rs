//! Waits for the device in a browser, where nothing can block and every error comes late.
//!
//! No bytes are handed out until the browser has passed every call that led to them. `native` has
//! the same names.

mod completion;
mod holds;
mod replies;
mod run;

pub(super) use completion::Completion;

use super::Gpu;
use super::timer::Timer;
use super::upload::Unsubmitted;
use crate::error::Problem;

/// A submission. A browser waits only for all of them so far, so it needs no number.
#[derive(Clone)]
pub(super) struct Ticket;

#[derive(Default)]
pub(super) struct Platform {
    replies: replies::Replies,
    pub holds: holds::Holds,
}

pub(super) fn submit(
    gpu: &Gpu,
    commands: impl Iterator<Item = wgpu::CommandBuffer>,
) -> Result<Ticket, Problem> {
    gpu.queue.submit(commands);
    Ok(Ticket)
}

/// Every device here has a callback of ours for its loss.
pub(super) fn is_known_lost(_: &wgpu::Device) -> bool {
    false
}

pub(super) use is_known_lost as probe_finds_loss;

/// The browser reads the WGSL itself, on either version of wgpu.
pub(super) use std::convert::identity as adapted_source;

impl Gpu {
    /// None is known yet. The first of the `errors` goes to `tell`, and to the next [`Completion`].
    pub(super) fn first_failure(
        &self,
        errors: [impl Future<Output = Option<wgpu::Error>> + 'static; 3],
        describe: impl FnOnce(wgpu::Error) -> Problem + 'static,
        tell: impl FnOnce(&Problem) + 'static,
    ) -> Option<Problem> {
        let reply = self.platform.replies.expect();
        wasm_bindgen_futures::spawn_local(async move {
            for error in errors {
                if let Some(error) = error.await {
                    let problem = describe(error);
                    tell(&problem);
                    return reply.fail(problem);
                }
            }
        });
        None
    }

    /// Has the next [`Completion`] wait until `callback` has been called.
    pub(super) fn expecting<T, F: FnOnce(T)>(&self, callback: F) -> impl FnOnce(T) + use<T, F> {
        let reply = self.platform.replies.expect();
        move |result| {
            callback(result);
            drop(reply);
        }
    }

    /// The browser stages writes itself, outside any command that could be timed.
    pub(super) fn upload(
        &self,
        unsubmitted: &mut Unsubmitted,
        to: (&wgpu::Buffer, usize),
        bytes: &[u8],
        _timed: bool,
    ) -> Result<Option<Timer>, Problem> {
        self.catching(|| self.write_small(unsubmitted, to, bytes)).map(|()| None)
    }

    pub(super) fn for_each_chunk<T>(
        &self,
        mut chunks: impl Iterator<Item = T>,
        transfer: impl Fn(T) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        chunks.try_for_each(transfer)
    }

    pub(crate) fn trim(&self) {
        self.pool.trim();
    }
}

/// Whoever calls these has awaited a [`Completion`], so nothing is left to wait for.
impl Gpu {
    pub(super) fn wait_until(&self, _: &Ticket) -> Result<(), Problem> {
        self.check_alive()
    }

    pub(super) fn wait_for_callback(
        &self,
        _: &Ticket,
        _: impl Fn() -> bool,
    ) -> Result<(), Problem> {
        self.check_alive()
    }

    pub(super) fn end_download(&self, _: Option<&Ticket>) -> Result<(), Problem> {
        self.check_alive()
    }
}

//! Keeps a run whole while it awaits the device between two of its pieces.
//!
//! The page goes on meanwhile. Other work can tell that it came between the pieces only through the
//! run's imports, so those are held: work that can await them does, and any other is refused.

use crate::error::Problem;
use crate::exec::Identity;
use crate::lock;
use std::future::poll_fn;
use std::sync::Mutex;
use std::task::{Poll, Waker};

#[derive(Default)]
pub struct Holds {
    held: Mutex<Vec<Identity>>,
    waiting: Mutex<Vec<Waker>>,
}

/// Its memory is held until it is dropped.
pub(super) struct Hold<'a> {
    holds: &'a Holds,
    memory: Vec<Identity>,
}

impl Holds {
    pub fn check_free(&self, memory: &[Identity]) -> Result<(), Problem> {
        let is_held = lock(&self.held).iter().any(|held| memory.contains(held));
        if is_held { Err(Problem::HeldByRun) } else { Ok(()) }
    }

    pub async fn freed(&self, memory: &[Identity]) {
        poll_fn(|context| {
            if self.check_free(memory).is_ok() {
                return Poll::Ready(());
            }
            let mut waiting = lock(&self.waiting);
            if !waiting.iter().any(|known| known.will_wake(context.waker())) {
                waiting.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await;
    }

    pub(super) async fn hold(&self, memory: Vec<Identity>) -> Hold<'_> {
        self.freed(&memory).await;
        lock(&self.held).extend_from_slice(&memory);
        Hold { holds: self, memory }
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        lock(&self.holds.held).retain(|held| !self.memory.contains(held));
        let waiting = std::mem::take(&mut *lock(&self.holds.waiting));
        waiting.into_iter().for_each(Waker::wake);
    }
}

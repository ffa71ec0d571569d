//! A thread that does not outlive its handle.

use std::io;
use std::thread::{self, JoinHandle};

/// Its owner has to tell the thread to end before it drops this.
pub(super) struct JoinOnDrop(Option<JoinHandle<()>>);

impl JoinOnDrop {
    pub fn spawn(name: String, work: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        thread::Builder::new().name(name).spawn(work).map(|handle| Self(Some(handle)))
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // The thread itself may hold the last reference to its owner.
        if let Some(handle) = self.0.take_if(|it| it.thread().id() != thread::current().id()) {
            // A panic there has been printed already.
            let _ = handle.join();
        }
    }
}

//! Captures work for a graphics debugger.

use crate::exec::gpu::Gpu;
use std::sync::Mutex;

impl Gpu {
    /// Runs `work` inside a capture of the graphics debugger, if one is attached.
    pub fn capture<R>(&self, work: impl FnOnce() -> R) -> R {
        static CAPTURING: Mutex<()> = Mutex::new(());
        struct Stop<'a>(&'a Gpu);
        impl Drop for Stop<'_> {
            fn drop(&mut self) {
                // A lost device shows in the results of the work itself.
                let _ =
                    self.0.catching(|| self.0.submit([])).and_then(|last| self.0.wait(&last, None));
                // SAFETY: this ends the capture that `capture` began, and its work has finished.
                unsafe { self.0.device.stop_graphics_debugger_capture() };
            }
        }
        let _only_capture = match CAPTURING.try_lock() {
            Ok(guard) => guard,
            Err(std::sync::TryLockError::Poisoned(guard)) => guard.into_inner(),
            Err(std::sync::TryLockError::WouldBlock) => return work(),
        };
        // SAFETY: the lock keeps this crate's captures from overlapping, and `Stop` ends this one.
        unsafe { self.device.start_graphics_debugger_capture() };
        let _stop = Stop(self);
        work()
    }
}

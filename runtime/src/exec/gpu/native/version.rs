//! The calls that differ between wgpu 31 and wgpu 30, under one set of names.

#[cfg(feature = "wgpu-30")]
pub use on_30::*;
#[cfg(not(feature = "wgpu-30"))]
pub use on_31::*;

#[cfg(not(feature = "wgpu-30"))]
mod on_31 {
    use crate::error::Problem;
    use crate::exec::gpu::Gpu;
    use std::time::Duration;

    /// Waits for the latest submission, up to a limit.
    pub struct TimedWait(wgpu::SubmissionIndex);

    impl TimedWait {
        pub fn new(_: &Gpu, latest: &wgpu::SubmissionIndex) -> Self {
            Self(latest.clone())
        }

        pub fn ends_within(&self, gpu: &Gpu, limit: Duration) -> Result<bool, Problem> {
            gpu.wait(&self.0, Some(limit))
        }
    }

    pub fn submit(
        gpu: &Gpu,
        commands: impl Iterator<Item = wgpu::CommandBuffer>,
    ) -> Result<wgpu::SubmissionIndex, Problem> {
        gpu.queue
            .submit(commands)
            .ok_or_else(|| Problem::Backend("wgpu refused a submission".to_owned()))
    }

    /// Whether the device is lost, as far as can be told at no cost.
    pub fn is_known_lost(device: &wgpu::Device) -> bool {
        device.as_core().is_some_and(|core| !core.is_valid())
    }

    /// Finds any loss that [`is_known_lost`] misses.
    pub fn probe_finds_loss(_: &wgpu::Device) -> bool {
        false
    }

    /// A shader's WGSL as this version reads it. The macro writes for this one.
    pub use std::convert::identity as adapted_source;
}

#[cfg(feature = "wgpu-30")]
mod on_30 {
    use crate::error::Problem;
    use crate::exec::gpu::Gpu;
    use std::sync::{Arc, OnceLock};
    use std::time::{Duration, Instant};

    const BETWEEN_POLLS: Duration = Duration::from_micros(100);

    /// This version panics if a wait times out just before another thread sees the work end. So
    /// this one polls until a callback has come.
    pub struct TimedWait(Arc<OnceLock<()>>);

    impl TimedWait {
        pub fn new(gpu: &Gpu, _latest: &wgpu::SubmissionIndex) -> Self {
            let end = Arc::new(OnceLock::new());
            let watched = Self(end.clone());
            gpu.queue.on_submitted_work_done(move || _ = end.set(()));
            watched
        }

        pub fn ends_within(&self, gpu: &Gpu, limit: Duration) -> Result<bool, Problem> {
            let start = Instant::now();
            loop {
                gpu.poll(wgpu::PollType::Poll)?;
                let (has_ended, left) =
                    (self.0.get().is_some(), limit.saturating_sub(start.elapsed()));
                if has_ended || left.is_zero() {
                    return Ok(has_ended);
                }
                std::thread::sleep(left.min(BETWEEN_POLLS));
            }
        }
    }

    /// This version numbers even a submission that it refuses, whose receipt would then be missed.
    pub fn submit(
        gpu: &Gpu,
        commands: impl Iterator<Item = wgpu::CommandBuffer>,
    ) -> Result<wgpu::SubmissionIndex, Problem> {
        gpu.catching(|| Ok(gpu.queue.submit(commands)))
    }

    pub fn is_known_lost(_: &wgpu::Device) -> bool {
        false
    }

    /// This version tells of a loss only through the one callback, which may be the application's.
    /// But a lost device raises no errors, so one that lets a bad sampler pass is lost.
    pub fn probe_finds_loss(device: &wgpu::Device) -> bool {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let bad = wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() };
        drop(device.create_sampler(&bad));
        pollster::block_on(scope.pop()).is_none()
    }

    /// This version has `f64` without a directive, and refuses the one that the next version needs.
    pub fn adapted_source(source: String) -> String {
        source.replacen("enable wgpu_f64;\n", "", 1)
    }
}

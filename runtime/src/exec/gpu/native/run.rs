//! Submits a run while it holds the device's turn, so that it stays whole while this blocks.

use crate::error::Problem;
use crate::exec::Arrays;
use crate::exec::gpu::submission::{Start, Submission};
use crate::exec::gpu::{GpuFlight, GpuReplay};
use crate::schedule::Script;

impl GpuReplay {
    pub fn submit(
        &mut self,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<GpuFlight, Problem> {
        let gpu = self.resources.gpu.clone();
        let start = Start::new(&gpu, self, script, timed)?;
        let submitted = gpu.catching(|| {
            let mut turn = gpu.turn();
            let mut submission = Submission::begin(start, self, script, &mut turn)?;
            while let Some(need) = submission.advance()? {
                submission.meet(need)?;
            }
            submission.finish()
        })?;
        Ok(GpuFlight::new(gpu, submitted, self, script, arrays))
    }
}

//! Submits a run without blocking: all at once, or in pieces with the device's answers awaited.

use super::Completion;
use crate::error::Problem;
use crate::exec::gpu::commands::{Action, Command};
use crate::exec::gpu::submission::{Start, Submission};
use crate::exec::gpu::{GpuFlight, GpuReplay};
use crate::exec::{Arrays, Identity};
use crate::schedule::{RootRole, Script};

/// The page stands still while its commands are encoded, so loops may add only so many at once.
const MOST_LOOPED_COMMANDS: u64 = 100_000;

impl GpuReplay {
    /// It asks the device nothing, so the whole run is in the queue when this returns.
    pub fn submit(
        &mut self,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<GpuFlight, Problem> {
        let gpu = self.resources.gpu.clone();
        gpu.check_unclaimed()?;
        gpu.platform.holds.check_free(&self.imports(script))?;
        let commands = looped_commands(self.route(script).0.commands);
        if commands > MOST_LOOPED_COMMANDS {
            return Err(Problem::TooLongToSubmit { commands, limit: MOST_LOOPED_COMMANDS });
        }
        let start = Start::new(&gpu, self, script, timed)?;
        let submitted = gpu.catching(|| {
            let mut submission = Submission::begin(start, self, script, &mut gpu.turn())?;
            submission.can_ask = false;
            submission.advance()?;
            submission.finish()
        })?;
        Ok(GpuFlight::new(gpu, submitted, self, script, arrays))
    }

    pub async fn submit_asking(
        &mut self,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<GpuFlight, Problem> {
        let gpu = self.resources.gpu.clone();
        let _hold = gpu.platform.holds.hold(self.imports(script)).await;
        let start = Start::new(&gpu, self, script, timed)?;
        let mut submission =
            gpu.catching(|| Submission::begin(start, self, script, &mut gpu.turn()))?;
        while let Some(need) = gpu.catching(|| submission.advance())? {
            Completion::of(&gpu, need.ticket.clone()).reached(&gpu).await?;
            gpu.catching(|| submission.meet(need))?;
        }
        let submitted = gpu.catching(|| submission.finish())?;
        Ok(GpuFlight::new(gpu.clone(), submitted, self, script, arrays))
    }

    fn imports(&self, script: &Script) -> Vec<Identity> {
        let buffers = script.schedule.memory.buffers.iter().zip(&self.resources.buffers);
        let imports = buffers.filter(|(buffer, _)| matches!(buffer.role, RootRole::Import(_)));
        imports.map(|(_, storage)| storage.identity()).collect()
    }
}

/// How many commands the loops come to, if each makes all the passes that it may.
fn looped_commands(commands: &[Command]) -> u64 {
    // For each open loop, how often a command in it is encoded.
    let (mut repeats, mut total) = (Vec::<u64>::new(), 0_u64);
    for command in commands {
        match &command.action {
            Action::BeginLoop(head) => {
                repeats.push(head.passes.saturating_mul(*repeats.last().unwrap_or(&1)));
            }
            Action::EndLoop { .. } => {
                repeats.pop();
            }
            _ => {}
        }
        total = total.saturating_add(*repeats.last().unwrap_or(&0));
    }
    total
}

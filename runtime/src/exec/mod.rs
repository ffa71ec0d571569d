//! Runs schedules and moves data, on a GPU or on the CPU. This file only chooses between the two.
//!
//! Whatever is enqueued on one executor takes effect whole and in order, from any thread.

mod capabilities;
pub(crate) mod cpu;
pub(crate) mod gpu;
mod pool;
mod run;
mod script;

pub(crate) use capabilities::USEFUL_FEATURES;
pub use capabilities::{Capabilities, DeviceKind};
pub use pool::MemoryUse;
pub(crate) use run::{Arrays, Outcome, Subject, Timing};
pub(crate) use script::Script;

use crate::error::{Problem, Result};
use pool::Purpose;
use std::{sync::Arc, task::Waker, time::Duration};

#[derive(Clone)]
pub(crate) enum Executor {
    Gpu(Arc<gpu::Gpu>),
    Cpu(Arc<cpu::Cpu>),
}

/// Memory on an executor that outlives a run.
#[derive(Clone)]
pub(crate) enum Storage {
    Gpu(Arc<gpu::Storage>),
    Cpu(Arc<cpu::Storage>),
}

/// A script with all that an executor prepared to run it again and again.
pub(crate) enum Program {
    Gpu(Box<gpu::Program>),
    Cpu(cpu::Program),
}

/// A run that was submitted.
pub(crate) enum Flight {
    Gpu(Box<gpu::Flight>),
    Cpu(cpu::Flight),
}

/// The same expression for either executor.
macro_rules! either {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            Self::Gpu($inner) => $body,
            Self::Cpu($inner) => $body,
        }
    };
}

impl Executor {
    pub fn capabilities(&self) -> &Capabilities {
        either!(self, it => &it.capabilities)
    }

    pub fn memory(&self) -> MemoryUse {
        either!(self, it => it.pool.usage())
    }

    pub fn trim(&self) {
        either!(self, it => it.trim());
    }

    pub fn as_gpu(&self) -> Option<&Arc<gpu::Gpu>> {
        if let Self::Gpu(gpu) = self { Some(gpu) } else { None }
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.capabilities(), other.capabilities())
    }

    /// Memory for a `Buffer`, all zero.
    pub fn zeroed(&self, bytes: usize) -> Result<Storage, Problem> {
        self.storage(Purpose::Exported, bytes)
    }

    /// Memory from the pool, with stale content.
    pub fn recycled(&self, bytes: usize) -> Result<Storage, Problem> {
        self.storage(Purpose::Storage, bytes)
    }

    fn storage(&self, purpose: Purpose, bytes: usize) -> Result<Storage, Problem> {
        Ok(match self {
            Self::Gpu(gpu) => Storage::Gpu(gpu::Storage::new(gpu, gpu.lease(purpose, bytes)?)),
            Self::Cpu(cpu) => Storage::Cpu(cpu::Storage::new(cpu, purpose, bytes)?),
        })
    }

    /// `resident` gives the memory of a recorded upload, input or import.
    pub fn prepare<'a>(
        &self,
        script: &Script,
        resident: impl Fn(usize) -> &'a Storage,
    ) -> Result<Program> {
        Ok(match self {
            Self::Gpu(gpu) => Program::Gpu(Box::new(gpu::Program::new(gpu, script, |root| {
                resident(root).on_gpu()
            })?)),
            Self::Cpu(cpu) => {
                Program::Cpu(cpu::Program::new(cpu, script, |root| resident(root).on_cpu())?)
            }
        })
    }
}

/// Equal for two storages that are the same memory.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Gpu(wgpu::Buffer),
    Cpu(usize),
}

impl Storage {
    /// Replaces its first bytes. If `timed`, the next profiled run that uses it reports how long
    /// that took.
    pub fn write(&self, bytes: &[u8], timed: bool) -> Result<(), Problem> {
        either!(self, it => it.write(bytes, timed))
    }

    /// Waits for everything enqueued so far, and copies its first bytes out.
    pub fn read(&self, bytes: &mut [u8]) -> Result<(), Problem> {
        either!(self, it => it.read(bytes))
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Gpu(it) => Identity::Gpu(it.buffer().clone()),
            Self::Cpu(it) => Identity::Cpu(Arc::as_ptr(it).addr()),
        }
    }

    fn on_gpu(&self) -> Arc<gpu::Storage> {
        let Self::Gpu(it) = self else {
            unreachable!("a graph takes only its own device's buffers")
        };
        it.clone()
    }

    fn on_cpu(&self) -> Arc<cpu::Storage> {
        let Self::Cpu(it) = self else {
            unreachable!("a graph takes only its own device's buffers")
        };
        it.clone()
    }
}

/// A program is unchanged by any of these that fails.
impl Program {
    /// Takes up a node's new values. The CPU executor reads them from the script as it runs.
    pub fn set_values(&mut self, script: &Script, node: usize) -> Result<()> {
        if let Self::Gpu(it) = self { it.set_values(script, node) } else { Ok(()) }
    }

    pub fn set_grid(&mut self, script: &Script, node: usize) -> Result<()> {
        if let Self::Gpu(it) = self { it.set_grid(script, node) } else { Ok(()) }
    }

    /// Replaces the memory of one of the schedule's buffers.
    pub fn rebind(&mut self, script: &Script, buffer: usize, storage: &Storage) -> Result<()> {
        match self {
            Self::Gpu(it) => it.rebind(script, buffer, storage.on_gpu())?,
            Self::Cpu(it) => it.rebind(buffer, storage.on_cpu()),
        }
        Ok(())
    }

    pub fn submit(&mut self, script: &Script, arrays: Arrays, timed: bool) -> Result<Flight> {
        Ok(match self {
            Self::Gpu(it) => Flight::Gpu(Box::new(it.submit(script, arrays, timed)?)),
            Self::Cpu(it) => Flight::Cpu(it.submit(script, arrays, timed)?),
        })
    }
}

impl Flight {
    /// Whether the device was done with the run, or failed, within `limit`.
    pub fn wait_for(&self, limit: Duration) -> bool {
        either!(self, it => it.wait_for(limit))
    }

    /// Whether the device is done with the run. If it is not, `waker` is woken once it is.
    pub fn done_or_wake(&mut self, waker: &Waker) -> bool {
        either!(self, it => it.done_or_wake(waker))
    }

    /// Blocks until the run is over.
    pub fn finish(self, script: &Script) -> Result<Outcome> {
        match self {
            Self::Gpu(it) => it.finish(script),
            Self::Cpu(it) => Ok(it.finish()?),
        }
    }
}

//! Runs schedules and moves data, on a GPU or on the CPU. This file only chooses between the two.
//!
//! Whatever is enqueued on one executor takes effect whole and in order, from any thread.

mod capabilities;
pub(crate) mod cpu;
pub(crate) mod gpu;
mod pool;
mod run;

pub(crate) use capabilities::USEFUL_FEATURES;
pub use capabilities::{Capabilities, DeviceKind};
pub use pool::MemoryUse;
pub(crate) use run::{Arrays, RunOutcome, Subject, Timing};

use crate::builtins::texture::layout::TextureLayout;
use crate::error::{Problem, Result};
use crate::recording::Recording;
use crate::schedule::Script;
use std::{sync::Arc, task::Waker};

#[derive(Clone)]
pub(crate) enum Executor {
    Gpu(Arc<gpu::Gpu>),
    Cpu(Arc<cpu::Cpu>),
}

/// Memory on an executor that outlives a run.
#[derive(Clone)]
pub(crate) enum Storage {
    Gpu(Arc<gpu::GpuStorage>),
    Cpu(Arc<cpu::CpuStorage>),
}

/// Where a texture comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// It is new, all zero, and never reused.
    Lasting,
    /// From the pool, with stale content.
    Recycled,
}

/// All that an executor prepared to run a script again and again.
pub(crate) enum Replay {
    Gpu(Box<gpu::GpuReplay>),
    Cpu(cpu::CpuReplay),
}

/// A run that was submitted.
pub(crate) enum Flight {
    Gpu(Box<gpu::GpuFlight>),
    Cpu(cpu::CpuFlight),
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
        Ok(match self {
            Self::Gpu(gpu) => Storage::Gpu(gpu::GpuStorage::zeroed(gpu, bytes)?),
            Self::Cpu(cpu) => Storage::Cpu(cpu::CpuStorage::zeroed(cpu, bytes)?),
        })
    }

    /// Memory from the pool, with stale content.
    pub fn recycled(&self, bytes: usize) -> Result<Storage, Problem> {
        Ok(match self {
            Self::Gpu(gpu) => Storage::Gpu(gpu::GpuStorage::recycled(gpu, bytes)?),
            Self::Cpu(cpu) => Storage::Cpu(cpu::CpuStorage::recycled(cpu, bytes)?),
        })
    }

    /// On the CPU a texture is plain memory.
    pub fn texture(&self, layout: TextureLayout, lifetime: Lifetime) -> Result<Storage, Problem> {
        match (self, lifetime) {
            (Self::Gpu(gpu), _) => {
                gpu::GpuStorage::new_texture(gpu, layout, lifetime).map(Storage::Gpu)
            }
            (Self::Cpu(_), Lifetime::Lasting) => self.zeroed(layout.bytes()),
            (Self::Cpu(_), Lifetime::Recycled) => self.recycled(layout.bytes()),
        }
    }

    /// What `compile` gives once the device has passed it. A browser's verdicts come late, so there
    /// it is called again after each that it did not know of.
    pub async fn confirmed<T>(&self, mut compile: impl FnMut() -> Result<T>) -> Result<T> {
        match self {
            #[cfg(target_family = "wasm")]
            Self::Gpu(gpu) => gpu.confirmed(compile).await,
            _ => compile(),
        }
    }

    /// Schedules a checked recording, and readies all that its runs need. `resident` has the
    /// memory of each recorded upload, input and import.
    pub fn prepare(
        &self,
        recording: &Arc<Recording>,
        fuse: bool,
        resident: &[Option<Storage>],
    ) -> Result<(Script, Replay)> {
        let storage = |root: usize| resident[root].as_ref().expect("the root is resident");
        match self {
            Self::Gpu(gpu) => {
                let (script, replay) =
                    gpu::GpuReplay::prepare(gpu, recording, fuse, &|root| storage(root).on_gpu())?;
                Ok((script, Replay::Gpu(Box::new(replay))))
            }
            Self::Cpu(cpu) => {
                let (script, replay) =
                    cpu::CpuReplay::prepare(cpu, recording, |root| storage(root).on_cpu())?;
                Ok((script, Replay::Cpu(replay)))
            }
        }
    }
}

/// Equal for two storages that are the same memory.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Gpu(wgpu::Buffer),
    GpuTexture(wgpu::Texture),
    Cpu(usize),
}

impl Storage {
    /// Replaces its first bytes. If `timed`, the next profiled run that uses it reports how long
    /// that took.
    pub fn write(&self, bytes: &[u8], timed: bool) -> Result<(), Problem> {
        either!(self, it => it.write(bytes, timed))
    }

    /// Replaces its bytes from `start` on, and no others. On a GPU they are whole words.
    pub fn write_at(&self, start: usize, bytes: &[u8]) -> Result<(), Problem> {
        either!(self, it => it.write_at(start, bytes))
    }

    /// Waits for everything enqueued so far, and copies its bytes from `start` on out.
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self, start: usize, bytes: &mut [u8]) -> Result<(), Problem> {
        either!(self, it => it.read(start, bytes))
    }

    pub async fn read_async(&self, start: usize, bytes: &mut [u8]) -> Result<(), Problem> {
        either!(self, it => it.read_async(start, bytes).await)
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Gpu(it) => it.identity(),
            Self::Cpu(it) => Identity::Cpu(Arc::as_ptr(it).addr()),
        }
    }

    fn on_gpu(&self) -> Arc<gpu::GpuStorage> {
        let Self::Gpu(it) = self else {
            unreachable!("a graph takes only its own device's buffers")
        };
        it.clone()
    }

    fn on_cpu(&self) -> Arc<cpu::CpuStorage> {
        let Self::Cpu(it) = self else {
            unreachable!("a graph takes only its own device's buffers")
        };
        it.clone()
    }
}

/// A replay is unchanged by any of these that fails.
impl Replay {
    /// Takes up a node's new values. The CPU executor reads them from the script as it runs.
    pub fn set_values(&mut self, script: &Script, node: usize) -> Result<()> {
        if let Self::Gpu(it) = self { it.set_values(script, node) } else { Ok(()) }
    }

    pub fn set_grid(&mut self, script: &Script, node: usize) -> Result<()> {
        if let Self::Gpu(it) = self { it.set_grid(script, node) } else { Ok(()) }
    }

    pub fn set_lengths(&mut self, script: &Script) -> Result<()> {
        if let Self::Gpu(it) = self { it.set_lengths(script) } else { Ok(()) }
    }

    /// Replaces the memory of some of the schedule's buffers.
    pub fn rebind<'a>(
        &mut self,
        script: &Script,
        new: impl Iterator<Item = (usize, &'a Storage)>,
    ) -> Result<()> {
        match self {
            Self::Gpu(it) => it.rebind(script, new.map(|(at, it)| (at, it.on_gpu())).collect())?,
            Self::Cpu(it) => new.for_each(|(buffer, storage)| it.rebind(buffer, storage.on_cpu())),
        }
        Ok(())
    }

    /// Whether the device waits for all earlier steps before this index of the schedule's order.
    /// The CPU executor runs them one by one, and has no barriers.
    pub fn has_barrier_before(&self, turn: usize) -> bool {
        matches!(self, Self::Gpu(it) if it.has_barrier_before(turn))
    }

    /// What is slow about the step at this index of the schedule's order.
    pub fn remarks(&self, turn: usize) -> &[String] {
        match self {
            Self::Gpu(it) => it.remarks(turn),
            Self::Cpu(_) => &[],
        }
    }

    pub fn submit(&mut self, script: &Script, arrays: Arrays, timed: bool) -> Result<Flight> {
        Ok(match self {
            Self::Gpu(it) => Flight::Gpu(Box::new(it.submit(script, arrays, timed)?)),
            Self::Cpu(it) => Flight::Cpu(it.submit(script, arrays, timed)?),
        })
    }

    /// In a browser, only this form can ask the device whether a loop has ended.
    pub async fn submit_async(
        &mut self,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<Flight> {
        match self {
            #[cfg(target_family = "wasm")]
            Self::Gpu(it) => {
                Ok(Flight::Gpu(Box::new(it.submit_asking(script, arrays, timed).await?)))
            }
            _ => self.submit(script, arrays, timed),
        }
    }
}

impl Flight {
    /// Whether the device is done with the run, or failed.
    pub fn is_done(&self) -> bool {
        either!(self, it => it.is_done())
    }

    /// Whether the device was done with the run, or failed, within `limit`.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for(&self, limit: std::time::Duration) -> bool {
        either!(self, it => it.wait_for(limit))
    }

    /// Whether the device is done with the run. If it is not, `waker` is woken once it is.
    pub fn done_or_wake(&mut self, waker: &Waker) -> bool {
        either!(self, it => it.done_or_wake(waker))
    }

    /// Blocks until the run is over. Where nothing can block, the caller has seen that it is.
    pub fn finish(self, script: &Script) -> Result<RunOutcome> {
        match self {
            Self::Gpu(it) => it.finish(script),
            Self::Cpu(it) => Ok(it.finish()?),
        }
    }
}

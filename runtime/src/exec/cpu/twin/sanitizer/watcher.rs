//! Sees each memory access of a dispatch, and words what is wrong with it.
//!
//! Only memory that can go wrong is watched. The graph's borrow rule keeps a written range apart
//! from every other parameter, atomics apart from plain accesses, and an `#[each]` element with its
//! thread, so each race lies within one plainly written parameter.

use super::super::{bitmap::Bitmap, group::Workgroup, layout::Layout, run::TwinRun};
use super::order::scramble;
use super::shadow::{AccessMark, Epoch, Shadow, Trouble};
use crate::fault::{Fault, FaultKind};
use kernelgraph_abi::{Access, ParamKind, Shape};
use std::cell::Cell;
use std::ops::Range;

/// A loop that sees the same atomics unchanged this many times in a row is taken to be endless.
const MOST_IDLE_PASSES: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub enum Touch {
    Read,
    Write,
    AtomicStore,
    /// Every other atomic operation.
    AtomicRead,
}

pub struct Watcher<'a> {
    /// One for each region.
    regions: Vec<Watched<'a>>,
    epoch: Cell<Epoch>,
    idle_passes: Cell<u32>,
}

struct Watched<'a> {
    shadow: Option<Shadow>,
    unwritten: Option<&'a Bitmap>,
    /// Where the region lies in `unwritten`.
    bytes: Range<usize>,
}

/// A digest of what a thread's atomics gave it in this pass of a loop, and in the one before.
#[derive(Default)]
pub struct Polls {
    current: Cell<u64>,
    previous: Cell<u64>,
    place: Cell<u16>,
}

impl Polls {
    pub fn note(&self, [thread, offset, value]: [u64; 3], place: u16) {
        self.current.set(scramble(scramble(self.current.get() ^ thread << 32 ^ offset) ^ value));
        self.place.set(place);
    }
}

impl<'a> Watcher<'a> {
    pub fn new(run: &'a TwinRun) -> Result<Self, Fault> {
        let (kernel, threads) = (run.invocation.kernel, run.invocation.thread_count());
        let regions = kernel.regions.iter().enumerate().map(|(index, region)| {
            let buffer = run.buffers.get(index);
            let bytes = buffer.map_or_else(
                || 0..run.invocation.shared_bytes(region),
                |buffer| buffer.bytes.clone(),
            );
            let can_race = kernel.params.get(index).is_none_or(|param| {
                matches!(param.kind, ParamKind::Buffer { shape, access, .. }
                    if shape != Shape::Each && access != Access::Read)
            });
            let shadow = match region.layout.smallest_scalar(false) {
                Some(scalar) if can_race => {
                    let shadow = Shadow::new(bytes.len(), scalar, buffer.is_none(), threads);
                    Some(shadow.ok_or_else(|| out_of_memory(run, index))?)
                }
                _ => None,
            };
            let unwritten = buffer.and_then(|buffer| buffer.unwritten);
            Ok(Watched { shadow, unwritten, bytes })
        });
        let regions = regions.collect::<Result<_, _>>()?;
        Ok(Self { regions, epoch: Cell::new(Epoch::FIRST), idle_passes: Cell::new(0) })
    }

    pub fn watches(&self, region: usize) -> bool {
        self.regions[region].shadow.is_some() || self.regions[region].unwritten.is_some()
    }

    pub fn enter_group(&self) {
        self.epoch.set(Epoch::FIRST);
    }

    pub fn pass_barrier(&self) {
        self.epoch.set(self.epoch.get().next().unwrap_or_else(|| {
            let shadows = self.regions.iter().filter_map(|region| region.shadow.as_ref());
            shadows.for_each(Shadow::age);
            Epoch::FIRST
        }));
    }

    /// `bytes` are those of one scalar, counted from the region's start.
    #[inline(always)]
    pub fn see(
        &self,
        group: &Workgroup,
        thread: usize,
        region: usize,
        bytes: Range<usize>,
        place: u16,
        touch: Touch,
    ) {
        let Watched { shadow, unwritten, bytes: whole } = &self.regions[region];
        if bytes.end > whole.end - whole.start {
            return;
        }
        if let Some(shadow) = shadow {
            let now = AccessMark::new(thread, self.epoch.get(), place);
            let verdict = match touch {
                Touch::Read => shadow.read(bytes.start, now, group),
                Touch::Write => shadow.write(bytes.start, now, group),
                Touch::AtomicStore | Touch::AtomicRead => Ok(()),
            };
            match verdict {
                Ok(()) => {}
                Err(Trouble::Race(earlier)) => {
                    report_race(group, thread, region, bytes.start, place, touch, earlier)
                }
                Err(Trouble::OutOfMemory) => group.abandon(out_of_memory(group.run, region)),
            }
        }
        if let Some(unwritten) = unwritten {
            let bits = whole.start + bytes.start..whole.start + bytes.end;
            if matches!(touch, Touch::Write | Touch::AtomicStore) {
                unwritten.set(bits, false);
            } else if unwritten.first_set(bits).is_some() {
                report_unwritten(group, thread, region, bytes.start, place);
            }
        }
    }

    /// Ends a pass of a loop. No other workgroup runs meanwhile, so one that waits must give up.
    pub fn end_pass(&self, group: &Workgroup, thread: usize, polls: &Polls) {
        let digest = polls.current.take();
        if digest == 0 {
            return;
        }
        let is_idle = polls.previous.replace(digest) == digest;
        self.idle_passes.set(if is_idle { self.idle_passes.get() + 1 } else { 0 });
        if self.idle_passes.get() == MOST_IDLE_PASSES {
            let message = format!(
                "it has polled this atomic {MOST_IDLE_PASSES} times with no change; a GPU need not \
                 run another thread while this one waits, so bound the loop"
            );
            group.blame(thread, FaultKind::Stall, polls.place.get(), message);
        }
    }
}

#[cold]
fn out_of_memory(run: &TwinRun, region: usize) -> Fault {
    run.invocation
        .out_of_memory(&format!("watching `{}`", run.invocation.kernel.regions[region].name))
}

#[cold]
fn report_race(
    group: &Workgroup,
    thread: usize,
    region: usize,
    offset: usize,
    place: u16,
    touch: Touch,
    earlier: AccessMark,
) {
    if group.abandoned.get() {
        return;
    }
    let invocation = group.run.invocation;
    let [here, there] = [place, earlier.place].map(|at| invocation.kernel.places[usize::from(at)]);
    let [this, other] = [thread, earlier.thread()].map(|at| invocation.thread_id(at));
    let does = if matches!(touch, Touch::Write) { "writes" } else { "reads" };
    let did = if earlier.wrote() { "writes" } else { "reads" };
    let why = if group.contains(earlier.thread()) {
        "with no barrier between them"
    } else {
        "from different workgroups, which can share data only in atomics"
    };
    let scalar = describe(group, region, offset);
    let message = format!(
        "data race on {scalar}: {other} {did} it at {there} and {this} {does} it at {here}, {why}"
    );
    group.blame(thread, FaultKind::Race, place, message);
}

#[cold]
fn report_unwritten(group: &Workgroup, thread: usize, region: usize, offset: usize, place: u16) {
    if !group.abandoned.get() {
        let scalar = describe(group, region, offset);
        let message = format!("it reads {scalar}, which is scratch that nothing wrote");
        group.blame(thread, FaultKind::Unwritten, place, message);
    }
}

/// Names the scalar at `offset` in a region, as in "`bodies[3].mass` (index 3 of `bodies`)".
fn describe(group: &Workgroup, region: usize, offset: usize) -> String {
    let kernel = group.run.invocation.kernel;
    let (name, layout) = (kernel.regions[region].name, kernel.regions[region].layout);
    let element = match (kernel.params.get(region).map(|param| param.kind), layout) {
        (Some(ParamKind::Buffer { shape: Shape::Slice | Shape::Each, .. }), _) => layout,
        (Some(ParamKind::Buffer { shape: Shape::Texture(ty), .. }), _) => {
            let texture = group.run.invocation.texture_layout(region, ty.format, ty.dimension);
            return format!("{} of `{name}`", texture.describe_texel(offset / layout.size()));
        }
        (_, Layout::Array { element, .. }) => element,
        _ => return format!("`{name}{}` (index 0 of `{name}`)", layout.path_to(offset)),
    };
    let (index, path) = (offset / element.size(), element.path_to(offset % element.size()));
    format!("`{name}[{index}]{path}` (index {index} of `{name}`)")
}

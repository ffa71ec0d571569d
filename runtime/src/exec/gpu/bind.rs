//! The buffers of a plan, and the making of bind groups over them.

use super::buffers::{Bound, BufferLease, Purpose};
use super::constants::{ConstantCell, Constants};
use super::pipelines::Pipeline;
use super::{Gpu, GpuStorage};
use crate::error::Problem;
use crate::exec::gpu::shader::report;
use crate::schedule::{Script, Use};
use foldhash::fast::RandomState;
use std::collections::{HashMap, hash_map};
use std::{ops::Range, sync::Arc};

/// What a plan holds on the device.
pub(super) struct Resources {
    pub gpu: Arc<Gpu>,
    /// One for each of the schedule's buffers.
    pub buffers: Vec<Arc<GpuStorage>>,
    pub constants: Constants,
    /// Cells of commands that were replaced.
    pub spare_cells: Vec<ConstantCell>,
    /// By node: a plan has set its values, and so may do that before each run.
    pub is_tuned: Vec<bool>,
    /// Made when a shader first asks for it.
    pub report: Option<BufferLease>,
    /// Whether any kernel prints, which sets the report's size.
    pub prints: bool,
    /// By their job and their size. Steps take turns with them.
    pub stand_ins: HashMap<(StandIn, u64), BufferLease>,
}

/// What a buffer that no slot owns is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum StandIn {
    /// Binding an empty slot. One buffer cannot be both kinds.
    Empty { writable: bool },
    /// The copy that the buffer parameter at this index has to itself.
    Private(usize),
    /// The read-only slots that share a binding.
    Bundle,
    /// The large locals of the threads of one call.
    Spill,
}

/// Turns steps into commands. It lives for one batch of them, within which bind groups are shared.
pub(super) struct Binder<'a> {
    pub resources: &'a mut Resources,
    pub script: &'a Script,
    /// The label of the step in hand.
    pub label: Option<String>,
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Bound>), wgpu::BindGroup, RandomState>,
}

/// What to bind at one index.
pub(super) enum Entry {
    Bound(Bound),
    Constants(Vec<u32>),
    /// The call's launch words, wherever they come to lie.
    Launch,
}

impl<'a> Binder<'a> {
    pub fn new(resources: &'a mut Resources, script: &'a Script) -> Self {
        Self { resources, script, label: None, groups: HashMap::default() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.resources.gpu
    }

    /// The buffer of a use that is not empty.
    pub fn buffer(&self, it: &Use) -> &wgpu::Buffer {
        self.resources.buffers[self.script.schedule.buffer(it).expect("a step's uses have buffers")]
            .buffer()
    }

    /// The smallest binding that holds `bytes` of a buffer, and where in it they start.
    pub fn around(&self, buffer: &wgpu::Buffer, bytes: Range<usize>) -> (Entry, usize) {
        let shift = bytes.start
            % self.gpu().capabilities.limits.min_storage_buffer_offset_alignment as usize;
        let (offset, size) =
            ((bytes.start - shift) as u64, (shift + bytes.len()).next_multiple_of(4) as u64);
        (Entry::Bound(Bound { buffer: buffer.clone(), offset, size }), shift)
    }

    pub fn report(&mut self) -> Result<Entry, Problem> {
        let Resources { gpu, report, prints, .. } = &mut *self.resources;
        let size = report::size(*prints);
        let buffer = match report {
            Some(buffer) => buffer,
            none => none.insert(gpu.lease(Purpose::Storage, size as usize)?),
        };
        Ok(Entry::start_of(buffer, size))
    }

    pub fn stand_in(&mut self, job: StandIn, size: u64) -> Result<wgpu::Buffer, Problem> {
        let Resources { gpu, stand_ins, .. } = &mut *self.resources;
        let buffer = match stand_ins.entry((job, size)) {
            hash_map::Entry::Occupied(found) => found.into_mut(),
            hash_map::Entry::Vacant(room) => {
                room.insert(gpu.lease(Purpose::Storage, size as usize)?)
            }
        };
        Ok(wgpu::Buffer::clone(buffer))
    }

    /// Gives the cells that it takes to `cells`.
    pub fn bind_group(
        &mut self,
        pipeline: &Pipeline,
        entries: Vec<Entry>,
        launch: Option<Bound>,
        cells: &mut Vec<ConstantCell>,
    ) -> Result<wgpu::BindGroup, Problem> {
        let bounds = entries.into_iter().map(|entry| match entry {
            Entry::Bound(bound) => Ok(bound),
            Entry::Launch => Ok(launch.clone().expect("the launch words are in a buffer")),
            Entry::Constants(words) => {
                let cell = self.cell(words.len())?;
                self.resources.constants.write(cell, &words);
                cells.push(cell);
                Ok(self.resources.constants.binding(cell))
            }
        });
        let key = (pipeline.layout.clone(), bounds.collect::<Result<_, Problem>>()?);
        let (device, label) = (&self.resources.gpu.device, self.label.as_deref());
        let bindings = self.groups.entry(key).or_insert_with_key(|(layout, bounds)| {
            let entries = (0..).zip(bounds).map(|(binding, Bound { buffer, offset, size })| {
                let bound = wgpu::BufferBinding {
                    buffer,
                    offset: *offset,
                    size: wgpu::BufferSize::new(*size),
                };
                wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(bound) }
            });
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label,
                layout,
                entries: &entries.collect::<Vec<_>>(),
            })
        });
        Ok(bindings.clone())
    }

    pub fn cell(&mut self, len: usize) -> Result<ConstantCell, Problem> {
        let Resources { gpu, constants, spare_cells, .. } = &mut *self.resources;
        match spare_cells.iter().rposition(|cell| cell.len == len) {
            Some(spare) => Ok(spare_cells.swap_remove(spare)),
            None => constants.allocate(gpu, len),
        }
    }
}

impl Entry {
    pub fn start_of(buffer: &wgpu::Buffer, size: u64) -> Self {
        Self::Bound(Bound { buffer: buffer.clone(), offset: 0, size })
    }
}

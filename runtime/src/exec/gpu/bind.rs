//! The buffers of a plan, and the making of bind groups over them.

use super::buffers::{Bound, BufferLease, Purpose};
use super::constants::{ConstantCell, Constants};
use super::pipelines::Pipeline;
use super::texture::{GpuTexture, ViewRecipe};
use super::{Gpu, GpuStorage};
use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::exec::gpu::shader::report;
use crate::schedule::{Script, Use};
use foldhash::fast::RandomState;
use kernelgraph_abi::texture::Edge;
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
    /// The same for textures, by their places among the slots of a kernel.
    pub texture_stand_ins: HashMap<(usize, TextureLayout), GpuTexture>,
}

/// What a buffer that no slot owns is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum StandIn {
    /// Binding an empty slot. One buffer cannot be both kinds.
    Empty { writable: bool },
    /// The copy that the buffer parameter at this index has to itself.
    Private(usize),
    /// The binding at this index, which would overlap another.
    Apart(usize),
    /// The read-only slots that share a binding.
    Bundle,
    /// The large locals of the threads of one call.
    Spill,
    /// The padded rows that come out of a texture.
    RowsOut,
    /// Those that go into one.
    RowsIn,
}

/// Turns steps into commands. It lives for one batch of them, within which bind groups are shared.
pub(super) struct Binder<'a> {
    pub resources: &'a mut Resources,
    pub script: &'a Script,
    /// The label of the step in hand.
    pub label: Option<String>,
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Resource>), wgpu::BindGroup, RandomState>,
}

/// What to bind at one index.
pub(super) enum Entry {
    Bound(Bound),
    Constants(Vec<u32>),
    /// The call's launch words, wherever they come to lie.
    Launch,
    Texture(ViewRecipe),
    /// A linear one.
    Sampler(Edge),
}

/// An entry that has its place.
#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer(Bound),
    Texture(ViewRecipe),
    Sampler(Edge),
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
        let resources = entries.into_iter().map(|entry| {
            Ok(Resource::Buffer(match entry {
                Entry::Bound(bound) => bound,
                Entry::Launch => launch.clone().expect("the launch words are in a buffer"),
                Entry::Constants(words) => {
                    let cell = self.cell(words.len())?;
                    self.resources.constants.write(cell, &words);
                    cells.push(cell);
                    self.resources.constants.binding(cell)
                }
                Entry::Texture(view) => return Ok(Resource::Texture(view)),
                Entry::Sampler(edge) => return Ok(Resource::Sampler(edge)),
            }))
        });
        let key = (pipeline.layout.clone(), resources.collect::<Result<_, Problem>>()?);
        let (gpu, label) = (&self.resources.gpu, self.label.as_deref());
        let bindings = self.groups.entry(key).or_insert_with_key(|(layout, resources)| {
            let views = resources.iter().filter_map(|it| match it {
                Resource::Texture(view) => Some(view.create()),
                _ => None,
            });
            let views: Vec<_> = views.collect();
            let mut views = views.iter();
            let entries = (0..).zip(resources).map(|(binding, resource)| {
                let resource = match *resource {
                    Resource::Buffer(Bound { ref buffer, offset, size }) => {
                        let size = wgpu::BufferSize::new(size);
                        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
                    }
                    Resource::Texture(_) => {
                        wgpu::BindingResource::TextureView(views.next().expect("each has a view"))
                    }
                    Resource::Sampler(edge) => {
                        wgpu::BindingResource::Sampler(gpu.linear_sampler(edge))
                    }
                };
                wgpu::BindGroupEntry { binding, resource }
            });
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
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

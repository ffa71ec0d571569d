//! Works out one dispatch: its variant, its bindings and its launch words.

use super::grid::{Tiling, product};
use super::slots::{self, Slot};
use super::variant::{KernelRef, ParamVariant, StageVariant};
use super::{ParamCode, Target, Variant};
use crate::abi::{Extent, KernelInfo, ParamKind, Shape};
use kernelgraph_abi::launch::{ARRAY_ALIGNMENT_WORDS, GRID_WORDS, MAX_STAGES};

/// One node of a dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    pub kernel: &'static KernelInfo,
    /// Its place in the recording, by which faults are ranked and printed lines are told apart.
    pub node: u32,
    /// One for each of the kernel's parameters.
    pub arguments: &'a [Argument<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    Value(&'a [u32]),
    Spec(u32),
    Buffer(View),
}

/// Where a slot lies.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The caller's number for the `wgpu::Buffer`.
    pub buffer: usize,
    /// In bytes, a multiple of 4.
    pub buffer_size: u64,
    /// In bytes.
    pub offset: u64,
    /// In elements.
    pub len: u64,
    /// Nothing after this dispatch reads what an `#[each]` parameter writes here.
    pub discard: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Threads {
    /// At most `u32::MAX` in all, and no more than any `#[each]` slot has elements.
    Exactly([u32; 3]),
    /// As the [`indirect`](super::indirect) shader works out.
    Indirect,
}

/// What to bind at one index of the bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// A uniform buffer that holds [`Chunk::words`].
    Launch,
    /// What the [`indirect`](super::indirect) shader wrote, as a uniform buffer.
    Grid,
    /// The whole [`report`](super::report) buffer.
    Report,
    /// A range of bytes of the buffer that [`View::buffer`] names.
    Slot { buffer: usize, offset: u64, size: u64 },
    /// A stand-in of at least `size` bytes for an empty slot. One buffer cannot be both kinds.
    Empty { writable: bool, size: u64 },
}

/// One call of `dispatch_workgroups`.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub bindings: Vec<Binding>,
    pub words: Vec<u32>,
    /// All zero for an indirect grid.
    pub workgroups: [u32; 3],
}

/// Why a device cannot run a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    /// A slot is too large to bind, and the work cannot be split.
    Binding { stage: usize, param: usize, bytes: u64, limit: u64 },
    /// A slot of cooperative matrices does not start at a multiple of `alignment` bytes.
    Misaligned { stage: usize, param: usize, offset: u64, alignment: u64 },
    /// The values do not fit a uniform buffer.
    Values { bytes: u64, limit: u64 },
}

/// All that it takes to run one kernel, or a fused chain of maps.
#[derive(Clone, Debug)]
pub struct Launch {
    pub variant: Variant,
    /// More than one only if an `#[each]` slot is too large to bind whole.
    pub chunks: Vec<Chunk>,
    pub(super) tiling: Tiling,
}

impl Launch {
    /// There are 1 to [`MAX_STAGES`] stages; if several, all are fusible. No side of the
    /// workgroup is zero.
    pub fn new(target: &Target, stages: &[Stage], threads: Threads) -> Result<Self, Unfit> {
        assert!(stages.len() <= MAX_STAGES, "a chain of {} maps", stages.len());
        let mut slots = slots::gather(stages);
        let batched = slots::choose_forms(target, stages, &mut slots)?;
        let mut launch = Self {
            variant: variant(target, stages, &slots, batched, threads),
            chunks: Vec::with_capacity(1),
            tiling: tiling(&stages[0], batched),
        };
        let words = launch.pack(target, stages, &slots)?;
        launch.split(target, &slots, threads, words)?;
        if let (Threads::Exactly(threads), [only]) = (threads, &launch.chunks[..]) {
            let covered = only.workgroups[0].checked_mul(launch.tiling.per_group[0]);
            launch.variant.exact = batched && covered == Some(product(threads));
        }
        Ok(launch)
    }

    /// The launch words, with the grid's left zero.
    fn pack(
        &mut self,
        target: &Target,
        stages: &[Stage],
        slots: &[Slot],
    ) -> Result<Vec<u32>, Unfit> {
        let mut words = vec![0; GRID_WORDS];
        let (mut slots, mut has_arrays) = (slots.iter(), false);
        let reports = self.variant.reports();
        for stage in stages {
            words.extend(reports.then_some(stage.node));
            for (param, argument) in stage.arguments.iter().enumerate() {
                match argument {
                    Argument::Value(value) => {
                        let code = stage.kernel.gpu.params[param];
                        let is_array = matches!(code, ParamCode::Value { is_array: true, .. });
                        let alignment = if is_array { ARRAY_ALIGNMENT_WORDS } else { 1 };
                        words.resize(words.len().next_multiple_of(alignment), 0);
                        words.extend_from_slice(value);
                        words.resize(words.len().next_multiple_of(alignment), 0);
                        has_arrays |= is_array;
                    }
                    Argument::Spec(_) => {}
                    Argument::Buffer(view) => {
                        let slot = slots.next().expect("one slot for each buffer argument");
                        // Only a slice of empty elements can be this long and still be bound.
                        let len = u32::try_from(view.len).unwrap_or(u32::MAX);
                        words.extend((slot.shape == Shape::Slice).then_some(len));
                        words.extend(slot.form.shifted.then(|| slot.shift(target) as u32));
                    }
                }
            }
        }
        words.resize(words.len().next_multiple_of(4), 0);
        let bytes = size_of_val(&words[..]) as u64;
        if !has_arrays && bytes <= target.immediate_bytes {
            self.variant.immediate_size = bytes as u32;
        } else if bytes > target.uniform_bytes {
            return Err(Unfit::Values { bytes, limit: target.uniform_bytes });
        }
        Ok(words)
    }

    /// Makes as few chunks as the binding limit allows.
    fn split(
        &mut self,
        target: &Target,
        slots: &[Slot],
        threads: Threads,
        mut words: Vec<u32>,
    ) -> Result<(), Unfit> {
        let Threads::Exactly(threads) = threads else {
            return self.push_chunk(target, slots, 0..u64::MAX, words);
        };
        let groups = self.tiling.groups(threads);
        let per_group = u64::from(self.tiling.per_group[0]);
        let is_line = self.tiling.shape(threads)[1..] == [1, 1];
        let most = slots::groups_per_chunk(target, slots, per_group).filter(|_| is_line);
        let Some(most) = most.filter(|&most| most < groups[0]) else {
            words[..GRID_WORDS].copy_from_slice(&self.tiling.words(threads, groups, 0));
            return self.push_chunk(target, slots, 0..u64::MAX, words);
        };
        for first in (0..groups[0]).step_by(most as usize) {
            let count = most.min(groups[0] - first);
            words[..GRID_WORDS].copy_from_slice(&self.tiling.words(threads, [count, 1, 1], first));
            let elements = u64::from(first) * per_group..u64::from(first + count) * per_group;
            self.push_chunk(target, slots, elements, words.clone())?;
        }
        Ok(())
    }

    /// `elements` limits the `#[each]` slots.
    fn push_chunk(
        &mut self,
        target: &Target,
        slots: &[Slot],
        elements: std::ops::Range<u64>,
        words: Vec<u32>,
    ) -> Result<(), Unfit> {
        let mut bindings = Vec::with_capacity(slots.len() + 2);
        bindings.extend((self.variant.immediate_size == 0).then_some(Binding::Launch));
        bindings.extend(self.variant.indirect.then_some(Binding::Grid));
        bindings.extend(self.variant.reports().then_some(Binding::Report));
        for slot in slots.iter().filter(|slot| slot.form.bound) {
            bindings.push(slot.binding(target, elements.clone())?);
        }
        self.chunks.push(Chunk { bindings, workgroups: [words[0], words[1], words[2]], words });
        Ok(())
    }
}

fn variant(
    target: &Target,
    stages: &[Stage],
    slots: &[Slot],
    batched: bool,
    threads: Threads,
) -> Variant {
    let mut forms = slots.iter().map(|slot| slot.form);
    let mut stage_variant = |stage: &Stage| {
        let params = stage.arguments.iter().zip(stage.kernel.gpu.params).map(|(argument, code)| {
            match *argument {
                Argument::Value(&[word])
                    if let ParamCode::Value { round: round @ 1.., .. } = *code =>
                {
                    ParamVariant {
                        round: Some(word.is_multiple_of(round)),
                        ..ParamVariant::default()
                    }
                }
                Argument::Value(_) => ParamVariant::default(),
                Argument::Spec(spec) => ParamVariant { spec, ..ParamVariant::default() },
                Argument::Buffer(_) => forms.next().expect("one slot for each buffer argument"),
            }
        });
        StageVariant { kernel: KernelRef(stage.kernel), params: params.collect() }
    };
    Variant {
        stages: stages.iter().map(&mut stage_variant).collect(),
        immediate_size: 0,
        indirect: matches!(threads, Threads::Indirect),
        batched,
        exact: false,
        watch: target.cuts_loops && stages.iter().any(|stage| !stage.kernel.gpu.loops.is_empty()),
        float_atomics: target.float_atomics,
        fuses: target.fuses,
        scalar_cells: target.scalar_cells,
        atomics_overlap: slots::atomics_overlap(slots),
        int64: target.int64,
    }
}

/// A fused chain runs in the workgroups of its first stage.
fn tiling(stage: &Stage, batched: bool) -> Tiling {
    let KernelInfo { workgroup, gpu, params, .. } = stage.kernel;
    let sides = workgroup.map(|extent| match extent {
        Extent::Fixed(side) => side,
        Extent::Spec(param) => match (params[param].kind, stage.arguments[param]) {
            (ParamKind::Spec(_), Argument::Spec(side)) => side,
            _ => unreachable!("a workgroup is sized by a `#[spec]` parameter"),
        },
    });
    let lanes = if batched { gpu.lanes } else { 1 };
    let per_group = if gpu.linear { [product(sides).saturating_mul(lanes), 1, 1] } else { sides };
    Tiling { per_group, linear: gpu.linear }
}

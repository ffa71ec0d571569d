//! Works out one dispatch: its variant, its bindings and its launch words.

use super::grid::{GroupTiling, product};
use super::slots::{self, BoundSlot};
use super::spill::{self, SpillNeed};
use super::stage::{BindingSource, Place, Stage, StageArgument, ThreadCount, Unfit};
use super::variant::{KernelRef, ParamVariant, StageVariant};
use super::windows::{Window, Windows};
use super::{ParamCode, ShaderTarget, Variant};
use super::{bundle, premises, texture_params};
use crate::info::{Extent, KernelInfo, ParamKind, Shape};
use kernelgraph_abi::launch::{ARRAY_ALIGNMENT_WORDS, GRID_WORDS, MAX_STAGES, TURNS};

/// So many workgroups still fill the largest GPU many times over when they take turns.
const MANY_GROUPS: u32 = 1 << 15;

/// One call of `dispatch_workgroups`.
#[derive(Clone, Debug)]
pub struct LaunchChunk {
    pub bindings: Vec<BindingSource>,
    /// The first three count its workgroups. Those of a grid that varies are all zero.
    pub words: Vec<u32>,
}

/// All that it takes to run one kernel, or several that are fused.
#[derive(Clone, Debug)]
pub struct Launch {
    pub variant: Variant,
    /// More than one only if an `#[each]` slot, or the threads' locals, are too large to bind whole.
    pub chunks: Vec<LaunchChunk>,
    /// The buffer parameters, by index, to copy into the bundle first, and the byte for each.
    pub bundled: Vec<(usize, u64)>,
    /// Zero if there is no bundle.
    pub bundle_size: u64,
    /// The threads that its chunks have room for.
    pub most_threads: u32,
    /// For each stage and each of its parameters, the index of its first launch word.
    pub first_words: Vec<Vec<usize>>,
    /// For each hook, the index of the word that counts its elements.
    hook_len_words: Vec<(Place, usize)>,
    pub tiling: GroupTiling,
    /// The most elements that one workgroup may span, from its first thread's to its last's.
    pub most_reach: u32,
}

impl Launch {
    /// There are 1 to [`MAX_STAGES`] stages; if several, all but a host are fusible. No side of the
    /// workgroup is zero. Words that `may_change` after a run is encoded are never immediates.
    pub fn new(target: &ShaderTarget, stages: &[Stage], may_change: bool) -> Result<Self, Unfit> {
        assert!(stages.len() <= MAX_STAGES, "a chain of {} maps", stages.len());
        let lead =
            stages.iter().find(|it| it.place == Place::Entry).expect("one has the entry point");
        let (kernel, workgroup, threads) = (lead.kernel, workgroup(lead), lead.threads);
        let (group_threads, subgroup) = (product(workgroup), target.matrix_subgroup);
        if !kernel.gpu.matrices.is_empty() && !group_threads.is_multiple_of(subgroup) {
            return Err(Unfit::PartialSubgroup { threads: group_threads, subgroup });
        }
        let mut slots = slots::gather(stages);
        let bundle_size = bundle::gather(target, stages, &mut slots)?;
        let bundled = slots.iter().enumerate().filter(|(_, slot)| slot.bytes() > 0);
        let bundled = bundled.filter_map(|(at, slot)| Some((at, slot.in_bundle?))).collect();
        let windows_with = |spills| Windows::new(target, lead, &slots, workgroup, spills);
        let windows = match spill::need(target, kernel, threads) {
            SpillNeed::None => windows_with(false)?,
            SpillNeed::Preferred => windows_with(true).or_else(|_| windows_with(false))?,
            SpillNeed::Required => windows_with(true)?,
        };
        let mut batched_places = Vec::new();
        for same_place in stages.chunk_by(|a, b| a.place == b.place) {
            let place = same_place[0].place;
            let batched =
                slots::choose_forms(target, stages, (&mut slots, place), windows.are_aligned)?;
            batched_places.extend(batched.then_some(place));
        }
        let batched = batched_places.contains(&Place::Entry);
        let lanes = if batched { kernel.gpu.lanes } else { 1 };
        let line = [group_threads.saturating_mul(lanes), 1, 1];
        let is_limited = windows.are_needed() && kernel.whole_workgroups;
        let mut launch = Self {
            variant: variant(target, stages, &slots, (workgroup, &batched_places)),
            first_words: Vec::new(),
            hook_len_words: Vec::new(),
            chunks: Vec::with_capacity(1),
            bundled,
            bundle_size,
            most_threads: windows.total as u32,
            tiling: GroupTiling {
                per_group: if kernel.gpu.linear { line } else { workgroup },
                linear: kernel.gpu.linear,
            },
            most_reach: if is_limited { windows.reach as u32 } else { u32::MAX },
        };
        launch.variant.windowed = windows.are_needed();
        launch.variant.spilled = windows.spill_size.is_some();
        for window in windows.all() {
            if let Some(grid) = launch.grid_words(&windows, &window, threads) {
                let words = launch.words(target, stages, &slots, (grid, &window));
                launch.place_words(target, stages, &words, may_change)?;
                let mut bindings = launch.bindings(target, stages, &slots, &window)?;
                bindings.extend(windows.spill_size.map(|size| BindingSource::Spill { size }));
                launch.chunks.push(LaunchChunk { bindings, words });
            }
        }
        if let (Some(most), false) = (threads.most(), windows.are_needed()) {
            let is_fixed = matches!(threads, ThreadCount::Exactly(_));
            launch.variant.unfolded = launch.tiling.needs_no_folding(most) && !is_long(kernel);
            // A kernel of whole workgroups makes no test, and need not be compiled twice for that.
            launch.variant.full =
                is_fixed && !kernel.whole_workgroups && launch.tiling.is_full(most);
            let groups @ [across, ..] = launch.tiling.groups(most);
            launch.variant.takes_turns = is_fixed
                && across >= 4 * TURNS
                && product(groups) >= MANY_GROUPS
                && stages.iter().all(|stage| stage.kernel.gpu.is_brief);
        }
        Ok(launch)
    }

    pub fn hook_len_word(&self, place: Place) -> Option<usize> {
        self.hook_len_words.iter().find(|(hook, _)| *hook == place).map(|&(_, word)| word)
    }

    /// `None` if no workgroup runs in the window.
    fn grid_words(
        &self,
        windows: &Windows,
        window: &Window,
        threads: ThreadCount,
    ) -> Option<[u32; GRID_WORDS]> {
        // A grid that varies is written later, and all of it is dispatched for each window.
        let ThreadCount::Exactly(threads) = threads else { return Some([0; GRID_WORDS]) };
        if !windows.are_needed() {
            return Some(self.tiling.words(threads, self.tiling.groups(threads), 0));
        }
        let groups = windows.groups_of(window, self.tiling, threads);
        let line = [groups.len() as u32, 1, 1];
        (!groups.is_empty()).then(|| self.tiling.words(threads, line, groups.start))
    }

    /// The launch words of one call.
    fn words(
        &mut self,
        target: &ShaderTarget,
        stages: &[Stage],
        slots: &[BoundSlot],
        (grid, window): ([u32; GRID_WORDS], &Window),
    ) -> Vec<u32> {
        let mut words = grid.to_vec();
        if self.variant.windowed {
            let threads = &window.threads;
            words.extend([threads.start as u32, (threads.end - threads.start) as u32]);
        }
        let (mut slots, reports) = (slots.iter(), self.variant.reports());
        self.first_words.clear();
        for stage in stages {
            words.extend(reports.then_some(stage.node));
            let first_words = self.first_words.push_mut(Vec::with_capacity(stage.arguments.len()));
            for (argument, code) in stage.arguments.iter().zip(stage.kernel.gpu.params) {
                let alignment = if is_array(code) { ARRAY_ALIGNMENT_WORDS } else { 1 };
                words.resize(words.len().next_multiple_of(alignment), 0);
                first_words.push(words.len());
                match argument {
                    StageArgument::Value { words: value, .. } => {
                        words.extend_from_slice(value);
                        words.resize(words.len().next_multiple_of(alignment), 0);
                    }
                    StageArgument::Spec(_) | StageArgument::Texture => {}
                    StageArgument::Buffer(extent) => {
                        let slot = slots.next().expect("one slot for each buffer argument");
                        // Only a slice of empty elements can be this long and still be bound.
                        let len = u32::try_from(extent.len).unwrap_or(u32::MAX);
                        words.extend((slot.shape == Shape::Slice).then_some(len));
                        let hook = extent.hook.filter(|_| stage.place == Place::Entry);
                        if let Some(map) = stages.iter().find(|map| Some(map.place) == hook) {
                            self.hook_len_words.push((map.place, words.len()));
                            words.push(map.threads.most().map_or(0, product));
                        }
                        let shift = slot.shift(target, window.elements.start);
                        words.extend(slot.form.shifted.then_some(shift as u32));
                    }
                }
            }
        }
        words.resize(words.len().next_multiple_of(4), 0);
        words
    }

    /// Settles whether they are immediates.
    fn place_words(
        &mut self,
        target: &ShaderTarget,
        stages: &[Stage],
        words: &[u32],
        may_change: bool,
    ) -> Result<(), Unfit> {
        let has_arrays = stages.iter().flat_map(|stage| stage.kernel.gpu.params).any(is_array);
        let bytes = size_of_val(words) as u64;
        if !has_arrays && !may_change && bytes <= target.immediate_bytes {
            self.variant.immediate_size = bytes as u32;
        } else if bytes > target.uniform_bytes {
            return Err(Unfit::Values { bytes, limit: target.uniform_bytes });
        }
        Ok(())
    }

    /// In the order of [`Variant::layout`].
    fn bindings(
        &self,
        target: &ShaderTarget,
        stages: &[Stage],
        slots: &[BoundSlot],
        window: &Window,
    ) -> Result<Vec<BindingSource>, Unfit> {
        let mut bindings = Vec::with_capacity(slots.len() + 2);
        bindings.extend((self.variant.immediate_size == 0).then_some(BindingSource::Launch));
        bindings.extend(self.variant.reports().then_some(BindingSource::Report));
        for (index, stage) in stages.iter().enumerate() {
            for slot in slots.iter().filter(|slot| slot.stage == index && slot.form.bound) {
                bindings.push(slot.binding(target, window.elements.clone())?);
            }
            let size = self.bundle_size;
            bindings.extend((size > 0).then_some(BindingSource::Bundle { size }));
            let tables = stage.kernel.gpu.tables;
            bindings.extend((!tables.is_empty()).then_some(BindingSource::Tables(tables)));
            for param in texture_params(stage.kernel) {
                let (slot, bound) = (param.slot, param.bound(target.dialect.filters_floats));
                bindings.extend(bound.map(|binding| BindingSource::Texture { slot, binding }));
            }
        }
        Ok(bindings)
    }
}

/// A long kernel gains nothing from a shorter start, and a driver then allots its registers anew,
/// which can cost a tuned loop 5%. `algo`'s kernels that take maps are tuned with the short start.
fn is_long(kernel: &KernelInfo) -> bool {
    let takes_maps = |code: &ParamCode| matches!(code, ParamCode::Buffer { can_hook: true, .. });
    kernel.gpu.statements > 1000 && !kernel.gpu.params.iter().any(takes_maps)
}

fn is_array(code: &ParamCode) -> bool {
    matches!(code, ParamCode::Value { is_array: true, .. })
}

fn variant(
    target: &ShaderTarget,
    stages: &[Stage],
    slots: &[BoundSlot],
    (workgroup, batched_places): ([u32; 3], &[Place]),
) -> Variant {
    let mut forms = slots.iter().map(|slot| slot.form);
    let mut stage_variant = |stage: &Stage| {
        let params = stage.arguments.iter().zip(stage.kernel.gpu.params).map(|(argument, code)| {
            match *argument {
                StageArgument::Value { words: &[word], varies }
                    if let ParamCode::Value { round: round @ 1.., .. } = *code =>
                {
                    ParamVariant {
                        round: Some(word.is_multiple_of(round) && !varies),
                        ..ParamVariant::default()
                    }
                }
                StageArgument::Value { .. } | StageArgument::Texture => ParamVariant::default(),
                StageArgument::Spec(spec) => ParamVariant { spec, ..ParamVariant::default() },
                StageArgument::Buffer(_) => {
                    forms.next().expect("one slot for each buffer argument")
                }
            }
        });
        StageVariant {
            kernel: KernelRef(stage.kernel),
            params: params.collect(),
            premises: premises::settle(stage, workgroup),
            place: stage.place,
            batched: batched_places.contains(&stage.place),
        }
    };
    Variant {
        stages: stages.iter().map(&mut stage_variant).collect(),
        immediate_size: 0,
        unfolded: false,
        full: false,
        takes_turns: false,
        windowed: false,
        spilled: false,
        watch: target.cuts_loops
            && stages.iter().any(|it| it.kernel.gpu.has_loops(target.dialect.float_atomics)),
        atomics_overlap: slots::atomics_overlap(slots),
        dialect: target.dialect,
    }
}

fn workgroup(stage: &Stage) -> [u32; 3] {
    stage.kernel.workgroup.map(|extent| match extent {
        Extent::Fixed(side) => side,
        Extent::Spec(param) => match (stage.kernel.params[param].kind, stage.arguments[param]) {
            (ParamKind::Spec(_), StageArgument::Spec(side)) => side,
            _ => unreachable!("a workgroup is sized by a `#[spec]` parameter"),
        },
    })
}

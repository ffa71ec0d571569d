//! One way to assemble a kernel, or a chain of them: everything that a pipeline depends on.

use super::hooks::{HookShape, Statements};
use super::target::Dialect;
use super::{ParamCode, Place, Section, texture_params};
use crate::info::{KernelInfo, ParamKind, SpecType};
use kernelgraph_abi::launch::TURNS;
use kernelgraph_abi::markup::{Answers, Blank, Choice, STAGE_SUFFIX, expand};
use std::fmt::Write;
use std::hash::{Hash, Hasher};

/// Equal variants can share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(super) stages: Vec<StageVariant>,
    /// Zero if the launch words come in a uniform buffer.
    pub(super) immediate_size: u32,
    pub(super) windowed: bool,
    /// Its workgroups are dispatched in the shape of the grid, and all in one call.
    pub(super) unfolded: bool,
    /// None of its threads lies past the grid.
    pub(super) full: bool,
    /// Each workgroup of its dispatch runs several of the grid's.
    pub(super) takes_turns: bool,
    /// The large locals of its one stage lie in a buffer.
    pub(super) spilled: bool,
    pub(super) watch: bool,
    pub(super) atomics_overlap: bool,
    pub(super) dialect: Dialect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct StageVariant {
    pub kernel: KernelRef,
    pub params: Vec<ParamVariant>,
    /// One bit for each of the kernel's premises, set if it holds.
    pub premises: u64,
    pub place: Place,
    pub batched: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ParamVariant {
    pub spec: u32,
    /// Whether the value is round, if the kernel has a body for that.
    pub round: Option<bool>,
    /// It has a binding of its own.
    pub bound: bool,
    /// It lies in the bundle instead.
    pub bundled: bool,
    /// It is optional and empty, and is nowhere.
    pub absent: bool,
    pub writable: bool,
    /// The slot starts somewhere inside the binding.
    pub shifted: bool,
    /// The binding is an array of scalars, not of vectors.
    pub split: bool,
    /// The stage and parameter that declare the variable which holds this one's elements.
    pub owner: Option<(usize, usize)>,
    pub loaded: bool,
    pub stored: bool,
    /// The hook that stands for its slot.
    pub hook: Option<Place>,
    /// How it stores parts of words, if it does.
    pub narrow_stores: Option<NarrowStores>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NarrowStores {
    /// Into an array of 16-bit integers.
    Shorts,
    /// As whole words where a subgroup's lanes make those up, and otherwise by atomics.
    Joined,
    Atomic,
}

/// A kernel, compared by address.
#[derive(Clone, Copy)]
pub(super) struct KernelRef(pub &'static KernelInfo);

impl PartialEq for KernelRef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for KernelRef {}

impl Hash for KernelRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl std::fmt::Debug for KernelRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.name)
    }
}

impl Variant {
    /// The whole module. Its one entry point is `main`.
    pub fn source(&self) -> String {
        self.assemble(false)
    }

    /// The same, for a driver that will be told not to regroup floats.
    #[cfg(not(target_family = "wasm"))]
    pub fn precise_source(&self) -> String {
        self.assemble(true)
    }

    /// Whether those two differ.
    #[cfg(not(target_family = "wasm"))]
    pub fn has_fences(&self) -> bool {
        let mut sections = self.stages.iter().flat_map(|stage| stage.kernel.0.gpu.sections);
        let markup = Choice::Precise.open();
        sections.any(|section| section.text().contains(&markup))
    }

    /// How many of the grid's workgroups along x each of the dispatch runs.
    pub fn turns(&self) -> u32 {
        if self.takes_turns { TURNS } else { 1 }
    }

    fn assemble(&self, is_precise: bool) -> String {
        let mut out = String::new();
        let mut answers = StageAnswers { variant: self, is_precise, stage: 0, bindings: 0 };
        let lead = self.stages_in(Place::Entry).next().expect("some stage has the entry point");
        for (at, section) in self.sections().iter().enumerate() {
            let stages: Vec<_> = match section {
                Section::Once(_) => vec![lead],
                Section::EachStage(_) => (0..self.stages.len()).collect(),
                Section::Statements(_) => self.stages_in(Place::Entry).collect(),
            };
            stages.into_iter().for_each(|stage| answers.write(stage, at, &mut out));
        }
        if let Some((shape, statements)) = self.hook(Place::LoadHook, &mut answers) {
            out += &shape.load_hook(&statements);
        }
        if let Some((shape, statements)) = self.hook(Place::StoreHook, &mut answers) {
            out += &shape.store_hook(&statements);
        }
        out
    }

    /// Every kernel has the same kinds of them.
    fn sections(&self) -> &'static [Section] {
        self.stages[0].kernel.0.gpu.sections
    }

    fn stages_in(&self, place: Place) -> impl Iterator<Item = usize> {
        (0..self.stages.len()).filter(move |&stage| self.stages[stage].place == place)
    }

    fn hook(&self, place: Place, answers: &mut StageAnswers) -> Option<(HookShape, Statements)> {
        let hooked_in = |stage: usize| {
            let param = self.stages[stage].params.iter().position(|it| it.hook == Some(place))?;
            Some((&self.stages[stage], param))
        };
        let (map, param) = self.stages_in(place).find_map(hooked_in)?;
        let (host, host_param) = self.stages_in(Place::Entry).find_map(hooked_in)?;
        let (ParamKind::Buffer { element_size, .. }, ParamCode::Buffer { unit, .. }) =
            (map.kernel.0.params[param].kind, host.kernel.0.gpu.params[host_param])
        else {
            unreachable!("only buffers are hooked")
        };
        let (owner, owner_param) = map.params[param].owner.expect("every stream has an owner");
        let (element_bytes, lanes) = (element_size as u64, self.stages[owner].kernel.0.gpu.lanes);
        let shape = HookShape {
            cell_bytes: unit,
            element_bytes,
            lanes: if map.batched { lanes.into() } else { 1 },
            stream: self.stream_name(owner, owner_param),
            stream_words: (element_bytes * u64::from(lanes)).div_ceil(4),
        };
        let sections = self.sections().iter().enumerate();
        let sections = sections.filter(|(_, section)| matches!(section, Section::Statements(_)));
        let mut texts = sections.map(|(at, _)| {
            let mut text = String::new();
            self.stages_in(place).for_each(|stage| answers.write(stage, at, &mut text));
            text
        });
        Some((shape, Statements { loads: texts.next()?, rest: texts.collect() }))
    }

    fn stream_name(&self, stage: usize, param: usize) -> String {
        let code = self.stages[stage].kernel.0.gpu.params[param];
        let ParamCode::Buffer { stream: Some(name), .. } = code else {
            unreachable!("only a stream owns a stream")
        };
        format!("{name}{}", suffix(stage))
    }

    /// For each buffer that has atomics only for its stores of bytes or halves, words that say so.
    pub fn atomic_stores(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for StageVariant { kernel: KernelRef(kernel), params, .. } in &self.stages {
            for ((param, code), form) in kernel.params.iter().zip(kernel.gpu.params).zip(params) {
                let exception = match form.narrow_stores {
                    Some(NarrowStores::Atomic) => "",
                    Some(NarrowStores::Joined) => ", unless neighbours fill a word",
                    Some(NarrowStores::Shorts) | None => continue,
                };
                remarks.extend(code.narrow_store().map(|store| {
                    let (name, file, line) = (param.name, store.file, store.line);
                    format!("stores into `{name}` by atomics at {file}:{line}{exception}")
                }));
            }
        }
        remarks
    }

    /// The value of each override.
    pub fn constants(&self) -> Vec<(String, f64)> {
        let mut constants = Vec::new();
        for (index, StageVariant { kernel: KernelRef(kernel), params, .. }) in
            self.stages.iter().enumerate()
        {
            for ((param, code), choice) in kernel.params.iter().zip(kernel.gpu.params).zip(params) {
                let ParamCode::Spec { name } = code else { continue };
                // An `f32` travels as its bits, since an override may not be infinite or NaN.
                let value = match param.kind {
                    ParamKind::Spec(SpecType::I32) => choice.spec.cast_signed().into(),
                    _ => choice.spec.into(),
                };
                constants.push((format!("{name}{}", suffix(index)), value));
            }
        }
        constants
    }

    /// The one bind group, in the order of a chunk's bindings.
    pub fn layout(&self) -> Vec<wgpu::BindGroupLayoutEntry> {
        numbered(self.bindings().map(|(ty, _)| ty))
    }

    /// The numbers of the bindings that have atomics only for their stores of bytes or halves.
    #[cfg(not(target_family = "wasm"))]
    pub fn byte_bindings(&self) -> Vec<u32> {
        let has_atomics =
            |stores| matches!(stores, Some(NarrowStores::Atomic | NarrowStores::Joined));
        (0..).zip(self.bindings()).filter(|(_, it)| has_atomics(it.1)).map(|it| it.0).collect()
    }

    fn bindings(&self) -> impl Iterator<Item = (wgpu::BindingType, Option<NarrowStores>)> {
        use wgpu::BufferBindingType::{Storage, Uniform};
        let own = |ty| (buffer(ty), None);
        let fixed = [
            (self.immediate_size == 0).then_some(Uniform),
            self.reports().then_some(Storage { read_only: false }),
        ];
        let stages = self.stages.iter().flat_map(move |StageVariant { kernel, params, .. }| {
            let slots = params.iter().filter(|p| p.bound);
            let slots =
                slots.map(|p| (buffer(Storage { read_only: !p.writable }), p.narrow_stores));
            let extras = [params.iter().any(|p| p.bundled), !kernel.0.gpu.tables.is_empty()];
            let extras =
                extras.into_iter().filter_map(|is| is.then_some(Storage { read_only: true }));
            let textures = texture_params(kernel.0)
                .flat_map(|it| it.binding_types(self.dialect.filters_floats));
            slots.chain(extras.map(own)).chain(textures.map(|ty| (ty, None)))
        });
        let spill = self.spilled.then_some(Storage { read_only: false });
        fixed.into_iter().flatten().map(own).chain(stages).chain(spill.map(own))
    }

    /// The bytes of immediates, or zero if the launch words go in a uniform buffer.
    pub fn immediate_size(&self) -> u32 {
        self.immediate_size
    }

    /// Whether it binds the report buffer.
    pub fn reports(&self) -> bool {
        self.watch || self.prints() || self.stages.iter().any(|stage| stage.kernel.0.gpu.checks)
    }

    /// Whether the report buffer needs room for printed lines.
    pub fn prints(&self) -> bool {
        self.stages.iter().any(|stage| stage.kernel.0.gpu.prints)
    }
}

/// Numbers buffers of these types from zero.
pub fn layout(
    types: impl IntoIterator<Item = wgpu::BufferBindingType>,
) -> Vec<wgpu::BindGroupLayoutEntry> {
    numbered(types.into_iter().map(buffer))
}

fn buffer(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

fn numbered(types: impl Iterator<Item = wgpu::BindingType>) -> Vec<wgpu::BindGroupLayoutEntry> {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    (0..).zip(types).map(entry).collect()
}

/// The writer's namer keeps users' names clear of this.
fn suffix(stage: usize) -> String {
    if stage == 0 { String::new() } else { format!("{STAGE_SUFFIX}{stage}") }
}

struct StageAnswers<'a> {
    variant: &'a Variant,
    is_precise: bool,
    stage: usize,
    bindings: usize,
}

impl StageAnswers<'_> {
    /// Appends one section of one stage.
    fn write(&mut self, stage: usize, section: usize, out: &mut String) {
        self.stage = stage;
        expand(self.variant.stages[stage].kernel.0.gpu.sections[section].text(), self, out);
    }
}

impl Answers for StageAnswers<'_> {
    fn choose(&self, choice: Choice) -> bool {
        let variant = self.variant;
        let params = &variant.stages[self.stage].params;
        let is_joined = |param: &ParamVariant| param.narrow_stores == Some(NarrowStores::Joined);
        match choice {
            Choice::Browser => cfg!(target_family = "wasm"),
            Choice::Immediates => variant.immediate_size > 0,
            Choice::Windowed => variant.windowed,
            Choice::Reports => variant.reports(),
            Choice::Spilled => variant.spilled,
            Choice::DoubtsWritable => cfg!(target_family = "wasm"),
            Choice::Watch => variant.watch,
            Choice::Batched => variant.stages[self.stage].batched,
            Choice::Unfolded => variant.unfolded,
            Choice::Full => variant.full,
            Choice::TakesTurns => variant.takes_turns,
            Choice::Precise => self.is_precise,
            Choice::FloatAtomics => variant.dialect.float_atomics,
            Choice::FiltersFloats => variant.dialect.filters_floats,
            Choice::Fuses => variant.dialect.fuses,
            Choice::RoundsHalves => variant.dialect.rounds_halves,
            Choice::ScalarCells => variant.dialect.scalar_cells,
            Choice::AtomicsOverlap => variant.atomics_overlap,
            Choice::Int64 => variant.dialect.int64,
            Choice::Subgroups => variant.dialect.subgroups,
            Choice::Joins => params.iter().any(is_joined),
            Choice::Joined(field) => is_joined(&params[field]),
            Choice::Shorts(field) => params[field].narrow_stores == Some(NarrowStores::Shorts),
            Choice::Bundles => params.iter().any(|param| param.bundled),
            Choice::Absent(field) => params[field].absent,
            Choice::Hooked(field) => params[field].hook.is_some(),
            Choice::Bundled(field) => params[field].bundled,
            Choice::Holds(number) => variant.stages[self.stage].premises >> number & 1 == 1,
            Choice::Round(field) => params[field].round == Some(true),
            Choice::Bound(field) => params[field].bound,
            Choice::Writable(field) => params[field].writable,
            Choice::Shifted(field) => params[field].shifted,
            Choice::Split(field) => params[field].split,
            Choice::Owner(field) => params[field].owner == Some((self.stage, field)),
            Choice::Loaded(field) => params[field].loaded,
            Choice::Stored(field) => params[field].stored,
        }
    }

    fn fill(&mut self, blank: Blank, out: &mut String) {
        // Writing to a `String` cannot fail.
        let _ = match blank {
            Blank::Suffix => write!(out, "{}", suffix(self.stage)),
            Blank::Stage => write!(out, "{}", self.stage),
            Blank::Binding => {
                self.bindings += 1;
                write!(out, "{}", self.bindings - 1)
            }
            Blank::Stream(field) => {
                let owner = self.variant.stages[self.stage].params[field].owner;
                let (stage, param) = owner.expect("every stream has an owner");
                out.write_str(&self.variant.stream_name(stage, param))
            }
        };
    }
}

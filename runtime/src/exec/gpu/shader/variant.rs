//! One way to assemble a kernel, or a chain of them: everything that a pipeline depends on.

use super::{ParamCode, Section};
use crate::info::{KernelInfo, ParamKind, SpecType};
use kernelgraph_abi::markup::{Answers, Blank, Choice, STAGE_SUFFIX, expand};
use std::fmt::Write;
use std::hash::{Hash, Hasher};

/// Equal variants can share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub(super) stages: Vec<StageVariant>,
    /// Zero if the launch words come in a uniform buffer.
    pub(super) immediate_size: u32,
    pub(super) indirect: bool,
    pub(super) windowed: bool,
    pub(super) batched: bool,
    /// It is batched, and its workgroups are all full and lie along one axis.
    pub(super) exact: bool,
    /// The large locals of its one stage lie in a buffer.
    pub(super) spilled: bool,
    pub(super) watch: bool,
    pub(super) float_atomics: bool,
    pub(super) fuses: bool,
    pub(super) scalar_cells: bool,
    pub(super) atomics_overlap: bool,
    pub(super) int64: bool,
    pub(super) subgroups: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct StageVariant {
    pub kernel: KernelRef,
    pub params: Vec<ParamVariant>,
    /// One bit for each of the kernel's premises, set if it holds.
    pub premises: u64,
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
        let mut out = String::new();
        let mut answers = StageAnswers { variant: self, stage: 0, bindings: 0 };
        for (at, section) in self.stages[0].kernel.0.gpu.sections.iter().enumerate() {
            let stages = if matches!(section, Section::Once(_)) { 1 } else { self.stages.len() };
            for stage in 0..stages {
                let text = self.stages[stage].kernel.0.gpu.sections[at].text();
                answers.stage = stage;
                expand(text, &mut answers, &mut out);
            }
        }
        out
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
        use wgpu::BufferBindingType::{Storage, Uniform};
        let fixed = [
            (self.immediate_size == 0).then_some(Uniform),
            self.indirect.then_some(Uniform),
            self.reports().then_some(Storage { read_only: false }),
        ];
        let stages = self.stages.iter().flat_map(|StageVariant { kernel, params, .. }| {
            let slots =
                params.iter().filter(|p| p.bound).map(|p| Storage { read_only: !p.writable });
            let extras = [params.iter().any(|p| p.bundled), !kernel.0.gpu.tables.is_empty()];
            slots.chain(
                extras.into_iter().filter_map(|is| is.then_some(Storage { read_only: true })),
            )
        });
        let spill = self.spilled.then_some(Storage { read_only: false });
        layout(fixed.into_iter().flatten().chain(stages).chain(spill))
    }

    /// The bytes of immediates, or zero if the launch words go in a uniform buffer.
    pub fn immediate_size(&self) -> u32 {
        self.immediate_size
    }

    /// Whether other values may need another variant.
    pub fn depends_on_values(&self) -> bool {
        self.stages.iter().any(|stage| {
            !stage.kernel.0.gpu.premises.is_empty()
                || stage.params.iter().any(|param| param.round.is_some())
        })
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
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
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
    stage: usize,
    bindings: usize,
}

impl Answers for StageAnswers<'_> {
    fn choose(&self, choice: Choice) -> bool {
        let variant = self.variant;
        let params = &variant.stages[self.stage].params;
        match choice {
            Choice::Browser => cfg!(target_family = "wasm"),
            Choice::Immediates => variant.immediate_size > 0,
            Choice::Indirect => variant.indirect,
            Choice::Windowed => variant.windowed,
            Choice::Reports => variant.reports(),
            Choice::Spilled => variant.spilled,
            Choice::DoubtsWritable => cfg!(target_family = "wasm"),
            Choice::Watch => variant.watch,
            Choice::Batched => variant.batched,
            Choice::Exact => variant.exact,
            Choice::FloatAtomics => variant.float_atomics,
            Choice::Fuses => variant.fuses,
            Choice::ScalarCells => variant.scalar_cells,
            Choice::AtomicsOverlap => variant.atomics_overlap,
            Choice::Int64 => variant.int64,
            Choice::Subgroups => variant.subgroups,
            Choice::Bundles => params.iter().any(|param| param.bundled),
            Choice::Absent(field) => params[field].absent,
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
                let stages = &self.variant.stages;
                let owner = stages[self.stage].params[field].owner;
                let (stage, param) = owner.expect("every stream has an owner");
                let code = stages[stage].kernel.0.gpu.params[param];
                let ParamCode::Buffer { stream: Some(name), .. } = code else {
                    unreachable!("only a stream owns a stream")
                };
                write!(out, "{name}{}", suffix(stage))
            }
        };
    }
}

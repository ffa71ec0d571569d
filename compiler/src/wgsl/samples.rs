//! The variants of a shader that the build looks at. The runtime picks among all the others.

use super::module::Shader;
use super::writer::Feature;
use kernelgraph_abi::ParamCode;
use kernelgraph_abi::markup::{Answers, Blank, Choice, expand};

/// `Standard` and `Opposite` between them hold every piece of text that an unfused kernel can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// Aligned slots, a uniform buffer, and nothing that WGSL does not promise.
    Standard,
    /// Every choice made the other way.
    Opposite,
    /// As far that way as a browser can go.
    General,
}

impl Shader {
    /// The module for this kernel alone.
    pub fn text(&self, sample: Sample) -> String {
        let mut answers = SampleAnswers { shader: self, sample, bindings: 0 };
        let mut text = String::new();
        for section in &self.sections {
            expand(section.text(), &mut answers, &mut text);
        }
        text
    }
}

struct SampleAnswers<'a> {
    shader: &'a Shader,
    sample: Sample,
    bindings: usize,
}

impl Answers for SampleAnswers<'_> {
    fn choose(&self, choice: Choice) -> bool {
        let Shader { fields, checks, prints, .. } = self.shader;
        let opposite = self.sample != Sample::Standard;
        let native = self.sample == Sample::Opposite;
        let is_bundled = |at: usize| {
            native && matches!(fields[at].code, ParamCode::Buffer { can_bundle: true, .. })
        };
        let stores = |at: usize, halves: bool| {
            native && fields[at].code.narrow_store().is_some_and(|it| it.is_of_halves == halves)
        };
        match choice {
            Choice::Owner(_) => true,
            Choice::Bound(at) => !is_bundled(at),
            Choice::Bundled(at) => is_bundled(at),
            Choice::Bundles | Choice::Subgroups | Choice::Unfolded => native,
            Choice::Shorts(at) => stores(at, true),
            Choice::Joined(at) => stores(at, false),
            Choice::Joins => (0..fields.len()).any(|at| stores(at, false)),
            Choice::Browser | Choice::Full | Choice::Absent(_) | Choice::Hooked(_) => false,
            Choice::Watch | Choice::Round(_) | Choice::Shifted(_) => opposite,
            Choice::AtomicsOverlap | Choice::Windowed => opposite,
            Choice::DoubtsWritable | Choice::Spilled => opposite || self.shader.must_spill,
            Choice::Batched => !opposite && self.shader.prefers_lanes,
            Choice::ScalarCells => !native,
            Choice::FloatAtomics | Choice::Fuses | Choice::RoundsHalves => native,
            Choice::TakesTurns => native,
            Choice::Holds(_) | Choice::Precise => false,
            Choice::FiltersFloats => native,
            Choice::Int64 => native || self.shader.features.contains(&Feature::Int64),
            Choice::Immediates => {
                let is_array = |code: &_| matches!(code, &ParamCode::Value { is_array: true, .. });
                native && !fields.iter().any(|field| is_array(&field.code))
            }
            Choice::Reports => opposite || *checks || *prints,
            Choice::Split(at) => {
                opposite
                    || matches!(
                        fields[at].code,
                        ParamCode::Buffer { lane_stores: true, .. }
                            | ParamCode::Buffer { tiled: true, .. }
                    )
            }
            Choice::Writable(at) => opposite || fields[at].is_written,
            Choice::Stored(at) => fields[at].is_written,
            Choice::Loaded(at) => opposite || !fields[at].is_overwritten,
        }
    }

    fn fill(&mut self, blank: Blank, out: &mut String) {
        match blank {
            Blank::Suffix => {}
            Blank::Stage => out.push('0'),
            Blank::Binding => {
                out.push_str(&self.bindings.to_string());
                self.bindings += 1;
            }
            Blank::Stream(at) => {
                if let ParamCode::Buffer { stream: Some(name), .. } = &self.shader.fields[at].code {
                    out.push_str(name);
                }
            }
        }
    }
}

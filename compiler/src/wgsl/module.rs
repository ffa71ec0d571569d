//! Writes a whole module as the sections that the runtime joins.

use super::context::Context;
use super::params::{Home, Params, can_be_absent, is_written};
use super::report::Reporter;
use super::writer::{Feature, Writer};
use super::{entry, function};
use crate::analysis::demands::Demands;
use crate::analysis::survey::Survey;
use crate::analysis::traits::{Input, MatrixUse};
use crate::ir::{Module, Param, ParamKind, ROUND, file_and_line};
use crate::memory::{Form, Placement, Plan};
use kernelgraph_abi::markup::{Blank, Choice, SUFFIX};
use kernelgraph_abi::premise::{Premise, Term};
use kernelgraph_abi::{NarrowStore, ParamCode, Section, launch};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// One field of the binding struct.
pub struct Field {
    pub code: ParamCode<String>,
    /// It is a buffer that the kernel may change.
    pub is_written: bool,
    /// It is an `#[each]` element that is written whole before it is read.
    pub is_overwritten: bool,
}

/// What becomes the runtime's `shader::GpuCode`.
pub struct Shader {
    pub sections: Vec<Section<String>>,
    pub fields: Vec<Field>,
    pub features: BTreeSet<Feature>,
    pub matrices: BTreeSet<MatrixUse>,
    /// Its large locals are too large for any thread to keep.
    pub must_spill: bool,
    /// By itself, it takes several elements to a thread.
    pub prefers_lanes: bool,
    pub checks: bool,
    pub prints: bool,
    pub loops: Vec<(String, u32)>,
    pub always_loops: bool,
    pub premises: Vec<Rc<Premise<Vec<Term>>>>,
}

/// `module` is optimised, and the rest describe it.
pub fn print(
    module: &Module,
    survey: &Survey,
    plan: &Plan,
    demands: &Demands,
) -> syn::Result<Shader> {
    let w = &mut Writer::default();
    let kernel = &module.kernel;
    let kernel_name = w.names.global(&kernel.body.name);
    let params = Params::new(w, module, plan);
    let mut traits = survey.kernel.clone();
    let is_used_in_place = |(param, placement): (&Param, &Placement)| {
        matches!((param.kind, placement), (ParamKind::Each(_), Placement::Buffer(_)))
    };
    if kernel.spill.is_some() || kernel.params.iter().zip(&plan.params).any(is_used_in_place) {
        traits.inputs.insert(Input::Element);
    }
    let may_use_subgroups = traits.subgroups && kernel.subgroups_are_optional;
    w.features.extend((traits.subgroups && !may_use_subgroups).then_some(Feature::Subgroups));
    let mut cx = Context {
        module,
        survey,
        plan,
        params: &params,
        traits: &traits,
        helper_names: Vec::new(),
        whole_workgroups: demands.whole_workgroups,
        reporter: Reporter::new(w, module.sites.len(), kernel.span),
        tables: HashMap::new(),
        table_setup: Vec::new(),
        premises: Vec::new(),
        refusal: None,
    };
    let functions = write_functions(w, &mut cx, &kernel_name)?;
    let entry = entry::write(w, &cx, &kernel_name);
    if w.features.contains(&Feature::Int64) && !w.features.contains(&Feature::Int64Atomics) {
        // The least with which a 64-bit atomic can be declared.
        w.features.insert(Feature::Int64AtomicMinMax);
    }
    let (watches, always_loops) = (cx.watches(w), cx.always_loops(w));
    let reporting = cx.reporter.definitions(w, traits.checks || watches, watches);

    let items =
        [&params.declarations, "\n", &w.declarations, &reporting, &w.support, &functions].concat();
    let fields = fields(&cx, &entry.streams, &demands.overwrites);
    let directives = directives(&w.features, may_use_subgroups) + &narrow_directives(&fields);
    Ok(Shader {
        fields,
        sections: vec![
            Section::EachStage(directives),
            Section::Once(launch_start()),
            Section::EachStage(params.fields.clone()),
            Section::Once(shared_bindings()),
            Section::EachStage(items),
            Section::Once(entry.head),
            Section::Statements(entry.loads),
            Section::Statements(entry.calls),
            Section::Statements(entry.stores),
            Section::Once("}\n".into()),
        ],
        features: std::mem::take(&mut w.features),
        must_spill: plan.spill_bytes > launch::MOST_UNSPILLED_BYTES,
        prefers_lanes: plan.prefers_lanes,
        checks: traits.checks,
        prints: traits.prints,
        matrices: traits.matrices.clone(),
        premises: cx.premises,
        loops: if watches { cx.reporter.loops } else { Vec::new() },
        always_loops,
    })
}

fn write_functions(w: &mut Writer, cx: &mut Context, kernel_name: &str) -> syn::Result<String> {
    let (module, survey) = (cx.module, cx.survey);
    for (helper, &is_called) in module.functions.iter().zip(&survey.called) {
        cx.helper_names.push(if is_called { w.names.global(&helper.name) } else { String::new() });
    }
    let mut text = String::new();
    for (index, helper) in module.functions.iter().enumerate() {
        if survey.called[index] {
            let name = cx.helper_names[index].clone();
            text += &function::write(w, cx, helper, (&name, &survey.helpers[index]));
        }
    }
    text += &function::write(w, cx, &module.kernel.body, (kernel_name, cx.traits));
    cx.refusal.take().map_or(Ok(text), Err)
}

/// The launch struct, up to the fields of the first stage.
fn launch_start() -> String {
    let window = Choice::Windowed.when(launch::WINDOW_FIELDS);
    format!("{}\nstruct Launch {{\n    grid: Grid,\n{window}", launch::GRID_STRUCT)
}

/// What follows the stages' fields of the launch struct: its end, and the bindings that they share.
fn shared_bindings() -> String {
    let bind = format!("@group(0) @binding({})", Blank::Binding);
    let launch = Choice::Immediates.either("var<immediate>", &format!("{bind} var<uniform>"));
    let report = format!("{bind} var<storage, read_write> report: array<atomic<u32>>;\n");
    format!("}}\n\n{launch} launch: Launch;\n{}", Choice::Reports.when(&report))
}

fn directives(features: &BTreeSet<Feature>, may_use_subgroups: bool) -> String {
    let directive = |feature: &Feature| match feature {
        Feature::F16 => "enable f16;\n".into(),
        Feature::F64 => "enable wgpu_f64;\n".into(),
        Feature::Subgroups => subgroup_directives(),
        // naga counts every variable as non-uniform; our own analysis has already run.
        Feature::Matrices => {
            "enable wgpu_cooperative_matrix;\ndiagnostic(off, derivative_uniformity);\n".into()
        }
        Feature::Int64 | Feature::Int64AtomicMinMax | Feature::Int64Atomics => String::new(),
    };
    let optional = may_use_subgroups.then(|| Choice::Subgroups.when(&subgroup_directives()));
    features.iter().map(directive).chain(optional).collect()
}

/// Browsers demand the first directive and naga refuses it. The second allows what Rust does:
/// subgroup operations among the threads that happen to reach them.
fn subgroup_directives() -> String {
    Choice::Browser.when("enable subgroups;\n") + "diagnostic(off, subgroup_uniformity);\n"
}

/// Those that go with the quicker ways to store a part of a word.
fn narrow_directives(fields: &[Field]) -> String {
    let directive = |(at, field): (usize, &Field)| match field.code.narrow_store()?.is_of_halves {
        true => Some(Choice::Shorts(at).when("enable wgpu_int16;\n")),
        false => Some(Choice::Joined(at).when(&subgroup_directives())),
    };
    fields.iter().enumerate().filter_map(directive).collect()
}

fn fields(cx: &Context, streams: &[Option<String>], overwrites: &[bool]) -> Vec<Field> {
    // The runtime adds each stage's suffix itself.
    let plain = |name: &str| name.trim_end_matches(SUFFIX).to_owned();
    let mut fields = Vec::new();
    for (index, param) in cx.module.kernel.params.iter().enumerate() {
        let buffer = |form: Form, single: Form| ParamCode::Buffer {
            unit: form.unit.max(4),
            lane_stores: form.lane_stores,
            tiled: form.tiled,
            can_bundle: cx.plan.can_bundle[index],
            can_be_absent: can_be_absent(param, form),
            can_hook: cx.plan.can_hook[index],
            stream: streams[index].as_deref().map(plain),
            narrow_store: single.narrow_store.map(|store| {
                let (file, line) = file_and_line(store.span);
                NarrowStore {
                    file,
                    line,
                    is_of_halves: store.is_of_halves,
                    can_join: store.can_join,
                }
            }),
        };
        let round = if cx.traits.round_params.contains(&index) { ROUND } else { 0 };
        let code = match (&cx.plan.params[index], &cx.params.homes[index]) {
            (Placement::Workgroup { .. }, _) => continue,
            (Placement::Fields, _) => ParamCode::Value { is_array: false, round },
            (Placement::Array, _) => ParamCode::Value { is_array: true, round },
            (Placement::Override, Home::Override(name)) => ParamCode::Spec { name: plain(name) },
            (Placement::Override, _) => unreachable!("an override has a name"),
            (&Placement::Buffer(form), _) => buffer(form, form),
            (&Placement::Stream { single, batch }, _) => buffer(batch.unwrap_or(single), single),
            (&Placement::Texture(bindings), _) => ParamCode::Texture(bindings),
        };
        let (is_written, is_overwritten) = (is_written(param), overwrites[index]);
        fields.push(Field { code, is_written, is_overwritten });
    }
    fields
}

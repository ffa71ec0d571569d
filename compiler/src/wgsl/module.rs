//! Writes a whole module as the sections that the runtime joins.

use super::memory::Memory;
use super::params::{Home, Params};
use super::report::Reporter;
use super::writer::{Feature, Writer};
use super::{Context, entry, function};
use crate::analysis::barriers::storage_barriers;
use crate::analysis::demands::Demands;
use crate::analysis::traits::{Input, called, traits};
use crate::ir::{Access, Expr, Module, ParamKind, ROUND, Scalar, Stmt};
use kernelgraph_abi::markup::{Blank, Choice, SUFFIX};
use kernelgraph_abi::{ParamCode, Section, launch};
use std::collections::{BTreeSet, HashMap};

/// WGSL allows 127 levels of braces; the writer's own functions and the entry point need a few.
const DEEPEST: usize = 120;

/// More launch words than this would crowd a fused chain's uniform buffer.
const MOST_FUSED_FIELDS: usize = 120;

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
    /// The side, the input scalar and the output scalar of each product.
    pub matrices: BTreeSet<(u32, Scalar, Scalar)>,
    pub workgroup_bytes: u64,
    pub linear: bool,
    pub lanes: u32,
    pub fusible: bool,
    pub checks: bool,
    pub prints: bool,
    pub loops: Vec<(String, u32)>,
}

/// `module` is optimised.
pub fn print(module: &Module, demands: &Demands) -> syn::Result<Shader> {
    let Demands { whole_workgroups, ref overwrites } = *demands;
    let w = &mut Writer::default();
    let kernel = &module.kernel;
    let (helper_traits, mut traits) = traits(module);
    let linear =
        !whole_workgroups && traits.inputs.iter().all(|&input| input == Input::GlobalIndex);
    let kernel_name = w.names.global(&kernel.body.name);
    let params = Params::new(w, kernel, &traits, linear);
    let in_place = kernel.params.iter().zip(&params.homes).any(|(param, home)| {
        matches!((param.kind, home), (ParamKind::Each(_), Home::Memory { .. }))
    });
    traits.inputs.extend(in_place.then_some(Input::Element));
    w.features.extend(traits.subgroups.then_some(Feature::Subgroups));
    let mut cx = Context {
        module,
        params: &params,
        traits: &traits,
        helper_traits: &helper_traits,
        helper_names: Vec::new(),
        whole_workgroups,
        storage_barriers: storage_barriers(kernel),
        reporter: Reporter::new(w, module.sites.len(), kernel.span),
        tables: HashMap::new(),
        table_setup: Vec::new(),
        matrices: BTreeSet::new(),
        refusal: None,
    };
    let functions = write_functions(w, &mut cx, &kernel_name)?;
    let entry = entry::write(w, &cx, &kernel_name);
    let watches = cx.watches(w);
    let reporting = cx.reporter.definitions(w, traits.checks || watches, watches);

    let items =
        [&params.declarations, "\n", &w.declarations, &reporting, &w.support, &functions].concat();
    let has_tables = params.homes.iter().any(|home| matches!(home, Home::Table(_)));
    Ok(Shader {
        fields: fields(&cx, &entry.streams, overwrites),
        sections: vec![
            Section::EachStage(directives(&w.features)),
            Section::Once(format!("{}\nstruct Launch {{\n    grid: Grid,\n", launch::GRID_STRUCT)),
            Section::EachStage(params.fields.clone()),
            Section::Once(shared_bindings()),
            Section::EachStage(items),
            Section::Once(entry.head),
            Section::EachStage(entry.loads),
            Section::EachStage(entry.calls),
            Section::EachStage(entry.stores),
            Section::Once("}\n".into()),
        ],
        features: std::mem::take(&mut w.features),
        workgroup_bytes: params.workgroup_bytes,
        linear,
        lanes: params.lanes,
        fusible: linear
            && cx.has_each()
            && !in_place
            && !has_tables
            && params.fields.lines().count() <= MOST_FUSED_FIELDS,
        checks: traits.checks,
        prints: traits.prints,
        matrices: cx.matrices,
        loops: if watches { cx.reporter.loops } else { Vec::new() },
    })
}

fn write_functions(w: &mut Writer, cx: &mut Context, kernel_name: &str) -> syn::Result<String> {
    let (module, helper_traits) = (cx.module, cx.helper_traits);
    let helpers = || module.functions.iter().zip(helper_traits).zip(called(module));
    let name = |((helper, _), called): ((&crate::ir::Function, _), bool)| {
        if called { w.names.global(&helper.name) } else { String::new() }
    };
    let names: Vec<_> = helpers().map(name).collect();
    cx.helper_names.clone_from(&names);
    let mut text = String::new();
    for (((helper, traits), _), name) in helpers().zip(&names).filter(|((_, called), _)| *called) {
        text += &function::write(w, cx, helper, (name, traits));
    }
    text += &function::write(w, cx, &module.kernel.body, (kernel_name, cx.traits));
    if w.out.deepest > DEEPEST {
        let message = format!(
            "this kernel nests branches and loops {} deep once its helpers are inlined, and a GPU \
             allows {DEEPEST}; flatten them, or replace a long `else if` chain with a `const` table",
            w.out.deepest
        );
        return Err(syn::Error::new(module.kernel.span, message));
    }
    cx.refusal.take().map_or(Ok(text), Err)
}

/// What follows the stages' fields of the launch struct: its end, and the bindings that they share.
fn shared_bindings() -> String {
    let bind = format!("@group(0) @binding({})", Blank::Binding);
    let launch = Choice::Immediates.either("var<immediate>", &format!("{bind} var<uniform>"));
    let grid = Choice::Indirect.when(&format!("{bind} var<uniform> indirect_grid: Grid;\n"));
    let report = format!("{bind} var<storage, read_write> report: array<atomic<u32>>;\n");
    format!("}}\n\n{launch} launch: Launch;\n{grid}{}", Choice::Reports.when(&report))
}

fn directives(features: &BTreeSet<Feature>) -> String {
    let directive = |feature: &Feature| match feature {
        Feature::F16 => "enable f16;\n".into(),
        Feature::F64 => "enable wgpu_f64;\n".into(),
        // Browsers demand the first directive and naga refuses it. The second allows what Rust
        // does: subgroup operations among the threads that happen to reach them.
        Feature::Subgroups => {
            Choice::Browser.when("enable subgroups;\n") + "diagnostic(off, subgroup_uniformity);\n"
        }
        // naga counts every variable as non-uniform; our own analysis has already run.
        Feature::Matrices => {
            "enable wgpu_cooperative_matrix;\ndiagnostic(off, derivative_uniformity);\n".into()
        }
        Feature::Int64 | Feature::Int64AtomicMinMax | Feature::Int64Atomics => String::new(),
    };
    features.iter().map(directive).collect()
}

fn fields(cx: &Context, streams: &[Option<String>], overwrites: &[bool]) -> Vec<Field> {
    let plain = |name: &str| name.trim_end_matches(SUFFIX).to_owned();
    let is_tested = |index| {
        let tests = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Expr::IsRound(param, _)) if param.index() == index);
        cx.module.kernel.body.body.iter().any(tests)
    };
    let params = cx.module.kernel.params.iter().zip(&cx.params.homes).enumerate();
    let field = |(index, (param, home)): (usize, (&crate::ir::Param, &Home))| {
        let buffer = |memory: &Memory| ParamCode::Buffer {
            unit: memory.unit.max(4),
            lane_stores: memory.lane_stores,
            tiled: memory.tiled,
            stream: streams[index].as_deref().map(plain),
        };
        let round = if is_tested(index) { ROUND } else { 0 };
        let code = match home {
            Home::Override(name) => ParamCode::Spec { name: plain(name) },
            Home::Fields(_) => ParamCode::Value { is_array: false, round },
            Home::Table(_) => ParamCode::Value { is_array: true, round },
            Home::Stream(stream) => buffer(stream.batch.as_ref().unwrap_or(&stream.single)),
            Home::Memory { memory, .. } => buffer(memory),
        };
        let is_written = match param.kind {
            ParamKind::Slice(access) | ParamKind::Single(access) | ParamKind::Each(access) => {
                access != Access::Read
            }
            ParamKind::Value | ParamKind::Spec | ParamKind::Shared => false,
        };
        Field { code, is_written, is_overwritten: overwrites[index] }
    };
    params.filter(|(_, (param, _))| param.kind != ParamKind::Shared).map(field).collect()
}

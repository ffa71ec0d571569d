//! Writes a whole module as the sections that the runtime joins.

use super::params::{Home, Params};
use super::report::Reporter;
use super::survey::{self, Input};
use super::text::markup::{SUFFIX, choice, expand};
use super::writer::{Feature, Writer};
use super::{Context, entry, function};
use crate::ir::{Access, Expr, Module, ParamKind, Scalar, Stmt};
use std::collections::{BTreeSet, HashMap};

/// WGSL allows 127 levels of braces; the writer's own functions and the entry point need a few.
const DEEPEST: usize = 120;

/// More launch words than this would crowd a fused chain's uniform buffer.
const MOST_FUSED_FIELDS: usize = 120;

pub enum Section {
    Once(String),
    EachStage(String),
}

/// How the shader reaches one field of the binding struct.
pub enum Field {
    Value {
        table: bool,
        may_be_round: bool,
    },
    Spec {
        name: String,
    },
    Buffer {
        unit: u64,
        lane_stores: bool,
        tiled: bool,
        written: bool,
        loaded: bool,
        stream: Option<String>,
    },
}

/// What becomes the runtime's `shader::GpuCode`.
pub struct Shader {
    pub sections: Vec<Section>,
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

/// `module` is optimised. `overwrites` has one entry for each parameter.
pub fn write(module: &Module, whole_workgroups: bool, overwrites: &[bool]) -> syn::Result<Shader> {
    let w = &mut Writer::default();
    let kernel = &module.kernel;
    let (helper_traits, mut traits) = survey::traits(module);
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
        storage_barriers: survey::storage_barriers(kernel),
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
            Section::Once(LAUNCH_START.into()),
            Section::EachStage(params.fields.clone()),
            Section::Once(LAUNCH_END.into()),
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
    let helpers = || module.functions.iter().zip(helper_traits).zip(survey::called(module));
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

const LAUNCH_START: &str = "\
struct Grid {
    dispatch: vec3u,
    group_count: u32,
    threads: vec3u,
    first_group: u32,
}

struct Launch {
    grid: Grid,
";

const LAUNCH_END: &str = "\
}

«immediates?var<immediate>¦@group(0) @binding(«binding») var<uniform>» launch: Launch;
«indirect?@group(0) @binding(«binding») var<uniform> indirect_grid: Grid;
»«reports?@group(0) @binding(«binding») var<storage, read_write> report: array<atomic<u32>>;
»";

fn directives(features: &BTreeSet<Feature>) -> String {
    let directive = |feature: &Feature| match feature {
        Feature::F16 => "enable f16;\n".into(),
        Feature::F64 => "enable wgpu_f64;\n".into(),
        // Browsers demand the first directive and naga refuses it. The second allows what Rust
        // does: subgroup operations among the threads that happen to reach them.
        Feature::Subgroups => {
            choice("browser", "enable subgroups;\n", "") + "diagnostic(off, subgroup_uniformity);\n"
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
        let (ParamKind::Slice(access) | ParamKind::Single(access) | ParamKind::Each(access)) =
            param.kind
        else {
            return match home {
                Home::Override(name) => Some(Field::Spec { name: plain(name) }),
                Home::Fields(_) => {
                    Some(Field::Value { table: false, may_be_round: is_tested(index) })
                }
                Home::Table(_) => {
                    Some(Field::Value { table: true, may_be_round: is_tested(index) })
                }
                Home::Memory { .. } | Home::Stream(_) => None,
            };
        };
        let memory = match home {
            Home::Stream(stream) => stream.batch.as_ref().unwrap_or(&stream.single),
            Home::Memory { memory, .. } => memory,
            _ => return None,
        };
        Some(Field::Buffer {
            unit: memory.unit.max(4),
            lane_stores: memory.lane_stores,
            tiled: memory.tiled,
            written: access != Access::Read,
            loaded: !overwrites[index],
            stream: streams[index].as_deref().map(plain),
        })
    };
    params.filter_map(field).collect()
}

/// `Standard` and `Opposite` between them hold every piece of text that can run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// Aligned slots, a uniform buffer, and nothing that WGSL does not promise.
    Standard,
    /// Every choice made the other way.
    Opposite,
    /// As far that way as a browser can go.
    General,
}

impl Shader {
    /// The module for this kernel alone.
    pub fn text(&self, variant: Variant) -> String {
        let (opposite, native) = (variant != Variant::Standard, variant == Variant::Opposite);
        let has_tables =
            self.fields.iter().any(|field| matches!(field, Field::Value { table: true, .. }));
        let choose = |name: &str, field: usize| match (name, self.fields.get(field)) {
            ("bound" | "owner", _) => true,
            ("browser" | "exact", _) => false,
            ("immediates", _) => native && !has_tables,
            ("float_atomics", _) => native,
            ("reports", _) => opposite || self.checks || self.prints,
            ("batched" | "whole_vectors", _) => !opposite,
            ("split", Some(&Field::Buffer { lane_stores, .. })) => opposite || lane_stores,
            ("writable", Some(&Field::Buffer { written, .. })) => opposite || written,
            ("stored", Some(&Field::Buffer { written, .. })) => written,
            ("loaded", Some(&Field::Buffer { loaded, .. })) => opposite || loaded,
            _ => opposite,
        };
        let mut bindings = 0..;
        let mut fill = |name: &str, field: usize| match (name, self.fields.get(field)) {
            ("stream", Some(Field::Buffer { stream: Some(name), .. })) => name.clone(),
            ("binding", _) => bindings.next().unwrap_or(0).to_string(),
            _ => "0".into(),
        };
        let text = |(Section::Once(text) | Section::EachStage(text)): &Section| {
            expand(text, choose, &mut fill)
        };
        self.sections.iter().map(text).collect()
    }
}

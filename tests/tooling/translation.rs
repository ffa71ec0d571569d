//! naga translates every shader for Metal and Direct3D, where they have the features it needs.
//!
//! Their compilers cannot run here, so the translated text is searched for what they would refuse.

use crate::shaders::{self, Shader};
use naga::back::hlsl::ShaderModel;
use naga::back::{hlsl, msl, pipeline_constants::process_overrides};
use naga::valid::{Capabilities, ModuleInfo};
use std::collections::HashMap;
use std::sync::LazyLock;

/// The runtime's hand-written shaders.
static OUR_OWN: LazyLock<[Shader; 5]> = LazyLock::new(|| {
    [
        ("blit.wgsl", include_str!("../../runtime/src/exec/gpu/blit.wgsl")),
        ("counts.wgsl", include_str!("../../runtime/src/exec/gpu/counts.wgsl")),
        ("end_pass.wgsl", include_str!("../../runtime/src/exec/gpu/end_pass.wgsl")),
        ("gate.wgsl", include_str!("../../runtime/src/exec/gpu/gate.wgsl")),
        ("rows.wgsl", include_str!("../../runtime/src/exec/gpu/rows.wgsl")),
    ]
    .map(|(name, text)| parse(name, &(kernelgraph_abi::layouts_in_wgsl() + text)))
});

fn parse(name: &str, text: &str) -> Shader {
    let module = naga::front::wgsl::parse_str(text).unwrap();
    Shader { name: name.into(), text: text.into(), module }
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Metal,
    Hlsl(ShaderModel),
}

impl Language {
    fn capabilities(self) -> Capabilities {
        match self {
            Self::Metal => msl::supported_capabilities(),
            Self::Hlsl(ShaderModel::V5_1) => Capabilities::empty(),
            // naga lists `f64`, but wgpu does not offer it on Direct3D.
            Self::Hlsl(_) => hlsl::supported_capabilities() - Capabilities::FLOAT64,
        }
    }

    fn write(self, module: &naga::Module, info: &ModuleInfo) -> Result<String, String> {
        let Self::Hlsl(shader_model) = self else {
            let options = msl::Options { lang_version: (3, 1), ..Default::default() };
            let (text, entries) = msl::write_string(module, info, &options, &Default::default())
                .map_err(|error| error.to_string())?;
            entries.entry_point_names[0].as_ref().map_err(ToString::to_string)?;
            return Ok(text);
        };
        let (mut text, options) =
            (String::new(), hlsl::Options { shader_model, ..Default::default() });
        let entries = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(module, info, None)
            .map_err(|error| error.to_string())?;
        entries.entry_point_names[0].as_ref().map_err(ToString::to_string)?;
        Ok(text)
    }

    /// `None` if the shader needs more than this language has.
    fn translate(self, shader: &Shader) -> Option<Result<String, String>> {
        let info = shader.within(self.capabilities())?;
        let text = process_overrides(&shader.module, &info, None, &Default::default())
            .map_err(|error| error.to_string())
            .and_then(|(module, info)| self.write(&module, &info))
            .and_then(|text| match self.fault_in(&text) {
                Some(fault) => Err(fault),
                None => Ok(text),
            });
        Some(text.map_err(|error| format!("{}: {error}", shader.name)))
    }

    fn fault_in(self, text: &str) -> Option<String> {
        let lane = lane_store(text, self).map(|line| format!("a lane at a run-time index: {line}"));
        lane.or_else(|| matrix_in_vectors(text).map(|line| format!("a matrix in vectors: {line}")))
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_vector(ty: &str) -> bool {
    let scalar = ty.trim_start_matches("packed_").strip_suffix(['2', '3', '4']);
    scalar.is_some_and(|it| ["bool", "half", "float", "int", "uint", "long", "ulong"].contains(&it))
}

/// What comes before the subscripts at the end of `text`, and those, the last one first.
fn subscripts(mut text: &str) -> (&str, Vec<&str>) {
    let mut found = Vec::new();
    while let Some(rest) = text.strip_suffix(']') {
        let mut depth = 1;
        let open = rest.rfind(|c| {
            depth += i32::from(c == ']') - i32::from(c == '[');
            depth == 0
        });
        let open = open.expect("brackets are paired");
        found.push(&rest[open + 1..]);
        text = &rest[..open];
    }
    (text, found)
}

/// A line that stores to one lane of a vector, chosen at run time. FXC refuses that, with X3511.
fn lane_store(text: &str, language: Language) -> Option<&str> {
    // For each name whose latest declaration holds vectors, how many subscripts lead to one.
    let mut depths = HashMap::new();
    text.lines().find(|line| {
        let left = line.split(" = ").next().unwrap_or_default().trim().trim_end_matches(';');
        let (head, subscripts) = subscripts(left);
        let mut names = words(head).rev();
        let Some(name) = names.next() else { return false };
        if head.rsplit_once(' ').is_some_and(|(_, last)| last == name) {
            depths.insert(name, names.next().is_some_and(is_vector).then_some(subscripts.len()));
            return false;
        }
        // In Metal, only a vector can follow a subscript directly: arrays are wrapped in structs.
        let depth =
            depths.get(name).copied().flatten().or((language == Language::Metal).then_some(1));
        let is_lane = depth.is_some_and(|depth| subscripts.len() > depth);
        is_lane && subscripts[0].trim_end_matches('u').parse::<u32>().is_err()
    })
}

/// A line of Metal that moves a matrix through a pointer to a vector, where a scalar's is declared.
fn matrix_in_vectors(text: &str) -> Option<&str> {
    text.lines().find(|line| {
        let call =
            ["NagaCooperativeLoad(", "simdgroup_store("].iter().find_map(|it| line.split_once(it));
        let Some((_, pointer)) = call.and_then(|(_, args)| args.split_once('&')) else {
            return false;
        };
        let variable = words(pointer).next().unwrap();
        let parameter = text
            .lines()
            .find(|line| line.contains(&format!("& {variable}")) && line.contains("type_"));
        let parameter = parameter.unwrap_or_else(|| panic!("no `{variable}` in:\n{text}"));
        let (before, _) = parameter.split_once(&format!("& {variable}")).unwrap();
        let array = words(before).rfind(|word| word.starts_with("type_")).unwrap();
        // `typedef half type_1[1];`, or `struct type_1 {` and then `half inner[64];`.
        let (above, below) = text
            .split_once(&format!(" {array}["))
            .or(text.split_once(&format!("struct {array} {{")))
            .unwrap();
        let element = if above.ends_with('\n') {
            words(below.split(" inner").next().unwrap()).last()
        } else {
            words(above).next_back()
        };
        element.is_some_and(is_vector)
    })
}

/// Gives the translations.
fn translate_all(language: Language) -> Vec<String> {
    let shaders = shaders::all();
    let own = OUR_OWN.iter().map(|shader| language.translate(shader).expect("it needs nothing"));
    let outcomes = shaders.iter().filter_map(|shader| language.translate(shader)).chain(own);
    let (texts, failures): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    println!("translated {} of {} shaders", texts.len(), shaders.len() + OUR_OWN.len());
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(texts.len() * 2 > shaders.len(), "most shaders should need nothing special");
    texts.into_iter().flatten().collect()
}

#[test]
fn every_shader_translates_to_msl() {
    let texts = translate_all(Language::Metal);
    assert!(texts.iter().any(|text| text.contains("simdgroup_half8x8")), "no matrix was looked at");
}

#[test]
fn every_shader_translates_to_hlsl() {
    translate_all(Language::Hlsl(ShaderModel::V6_6));
}

#[test]
fn every_shader_translates_for_fxc() {
    translate_all(Language::Hlsl(ShaderModel::V5_1));
}

#[test]
fn the_searches_find_what_they_are_for() {
    let fault = |language: Language, declaration: &str, body: &str| {
        let text = format!(
            "enable f16; enable wgpu_cooperative_matrix; {declaration} @compute @workgroup_size(32)
            fn main(@builtin(workgroup_id) id: vec3u) {{ {body} }}"
        );
        language.translate(&parse("sample", &text)).unwrap().unwrap_err()
    };
    for language in [Language::Metal, Language::Hlsl(ShaderModel::V5_1)] {
        for (declaration, body) in [
            ("", "var v = id; v[id.x] = 1u;"),
            ("var<workgroup> tile: array<vec4f, 8>;", "tile[id.x / 4u][id.x % 4u] = 1.0;"),
        ] {
            assert!(fault(language, declaration, body).contains("a lane at"), "{body}");
        }
    }
    for declaration in [
        "var<workgroup> tile: array<vec4h, 16>;",
        "@group(0) @binding(0) var<storage> tile: array<vec4h>;",
    ] {
        let body = "let m = coopLoad<coop_mat8x8<f16, A>>(&tile[0], 2u);";
        assert!(fault(Language::Metal, declaration, body).contains("a matrix in"), "{declaration}");
    }
}

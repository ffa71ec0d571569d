//! Declares textures, and writes their loads, samples and stores.
//!
//! The hardware samples only to filter. The nearest texel is found by a function of our own, so that
//! every device finds the same one, and so are the blends of a format that the device cannot filter.
//! Those functions follow the runtime's `builtins/texture/sampling.rs` step by step.

use super::text::Code;
use super::writer::Writer;
use crate::ir::{Dimension, Edge, Sampler, TextureType};
use kernelgraph_abi::markup::{Blank, Choice};
use kernelgraph_abi::texture::{Channel, TextureBindings};

/// The names of a texture's bindings. Those that it does not have are empty.
pub struct Texture {
    ty: TextureType,
    read: String,
    stored: String,
    /// By [`Edge`].
    samplers: [String; 3],
}

impl Texture {
    /// Also gives its declarations.
    pub fn new(
        w: &mut Writer,
        name: &str,
        ty: TextureType,
        bindings: TextureBindings,
    ) -> (Self, String) {
        let (read, stored, samplers) = Default::default();
        let (mut this, mut text) = (Self { ty, read, stored, samplers }, String::new());
        let line = |name: &str, ty: &str| {
            format!("@group(0) @binding({}) var {name}: {ty};\n", Blank::Binding)
        };
        if bindings.is_read {
            this.read = w.names.global(name);
            text += &line(&this.read, &this.sampled_type());
        }
        if bindings.is_stored {
            let format = format!("{:?}", ty.format.stored_as()).to_lowercase();
            let ty = format!("texture_storage_{}<{format}, write>", this.dimension());
            this.stored = w.names.global(name);
            text += &line(&this.stored, &ty);
        }
        for edge in bindings.filtered_edges() {
            let sampler = w.names.global(&format!("{name}_{}", edge_name(edge)));
            let line = line(&sampler, "sampler");
            text += &if this.may_lack_filter() { Choice::FiltersFloats.when(&line) } else { line };
            this.samplers[edge as usize] = sampler;
        }
        (this, text)
    }

    pub fn load(&self, at: &[Code], level: Code) -> Code {
        let mut args = vec![Code::atom(&self.read)];
        args.extend(self.coordinates(at, 'u').into_iter().chain([level]));
        Code::call("textureLoad", &args)
    }

    pub fn sample(&self, w: &mut Writer, sampler: Sampler, at: &[Code], level: Code) -> Code {
        let (texture, at) = ([Code::atom(&self.read)], self.coordinates(at, 'f'));
        let by_loads = |w: &mut Writer| {
            let args = [&texture, &at[..], std::slice::from_ref(&level)].concat();
            Code::call(&self.sampling_function(w, sampler), &args)
        };
        if !sampler.is_linear() {
            return by_loads(w);
        }
        let bound = [Code::atom(&self.samplers[sampler.edge() as usize])];
        let mut point = at.clone();
        if sampler.edge() == Edge::Clamp {
            // Far outside, an old Mesa would take the opposite edge.
            point[0] = point[0].clone().apply("saturate");
        }
        let args = [&texture, &bound, &point[..], &[level.clone().apply("f32")]].concat();
        let filtered = Code::call("textureSampleLevel", &args);
        if self.may_lack_filter() {
            Code::either(Choice::FiltersFloats, &filtered, &by_loads(w))
        } else {
            filtered
        }
    }

    pub fn store(&self, w: &mut Writer, at: &[Code], mut lanes: Vec<Code>) -> Code {
        lanes.resize(4, Code::atom("0"));
        let mut value = Code::call(&format!("vec4<{}>", self.lane()), &lanes);
        if self.ty.format.channel() == Channel::Srgb8 {
            value = value.apply(&w.support_function("to_srgb", |_, name| to_srgb(name)));
        }
        let mut args = vec![Code::atom(&self.stored)];
        args.extend(self.coordinates(at, 'u').into_iter().chain([value]));
        Code::call("textureStore", &args)
    }

    fn may_lack_filter(&self) -> bool {
        self.ty.format.channel() == Channel::F32
    }

    fn lane(&self) -> &'static str {
        self.ty.format.channel().in_kernel().name()
    }

    fn dimension(&self) -> &'static str {
        match self.ty.dimension {
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
        }
    }

    fn sampled_type(&self) -> String {
        format!("texture_{}<{}>", self.dimension(), self.lane())
    }

    /// A vector with this suffix, and then the layer if there is one.
    fn coordinates(&self, at: &[Code], suffix: char) -> Vec<Code> {
        let vector = |axes: usize| Code::call(&format!("vec{axes}{suffix}"), &at[..axes]);
        match self.ty.dimension {
            Dimension::D2 => vec![vector(2)],
            Dimension::D2Array => vec![vector(2), at[2].clone()],
            Dimension::D3 => vec![vector(3)],
        }
    }

    /// Its indices are clamped as integers, so they are in range even for a NaN.
    fn sampling_function(&self, w: &mut Writer, sampler: Sampler) -> String {
        let (filter, edge) =
            (if sampler.is_linear() { "linear" } else { "nearest" }, sampler.edge());
        let key = format!("{filter}_{}_{}_{}", edge_name(edge), self.dimension(), self.lane());
        let axes = if self.ty.dimension == Dimension::D3 { 3 } else { 2 };
        let (layer_param, layer) = match self.ty.dimension {
            Dimension::D2Array => ("layer: u32, ", "layer, "),
            Dimension::D2 | Dimension::D3 => ("", ""),
        };
        let load = |index: &str| format!("textureLoad(image, {index}, {layer}level)");
        w.support_function(&key, |_, name| {
            // Asked for the size of a level, Mesa gives every lane that of the first lane's level.
            let size =
                format!("max(textureDimensions(image) >> vec{axes}u(level), vec{axes}u(1u))");
            let mut lines = vec![format!("let size = {size};")];
            let folded = match edge {
                Edge::Clamp => "saturate(at)",
                Edge::Repeat => "(at - floor(at))",
                Edge::Mirror => {
                    lines.push("let phase = at - 2.0 * floor(0.5 * at);".into());
                    "min(phase, 2.0 - phase)"
                }
            };
            lines.push(format!("let place = {folded} * vec{axes}f(size);"));
            if sampler.is_linear() {
                lines.extend(neighbours(axes, edge));
                lines.push(format!("return {};", blend(&load, axes, axes, &mut ["low"; 3])));
            } else {
                lines.push(format!(
                    "return {};",
                    load(&format!("min(vec{axes}u(place), size - 1u)"))
                ));
            }
            let (ty, lane, body) = (self.sampled_type(), self.lane(), lines.join("\n    "));
            format!(
                "fn {name}(image: {ty}, at: vec{axes}f, {layer_param}level: u32) -> vec4<{lane}> \
                 {{\n    {body}\n}}\n\n"
            )
        })
    }
}

fn edge_name(edge: Edge) -> &'static str {
    match edge {
        Edge::Clamp => "clamp",
        Edge::Repeat => "repeat",
        Edge::Mirror => "mirror",
    }
}

/// The lines that find the texels on either side of `place`, and the `share` of the higher one.
fn neighbours(axes: usize, edge: Edge) -> [String; 5] {
    let (first, last) = (format!("vec{axes}u()"), "size - 1u".to_owned());
    let (before, beyond) = if edge == Edge::Repeat { (&last, &first) } else { (&first, &last) };
    [
        "let shifted = place + 0.5;".into(),
        "let share = shifted - floor(shifted);".into(),
        format!("let next = min(vec{axes}u(shifted), size);"),
        format!("let low = select(next - 1u, {before}, next == {first});"),
        format!("let high = select(next, {beyond}, next == size);"),
    ]
}

/// Blends along the first `left` axes, at the `corner` that the others have chosen.
fn blend(
    load: &dyn Fn(&str) -> String,
    axes: usize,
    left: usize,
    corner: &mut [&'static str; 3],
) -> String {
    const LANES: [char; 3] = ['x', 'y', 'z'];
    let Some(axis) = left.checked_sub(1) else {
        let lanes: Vec<_> = (0..axes).map(|at| format!("{}.{}", corner[at], LANES[at])).collect();
        return load(&format!("vec{axes}u({})", lanes.join(", ")));
    };
    let [low, high] = ["low", "high"].map(|side| {
        corner[axis] = side;
        blend(load, axes, axis, corner)
    });
    let indent = "    ".repeat(axes - axis + 1);
    format!("mix(\n{indent}{low},\n{indent}{high},\n{indent}share.{})", LANES[axis])
}

fn to_srgb(name: &str) -> String {
    format!(
        "fn {name}(value: vec4f) -> vec4f {{
    let light = saturate(value.rgb);
    let curve = 1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(12.92 * light, curve, light > vec3f(0.0031308)), value.a);
}}\n\n"
    )
}

//! Names and declares each of the kernel's parameters, in the place that was planned for it.

use super::memory::{Address, Memory, Narrow, Shift, Space, assemble};
use super::text::{Code, Namer};
use super::texture::Texture;
use super::types::{Value, bits, holder};
use super::writer::Writer;
use crate::ir::{Access, Extent, Module, Param, ParamKind, Scalar, Step};
use crate::memory::{Cells, Form, Layout, Placement, Plan, TableBuffer};
use kernelgraph_abi::hook;
use kernelgraph_abi::markup::{Blank, Choice, SUFFIX};
use std::fmt::Write;

/// How the text reaches a parameter.
pub enum Home {
    /// Fields of the launch struct, put together.
    Fields(Value),
    /// An array in the launch struct.
    Array(Memory),
    Override(String),
    /// A buffer or workgroup memory; a slice has a length.
    Memory {
        memory: Memory,
        len: Option<Code>,
    },
    Stream(Stream),
    Texture(Texture),
}

/// An `#[each]` element that the entry point loads, passes to the kernel's function, and stores.
pub struct Stream {
    /// Its field of the binding struct.
    pub field: usize,
    /// The buffer, when a thread takes one element.
    pub single: Memory,
    /// The buffer, when a thread takes several.
    pub batch: Option<Memory>,
}

pub struct Params {
    pub homes: Vec<Home>,
    /// The buffer of the large tables, which is bound after the parameters.
    pub tables: Option<Memory>,
    /// The kernel's fields of the launch struct.
    pub fields: String,
    /// Overrides, bindings and workgroup variables.
    pub declarations: String,
}

/// Where in its memory a path from this parameter starts.
pub fn root_address(param: &Param) -> Address {
    match param.kind {
        ParamKind::Each(_) => {
            Address::default().indexed(&Code::atom("element"), param.ty.layout().size)
        }
        _ => Address::default(),
    }
}

/// Whether a load at this path may run past the end of the buffer.
pub fn overhangs(param: &Param, path: &[Step]) -> bool {
    matches!((param.kind, path), (ParamKind::Slice(_), [Step::Run { .. }]))
}

/// Whether it is a buffer that the kernel may change.
pub fn is_written(param: &Param) -> bool {
    match param.kind {
        ParamKind::Slice(access) | ParamKind::Single(access) | ParamKind::Each(access) => {
            access != Access::Read
        }
        ParamKind::Value | ParamKind::Spec | ParamKind::Shared | ParamKind::Texture(..) => false,
    }
}

/// Whether it is an optional buffer for which a private variable can stand. None can for atomics.
pub fn can_be_absent(param: &Param, form: Form) -> bool {
    let is_optional = param.source.as_ref().is_some_and(|source| source.is_optional);
    is_optional && matches!(form.cells, Cells::Words(_)) && !form.tiled
}

impl Params {
    pub fn new(w: &mut Writer, module: &Module, plan: &Plan) -> Self {
        let params = Self {
            homes: Vec::new(),
            tables: None,
            fields: Choice::Reports.when(&format!("    node{SUFFIX}: u32,\n")),
            declarations: String::new(),
        };
        let mut builder = Builder { w, params, field_names: Namer::default(), field: 0 };
        builder.field_names.local("node");
        let bundle = plan.can_bundle.contains(&true).then(|| builder.w.names.global("bundle"));
        let mut textures = String::new();
        for (index, param) in module.kernel.params.iter().enumerate() {
            let home = match plan.params[index] {
                Placement::Fields => builder.fields(param),
                Placement::Array => builder.array(param),
                Placement::Override => builder.spec(param),
                Placement::Workgroup { form, bytes } => builder.shared(param, form, bytes),
                Placement::Buffer(form) => {
                    let bundle = bundle.clone().filter(|_| plan.can_bundle[index]);
                    builder.buffer(param, form, bundle, plan.can_hook[index])
                }
                Placement::Stream { single, batch } => {
                    builder.stream(param, single, batch, plan.prefers_lanes)
                }
                Placement::Texture(bindings) => {
                    let ParamKind::Texture(_, ty) = param.kind else {
                        unreachable!("only a texture is placed as one")
                    };
                    let (texture, declarations) =
                        Texture::new(builder.w, &param.name, ty, bindings);
                    textures += &declarations;
                    Home::Texture(texture)
                }
            };
            builder.params.homes.push(home);
            builder.field += usize::from(param.kind != ParamKind::Shared);
        }
        (0..plan.params.len()).for_each(|param| _ = builder.count_units(module, param));
        if let Some(bundle) = bundle {
            let binding = Blank::Binding;
            let line =
                format!("@group(0) @binding({binding}) var<storage, read> {bundle}: array<u32>;\n");
            builder.params.declarations += &Choice::Bundles.when(&line);
        }
        builder.params.tables = plan.tables.as_ref().map(|buffer| builder.tables(module, buffer));
        builder.params.declarations += &textures;
        builder.params
    }
}

struct Builder<'a> {
    w: &'a mut Writer,
    params: Params,
    field_names: Namer,
    /// The current parameter's field of the binding struct, which has none for workgroup memory.
    field: usize,
}

impl Builder<'_> {
    /// The declaration of a field of the launch struct, and its path.
    fn launch_field(names: &mut Namer, wanted: &str, ty: &str) -> (String, String) {
        let name = names.global(wanted);
        (format!("    {name}: {ty},\n"), format!("launch.{name}"))
    }

    fn array(&mut self, param: &Param) -> Home {
        let ty = format!("array<vec4u, {}>", Layout::Words.size(&param.ty).div_ceil(16));
        let (declaration, path) = Self::launch_field(&mut self.field_names, &param.name, &ty);
        self.params.fields += &declaration;
        Home::Array(Memory::own(path, Layout::Words, 16))
    }

    fn fields(&mut self, param: &Param) -> Home {
        let (names, fields) = (&mut self.field_names, &mut self.params.fields);
        let size = Layout::Words.size(&param.ty);
        let mut leaf = |w: &mut Writer, at: u64, scalar: Scalar| {
            let mut word = |at: u64, ty: Scalar| {
                let name = if size == 4 {
                    param.name.clone()
                } else {
                    format!("{}_{}", param.name, at / 4)
                };
                let (declaration, path) = Self::launch_field(names, &name, ty.name());
                fields.push_str(&declaration);
                Code::atom(path)
            };
            match bits(scalar) {
                64 => w.join_words(word(at, Scalar::U32), word(at + 4, Scalar::U32), scalar),
                1 => word(at, Scalar::U32).binary("!=", &Code::number(0)),
                _ => word(at, holder(scalar)),
            }
        };
        Home::Fields(assemble(self.w, Layout::Words, (&param.ty, 0), &|_| false, &mut leaf))
    }

    /// An `f32` travels as its bits, since an override may not be infinite or NaN.
    fn spec(&mut self, param: &Param) -> Home {
        let (suffix, ty, default) = match param.ty.as_scalar().map(holder) {
            Some(Scalar::F32) => ("_bits", "u32", "0"),
            Some(Scalar::Bool) => ("", "bool", "false"),
            Some(Scalar::I32) => ("", "i32", "1"),
            _ => ("", "u32", "1"),
        };
        let name = self.w.names.global(&format!("{}{suffix}", param.name));
        let _ = writeln!(self.params.declarations, "override {name}: {ty} = {default};");
        Home::Override(name)
    }

    fn shared(&mut self, param: &Param, form: Form, size: u64) -> Home {
        let name = self.w.names.global(&param.name);
        let mut memory = Memory::new(name.clone(), Space::Workgroup, form);
        if matches!(form.cells, Cells::Words(_)) && (form.lane_stores || form.tiled) {
            memory.split = Some(Choice::ScalarCells);
        }
        if !param.len.is_empty() {
            memory.units = Some(self.w.names.global(&format!("{}_units", param.name)));
        }
        // NVIDIA's driver packs these variables end to end, and then loads matrices from them as if
        // each began at a multiple of 16 bytes.
        let ty = memory.declared_type(self.w, Some(size.max(1).next_multiple_of(16)));
        let _ = writeln!(self.params.declarations, "var<workgroup> {name}: {ty};");
        Home::Memory { memory, len: None }
    }

    /// Declares the length of shared memory that the pipeline sizes, once every spec has its name.
    fn count_units(&mut self, module: &Module, param: usize) -> Option<()> {
        let Params { homes, declarations, .. } = &mut self.params;
        let Home::Memory { memory, .. } = &homes[param] else { return None };
        let (name, param, unit) =
            (memory.units.as_ref()?, &module.kernel.params[param], memory.unit);
        let mut bytes = Code::number(memory.layout.size(param.ty.part(0)?));
        for factor in &param.len {
            bytes = match *factor {
                Extent::Fixed(factor) => bytes.by("*", factor.into()),
                Extent::Spec(spec) => {
                    let Home::Override(factor) = &homes[spec.index()] else { return None };
                    bytes.binary("*", &Code::atom(factor).apply("u32"))
                }
            };
        }
        // Like all workgroup memory, it takes a multiple of 16 bytes.
        let rows = Code::call("max", &[bytes.by("+", 15).by("/", 16), Code::number(1)]);
        writeln!(declarations, "override {name}: u32 = {};", rows.by("*", 16 / unit)).ok()
    }

    /// A buffer's memory, in all the forms that the runtime can choose.
    /// `is_always_shifted` says that this form is chosen only together with a shift.
    fn storage(&mut self, param: &Param, form: Form, is_always_shifted: bool) -> Memory {
        let space = Space::Storage { written: is_written(param) };
        let mut memory = Memory::new(self.w.names.global(&param.name), space, form);
        let shifted = Choice::Shifted(self.field);
        let wanted = format!("{}_start", param.name);
        let (declaration, start) = Self::launch_field(&mut self.field_names, &wanted, "u32");
        self.params.fields += &shifted.when(&declaration);
        let straddles = param.ty.layout().align < 4 && !form.tiled;
        memory.shift = Some(Shift {
            choice: shifted,
            start: Code::atom(start),
            straddles,
            is_certain: is_always_shifted,
        });
        memory.split = (memory.cells != Cells::HalfVectors).then_some(Choice::Split(self.field));
        memory.narrow = form.narrow_store.and_then(|store| match store.is_of_halves {
            true => Some(Narrow::Halves(self.field)),
            false => store.can_join.then_some(Narrow::Bytes(self.field)),
        });
        memory
    }

    fn declare_binding(&mut self, name: &str, ty: &str) {
        let access = Choice::Writable(self.field).either("read_write", "read");
        let binding = Blank::Binding;
        let line = format!("@group(0) @binding({binding}) var<storage, {access}> {name}: {ty};\n");
        self.params.declarations += &Choice::Bound(self.field).when(&line);
    }

    fn tables(&mut self, module: &Module, buffer: &TableBuffer) -> Memory {
        let space = Space::Storage { written: false };
        let memory = Memory::new(self.w.names.global("tables"), space, buffer.form);
        let (name, ty) = (&memory.name, memory.declared_type(self.w, None));
        let (text, binding) = (&mut self.params.declarations, Blank::Binding);
        for (table, offset) in module.tables.iter().zip(&buffer.offsets) {
            if let Some(offset) = offset {
                let _ = writeln!(text, "// `{}` starts at byte {offset}.", table.name);
            }
        }
        let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, read> {name}: {ty};");
        memory
    }

    fn buffer(
        &mut self,
        param: &Param,
        form: Form,
        bundle: Option<String>,
        can_hook: bool,
    ) -> Home {
        let len = matches!(param.kind, ParamKind::Slice(_)).then(|| {
            let wanted = format!("{}_len", param.name);
            let (declaration, path) = Self::launch_field(&mut self.field_names, &wanted, "u32");
            self.params.fields += &declaration;
            Code::atom(path)
        });
        if can_hook {
            let names = if is_written(param) { hook::STORE } else { hook::LOAD };
            let declaration = format!("    {}: u32,\n", names.len);
            self.params.fields += &Choice::Hooked(self.field).when(&declaration);
        }
        let mut memory = self.storage(param, form, false);
        memory.hooked_field = can_hook.then_some(self.field);
        memory.bundle = bundle.map(|name| (Choice::Bundled(self.field), name));
        let ty = memory.declared_type(self.w, None);
        self.declare_binding(&memory.name, &ty);
        if can_be_absent(param, form) {
            let (name, ty) = (&memory.name, memory.declared_type(self.w, Some(1)));
            let is_absent = memory.absent.insert(Choice::Absent(self.field));
            self.params.declarations += &is_absent.when(&format!("var<private> {name}: {ty};\n"));
        }
        Home::Memory { memory, len }
    }

    fn stream(
        &mut self,
        param: &Param,
        single: Form,
        batch: Option<Form>,
        prefers_batch: bool,
    ) -> Home {
        let single = self.storage(param, single, prefers_batch);
        let mut ty = single.declared_type(self.w, None);
        let batch = batch.map(|form| Memory::new(single.name.clone(), single.space, form));
        if let Some(batch) = &batch {
            ty = Choice::Batched.either(&batch.declared_type(self.w, None), &ty);
        }
        self.declare_binding(&single.name, &ty);
        Home::Stream(Stream { field: self.field, single, batch })
    }
}

//! Gives each of the kernel's parameters its place in the module.

use super::memory::{
    Address, Cells, Layout, Memory, Shift, Space, Use, UseKind, any_leaf, array, assemble, is_large,
};
use super::text::{Code, Namer};
use super::types::{Value, bits, holder, is_narrow};
use super::writer::Writer;
use crate::analysis::traits::Traits;
use crate::ir::{
    Access, Expr, Function, Kernel, Operand, Param, ParamKind, Place, Root, Scalar, Step, Stmt,
    Type, visit,
};
use kernelgraph_abi::markup::{Blank, Choice, SUFFIX};
use std::fmt::Write;
use std::rc::Rc;

/// A larger value is an array in the uniform buffer, and is read only where it is used.
const MOST_FIELD_BYTES: u64 = 128;

/// The workgroup memory that every device has.
const PORTABLE_WORKGROUP_BYTES: u64 = 16_384;

/// The elements that a thread of a simple map takes: a 16-byte access of words, or a word of bytes.
pub const LANES: u32 = 4;

/// A longer body is not worth repeating for each lane.
const MOST_BATCHED_STATEMENTS: usize = 1000;

/// Where a parameter is found.
pub enum Home {
    /// Fields of the launch struct, put together.
    Fields(Value),
    /// An array in the launch struct.
    Table(Memory),
    Override(String),
    /// A buffer or workgroup memory; a slice has a length.
    Memory {
        memory: Memory,
        len: Option<Code>,
    },
    Stream(Stream),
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
    /// The kernel's fields of the launch struct.
    pub fields: String,
    /// Overrides, bindings and workgroup variables.
    pub declarations: String,
    pub workgroup_bytes: u64,
    /// The kernel knows a thread only by its global index.
    pub linear: bool,
    pub lanes: u32,
}

/// An element's bytes, as the widest integers that they fill.
pub fn raw_type(size: u64) -> Type {
    let width = super::memory::gcd(size, 4);
    array([Scalar::U8, Scalar::U16, Scalar::U32][width as usize / 2], size / width)
}

/// What a path from this parameter starts at.
pub fn root_type(param: &Param) -> Type {
    match param.kind {
        ParamKind::Slice(_) => Type::Array(Rc::new(param.ty.clone()), 0),
        _ => param.ty.clone(),
    }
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

fn is_streamed(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Each(Access::Read | Access::Write))
        && !is_large(&param.ty)
        && !is_large(&raw_type(param.ty.layout().size))
}

/// Several lanes pay where a map is bound by memory and its elements are smaller than an access.
fn lanes(kernel: &Kernel, traits: &Traits) -> u32 {
    let each = || kernel.params.iter().filter(|param| matches!(param.kind, ParamKind::Each(_)));
    let size = |param: &Param| param.ty.layout().size;
    let largest = each().map(size).max().unwrap_or(0);
    let splits_words = each().any(|p| p.kind == ParamKind::Each(Access::Write) && size(p) % 4 != 0);
    let gathers = kernel.params.iter().any(|param| matches!(param.kind, ParamKind::Slice(_)));
    let is_simple =
        !traits.loops && traits.size <= MOST_BATCHED_STATEMENTS && each().all(is_streamed);
    let pays = if splits_words { largest <= 32 } else { (1..16).contains(&largest) && !gathers };
    if is_simple && pays { LANES } else { 1 }
}

/// What one statement does to a parameter, and where.
type Reach = (UseKind, Vec<Step>);

fn use_kind(function: &Function, stmt: &Stmt) -> UseKind {
    let matrix_scalar = |operand| match function.type_of(operand) {
        Type::Matrix(matrix) => matrix.scalar,
        _ => Scalar::F32,
    };
    match *stmt {
        Stmt::Store { .. } => UseKind::Store,
        Stmt::Let(_, Expr::Load(_)) => UseKind::Load,
        Stmt::Let(_, Expr::UniformLoad(..)) => UseKind::UniformLoad,
        Stmt::Let(id, Expr::MatrixLoad(_)) => UseKind::TileLoad(matrix_scalar(Operand::Value(id))),
        Stmt::MatrixStore { value, .. } => UseKind::TileStore(matrix_scalar(value)),
        _ => UseKind::Atomic,
    }
}

fn uses_of(param: &Param, layout: Layout, accesses: &[Reach]) -> Vec<Use> {
    let (start, root) = (root_address(param), root_type(param));
    let to_use = |(kind, path): &Reach| {
        let (address, ty) = start.clone().walk(layout, &root, path, |_| Code::atom(""));
        Use { kind: *kind, address, ty }
    };
    accesses.iter().map(to_use).collect()
}

impl Params {
    pub fn new(w: &mut Writer, kernel: &Kernel, traits: &Traits, linear: bool) -> Self {
        let mut accesses = vec![Vec::new(); kernel.params.len()];
        visit::walk(&kernel.body.body, &mut |stmt| {
            if let Some(Place { root: Root::Param(param), path, .. }) = stmt.place() {
                accesses[param.index()].push((use_kind(&kernel.body, stmt), path.clone()));
            }
        });
        let params = Self {
            homes: Vec::new(),
            fields: Choice::Reports.when(&format!("    node{SUFFIX}: u32,\n")),
            declarations: String::new(),
            workgroup_bytes: 0,
            linear,
            lanes: if linear { lanes(kernel, traits) } else { 1 },
        };
        let mut builder = Builder { w, kernel, params, field_names: Namer::default(), field: 0 };
        builder.field_names.local("node");
        for (param, accesses) in kernel.params.iter().zip(&accesses) {
            let home = match param.kind {
                ParamKind::Value => builder.value(param),
                ParamKind::Spec => builder.spec(param),
                ParamKind::Shared => builder.shared(param, accesses),
                _ if is_streamed(param) => builder.stream(param),
                _ => builder.buffer(param, accesses),
            };
            builder.params.homes.push(home);
            builder.field += usize::from(param.kind != ParamKind::Shared);
        }
        builder.params
    }
}

struct Builder<'a> {
    w: &'a mut Writer,
    kernel: &'a Kernel,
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

    fn value(&mut self, param: &Param) -> Home {
        let (names, fields) = (&mut self.field_names, &mut self.params.fields);
        let size = Layout::Words.size(&param.ty);
        if size > MOST_FIELD_BYTES || is_large(&param.ty) {
            let ty = format!("array<vec4u, {}>", size.div_ceil(16));
            let (declaration, path) = Self::launch_field(names, &param.name, &ty);
            fields.push_str(&declaration);
            return Home::Table(Memory::own(path, Layout::Words, 16));
        }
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

    /// Narrow scalars get a word each if that spares atomics and every device has the room.
    fn shared(&mut self, param: &Param, accesses: &[Reach]) -> Home {
        let all_shared = self.kernel.params.iter().filter(|p| p.kind == ParamKind::Shared);
        let spread = all_shared.map(|p| Layout::Words.size(&p.ty).saturating_add(15) & !15);
        let has_room = spread.fold(0, u64::saturating_add) <= PORTABLE_WORKGROUP_BYTES;
        let name = self.w.names.global(&param.name);
        let plan = |layout, uses: &[Use]| {
            Memory::plan(name.clone(), Space::Workgroup, layout, &param.ty, uses)
        };

        let uses = uses_of(param, Layout::Host, accesses);
        let mut memory = plan(Layout::Host, &uses);
        let has_usize =
            any_leaf(&param.ty, &|leaf| leaf.as_scalar().is_some_and(Scalar::is_pointer_sized));
        let is_narrow = any_leaf(&param.ty, &|leaf| {
            leaf.as_scalar().is_some_and(|s| is_narrow(s) || s == Scalar::Bool)
        });
        let splits_words = is_narrow && uses.iter().any(|u| u.splits_words(Layout::Host));
        if !memory.tiled && (has_usize || splits_words && has_room) {
            memory = plan(Layout::Words, &uses_of(param, Layout::Words, accesses));
        }
        memory.split = memory.lane_stores.then_some(Choice::WholeVectors);

        let size = memory.layout.size(&param.ty).clamp(1, u32::MAX.into());
        self.params.workgroup_bytes += size.next_multiple_of(16);
        let ty = memory.declared_type(self.w, Some(size));
        let _ = writeln!(self.params.declarations, "var<workgroup> {name}: {ty};");
        Home::Memory { memory, len: None }
    }

    /// A buffer's memory, in all the forms that the runtime can choose.
    fn storage(&mut self, param: &Param, ty: &Type, uses: &[Use]) -> Memory {
        let written = !matches!(
            param.kind,
            ParamKind::Slice(Access::Read)
                | ParamKind::Single(Access::Read)
                | ParamKind::Each(Access::Read)
        );
        let name = self.w.names.global(&param.name);
        let mut memory = Memory::plan(name, Space::Storage { written }, Layout::Host, ty, uses);
        let shifted = Choice::Shifted(self.field);
        let wanted = format!("{}_start", param.name);
        let (declaration, start) = Self::launch_field(&mut self.field_names, &wanted, "u32");
        self.params.fields += &shifted.when(&declaration);
        let is_certain = is_streamed(param) && self.params.lanes > 1;
        let straddles = param.ty.layout().align < 4 && !memory.tiled;
        memory.shift = Some(Shift { choice: shifted, start, straddles, is_certain });
        memory.split = (memory.cells != Cells::HalfVectors).then_some(Choice::Split(self.field));
        memory
    }

    fn declare_binding(&mut self, name: &str, ty: &str) {
        let access = Choice::Writable(self.field).either("read_write", "read");
        let binding = Blank::Binding;
        let line = format!("@group(0) @binding({binding}) var<storage, {access}> {name}: {ty};\n");
        self.params.declarations += &Choice::Bound(self.field).when(&line);
    }

    fn buffer(&mut self, param: &Param, accesses: &[Reach]) -> Home {
        let len = matches!(param.kind, ParamKind::Slice(_)).then(|| {
            let wanted = format!("{}_len", param.name);
            let (declaration, path) = Self::launch_field(&mut self.field_names, &wanted, "u32");
            self.params.fields += &declaration;
            Code::atom(path)
        });
        let uses = uses_of(param, Layout::Host, accesses);
        let memory = self.storage(param, &param.ty, &uses);
        let ty = memory.declared_type(self.w, None);
        self.declare_binding(&memory.name, &ty);
        Home::Memory { memory, len }
    }

    fn stream(&mut self, param: &Param) -> Home {
        let is_written = param.kind == ParamKind::Each(Access::Write);
        let kind = if is_written { UseKind::Store } else { UseKind::Load };
        let whole = |size: u64| {
            [Use {
                kind,
                address: Address::default().indexed(&Code::atom(""), size),
                ty: raw_type(size),
            }]
        };
        let size = param.ty.layout().size;
        let single = self.storage(param, &raw_type(size), &whole(size));
        let mut ty = single.declared_type(self.w, None);
        let batch = (self.params.lanes > 1).then(|| {
            let size = size * u64::from(LANES);
            Memory::plan(
                single.name.clone(),
                single.space,
                Layout::Host,
                &raw_type(size),
                &whole(size),
            )
        });
        if let Some(batch) = &batch {
            ty = Choice::Batched.either(&batch.declared_type(self.w, None), &ty);
        }
        self.declare_binding(&single.name, &ty);
        Home::Stream(Stream { field: self.field, single, batch })
    }
}

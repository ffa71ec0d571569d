//! Memory planning: decides where a kernel's parameters and tables lie on a GPU, and in what form.
//!
//! It reads optimised IR and writes no text. A plan holds for every slot and every device: what
//! depends on those is left for the runtime to choose.

mod form;
mod layout;
mod per_thread;
mod tables;
mod zeroing;

pub use form::{Cells, Form};
pub use layout::{Layout, Move, WIDEST, array, gcd, is_large, raw_type, root_type};
pub use tables::TableBuffer;

use crate::analysis::demands::Demands;
use crate::analysis::survey::Survey;
use crate::analysis::traits::{Input, Traits};
use crate::ir::{Access, Expr, Kernel, Module, Param, ParamId, ParamKind, Root, Stmt, Type, visit};
use form::{Use, UseKind};
use kernelgraph_abi::texture::TextureBindings;
use layout::any_leaf;
use std::ops::Range;

/// A larger value is an array in the uniform buffer, and is read only where it is used.
const MOST_FIELD_BYTES: u64 = 128;

/// More launch words than this would crowd a fused chain's uniform buffer.
const MOST_FUSED_WORDS: u64 = 120;

/// The workgroup memory that every device has.
const PORTABLE_WORKGROUP_BYTES: u64 = 16_384;

/// The storage buffers that every device can bind.
const PORTABLE_BINDINGS: usize = 8;

/// The elements that a thread of a simple map takes: a 16-byte access of words, or a word of bytes.
pub const BATCH: u32 = 4;

/// A longer body is not worth repeating for each element of a batch.
const MOST_BATCHED_STATEMENTS: usize = 1000;

#[derive(Debug)]
pub struct Plan {
    /// One for each of the kernel's parameters.
    pub params: Vec<Placement>,
    /// For each parameter, whether it can share a binding with others on a device that has too few.
    pub can_bundle: Vec<bool>,
    /// For each parameter, whether maps can be fused into its accesses.
    pub can_hook: Vec<bool>,
    /// For each parameter, the bytes of it to zero at the start. Only shared memory has any.
    pub zeroed: Vec<Range<u64>>,
    pub tables: Option<TableBuffer>,
    /// The kernel knows a thread only by its global index, so any grid may run as a line.
    pub linear: bool,
    /// How many `#[each]` elements one thread can take.
    pub lanes: u32,
    /// It is faster with all its lanes, even by itself.
    pub prefers_lanes: bool,
    /// It is a map that can share a dispatch with others.
    pub fusible: bool,
    /// Its threads are independent, and do so little that starting them is much of their time.
    pub is_brief: bool,
    /// Its statements, with those of its helpers.
    pub statements: usize,
    /// As wgpu counts them, less the memory whose length the pipeline decides.
    pub workgroup_bytes: u64,
    /// What one thread's large locals take.
    pub spill_bytes: u64,
}

/// Where a parameter lies.
#[derive(Debug)]
pub enum Placement {
    /// In the launch struct, with a field for each word.
    Fields,
    /// In the launch struct, as an array of vectors.
    Array,
    Override,
    Workgroup {
        form: Form,
        bytes: u64,
    },
    /// In a buffer, where the kernel reads and writes it.
    Buffer(Form),
    /// An `#[each]` element that the entry point loads, passes to the kernel, and stores.
    Stream {
        /// The buffer, when a thread takes one element.
        single: Form,
        /// The buffer, when a thread takes several.
        batch: Option<Form>,
    },
    Texture(TextureBindings),
}

/// Each turn that a brief kernel takes is another copy of it for the driver to compile.
const MOST_BRIEF_STATEMENTS: usize = 150;

pub fn plan(module: &Module, survey: &Survey, demands: &Demands) -> Plan {
    let kernel = &module.kernel;
    let linear = !demands.whole_workgroups
        && survey.kernel.inputs.iter().all(|&input| input == Input::GlobalIndex);
    let spill_bytes = kernel.spill_bytes();
    let is_light = linear && spill_bytes == 0;
    let (lanes, prefers_lanes) = if is_light { lanes(kernel, &survey.kernel) } else { (1, false) };

    let mut accesses = vec![Vec::new(); kernel.params.len()];
    collect_accesses(&kernel.body.body, &mut accesses);
    let place = |(id, (param, accesses)): (u32, (&Param, &Vec<&Stmt>))| match param.kind {
        ParamKind::Value => value(&param.ty),
        ParamKind::Spec => Placement::Override,
        ParamKind::Shared => shared(kernel, param, accesses),
        ParamKind::Texture(..) => Placement::Texture(texture_bindings(kernel, ParamId(id))),
        ParamKind::Each(_) if is_streamed(param) => stream(param, lanes),
        ParamKind::Slice(_) | ParamKind::Single(_) | ParamKind::Each(_) => {
            let uses = uses(kernel, param, Layout::Host, accesses);
            let mut form = Form::choose(Layout::Host, &param.ty, &uses);
            if let Some(store) = &mut form.narrow_store {
                // Nothing would order a neighbour's store before this thread's next access.
                store.can_join &=
                    stores_last(&kernel.body.body, Root::Param(ParamId(id)), false).is_some();
            }
            Placement::Buffer(form)
        }
    };
    let params: Vec<_> = (0..).zip(kernel.params.iter().zip(&accesses)).map(place).collect();

    let workgroup_bytes =
        kernel.params.iter().zip(&params).map(|(param, placement)| match placement {
            Placement::Workgroup { bytes, .. } if param.len.is_empty() => {
                bytes.next_multiple_of(16)
            }
            _ => 0,
        });
    let workgroup_bytes = workgroup_bytes.sum();
    let fusible = is_light && is_plain_map(kernel, &params);
    let (zeroed, tables) = (zeroed(kernel, &params), TableBuffer::plan(module, survey));
    let bundles = needs_many_bindings(kernel, tables.is_some());
    let can_bundle = |(param, placement)| bundles && can_bundle(param, placement);
    let can_bundle = kernel.params.iter().zip(&params).map(can_bundle).collect();
    let can_hook = |at: usize| can_hook(&kernel.params[at], &params[at], &accesses[at]);
    let traits = &survey.kernel;
    // A map moves enough memory in each thread to keep up, and taking turns slows it.
    let is_brief = !(fusible || demands.whole_workgroups || traits.subgroups || traits.prints)
        && (traits.loops, spill_bytes) == (0, 0)
        && traits.size <= MOST_BRIEF_STATEMENTS;
    Plan {
        is_brief,
        can_hook: (0..params.len()).map(can_hook).collect(),
        statements: survey.kernel.size,
        prefers_lanes,
        params,
        can_bundle,
        zeroed,
        tables,
        linear,
        lanes,
        fusible,
        workgroup_bytes,
        spill_bytes,
    }
}

fn texture_bindings(kernel: &Kernel, texture: ParamId) -> TextureBindings {
    let mut bindings = TextureBindings::default();
    visit::walk(&kernel.body.body, &mut |stmt| match stmt {
        Stmt::TextureStore { texel, .. } if texel.texture == texture => bindings.is_stored = true,
        Stmt::Let(_, Expr::TextureLoad(texel)) if texel.texture == texture => {
            bindings.is_read = true;
            if let Some(sampler) = texel.sampler.filter(|it| it.is_linear()) {
                bindings.filters[sampler.edge() as usize] = true;
            }
        }
        _ => {}
    });
    bindings
}

/// One binding is kept for the report buffer.
fn needs_many_bindings(kernel: &Kernel, has_tables: bool) -> bool {
    let is_buffer = |param: &&Param| {
        matches!(param.kind, ParamKind::Slice(_) | ParamKind::Single(_) | ParamKind::Each(_))
    };
    let spills = kernel.spill_bytes() > kernelgraph_abi::launch::MOST_UNSPILLED_BYTES;
    let own = 1 + usize::from(has_tables) + usize::from(spills);
    kernel.params.iter().filter(is_buffer).count() + own > PORTABLE_BINDINGS
}

/// Whether it is read-only, and read in plain words.
fn can_bundle(param: &Param, placement: &Placement) -> bool {
    matches!(param.kind, ParamKind::Slice(Access::Read) | ParamKind::Single(Access::Read))
        && matches!(placement, Placement::Buffer(Form { cells: Cells::Words(_), tiled: false, .. }))
}

/// Whether it asks for a hook, and is either only read or only written, in whole cells of words.
fn can_hook(param: &Param, placement: &Placement, accesses: &[&Stmt]) -> bool {
    let &Placement::Buffer(Form { cells: Cells::Words(_), tiled: false, lane_stores, .. }) =
        placement
    else {
        return false;
    };
    let only_stores = !lane_stores && accesses.iter().all(|it| matches!(it, Stmt::Store { .. }));
    param.wants_hook && (param.kind == ParamKind::Slice(Access::Read) || only_stores)
}

fn zeroed(kernel: &Kernel, placements: &[Placement]) -> Vec<Range<u64>> {
    let layout = |(param, placement): (&Param, &Placement)| match placement {
        Placement::Workgroup { form, .. } if !param.is_scratch => Some(form.layout),
        _ => None,
    };
    let layouts: Vec<_> = kernel.params.iter().zip(placements).map(layout).collect();
    if layouts.iter().all(Option::is_none) {
        return vec![0..0; layouts.len()];
    }
    zeroing::read_first(kernel, &layouts)
}

/// Whether `root` may have been stored into after the block, given whether it has been before. `None`
/// if any access to it may follow a store.
fn stores_last(block: &[Stmt], root: Root, has_stored: bool) -> Option<bool> {
    block.iter().try_fold(has_stored, |has_stored, stmt| match stmt {
        _ if stmt.place().is_some_and(|place| place.root == root) => {
            (!has_stored).then_some(matches!(stmt, Stmt::Store { .. }))
        }
        Stmt::For(_) | Stmt::Loop { .. } => {
            // One pass follows another.
            let after = stores_last(stmt.blocks().next()?, root, has_stored)?;
            (after == has_stored).then_some(after)
        }
        _ => stmt
            .blocks()
            .try_fold(has_stored, |any, arm| Some(any | stores_last(arm, root, has_stored)?)),
    })
}

/// Adds to each parameter's list the statements that read or write it.
fn collect_accesses<'k>(block: &'k [Stmt], accesses: &mut [Vec<&'k Stmt>]) {
    for stmt in block {
        if let Some(Root::Param(param)) = stmt.place().map(|place| place.root) {
            accesses[param.index()].push(stmt);
        }
        stmt.blocks().for_each(|inner| collect_accesses(inner, accesses));
    }
}

fn uses(kernel: &Kernel, param: &Param, layout: Layout, accesses: &[&Stmt]) -> Vec<Use> {
    // An `#[each]` element is already one step into its buffer.
    let stride = if matches!(param.kind, ParamKind::Each(_)) { param.ty.layout().size } else { 0 };
    let root = root_type(param);
    let to_use = |stmt: &&Stmt| {
        let place = stmt.place()?;
        let (moves, ty) = layout.follow(&root, &place.path);
        Some(Use::new(UseKind::of(&kernel.body, stmt), ty, stride, &moves, place.span))
    };
    accesses.iter().filter_map(to_use).collect()
}

fn value(ty: &Type) -> Placement {
    if Layout::Words.size(ty) > MOST_FIELD_BYTES || is_large(ty) {
        Placement::Array
    } else {
        Placement::Fields
    }
}

/// Narrow scalars get a word each if that spares atomics and every device has the room.
fn shared(kernel: &Kernel, param: &Param, accesses: &[&Stmt]) -> Placement {
    let all_shared = kernel.params.iter().filter(|param| param.kind == ParamKind::Shared);
    let spread = all_shared.map(|param| Layout::Words.size(&param.ty).saturating_add(15) & !15);
    let has_room = spread.fold(0, u64::saturating_add) <= PORTABLE_WORKGROUP_BYTES;

    let packed_uses = uses(kernel, param, Layout::Host, accesses);
    let mut form = Form::choose(Layout::Host, &param.ty, &packed_uses);
    let is_narrow = any_leaf(&param.ty, &|leaf| leaf.layout().size < 4);
    let splits_words = is_narrow && packed_uses.iter().any(|it| it.splits_words(Layout::Host));
    if !form.tiled && splits_words && has_room {
        form =
            Form::choose(Layout::Words, &param.ty, &uses(kernel, param, Layout::Words, accesses));
    }
    Placement::Workgroup { form, bytes: form.layout.size(&param.ty).clamp(1, u32::MAX.into()) }
}

fn is_streamed(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Each(Access::Read | Access::Write))
        && !is_large(&param.ty)
        && !is_large(&raw_type(param.ty.layout().size))
}

fn stream(param: &Param, lanes: u32) -> Placement {
    let is_written = param.kind == ParamKind::Each(Access::Write);
    let kind = if is_written { UseKind::Store } else { UseKind::Load };
    let form = |elements: u32| {
        let size = param.ty.layout().size * u64::from(elements);
        let raw = raw_type(size);
        Form::choose(Layout::Host, &raw, &[Use::new(kind, raw.clone(), size, &[], param.span)])
    };
    Placement::Stream { single: form(1), batch: (lanes > 1).then(|| form(lanes)) }
}

/// The lanes that it can have, and whether they pay. They do where a map is bound by memory and its
/// elements are smaller than an access. One that gathers has them only for the sake of what it is
/// fused with.
fn lanes(kernel: &Kernel, traits: &Traits) -> (u32, bool) {
    let each = || kernel.params.iter().filter(|param| matches!(param.kind, ParamKind::Each(_)));
    let size = |param: &Param| param.ty.layout().size;
    let largest = each().map(size).max().unwrap_or(0);
    let splits_words = each().any(|p| p.kind == ParamKind::Each(Access::Write) && size(p) % 4 != 0);
    let gathers = kernel
        .params
        .iter()
        .any(|param| matches!(param.kind, ParamKind::Slice(_) | ParamKind::Texture(..)));
    let is_simple =
        traits.loops == 0 && traits.size <= MOST_BATCHED_STATEMENTS && each().all(is_streamed);
    let is_small = if splits_words { largest <= 32 } else { (1..16).contains(&largest) };
    if is_simple && is_small { (BATCH, splits_words || !gathers) } else { (1, false) }
}

/// Whether it has `#[each]` elements, all of them streams, few launch words and no texture.
fn is_plain_map(kernel: &Kernel, placements: &[Placement]) -> bool {
    // The first word is the node's.
    let (mut words, mut has_stream) = (1, false);
    for (param, placement) in kernel.params.iter().zip(placements) {
        words += match (placement, param.kind) {
            (Placement::Array | Placement::Texture(_), _)
            | (Placement::Buffer(_), ParamKind::Each(_)) => return false,
            (Placement::Fields, _) => Layout::Words.size(&param.ty) / 4,
            (Placement::Override | Placement::Workgroup { .. }, _) => 0,
            // Its start, and its length too if it is a slice.
            (Placement::Buffer(_), ParamKind::Slice(_)) => 2,
            (Placement::Buffer(_) | Placement::Stream { .. }, _) => 1,
        };
        has_stream |= matches!(placement, Placement::Stream { .. });
    }
    has_stream && words <= MOST_FUSED_WORDS
}

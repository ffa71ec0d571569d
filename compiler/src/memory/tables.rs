//! Moves a kernel's large constant tables out of its shader, into one buffer.
//!
//! A table in the shader is a variable of each thread, and drivers take long to compile a large one.

use super::form::{Form, Use, UseKind};
use super::layout::{Layout, WIDEST};
use crate::analysis::survey::Survey;
use crate::ir::{Module, ParamKind, Place, Root, Scalar, Type, visit};

/// A table of up to this many scalars is not worth a binding.
const SMALL_SCALARS: u64 = 256;

/// The most scalars that a shader holds in all its tables. WebGPU promises a thread 8 KiB of such
/// variables, and naga reads no longer list of elements.
const MOST_SHADER_SCALARS: u64 = 2047;

/// The storage buffers that every device has, less the one for reports.
const PORTABLE_BUFFERS: usize = 7;

/// The tables lie in it in order, in Rust's layout, each at a multiple of 16 bytes.
#[derive(Debug)]
pub struct TableBuffer {
    pub form: Form,
    /// For each of the module's tables, its first byte, if it lies here.
    pub offsets: Vec<Option<u64>>,
    pub bytes: u64,
}

impl TableBuffer {
    /// `None` if all tables stay in the shader.
    pub(super) fn plan(module: &Module, survey: &Survey) -> Option<Self> {
        if module.tables.is_empty() {
            return None;
        }
        let uses = uses_of_tables(module, survey);
        let is_buffer =
            |kind| matches!(kind, ParamKind::Slice(_) | ParamKind::Single(_) | ParamKind::Each(_));
        let buffers = module.kernel.params.iter().filter(|param| is_buffer(param.kind)).count();
        // One binding more could keep the kernel off some devices.
        let largest_kept =
            if buffers < PORTABLE_BUFFERS { SMALL_SCALARS } else { MOST_SHADER_SCALARS };

        let (mut offsets, mut bytes, mut buffer_uses) = (Vec::new(), 0, Vec::new());
        let mut room = MOST_SHADER_SCALARS;
        for (table, uses) in module.tables.iter().zip(uses) {
            let scalars = if uses.is_empty() { 0 } else { table.ty.leaf_count() };
            if scalars <= largest_kept.min(room) {
                room -= scalars;
                offsets.push(None);
            } else {
                offsets.push(Some(bytes));
                bytes += table.ty.layout().size.next_multiple_of(WIDEST);
                buffer_uses.extend(uses);
            }
        }
        let form = Form::choose(Layout::Host, &Type::Scalar(Scalar::U32), &buffer_uses);
        (bytes > 0).then_some(Self { form, offsets, bytes })
    }

    /// What the buffer holds.
    pub fn contents(&self, module: &Module) -> Vec<u8> {
        let mut contents = vec![0; self.bytes as usize];
        for (table, offset) in module.tables.iter().zip(&self.offsets) {
            if let &Some(offset) = offset {
                table.value.write_bytes(&table.ty, &mut contents[offset as usize..]);
            }
        }
        contents
    }
}

/// For each table, the loads from it in the kernel and in the helpers that are called.
fn uses_of_tables(module: &Module, survey: &Survey) -> Vec<Vec<Use>> {
    let mut uses = vec![Vec::new(); module.tables.len()];
    let helpers = module.functions.iter().zip(&survey.called);
    let called = helpers.filter_map(|(helper, is_called)| is_called.then_some(helper));
    for function in called.chain([&module.kernel.body]) {
        visit::walk(&function.body, &mut |stmt| {
            if let Some(Place { root: Root::Table(table), path, .. }) = stmt.place() {
                let (moves, ty) = Layout::Host.follow(&module.tables[table.index()].ty, path);
                uses[table.index()].push(Use::new(
                    UseKind::Load,
                    ty,
                    0,
                    &moves,
                    module.kernel.span,
                ));
            }
        });
    }
    uses
}

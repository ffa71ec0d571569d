//! Has a recording scheduled for a GPU: maps fused as far as its limits allow, and steps side by side.

use super::barriers::{self, Turn};
use super::shader::{MAX_STAGES, ParamCode};
use crate::exec::Capabilities;
use crate::recording::{Dispatch, Recording, Size};
use crate::schedule::{
    self, ChainLimits, DispatchTraits, Fusible, HookPlace, Host, Outline, Script, Strategy,
};
use std::sync::Arc;

/// The launch words of a chain that belong to none of its stages, with room to spare.
const SHARED_WORDS: usize = 16;

/// `recording` has been checked.
pub(super) fn plan(
    recording: &Arc<Recording>,
    device: &Capabilities,
    fuse: bool,
) -> (Script, Vec<Turn>) {
    let limits = &device.limits;
    let chain_limits = ChainLimits {
        tasks: MAX_STAGES,
        // One binding is kept for the report buffer.
        bindings: limits.max_storage_buffers_per_shader_stage.saturating_sub(1) as usize,
        words: (limits.max_uniform_buffer_binding_size as usize / 4).saturating_sub(SHARED_WORDS),
        // A binding reaches out to aligned offsets on both sides of its slot.
        binding_bytes: (limits.max_storage_buffer_binding_size.min(u32::MAX.into()) as usize)
            .saturating_sub(2 * limits.min_storage_buffer_offset_alignment as usize),
    };
    let outline = Outline::of(recording, |dispatch| DispatchTraits {
        observable: dispatch.can_report(),
        fusible: fusible(dispatch, device),
        host: host(dispatch),
    });
    let mut schedule = schedule::plan(outline, Strategy::Overlapped(fuse.then_some(chain_limits)));
    let turns = barriers::arrange(&mut schedule);
    (Script::new(recording, schedule), turns)
}

fn fusible(dispatch: &Dispatch, device: &Capabilities) -> Option<Fusible> {
    let code = &dispatch.info.gpu;
    if dispatch.grid.is_some() || !code.fusible {
        return None;
    }
    let [threads, ..] = dispatch.most_threads()?;
    // In a hook there is no grid for the device to compare counts with.
    let sizes = || dispatch.each_bindings().map(|binding| binding.slot.size());
    let count =
        |size: Size| size.follows.count.map(|count| (count.place, count.formula, size.most));
    let lengths_agree = sizes().zip(sizes().skip(1)).all(|(a, b)| count(a) == count(b));
    (threads > 0).then_some(Fusible {
        threads,
        words: words(dispatch),
        own_bindings: usize::from(!code.tables.is_empty()),
        // A host's thread would run the loops of many elements, one after another.
        statements: (!code.has_loops(device.has_float_atomics()) && lengths_agree)
            .then_some(code.statements),
        prints: code.prints,
    })
}

fn host(dispatch: &Dispatch) -> Option<Box<Host>> {
    let info = dispatch.info;
    let place = |name: &str| {
        let field = info.params.iter().position(|param| param.name == name)?;
        let ParamCode::Buffer { can_hook: true, unit, .. } = info.gpu.params[field] else {
            return None;
        };
        let index = dispatch.bindings().position(|binding| binding.name == name)?;
        Some(HookPlace { index, cell_bytes: unit as usize })
    };
    let loads: Vec<_> = dispatch.hooks.loads.into_iter().flatten().filter_map(place).collect();
    let store = dispatch.hooks.store.and_then(place);
    let is_host = (store.is_some() || !loads.is_empty()) && info.gpu.spill_bytes == 0;
    let own_bindings = usize::from(!info.gpu.tables.is_empty());
    is_host.then(|| Box::new(Host { loads, store, words: words(dispatch), own_bindings }))
}

/// A parameter adds at most six words to its value's: padding, or its lengths and its start.
fn words(dispatch: &Dispatch) -> usize {
    1 + dispatch.arguments.values.len() + 6 * dispatch.info.params.len()
}

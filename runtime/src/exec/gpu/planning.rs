//! Has a recording scheduled for a GPU: maps fused as far as its limits allow, and steps side by side.

use super::barriers::{self, Turn};
use super::shader::MAX_STAGES;
use crate::recording::{Dispatch, Recording};
use crate::schedule::{self, ChainLimits, DispatchTraits, Fusible, Outline, Script, Strategy};
use std::sync::Arc;

/// The launch words of a chain that belong to none of its stages, with room to spare.
const SHARED_WORDS: usize = 16;

/// `recording` has been checked.
pub(super) fn plan(
    recording: &Arc<Recording>,
    limits: &wgpu::Limits,
    fuse: bool,
) -> (Script, Vec<Turn>) {
    let chain_limits = ChainLimits {
        tasks: MAX_STAGES,
        // One binding is kept for the report buffer.
        bindings: limits.max_storage_buffers_per_shader_stage.saturating_sub(1) as usize,
        words: (limits.max_uniform_buffer_binding_size as usize / 4).saturating_sub(SHARED_WORDS),
    };
    let outline = Outline::of(recording, |dispatch| DispatchTraits {
        observable: dispatch.can_report(),
        fusible: fusible(dispatch),
    });
    let mut schedule = schedule::plan(outline, Strategy::Overlapped(fuse.then_some(chain_limits)));
    let turns = barriers::arrange(&mut schedule);
    (Script { recording: recording.clone(), schedule: Arc::new(schedule) }, turns)
}

fn fusible(dispatch: &Dispatch) -> Option<Fusible> {
    if dispatch.grid.is_some() || !dispatch.info.gpu.fusible {
        return None;
    }
    let [threads, ..] = dispatch.threads().ok()??;
    // A parameter adds at most six words to its value's: padding, or a length and a start.
    let words = 1 + dispatch.arguments.values.len() + 6 * dispatch.info.params.len();
    let own_bindings = usize::from(!dispatch.info.gpu.tables.is_empty());
    (threads > 0).then_some(Fusible { threads, words, own_bindings })
}

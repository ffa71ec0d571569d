//! Turns each call of `algo` into the nodes that carry it out.
//!
//! That happens anew in each `compile`, on a copy, so an algorithm can suit what was recorded after
//! it, and can be asked again for kernels that every device takes.

use super::{Graph, GraphState};
use crate::error::Origin;
use crate::recording::{Derivation, Op, Recorded, Recording};
use std::collections::HashSet;
use std::{cell::RefCell, sync::Arc};

/// Records the nodes of one call.
pub(crate) type Expansion = Arc<dyn Fn(&Graph) + Send + Sync>;

/// One of two ways to the same result. A plan takes the same one throughout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KernelRoute {
    /// The faster one, with kernels that a driver might refuse.
    Preferred,
    /// The one with kernels that every device takes.
    Portable,
}

/// The call that is being expanded.
#[derive(Clone)]
#[cfg_attr(not(feature = "algo"), allow(dead_code))]
pub(super) struct Expanding {
    pub call: usize,
    pub position: usize,
    pub derivation: Derivation,
    pub origin: Origin,
    pub route: KernelRoute,
    /// A map takes the elements of one of its results.
    pub feeds_map: bool,
}

impl Graph {
    pub(super) fn expanded(&self, route: KernelRoute) -> GraphState {
        let state = self.state.borrow();
        let (nodes, recording) = (&state.recording.nodes, &*state.recording);
        let empty = Recording {
            nodes: Vec::with_capacity(nodes.len()),
            roots: recording.roots.clone(),
            lengths: recording.lengths.clone(),
            ..*recording
        };
        let copy = GraphState { recording: Arc::new(empty), ..state.clone() };
        let copy = Self { device: self.device.clone(), state: RefCell::new(copy) };
        let mapped = mapped_roots(recording, self.device.capabilities().has_float_atomics());
        for node in nodes {
            Arc::make_mut(&mut copy.state.borrow_mut().recording).nodes.push(node.clone());
            // A call with a bad handle is left for the check, which reports mistakes in order.
            if let Op::Composite(composite) = &node.op
                && recording.check_handles(&node.op).and_then(|()| node.op.check_sizes()).is_ok()
            {
                let feeds_map = composite.outputs.iter().any(|slot| mapped.contains(&slot.root));
                let (&Recorded { call, position, derivation, .. }, origin) =
                    (node, node.origin.clone());
                copy.state.borrow_mut().expanding =
                    Some(Expanding { call, position, derivation, origin, route, feeds_map });
                state.expansions[&position](&copy);
            }
        }
        copy.state.into_inner()
    }
}

/// The roots whose elements a map takes that could run in a hook.
fn mapped_roots(recording: &Recording, has_float_atomics: bool) -> HashSet<usize> {
    let dispatches = recording.nodes.iter().filter_map(|node| match &node.op {
        Op::Dispatch(it) if it.grid.is_none() && it.info.gpu.fusible => Some(it),
        _ => None,
    });
    let maps = dispatches.filter(|it| !it.info.gpu.has_loops(has_float_atomics));
    maps.flat_map(|map| map.each_bindings().map(|binding| binding.slot.root)).collect()
}

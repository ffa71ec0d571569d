//! What a graph recorded, as plain data, and the rules that it must obey on any device.
//!
//! Recording checks nothing. [`Recording::check`] runs first in `compile`, and everything after it
//! may assume that slots are this graph's and in bounds.

mod buffers;
mod check;
mod coverage;
mod dispatch;
mod grid;
mod host;
mod kernel;
mod limits;
mod ranges;
mod scratch;
mod slot;

pub use buffers::{Buffers, HasSlots, Shaped};
pub(crate) use dispatch::{Argument, Binding, Dispatch};
pub use grid::Grid;
pub(crate) use grid::{Sides, Unit, spell};
pub(crate) use host::{Array, HostArray, NewHostArray, new_host_array, zeroed_vec};
pub use kernel::{Arguments, Kernel};
pub(crate) use limits::DeviceLimits;
pub(crate) use ranges::RangeSet;
pub(crate) use slot::{ElementType, GraphId, NodeRef, SlotRef};
pub use slot::{Node, Readback, Slot};

use crate::error::{KernelRoute, Origin};
use crate::info::{Access, FirstUse, Shape};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub id: GraphId,
    pub roots: Vec<RootSlot>,
    pub nodes: Vec<Recorded>,
    /// Which nodes run where an algorithm recorded two ways to its result.
    pub route: KernelRoute,
    /// A plan changed a dispatch that had filled a scratch slot, so that it no longer does. From
    /// then on no dispatch is counted on for that, so that a plan is made anew at most once.
    pub has_lost_coverage: bool,
}

/// A whole slot, before any slicing.
#[derive(Clone, Debug)]
pub(crate) struct RootSlot {
    pub source: RootSource,
    pub len: usize,
    pub element: ElementType,
    pub origin: Origin,
}

/// What a root holds at the start of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RootSource {
    Upload,
    Input,
    Zeros,
    /// Zeros too, but a read that can find nothing else is a mistake.
    Scratch,
    /// Scratch that is never cleared: an algorithm promises to write all of it that is read.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    Workspace,
    Import,
}

impl RootSource {
    pub fn is_scratch(self) -> bool {
        matches!(self, Self::Scratch | Self::Workspace)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    pub op: Op,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Dispatch(Dispatch),
    Copy { from: SlotRef, to: SlotRef },
    Fill { to: SlotRef, value: Arc<[u8]> },
    Read { from: SlotRef, new_array: NewHostArray },
}

impl Recording {
    pub fn new() -> Self {
        Self {
            id: GraphId::fresh(),
            roots: Vec::new(),
            nodes: Vec::new(),
            route: KernelRoute::Preferred,
            has_lost_coverage: false,
        }
    }

    /// The nodes that make up the graph, each with its index.
    pub fn nodes_on_route(&self) -> impl Iterator<Item = (usize, &Recorded)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter(|(_, node)| node.origin.route.is_none_or(|route| route == self.route))
    }

    /// The dispatch that the node `index` is known to be.
    pub fn dispatch(&self, index: usize) -> &Dispatch {
        match &self.nodes[index].op {
            Op::Dispatch(dispatch) => dispatch,
            _ => unreachable!("node {index} was recorded as a dispatch"),
        }
    }

    /// The value of the fill that the node `index` is known to be.
    pub fn fill_value(&self, index: usize) -> &[u8] {
        match &self.nodes[index].op {
            Op::Fill { value, .. } => value,
            _ => unreachable!("node {index} was recorded as a fill"),
        }
    }

    pub fn dispatch_mut(&mut self, index: usize) -> &mut Dispatch {
        match &mut self.nodes[index].op {
            Op::Dispatch(dispatch) => dispatch,
            _ => unreachable!("node {index} was recorded as a dispatch"),
        }
    }
}

impl RootSlot {
    pub fn bytes(&self) -> usize {
        self.len.saturating_mul(self.element.size)
    }

    pub fn describe(&self) -> String {
        format!("the slot from {} at {}", self.origin, self.origin.line())
    }
}

impl Op {
    /// Every slot that it names, with the sources first.
    pub fn slots(&self) -> impl Iterator<Item = Binding<'_>> {
        let plain = |name, slot, access| {
            Some(Binding { name, slot, shape: Shape::Slice, access, first_use: FirstUse::Unknown })
        };
        let (from, dispatch, to) = match self {
            Self::Dispatch(it) => {
                (it.grid_slot().and_then(|slot| plain("grid", slot, Access::Read)), Some(it), None)
            }
            Self::Copy { from, to } => {
                (plain("from", from, Access::Read), None, plain("to", to, Access::Overwrite))
            }
            Self::Fill { to, .. } => (None, None, plain("slot", to, Access::Overwrite)),
            Self::Read { from, .. } => (plain("slot", from, Access::Read), None, None),
        };
        from.into_iter().chain(dispatch.into_iter().flat_map(Dispatch::bindings)).chain(to)
    }
}

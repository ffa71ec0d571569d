//! What a graph recorded, as plain data, and the rules that it must obey on any device.
//!
//! Recording checks nothing. [`Recording::check`] runs first in `compile`, and everything after it
//! may assume that slots are this graph's and in bounds.

mod buffers;
mod check;
mod coverage;
mod dispatch;
mod flaw;
mod grid;
mod host;
mod kernel;
mod length;
mod limits;
mod op;
mod ranges;
#[cfg(feature = "algo")]
mod renaming;
mod scratch;
mod size;
mod slot;
mod texture;

pub use buffers::{Buffers, HasSlots, Shaped};
pub(crate) use dispatch::{Argument, Binding, Dispatch};
pub use grid::Grid;
pub(crate) use grid::{Unit, spell};
pub(crate) use host::{Array, HostArray, NewHostArray, new_host_array, zeroed_vec};
pub use kernel::{Arguments, Kernel};
pub use length::Length;
pub(crate) use limits::DeviceLimits;
pub(crate) use op::Op;
pub(crate) use ranges::RangeSet;
pub(crate) use size::{CountPlace, Follows, Formula, MOST_COUNTS, Size};
pub(crate) use slot::{ElementType, GraphId, NodeRef, SlotRef};
pub use slot::{Node, Readback, Slot};
pub use texture::TextureSlot;
#[cfg(feature = "algo")]
pub(crate) use {dispatch::Hooks, op::Composite, renaming::Renaming, size::Count};

use crate::builtins::texture::layout::TextureLayout;
use crate::error::Origin;

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub id: GraphId,
    pub roots: Vec<RootSlot>,
    pub nodes: Vec<Recorded>,
    /// The lengths that the host sets.
    pub lengths: Vec<RecordedLength>,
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
    /// Set if it is a texture, whose elements are its texels.
    pub texture: Option<TextureLayout>,
    pub origin: Origin,
    /// The [`Recorded::position`] of the node that came next, by which a loop knows what its body made.
    pub made_before: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordedLength {
    pub most: usize,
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
    /// Scratch that holds an algorithm's result. It is cleared only where that does not reach.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    Result,
    /// What an algorithm left there in the run before, or zeros in the first.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    Kept,
    Import,
}

impl RootSource {
    pub fn is_scratch(self) -> bool {
        matches!(self, Self::Scratch | Self::Workspace | Self::Result)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    pub op: Op,
    pub origin: Origin,
    /// The index that the user's handle has. All the nodes of one algorithm share theirs.
    pub call: usize,
    /// Its index before the calls of `algo` were expanded, whose nodes share theirs. Without
    /// gradients it is the same as `call`.
    pub position: usize,
    pub derivation: Derivation,
}

/// Why a node is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "algo"), allow(dead_code))]
pub(crate) enum Derivation {
    /// The user recorded it, or the call of `algo` that it is part of.
    Recorded,
    /// A gradient needs it.
    Gradient,
    /// It runs this call of the user's again, or backwards, and so takes that one's values and grid.
    Mirrors(usize),
}

impl Recording {
    pub fn new() -> Self {
        Self {
            id: GraphId::fresh(),
            roots: Vec::new(),
            nodes: Vec::new(),
            lengths: Vec::new(),
            has_lost_coverage: false,
        }
    }

    /// The node that the user knows by the index `call`.
    pub fn node_of_call(&self, call: usize) -> Option<usize> {
        let first = self.nodes.partition_point(|node| node.call < call);
        (first..self.nodes.len()).find(|&node| !self.nodes[node].is_derived())
    }

    /// What the host's lengths are until a plan sets them.
    pub fn greatest_lengths(&self) -> Vec<usize> {
        self.lengths.iter().map(|length| length.most).collect()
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

impl Recorded {
    pub fn is_derived(&self) -> bool {
        self.derivation != Derivation::Recorded
    }

    /// Whether it is one of the nodes that carry out a call of `algo`.
    pub fn is_part(&self) -> bool {
        self.origin.algorithm.is_some()
    }
}

impl RootSlot {
    pub fn bytes(&self) -> usize {
        self.len.saturating_mul(self.element.size)
    }

    pub fn describe(&self) -> String {
        let kind = if self.texture.is_some() { "texture" } else { "slot" };
        format!("the {kind} from {} at {}", self.origin, self.origin.line())
    }
}

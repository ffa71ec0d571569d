//! What the planner knows of a graph: pieces of memory, and tasks that touch ranges of them.

use super::reach::{CountRead, Reach, Varying};
use crate::builtins::texture::layout::TextureLayout;
use crate::info::Access;
use crate::recording::{RootSource, Size};
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

/// A graph in recorded order. Running its tasks one by one defines what it means.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// The recording's roots under their own indices, then the planner's additions.
    pub roots: Vec<PlannedRoot>,
    /// For each of the recording's roots, the call that came just after it was made.
    pub made_before: Vec<usize>,
    pub tasks: Vec<Task>,
    /// By the nodes that begin them.
    pub loops: HashMap<usize, Loop>,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    /// At least 1.
    pub passes: u64,
    /// It has a flag, and so may end before any pass.
    pub is_conditional: bool,
    /// Its body made the roots that came just before one of these calls.
    pub calls: RangeInclusive<usize>,
    /// Its body changes the counts whose version there is this or more.
    pub first_version: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlannedRoot {
    pub bytes: usize,
    pub role: RootRole,
    /// Set if it is a texture, which can share memory only with another just like it.
    pub texture: Option<TextureLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RootRole {
    /// The content of this recorded root, which a run must leave as it is.
    Constant(usize),
    /// This recorded root's buffer, whose content counts after the run.
    Import(usize),
    /// Cleared wherever a task may read it before another has written it.
    Zeros,
    /// Tasks write all of it that is read.
    Uncleared,
    /// Zeros when the plan is made, and from then on what its tasks left there.
    Kept,
}

impl RootRole {
    pub fn of(source: RootSource, root: usize) -> Self {
        match source {
            RootSource::Upload | RootSource::Input => Self::Constant(root),
            RootSource::Import => Self::Import(root),
            RootSource::Zeros | RootSource::Scratch | RootSource::Result => Self::Zeros,
            RootSource::Workspace => Self::Uncleared,
            RootSource::Kept => Self::Kept,
        }
    }

    /// Whether it needs memory only from its first use to its last.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Zeros | Self::Uncleared)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub work: Work,
    pub uses: Vec<Use>,
    /// It shows in more than the memory it writes: it reads back, prints or may report a fault.
    pub observable: bool,
    pub fusible: Option<Fusible>,
    pub host: Option<Box<Host>>,
    /// The counts that its sizes follow, in order.
    pub counts: Vec<CountRead>,
    /// The task that reads those for it.
    pub counted_by: Option<usize>,
    /// The task that begins the innermost loop with a flag that it lies in.
    pub gate: Option<usize>,
}

/// Each index is that of a recorded node, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// Uses its buffer parameters in order.
    Dispatch(usize),
    /// Uses each count that this node follows, and serves later nodes that follow the same.
    ReadCounts(usize),
    /// Uses its flag, if it has one. No step moves across it, or across the loop's end.
    BeginLoop(usize),
    /// The index is that of the loop's beginning.
    EndLoop(usize),
    /// Says that the algorithm's nodes, which come next, replace all of its uses. It never runs.
    Promise(usize),
    /// From the first use to the second, which are in different roots.
    Copy(usize),
    Fill(usize),
    Read(usize),
    /// Gives a root its content at the start of a run or a pass, as a copy from the first use to the second.
    Restore {
        root: usize,
    },
    Clear {
        root: usize,
    },
}

impl Work {
    pub fn is_dispatch(self) -> bool {
        matches!(self, Self::Dispatch(_) | Self::ReadCounts(_))
    }

    pub fn bounds_loop(self) -> bool {
        matches!(self, Self::BeginLoop(_) | Self::EndLoop(_))
    }

    pub fn node(self) -> Option<usize> {
        match self {
            Self::Dispatch(node)
            | Self::ReadCounts(node)
            | Self::BeginLoop(node)
            | Self::EndLoop(node)
            | Self::Promise(node)
            | Self::Copy(node)
            | Self::Fill(node)
            | Self::Read(node) => Some(node),
            Self::Restore { .. } | Self::Clear { .. } => None,
        }
    }
}

/// What a map must agree on with its neighbours to share their dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fusible {
    /// At the greatest lengths.
    pub threads: u32,
    /// Its share of the launch words of a chain.
    pub words: usize,
    /// The bindings that it needs beside those of its slots.
    pub own_bindings: usize,
    /// How long it is, unless it can be in no hook.
    pub statements: Option<usize>,
    pub prints: bool,
}

/// A kernel that maps can be fused into. `words` and `own_bindings` are as in [`Fusible`].
#[derive(Clone, Debug)]
pub(crate) struct Host {
    /// At most one of these takes maps.
    pub loads: Vec<HookPlace>,
    pub store: Option<HookPlace>,
    pub words: usize,
    pub own_bindings: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HookPlace {
    /// Among the host's uses.
    pub index: usize,
    /// What the host loads or stores at a time.
    pub cell_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub root: usize,
    /// All that it can span.
    pub bytes: Range<usize>,
    /// Set if it can end sooner. What follows then holds as far as it goes.
    pub varying: Option<Arc<Varying>>,
    /// `Overwrite` only if every byte is certain to be written.
    pub access: Access,
    /// Nothing of what the bytes held shows in the task or after it. That is so with `Overwrite`,
    /// and with a `Write` that happens to reach them all.
    pub replaces: bool,
    /// It is a `Write` that reads nothing, though it may leave some bytes as they are.
    pub is_blind: bool,
    /// The element's type, where thread `i` touches element `i` and no other.
    pub each: Option<&'static str>,
    /// Whether anything reads these bytes after the task. [`super::liveness`] sets it.
    pub needed_after: bool,
}

impl Use {
    pub fn new(root: usize, bytes: Range<usize>, access: Access) -> Self {
        Self {
            root,
            bytes,
            access,
            replaces: access == Access::Overwrite,
            varying: None,
            is_blind: false,
            each: None,
            needed_after: true,
        }
    }

    pub fn reads(&self) -> bool {
        self.access != Access::Overwrite
    }

    pub fn writes(&self) -> bool {
        self.access != Access::Read
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
    }

    /// In bytes.
    pub fn size(&self) -> Size {
        self.varying.as_ref().map_or(self.bytes.len().into(), |varying| varying.size)
    }

    pub fn reach(&self) -> Reach {
        self.varying.as_ref().map_or(Reach::default(), |varying| varying.reach)
    }

    /// Whether both are the same bytes in every run.
    pub fn same_range(&self, other: &Self) -> bool {
        (self.root, &self.bytes) == (other.root, &other.bytes) && self.reach() == other.reach()
    }

    /// Whether each thread finds the same element through both.
    pub fn same_elements(&self, other: &Self) -> bool {
        self.each.is_some() && self.each == other.each && self.same_range(other)
    }
}

impl Task {
    pub fn new(work: Work, uses: Vec<Use>) -> Self {
        Self {
            work,
            uses,
            observable: matches!(work, Work::Read(_)),
            fusible: None,
            host: None,
            counts: Vec::new(),
            counted_by: None,
            gate: None,
        }
    }

    pub fn count_uses(&self) -> impl Iterator<Item = Use> {
        let places = self.counts.iter().map(|read| read.place);
        places.map(|it| Use::new(it.root, it.offset..it.offset + size_of::<u32>(), Access::Read))
    }

    /// The roots of its uses and its counts.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        let counts = self.counts.iter().map(|read| read.place.root);
        occupied(&self.uses).map(|it| it.root).chain(counts)
    }

    /// The task that decides on the device whether and how widely it runs, if one does.
    pub fn controller(&self) -> Option<usize> {
        self.counted_by.or(self.gate)
    }

    /// Whether a GPU carries it out within a compute pass. A copy or a fill takes a shader there if
    /// its size is not known in advance.
    pub fn is_computed(&self) -> bool {
        match self.work {
            Work::Read(_) => false,
            work if work.is_dispatch() || work.bounds_loop() => true,
            _ => self.controller().is_some() || self.uses.iter().any(|it| it.varying.is_some()),
        }
    }
}

/// The uses that cover any bytes. An empty one has no hazards and needs no memory.
pub(crate) fn occupied(uses: &[Use]) -> impl Iterator<Item = &Use> + Clone {
    uses.iter().filter(|it| !it.bytes.is_empty())
}

impl Outline {
    /// For each root, whether any of `tasks` writes it.
    pub fn written_roots(&self, tasks: &[Task]) -> Vec<bool> {
        let mut is_written = vec![false; self.roots.len()];
        for it in tasks.iter().flat_map(|task| occupied(&task.uses)) {
            is_written[it.root] |= it.writes();
        }
        is_written
    }

    pub fn add_root(&mut self, bytes: usize, role: RootRole) -> usize {
        self.roots.push(PlannedRoot { bytes, role, texture: None });
        self.roots.len() - 1
    }
}

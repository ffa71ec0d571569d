//! What the planner knows of a graph: pieces of memory, and tasks that touch ranges of them.

use crate::info::Access;
use crate::recording::RootSource;
use std::ops::Range;

/// A graph in recorded order. Running its tasks one by one defines what it means.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// The recording's roots under their own indices, then the planner's additions.
    pub roots: Vec<PlannedRoot>,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlannedRoot {
    pub bytes: usize,
    pub role: RootRole,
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
    /// What launches this node's indirect grid.
    Launch(usize),
}

impl RootRole {
    pub fn of(source: RootSource, root: usize) -> Self {
        match source {
            RootSource::Upload | RootSource::Input => Self::Constant(root),
            RootSource::Import => Self::Import(root),
            RootSource::Zeros | RootSource::Scratch => Self::Zeros,
            RootSource::Workspace => Self::Uncleared,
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
}

/// Each index is that of a recorded node, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// Uses its buffer parameters in order, and then, if it is indirect, its launch.
    Dispatch(usize),
    /// Turns a grid's slot (the first use) into a launch (the second).
    PrepareLaunch(usize),
    /// From the first use to the second, which are in different roots.
    Copy(usize),
    Fill(usize),
    Read(usize),
    /// Gives a root its content at the start of a run, as a copy from the first use to the second.
    Restore {
        root: usize,
    },
    Clear {
        root: usize,
    },
}

impl Work {
    pub fn is_dispatch(self) -> bool {
        matches!(self, Self::Dispatch(_) | Self::PrepareLaunch(_))
    }

    pub fn node(self) -> Option<usize> {
        match self {
            Self::Dispatch(node)
            | Self::PrepareLaunch(node)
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
    pub threads: u32,
    /// Its share of the launch words of a chain.
    pub words: usize,
    /// The bindings that it needs beside those of its slots.
    pub own_bindings: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub root: usize,
    pub bytes: Range<usize>,
    /// `Overwrite` only if every byte is certain to be written.
    pub access: Access,
    /// Nothing of what the bytes held shows in the task or after it. That is so with `Overwrite`,
    /// and with a `Write` that happens to reach them all.
    pub replaces: bool,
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

    /// Whether each thread finds the same element through both.
    pub fn same_elements(&self, other: &Self) -> bool {
        self.each.is_some()
            && (self.root, &self.bytes, self.each) == (other.root, &other.bytes, other.each)
    }
}

impl Task {
    pub fn new(work: Work, uses: Vec<Use>) -> Self {
        Self { work, uses, observable: matches!(work, Work::Read(_)), fusible: None }
    }
}

/// The uses that cover any bytes. An empty one has no hazards and needs no memory.
pub(crate) fn occupied(uses: &[Use]) -> impl Iterator<Item = &Use> + Clone {
    uses.iter().filter(|it| !it.bytes.is_empty())
}

impl Outline {
    pub fn add_root(&mut self, bytes: usize, role: RootRole) -> usize {
        self.roots.push(PlannedRoot { bytes, role });
        self.roots.len() - 1
    }
}

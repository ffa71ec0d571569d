//! What a run replays: each step of a schedule, reduced to the wgpu calls that carry it out.

use super::buffers::BufferLease;
use super::call::Call;
use super::constants::ConstantCell;
use super::download::words_around;
use super::texture::TextureCopies;
use crate::error::Problem;
use crate::recording::Size;
use std::ops::Range;

/// A read of up to this many bytes is copied whole, whatever its length is in the run. That takes
/// no longer, and can be encoded before the length is known.
const SMALL_READ: usize = 256 << 10;

pub(super) struct Command {
    pub action: Action,
    /// For graphics debuggers, if the user gave any.
    pub label: Option<String>,
    /// Set if it controls other commands.
    pub station: Option<Station>,
    /// What comes before and after its calls, if that is anything.
    pub copies: Option<Box<TextureCopies>>,
}

/// What a command needs to decide, on the device, how others run.
pub(super) struct Station {
    pub program: ConstantCell,
    pub answers: BufferLease,
}

pub(super) enum Action {
    Dispatch(Vec<Call>),
    Copy {
        from: wgpu::Buffer,
        bytes: Range<u64>,
        to: wgpu::Buffer,
        offset: u64,
    },
    Clear {
        buffer: wgpu::Buffer,
        bytes: Range<u64>,
    },
    Read(Box<ReadBack>),
    BeginLoop(LoopHead),
    /// `head` is the turn that begins the loop.
    EndLoop {
        head: usize,
        calls: Vec<Call>,
    },
}

#[derive(Clone)]
pub(super) struct ReadBack {
    /// `None` if it can have no bytes.
    pub from: Option<wgpu::Buffer>,
    pub start: usize,
    /// In elements.
    pub size: Size,
    pub element_bytes: usize,
    pub node: usize,
    /// The buffer that has its count, if it follows one, as the first word.
    pub count: Option<wgpu::Buffer>,
}

pub(super) struct LoopHead {
    pub passes: u64,
    /// The turn that ends the loop.
    pub end: usize,
    /// About how many commands one pass encodes.
    pub weight: u64,
    /// If it has a flag, the call that tests that before the first pass, and the one for the others.
    pub tests: Vec<Call>,
}

/// Where downloaded bytes go.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    /// The array of the read that is this node, and the count that it follows.
    Array(usize),
    Count(usize),
    Report,
    Timestamps,
}

impl Command {
    pub fn calls(&self) -> &[Call] {
        match &self.action {
            Action::Dispatch(calls) | Action::EndLoop { calls, .. } => calls,
            Action::BeginLoop(head) => &head.tests,
            Action::Copy { .. } | Action::Clear { .. } | Action::Read(_) => &[],
        }
    }

    pub fn read(&self) -> Option<&ReadBack> {
        if let Action::Read(read) = &self.action { Some(read) } else { None }
    }

    /// All that it has of the plan's constants.
    pub fn cells(&self) -> impl Iterator<Item = ConstantCell> {
        let of_calls = self.calls().iter().flat_map(|call| call.cells.iter().copied());
        of_calls.chain(self.station.as_ref().map(|station| station.program))
    }
}

impl ReadBack {
    pub fn is_small(&self) -> bool {
        self.size.most * self.element_bytes <= SMALL_READ
    }

    /// Whether it copies the same bytes in every run.
    pub fn is_copied_whole(&self) -> bool {
        !self.size.varies() || self.is_small()
    }

    /// What it copies, if the run's length is `len`.
    pub fn bytes(&self, len: usize) -> Range<usize> {
        let len = if self.is_copied_whole() { self.size.most } else { len };
        self.start..self.start + len * self.element_bytes
    }

    /// Its length in a run that has this count.
    pub fn len_for(&self, count: u32, lengths: &[usize]) -> Result<usize, Problem> {
        let counts = self.size.follows.count.map(|it| (it.place, count));
        self.size.value(lengths, counts.as_slice())
    }

    /// What it takes in staging, as far as the host's lengths tell.
    pub fn staged_bytes(&self, lengths: &[usize]) -> usize {
        match self.size.at_lengths(lengths) {
            size if size.is_counted() => words_around(&self.bytes(0)).len() + size_of::<u32>(),
            size => words_around(&self.bytes(size.most)).len(),
        }
    }
}

//! Copies and fills. wgpu copies and clears only whole words, in a number that is known when it
//! encodes them, so a small shader does the rest.

use super::bind::{Binder, Entry};
use super::call::Draft;
use super::commands::Action;
use super::helpers::Helper;
use super::shader::{Effect, GridRule, GroupTiling, Rule, Template};
use crate::error::Problem;
use crate::recording::{Size, Unit};
use crate::schedule::Use;
use std::ops::Range;

/// As `blit.wgsl` has it. What it counts as threads are bytes.
const TILING: GroupTiling = GroupTiling { per_group: [4096, 1, 1], linear: true };

/// The most bytes for one dispatch, well within 65,535 workgroups.
const PIECE_BYTES: u64 = 128 << 20;

/// Where a blit writes.
pub(super) struct Target {
    pub buffer: wgpu::Buffer,
    pub start: usize,
    /// In bytes.
    pub size: Size,
    /// Whom to blame for a count that does not fit.
    pub node: u32,
}

/// What a piece of the target takes its bytes from.
struct Source {
    entry: Entry,
    /// The byte that goes to the start of the piece.
    start: usize,
    /// In words. Zero if it does not repeat.
    period: u32,
    /// Its bytes, which have to be as many as the piece's.
    size: Option<Size>,
}

impl Binder<'_> {
    /// wgpu's own copy, if it can make this one. Neither use is empty or varies, and they lie in
    /// different buffers.
    pub fn plain_copy(&self, from: &Use, to: &Use) -> Option<Action> {
        let words = self.whole_words(to).filter(|_| from.bytes.start.is_multiple_of(4))?;
        let start = from.bytes.start as u64;
        Some(Action::Copy {
            from: self.buffer(from).clone(),
            bytes: start..start + (words.end - words.start),
            to: self.buffer(to).clone(),
            offset: words.start,
        })
    }

    /// wgpu's own clear, if that makes this fill.
    pub fn plain_fill(&self, to: &Use, value: &[u8]) -> Option<Action> {
        let bytes = self.whole_words(to).filter(|_| value.iter().all(|&byte| byte == 0))?;
        Some(Action::Clear { buffer: self.buffer(to).clone(), bytes })
    }

    /// `to` as whole words, if that changes nothing but the padding after its root.
    fn whole_words(&self, to: &Use) -> Option<Range<u64>> {
        let Range { start, end } = to.bytes;
        let ends_well =
            end.is_multiple_of(4) || end == self.script.schedule.outline.roots[to.root].bytes;
        (start.is_multiple_of(4) && ends_well).then(|| start as u64..end.next_multiple_of(4) as u64)
    }

    /// A use that is not empty.
    pub fn target(&self, it: &Use, node: Option<usize>) -> Target {
        let (buffer, node) = (self.buffer(it).clone(), node.unwrap_or(0) as u32);
        Target { buffer, start: it.bytes.start, size: it.size(), node }
    }

    /// Copies a use that is not empty into another buffer.
    pub fn copy(&self, from: &Use, to: &Target) -> Result<Vec<Draft>, Problem> {
        // With counts, the two can have room for different lengths.
        let len = to.size.most.min(from.bytes.len());
        self.blit(to, len, |piece| {
            let start = from.bytes.start + piece.start;
            let (entry, start) = self.around(self.buffer(from), start..start + piece.len());
            Source { entry, start, period: 0, size: Some(part_of(from.size(), piece, len)) }
        })
    }

    /// Fills `to`, whose size is fixed, from the byte `start` of another buffer.
    pub fn copy_bytes(
        &self,
        from: &wgpu::Buffer,
        start: usize,
        to: &Target,
    ) -> Result<Vec<Draft>, Problem> {
        self.blit(to, to.size.most, |piece| {
            let (entry, start) = self.around(from, start + piece.start..start + piece.end);
            Source { entry, start, period: 0, size: None }
        })
    }

    /// A copy from a use that has no room. It writes nothing, but has the device compare the counts.
    pub fn copy_nothing(&self, from: &Use, to: &Target) -> Result<Vec<Draft>, Problem> {
        self.blit(to, 1, |_| {
            let entry = Entry::Constants(vec![0]);
            Source { entry, start: 0, period: 1, size: Some(from.size()) }
        })
    }

    /// `to` holds whole `value`s, and at least one.
    pub fn fill(&self, to: &Target, value: &[u8]) -> Result<Vec<Draft>, Problem> {
        // The fewest words that hold whole values.
        let period = value.len() >> value.len().trailing_zeros().min(2);
        self.blit(to, to.size.most, |piece| {
            let (start, done) = ((to.start + piece.start) % 4, piece.start);
            let byte = |at: usize| value[(at + done + 4 * value.len() - start) % value.len()];
            let words = (0..period)
                .map(|word| u32::from_le_bytes(std::array::from_fn(|at| byte(4 * word + at))));
            let entry = Entry::Constants(words.collect());
            Source { entry, start, period: period as u32, size: None }
        })
    }

    /// The pieces count from the start of the target, of which it writes at most `len` bytes.
    fn blit(
        &self,
        to: &Target,
        len: usize,
        source: impl Fn(Range<usize>) -> Source,
    ) -> Result<Vec<Draft>, Problem> {
        let most = PIECE_BYTES
            .min(self.gpu().capabilities.limits.max_storage_buffer_binding_size / 2)
            as usize;
        let pieces = (0..len).step_by(most).map(|start| start..len.min(start + most));
        let draft = |piece: Range<usize>| {
            let size = part_of(to.size, piece.clone(), len);
            self.blit_piece(to, (piece.clone(), size), source(piece))
        };
        pieces.map(draft).collect()
    }

    fn blit_piece(
        &self,
        to: &Target,
        (piece, size): (Range<usize>, Size),
        source: Source,
    ) -> Result<Draft, Problem> {
        let (target, start) = self.around(&to.buffer, to.start + piece.start..to.start + piece.end);
        let lined_up = source.start as i32 - (start % 4) as i32;
        let (source_word, source_bit) =
            (lined_up.div_euclid(4).cast_unsigned(), 8 * lined_up.rem_euclid(4).cast_unsigned());
        let (bytes, node) = ([piece.len() as u32, 1, 1], to.node);
        let mut words = TILING.words(bytes, TILING.groups(bytes), 0).to_vec();
        words.extend([start as u32, source_word, source_bit, source.period]);
        let grid = size.varies().then_some(GridRule {
            sides: [size, 1.into(), 1.into()],
            unit: Unit::Threads,
            workgroup: [1; 3],
            tiling: TILING,
            most_threads: bytes[0],
            most_reach: u32::MAX,
            node,
        });
        // The host compares what it knows.
        let other = source.size.filter(|other| other.is_counted() || size.is_counted());
        let rules = other.map(|size| Rule { size, effect: Effect::Exactly, node });
        Ok(Draft {
            pipeline: self.gpu().helper(Helper::Blit)?,
            entries: vec![Entry::Launch, source.entry, target],
            template: Template {
                words,
                turns: 1,
                grid: grid.map(Box::new),
                rules: Vec::from_iter(rules),
            },
        })
    }
}

/// The share of `size` that belongs to a piece of `len` bytes. The last piece gets all that is
/// left, so that a size which passes `len` is noticed there.
fn part_of(size: Size, piece: Range<usize>, len: usize) -> Size {
    size.slice(piece.start..if piece.end == len { size.most } else { piece.end })
}

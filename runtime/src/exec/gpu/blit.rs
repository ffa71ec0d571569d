//! Copies and fills. wgpu copies and clears whole words only, so a small shader does the rest.

use super::bind::{Binder, Entry};
use super::commands::{Action, Call, Workgroups};
use super::pipelines::Shader;
use crate::error::Problem;
use crate::schedule::Use;
use std::ops::Range;

/// As `blit.wgsl` declares it.
const WORKGROUP: u32 = 256;

/// The most bytes for one dispatch, well within 65,535 workgroups.
const PIECE_BYTES: u64 = 32 << 20;

/// What a piece of the destination takes its bytes from.
struct BlitSource {
    entry: Entry,
    /// The byte that goes to the start of the piece.
    start: usize,
    /// In words.
    period: u32,
}

impl Binder<'_> {
    /// Neither use is empty, and they lie in different buffers.
    pub fn copy(&mut self, from: &Use, to: &Use) -> Result<Action, Problem> {
        if let Some(words) = self.whole_words(to)
            && from.bytes.start.is_multiple_of(4)
        {
            let bytes =
                from.bytes.start as u64..from.bytes.start as u64 + (words.end - words.start);
            return Ok(Action::Copy {
                from: self.buffer(from).clone(),
                bytes,
                to: self.buffer(to).clone(),
                offset: words.start,
            });
        }
        self.copy_in_calls(from, &self.buffer(to).clone(), to.bytes.start).map(Action::Dispatch)
    }

    /// Copies a use that is not empty to byte `offset` of another buffer, within a compute pass.
    pub fn copy_in_calls(
        &mut self,
        from: &Use,
        to: &wgpu::Buffer,
        offset: usize,
    ) -> Result<Vec<Call>, Problem> {
        self.blit(to, offset..offset + from.bytes.len(), |binder, piece| {
            let start = from.bytes.start + (piece.start - offset);
            let (entry, start) = binder.around(binder.buffer(from), start..start + piece.len());
            BlitSource { entry, start, period: u32::MAX }
        })
    }

    /// `to` holds whole `value`s, and at least one.
    pub fn fill(&mut self, to: &Use, value: &[u8]) -> Result<Action, Problem> {
        if let Some(bytes) = self.whole_words(to)
            && value.iter().all(|&byte| byte == 0)
        {
            return Ok(Action::Clear { buffer: self.buffer(to).clone(), bytes });
        }
        // The fewest words that hold whole values.
        let period = value.len() >> value.len().trailing_zeros().min(2);
        let calls = self.blit(&self.buffer(to).clone(), to.bytes.clone(), |_, piece| {
            let (start, done) = (piece.start % 4, piece.start - to.bytes.start);
            let byte = |at: usize| value[(at + done + 4 * value.len() - start) % value.len()];
            let words = (0..period)
                .map(|word| u32::from_le_bytes(std::array::from_fn(|at| byte(4 * word + at))));
            BlitSource { entry: Entry::Constants(words.collect()), start, period: period as u32 }
        });
        calls.map(Action::Dispatch)
    }

    /// `to` as whole words, if that changes nothing but the padding after its root.
    fn whole_words(&self, to: &Use) -> Option<Range<u64>> {
        let Range { start, end } = to.bytes;
        let ends_well =
            end.is_multiple_of(4) || end == self.script.schedule.outline.roots[to.root].bytes;
        (start.is_multiple_of(4) && ends_well).then(|| start as u64..end.next_multiple_of(4) as u64)
    }

    fn blit(
        &mut self,
        to: &wgpu::Buffer,
        bytes: Range<usize>,
        source: impl Fn(&Self, Range<usize>) -> BlitSource,
    ) -> Result<Vec<Call>, Problem> {
        let most = PIECE_BYTES
            .min(self.gpu().capabilities.limits.max_storage_buffer_binding_size / 2)
            as usize;
        let calls = bytes.clone().step_by(most).map(|start| {
            let piece = start..bytes.end.min(start + most);
            self.blit_piece(to, piece.clone(), source(self, piece))
        });
        calls.collect()
    }

    fn blit_piece(
        &mut self,
        to: &wgpu::Buffer,
        piece: Range<usize>,
        source: BlitSource,
    ) -> Result<Call, Problem> {
        let (target, start) = self.around(to, piece.clone());
        let (start, end) = (start as u32, (start + piece.len()) as u32);
        let words = end.div_ceil(4) - start / 4;
        let masks =
            [u32::MAX << (8 * (start % 4)), u32::MAX >> (8 * (end.next_multiple_of(4) - end))];
        let lined_up = source.start as i32 - (start % 4) as i32;
        let (source_word, source_bit) =
            (lined_up.div_euclid(4).cast_unsigned(), 8 * lined_up.rem_euclid(4).cast_unsigned());
        let uniform =
            vec![start / 4, words, masks[0], masks[1], source_word, source_bit, source.period, 0];
        let pipeline = self.gpu().pipeline(&Shader::Blit, || "copy or fill".to_owned())?;
        let workgroups = Workgroups::Fixed([words.div_ceil(WORKGROUP), 1, 1]);
        self.call(pipeline, vec![Entry::Constants(uniform), source.entry, target], workgroups)
    }
}

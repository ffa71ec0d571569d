//! Copies, clears and fills that involve a texture.
//!
//! wgpu copies only rows whose pitch is a multiple of 256 bytes, and no gate can stop it. Where either
//! matters, the texels pass through a buffer of padded rows, and a shader does the step's real work.

use super::bind::{Binder, Entry, StandIn};
use super::blit::Target;
use super::call::Draft;
use super::helpers::Helper;
use super::shader::{GroupTiling, Template};
use super::texture::{Rows, TextureCopies, TextureCopy, TexturePart};
use crate::error::Problem;
use crate::schedule::{Task, Use, Work};

const PITCH_STEP: usize = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize;

/// Direct3D wants the first row of a copy at a multiple of this many bytes.
const START_STEP: usize = 512;

/// As `rows.wgsl` has it. Each thread takes a word.
const TILING: GroupTiling = GroupTiling { per_group: [256, 1, 1], linear: true };

/// The most bytes for one dispatch, well within 65,535 workgroups.
const PIECE_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub(super) struct TextureTransfer {
    pub drafts: Vec<Draft>,
    pub copies: TextureCopies,
}

impl Binder<'_> {
    /// `None` unless the task is a copy, a clear or a fill with a texture at either end.
    pub fn texture_transfer(&mut self, task: &Task) -> Result<Option<TextureTransfer>, Problem> {
        let (source, target) = match (task.work, &task.uses[..]) {
            (Work::Copy(_) | Work::Restore { .. }, [from, to]) => (Some(from), to),
            (Work::Clear { .. } | Work::Fill(_), [to]) => (None, to),
            _ => return Ok(None),
        };
        let (from, to) = (source.and_then(|it| self.texture_part(it)), self.texture_part(target));
        let Some(shape) = from.clone().or(to.clone()) else { return Ok(None) };
        let (is_gated, mut transfer) = (task.controller().is_some(), TextureTransfer::default());
        let TextureTransfer { drafts, copies } = &mut transfer;

        let in_slot = source.into_iter().chain([target]).find(|it| self.texture_part(it).is_none());
        let tight = in_slot.map(|it| self.tight_rows(it, &shape));
        let direct = match (from.clone(), tight.clone().filter(|it| are_padded(it)), to.clone()) {
            _ if is_gated => None,
            (Some(from), _, Some(to)) => Some(TextureCopy::Between { from, to }),
            (Some(from), Some(to), _) => Some(TextureCopy::Out { from, to }),
            (_, Some(from), Some(to)) => Some(TextureCopy::In { from, to }),
            _ => None,
        };
        if let Some(copy) = direct {
            copies.before.push(copy);
            return copies.check_usages().map(|()| Some(transfer));
        }

        let (mut from_rows, mut to_rows) = (tight.clone(), tight);
        if let Some(from) = from {
            let (rows, _) = self.padded_rows(&from, StandIn::RowsOut)?;
            copies.before.push(TextureCopy::Out { from, to: from_rows.insert(rows).clone() });
        }
        if let Some(to) = to {
            let (rows, bytes) = self.padded_rows(&to, StandIn::RowsIn)?;
            if is_gated {
                copies.before.push(TextureCopy::Out { from: to.clone(), to: rows.clone() });
            }
            if source.is_none() {
                let node = task.work.node();
                let value = node.map_or(&[0][..], |node| self.script.recording.fill_value(node));
                let (buffer, node) = (rows[0].buffer.clone(), node.unwrap_or(0) as u32);
                *drafts =
                    self.fill(&Target { buffer, start: 0, size: bytes.into(), node }, value)?;
            }
            copies.after.push(TextureCopy::In { from: to_rows.insert(rows).clone(), to });
        }
        if let (Some(from), Some(to)) = (from_rows, to_rows) {
            for ((from, to), layers) in from.iter().zip(&to).zip(&shape.levels) {
                drafts.extend(self.copy_rows(
                    from,
                    to,
                    shape.row_bytes(layers),
                    layers.row_count(),
                )?);
            }
        }
        copies.check_usages().map(|()| Some(transfer))
    }

    /// `None` unless the use is of a texture.
    pub fn texture_part(&self, it: &Use) -> Option<TexturePart> {
        let texture = self.resources.buffers[self.script.schedule.buffer(it)?].texture()?;
        Some(texture.part(&it.bytes))
    }

    /// Where a slot has the rows of each level.
    fn tight_rows(&self, it: &Use, shape: &TexturePart) -> Vec<Rows> {
        let mut end = it.bytes.start;
        let rows = shape.levels.iter().map(|layers| {
            let (start, pitch) = (end, shape.row_bytes(layers));
            end += pitch * layers.row_count();
            Rows { buffer: self.buffer(it).clone(), start, pitch }
        });
        rows.collect()
    }

    /// Rows for each level that wgpu can copy, in a stand-in. Also gives the bytes of that.
    fn padded_rows(
        &mut self,
        part: &TexturePart,
        job: StandIn,
    ) -> Result<(Vec<Rows>, usize), Problem> {
        let (mut places, mut end) = (Vec::new(), 0_u64);
        for layers in &part.levels {
            let pitch = part.row_bytes(layers).next_multiple_of(PITCH_STEP);
            let start = end.next_multiple_of(START_STEP as u64);
            end = start + pitch as u64 * layers.row_count() as u64;
            places.push((start as usize, pitch));
        }
        let limit = self.gpu().capabilities.limits.max_buffer_size;
        if end > limit {
            return Err(Problem::TextureOutgrowsBuffer { bytes: end, limit });
        }
        let buffer = self.stand_in(job, end)?;
        let rows = |(start, pitch)| Rows { buffer: buffer.clone(), start, pitch };
        Ok((places.into_iter().map(rows).collect(), end as usize))
    }

    fn copy_rows(
        &self,
        from: &Rows,
        to: &Rows,
        row_bytes: usize,
        count: usize,
    ) -> Result<Vec<Draft>, Problem> {
        let binding_bytes = self.gpu().capabilities.limits.max_storage_buffer_binding_size;
        let most = (PIECE_BYTES.min(binding_bytes / 2) as usize / from.pitch.max(to.pitch)).max(1);
        let piece = |first: usize| {
            let span = |rows: &Rows| (most.min(count - first) - 1) * rows.pitch + row_bytes;
            let bind = |rows: &Rows| {
                let start = rows.start + first * rows.pitch;
                self.around(&rows.buffer, start..start + span(rows))
            };
            let ((source, from_start), (target, to_start)) = (bind(from), bind(to));
            let threads = [(to_start % 4 + span(to)).div_ceil(4) as u32, 1, 1];
            let mut words = TILING.words(threads, TILING.groups(threads), 0).to_vec();
            let own = [from_start, from.pitch, to_start, to.pitch, span(to), row_bytes, 0, 0];
            words.extend(own.map(|word| word as u32));
            Ok(Draft {
                pipeline: self.gpu().helper(Helper::Rows)?,
                entries: vec![Entry::Launch, source, target],
                template: Template { words, turns: 1, grid: None, rules: Vec::new() },
            })
        };
        (0..count).step_by(most).map(piece).collect()
    }
}

fn are_padded(levels: &[Rows]) -> bool {
    levels
        .iter()
        .all(|it| it.start.is_multiple_of(START_STEP) && it.pitch.is_multiple_of(PITCH_STEP))
}

//! The byte at which a place lies, as far as a shader has to work it out.

use crate::ir::{Operand, Step, Type};
use crate::memory::{Layout, Move, WIDEST, gcd};
use crate::wgsl::text::Code;

/// The byte `rows * WIDEST + index * scale + offset` of some memory.
#[derive(Clone, Debug, Default)]
pub struct Address {
    /// Kept apart from `index`, so that drivers see which accesses to a vector's lanes share a base.
    rows: Option<Code>,
    index: Option<Code>,
    pub scale: u64,
    pub offset: u64,
    /// What lies past the first byte may lie past the end of the binding.
    pub overhangs: bool,
}

impl Address {
    /// Follows `path` through `ty`, and gives the type that it ends at. `code` writes an index.
    pub fn walk(
        mut self,
        layout: Layout,
        ty: &Type,
        path: &[Step],
        mut code: impl FnMut(Operand) -> Code,
    ) -> (Self, Type) {
        let (moves, ty) = layout.follow(ty, path);
        for step in moves {
            self = match step {
                Move::Bytes(bytes) => self.plus(bytes),
                Move::Strides { count, stride } => self.indexed(&code(count), stride),
            };
        }
        (self, ty)
    }

    pub fn plus(&self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self.clone() }
    }

    /// Replaces the parts that are worked out at run time.
    pub fn map(&self, mut change: impl FnMut(Code) -> Code) -> Self {
        let [rows, index] = [&self.rows, &self.index].map(|code| code.clone().map(&mut change));
        Self { rows, index, ..*self }
    }

    pub fn indexed(&self, index: &Code, stride: u64) -> Self {
        let starts_row = self.rows.is_none()
            && self.scale.is_multiple_of(WIDEST)
            && !stride.is_multiple_of(WIDEST);
        let (index, scale) = match &self.index {
            _ if stride == 0 => return self.clone(),
            Some(outer) if starts_row => {
                let rows = Some(outer.by("*", self.scale / WIDEST));
                return Self { rows, index: Some(index.clone()), scale: stride, ..*self };
            }
            None => (index.clone(), stride),
            Some(outer) => {
                let scale = gcd(self.scale, stride);
                (
                    outer.by("*", self.scale / scale).binary("+", &index.by("*", stride / scale)),
                    scale,
                )
            }
        };
        Self { index: Some(index), scale, ..self.clone() }
    }

    /// The size of the largest unit within which this byte's place is known now.
    pub fn alignment(&self) -> u64 {
        if self.index.is_some() { gcd(self.scale, WIDEST) } else { WIDEST }
    }

    /// The number of the unit that holds this byte.
    pub fn count(&self, unit: u64) -> Code {
        let Some(index) = &self.index else { return Code::number(self.offset / unit) };
        let grain = gcd(self.scale, unit);
        let rest =
            index.by("*", self.scale / grain).by("+", self.offset / grain).by("/", unit / grain);
        match &self.rows {
            Some(rows) => rows.by("*", WIDEST / unit).binary("+", &rest),
            None => rest,
        }
    }

    /// The number, within its unit, of the part that holds this byte.
    pub fn within(&self, unit: u64, part: u64) -> Result<u64, Code> {
        if self.alignment() >= unit {
            Ok(self.offset % unit / part)
        } else {
            Err(Self { rows: None, ..self.clone() }
                .count(part)
                .binary("%", &Code::number(unit / part)))
        }
    }
}

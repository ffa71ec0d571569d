//! Finds the first mistake in a recording, in the order that it was recorded.

use super::{Binding, DeviceLimits, Dispatch, MOST_COUNTS, Op, RangeSet, Recording};
use crate::error::{Problem, Result};
use crate::info::{Access, Extent, Shape};

impl Recording {
    /// Checks every node at the greatest lengths, including those that the planner will drop.
    ///
    /// `fits_device` adds an executor's own demands of a dispatch that is otherwise valid.
    pub fn check(
        &self,
        limits: &DeviceLimits,
        fits_device: impl Fn(&Dispatch) -> Result<(), Problem>,
    ) -> Result<()> {
        // A texture's shape was checked when it was made.
        for root in self.roots.iter().filter(|root| root.texture.is_none()) {
            root.element
                .check_len(root.len, limits)
                .map_err(|problem| root.origin.blame(problem))?;
        }
        let mut written = vec![RangeSet::default(); self.roots.len()];
        for node in &self.nodes {
            self.check_op(&node.op, limits, &fits_device)
                .and_then(|()| match node.is_part() || node.is_derived() {
                    true => Ok(()),
                    false => self.check_scratch(&node.op, &mut written),
                })
                .map_err(|problem| node.origin.blame(problem))?;
        }
        Ok(())
    }

    fn check_op(
        &self,
        op: &Op,
        limits: &DeviceLimits,
        fits_device: impl Fn(&Dispatch) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.check_handles(op)?;
        let counts = op.counts().len();
        match op {
            _ if counts > MOST_COUNTS => Err(Problem::TooManyCounts { counts, limit: MOST_COUNTS }),
            Op::Dispatch(dispatch) => {
                dispatch.arguments.check_widths(dispatch.info)?;
                self.check_borrows(dispatch)?;
                dispatch.check_levels()?;
                check_workgroup(dispatch, limits)?;
                op.check_sizes()?;
                fits_device(dispatch)
            }
            Op::BeginLoop { flag: Some(flag), .. } if flag.len != 1 => {
                Err(Problem::NotOneFlag { len: flag.len })
            }
            Op::BeginLoop { flag: Some(flag), .. } if flag.size().varies() => {
                Err(Problem::VaryingCount { param: "flag" })
            }
            _ => op.check_sizes(),
        }
    }

    /// Whether its slots and lengths are this graph's, and were made without a mistake.
    pub fn check_handles(&self, op: &Op) -> Result<(), Problem> {
        if let Op::Dispatch(Dispatch { grid: Some(grid), .. }) = op {
            grid.sides.iter().try_for_each(|side| side.check(self.id, "grid"))?;
        }
        op.slots().try_for_each(|binding| binding.slot.check(self.id, binding.name))
    }

    fn check_borrows(&self, dispatch: &Dispatch) -> Result<(), Problem> {
        let mut rest = dispatch.bindings();
        while let Some(first) = rest.next() {
            if let Some(second) = rest.clone().find(|second| !may_coexist(&first, second)) {
                let written = if second.access == Access::Read { first.name } else { second.name };
                let slot = self.roots[first.slot.root].describe();
                if let Shape::Texture(_) = first.shape {
                    let (first, second) = (first.name, second.name);
                    return Err(Problem::TexturesOverlap { first, second, written, slot });
                }
                return Err(Problem::Overlap {
                    first: first.name,
                    first_range: first.slot.indices(),
                    second: second.name,
                    second_range: second.slot.indices(),
                    written,
                    slot,
                });
            }
        }
        Ok(())
    }
}

impl super::ElementType {
    /// The bytes that `len` of these take, if one buffer can hold them.
    pub fn check_len(self, len: usize, limits: &DeviceLimits) -> Result<usize, Problem> {
        let bytes = len as u128 * self.size as u128;
        // Buffers end on a whole word.
        let limit = limits.buffer_bytes.min(isize::MAX as u64) & !3;
        if bytes > limit.into() {
            Err(Problem::BufferTooLarge { len, bytes, limit })
        } else {
            Ok(bytes as usize)
        }
    }
}

/// Rust's borrow rule, by range.
fn may_coexist(first: &Binding, second: &Binding) -> bool {
    let (a, b) = (first.slot.bytes(), second.slot.bytes());
    let disjoint = first.slot.root != second.slot.root || a.start.max(b.start) >= a.end.min(b.end);
    let shared = matches!(
        (first.access, second.access),
        (Access::Read, Access::Read) | (Access::Atomic, Access::Atomic)
    );
    let same_elements = first.shape == Shape::Each
        && second.shape == Shape::Each
        && first.slot.len == second.slot.len;
    disjoint || shared || (same_elements && a == b)
}

fn check_workgroup(dispatch: &Dispatch, limits: &DeviceLimits) -> Result<(), Problem> {
    // Fixed sides go first, so that a `#[spec]` side is told what they leave for it.
    let is_spec = |axis: &usize| matches!(dispatch.info.workgroup[*axis], Extent::Spec(_));
    let axes = (0..3).filter(|axis| !is_spec(axis)).chain((0..3).filter(is_spec));
    let mut threads_left = limits.workgroup_threads;
    for axis in axes {
        let (value, most) =
            (dispatch.workgroup_side(axis), limits.workgroup_sides[axis].min(threads_left));
        if !(1..=i64::from(most)).contains(&value) {
            let side = format!("the workgroup's size along {}", ["x", "y", "z"][axis]);
            let side = match dispatch.info.workgroup[axis] {
                Extent::Spec(param) => format!("`{}`, {side},", dispatch.info.params[param].name),
                Extent::Fixed(_) => side,
            };
            return Err(Problem::BadWorkgroupSide { side, value, most });
        }
        threads_left /= value as u32;
    }
    Ok(())
}

//! Subgroup operations for `algo`'s kernels that also have a way without subgroups.
//!
//! On a device with none the size is 1, and the others must not be reached. A kernel that uses them
//! must also use one of the workgroup operations, which are built on the same.

use super::ops;

#[must_use]
pub fn optional_subgroup_size() -> usize {
    ops::subgroup_size()
}

#[must_use]
pub fn optional_subgroup_ballot(condition: bool) -> [u32; 4] {
    ops::subgroup_ballot(condition)
}

#[must_use]
pub fn optional_subgroup_shuffle(x: u32, lane: usize) -> u32 {
    ops::subgroup_shuffle(x, lane)
}

//! The bytes of one root whose present content something later reads. It may hold more than those,
//! and never fewer.

use super::reach::Reach;
use crate::recording::RangeSet;
use std::ops::Range;

/// Past this many reaches in one root, a further one counts as going all the way.
const MOST_REACHES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Needs {
    fixed: RangeSet,
    /// Each set is needed only as far as its reach.
    varying: Vec<(Reach, RangeSet)>,
}

impl Needs {
    pub fn insert(&mut self, bytes: Range<usize>, reach: Reach) {
        match self.varying.iter().position(|(known, _)| *known == reach) {
            Some(at) => self.varying[at].1.insert(bytes),
            None if reach == Reach::default() || self.varying.len() == MOST_REACHES => {
                self.fixed.insert(bytes)
            }
            None => self.varying.push_mut((reach, RangeSet::default())).1.insert(bytes),
        }
    }

    /// Notes that a task replaces `bytes`, as far as `reach`.
    pub fn remove(&mut self, bytes: Range<usize>, reach: Reach) {
        if reach == Reach::default() {
            self.fixed.remove(bytes.clone());
        }
        self.varying.retain_mut(|(needed, set)| {
            if reach.includes(*needed) {
                set.remove(bytes.clone());
            }
            !set.hull().is_empty()
        });
    }

    pub fn overlaps(&self, bytes: &Range<usize>) -> bool {
        self.sets().any(|(_, set)| set.overlaps(bytes))
    }

    /// Adds all of `other`, with each reach as `widen` has it.
    pub fn merge(&mut self, other: &Self, widen: impl Fn(Reach) -> Reach) {
        for (reach, set) in other.sets() {
            set.ranges().for_each(|bytes| self.insert(bytes, widen(reach)));
        }
    }

    /// For each reach that has any bytes, the smallest range that holds them.
    pub fn hulls(&self) -> impl Iterator<Item = (Reach, Range<usize>)> {
        self.sets().map(|(reach, set)| (reach, set.hull())).filter(|(_, hull)| !hull.is_empty())
    }

    fn sets(&self) -> impl Iterator<Item = (Reach, &RangeSet)> {
        let varying = self.varying.iter().map(|(reach, set)| (*reach, set));
        std::iter::once((Reach::default(), &self.fixed)).chain(varying)
    }
}

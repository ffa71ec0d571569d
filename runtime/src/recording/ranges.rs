//! A set of bytes, kept as ranges that neither overlap nor touch.

use std::{collections::BTreeMap, ops::Range};

#[derive(Clone, Debug, Default)]
pub(crate) struct RangeSet {
    /// The lowest range; empty only if the set is. Most sets have no other, and so allocate
    /// nothing.
    first: Range<usize>,
    /// The other ranges' ends, by their starts.
    rest: BTreeMap<usize, usize>,
}

impl RangeSet {
    pub fn insert(&mut self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        while let Some(found) =
            self.last_before(range.end.saturating_add(1)).filter(|it| it.end >= range.start)
        {
            range = range.start.min(found.start)..range.end.max(found.end);
            self.take(found.start);
        }
        self.put(range);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        while let Some(found) = self.last_overlapping(&range) {
            self.take(found.start);
            self.put(found.start..range.start);
            self.put(range.end..found.end);
        }
    }

    pub fn overlaps(&self, range: &Range<usize>) -> bool {
        self.last_overlapping(range).is_some()
    }

    /// The first stretch of `range` that is not in the set.
    pub fn first_gap(&self, range: Range<usize>) -> Option<Range<usize>> {
        let start = self
            .last_before(range.start.saturating_add(1))
            .map_or(range.start, |it| it.end.max(range.start));
        let next = if self.first.start > start && !self.first.is_empty() {
            Some(self.first.start)
        } else {
            self.rest.range(start..).next().map(|(&next, _)| next)
        };
        Some(start..next.unwrap_or(usize::MAX).min(range.end)).filter(|gap| !gap.is_empty())
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(self.first.clone()).chain(self.rest.iter().map(|(&start, &end)| start..end))
    }

    /// The smallest range that holds the whole set.
    pub fn hull(&self) -> Range<usize> {
        self.first.start..self.rest.last_key_value().map_or(self.first.end, |(_, &end)| end)
    }

    fn last_overlapping(&self, range: &Range<usize>) -> Option<Range<usize>> {
        self.last_before(range.end).filter(|found| found.end > range.start && !range.is_empty())
    }

    /// The last range that starts before `limit`.
    fn last_before(&self, limit: usize) -> Option<Range<usize>> {
        let later = self.rest.range(..limit).next_back().map(|(&start, &end)| start..end);
        later.or_else(|| {
            Some(self.first.clone()).filter(|first| first.start < limit && !first.is_empty())
        })
    }

    fn take(&mut self, start: usize) {
        if self.rest.remove(&start).is_none() {
            self.first = self.rest.pop_first().map_or(0..0, |(start, end)| start..end);
        }
    }

    fn put(&mut self, mut range: Range<usize>) {
        if !range.is_empty() && (self.first.is_empty() || range.start < self.first.start) {
            std::mem::swap(&mut self.first, &mut range);
        }
        if !range.is_empty() {
            self.rest.insert(range.start, range.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RangeSet;

    #[test]
    fn agrees_with_an_array_of_flags() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut set, mut flags) = (RangeSet::default(), [false; 48]);
        for _ in 0..20_000 {
            let start = random.usize(..40);
            let range = start..start + random.usize(..8);
            assert_eq!(set.overlaps(&range), flags[range.clone()].contains(&true));
            let gap_start = range.clone().find(|&at| !flags[at]);
            let gap = gap_start
                .map(|from| from..(from..range.end).find(|&at| flags[at]).unwrap_or(range.end));
            assert_eq!(set.first_gap(range.clone()), gap);
            let inserting = random.bool();
            flags[range.clone()].fill(inserting);
            if inserting {
                set.insert(range)
            } else {
                set.remove(range)
            }
            let end = flags.iter().rposition(|&flag| flag).map_or(0, |last| last + 1);
            assert_eq!(set.hull(), flags.iter().position(|&flag| flag).unwrap_or(0)..end);
        }
    }
}

//! How far a use goes, if its slot's length varies.
//!
//! The planner takes a use to span all that it can. It needs to know more in one respect only: two
//! uses of equal [`Reach`] end at the same byte in every run, wherever they start.

use crate::recording::{CountPlace, Follows, Formula, Size};
use std::ops::Range;

/// A count at one point of a run. Between two reads of equal `version` nothing can have written it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CountRead {
    pub place: CountPlace,
    pub version: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Varying {
    /// Of the use, in bytes.
    pub size: Size,
    pub reach: Reach,
}

/// The default has no end but that of the use's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach {
    pub length: Option<(usize, End)>,
    pub count: Option<(CountRead, End)>,
}

/// The byte `base + formula.of(n)` of a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct End {
    base: i128,
    formula: Formula,
}

impl End {
    /// Moves what it can from the formula into the base, so that all slices of a slot agree.
    fn new(start: usize, formula: Formula) -> Self {
        let (units, skipped) =
            (formula.skipped / formula.divisor, formula.skipped % formula.divisor);
        let base = start as i128 - units as i128 * formula.multiple as i128;
        Self { base, formula: Formula { skipped, ..formula } }
    }
}

impl Varying {
    /// For `size` bytes from `start` on. `version` gives that of a root's counts.
    pub fn new(start: usize, size: Size, version: impl Fn(usize) -> usize) -> Self {
        let length = size.follows.length.map(|(index, formula)| (index, End::new(start, formula)));
        let count = size.follows.count.map(|count| {
            let read = CountRead { place: count.place, version: version(count.place.root) };
            (read, End::new(start, count.formula))
        });
        Self { size, reach: Reach { length, count } }
    }

    /// As much of `bytes` as the host's part of `reach` takes in, if that is simple to say.
    pub fn within(reach: Reach, bytes: &Range<usize>) -> Option<Self> {
        let (index, End { base, formula }) = reach.length.filter(|it| it.1.formula.divisor == 1)?;
        let skipped = usize::try_from(bytes.start as i128 - base).ok()?;
        let follows =
            Follows { length: Some((index, Formula { skipped, ..formula })), count: None };
        Some(Self { size: Size { most: bytes.len(), follows }, reach: reach.without_count() })
    }
}

impl Reach {
    pub fn without_count(self) -> Self {
        Self { count: None, ..self }
    }

    /// Whether it goes at least as far as `other` in every run. A count never passes its length.
    pub fn includes(self, other: Self) -> bool {
        (self.length.is_none() || self.length == other.length)
            && (self.count.is_none() || self.count == other.count)
    }
}

//! Numbers that can change from run to run: a slot's length, a side of a grid, a matrix's rows.
//!
//! Each follows a length that the host sets, a count that the device holds, or both, and is never
//! above its [`Size::most`]. Memory, bindings and pipelines are all made for that.

use crate::error::Problem;
use std::ops::Range;

/// How many different counts one node can follow. A GPU has a binding for each.
pub(crate) const MOST_COUNTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    /// [`Size::UNBOUNDED`] for a count that no slot limits yet.
    pub most: usize,
    pub follows: Follows,
}

/// With neither, a size is fixed. With both, the count decides it, and may not pass the length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Follows {
    /// An index of [`Recording::lengths`](super::Recording::lengths).
    pub length: Option<(usize, Formula)>,
    pub count: Option<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    pub place: CountPlace,
    pub formula: Formula,
    /// A greater count is an error.
    pub limit: u32,
}

/// Where a `u32` lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CountPlace {
    pub root: usize,
    pub offset: usize,
}

/// `(n * factor).saturating_sub(skipped).div_ceil(divisor) * multiple`.
///
/// Only `algo` divides. Where nothing does, `multiple` is 1, so that equal formulas look alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Formula {
    pub factor: usize,
    pub skipped: usize,
    pub divisor: usize,
    pub multiple: usize,
}

impl Formula {
    pub const SAME: Self = Self { factor: 1, skipped: 0, divisor: 1, multiple: 1 };

    pub fn of(self, n: usize) -> usize {
        let units = n.saturating_mul(self.factor).saturating_sub(self.skipped);
        units.div_ceil(self.divisor).saturating_mul(self.multiple)
    }

    /// The greatest count for which it gives no more than `most`.
    fn greatest_within(self, most: usize) -> u32 {
        let units = most.checked_div(self.multiple).unwrap_or(usize::MAX);
        let scaled = units.saturating_mul(self.divisor).saturating_add(self.skipped);
        scaled.checked_div(self.factor).and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX)
    }

    fn times(self, by: usize) -> Self {
        if self.divisor > 1 {
            return Self { multiple: self.multiple.saturating_mul(by), ..self };
        }
        let [factor, skipped] = [self.factor, self.skipped].map(|it| it.saturating_mul(by));
        Self { factor, skipped, ..self }
    }

    /// `None` unless every result is a multiple of `by`.
    fn exact_div(self, by: usize) -> Option<Self> {
        let divide = |it: usize| it.checked_div(by).filter(|quotient| quotient * by == it);
        Some(match self.divisor {
            1 => Self { factor: divide(self.factor)?, skipped: divide(self.skipped)?, ..self },
            _ => Self { multiple: divide(self.multiple)?, ..self },
        })
    }

    /// `amount` is a whole number of its `multiple`s.
    fn minus(self, amount: usize) -> Self {
        debug_assert!(self.multiple == 0 || amount.is_multiple_of(self.multiple));
        let units = (amount / self.multiple.max(1)).saturating_mul(self.divisor);
        Self { skipped: self.skipped.saturating_add(units), ..self }
    }

    /// `by` divides its `multiple`, or is divided by that.
    #[cfg(any(feature = "algo", test))]
    fn div_ceil(self, by: usize) -> Self {
        self.exact_div(by).unwrap_or_else(|| {
            assert!(by.is_multiple_of(self.multiple), "{self:?} cannot be divided by {by}");
            Self { divisor: self.divisor.saturating_mul(by / self.multiple), multiple: 1, ..self }
        })
    }
}

impl From<usize> for Size {
    fn from(most: usize) -> Self {
        Self { most, follows: Follows::default() }
    }
}

impl Size {
    pub const UNBOUNDED: usize = usize::MAX;

    pub fn of_length(index: usize, most: usize) -> Self {
        Self { most, follows: Follows { length: Some((index, Formula::SAME)), count: None } }
    }

    pub fn of_count(place: CountPlace) -> Self {
        let count = Some(Count { place, formula: Formula::SAME, limit: u32::MAX });
        Self { most: Self::UNBOUNDED, follows: Follows { length: None, count } }
    }

    pub fn varies(&self) -> bool {
        self.follows.length.is_some() || self.is_counted()
    }

    pub fn is_counted(&self) -> bool {
        self.follows.count.is_some()
    }

    /// What a slot of this size has once `first` gives it a count.
    pub fn counted_by(self, count: Count) -> Self {
        let limit = count.formula.greatest_within(self.most);
        let follows = Follows { count: Some(Count { limit, ..count }), ..self.follows };
        let step = count.formula.factor;
        Self { most: self.most - self.most.checked_rem(step).unwrap_or(self.most), follows }
    }

    pub fn times(self, by: usize) -> Self {
        self.with(self.most.saturating_mul(by), |formula| formula.times(by))
    }

    #[cfg(any(feature = "algo", test))]
    pub fn div_ceil(self, by: usize) -> Self {
        self.with(self.most.div_ceil(by), |formula| formula.div_ceil(by))
    }

    /// With no more room than `other`, which it has to equal. Two sizes that follow one count may
    /// have room for different lengths, and a node that takes only one must still keep to both.
    #[cfg(feature = "algo")]
    pub fn within(mut self, other: Self) -> Self {
        if let (Some(count), Some(other)) = (&mut self.follows.count, other.follows.count) {
            count.limit = count.limit.min(other.limit);
        }
        Self { most: self.most.min(other.most), ..self }
    }

    /// How much of `range` lies below it.
    pub fn slice(self, range: Range<usize>) -> Self {
        self.with(range.len(), |formula| formula.minus(range.start))
    }

    /// `None` unless it is a multiple of `by` in every run. That of `most` is the caller's to check.
    pub fn exact_div(self, by: usize) -> Option<Self> {
        let most = self.most.checked_div(by).unwrap_or(0);
        self.try_with(most, |formula| formula.exact_div(by))
    }

    /// The rows of `len` elements, `stride` apart, that a slot of this size holds, if it never ends
    /// within one. There are at most `most`.
    pub fn rows(self, len: usize, stride: usize, most: usize) -> Option<Self> {
        self.try_with(most, |formula| {
            let cut_off = formula.skipped.checked_rem(stride)?;
            let whole = Formula { skipped: formula.skipped - cut_off, ..formula };
            whole.exact_div(stride).filter(|_| cut_off + len <= stride)
        })
    }

    fn with(self, most: usize, change: impl Fn(Formula) -> Formula) -> Self {
        self.try_with(most, |formula| Some(change(formula))).expect("every formula was changed")
    }

    fn try_with(
        mut self,
        most: usize,
        change: impl Fn(Formula) -> Option<Formula>,
    ) -> Option<Self> {
        if let Some((_, formula)) = &mut self.follows.length {
            *formula = change(*formula)?;
        }
        if let Some(Count { formula, .. }) = &mut self.follows.count {
            *formula = change(*formula)?;
        }
        Some(Self { most, ..self })
    }

    /// What is left of it once the host's lengths are known: a fixed size, or a count.
    pub fn at_lengths(mut self, lengths: &[usize]) -> Self {
        let Some((index, formula)) = self.follows.length.take() else { return self };
        let most = formula.of(lengths[index]);
        if most < self.most {
            self.most = most;
            if let Some(count) = &mut self.follows.count {
                count.limit = count.limit.min(count.formula.greatest_within(most));
            }
        }
        self
    }

    /// Its value in one run. `counts` has the count that it follows, if there is one.
    pub fn value(self, lengths: &[usize], counts: &[(CountPlace, u32)]) -> Result<usize, Problem> {
        let Self { most, follows } = self.at_lengths(lengths);
        let Some(Count { place, formula, limit }) = follows.count else { return Ok(most) };
        let &(_, count) = counts.iter().find(|it| it.0 == place).expect("the count was read");
        if count > limit {
            return Err(Problem::CountTooLarge { count, limit });
        }
        Ok(formula.of(count as usize).min(most))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_sizes_agree_with_arithmetic() {
        let place = CountPlace { root: 0, offset: 0 };
        let tripled = Size::of_count(place).times(3).follows.count.unwrap();
        let sizes = [Size::of_length(0, 100).times(3), Size::from(301).counted_by(tripled)];
        for (size, n) in sizes.into_iter().flat_map(|size| (0..=100).map(move |n| (size, n))) {
            let value = |size: Size| size.value(&[n], &[(place, n as u32)]).unwrap();
            let part = (3 * n).clamp(20, 250) - 20;
            assert_eq!(value(size.slice(20..250)), part);
            assert_eq!(value(size.times(4).exact_div(6).unwrap()), 2 * n);
            let table = size.slice(20..250).div_ceil(7).times(16);
            assert_eq!(value(table), part.div_ceil(7) * 16);
            assert_eq!(value(table.div_ceil(64)), part.div_ceil(7).div_ceil(4));
            assert_eq!(value(table.slice(32..96)), (part.div_ceil(7) * 16).clamp(32, 96) - 32);
            assert_eq!(value(size.slice(4..300).rows(2, 3, 99).unwrap()), n.saturating_sub(1));
        }
        assert!(sizes[1].value(&[], &[(place, 101)]).is_err());
        assert_eq!(sizes[0].exact_div(2), None);
        assert_eq!(sizes[0].slice(2..300).rows(2, 3, 99), None);
    }
}

//! How many threads a dispatch runs. A resolved grid has at most `u32::MAX` of them.

use super::flaw::Flaw;
use super::{Length, Slot};
use crate::error::Problem;

/// The threads of a dispatch.
///
/// A count `n`, `[x, y]`, `[x, y, z]`, a `UVec2` or a `UVec3` converts into a grid of exactly that
/// many threads. So does a `Slot<u32>` of one to three elements, which is read on the device when
/// the dispatch is reached. So does a [`Length`], and a tuple such as `(768, n)` that has one.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[kernel(workgroup = 64)]
/// fn count(threads: &Atomic<u32>) {
///     threads.fetch_add(1);
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let counts = g.zeros(3);
///     g.dispatch(Count { threads: counts.slice(0..1) }, 100);
///     g.dispatch(Count { threads: counts.slice(1..2) }, Grid::covering(100));
///     g.dispatch(Count { threads: counts.slice(2..3) }, Grid::groups(100));
///     let counts = g.read(counts);
///     assert_eq!(g.run()?[counts], [100, 128, 6400]);
///     Ok(())
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) sides: [Length; 3],
    pub(crate) unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Threads,
    Covering,
    Groups,
}

impl Grid {
    /// The fewest whole workgroups that have at least `threads` threads along each side.
    pub fn covering(threads: impl Into<Grid>) -> Self {
        match threads.into() {
            grid @ Self { unit: Unit::Threads, .. } => Self { unit: Unit::Covering, ..grid },
            whole_workgroups => whole_workgroups,
        }
    }

    /// That many whole workgroups along each side.
    pub fn groups(groups: impl Into<Grid>) -> Self {
        Self { unit: Unit::Groups, ..groups.into() }
    }

    fn threads(sides: [i128; 3]) -> Self {
        Self::from(sides.map(|side| match i64::try_from(side) {
            Ok(side @ ..0) => Length::from(0).flawed(Flaw::NegativeSide { side }),
            _ => match usize::try_from(side) {
                Ok(side) => Length::from(side),
                Err(_) => Length::from(0).flawed(Flaw::HugeSide { side: side as u64 }),
            },
        }))
    }

    pub(crate) fn varies(&self) -> bool {
        self.sides.iter().any(|side| side.size.varies())
    }
}

macro_rules! grid_from_counts {
    ($($count:ty),*) => {$(
        impl From<$count> for Grid {
            #[inline]
            fn from(x: $count) -> Self {
                Self::threads([x as i128, 1, 1])
            }
        }

        impl From<[$count; 2]> for Grid {
            #[inline]
            fn from([x, y]: [$count; 2]) -> Self {
                Self::threads([x as i128, y as i128, 1])
            }
        }

        impl From<[$count; 3]> for Grid {
            #[inline]
            fn from(sides: [$count; 3]) -> Self {
                Self::threads(sides.map(|side| side as i128))
            }
        }
    )*};
}

grid_from_counts!(usize, u32, i32, u64);

impl From<glam::UVec2> for Grid {
    fn from(sides: glam::UVec2) -> Self {
        sides.to_array().into()
    }
}

impl From<glam::UVec3> for Grid {
    fn from(sides: glam::UVec3) -> Self {
        sides.to_array().into()
    }
}

impl From<Slot<u32>> for Grid {
    fn from(sides: Slot<u32>) -> Self {
        let (slot, len) = (sides.erased(), sides.len());
        Self::from([0, 1, 2].map(|axis| match Length::element_of(slot, axis) {
            side if !(1..=3).contains(&len) => side.flawed(Flaw::GridSlot { len }),
            side if axis < len => side,
            _ => 1.into(),
        }))
    }
}

impl From<Length> for Grid {
    fn from(x: Length) -> Self {
        (x, 1).into()
    }
}

impl From<[Length; 2]> for Grid {
    fn from([x, y]: [Length; 2]) -> Self {
        (x, y).into()
    }
}

impl From<[Length; 3]> for Grid {
    fn from(sides: [Length; 3]) -> Self {
        Self { sides, unit: Unit::Threads }
    }
}

impl<X: Into<Length>, Y: Into<Length>> From<(X, Y)> for Grid {
    fn from((x, y): (X, Y)) -> Self {
        (x, y, 1).into()
    }
}

impl<X: Into<Length>, Y: Into<Length>, Z: Into<Length>> From<(X, Y, Z)> for Grid {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        [x.into(), y.into(), z.into()].into()
    }
}

impl Unit {
    /// The threads along each side; all zero if there are none.
    pub fn resolve(
        self,
        sides: [usize; 3],
        workgroup: [u32; 3],
        whole_workgroups: bool,
    ) -> Result<[u32; 3], Problem> {
        if sides.contains(&0) {
            return Ok([0; 3]);
        }
        let workgroup = workgroup.map(u128::from);
        let threads: [u128; 3] = std::array::from_fn(|axis| match self {
            Self::Threads => sides[axis] as u128,
            Self::Covering => (sides[axis] as u128).next_multiple_of(workgroup[axis]),
            Self::Groups => sides[axis] as u128 * workgroup[axis],
        });
        match threads.iter().try_fold(1, |total: u128, &side| total.checked_mul(side)) {
            Some(total) if total <= u128::from(u32::MAX) => {}
            Some(total) if total != threads[0] => {
                return Err(Problem::TooManyThreads {
                    threads: format!("{} = {total}", spell(threads)),
                });
            }
            _ => return Err(Problem::TooManyThreads { threads: spell(threads) }),
        }
        if whole_workgroups && (0..3).any(|axis| !threads[axis].is_multiple_of(workgroup[axis])) {
            return Err(Problem::PartialWorkgroup {
                threads: spell(threads),
                workgroup: spell(workgroup),
            });
        }
        Ok(threads.map(|side| side as u32))
    }
}

/// `1000` or `64 x 64`: trailing sides of one are left out.
pub(crate) fn spell(sides: [u128; 3]) -> String {
    let is_empty = sides == [0; 3];
    let rank = sides.iter().rposition(|&side| side != 1 && !is_empty).unwrap_or(0);
    sides[..=rank].iter().map(u128::to_string).collect::<Vec<_>>().join(" x ")
}

//! Mistakes in making a handle. Recording never fails, so each travels with its handle until a node
//! uses that.

use crate::error::Problem;
use std::ops::{Bound, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Slice {
        start: Bound<usize>,
        end: Bound<usize>,
        len: usize,
    },
    Cast {
        start: usize,
        end: usize,
        size: usize,
        align: usize,
    },
    Shape {
        sides: [i64; 4],
        axes: u8,
        len: usize,
    },
    Levels {
        start: Bound<usize>,
        end: Bound<usize>,
        count: usize,
    },
    Layer {
        layer: usize,
        count: usize,
    },
    /// A length that is not always a whole number of groups of so many bytes or elements.
    SplitElements {
        bytes: usize,
    },
    SplitRows {
        len: usize,
    },
    LengthTooLong {
        most: usize,
        len: usize,
    },
    ForeignLength,
    NotOneCount {
        len: usize,
    },
    VaryingCount,
    GridSlot {
        len: usize,
    },
    NegativeSide {
        side: i64,
    },
    /// It does not fit the `usize` of a narrow host.
    HugeSide {
        side: u64,
    },
}

impl Flaw {
    /// `param` is what the handle was given as.
    pub fn problem(self, param: &'static str) -> Problem {
        match self {
            Self::Slice { start, end, len } => {
                Problem::BadSlice { param, range: half_open(start, end, len), len }
            }
            Self::Cast { start, end, size, align } => {
                Problem::BadCast { param, bytes: start..end, size, align }
            }
            Self::Shape { sides, axes, len } => {
                Problem::BadShape { param, shape: sides[..axes.into()].into(), len }
            }
            Self::Levels { start, end, count } => {
                Problem::BadLevels { param, range: half_open(start, end, count), count }
            }
            Self::Layer { layer, count } => Problem::BadLayer { param, layer, count },
            Self::SplitElements { bytes } => Problem::LengthSplitsElements { param, bytes },
            Self::SplitRows { len } => Problem::LengthSplitsRows { param, len },
            Self::LengthTooLong { most, len } => Problem::LengthOutgrowsSlot { param, most, len },
            Self::ForeignLength => Problem::ForeignLength { param },
            Self::NotOneCount { len } => Problem::NotOneCount { param, len },
            Self::VaryingCount => Problem::VaryingCount { param },
            Self::GridSlot { len } => Problem::BadGridSlot { len },
            Self::NegativeSide { side } => Problem::NegativeGrid { side },
            Self::HugeSide { side } => Problem::TooManyThreads { threads: side.to_string() },
        }
    }
}

pub(super) fn half_open(start: Bound<usize>, end: Bound<usize>, len: usize) -> Range<u128> {
    let start = match start {
        Bound::Included(start) => start as u128,
        Bound::Excluded(start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    match end {
        Bound::Included(end) => start..end as u128 + 1,
        Bound::Excluded(end) => start..end as u128,
        Bound::Unbounded => start..len as u128,
    }
}

//! The public handle to a number that can change from run to run.

use super::flaw::Flaw;
use super::{CountPlace, GraphId, Size, Slot, SlotRef};
use crate::error::Problem;
use std::{fmt, ops::Mul};

/// How many elements, threads or rows there are in one run of a plan.
///
/// [`Graph::length`](crate::Graph::length) makes one that the host sets. A `Slot<u32>` of one
/// element converts into one that only the device knows, and a `usize` into one that is fixed. Each
/// can be multiplied by a `usize`.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let points = g.length(1000);
/// let coordinates = g.input::<f32>(3000).first(points * 3);
/// let out = g.read(coordinates.slice(3..));
/// let mut plan = g.compile()?;
///
/// plan.set_length(points, 2)?;
/// plan.write(coordinates, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// assert_eq!(plan.run()?[out], [4.0, 5.0, 6.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Length {
    /// `None` if it is fixed.
    pub(crate) graph: Option<GraphId>,
    pub(crate) size: Size,
    pub(super) flaw: Option<Flaw>,
}

impl Length {
    pub(crate) fn new(graph: GraphId, size: Size) -> Self {
        Self { graph: Some(graph), size, flaw: None }
    }

    /// The count that is element `index` of `slot`.
    pub(super) fn element_of(slot: SlotRef, index: usize) -> Self {
        let place = CountPlace { root: slot.root, offset: slot.offset.saturating_add(4 * index) };
        let flaw = slot.flaw.or(slot.size().varies().then_some(Flaw::VaryingCount));
        Self { graph: Some(slot.graph), size: Size::of_count(place), flaw }
    }

    pub(super) fn flawed(self, flaw: Flaw) -> Self {
        Self { flaw: self.flaw.or(Some(flaw)), ..self }
    }

    /// Whether `graph` may use it, as the parameter `param`.
    pub(crate) fn check(&self, graph: GraphId, param: &'static str) -> Result<(), Problem> {
        match self.flaw {
            _ if self.graph.is_some_and(|own| own != graph) => {
                Err(Problem::ForeignLength { param })
            }
            Some(flaw) => Err(flaw.problem(param)),
            None => Ok(()),
        }
    }

    /// Its index in the recording, if it is just what `Graph::length` gave.
    pub(crate) fn index(&self) -> Option<usize> {
        let (index, _) = self.size.follows.length?;
        (self.size == Size::of_length(index, self.size.most)).then_some(index)
    }
}

impl<T> Slot<T> {
    /// Its first elements, in a number that can change from run to run. All that takes the slot
    /// then follows that number, and does no more work than it calls for.
    ///
    /// `length` is a [`Length`], or a `Slot<u32>` of one element, which is read on the device when
    /// each node runs. A count that the slot has no room for is an error from the run.
    ///
    /// ```
    /// use kernelgraph::prelude::*;
    ///
    /// let g = Graph::new(&Device::new()?);
    /// let (x, count) = (g.upload(&[5, 6, 7, 8]), g.upload(&[3_u32]));
    /// let out = g.read(x.first(count));
    /// assert_eq!(g.run()?[out], [5, 6, 7]);
    /// # Ok::<(), kernelgraph::Error>(())
    /// ```
    #[must_use]
    pub fn first(&self, length: impl Into<Length>) -> Self {
        let (Length { graph, size, flaw }, len) = (length.into(), self.len());
        match (flaw, size.follows.count) {
            _ if graph.is_some_and(|it| it != self.erased().graph) => {
                self.flawed(Flaw::ForeignLength)
            }
            (Some(flaw), _) => self.flawed(flaw),
            (None, Some(count)) => self.sized(self.size().counted_by(count)),
            _ if !size.varies() => self.slice(..size.most),
            _ if size.most > len => self.flawed(Flaw::LengthTooLong { most: size.most, len }),
            _ => self.sized(size),
        }
    }
}

impl From<usize> for Length {
    fn from(fixed: usize) -> Self {
        Self { graph: None, size: fixed.into(), flaw: None }
    }
}

/// The count is read on the device, each time that a node which follows it runs.
impl From<Slot<u32>> for Length {
    fn from(count: Slot<u32>) -> Self {
        match (Self::element_of(count.erased(), 0), count.len()) {
            (length, 1) => length,
            (length, len) => length.flawed(Flaw::NotOneCount { len }),
        }
    }
}

impl Mul<usize> for Length {
    type Output = Self;

    fn mul(self, factor: usize) -> Self {
        Self { size: self.size.times(factor), ..self }
    }
}

impl Mul<Length> for usize {
    type Output = Length;

    fn mul(self, length: Length) -> Length {
        length * self
    }
}

impl fmt::Debug for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.size.follows.count, self.size.follows.length) {
            (Some(count), _) => {
                write!(f, "Length(s{} * {})", count.place.root, count.formula.factor)
            }
            (_, Some((index, formula))) => write!(f, "Length(n{index} * {})", formula.factor),
            _ => write!(f, "Length({})", self.size.most),
        }
    }
}

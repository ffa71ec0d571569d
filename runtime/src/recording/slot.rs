//! The handles that recording gives out. Each is `Copy` and knows its graph.

use super::flaw::{Flaw, half_open};
use super::{Follows, Size};
use crate::builtins::view::element_count;
use crate::error::Problem;
use crate::exec::cpu::twin::generated::HasElements;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{any::type_name, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GraphId(u64);

impl GraphId {
    /// That of a slot which is absent.
    const NONE: Self = Self(u64::MAX);

    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A run of `T`s in device memory, within one [`Graph`](crate::Graph).
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let pairs: Slot<[u32; 2]> = g.upload(&[[1, 2], [3, 4], [5, 6]]);
/// // Neither call copies anything.
/// let numbers = pairs.slice(1..).cast::<u32>();
/// let out = g.read(numbers);
/// assert_eq!(g.run()?[out], [3, 4, 5, 6]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct Slot<T> {
    inner: SlotRef,
    element: PhantomData<fn() -> T>,
}

impl<T> HasElements<T> for Slot<T> {}

/// A slot without its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SlotRef {
    pub graph: GraphId,
    /// The slot that it was cut from, as an index of [`Recording::roots`](super::Recording::roots).
    pub root: usize,
    /// In bytes.
    pub offset: usize,
    /// The most elements that it can have.
    pub len: usize,
    pub follows: Follows,
    pub element: ElementType,
    pub(super) flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ElementType {
    pub name: &'static str,
    pub size: usize,
}

impl ElementType {
    pub fn of<T>() -> Self {
        Self { name: type_name::<T>(), size: size_of::<T>() }
    }

    /// The elements that hold any of `bytes`.
    pub fn indices(self, bytes: Range<usize>) -> Range<usize> {
        bytes.start / self.size.max(1)..bytes.end.div_ceil(self.size.max(1))
    }
}

impl<T> Slot<T> {
    pub(crate) fn whole(graph: GraphId, root: usize, len: usize) -> Self {
        Self::typed(SlotRef {
            graph,
            root,
            offset: 0,
            len,
            follows: Follows::default(),
            element: ElementType::of::<T>(),
            flaw: None,
        })
    }

    fn typed(inner: SlotRef) -> Self {
        Self { inner, element: PhantomData }
    }

    pub(crate) fn erased(self) -> SlotRef {
        self.inner
    }

    /// Itself, but flawed unless these sides, of which there are at most four, fit its length.
    pub(super) fn expecting_shape(self, sides: &[i128]) -> Self {
        let shape: Option<Vec<usize>> = sides.iter().map(|&side| side.try_into().ok()).collect();
        if shape.and_then(|shape| element_count(&shape)) == Some(self.len()) {
            return self;
        }
        let kept = |side: &i128| (*side).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let (axes, sides) =
            (sides.len() as u8, std::array::from_fn(|at| sides.get(at).map_or(0, kept)));
        Self::typed(self.inner.flawed(Flaw::Shape { sides, axes, len: self.len() }))
    }

    pub(super) fn flawed(self, flaw: Flaw) -> Self {
        Self::typed(self.inner.flawed(flaw))
    }

    pub(crate) fn size(&self) -> Size {
        self.inner.size()
    }

    /// Its first elements. `size` is at most its length.
    pub(crate) fn sized(self, size: Size) -> Self {
        Self::typed(self.inner.sized(size))
    }

    /// The number of elements or, after [`first`](Self::first), the most that it can have.
    pub fn len(&self) -> usize {
        self.inner.len
    }

    /// Whether it can have no elements.
    pub fn is_empty(&self) -> bool {
        self.inner.len == 0
    }

    /// The same memory, narrowed to `range`.
    ///
    /// A range that is out of bounds is an error when the graph is compiled. If the slot's length
    /// varies, so does the slice's: it has the part of `range` that the slot has in that run.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let (start, end, len) =
            (range.start_bound().cloned(), range.end_bound().cloned(), self.inner.len);
        let range = half_open(start, end, len);
        if range.start > range.end || range.end > len as u128 {
            return Self::typed(self.inner.flawed(Flaw::Slice { start, end, len }));
        }
        let skipped = (range.start as usize).saturating_mul(size_of::<T>());
        let moved = SlotRef { offset: self.inner.offset.saturating_add(skipped), ..self.inner };
        Self::typed(moved.sized(self.size().slice(range.start as usize..range.end as usize)))
    }

    /// The same bytes as elements of another type, as [`bytemuck::cast_slice`] would give them.
    ///
    /// Bytes that do not make whole, aligned `U`s are an error when the graph is compiled.
    #[must_use]
    pub fn cast<U: Pod>(&self) -> Slot<U> {
        let (bytes, size, align) = (self.inner.bytes(), size_of::<U>(), align_of::<U>());
        let len = bytes.len().checked_div(size).unwrap_or(0);
        let cast = Slot::typed(SlotRef { element: ElementType::of::<U>(), ..self.inner });
        let flaw = match self.size().times(size_of::<T>()).exact_div(size) {
            _ if len * size != bytes.len() || !bytes.start.is_multiple_of(align) => {
                Flaw::Cast { start: bytes.start, end: bytes.end, size, align }
            }
            Some(size) => return cast.sized(Size { most: len, ..size }),
            None => Flaw::SplitElements { bytes: size },
        };
        cast.sized(len.into()).flawed(flaw)
    }
}

impl SlotRef {
    /// What `None` gives for an optional buffer, until a graph [places](Self::place_in) it.
    pub fn absent<T>() -> Self {
        Slot::<T>::whole(GraphId::NONE, 0, 0).inner
    }

    /// Its bytes as `U`s.
    #[cfg(feature = "algo")]
    pub fn cast<U: Pod>(self) -> Slot<U> {
        let bytes = self.sized(self.size().times(self.element.size));
        Slot::<u8>::typed(Self { element: ElementType::of::<u8>(), ..bytes }).cast()
    }

    /// The slot of the same type and size at this place.
    #[cfg(feature = "algo")]
    pub fn moved(self, root: usize, offset: usize) -> Self {
        Self { root, offset, ..self }
    }

    #[cfg(feature = "algo")]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.bytes(), other.bytes());
        self.root == other.root && ours.start.max(theirs.start) < ours.end.min(theirs.end)
    }

    pub fn is_absent(&self) -> bool {
        self.graph == GraphId::NONE
    }

    /// Makes an absent slot an empty part of `other`. No later stage need then know of absence.
    pub fn place_in(&mut self, other: &Self) {
        (self.graph, self.root) = (other.graph, other.root);
    }

    /// Saturates, as a slot may be recorded with a size that compiling will refuse.
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.len.saturating_mul(self.element.size))
    }

    pub fn size(&self) -> Size {
        Size { most: self.len, follows: self.follows }
    }

    pub fn sized(self, Size { most, follows }: Size) -> Self {
        Self { len: most, follows, ..self }
    }

    pub fn indices(&self) -> Range<usize> {
        self.element.indices(self.bytes())
    }

    fn flawed(self, flaw: Flaw) -> Self {
        Self { flaw: self.flaw.or(Some(flaw)), ..self }
    }

    /// Whether it was made without a mistake.
    pub fn is_sound(&self) -> bool {
        self.flaw.is_none()
    }

    /// Whether `graph` may use it, as the parameter `param`.
    pub fn check(&self, graph: GraphId, param: &'static str) -> Result<(), Problem> {
        match self.flaw {
            _ if self.graph != graph => Err(Problem::ForeignHandle { param }),
            Some(flaw) => Err(flaw.problem(param)),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeRef {
    pub graph: GraphId,
    pub index: usize,
}

/// A recorded node, by which a [`Plan`](crate::Plan) changes it and a [`Profile`](crate::Profile)
/// finds it.
///
/// `K` is its kernel, or `()` for a copy or a fill.
pub struct Node<K> {
    pub(crate) inner: NodeRef,
    kernel: PhantomData<fn() -> K>,
}

impl<K> Node<K> {
    pub(crate) fn new(inner: NodeRef) -> Self {
        Self { inner, kernel: PhantomData }
    }
}

/// The key to what [`Graph::read`](crate::Graph::read) brought back in a run's
/// [`Results`](crate::Results).
pub struct Readback<T> {
    pub(crate) inner: NodeRef,
    element: PhantomData<fn() -> T>,
}

impl<T> Readback<T> {
    pub(crate) fn new(inner: NodeRef) -> Self {
        Self { inner, element: PhantomData }
    }
}

/// `derive` would demand each of these traits of `T` too.
macro_rules! handle_traits {
    ($($handle:ident),*) => {$(
        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $handle<T> {}

        impl<T> PartialEq for $handle<T> {
            fn eq(&self, other: &Self) -> bool {
                self.inner == other.inner
            }
        }

        impl<T> Eq for $handle<T> {}

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>({})", stringify!($handle), type_name::<T>(), self.inner)
            }
        }
    )*};
}

handle_traits!(Slot, Node, Readback);

impl fmt::Display for SlotRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "s{}[{:?}] of graph {}", self.root, self.indices(), self.graph.0)
    }
}

impl fmt::Display for NodeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {} of graph {}", self.index, self.graph.0)
    }
}

//! The handles that recording gives out. Each is `Copy` and knows its graph.

use crate::error::Problem;
use crate::exec::cpu::twin::generated::HasElements;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{any::type_name, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GraphId(u64);

impl GraphId {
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
    pub len: usize,
    pub element: ElementType,
    flaw: Option<Flaw>,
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

/// Recording never fails, so a mistake travels with the handle until a node uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    Slice { start: Bound<usize>, end: Bound<usize>, len: usize },
    Cast { start: usize, end: usize, size: usize, align: usize },
}

impl<T> Slot<T> {
    pub(crate) fn whole(graph: GraphId, root: usize, len: usize) -> Self {
        Self::typed(SlotRef {
            graph,
            root,
            offset: 0,
            len,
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

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.inner.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.inner.len == 0
    }

    /// The same memory, narrowed to `range`.
    ///
    /// A range that is out of bounds is an error when the graph is compiled.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let (start, end, len) =
            (range.start_bound().cloned(), range.end_bound().cloned(), self.inner.len);
        let range = half_open(start, end, len);
        if range.start > range.end || range.end > len as u128 {
            return Self::typed(self.inner.flawed(Flaw::Slice { start, end, len }));
        }
        let skipped = (range.start as usize).saturating_mul(size_of::<T>());
        let (offset, len) =
            (self.inner.offset.saturating_add(skipped), (range.end - range.start) as usize);
        Self::typed(SlotRef { offset, len, ..self.inner })
    }

    /// The same bytes as elements of another type, as [`bytemuck::cast_slice`] would give them.
    ///
    /// Bytes that do not make whole, aligned `U`s are an error when the graph is compiled.
    #[must_use]
    pub fn cast<U: Pod>(&self) -> Slot<U> {
        let (bytes, size, align) = (self.inner.bytes(), size_of::<U>(), align_of::<U>());
        let len = bytes.len().checked_div(size).unwrap_or(0);
        let cast = SlotRef { len, element: ElementType::of::<U>(), ..self.inner };
        if len * size == bytes.len() && bytes.start.is_multiple_of(align) {
            Slot::typed(cast)
        } else {
            Slot::typed(cast.flawed(Flaw::Cast { start: bytes.start, end: bytes.end, size, align }))
        }
    }
}

fn half_open(start: Bound<usize>, end: Bound<usize>, len: usize) -> Range<u128> {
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

impl SlotRef {
    /// Saturates, as a slot may be recorded with a size that compiling will refuse.
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.len.saturating_mul(self.element.size))
    }

    pub fn indices(&self) -> Range<usize> {
        self.element.indices(self.bytes())
    }

    fn flawed(self, flaw: Flaw) -> Self {
        Self { flaw: self.flaw.or(Some(flaw)), ..self }
    }

    /// Whether `graph` may use it, as the parameter `param`.
    pub fn check(&self, graph: GraphId, param: &'static str) -> Result<(), Problem> {
        match self.flaw {
            _ if self.graph != graph => Err(Problem::ForeignHandle { param }),
            Some(Flaw::Slice { start, end, len }) => {
                Err(Problem::BadSlice { param, range: half_open(start, end, len), len })
            }
            Some(Flaw::Cast { start, end, size, align }) => {
                Err(Problem::BadCast { param, bytes: start..end, size, align })
            }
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

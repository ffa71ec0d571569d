//! Elements with a shape. A view always has exactly as many elements as its shape asks for.

use std::ops::{Index, IndexMut};

/// A buffer with one to four axes, of which x counts fastest, as in [`global_id`](crate::global_id).
///
/// A kernel takes a `&View` or a `&mut View`, and its struct takes
/// [`slot.shaped([x, y])`](crate::Slot::shaped) for it. `view[[x, y]]` is checked on each axis. On the
/// host a view owns its elements, so the same code can be called there.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[gpu]
/// fn slope(image: &View<f32, 2>, x: i32, y: i32) -> f32 {
///     image.clamped([x + 1, y]) - image.clamped([x - 1, y])
/// }
///
/// #[kernel(workgroup = [8, 8])]
/// fn find_edges(image: &View<f32, 2>, edges: &mut View<f32, 2>) {
///     let [x, y, _] = global_id();
///     edges[[x, y]] = slope(image, x as i32, y as i32);
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let image = View::from_fn([3, 2], |[x, y]| (x * x + y) as f32);
///     let g = Graph::new(&Device::cpu());
///     let (pixels, edges) = (g.upload(image.as_slice()), g.scratch(6));
///     g.dispatch(FindEdges { image: pixels.shaped([3, 2]), edges: edges.shaped([3, 2]) }, [3, 2]);
///     let edges = g.read(edges);
///     assert_eq!(g.run()?[edges][4], slope(&image, 1, 1));
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View<T, const N: usize> {
    elements: Vec<T>,
    shape: [usize; N],
}

/// How many elements a shape has, unless that is more than a `usize` can count.
pub(crate) fn element_count(shape: &[usize]) -> Option<usize> {
    if shape.contains(&0) {
        return Some(0);
    }
    shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side))
}

/// For the host only.
impl<T, const N: usize> View<T, N> {
    /// Gives `elements` a shape.
    ///
    /// # Panics
    ///
    /// If the product of the sides is not their number.
    #[must_use]
    #[track_caller]
    pub fn new(shape: [usize; N], elements: Vec<T>) -> Self {
        let len = elements.len();
        assert!(
            element_count(&shape) == Some(len),
            "the shape {shape:?} does not fit {len} elements"
        );
        Self { elements, shape }
    }

    /// Calls `element` with each index, x fastest.
    ///
    /// # Panics
    ///
    /// If the shape has too many elements for a `Vec`.
    #[must_use]
    #[track_caller]
    pub fn from_fn(shape: [usize; N], mut element: impl FnMut([usize; N]) -> T) -> Self {
        let len = element_count(&shape).expect("the shape has too many elements");
        let index_of = |mut rest: usize| {
            shape.map(|side| {
                let position = rest % side;
                rest /= side;
                position
            })
        };
        Self { elements: (0..len).map(|offset| element(index_of(offset))).collect(), shape }
    }

    /// Its elements, x fastest.
    #[must_use]
    pub fn into_vec(self) -> Vec<T> {
        self.elements
    }
}

/// For kernels and the host.
impl<T, const N: usize> View<T, N> {
    /// The length of each axis.
    #[must_use]
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// Its elements, x fastest.
    #[must_use]
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// Its elements, x fastest.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// The element at an index, or `None` past an edge.
    #[must_use]
    pub fn get(&self, at: [i32; N]) -> Option<&T> {
        Some(&self.elements[self.offset(at.map(|index| index as usize))?])
    }

    /// The element at an index, or `None` past an edge.
    pub fn get_mut(&mut self, at: [i32; N]) -> Option<&mut T> {
        let offset = self.offset(at.map(|index| index as usize))?;
        Some(&mut self.elements[offset])
    }

    /// The element at an index or, past an edge, the nearest one.
    ///
    /// # Panics
    ///
    /// If the view is empty.
    #[must_use]
    #[track_caller]
    pub fn clamped(&self, at: [i32; N]) -> T
    where
        T: Copy,
    {
        let clamp = |axis: usize| (at[axis].max(0) as usize).min(self.shape[axis].wrapping_sub(1));
        self[std::array::from_fn(clamp)]
    }

    /// The element at an index, as if the view repeated along every axis.
    ///
    /// # Panics
    ///
    /// If the view is empty.
    #[must_use]
    #[track_caller]
    pub fn wrapped(&self, at: [i32; N]) -> T
    where
        T: Copy,
    {
        let wrap = |axis: usize| i64::from(at[axis]).checked_rem_euclid(self.shape[axis] as i64);
        self[std::array::from_fn(|axis| wrap(axis).unwrap_or(0) as usize)]
    }

    fn offset(&self, at: [usize; N]) -> Option<usize> {
        let axes = || at.into_iter().zip(self.shape);
        let is_inside = axes().all(|(position, side)| position < side);
        is_inside.then(|| axes().rfold(0, |offset, (position, side)| offset * side + position))
    }

    #[track_caller]
    fn checked_offset(&self, at: [usize; N]) -> usize {
        let Some(offset) = self.offset(at) else {
            panic!("index out of bounds: the shape is {:?} but the index is {at:?}", self.shape)
        };
        offset
    }
}

impl<T, const N: usize> Index<[usize; N]> for View<T, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, at: [usize; N]) -> &T {
        &self.elements[self.checked_offset(at)]
    }
}

impl<T, const N: usize> IndexMut<[usize; N]> for View<T, N> {
    #[track_caller]
    fn index_mut(&mut self, at: [usize; N]) -> &mut T {
        let offset = self.checked_offset(at);
        &mut self.elements[offset]
    }
}

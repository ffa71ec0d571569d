//! The fields of a binding struct that are more than one slot: those for views, optional buffers
//! and structs of slots. Each hands over the same parts, whatever it holds.

use super::flaw::Flaw;
use super::{Arguments, Length, Size, Slot, SlotRef};
use std::fmt;

/// A slot with a shape, from [`Slot::shaped`]: what a kernel's struct takes for a
/// [`View`](crate::View).
pub struct Shaped<T, const N: usize> {
    slot: Slot<T>,
    shape: [usize; N],
}

impl<T> Slot<T> {
    /// The same memory with one to four axes, for a [`View`](crate::View). x counts fastest.
    ///
    /// A shape whose product is not the slot's length is an error when the graph is compiled.
    /// If that length varies, give the greatest shape, and the last axis follows it.
    #[must_use]
    pub fn shaped<const N: usize>(&self, shape: [impl TryInto<i128>; N]) -> Shaped<T, N> {
        const { assert!(1 <= N && N <= 4, "a view has 1 to 4 axes") };
        let sides = shape.map(|side| side.try_into().unwrap_or(i128::MAX));
        let shape = sides.map(|side| side.try_into().unwrap_or(0));
        Shaped { slot: self.expecting_shape(&sides), shape }.in_whole_layers()
    }
}

impl<T, const N: usize> Shaped<T, N> {
    /// The same view, with a last axis that follows `length`. See [`Slot::first`].
    #[must_use]
    pub fn first(&self, length: impl Into<Length>) -> Self {
        let (slot, mut shape) = (self.slot.first(length.into() * self.layer_len()), self.shape);
        shape[N - 1] = slot.len().checked_div(self.layer_len()).unwrap_or(shape[N - 1]);
        Self { slot, shape }.in_whole_layers()
    }

    /// The elements from one index of the last axis to the next.
    fn layer_len(&self) -> usize {
        self.shape[..N - 1].iter().fold(1, |len, &side| len.saturating_mul(side))
    }

    /// The length of the last axis. `None` if the slot can end within a layer.
    fn layers(&self) -> Option<Size> {
        match (self.layer_len(), self.shape[N - 1]) {
            (0, most) => Some(most.into()),
            (len, most) => self.slot.size().rows(len, len, most),
        }
    }

    fn in_whole_layers(self) -> Self {
        match self.layers() {
            Some(_) => self,
            None => {
                Self { slot: self.slot.flawed(Flaw::SplitRows { len: self.layer_len() }), ..self }
            }
        }
    }

    /// The length of each axis, or the most that it can be.
    #[must_use]
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The same memory, without the shape.
    #[must_use]
    pub fn slot(&self) -> Slot<T> {
        self.slot
    }
}

impl<T, const N: usize> Clone for Shaped<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Shaped<T, N> {}

impl<T, const N: usize> fmt::Debug for Shaped<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} as {:?}", self.slot, self.shape)
    }
}

/// A field that is a slot, then a value for each axis, and then a spec if it is optional.
pub trait Buffers {
    type Element;
    const AXES: usize;
    const IS_OPTIONAL: bool = false;

    /// `None` hands over what stands for an absent one.
    fn hand_over(field: Option<&Self>, arguments: &mut Arguments);
}

impl<T> Buffers for Slot<T> {
    type Element = T;
    const AXES: usize = 0;

    fn hand_over(field: Option<&Self>, arguments: &mut Arguments) {
        arguments.slots.push(field.map_or(SlotRef::absent::<T>(), |slot| slot.erased()));
    }
}

impl<T, const N: usize> Buffers for Shaped<T, N> {
    type Element = T;
    const AXES: usize = N;

    fn hand_over(field: Option<&Self>, arguments: &mut Arguments) {
        Slot::hand_over(field.map(|shaped| &shaped.slot), arguments);
        let last_axis = arguments.values.len() + N - 1;
        arguments.value(&field.map_or([0; N], Self::shape));
        let layers = field.and_then(Self::layers).filter(Size::varies);
        arguments.followers.extend(layers.map(|layers| (last_axis, layers)));
    }
}

impl<B: Buffers> Buffers for Option<B> {
    type Element = B::Element;
    const AXES: usize = B::AXES;
    const IS_OPTIONAL: bool = {
        assert!(!B::IS_OPTIONAL, "a buffer is optional only once");
        true
    };

    fn hand_over(field: Option<&Self>, arguments: &mut Arguments) {
        let inner = field.and_then(Self::as_ref);
        B::hand_over(inner, arguments);
        arguments.spec(&inner.is_some());
    }
}

impl Arguments {
    pub fn buffers<B: Buffers>(&mut self, field: &B) {
        B::hand_over(Some(field), self);
    }

    pub fn one_or_none<T>(&mut self, field: Option<Slot<T>>) {
        self.buffers(&field.map(|slot| slot.expecting_shape(&[1])));
    }
}

/// A struct with `#[gpu(slots = ..)]`, and the struct of that name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` borrows, so a kernel can take it only as a struct of slots",
    note = "if it is your struct, mark it `#[gpu(slots = Name)]`, and give the kernel's struct a `Name`"
)]
pub trait HasSlots {
    type Slots;
}

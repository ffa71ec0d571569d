//! Conversions and comparisons between slices, arrays and tuples, and a slice with no elements.

impl<T> Default for &[T] {
    fn default() -> Self {
        no_elements::<T>()
    }
}
impl<T> Default for &mut [T] {
    fn default() -> Self {
        no_elements::<T>()
    }
}

impl<T, const N: usize> PartialEq<[T; N]> for &[T] {
    fn eq(&self, other: &[T; N]) -> bool {
        equal(&**self, other.as_slice())
    }
}
impl<T, const N: usize> PartialEq<&[T]> for [T; N] {
    fn eq(&self, other: &&[T]) -> bool {
        equal(self.as_slice(), &**other)
    }
}
impl<T, const N: usize> PartialEq<[T; N]> for &mut [T] {
    fn eq(&self, other: &[T; N]) -> bool {
        equal(&**self, other.as_slice())
    }
}
impl<T, const N: usize> PartialEq<&mut [T]> for [T; N] {
    fn eq(&self, other: &&mut [T]) -> bool {
        equal(self.as_slice(), &**other)
    }
}

impl<T, const N: usize> TryFrom<&mut [T]> for [T; N] {
    type Error = ConversionError;
    fn try_from(slice: &mut [T]) -> Result<Self, ConversionError> {
        <Self as TryFrom<&[T]>>::try_from(slice)
    }
}
impl<T> From<[T; 2]> for (T, T) {
    fn from([a, b]: [T; 2]) -> Self {
        (a, b)
    }
}
impl<T> From<(T, T)> for [T; 2] {
    fn from((a, b): (T, T)) -> Self {
        [a, b]
    }
}
impl<T> From<[T; 3]> for (T, T, T) {
    fn from([a, b, c]: [T; 3]) -> Self {
        (a, b, c)
    }
}
impl<T> From<(T, T, T)> for [T; 3] {
    fn from((a, b, c): (T, T, T)) -> Self {
        [a, b, c]
    }
}
impl<T> From<[T; 4]> for (T, T, T, T) {
    fn from([a, b, c, d]: [T; 4]) -> Self {
        (a, b, c, d)
    }
}
impl<T> From<(T, T, T, T)> for [T; 4] {
    fn from((a, b, c, d): (T, T, T, T)) -> Self {
        [a, b, c, d]
    }
}

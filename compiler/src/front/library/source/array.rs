//! Arrays, and the iterators over the elements and parts of arrays and slices.

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(f: F) -> [T; N] {
    let mut array: [T; N] = zeroed();
    for index in 0..N {
        array[index] = f(index);
    }
    array
}

impl<T, const N: usize> [T; N] {
    fn map<U>(self, f: impl FnMut(T) -> U) -> [U; N] {
        from_fn(|index| f(self[index]))
    }
    fn as_slice(&self) -> &[T] {
        self
    }
    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }
}

impl<T, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        from_fn(|index| Clone::clone(&self[index]))
    }
    fn clone_from(&mut self, source: &Self) {
        self.as_mut_slice().clone_from_slice(source.as_slice());
    }
}
impl<T, const N: usize> Default for [T; N] {
    fn default() -> Self {
        from_fn(|_| Default::default())
    }
}
impl<T, const N: usize> TryFrom<&[T]> for [T; N] {
    type Error = ConversionError;
    fn try_from(slice: &[T]) -> Result<Self, ConversionError> {
        if slice.len() == N { Ok(from_fn(|index| slice[index])) } else { Err(ConversionError) }
    }
}

// A copy will do, as nothing can change the elements while they are borrowed.
impl<T, const N: usize> TryFrom<&[T]> for &[T; N] {
    type Error = ConversionError;
    fn try_from(slice: &[T]) -> Result<Self, ConversionError> {
        slice.first_chunk::<N>().filter(|_| slice.len() == N).ok_or(ConversionError)
    }
}

trait Source {
    type Item;
    const KIND: u32 = SOURCE | INDEXED;
    fn item(&self, index: usize) -> Self::Item;
    // A clone that need have only the items in this range.
    fn clone_of(&self, start: usize, end: usize) -> Self {
        *self
    }
}
impl<T> Source for &[T] {
    type Item = &T;
    fn item(&self, index: usize) -> &T {
        &(**self)[index]
    }
}
impl<T> Source for &mut [T] {
    type Item = &mut T;
    fn item(&self, index: usize) -> &mut T {
        &mut (**self)[index]
    }
}
impl<T, const N: usize> Source for [T; N] {
    type Item = T;
    const KIND: u32 = SOURCE;
    fn item(&self, index: usize) -> T {
        self[index]
    }
    fn clone_of(&self, start: usize, end: usize) -> Self {
        let mut array = *self;
        if has_own_clone::<T>() {
            for index in start..end {
                array[index] = Clone::clone(&self[index]);
            }
        }
        array
    }
}

// Chunks or windows. Unless all are `whole`, the last may be short.
struct Parts<S> {
    slice: S,
    size: usize,
    stride: usize,
    whole: bool,
}
impl<S> Source for Parts<S> {
    type Item = S;
    fn item(&self, index: usize) -> S {
        let start = index * self.stride;
        Slice::part(
            self.slice,
            start,
            if self.whole { self.size } else { math_min(self.size, self.slice.len() - start) },
        )
    }
}

fn chunked<S>(slice: S, size: usize, whole: bool) -> Iter<Parts<S>> {
    assert!(size != 0, "chunk size must be non-zero");
    let size = math_max(size, 1);
    let count = if whole { slice.len() / size } else { slice.len().div_ceil(size) };
    Iter(Parts { slice, size, stride: size, whole }, 0, count)
}

// The items of a source, from one index up to another.
struct Iter<S>(S, usize, usize);
impl<S> Clone for Iter<S> {
    fn clone(&self) -> Self {
        Iter(Source::clone_of(&self.0, self.1, self.2), self.1, self.2)
    }
}
impl<S> Iterator for Iter<S> {
    type Item = <S as Source>::Item;
    const __KIND: u32 = <S as Source>::KIND;
    const __COUNTED: bool = true;
    const __PURE: bool = true;
    const __JUMPS: bool = true;
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.1;
        if index < self.2 {
            self.1 = index + 1;
            Some(Source::item(&self.0, index))
        } else {
            None
        }
    }
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.1 < self.2 {
            self.2 -= 1;
            Some(Source::item(&self.0, self.2))
        } else {
            None
        }
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.1 += math_min(skipped, self.__len());
        self.next()
    }
    fn __len(&self) -> usize {
        self.2 - self.1
    }
    fn __at(&self, index: usize) -> Self::Item {
        Source::item(&self.0, self.1 + index)
    }
}

impl<S> Iter<Parts<S>> {
    fn remainder(&self) -> S {
        let len = self.0.slice.len();
        Slice::part(self.0.slice, len - len % self.0.size, len % self.0.size)
    }
    fn into_remainder(self) -> S {
        self.remainder()
    }
}

impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = Iter<[T; N]>;
    fn into_iter(self) -> Self::IntoIter {
        Iter(self, 0, N)
    }
}
impl<T> IntoIterator for &[T] {
    type Item = &T;
    type IntoIter = Iter<&[T]>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
impl<T> IntoIterator for &mut [T] {
    type Item = &mut T;
    type IntoIter = Iter<&mut [T]>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
impl<T, const N: usize> IntoIterator for &[T; N] {
    type Item = &T;
    type IntoIter = Iter<&[T]>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
impl<T, const N: usize> IntoIterator for &mut [T; N] {
    type Item = &mut T;
    type IntoIter = Iter<&mut [T]>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

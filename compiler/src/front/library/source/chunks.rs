//! Slices as slices of arrays and back, and chunks that count from the end.

impl<T> [T] {
    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        let rest = spare_elements::<N>(self.len());
        (in_chunks::<T, N>(self), sub_slice(self, self.len() - rest, rest))
    }
    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        let rest = spare_elements::<N>(self.len());
        (in_chunks::<T, N>(self), sub_slice_mut(self, self.len() - rest, rest))
    }
    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        let rest = spare_elements::<N>(self.len());
        (sub_slice(self, 0, rest), in_chunks::<T, N>(sub_slice(self, rest, self.len() - rest)))
    }
    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        let rest = spare_elements::<N>(self.len());
        (sub_slice_mut(self, 0, rest), in_chunks::<T, N>(sub_slice(self, rest, self.len() - rest)))
    }

    fn rchunks(&self, size: usize) -> Iter<PartsFromEnd<&[T]>> {
        chunked_from_end(self, size, false)
    }
    fn rchunks_mut(&mut self, size: usize) -> Iter<PartsFromEnd<&mut [T]>> {
        chunked_from_end(self, size, false)
    }
    fn rchunks_exact(&self, size: usize) -> Iter<PartsFromEnd<&[T]>> {
        chunked_from_end(self, size, true)
    }
    fn rchunks_exact_mut(&mut self, size: usize) -> Iter<PartsFromEnd<&mut [T]>> {
        chunked_from_end(self, size, true)
    }
}

impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T] {
        flattened::<T, N>(self)
    }
    fn as_flattened_mut(&mut self) -> &mut [T] {
        flattened::<T, N>(self)
    }
}

fn spare_elements<const N: usize>(len: usize) -> usize {
    assert!(N != 0, "chunk size must be non-zero");
    len % N
}

// The same chunks as these, in a mirror.
struct PartsFromEnd<S>(Parts<S>);

fn chunked_from_end<S>(slice: S, size: usize, whole: bool) -> Iter<PartsFromEnd<S>> {
    let Iter(parts, first, end) = chunked(slice, size, whole);
    Iter(PartsFromEnd(parts), first, end)
}

impl<S> Source for PartsFromEnd<S> {
    type Item = S;
    fn item(&self, index: usize) -> S {
        let Parts { slice, size, whole, .. } = self.0;
        let end = slice.len() - index * size;
        let len = if whole { size } else { math_min(size, end) };
        Slice::part(slice, end - len, len)
    }
}

impl<S> Iter<PartsFromEnd<S>> {
    fn remainder(&self) -> S {
        let parts = self.0.0;
        Slice::part(parts.slice, 0, parts.slice.len() % parts.size)
    }
    fn into_remainder(self) -> S {
        self.remainder()
    }
}

//! The arrays at the ends of a slice, and cuts that may fail.

impl<T> [T] {
    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        Some(self.split_first_chunk_mut::<N>()?.0)
    }
    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        Some(self.split_last_chunk_mut::<N>()?.1)
    }
    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        let (front, back) = self.split_at_checked(N)?;
        Some((array_in::<T, N>(front), back))
    }
    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        let (front, back) = self.split_at_mut_checked(N)?;
        Some((array_in::<T, N>(front), back))
    }
    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let (front, back) = self.split_at_checked(self.len().checked_sub(N)?)?;
        Some((front, array_in::<T, N>(back)))
    }
    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        let (front, back) = self.split_at_mut_checked(self.len().checked_sub(N)?)?;
        Some((front, array_in::<T, N>(back)))
    }
    fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() == N { Some(array_in::<T, N>(self)) } else { None }
    }
    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        if self.len() == N { Some(array_in::<T, N>(self)) } else { None }
    }
    fn strip_prefix(&self, part: &[T]) -> Option<&[T]> {
        let (front, back) = self.split_at_checked(part.len())?;
        if equal(front, part) { Some(back) } else { None }
    }
    fn strip_suffix(&self, part: &[T]) -> Option<&[T]> {
        let (front, back) = self.split_at_checked(self.len().checked_sub(part.len())?)?;
        if equal(back, part) { Some(front) } else { None }
    }
    fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])> {
        let rest = self.len().checked_sub(mid)?;
        Some((sub_slice(self, 0, mid), sub_slice(self, mid, rest)))
    }
    fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])> {
        let rest = self.len().checked_sub(mid)?;
        Some((sub_slice_mut(self, 0, mid), sub_slice_mut(self, mid, rest)))
    }
}

impl<T, const N: usize> TryFrom<&mut [T]> for &mut [T; N] {
    type Error = ConversionError;
    fn try_from(slice: &mut [T]) -> Result<Self, ConversionError> {
        slice.as_mut_array::<N>().ok_or(ConversionError)
    }
}

// The slice has just `N` elements.
fn array_in<T, const N: usize>(slice: &[T]) -> &mut [T; N] {
    &mut in_chunks::<T, N>(sub_slice(slice, 0, N))[0]
}

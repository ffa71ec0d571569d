//! One end of a range.

pub enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

impl<T> Bound<T> {
    fn as_ref(&self) -> Bound<&T> {
        match self {
            Self::Included(end) => Bound::Included(end),
            Self::Excluded(end) => Bound::Excluded(end),
            Self::Unbounded => Bound::Unbounded,
        }
    }
}
impl<T> Bound<&T> {
    fn cloned(self) -> Bound<T> {
        match self {
            Self::Included(end) => Bound::Included(Clone::clone(end)),
            Self::Excluded(end) => Bound::Excluded(Clone::clone(end)),
            Self::Unbounded => Bound::Unbounded,
        }
    }
}
impl<T: Clone> Clone for Bound<T> {
    fn clone(&self) -> Self {
        self.as_ref().cloned()
    }
}

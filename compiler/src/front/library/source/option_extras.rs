//! The methods of `Option` and `Result` that few kernels call.

impl<T> Option<T> {
    fn take_if(&mut self, test: impl FnOnce(&mut T) -> bool) -> Self {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }
    fn get_or_insert_default(&mut self) -> &mut T {
        self.get_or_insert_with(|| Default::default())
    }
}
impl<A, B> Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) {
        (self.map(|pair| pair.0), self.map(|pair| pair.1))
    }
}

impl<T, E> Result<T, E> {
    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }
    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }
    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }
    fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
        self.or_else(|_| other)
    }
}

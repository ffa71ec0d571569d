//! The iterators that start from one value: `once`, `repeat`, `successors` and an `Option`.

struct Once<T>(Option<T>);
pub fn once<T>(item: T) -> Once<T> {
    Once(Some(item))
}
impl<T> IntoIterator for Option<T> {
    type Item = T;
    type IntoIter = Once<T>;
    fn into_iter(self) -> Once<T> {
        Once(self)
    }
}
impl<T> IntoIterator for &Option<T> {
    type Item = &T;
    type IntoIter = Once<&T>;
    fn into_iter(self) -> Once<&T> {
        self.iter()
    }
}
impl<T> Iterator for Once<T> {
    type Item = T;
    const __KIND: u32 = SOURCE;
    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
    fn next_back(&mut self) -> Option<T> {
        self.0.take()
    }
    fn __for_each(self, body: impl FnMut(T)) {
        if let Some(item) = self.0 {
            body(item);
        }
    }
    fn __for_each_back(self, body: impl FnMut(T)) {
        self.__for_each(body);
    }
}

struct Repeat<T>(T);
pub fn repeat<T>(item: T) -> Repeat<T> {
    Repeat(item)
}
impl<T> Iterator for Repeat<T> {
    type Item = T;
    const __KIND: u32 = SOURCE | ENDLESS;
    const __JUMPS: bool = true;
    fn next(&mut self) -> Option<T> {
        Some(Clone::clone(&self.0))
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.next()
    }
}

struct Successors<T, F>(Option<T>, F);
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, next: F) -> Successors<T, F> {
    Successors(first, next)
}
impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;
    const __KIND: u32 = KEPT;
    fn next(&mut self) -> Option<T> {
        let item = self.0?;
        self.0 = (self.1)(&item);
        Some(item)
    }
}

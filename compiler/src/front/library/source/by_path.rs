//! The items of std that a program names only with their module: see `BY_PATH` in `builtins.rs`.

type SliceIter<T> = Iter<&[T]>;
type SliceIterMut<T> = Iter<&mut [T]>;
type SliceParts<T> = Iter<Parts<&[T]>>;
type SlicePartsMut<T> = Iter<Parts<&mut [T]>>;
type ArrayIntoIter<T, const N: usize> = Iter<[T; N]>;

fn identity<T>(value: T) -> T {
    value
}
// A copy will do, as nothing can change the value while it is borrowed.
fn slice_from_ref<T>(value: &T) -> &[T] {
    [*value].as_slice()
}
fn array_repeat<T, const N: usize>(value: T) -> [T; N] {
    from_fn(|index| if index + 1 < N { Clone::clone(&value) } else { value })
}
fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T {
    if compare(&a, &b).is_le() { a } else { b }
}
fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T {
    if compare(&a, &b).is_le() { b } else { a }
}
fn iter_empty<T>() -> Once<T> {
    Once(None)
}

struct FromFn<F>(F);
fn iter_from_fn<T, F: FnMut() -> Option<T>>(next: F) -> FromFn<F> {
    FromFn(next)
}
impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

struct RepeatWith<F>(F);
fn repeat_with<T, F: FnMut() -> T>(make: F) -> RepeatWith<F> {
    RepeatWith(make)
}
impl<T, F: FnMut() -> T> Iterator for RepeatWith<F> {
    type Item = T;
    const __KIND: u32 = SOURCE | ENDLESS;
    fn next(&mut self) -> Option<T> {
        Some((self.0)())
    }
}

struct Copies<T>(T);
fn repeat_n<T>(item: T, count: usize) -> Iter<Copies<T>> {
    if has_own_clone::<T>() || captures_own_clone(item) {
        refuse!(
            "a kernel repeats an item by copying it, and this one holds a type with a `Clone` of its own; derive `Clone`, or use `repeat` and `take`"
        );
    }
    Iter(Copies(item), 0, count)
}
impl<T> Clone for Copies<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Source for Copies<T> {
    type Item = T;
    const KIND: u32 = SOURCE;
    fn item(&self, index: usize) -> T {
        self.0
    }
}

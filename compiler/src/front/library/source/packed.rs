//! `Packed`. The compiler makes its field an array of as many words as a `T` takes.

extern "intrinsic" {
    fn to_packed<T>(value: T) -> Packed<T>;
    fn from_packed<T>(packed: Packed<T>) -> T;
}

#[repr(C)]
pub struct Packed<T> {
    words: [u32; 0],
}

impl<T> Packed<T> {
    fn new(value: T) -> Self {
        to_packed(value)
    }
    fn get(&self) -> T {
        from_packed(*self)
    }
}

impl<T> Clone for Packed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

//! The traits that lend a value as another type.

pub trait AsRef<T> {
    fn as_ref(&self) -> &T;
}
pub trait AsMut<T> {
    fn as_mut(&mut self) -> &mut T;
}
pub trait Borrow<T> {
    fn borrow(&self) -> &T;
}
pub trait BorrowMut<T>: Borrow<T> {
    fn borrow_mut(&mut self) -> &mut T;
}

impl<T: AsRef<U>, U> AsRef<U> for &T {
    fn as_ref(&self) -> &U {
        <T as AsRef<U>>::as_ref(*self)
    }
}
impl<T: AsRef<U>, U> AsRef<U> for &mut T {
    fn as_ref(&self) -> &U {
        <T as AsRef<U>>::as_ref(*self)
    }
}
impl<T> AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] {
        self
    }
}
impl<T, const N: usize> AsRef<[T]> for [T; N] {
    fn as_ref(&self) -> &[T] {
        self
    }
}
impl AsRef<str> for str {
    fn as_ref(&self) -> &str {
        self
    }
}
impl AsRef<[u8]> for str {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
// A copy will do, as nothing can change the lanes while they are borrowed.
impl<V: Vector + Shape<Array = [T; N]>, T, const N: usize> AsRef<[T; N]> for V {
    fn as_ref(&self) -> &[T; N] {
        &self.lanes()
    }
}

impl<T: AsMut<U>, U> AsMut<U> for &mut T {
    fn as_mut(&mut self) -> &mut U {
        <T as AsMut<U>>::as_mut(*self)
    }
}
impl<T> AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}
impl<T, const N: usize> AsMut<[T]> for [T; N] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Borrow<T> for T {
    fn borrow(&self) -> &T {
        self
    }
}
impl<T> Borrow<T> for &T {
    fn borrow(&self) -> &T {
        *self
    }
}
impl<T> Borrow<T> for &mut T {
    fn borrow(&self) -> &T {
        *self
    }
}
impl<T, const N: usize> Borrow<[T]> for [T; N] {
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T> BorrowMut<T> for T {
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}
impl<T> BorrowMut<T> for &mut T {
    fn borrow_mut(&mut self) -> &mut T {
        *self
    }
}
impl<T, const N: usize> BorrowMut<[T]> for [T; N] {
    fn borrow_mut(&mut self) -> &mut [T] {
        self
    }
}

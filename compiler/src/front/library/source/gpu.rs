//! Atomics, packed dot products and cooperative matrices. The compiler gives the types their form.

pub struct Atomic<T>;

impl<T> Atomic<T> {
    fn new(value: T) -> Self {
        refuse!(
            "a kernel cannot make an atomic; take a `&Atomic<T>` parameter, in a buffer or `#[shared]`"
        )
    }
    fn load(&self) -> T {
        atomic_load(self)
    }
    fn store(&self, value: T) {
        atomic_store(self, value)
    }
    fn swap(&self, value: T) -> T {
        atomic_swap(self, value)
    }
    fn fetch_add(&self, value: T) -> T {
        atomic_add(self, value)
    }
    fn fetch_sub(&self, value: T) -> T {
        atomic_sub(self, value)
    }
    fn fetch_min(&self, value: T) -> T {
        atomic_min(self, value)
    }
    fn fetch_max(&self, value: T) -> T {
        atomic_max(self, value)
    }
    fn fetch_and(&self, value: T) -> T {
        atomic_and(self, value)
    }
    fn fetch_or(&self, value: T) -> T {
        atomic_or(self, value)
    }
    fn fetch_xor(&self, value: T) -> T {
        atomic_xor(self, value)
    }

    fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let old = atomic_compare_exchange(self, current, new);
        if old == current { Ok(old) } else { Err(old) }
    }
    fn compare_exchange_weak(&self, current: T, new: T) -> Result<T, T> {
        self.compare_exchange(current, new)
    }
}

pub fn dot4_u8(a: u32, b: u32) -> u32 {
    math_dot4_u8(a, b)
}
pub fn dot4_i8(a: u32, b: u32) -> i32 {
    math_dot4_i8(a, b)
}

// It lets a matrix's scalar be inferred from what it is loaded from.
trait MatrixSource<T> {}
impl<T, const N: usize> MatrixSource<T> for [T; N] {}
impl MatrixSource<f16> for f16 {}
impl MatrixSource<f32> for f32 {}

pub struct LeftMatrix<T, const N: usize>;

impl<T, const N: usize> LeftMatrix<T, N> {
    fn load_rows<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, true)
    }
    fn load_columns<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, false)
    }
}

pub struct RightMatrix<T, const N: usize>;

impl<T, const N: usize> RightMatrix<T, N> {
    fn load_rows<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, true)
    }
    fn load_columns<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, false)
    }
}

pub struct Accumulator<T, const N: usize>;

impl<T, const N: usize> Accumulator<T, N> {
    fn load_rows<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, true)
    }
    fn load_columns<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
        matrix_load(from, start, stride, false)
    }
    fn zero() -> Self {
        zeroed()
    }
    fn add_product<S>(self, left: LeftMatrix<S, N>, right: RightMatrix<S, N>) -> Self {
        matrix_mul_add(left, right, self)
    }
    fn store_rows(self, to: &mut [T], start: usize, stride: usize) {
        matrix_store(self, to, start, stride, true)
    }
    fn store_columns(self, to: &mut [T], start: usize, stride: usize) {
        matrix_store(self, to, start, stride, false)
    }
}

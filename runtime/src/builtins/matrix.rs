//! Cooperative matrices. On the host one thread holds the whole of each.

use super::sealed::Sealed;
use half::f16;
use std::array::from_fn;

/// What a cooperative matrix can hold: `f16` or `f32`.
pub trait MatrixScalar: Sealed + Copy + Default + Into<f32> {
    #[doc(hidden)]
    fn rounded(value: f32) -> Self;
}

impl MatrixScalar for f16 {
    fn rounded(value: f32) -> Self {
        Self::from_f32(value)
    }
}

impl MatrixScalar for f32 {
    fn rounded(value: f32) -> Self {
        value
    }
}

/// The elements that a matrix of `T` can be loaded from: `T`, or arrays of 2, 4 or 8 of them.
pub trait MatrixSource<T>: Sealed + Sized {
    #[doc(hidden)]
    fn scalars(elements: &[Self]) -> &[T];
}

impl<T: MatrixScalar> MatrixSource<T> for T {
    fn scalars(elements: &[T]) -> &[T] {
        elements
    }
}

macro_rules! array_sources {
    ($($len:literal)*) => {$(
        impl<T: MatrixScalar> MatrixSource<T> for [T; $len] {
            fn scalars(elements: &[Self]) -> &[T] {
                elements.as_flattened()
            }
        }
    )*};
}

array_sources!(2 4 8);

fn transposed<T: Copy, const N: usize>(rows: [[T; N]; N]) -> [[T; N]; N] {
    from_fn(|row| from_fn(|column| rows[column][row]))
}

macro_rules! matrices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is `N` by `N`, with `N` 8 or 16, and the threads of a subgroup hold it together: all
        /// must make the same calls with the same arguments. The device must offer the size and
        /// the types, and on a GPU the workgroup must be a multiple of the subgroup.
        ///
        /// In a kernel, a matrix must start at a multiple of 16 bytes within its parameter, and its
        /// stride must be one too. Anything else fails the run, in every build.
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T, const N: usize>([[T; N]; N]);

        impl<T: MatrixScalar, const N: usize> $name<T, N> {
            /// Loads row `i` from `from[start + i * stride..]`, in a buffer or in shared memory.
            ///
            /// # Panics
            /// If the matrix does not lie within `from`.
            #[must_use]
            pub fn load_rows<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
                Self(from_fn(|row| {
                    let scalars = E::scalars(&from[start + row * stride..]);
                    from_fn(|column| scalars[column])
                }))
            }

            /// Loads column `i` from `from[start + i * stride..]`.
            ///
            /// # Panics
            /// If the matrix does not lie within `from`.
            #[must_use]
            pub fn load_columns<E: MatrixSource<T>>(from: &[E], start: usize, stride: usize) -> Self {
                Self(transposed(Self::load_rows(from, start, stride).0))
            }
        }
    )*};
}

matrices! {
    /// The left factor of a cooperative matrix product.
    LeftMatrix;
    /// The right factor of a cooperative matrix product.
    RightMatrix;
    /// A sum of cooperative matrix products.
    Accumulator;
}

impl<T: MatrixScalar, const N: usize> Accumulator<T, N> {
    /// All zeros.
    #[must_use]
    pub fn zero() -> Self {
        Self([[T::default(); N]; N])
    }

    /// `self + left * right`.
    #[must_use]
    pub fn add_product<S: MatrixScalar>(
        self,
        left: LeftMatrix<S, N>,
        right: RightMatrix<S, N>,
    ) -> Self {
        Self(from_fn(|row| {
            from_fn(|column| {
                let terms = (0..N).map(|k| left.0[row][k].into() * right.0[k][column].into());
                T::rounded(terms.fold(self.0[row][column].into(), |sum: f32, term: f32| sum + term))
            })
        }))
    }

    /// Stores row `i` at `to[start + i * stride..]`, in a buffer or in shared memory.
    ///
    /// # Panics
    /// If the matrix does not lie within `to`.
    pub fn store_rows(self, to: &mut [T], start: usize, stride: usize) {
        for (index, row) in self.0.iter().enumerate() {
            to[start + index * stride..][..N].copy_from_slice(row);
        }
    }

    /// Stores column `i` at `to[start + i * stride..]`.
    ///
    /// # Panics
    /// If the matrix does not lie within `to`.
    pub fn store_columns(self, to: &mut [T], start: usize, stride: usize) {
        Self(transposed(self.0)).store_rows(to, start, stride);
    }
}

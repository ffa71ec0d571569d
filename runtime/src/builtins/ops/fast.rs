//! The hardware's approximations, for kernels that want speed more than the last digits.
//!
//! `/` and the methods of `f32` give Rust's results on every device. Each function here is one or
//! two instructions of a GPU, with the error that WGSL allows. Outside its stated range, and at NaN
//! and infinity, it gives some value. On the host and on the CPU executor it is std's function.
//!
//! ```
//! use kernelgraph::ops::fast;
//! use kernelgraph::prelude::*;
//!
//! #[kernel]
//! fn sigmoid(#[each] x: &mut f32) {
//!     *x = fast::div(1.0, 1.0 + fast::exp(-*x));
//! }
//!
//! # fn main() -> kernelgraph::Result<()> {
//! let g = Graph::new(&Device::new()?);
//! let x = g.upload(&[0.0]);
//! g.map(Sigmoid { x });
//! let out = g.read(x);
//! assert!((g.run()?[out][0] - 0.5).abs() < 1e-6);
//! # Ok(())
//! # }
//! ```

/// `a / b`, within 2.5 ulp. It may be 0 if `b` is beyond 2¹²⁶, and `33.0 / 33.0` may not be 1.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::div(1.0, 8.0) - 0.125).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn div(a: f32, b: f32) -> f32 {
    a / b
}

/// The square root, within about 5 ulp.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::sqrt(9.0) - 3.0).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn sqrt(x: f32) -> f32 {
    x.sqrt()
}

/// One over the square root of a positive number, within 2 ulp.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::rsqrt(4.0) - 0.5).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn rsqrt(x: f32) -> f32 {
    x.sqrt().recip()
}

/// e to the power `x`, within `3 + 2 * x.abs()` ulp.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::exp(1.0) - std::f32::consts::E).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn exp(x: f32) -> f32 {
    x.exp()
}

/// 2 to the power `x`, within `3 + 2 * x.abs()` ulp.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::exp2(-1.0) - 0.5).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn exp2(x: f32) -> f32 {
    x.exp2()
}

/// The natural logarithm of a positive number: within 2⁻²¹ from 0.5 to 2, and 3 ulp elsewhere.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::ln(2.0) - std::f32::consts::LN_2).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn ln(x: f32) -> f32 {
    x.ln()
}

/// The logarithm to base 2 of a positive number, as accurate as [`ln`].
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::log2(8.0) - 3.0).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn log2(x: f32) -> f32 {
    x.log2()
}

/// A positive `x` to the power `y`, as `exp2(y * log2(x))`. `powf(5.0, 2.0)` may not be 25.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::powf(4.0, 0.5) - 2.0).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn powf(x: f32, y: f32) -> f32 {
    x.powf(y)
}

/// The sine, within 2⁻¹¹ from -π to π. Further out, the error grows.
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::sin(std::f32::consts::FRAC_PI_6) - 0.5).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn sin(x: f32) -> f32 {
    x.sin()
}

/// The cosine, as accurate as [`sin`].
///
/// ```
/// # use kernelgraph::ops::fast;
/// assert!((fast::cos(std::f32::consts::FRAC_PI_3) - 0.5).abs() < 1e-3);
/// ```
#[inline]
#[must_use]
pub fn cos(x: f32) -> f32 {
    x.cos()
}

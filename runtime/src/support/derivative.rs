//! The host's side of `#[gpu(derivative = ..)]`.

/// Gives `value(args)`. Only a reverse kernel calls `pullback`, with the slope of that result.
#[inline(always)]
pub fn with_derivative<A, R, V: Fn(A) -> R, P: Fn(A, R) -> A>(
    args: A,
    value: V,
    _pullback: P,
) -> R {
    value(args)
}

//! The derivative of each float function that stays a function: `name_slope` takes the arguments of
//! `name` and the slope of its result, and gives the slopes of the arguments.
//!
//! A root or a length has the derivative 0 at 0. Between equals, `min` and `max` take the first.

#[outline]
fn exp_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.exp()
}

#[outline]
fn exp2_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.exp2() * 0.6931471805599453
}

#[outline]
fn exp_m1_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.exp()
}

#[outline]
fn ln_slope<T: Float>(x: T, slope: T) -> T {
    slope / x
}

#[outline]
fn log2_slope<T: Float>(x: T, slope: T) -> T {
    slope / x * 1.4426950408889634
}

#[outline]
fn log10_slope<T: Float>(x: T, slope: T) -> T {
    slope / x * 0.4342944819032518
}

#[outline]
fn ln_1p_slope<T: Float>(x: T, slope: T) -> T {
    slope / (1.0 + x)
}

#[outline]
fn log_slope<T: Float>(x: T, base: T, slope: T) -> (T, T) {
    let scaled = slope / base.ln();
    (scaled / x, -scaled * x.log(base) / base)
}

#[outline]
fn powf_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    let by_base = if y == 0.0 || (x == 0.0 && y < 1.0) { 0.0 } else { y * x.powf(y - 1.0) };
    (slope * by_base, if x == 0.0 { 0.0 } else { slope * x.powf(y) * x.ln() })
}

#[outline]
fn cbrt_slope<T: Float>(x: T, slope: T) -> T {
    let root = x.cbrt();
    if x == 0.0 { 0.0 } else { slope / (3.0 * root * root) }
}

#[outline]
fn hypot_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    let length = x.hypot(y);
    if length == 0.0 { (0.0, 0.0) } else { (slope * (x / length), slope * (y / length)) }
}

#[outline]
fn sin_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.cos()
}

#[outline]
fn cos_slope<T: Float>(x: T, slope: T) -> T {
    -slope * x.sin()
}

#[outline]
fn tan_slope<T: Float>(x: T, slope: T) -> T {
    let tangent = x.tan();
    slope * (1.0 + tangent * tangent)
}

#[outline]
fn asin_slope<T: Float>(x: T, slope: T) -> T {
    slope / ((1.0 - x) * (1.0 + x)).sqrt()
}

#[outline]
fn acos_slope<T: Float>(x: T, slope: T) -> T {
    -slope / ((1.0 - x) * (1.0 + x)).sqrt()
}

#[outline]
fn atan_slope<T: Float>(x: T, slope: T) -> T {
    slope / (1.0 + x * x)
}

#[outline]
fn atan2_slope<T: Float>(y: T, x: T, slope: T) -> (T, T) {
    let length = x.hypot(y);
    let scaled = slope / length;
    if length == 0.0 { (0.0, 0.0) } else { (scaled * (x / length), -scaled * (y / length)) }
}

#[outline]
fn sinh_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.cosh()
}

#[outline]
fn cosh_slope<T: Float>(x: T, slope: T) -> T {
    slope * x.sinh()
}

#[outline]
fn tanh_slope<T: Float>(x: T, slope: T) -> T {
    let cosine = x.cosh();
    slope / (cosine * cosine)
}

#[outline]
fn asinh_slope<T: Float>(x: T, slope: T) -> T {
    slope / x.hypot(1.0)
}

#[outline]
fn acosh_slope<T: Float>(x: T, slope: T) -> T {
    slope / ((x - 1.0).sqrt() * (x + 1.0).sqrt())
}

#[outline]
fn atanh_slope<T: Float>(x: T, slope: T) -> T {
    slope / ((1.0 - x) * (1.0 + x))
}

#[outline]
fn min_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    if x.is_nan() || y < x { (0.0, slope) } else { (slope, 0.0) }
}

#[outline]
fn max_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    if x.is_nan() || y > x { (0.0, slope) } else { (slope, 0.0) }
}

#[outline]
fn copysign_slope<T: Float>(x: T, sign: T, slope: T) -> (T, T) {
    (if x.is_sign_negative() == sign.is_sign_negative() { slope } else { -slope }, 0.0)
}

#[outline]
fn signum_slope<T: Float>(x: T, slope: T) -> T {
    0.0
}

#[outline]
fn round_slope<T: Float>(x: T, slope: T) -> T {
    0.0
}

#[outline]
fn next_up_slope<T: Float>(x: T, slope: T) -> T {
    slope
}

#[outline]
fn next_down_slope<T: Float>(x: T, slope: T) -> T {
    slope
}

#[outline]
fn midpoint_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    (slope * 0.5, slope * 0.5)
}

#[outline]
fn float_rem_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    (slope, -slope * ((x - float_rem(x, y)) / y).round())
}

#[outline]
fn rem_euclid_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    (slope, -slope * ((x - x.rem_euclid(y)) / y).round())
}

#[outline]
fn div_euclid_slope<T: Float>(x: T, y: T, slope: T) -> (T, T) {
    (0.0, 0.0)
}

pub fn detach<T>(x: T) -> T {
    if is_differentiating() { detached(x) } else { x }
}

// What `#[gpu(derivative = ..)]` makes of a function's body.
pub fn with_derivative<A, R, V: Fn(A) -> R, P: Fn(A, R) -> A>(args: A, value: V, pullback: P) -> R {
    if is_differentiating() { with_pullback(args, value, pullback) } else { value(args) }
}

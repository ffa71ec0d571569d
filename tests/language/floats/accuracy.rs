//! Sweeps each function over the whole range against the host. `--nocapture` prints the worst
//! errors, and `KERNELGRAPH_SWEEP=1000000` takes that many inputs for each.

use crate::oracle::{DEVICES, compare, grid};
use kernelgraph::Kernel;
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;

/// A float, whose functions are checked against those of `f64`.
trait Width: Pod + Into<f64> + Send + Sync {
    const DIGITS: i32;
    const LEAST_NORMAL: f64;
    const MOST: f64;
    fn nearest(x: f64) -> Self;
    fn with_bits(bits: u64) -> Self;
}

impl Width for f32 {
    const DIGITS: i32 = 24;
    const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    const MOST: f64 = f32::MAX as f64;
    fn nearest(x: f64) -> f32 {
        x as f32
    }
    fn with_bits(bits: u64) -> f32 {
        f32::from_bits(bits as u32)
    }
}

impl Width for f64 {
    const DIGITS: i32 = 53;
    const LEAST_NORMAL: f64 = f64::MIN_POSITIVE;
    const MOST: f64 = f64::MAX;
    fn nearest(x: f64) -> f64 {
        x
    }
    fn with_bits(bits: u64) -> f64 {
        f64::from_bits(bits)
    }
}

/// How many of `T`'s last places `found` is from `truth`. A subnormal result may be flushed.
fn error<T: Width>(found: f64, truth: f64) -> f64 {
    let rounded: f64 = T::nearest(truth).into();
    if found.is_nan() || rounded.is_nan() {
        return if found.is_nan() == rounded.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if rounded.is_infinite() || truth == 0.0 {
        return if found == rounded { 0.0 } else { f64::INFINITY };
    }
    if found == 0.0 && truth.abs() < T::LEAST_NORMAL {
        return 0.0;
    }
    let binade = f64::from_bits(truth.abs().max(T::LEAST_NORMAL).to_bits() & 0xfff << 52);
    (found - truth).abs() / binade * 2f64.powi(T::DIGITS - 1)
}

/// Every pair of special values, then seeded pairs from where functions are hard to get right.
fn inputs<T: Width>() -> Vec<(T, T)> {
    // The last is very near a multiple of π/2.
    let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 1e-8, 1e18, 1e22, T::LEAST_NORMAL, T::MOST];
    let more = [f64::INFINITY, f64::NAN, 16367173.0 * 2f64.powi(72)];
    let special: Vec<_> =
        sizes.into_iter().chain(more).flat_map(|x| [T::nearest(x), T::nearest(-x)]).collect();

    let count = std::env::var("KERNELGRAPH_SWEEP").map_or(20_000, |it| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(11);
    let mut random = Vec::with_capacity(count);
    while random.len() < count {
        let a = number::<T>(&mut rng);
        // An exponent that takes `a` anywhere in range.
        let reaching = (rng.f64() * 2.0 - 1.0) * T::MOST.ln() / a.into().abs().ln();
        let b = if rng.u8(..4) == 0 { T::nearest(reaching) } else { number(&mut rng) };
        let is_subnormal = |x: T| x.into() != 0.0 && x.into().abs() < T::LEAST_NORMAL;
        if !is_subnormal(a) && !is_subnormal(b) {
            random.push((a, b));
        }
    }
    [grid(&special, &special), random].concat()
}

fn number<T: Width>(rng: &mut fastrand::Rng) -> T {
    let signed = rng.f64() * 2.0 - 1.0;
    T::nearest(match rng.u8(..8) {
        // Hosts differ over a NaN that signals.
        0 | 1 => Some(T::with_bits(rng.u64(..)).into()).filter(|x| !x.is_nan()).unwrap_or(f64::NAN),
        2 => signed,
        3 => signed * 4.0,
        4 => signed * T::MOST.ln() * 1.5,
        5 => signed * 2f64.powi(rng.i32(-T::DIGITS..T::DIGITS)),
        6 => (1.0 + signed * 2f64.powi(-rng.i32(0..T::DIGITS))).copysign(rng.f64() - 0.2),
        _ => (signed * 2f64.powi(rng.i32(1..T::DIGITS))).round() * std::f64::consts::FRAC_PI_2,
    })
}

/// A function's name, the most ulp that it may be off, and its true value.
type Function = (&'static str, f64, fn(f64, f64) -> f64);

/// The CPU executor calls std, so it is the GPU that is measured.
fn sweep<T: Width, K: Kernel>(
    functions: &[Function],
    bind: impl Fn(Slot<T>, Slot<T>, Slot<T>) -> K,
) {
    let device = &DEVICES[1];
    if !device.capabilities().supports::<K>() {
        return skips::cannot_run(format!("{device} has no SHADER_F64"));
    }
    let (left, right): (Vec<T>, Vec<T>) = inputs::<T>().into_iter().unzip();
    let g = Graph::new(device);
    let out = g.zeros(left.len() * functions.len());
    g.map(bind(g.upload(&left), g.upload(&right), out));
    let out = g.read(out);
    let found = &g.run().unwrap()[out];

    let mut failures = Vec::new();
    for (column, &(name, most, truth)) in functions.iter().enumerate() {
        let rows = left.iter().zip(&right).zip(found.chunks(functions.len()));
        let errors = rows.map(|((&a, &b), row)| {
            let (a, b, found) = (a.into(), b.into(), row[column].into());
            (error::<T>(found, truth(a, b)), a, b, found)
        });
        let (worst, a, b, found) = errors.max_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        let (width, truth) = (std::any::type_name::<T>(), truth(a, b));
        let line =
            format!("{width} {name:6} {worst:.2} ulp: {found:e} for {truth:e} at {a:e}, {b:e}");
        println!("{line}");
        if worst > most {
            failures.push(line);
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

// std's own formulas for these three overflow, or lose digits near ±1.

fn asinh(x: f64) -> f64 {
    if x.abs() > 1e100 { (x.abs().ln() + std::f64::consts::LN_2).copysign(x) } else { x.asinh() }
}

fn acosh(x: f64) -> f64 {
    if x < 1.0 {
        f64::NAN
    } else {
        asinh(if x > 1e100 { x } else { ((x - 1.0) * (x + 1.0)).sqrt() })
    }
}

fn atanh(x: f64) -> f64 {
    (0.5 * (x.abs().ln_1p() - (-x.abs()).ln_1p())).copysign(x)
}

/// Each row is a name, its bound, the kernel's expression and, if that is not also the truth, this.
macro_rules! sweeps {
    ($($test:ident($a:ident, $b:ident) $rows:tt)*) => {$(
        mod $test {
            use super::*;

            sweeps!(@width of_f32, f32, $a, $b, $rows);
            sweeps!(@width of_f64, f64, $a, $b, $rows);
        }
    )*};
    (@width $module:ident, $T:ident, $a:ident, $b:ident, {
        $($name:ident within $most:literal: $found:expr $(, truly $truth:expr)?;)*
    }) => {
        #[allow(unused, reason = "most functions take one argument")]
        mod $module {
            use super::*;

            #[kernel]
            fn subject(#[each] $a: $T, #[each] $b: $T, width: usize, out: &mut [$T]) {
                let mut at = global_index() * width;
                $(
                    out[at] = $found;
                    at += 1;
                )*
            }

            #[test]
            fn is_accurate() {
                let functions: &[Function] = &[$((stringify!($name), $most, |$a, $b| {
                    let truth = $found;
                    $(let truth = $truth;)?
                    truth
                })),*];
                sweep(functions, |$a, $b, out| Subject { $a, $b, width: functions.len(), out });
            }
        }
    };
}

sweeps! {
    quotients(a, b) {
        divide within 1.0: a / b;
        third within 1.0: a / 3.0;
        recip within 1.0: a.recip();
        sqrt within 1.0: a.sqrt();
        cbrt within 4.0: a.cbrt();
        hypot within 4.0: a.hypot(b);
    }
    roundings(a, b) {
        floor within 0.0: a.floor();
        ceil within 0.0: a.ceil();
        trunc within 0.0: a.trunc();
        round within 0.0: a.round();
        ties within 0.0: a.round_ties_even();
        fract within 0.0: a.fract();
    }
    exponentials(a, b) {
        exp within 4.0: a.exp();
        exp2 within 4.0: a.exp2();
        exp_m1 within 4.0: a.exp_m1();
        powf within 4.0: a.powf(b);
        sinh within 4.0: a.sinh();
        cosh within 4.0: a.cosh();
        tanh within 4.0: a.tanh();
    }
    logarithms(a, b) {
        ln within 4.0: a.ln();
        log2 within 4.0: a.log2();
        log10 within 4.0: a.log10();
        ln_1p within 4.0: a.ln_1p();
        log within 4.0: a.log(b);
        asinh within 4.0: a.asinh(), truly asinh(a);
        acosh within 4.0: a.acosh(), truly acosh(a);
        atanh within 4.0: a.atanh(), truly atanh(a);
    }
    angles(a, b) {
        sin within 4.0: a.sin();
        cos within 4.0: a.cos();
        tan within 4.0: a.tan();
        asin within 4.0: a.asin();
        acos within 4.0: a.acos();
        atan within 4.0: a.atan();
        atan2 within 4.0: a.atan2(b);
    }
}

/// Results that a float can hold must come out exactly. Each input is made from its result.
macro_rules! exact_results {
    ($($module:ident: $T:ident;)*) => {$(
        mod $module {
            use super::*;

            #[kernel]
            fn subject(#[spec] function: u32, #[each] a: $T, #[each] b: $T, #[each] out: &mut $T) {
                *out = match function {
                    0 => a / b,
                    1 => a.sqrt(),
                    2 => a.cbrt(),
                    3 => a.powf(b),
                    4 => a.exp2(),
                    5 => a.log2(),
                    _ => a.log10(),
                };
            }

            /// Each case is two arguments and the result.
            fn check(function: u32, name: &str, cases: impl IntoIterator<Item = [$T; 3]>) {
                let cases: Vec<_> = cases.into_iter().collect();
                let inputs: Vec<_> = cases.iter().map(|&[a, b, _]| (a, b)).collect();
                let results = std::cell::RefCell::new(cases.iter());
                let host = |_, _, out: &mut [$T]| out[0] = results.borrow_mut().next().unwrap()[2];
                compare(&[name], &inputs, 0.0, Subject::WGSL, host, |a, b, out| Subject { function, a, b, out });
            }

            fn two_to(exponent: i32) -> $T {
                (2.0 as $T).powi(exponent)
            }

            /// Numbers of `1 / parts` of the digits and of the range, so that that many multiply exactly.
            fn factors(parts: u32) -> impl FnMut() -> $T {
                let (mut rng, reach) = (fastrand::Rng::with_seed(5), ($T::MAX_EXP - 4) / parts as i32);
                let digits = $T::MANTISSA_DIGITS / parts;
                move || rng.u64(1..1 << digits) as $T * two_to(rng.i32(-reach..reach - digits as i32))
            }

            #[test]
            fn quotients_are_exact() {
                let whole = (1..=300).flat_map(|b| (1..=300).map(move |q| (q as $T, b as $T)));
                let mut factor = factors(2);
                let random = (0..20_000).map(|_| (factor(), -factor()));
                let huge = [(1.0, $T::MAX), (0.5, $T::MAX), (1.25, two_to($T::MAX_EXP - 1)), ($T::MAX, 1.0)];
                check(0, "a / b", whole.chain(random).chain(huge).map(|(q, b)| [q * b, b, q]));
            }

            #[test]
            fn roots_are_exact() {
                let squares = std::iter::repeat_with(factors(2)).take(20_000);
                check(1, "sqrt", squares.map(|root| [root * root, 0.0, root]));
                let cubes = std::iter::repeat_with(factors(3)).take(20_000);
                let subnormal = [two_to(($T::MIN_EXP - 20) / 3) * 3.0];
                let cube = |root: $T| [-root * root * root, 0.0, -root];
                check(2, "cbrt", cubes.chain(subnormal).map(cube));
            }

            #[test]
            fn powers_are_exact() {
                let mut cases = Vec::new();
                for base in 2..=4096_u64 {
                    let powers = std::iter::successors(Some(base), |power| power.checked_mul(base));
                    let powers = powers.take_while(|&power| power as $T as u64 == power);
                    for (n, power) in (1..).zip(powers) {
                        let (base, power) = (base as $T, power as $T);
                        let sign = if n % 2 == 0 { 1.0 } else { -1.0 };
                        cases.push([base, n as $T, power]);
                        cases.push([-base / 4.0, n as $T, sign * power * two_to(-2 * n)]);
                        cases.push([base * base, n as $T / 2.0, power]);
                    }
                }
                let exponents = $T::MIN_EXP - 1..$T::MAX_EXP;
                cases.extend(exponents.clone().map(|n| [0.5, -n as $T, two_to(n)]));
                check(3, "powf", cases);
                check(4, "exp2", exponents.clone().map(|n| [n as $T, 0.0, two_to(n)]));
                check(5, "log2", exponents.map(|n| [two_to(n), 0.0, n as $T]));
                let tens = (0..).take_while(|&n| 5_u64.pow(n) >> $T::MANTISSA_DIGITS == 0);
                check(6, "log10", tens.map(|n| [10_u128.pow(n) as $T, 0.0, n as $T]));
            }
        }
    )*};
}

exact_results! {
    exact_f32: f32;
    exact_f64: f64;
}

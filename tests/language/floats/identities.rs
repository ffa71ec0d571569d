//! What is true of real numbers and not of floats: no driver may cancel, regroup or distribute, nor
//! forget NaN and infinity. Every product here that may fuse into a sum is exact.

#![allow(invalid_nan_comparisons, reason = "they must be false")]

use crate::oracle::{DEVICES, agree, grid, random_pairs};
use kernelgraph::prelude::*;

macro_rules! both_widths {
    ($($module:ident: $T:ident;)*) => {$(
        mod $module {
            use super::*;

            #[gpu]
            const WHOLE: $T = 1.5 / $T::EPSILON;

            /// No sum, product or quotient of a few of these is subnormal.
            fn extremes() -> Vec<($T, $T)> {
                let sizes = [0.0, 1e-9, 0.1, 0.3, 1.0, 2.5, 4.0, 1e8, 3e17, $T::MAX, $T::INFINITY, $T::NAN];
                let values: Vec<_> = sizes.iter().flat_map(|&x| [x, -x]).collect();
                [grid(&values, &values), random_pairs()].concat()
            }

            #[gpu]
            fn plus(a: $T, b: $T) -> $T {
                a + b
            }

            #[gpu]
            fn minus(a: $T, b: $T) -> $T {
                a - b
            }

            #[gpu]
            fn times(a: $T, b: $T) -> $T {
                a * b
            }

            #[gpu]
            #[derive(Clone, Copy)]
            struct Kahan {
                sum: $T,
                lost: $T,
            }

            #[gpu]
            fn add(total: Kahan, term: $T) -> Kahan {
                let term = term - total.lost;
                let sum = total.sum + term;
                Kahan { sum, lost: (sum - total.sum) - term }
            }

            agree!(comparisons(a: $T, b: $T) -> u32, in extremes() => {
                a == b; a != b; a < b; a <= b; a > b; a >= b; !(a == b); !(a < b); !(a <= b);
                !(a > b); !(a >= b); a != a; a == a; a <= a; a < b || a >= b; a + b == a; a + b > a;
                a - b == 0.0; a + 1.0 > 1.0; a * a >= 0.0; a.abs() >= 0.0; a < b || a < 1.0;
                a.partial_cmp(&b).map_or(9, |order| order as i32 + 1); (a, b) < (b, a);
                [a, b] == [a, b]; (0.0..1.0).contains(&a);
                match a { 0.0 => 1, ..0.0 => 2, 0.0..=1.0 => 3, 1.0.. => 4, _ => 5 };
                { if a < b { 1 } else if a >= b { 2 } else { 3 } };
            });

            agree!(bounds(a: $T, b: $T) -> u32, in extremes() => {
                a == 0.0; a != 0.0; a < 0.0; a <= 0.0; a > 0.0; a >= 0.0;
                a == -0.0; a < -0.0; a <= -0.0; a > -0.0; a >= -0.0;
                a == 2.5; a != 2.5; a < 2.5; a <= 2.5; a > 2.5; a >= 2.5; !(a < 2.5);
                a == -2.5; a < -2.5; a <= -2.5; a > -2.5; a >= -2.5; 2.5 < a; 2.5 >= a; -2.5 > a;
                a == $T::INFINITY; a < $T::INFINITY; a <= $T::INFINITY; a > $T::NEG_INFINITY;
                a >= $T::NEG_INFINITY; a > $T::MAX; a == $T::NAN; a != $T::NAN; a < $T::NAN;
            });

            agree!(choices(a: $T, b: $T) -> $T, in extremes() => {
                { if a < b { a } else { b } }; { if a > b { a } else { b } }; { if a >= b { b } else { a } };
                { if a > 0.0 { a } else { 0.0 } }; { if a < 0.0 { 0.0 } else { a } };
                { if a > 1.0 { 1.0 } else if a < 0.0 { 0.0 } else { a } };
                a.clamp(0.0, 1.0); a.max(0.0).min(1.0); a.min(b); a.max($T::NEG_INFINITY);
                a.floor(); a.ceil(); a.trunc(); a.round(); a.round_ties_even(); a.fract();
                a.signum(); a.midpoint(b); a.rem_euclid(b); a % b;
            });

            agree!(sums(a: $T, b: $T) -> $T, in extremes() => {
                { let sum = a + b; let second = sum - a; (a - (sum - second)) + (b - second) };
                (a + b) - a; a - (a - b); (a + WHOLE) - WHOLE; (a + 0.1) + 0.2; (a + b) + 1.0;
                (a + 1.0) + b; (a + b) - (b + a); a - a; -a + a; a - a.floor(); a.max(b) - a;
                a - $T::INFINITY; a + a + a - a; -(a + b) + b; (a + b) * 1.0 - b;
                minus(plus(a, b), a); minus(a, a); plus(plus(a, WHOLE), -WHOLE);
                $T::from_bits((a + b).to_bits()) - a; [a + b, a][(b > 1.0) as usize] - a;
                { let x = if b > 1.0 { a } else { b }; x - a };
                [a, b, 1.0, -a, -b].iter().sum::<$T>();
            });

            agree!(products(a: $T, b: $T) -> $T, in extremes() => {
                a * 0.0; 0.0 * a + b; times(a, 0.0); a * (b > 1.0) as u32 as $T;
                a * if b > 1.0 { 0.0 } else { b }; (a * 0.1) * 0.7; (a * 4.0) * 0.25; (a * b) * 0.1;
                times(times(a, 0.1), 0.7); (a + 0.1) * 0.7; (a + 1.0) * b; (1.0 - a) * b; a * b * a;
                a * 0.5 - a * 0.25; a * 0.5 - a; a * 0.5 + b * 0.5; (a + b * 0.5) - b * 0.5;
                a.powi(3); (a + 3.0).powi(5); a / a; (a * 4.0) / 4.0; (a * a).sqrt().is_finite() as u32;
                (a as f32 * 0.3) as $T; a as f32 as $T; a as i32 as f32 as i32;
            });

            // A product that is used twice is rounded, so it has one value.
            agree!(shared_products(a: $T, b: $T) -> $T, in extremes() => {
                { let product = a * b; product - product };
                { let spread = a * 4097.0; spread - (spread - a) };
                { let product = b * 0.3; let sum = product + a; (sum - product) - a };
                a * 0.7 - 0.7 * a;
            });

            agree!(loops(a: $T, b: $T) -> $T, in extremes() => {
                {
                    let (mut sum, mut lost) = (a, 0.0);
                    for _ in 0..100 + (a > b) as u32 {
                        let term = b - lost;
                        let next = sum + term;
                        lost = (next - sum) - term;
                        sum = next;
                    }
                    sum
                };
                (0..100).fold(Kahan { sum: a, lost: 0.0 }, |total, _| add(total, b)).sum;
                (0..4).fold(Kahan { sum: a, lost: 0.0 }, |total, _| add(total, b)).lost;
                { let mut step: $T = 1.0; while 1.0 + step > 1.0 { step *= 0.5 } step };
                { let mut x = 0.0; for _ in 0..1 + (b > 1.0) as u32 { x *= a } x };
            });

            /// Addends that cancel the product, or put it next to a tie.
            fn triples() -> Vec<([$T; 2], $T)> {
                let mut rng = fastrand::Rng::with_seed(3);
                let near_ties = (0..3000).map(|_| {
                    let (step, scale) = ($T::EPSILON * rng.u32(1..9) as $T, $T::EPSILON / 2.0);
                    ([1.0 + step, (1.0 - step) * scale], (1.0 + rng.f64() as $T).copysign(rng.f32() as $T - 0.5))
                });
                let mut triples: Vec<_> = near_ties.collect();
                for (a, b) in extremes() {
                    triples.extend([-(a * b), 1.0, 0.0, -$T::MAX, $T::INFINITY, b].map(|c| ([a, b], c)));
                }
                triples
            }

            agree!(fused(x: [$T; 2], c: $T) -> $T, in triples() => {
                x[0].mul_add(x[1], c);
                { let product = x[0] * x[1]; x[0].mul_add(x[1], -product) };
                x[0].mul_add(0.0, c);
            });
        }
    )*};
}

both_widths! {
    of_f32: f32;
    of_f64: f64;
}

agree!(casts_without_doubles(a: u32, b: i64) -> f32 => {
    a as f32; a as i32 as f32; b as f32; b as u64 as f32; (a as usize as u32 | 1 << 31) as f32;
});

agree!(casts_round_to_nearest(a: u32, b: i32) -> f64 => {
    a as f32; b as f32; a as f64; b as f64; a as f32 as u32; b as f32 as i32;
    (a as f64 * 1.000001) as f32; (b as f64 * 1e30) as f32; (a as f64 + 0.5) as f32;
});

#[kernel]
fn add(#[each] a: f32, #[each] b: f32, #[each] out: &mut f32) {
    *out = a + b;
}

#[kernel]
fn subtract(#[each] a: f32, #[each] b: f32, #[each] out: &mut f32) {
    *out = a - b;
}

#[kernel]
fn scale(#[spec] factor: f32, #[each] x: &mut f32) {
    *x *= factor;
}

#[test]
fn nothing_cancels_across_fused_maps() {
    let (left, right) = ([1e8, 1.0, f32::INFINITY, 0.3], [1.0, 1e-9, 1.0, 0.7]);
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let (a, b) = (g.upload(&left), g.upload(&right));
        let [sum, back, none] = [(); 3].map(|()| g.scratch(4));
        g.map(Add { a, b, out: sum });
        g.map(Subtract { a: sum, b: a, out: back });
        g.map(Subtract { a, b: a, out: none });
        g.map(Scale { factor: 0.1, x: b });
        g.map(Scale { factor: 0.7, x: b });
        g.map(Scale { factor: 0.0, x: sum });
        let reads = [back, none, b, sum].map(|slot| g.read(slot));
        let results = g.run().unwrap();
        for (at, (a, b)) in left.into_iter().zip(right).enumerate() {
            let found = reads.map(|read| results[read][at]);
            #[allow(clippy::eq_op, reason = "it is NaN for an infinity")]
            let expected = [(a + b) - a, a - a, b * 0.1 * 0.7, (a + b) * 0.0];
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "on {device}");
        }
    }
}

#[kernel]
fn dense(bias: f32, weights: &[f32], x: &[f32], #[each] y: &mut f32) {
    let mut sum = bias;
    for (w, x) in weights.iter().zip(x) {
        sum += w * x;
    }
    *y = sum;
}

#[kernel]
fn affine(a: f32, #[each] x: Vec3, #[each] y: Vec3, #[each] out: &mut [f32; 2]) {
    *out = [a * x.x + y.x, x.dot(y)];
}

#[test]
fn sums_of_products_have_no_fence() {
    for shader in [Add::WGSL, Dense::WGSL, Affine::WGSL] {
        assert!(!shader.contains("fence"), "{shader}");
    }
    assert!(Scale::WGSL.contains("fence"));
}

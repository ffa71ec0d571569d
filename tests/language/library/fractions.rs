//! half's `bf16` and num-complex's `Complex` give their crates' results.

use super::expect;
use crate::oracle::{DEVICES, agree, pairs_where, random_pairs};
use kernelgraph::bf16;
use kernelgraph::num_complex::{Complex, Complex32, c32};
use kernelgraph::prelude::*;

agree!(bfloat_bits(a: u32, b: u16) -> u32 => {
    bf16::from_f32(f32::from_bits(a)).to_bits(); bf16::from_f32(f32::from_bits(a << 15)).to_bits();
    bf16::from_bits(b).to_f32().to_bits(); (-bf16::from_bits(b).signum()).to_bits();
    bf16::from_bits(b).partial_cmp(&bf16::from_bits(a as u16)).map_or(7, |order| order as i8);
    bf16::from_bits(b).clamp(bf16::NEG_ONE, bf16::PI).to_bits(); bf16::from_bits(b).is_normal();
    bf16::from_bits(b) == bf16::ZERO; bf16::from(b as i8).to_bits();
});

// The second input puts the exponent at each place in and around the range of a `bf16`.
agree!(bfloat_from_doubles(a: u64, b: u16) -> u32 => {
    bf16::from_f64(f64::from_bits(a)).to_bits();
    bf16::from_f64(f64::from_bits(a >> 12 | (870 + b as u64 % 300) << 52)).to_bits();
});

agree!(bfloat_arithmetic(a: f32, b: f32) -> f32, in pairs_where(|_, b| b != 0.0) => {
    { let [a, b] = [a, b].map(bf16::from_f32); f32::from((a + b) * a - a / b) };
    [a, b, a].map(bf16::from_f32).iter().sum::<bf16>().to_f32();
});

#[gpu]
fn weigh(z: Complex32) -> f32 {
    z.re + 2.0 * z.im
}

/// Numbers from -1 to 1, and some on the axes.
fn small() -> Vec<([f32; 2], [f32; 2])> {
    let shrink = |parts: [f32; 2]| parts.map(|part| part % 1.0);
    let random = random_pairs().into_iter().take(200).map(|(a, b)| (shrink(a), shrink(b)));
    let on_axes = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
    random.chain(on_axes.map(|a| (a, [0.5, 0.25]))).collect()
}

macro_rules! agree_on_complex {
    ($z:ident, $w:ident: $($value:expr;)*) => {
        agree!(complex(a: [f32; 2], b: [f32; 2]) -> f32, in small(), within 1e-3 => {
            $({ let ($z, $w) = (Complex::new(a[0], a[1]), c32(b[0], b[1])); weigh($value) };)*
        });
    };
}

agree_on_complex! { z, w:
    z * w + z / w - z.conj(); 2.0 * z + 1.0 - w / 4.0; 1.0 - 2.0 / z; -z * Complex::I;
    (9.0 * z) % w + z % 0.5 + 7.0 % w;
    { let mut z = z; z *= w; z += 1.0; z.im -= 1.0; z }; [z, w].iter().sum(); z.powi(-3) + w.powu(6);
    Complex::from_polar(z.norm(), w.arg()); z.exp() + w.ln(); z.sqrt(); z.cbrt(); z.powf(1.5);
    z.sin() + w.cos(); z.tan(); (z * 0.5).atan(); (z * 0.5).asin();
    w.acos(); w.asinh(); w.acosh(); Complex::from(z.norm_sqr() + f32::from(z == w));
}

#[kernel]
fn modulate(by: Complex<i32>, gain: bf16, #[each] level: &mut bf16, #[each] z: &mut Complex<i32>) {
    *level *= gain;
    *z = *z * by + level.to_f32() as i32;
}

#[test]
fn they_come_by_value_and_in_buffers() {
    let record = |g: &Graph| {
        let level = g.upload(&[1.0, 2.5, -4.0].map(bf16::from_f32));
        let z = g.upload(&[Complex::new(1, 2); 3]);
        g.map(Modulate { by: Complex::new(3, 4), gain: bf16::from_f32(2.0), level, z });
        (level, z)
    };
    expect(&[2.0, 5.0, -8.0].map(bf16::from_f32), |g| record(g).0);
    expect(&[-3, 0, -13].map(|re| Complex::new(re, 10)), |g| record(g).1);
}

#[kernel]
fn show(all: (bf16, Complex32, u128, i128, std::num::NonZeroU8)) {
    println!("{all:?} {:#034x}", all.2);
}

#[test]
fn they_print_as_on_the_host() {
    let all = (bf16::E, c32(1.0, -2.0), u128::MAX / 7, i128::MIN / 3, std::num::NonZeroU8::MAX);
    for device in &*DEVICES {
        let g = Graph::new(device);
        g.dispatch(Show { all }, 1);
        let results = g.run().unwrap();
        let line = results.printed().lines().next().unwrap();
        assert!(line.ends_with(&format!("{all:?} {:#034x}", all.2)), "{line}");
    }
}

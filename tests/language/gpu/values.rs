//! Values, `#[spec]`s and constants reach the GPU bit for bit.

use super::{expect, expect_with, noise};
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
struct Settings {
    on: bool,
    bias: i8,
    table: [u16; 1000],
}

#[kernel]
fn look_up(first: u32, settings: Settings, last: (i16, [f32; 2]), #[each] y: &mut i32) {
    let entry = i32::from(settings.table[global_index() * 7 % 1000]);
    *y = if settings.on { entry + i32::from(settings.bias) } else { 0 };
    *y += first as i32 + i32::from(last.0) + last.1[1] as i32;
}

#[test]
fn a_large_value_is_indexed_at_run_time() {
    let table: [u16; 1000] = noise(1000, 1).try_into().unwrap();
    let expected: Vec<_> =
        (0..999).map(|i| i32::from(table[i * 7 % 1000]) - 3 + 10 - 200 + 4).collect();
    expect(&expected, |g| {
        let (y, settings) = (g.scratch(999), Settings { on: true, bias: -3, table });
        g.map(LookUp { first: 10, settings, last: (-200, [0.0, 4.0]), y });
        y
    });
}

#[kernel]
fn specialised(#[spec] n: u32, #[spec] m: i32, #[spec] x: f32, #[spec] on: bool, y: &mut [u32; 5]) {
    y[0] = if n == 0 { 0 } else { 7 % n };
    y[1] = n.wrapping_mul(n).wrapping_sub(5);
    y[2] = m.wrapping_neg().wrapping_shl(n) as u32;
    y[3] = x.to_bits();
    y[4] = u32::from(on);
}

#[test]
fn specs_make_no_constant_expression_fail() {
    for (n, m, x, on) in [(0, i32::MIN, f32::NAN, true), (u32::MAX, -5, f32::NEG_INFINITY, false)] {
        let mut expected = [0; 5];
        specialised(n, m, x, on, &mut expected);
        expect(&[expected], |g| {
            let y = g.zeros(1);
            g.dispatch(Specialised { n, m, x, on, y }, 1);
            y
        });
    }
}

#[gpu]
const EDGES: [f32; 8] =
    [f32::MAX, f32::MIN, f32::MIN_POSITIVE, -0.0, 7.038_531e-26, f32::INFINITY, f32::NAN, 0.1];

#[kernel]
fn edge_constants(#[each] y: &mut f32) {
    *y = EDGES[global_index()];
}

#[kernel]
fn signed_zeros(#[each] x: f32, #[each] y: &mut [f32; 3]) {
    const ZEROS: [f32; 3] = [-0.0, 0.0, -0.0];
    *y = [x.copysign(-0.0), 1.0 / (x * -0.0), x.copysign(ZEROS[x as usize])];
}

#[test]
fn a_constant_zero_keeps_its_sign() {
    let (x, mut expected) = ([1.0, 2.0], [[0.0; 3]; 2]);
    x.into_iter().zip(&mut expected).for_each(|(x, y)| signed_zeros(x, y));
    expect(&expected, |g| {
        let y = g.scratch(2);
        g.map(SignedZeros { x: g.upload(&x), y });
        y
    });
}

#[test]
fn float_constants_keep_their_bits() {
    expect(&EDGES, |g| {
        let y = g.scratch(EDGES.len());
        g.map(EdgeConstants { y });
        y
    });
}

#[kernel]
fn to_half(#[each] x: f32, #[each] y: &mut f16) {
    *y = f16::from_f32(x);
}

#[kernel]
fn from_half(#[each] x: f16, #[each] y: &mut f32) {
    *y = x.to_f32();
}

#[test]
fn halves_convert_exactly_and_round_to_nearest_even() {
    let halves: Vec<_> = (0..=u16::MAX).map(f16::from_bits).filter(|half| !half.is_nan()).collect();
    let floats: Vec<_> = halves.iter().map(|half| half.to_f32()).collect();
    expect(&floats, |g| {
        let y = g.scratch(halves.len());
        g.map(FromHalf { x: g.upload(&halves), y });
        y
    });

    let ties = floats.windows(2).map(|pair| f32::midpoint(pair[0], pair[1]));
    let around = ties.chain([65_520.0, 1e-45]).flat_map(|x| [x.next_down(), x, x.next_up()]);
    let inputs: Vec<_> = around.chain(noise(10_000, 2)).collect();
    expect(&inputs.iter().map(|&x| f16::from_f32(x)).collect::<Vec<_>>(), |g| {
        let y = g.scratch(inputs.len());
        g.map(ToHalf { x: g.upload(&inputs), y });
        y
    });
}

#[kernel]
fn wide(add: i64, scale: f64, #[each] x: i32, #[each] y: &mut [u64; 3]) {
    y[0] = (x as u64).wrapping_add(add as u64);
    y[1] = (f64::from(x) * scale) as i64 as u64;
    y[2] = i64::from(x).checked_mul(add >> 7).unwrap_or(-1) as u64;
}

#[test]
fn sixty_four_bit_values_work_or_name_their_feature() {
    let (inputs, add, scale) = (noise::<i32>(501, 3), -0x0123_4567_89ab_i64, 8_589_934_592.0);
    let on_host = |&x: &i32| {
        let mut y = [0; 3];
        wide(add, scale, x, &mut y);
        y
    };
    expect_with(&["SHADER_F64"], &inputs.iter().map(on_host).collect::<Vec<_>>(), |g| {
        let y = g.scratch(inputs.len());
        g.map(Wide { add, scale, x: g.upload(&inputs), y });
        y
    });
}

#[kernel]
fn doubles(scale: f64, #[each] x: f64, #[each] y: &mut [f64; 7]) {
    let (flipped, lost) = (f64::from_bits(x.to_bits() ^ 1 << 63), (x + scale) - x - scale);
    let (whole, is_less) = (f64::from(x as i32), f64::from(x < scale));
    *y = [x, x * scale + 1.0, x / 1024.0 / scale, whole, is_less, flipped, lost];
}

#[test]
fn doubles_need_no_64_bit_integers() {
    let device = &*crate::oracle::WITHOUT_INT64;
    if !device.capabilities().features.contains(kernelgraph::wgpu::Features::SHADER_F64) {
        return skips::cannot_run(format!("{device} lacks SHADER_F64"));
    }
    let mut inputs =
        vec![0.0, 1.5, -6.75, 3e12, 1e17, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    // A device may flush a subnormal result.
    inputs.extend(noise::<f64>(2000, 4).into_iter().filter(|x| x.abs() > 1e-300));
    let g = Graph::new(device);
    let y = g.scratch(inputs.len());
    g.map(Doubles { scale: 2.0, x: g.upload(&inputs), y });
    let out = g.read(y);
    for (&x, found) in inputs.iter().zip(&g.run().unwrap()[out]) {
        let mut expected = [0.0; 7];
        doubles(2.0, x, &mut expected);
        let agrees = |(a, b): (&f64, f64)| *a == b || a.is_nan() && b.is_nan();
        assert!(found.iter().zip(expected).all(agrees), "{x:e} gives {found:?}, not {expected:?}");
    }
}

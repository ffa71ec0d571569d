//! `u128` and `i128` give rustc's results, and fault where it panics.

use super::expect;
use crate::oracle::{agree, grid};
use kernelgraph::prelude::*;
use std::num::Wrapping;

#[gpu]
fn unsigned(halves: [u64; 2]) -> u128 {
    u128::from(halves[1]) << 64 | halves[0] as u128
}

#[gpu]
fn signed(halves: [u64; 2]) -> i128 {
    unsigned(halves) as i128
}

#[gpu]
fn digest(x: u128) -> u64 {
    x as u64 ^ ((x >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn numbers() -> Vec<([u64; 2], [u64; 2])> {
    let mut rng = fastrand::Rng::with_seed(5);
    let edges =
        [0, 1, 2, 10, 64, 1 << 63, u64::MAX.into(), 1 << 64, (1 << 90) + (1 << 66), 1 << 127];
    let random = (0..12).map(|_| rng.u128(..) >> rng.u32(..128));
    let all = edges.into_iter().chain(random).flat_map(|x| [x, !x]);
    let halves = Vec::from_iter(all.map(|x| [x as u64, (x >> 64) as u64]));
    grid(&halves, &halves)
}

#[gpu]
const PRIME: u128 = (1 << 89) - 1;

macro_rules! wide_integers {
    ($($name:ident: $T:ident = $of:ident;)*) => {$(
        agree!($name(a: [u64; 2], b: [u64; 2]) -> u64, in numbers() => {
            digest($of(a).wrapping_mul($of(b)).wrapping_sub($of(b)) as u128);
            digest($of(a).saturating_add($of(b)) as u128); digest($of(a).saturating_sub($of(b)) as u128);
            $of(a).checked_mul($of(b)).is_some(); digest($of(a).checked_div($of(b)).unwrap_or(7) as u128);
            digest($of(a).checked_rem_euclid($of(b)).unwrap_or(7) as u128);
            digest(($of(a) << (b[0] % 128) ^ !$of(a) >> ($of(b) & 127)) as u128); 1u64 << ($of(a) & 63);
            digest($of(a).rotate_left(b[0] as u32).reverse_bits().min($of(b)) as u128);
            $of(a).leading_zeros() + 256 * $of(a).trailing_zeros() + 65_536 * $of(a).count_ones();
            $of(a).cmp(&$of(b)) as i8; $of(a) >= $of(b); digest($of(a).abs_diff($of(b)));
            ($of(a) as f32).to_bits(); digest(f32::from_bits(a[1] as u32 ^ b[0] as u32) as $T as u128);
            digest(a[0] as i8 as $T as u128); i32::try_from($of(a)).unwrap_or(7); $of(a).to_be_bytes()[3];
            match $of(a) { 0 => 1, 1..=0xffff_ffff_ffff_ffff_f => 2, $T::MAX => 3, _ => 4 };
        });
    )*};
}

wide_integers! {
    without_a_sign: u128 = unsigned;
    with_a_sign: i128 = signed;
}

agree!(in_use(a: [u64; 2], b: [u64; 2]) -> u64, in numbers() => {
    (a[0] as u128 * b[0] as u128) >> 64; digest(a[0] as u128 * b[0] as u128 % PRIME);
    digest((Wrapping(unsigned(a)) * Wrapping(0xffff_ffff_0000_0001_8000_0000_0000_0003)).0);
    signed(a) == -170_141_183_460_469_231_731_687_303_715_884_105_728i128;
    digest(a.iter().map(|&x| u128::from(x)).sum()); digest(unsigned(a).isqrt());
    digest(3u128.wrapping_pow(a[0] as u32 % 99)); digest(a[0].cmp(&b[0]) as u128);
    { let mut sum = 0; for i in PRIME..PRIME + (a[0] % 5) as u128 { sum += i; } digest(sum) };
});

#[cfg(target_pointer_width = "64")]
agree!(skipped_far(a: [u64; 2], b: [u64; 2]) -> u64, in numbers() => {
    digest((PRIME..).nth(a[0] as usize).unwrap()); digest((0..=PRIME + 1).nth(a[0] as usize).unwrap());
    digest((PRIME..PRIME + 9).step_by(a[0] as usize % 4 + 1).sum());
});

agree!(doubles(a: [u64; 2], b: [u64; 2]) -> u64, in numbers() => {
    (unsigned(a) as f64).to_bits(); (signed(a) as f64).to_bits();
    digest((signed(a) as f64 * 1.5) as u128); digest((signed(b) as f64 * 1.5) as i128 as u128);
});

#[kernel]
fn scale(by: i128, #[each] x: &mut i128) {
    *x *= by;
}

#[test]
fn they_come_by_value_and_in_buffers() {
    expect(&[-3 << 70, 1 << 110], |g| {
        let x = g.upload(&[3, -1 << 40]);
        g.map(Scale { by: -1 << 70, x });
        x
    });
}

#[kernel]
fn fail(how: u32, a: i128, b: i128, out: &mut i128) {
    *out = match how {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a / b,
        4 => a % b,
        5 => a << b,
        _ => -a,
    };
}

#[test]
#[cfg(panic = "unwind")]
#[cfg(debug_assertions)]
fn faults_are_where_rust_panics() {
    let values = [0, -1, 128, 1 << 64, i128::MIN];
    for device in &*crate::oracle::DEVICES {
        let g = Graph::new(device);
        let out = g.zeros(1);
        let node = g.dispatch(Fail { how: 0, a: 0, b: 0, out }, 1);
        let out = g.read(out);
        let mut plan = g.compile().unwrap();
        for (how, (a, b)) in grid(&[0, 1, 2, 3, 4, 5, 6], &grid(&values, &values)) {
            let expected = std::panic::catch_unwind(|| {
                let mut out = 0;
                fail(how, a, b, &mut out);
                out
            });
            plan.set(node, |k| (k.how, k.a, k.b) = (how, a, b)).unwrap();
            let found = plan.run().map(|results| results[out][0]);
            if let Err(error) = &found {
                assert_eq!(error.fault().map(|fault| fault.file()), Some(file!()), "{error}");
                let quoted = if how == 5 { b } else { a };
                assert!(error.to_string().contains(&quoted.to_string()), "{error}");
            }
            assert_eq!(found.ok(), expected.ok(), "{how} of {a}, {b} on {device}");
        }
    }
}

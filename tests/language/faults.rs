//! With debug assertions, a built-in faults for exactly the inputs for which std's panics.

#![cfg(all(debug_assertions, panic = "unwind"))]

use crate::oracle::{DEVICES, grid};
use kernelgraph::prelude::*;
use std::ops::{Add, Div, Mul, Neg, Shl};

macro_rules! expressions {
    ($a:ident, $b:ident: $($expression:expr;)*) => {
        const TEXTS: &[&str] = &[$(stringify!($expression)),*];

        #[kernel]
        #[allow(clippy::all, unused_assignments, reason = "the expressions are odd on purpose")]
        fn evaluate(chosen: usize, $a: i32, $b: i32, out: &mut i32) {
            let mut number = 0;
            $(
                if number == chosen {
                    *out = $expression as i32;
                }
                number += 1;
            )*
        }
    };
}

expressions! { a, b:
    a + b; a - b; a * b; a / b; a % b; -a; a << b; a as u8 >> b; a as u8 + b as u8; a as i8 * b as i8;
    a.add(b); a.mul(b); a.div(b); a.neg(); a.shl(b); a.abs(); a.pow(b as u32 % 5);
    a.wrapping_div(b); a.rem_euclid(b); (a as u32).div_ceil(b as u32); a.clamp(b, 2);
    (a as f32).clamp(b as f32, 2.0); a.ilog2(); a.isqrt(); (a as u32).next_power_of_two();
    (a as u32).next_multiple_of(b as u32); a.checked_add(b).unwrap(); u8::try_from(a).expect("small");
    [a, b].iter().sum::<i32>(); (0..3).step_by(b as u32 as usize).count();
    [1, 2, 3][a as u32 as usize]; [1, 2, 3][a as u32 as usize..b as u32 as usize].len();
    [1, 2, 3, 4][1..3][a as u32 as usize]; [1, 2, 3].split_at(a as u32 as usize).0.len();
    [1, 2, 3].chunks(b as u32 as usize).count();
    { let mut x = [1, 2, 3]; x.swap(0, a as u32 as usize); x[0] };
    { let mut x = [1, 2, 3]; x.copy_from_slice(&[4; 8][..a as usize % 8]); x[0] };
    (ivec2(a, 1) + b).x; (IVec2::ONE / ivec2(1, b)).x; IVec3::ONE[a as u32 as usize];
}

#[test]
fn faults_are_where_rust_panics() {
    let values = [0, 1, 3, -1, 40, 200, i32::MAX, i32::MIN];
    for device in &*DEVICES {
        let g = Graph::new(device);
        let out = g.zeros(1);
        let node = g.dispatch(Evaluate { chosen: 0, a: 0, b: 0, out }, 1);
        let out = g.read(out);
        let mut plan = g.compile().unwrap();
        for (chosen, text) in TEXTS.iter().enumerate() {
            let mut panics = 0;
            for (a, b) in grid(&values, &values) {
                let expected = std::panic::catch_unwind(|| {
                    let mut out = 0;
                    evaluate(chosen, a, b, &mut out);
                    out
                });
                plan.set(node, |k| (k.chosen, k.a, k.b) = (chosen, a, b)).unwrap();
                let found = plan.run().map(|results| results[out][0]);
                if let Err(error) = &found {
                    assert_eq!(error.fault().map(|fault| fault.file()), Some(file!()), "{error}");
                    panics += 1;
                }
                assert_eq!(found.ok(), expected.ok(), "`{text}` of {a}, {b} on {device:?}");
            }
            assert!(panics > 0, "no input makes `{text}` panic");
        }
    }
}

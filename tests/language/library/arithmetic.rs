//! std's other kinds of integer arithmetic: saturating, wrapping, strict and of double width.

use crate::oracle::agree;
use std::num::{Saturating, Wrapping};

agree!(operators(a: i16, b: i16) -> i16 => {
    (Saturating(a) + Saturating(b)).0; (Saturating(a) - Saturating(b)).0; (-Saturating(a)).0;
    (Saturating(a) * Saturating(b)).0; (Saturating(a) / Saturating(b | 1)).0;
    (!Saturating(a) & Saturating(b) | Saturating(a) % Saturating(7)).0;
    Saturating(a).max(Saturating::default()).0; Saturating(a) < Saturating(b);
    [a as u16, b as u16].map(Saturating).into_iter().sum::<Saturating<u16>>().0;
    { let mut x = Saturating(a); x += b; x -= Saturating(9); x *= 3; x ^= 5; x.0 };
    { let mut x = Wrapping(a); x += b; x -= Wrapping(9); x *= 3; x %= 1000; x.0 };
});

agree!(strict_and_wide(a: u8, b: u8) -> u8 => {
    a.carrying_mul(b, a).0; a.carrying_mul_add(b, 255, b).1; (a / 2).strict_add(b / 2).strict_sub(a / 2);
    (a % 16).strict_mul(b % 16).strict_div(3).strict_rem(50).strict_shl(2).strict_shr(1);
    (a as i8 % 5).strict_pow(3).strict_neg();
});

//! Order of evaluation, jumps, patterns and names: where WGSL's rules are not Rust's.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

#[gpu]
struct Pair {
    x: u32,
    y: u32,
}

#[gpu]
fn both(p: bool, q: bool) -> u32 {
    p as u32 * 2 + q as u32
}

agree!(order(a: u8, b: u8) -> u32 => {
    { let mut c = a as u32; next(&mut c) * 100 + next(&mut c) };
    { let mut x = a as u32; x + { x = 10; x } };
    { let mut x = a as u32; x += { x = 10; 2 }; x };
    { let (mut v, mut c) = ([0; 4], 0); v[next(&mut c) as usize] = next(&mut c); v[1] * 10 + v[2] };
    { let (mut v, mut c) = ([a / 2; 4], 0); v[next(&mut c) as usize] += 1; v[1] as u32 * 10 + c };
    { let mut c = 0; let p = Pair { y: next(&mut c), x: next(&mut c) }; p.x * 10 + p.y };
    { let mut x = a as u32; let t = (x, { x += 1; x }, x); t.0 * 100 + t.1 * 10 + t.2 };
    { let mut v = [a, b]; let copy = (v, { v[0] = 9; v }); copy.0[0] ^ copy.1[0] };
    { let (mut x, mut y) = (a, b); while y != 0 { (x, y) = (y, x % y); } x };
    { let (x, y); [x, _, y] = [a, 0, b]; x ^ y };
    { let (x, y); Pair { x, y } = Pair { x: 1, y: a as u32 }; x + y };
    { let mut n = 0; let r = a > b && { n += 2; b > 9 }; n + r as u32 };
    { let mut n = 0; let r = (a > b) & (next(&mut n) > 0); n * 2 + r as u32 };
    { let mut n = 0; if a > 99 { 7 } else if next(&mut n) > b as u32 { n } else { n + 5 } };
    { let mut n = 0; match a % 4 { 0 | 1 if next(&mut n) > 1 => 9, 1 if next(&mut n) > 1 => 8 + n, _ => n } };
    { let mut n = 5; let r = if a > b { next(&mut n) } else { 0 }; r + n };
    a > 9 && b > 9 || a == b; 6 & 3 + a / 2; a & b | 3; 1u32 << 2 + (a & 1); (a as u32) << 1 << 2;
    a & 1 == 0; both(a < b, b > 3); a < b >> 1; a as i32 - -(b as i32);
    { let p = &(b | 1); a / *p };
    { a ^ b; 1 };
});

#[gpu]
fn first_square_above(limit: u32) -> u32 {
    for i in (0..20).rev().rev() {
        for j in [i, i + 100] {
            if j * j > limit && j < 100 {
                return j;
            }
        }
    }
    77
}

#[gpu]
fn halve(x: u32) -> Option<u32> {
    if x & 1 == 1 { None } else { Some(x / 2) }
}

#[gpu]
fn quarter_sum(a: u32, b: u32) -> Option<u32> {
    let mut sum = 0;
    for x in [a, b] {
        sum += halve(halve(x)?)?;
    }
    Some(sum)
}

#[gpu]
fn narrow_sum(a: u32, b: u32) -> Result<u32, u8> {
    Ok(halve(a).ok_or(1u8)? + halve(b).ok_or(2u8)?)
}

#[gpu]
fn count_down(mut v: u32, _: u32) -> u32 {
    let Some(half) = halve(v) else { return 77 };
    v -= half;
    v
}

agree!(jumps(a: u8, b: u8) -> u32 => {
    { let mut n = a % 9; let mut passes = 0; for _ in 0..n { n -= 1; passes += 1; } passes };
    { let mut passes = 0; for mut i in 0..4 { i += 1; passes += i; } passes };
    { let (i, mut sum) = (a as u32 % 9, 0); for i in 0..i { sum += i; } sum };
    { let mut sum = 0; for i in (0..=9).step_by(2) { if i == a { continue; } if i == b { break; } sum += i; } sum };
    { let mut i = 0; while { i += 1; i < a % 9 } {} i };
    { let mut k = a; loop { match k % 5 { 0 => break, _ => {} } k -= 1; } k };
    { let mut sum = 0; 'rows: for i in (0..5).rev() { for j in 0..=i { if j == a { continue 'rows; }
      if i + j == b { break 'rows; } sum += 1; } sum += 10; } sum };
    'block: { if a > b { break 'block 1; } if a == b { break 'block 2; } 3 };
    { let mut k = a as u32; 'outer: loop { loop { k += 7; if k % 5 == 0 { break 'outer k; } if k % 2 == 0 { break; } } } };
    { let mut sum = 0; for i in 0..a % 5 { let mut t = 0; t += i; sum += t; } sum };
    { let y; if a > b { y = 1 } else { y = 2 } y };
    { let (mut x, mut n) = (a as u32 + 1, 0); while let Some(half) = halve(x) { x = half; n += 1; } n };
    if let Some(x) = halve(a as u32) && let Some(y) = halve(x) && y > 3 { y } else { 77 };
    first_square_above(a as u32 * 2); quarter_sum(a as u32, b as u32).unwrap_or(77);
    narrow_sum(a as u32, b as u32).unwrap_or_else(|e| 1000 + e as u32); count_down(a as u32, 0);
    { let f = |x: u8| { if x > 9 { return 1; } 2 }; f(a) * 10 + f(b) };
});

agree!(values_outlive_a_pass(a: u8, b: u8) -> u32 => {
    { let (mut last, mut rises) = (None, 0); for i in 0..a { let x = i.wrapping_mul(b);
      if let Some(last) = last && x > last { rises += 1; } last = Some(x); } rises };
    { let (mut seen, mut sum) = (None, 0u32); for i in 0..a { if i & b == 1 { seen = Some(i); }
      sum += seen.map_or(0, u32::from); } sum };
    { let (items, mut last, mut sum) = ([a, b, 3, 4], None::<&u8>, 0u32);
      for item in &items[..a as usize % 5] { sum += last.map_or(0, |x| *x as u32); last = Some(item); } sum };
    (0..a).map(|i| (i, i ^ b)).min_by_key(|pair| pair.1).map_or(77, |pair| pair.0);
});

#[gpu]
const LIMIT: u8 = 100;

agree!(patterns(a: u8, b: u8) -> u32 => {
    match a { LIMIT => 1, 0..LIMIT => 2, u8::MAX => 3, limit => limit };
    match (a > 9, b) { (true, 0) => 1, (true, n @ (1..=9 | 200..)) => n, (false, _) => 2, (_, ..=100) => 3, _ => 4 };
    match (halve(a as u32), halve(b as u32)) { (Some(x), None) | (None, Some(x)) => x, (Some(x), Some(y)) if x > y => 1, _ => 2 };
    match (Pair { x: a as u32, y: b as u32 }) { Pair { x: 0, y } => y, Pair { y: 1..=9, .. } => 5, Pair { x, .. } => x };
    match &(a, Some(b)) { (0, _) => 0, (x, Some(y)) => x ^ y, _ => 1 };
    { let mut t = (a, b); let (ref mut x, ref y) = t; *x = *y; t.0 };
    { let &(x, ..) = &(a, b, 3); x };
    match a.cmp(&b) { std::cmp::Ordering::Less => 1, std::cmp::Ordering::Equal => 2, _ => 3 };
    match a as f32 { 0.0 => 1, 1.0..10.0 => 2, _ => 3 };
    match a as i8 { i8::MIN..=-1 => 1, 0 => 2, 1.. => 3 };
    matches!(halve(a as u32), Some(x) if x > 9);
});

#[gpu]
fn max(a: u8, b: u8) -> u8 {
    a ^ b
}

#[gpu]
struct Reserved {
    target: u8,
    r#type: u8,
    default: u8,
}

agree!(names(a: u8, b: u8) -> u32 => {
    { let x = a; let x = x as u32 + 1; let y = { let x = 2; x }; x * y };
    { let (var, switch, default, alias, case, discard) = (a, b, 1, 2, 3, 4); var ^ switch ^ default ^ alias ^ case ^ discard };
    { let (target, filter, set, get, from, new, shared, pass) = (a, b, 1, 2, 3, 4, 5, 6); target ^ filter ^ set ^ get ^ from ^ new ^ shared ^ pass };
    { let min = a.min(b); let u32 = min.min(9); u32 as u32 };
    max(a, b) ^ a.max(b);
    { let (__t, _t, r#loop, r#k) = (a, b, a / 2, b / 2); __t ^ _t ^ r#loop ^ k };
    { let (größe, grüße) = (a, b); größe / 2 + grüße / 4 };
    { let r = Reserved { target: a, r#type: b, default: 1 }; r.target ^ r.r#type ^ r.default };
    // The test's own macro has a variable of this name, which hygiene keeps apart.
    { let mut at = a as u32; at += 1; at };
});

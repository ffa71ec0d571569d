//! References to locals, fields and elements, which WGSL's pointers cannot all stand for.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
mod stack {
    #[derive(Default)]
    pub struct Stack {
        pub items: [u32; 4],
        pub len: usize,
    }

    impl Stack {
        pub fn push(&mut self, item: u32) -> &mut Self {
            self.items[self.len] = item;
            self.len += 1;
            self
        }

        pub fn top(&mut self) -> &mut u32 {
            &mut self.items[self.len - 1]
        }

        pub fn used(&self) -> &[u32] {
            &self.items[..self.len]
        }
    }

    pub struct Cursor<'a> {
        pub items: &'a [u32],
        pub at: usize,
    }

    impl Cursor<'_> {
        pub fn read(&mut self) -> u32 {
            self.at += 1;
            self.items[self.at - 1]
        }
    }
}
use stack::{Cursor, Stack};

#[gpu]
fn order(low: &mut u32, high: &mut u32) {
    if *low > *high {
        core::mem::swap(low, high);
    }
}

#[gpu]
fn larger<'a>(x: &'a u32, y: &'a u32) -> &'a u32 {
    if x > y { x } else { y }
}

agree!(places(a: u32, b: u32) -> u32 => {
    { let mut p = (a, b); order(&mut p.0, &mut p.1); p.1 - p.0 };
    { let (mut v, mut x) = ([a; 3], b); order(&mut v[b as usize % 3], &mut x); v[1] ^ x };
    { let (mut v, mut i) = ([a; 3], b as usize % 2); let r = &mut v[i]; i += 1; *r = 0; v[i] ^ v[0] };
    { let mut v = uvec2(a, b); order(&mut v.x, &mut v.y); v.x };
    { let mut x = a; let r = &mut x; let again = &mut *r; *again ^= b; *r ^= 1; x };
    { let x = a; let r = &&x; **r ^ r.count_ones() };
    (&a) & (&b); &a < &b;
    { let mut s = Stack::default(); s.push(a).push(b); *s.top() ^= 1; s.used().iter().fold(0, |x, y| x ^ y) };
    { let items = [a, b, 3]; let mut c = Cursor { items: &items, at: 0 }; c.read() / 2 + c.read() / 4 };
    { let mut x = a; let old = std::mem::replace(&mut x, b); old ^ std::mem::take(&mut x) ^ x };
});

agree!(chosen_at_run_time(a: u32, b: u32) -> u32 => {
    *larger(&a, &b);
    { let v = [a, b, 9]; *larger(&v[a as usize % 3], &v[2]) };
    { let (mut x, mut y) = (a, b); *(if a > b { &mut x } else { &mut y }) = 0; x ^ y };
    { let v = [a, b, 1, 2]; let half = if a > b { &v[..1] } else { &v[1..] }; half[0] ^ half.len() as u32 };
    { let v = [a, b, 9]; let mut best = &v[0]; for x in &v { if x > best { best = x; } } *best };
    { let v = [a, b, 9, 4]; let (mut rest, mut sum) = (&v[..], 0); while let [x, tail @ ..] = rest { sum ^= x; rest = tail; } sum };
    { let mut v = uvec3(a, b, 9); v[a as usize % 3] = 1; v[b as usize % 3] };
});

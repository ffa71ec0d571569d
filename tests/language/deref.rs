//! A marked `Deref` is followed by fields, methods, indexing and coercion, as in Rust.

#![allow(clippy::explicit_auto_deref, reason = "both spellings are under test")]

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
mod wrappers {
    use kernelgraph::glam::UVec2;
    use std::ops::{Deref, DerefMut};

    #[derive(Clone, Copy)]
    pub struct Wrap<T>(pub T);

    impl<T> Deref for Wrap<T> {
        type Target = T;
        fn deref(&self) -> &T {
            &self.0
        }
    }

    impl<T> DerefMut for Wrap<T> {
        fn deref_mut(&mut self) -> &mut T {
            &mut self.0
        }
    }

    /// Counts its mutable uses, and has a field and a method that hide those of its target.
    pub struct Counted {
        pub inner: UVec2,
        pub y: u32,
    }

    impl Counted {
        pub fn new(x: u32, y: u32) -> Self {
            Self { inner: UVec2::new(x, y), y: 0 }
        }

        pub fn min_element(&self) -> u32 {
            77
        }
    }

    impl Deref for Counted {
        type Target = UVec2;
        fn deref(&self) -> &UVec2 {
            &self.inner
        }
    }

    impl DerefMut for Counted {
        fn deref_mut(&mut self) -> &mut UVec2 {
            self.y += 1;
            &mut self.inner
        }
    }

    pub struct Stack {
        pub items: [u32; 4],
        pub len: usize,
    }

    impl Deref for Stack {
        type Target = [u32];
        fn deref(&self) -> &[u32] {
            &self.items[..self.len]
        }
    }

    impl DerefMut for Stack {
        fn deref_mut(&mut self) -> &mut [u32] {
            &mut self.items[..self.len]
        }
    }

    pub fn stack(a: u32, b: u32) -> Stack {
        Stack { items: [a, b, 3, 4], len: 2 + a as usize % 3 }
    }

    pub fn last(items: &[u32]) -> u32 {
        items[items.len() - 1]
    }

    pub fn clear(v: &mut UVec2) {
        v.x = 0;
    }

    /// It sees the target's `y` and `min_element`, whatever its argument has.
    pub fn by_bound<D: Deref<Target = UVec2>>(v: D) -> u32 {
        v.y ^ (v.min_element() / 2) ^ (v[0] / 4) ^ ((*v).x / 8)
    }
}
use std::ops::Deref;
use wrappers::{Counted, Wrap, by_bound, clear, last, stack};

agree!(reading_follows_deref(a: u32, b: u32) -> u32 => {
    *Wrap(a); **Wrap(Wrap(a)); Wrap(a).count_ones(); Wrap(&Wrap(uvec2(a, b))).y; *Wrap(a).deref();
    Counted::new(a, b).x; Counted::new(a, b).y; Counted::new(a, b).min_element();
    Counted::new(a, b).max_element(); Counted::new(a, b)[1]; Wrap(Wrap([a, b]))[a as usize % 2];
    stack(a, b).len(); stack(a, b)[1]; stack(a, b)[1..].len(); last(&stack(a, b));
    last(&Wrap(stack(a, b))); stack(a, b).iter().fold(0, |all, x| all ^ x);
    by_bound(Counted::new(a, b)); by_bound(&uvec2(a, b));
});

agree!(writing_follows_deref_mut(a: u32, b: u32) -> u32 => {
    { let mut w = Wrap(a); *w /= 2; *w };
    { let mut c = Counted::new(a, b); c.x = b; c.x /= 2; c[1] = c.x; c.y ^ c.inner.y };
    { let mut c = Counted::new(a, b); clear(&mut c); let _ = c.x; c.y + c.x };
    { let mut c = Wrap(Counted::new(a, b)); let UVec2 { ref mut x, .. } = **c; *x = 5; c.x + c.y };
    { let mut s = stack(a, b); s.reverse(); s[0] ^= 1; s.items[0] };
    { let mut s = Wrap(stack(a, b)); s.iter_mut().for_each(|x| *x /= 2); last(&s) };
    Wrap(0..a % 5).next().unwrap_or(9);
});

//! The built-ins call the same methods of a user's type as std does, even where those disagree.

use crate::oracle::agree;
use std::cmp::Reverse;

#[kernelgraph::gpu]
#[allow(clippy::all, reason = "the impls disagree on purpose")]
mod odd {
    use std::cmp::Ordering;

    /// Each way to compare it looks at other bits.
    #[derive(Clone, Copy, Debug, Eq)]
    pub struct Odd(pub u32);

    impl PartialEq for Odd {
        fn eq(&self, other: &Self) -> bool {
            self.0 & 1 <= other.0 & 1
        }
        fn ne(&self, other: &Self) -> bool {
            self.0 & 2 > other.0 & 2
        }
    }

    impl PartialOrd for Odd {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some((self.0 & 4).cmp(&(other.0 & 4)))
        }
        fn lt(&self, other: &Self) -> bool {
            self.0 & 24 < other.0 & 24
        }
        fn le(&self, other: &Self) -> bool {
            self.0 & 32 <= other.0 & 32
        }
        fn gt(&self, other: &Self) -> bool {
            self.0 & 64 > other.0 & 64
        }
        fn ge(&self, other: &Self) -> bool {
            self.0 & 128 >= other.0 & 128
        }
    }

    impl Ord for Odd {
        fn cmp(&self, other: &Self) -> Ordering {
            (other.0 & 3).cmp(&(self.0 & 3))
        }
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Derived(pub Odd);

    pub fn three(a: u32, b: u32) -> [Odd; 3] {
        [Odd(a & 255), Odd(b & 255), Odd((a ^ b) >> 3 & 255)]
    }

    pub fn packed(items: [Odd; 3]) -> u32 {
        items[0].0 << 16 | items[1].0 << 8 | items[2].0
    }

    /// What each operator says, as a bit.
    pub fn verdicts<T: Ord>(a: T, b: T) -> u32 {
        let bits = [a == b, a != b, a < b, a <= b, a > b, a >= b, a.cmp(&b).is_lt()];
        let by_name = [T::ne(&a, &b), T::lt(&a, &b), T::le(&a, &b), T::gt(&a, &b), T::ge(&a, &b)];
        bits.into_iter().chain(by_name).fold(0, |all, bit| all * 2 + bit as u32)
    }

    /// Counts how it was cloned.
    #[derive(Copy)]
    pub struct Tally(pub u32);

    impl Clone for Tally {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
        fn clone_from(&mut self, source: &Self) {
            self.0 = self.0 * 2 + source.0 + 10;
        }
    }

    #[derive(Clone, Copy)]
    pub struct Copied(pub Tally);

    #[rustfmt::skip]
    #[derive(Copy)]
    #[derive(Clone)]
    pub struct CopyFirst(pub Tally);

    #[rustfmt::skip]
    #[derive(Clone)]
    #[derive(Copy)]
    pub struct CopyLast(pub Tally);

    #[derive(Clone, Copy)]
    pub struct Generic<T>(pub T);

    /// Counts down, and has methods of its own that say otherwise.
    pub struct Countdown(pub u32);

    impl Countdown {
        pub fn next(&mut self) -> Option<u32> {
            None
        }
    }

    pub trait Shadow: Sized {
        fn is_empty(self) -> bool {
            true
        }
    }

    impl Shadow for &[Odd] {}

    impl Iterator for Countdown {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }
        fn nth(&mut self, n: usize) -> Option<u32> {
            Some(100 + n as u32)
        }
        fn for_each<F: FnMut(u32)>(self, mut f: F) {
            f(200);
        }
        fn max_by<F: FnMut(&u32, &u32) -> Ordering>(self, _: F) -> Option<u32> {
            Some(300)
        }
    }
}
use odd::*;

agree!(comparisons(a: u32, b: u32) -> u32 => {
    verdicts(Odd(a), Odd(b)); verdicts(&Odd(a), &Odd(b)); verdicts((Odd(a),), (Odd(b),));
    verdicts((Odd(a), Odd(a >> 8)), (Odd(b), Odd(b >> 8)));
    verdicts(((Odd(a), 1), &Odd(b)), ((Odd(b), 1), &Odd(a)));
    verdicts([Odd(a), Odd(a >> 8)], [Odd(b), Odd(b >> 8)]);
    verdicts(&three(a, b)[..2], &three(b, a)[1..]);
    verdicts(Some(Odd(a)), Some(Odd(b))); verdicts(Ok::<_, u8>(Odd(a)), Ok(Odd(b)));
    verdicts(Reverse(Odd(a)), Reverse(Odd(b))); verdicts(Derived(Odd(a)), Derived(Odd(b)));
    { assert_ne!(Odd(1), Odd(0)); 0 };
});

agree!(sorting_and_searching(a: u32, b: u32) -> u32 => {
    { let mut x = three(a, b); x.sort(); packed(x) };
    { let mut x = three(a, b); x.sort_unstable(); packed(x) };
    { let mut x = three(a, b); x.sort_by_key(|&it| Reverse(it)); packed(x) };
    { let mut x = three(a, b); x.sort_unstable_by_key(|&it| (it.0 & 1, it)); packed(x) };
    { let mut x = three(a, b); x.sort_by(Odd::cmp); packed(x) };
    { let mut log = 0u32; three(a, b).sort_by_key(|it| { log = log.wrapping_mul(33) ^ it.0; it.0 }); log };
    Odd(a).min(Odd(b)).0; Odd(a).max(Odd(b)).0; (&Odd(a)).max(&Odd(b)).0;
    Odd(a).clamp(Odd(b & !32), Odd(b >> 1)).0;
    three(a, b).iter().min().unwrap().0; three(a, b).into_iter().max().unwrap().0;
    three(a, b).iter().max_by_key(|&&it| it).unwrap().0;
    three(a, b).binary_search(&Odd(a >> 8)).unwrap_or_else(|at| at + 10);
    three(a, b).is_sorted(); three(a, b).contains(&Odd(a >> 8)); (Odd(a)..Odd(b)).contains(&Odd(a >> 8));
    three(a, b).first().unwrap().0; three(a, b).starts_with(&[Odd(b)]); three(a, b).ends_with(&[Odd(b)]);
});

agree!(cloning(a: u8, b: u8) -> u32 => {
    Copied(Tally(5)).clone().0.0; CopyFirst(Tally(5)).clone().0.0; CopyLast(Tally(5)).clone().0.0;
    Generic(Tally(5)).clone().0.0; (Tally(5),).clone().0.0; Some(Tally(5)).clone().unwrap().0;
    { let mut x = [Tally(a as u32); 3]; x[..b as usize % 4].fill(Tally(7)); x[0].0 + x[1].0 * 3 + x[2].0 * 9 };
    { let mut x = [Tally(a as u32); 2]; x.clone_from_slice(&[Tally(1), Tally(2)]); x[0].0 + x[1].0 * 3 };
    { let mut x = [Some(Tally(a as u32)), None, None]; x.fill(Some(Tally(7))); x.iter().fold(0, |all, it| all * 3 + it.unwrap().0) };
    { let mut x = [Reverse([Ok::<_, u8>(Tally(a as u32))]); 2]; x.fill(Reverse([Ok(Tally(7))])); x[0].0[0].map_or(0, |it| it.0) };
    { let mut x = Generic(Tally(a as u32)); x.clone_from(&Generic(Tally(7))); x.0.0 };
    [Tally(1), Tally(2), Tally(3)].iter().cloned().skip(a as usize % 4).map(|it| it.0).sum::<u32>();
});

agree!(iterators(a: u8, b: u8) -> u32 => {
    Countdown(a as u32).nth(b as usize).unwrap(); Countdown(a as u32).max().unwrap();
    Countdown(a as u32).sum::<u32>(); Countdown(a as u32).map(|i| i * 2).take(3).sum::<u32>();
    { let mut sum = 0; Countdown(a as u32).for_each(|i| sum += i); sum };
    { let mut sum = 0; for i in Countdown(a as u32).filter(|i| i % 2 == 0) { sum += i } sum };
});

agree!(cloning_iterators(a: u8, b: u8) -> u32 => {
    { let mut it = [Tally(1), Tally(2), Tally(3)].into_iter(); it.nth(a as usize % 3); it.clone().map(|it| it.0).sum::<u32>() };
    { let by = Copied(Tally(1)).0.0 + b as u32; (0..2).map(move |it| it + by).cycle().take(5).sum::<u32>() };
});

#[kernelgraph::gpu]
fn add_to_next<T: std::ops::AddAssign + Copy>(mut x: [T; 2], y: [T; 2]) -> T {
    let mut at = 0;
    x[(at, at += 1).0] += y[at];
    x[0]
}

agree!(assigning_calls(a: u8, b: u8) -> u32 => {
    add_to_next([a as u32, 1], [2, b as u32]); add_to_next([a as u128, 1], [2, b as u128]);
    { let (mut x, mut at) = ([a as u32, 1], 0); x[(at, at += 1).0] += &[2, b as u32][at]; x[0] };
    { let (mut x, mut at) = ([a as u32, 1], 0); x[(at, at += 1).0] += [2, b as u32][at]; x[0] };
});

#[kernelgraph::gpu]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u64)]
enum Spread {
    High = 1 << 63,
    Low = 1,
    Middle = 1 << 40,
}

agree!(derived_order(a: u8, b: u8) -> u32 => {
    { let all = [Spread::High, Spread::Low, Spread::Middle]; verdicts(all[a as usize % 3], all[b as usize % 3]) };
});

#[kernelgraph::gpu]
mod ends {
    /// Reads the first element, and writes the second.
    pub struct End;

    impl std::ops::Index<End> for [u32] {
        type Output = u32;
        fn index(&self, _: End) -> &u32 {
            &self[0]
        }
    }

    impl std::ops::IndexMut<End> for [u32] {
        fn index_mut(&mut self, _: End) -> &mut u32 {
            &mut self[1]
        }
    }
}

agree!(own_indices(a: u32, b: u32) -> u32 => {
    { let mut x = [a, b]; x[ends::End] = 7; x[ends::End] ^ x[1] << 1 };
    { let mut x = [a, b]; x[..][ends::End] ^= 7; x[0] ^ x[1] << 1 };
});

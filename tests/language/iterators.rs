//! Ranges and adapters give std's items in std's order, and run closures as often as std does.

use crate::oracle::agree;
use kernelgraph::prelude::*;

/// Depends on every item and on their order.
#[gpu]
fn digest(items: impl Iterator<Item = u32>) -> u32 {
    let mut hash = 1u32;
    for item in items {
        hash = hash.wrapping_mul(31).wrapping_add(item);
    }
    hash
}

#[gpu]
fn sample(a: u32, b: u32) -> [u32; 6] {
    [a % 7, b % 100, 3, a >> 28, b % 7, 50]
}

#[gpu]
mod collatz {
    pub struct Collatz(pub u32);

    impl Iterator for Collatz {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            if self.0 <= 1 {
                return None;
            }
            self.0 = if self.0.is_multiple_of(2) { self.0 / 2 } else { 3 * self.0 + 1 };
            Some(self.0)
        }
    }
}
use collatz::Collatz;

agree!(ranges(a: u32, b: u32) -> u32 => {
    digest(a % 9..b % 20); digest(a % 9..=b % 20); digest((a % 9..b % 20).rev());
    digest((a % 9..=b % 20).rev()); digest(u32::MAX - a % 5..=u32::MAX);
    digest((u32::MAX - a % 9..u32::MAX).step_by(2)); digest((u32::MAX - a % 9..=u32::MAX).step_by(3));
    digest((0..a % 20).step_by(4).rev()); digest((0..a % 20).rev().step_by(4));
});

agree!(vast_ranges(a: u32, b: u32) -> u32 => {
    digest((1..=a as u8).step_by(3).rev().map(u32::from)); digest((a..b).step_by(1 << 29));
    digest((a..=b).step_by(1 << 29)); digest((0..=u32::MAX).step_by(0x5555_5555));
    digest((0..=u32::MAX).rev().take(3)); digest((a / 2..).take(b as usize % 5));
    digest((a / 2..).step_by(3).skip(1).take(3)); digest((0..a % 30).step_by(b as usize % 7 + 1));
    digest((0..=u32::MAX).step_by(0x5555_5555).enumerate().map(|(i, x)| i as u32 ^ x));
    (a..b).len(); (a..b).count(); (a..b).contains(&5); (a..=b).contains(&b); (..b).contains(&a);
    (a..b).is_empty(); (0.0..1.5).contains(&(a as f32)); (a..b).nth(3).unwrap_or(77);
    (a % 99..b % 99).last().unwrap_or(77);
});

agree!(signed_and_narrow_ranges(a: i8, b: i8) -> u32 => {
    digest((a..b).map(|i| i as u32)); digest((a..=b).map(|i| i as u32));
    digest((a..=b).rev().map(|i| i as u32)); digest((a..b).rev().map(|i| i as u32));
    digest((a..b).step_by(150).map(|i| i as u32)); digest((a..=b).step_by(300).map(|i| i as u32));
    digest((a..b).step_by(7).rev().map(|i| i as u32));
    digest((a as u8..=b as u8).step_by(5).map(u32::from)); digest((0..=255u8).map(u32::from));
    digest((a as u8..b as u8).step_by(256).map(u32::from));
    digest((-2..=2).map(|i| (i * a as i32) as u32));
    digest((i32::MIN..i32::MAX).step_by(3 << 30).map(|i| i as u32));
});

agree!(long_ranges(a: u64, b: u32) -> u32 => {
    digest((a..a.saturating_add(5)).map(|i| (i >> 1) as u32));
    digest((a.saturating_sub(3)..=a).rev().map(|i| i as u32));
    digest((0..a >> 28).step_by(1 << 31).map(|i| (i >> 30) as u32));
    digest((0..a).rev().take(3).map(|i| (i >> 20) as u32));
    digest((0..a).zip(0..4).map(|(i, j)| i as u32 * j));
});

agree!(adapters(a: u32, b: u32) -> u32 => {
    digest(sample(a, b).into_iter()); digest(sample(a, b).iter().copied().rev());
    digest(sample(a, b).iter().enumerate().map(|(i, x)| i as u32 * x));
    digest(sample(a, b).iter().enumerate().rev().map(|(i, &x)| i as u32 + x));
    digest(sample(a, b).iter().rev().enumerate().skip(2).map(|(i, &x)| i as u32 + x));
    digest(sample(a, b).iter().zip(&sample(b, a)[1..]).map(|(x, y)| x * y));
    digest(sample(a, b).iter().zip(0..b % 9).rev().map(|(x, y)| x + y));
    digest(sample(a, b).iter().zip(7..).map(|(x, y)| x * y));
    digest(std::iter::zip(sample(a, b), sample(b, a)).map(|(x, y)| x ^ y));
    digest(sample(a, b).iter().cloned().skip(a as usize % 8).take(b as usize % 8));
    digest(sample(a, b).into_iter().skip(1).step_by(2).rev());
});

agree!(uncounted_adapters(a: u32, b: u32) -> u32 => {
    digest((0..a % 20).filter(|i| i % 3 != 0)); digest((0..a % 20).filter(|i| i % 3 != 0).rev());
    digest((0..a % 20).filter(|i| i % 2 == 1).enumerate().map(|(k, i)| k as u32 * i));
    digest((0..a % 20).filter(|i| i % 2 == 1).zip(sample(a, b)).map(|(i, x)| i * x));
    digest((0..a % 20).filter(|i| i % 3 != 0).skip(1).step_by(2).take(3));
    digest((0..a % 9).filter_map(|i| i.checked_sub(b % 5)));
    digest((0..a % 5).chain(sample(a, b))); digest((0..a % 5).chain(7..9).rev());
    digest((0..a % 5).flat_map(|i| 0..i)); digest([[a, b], [1, 2]].into_iter().flatten());
    digest((0..20).take_while(|&i| i < a)); digest((0..9).skip_while(|i| i * i < a));
    digest((0..9).map_while(|i| a.checked_sub(i)));
    digest((1..6).scan(a % 9, |total, i| { *total += i; Some(*total) }));
    digest(std::iter::once(a).chain(Some(b)));
    digest(std::iter::successors(Some(a), |&x| (x > 9).then_some(x / 10)));
    digest(Collatz(a % 27)); digest(Collatz(a % 27).zip(Collatz(b % 27)).map(|(x, y)| x + y));
});

agree!(consumers(a: u32, b: u32) -> u32 => {
    sample(a, b).iter().sum::<u32>(); (1..a % 9).product::<u32>();
    { let total: u32 = (0..10).sum(); total };
    sample(a, b).iter().map(|&x| x as f32 * 0.5).sum::<f32>();
    sample(a, b).iter().fold(a, |hash, &x| hash.rotate_left(5) ^ x);
    sample(a, b).into_iter().reduce(|x, y| x * 2 + y).unwrap();
    *sample(a, b).iter().max().unwrap(); sample(a, b).into_iter().min().unwrap();
    (0..a % 9).map(|i| i ^ b).max().unwrap_or(77);
    sample(a, b).iter().enumerate().max_by_key(|&(_, x)| x % 4).unwrap().0;
    sample(a, b).iter().enumerate().min_by_key(|(_, x)| **x % 4).unwrap().0;
    sample(a, b).iter().enumerate().max_by(|x, y| x.1.cmp(y.1)).unwrap().0;
    sample(a, b).map(|x| x as f32).into_iter().min_by(|x, y| x.total_cmp(y)).unwrap();
    sample(a, b).map(|x| x as f32).iter().copied().fold(f32::MIN, f32::max);
    sample(a, b).iter().any(|&x| x == 5); sample(a, b).iter().all(|x| *x > 0);
    sample(a, b).iter().position(|&x| x == 3).unwrap_or(77);
    sample(a, b).iter().rposition(|&x| x == 3).unwrap_or(77);
    sample(a, b).iter().find(|&&x| x > 60).copied().unwrap_or(77);
    (0..9).find_map(|i| (i * i > a).then_some(i)).unwrap_or(77);
    sample(a, b).iter().filter(|&&x| x > 3).count();
    sample(a, b).iter().filter(|&&x| x < 9).max().map_or(77, |x| *x);
    (0..a % 20).filter(|i| i % 3 == 0).last().unwrap_or(77);
    (0..a % 9).try_for_each(|i| (i != b).then_some(())).is_some();
    (1..20).try_fold(a, |x, i| x.checked_mul(i)).is_some();
    { let mut total = 0; (0..a % 9).for_each(|i| total += i); total };
});

agree!(side_effects(a: u32, b: u32) -> u32 => {
    { let mut calls = 0; let hash = digest((0..9).map(|i| { calls += 1; i + calls }).skip(3)); hash ^ calls };
    { let mut calls = 0; let hash = digest((0..9).map(|i| { calls += 1; i * calls }).step_by(4)); hash ^ calls };
    { let mut calls = 0; let hash = digest((0..9).map(|i| { calls += 1; i * calls }).rev()); hash ^ calls };
    { let mut calls = 0; let hash = digest((0..9).inspect(|_| calls += 1).take(a as usize % 12)); hash ^ calls };
    { let mut calls = 0; let hash = digest((0..9).map(|i| { calls += 1; i * calls }).take(a as usize % 12).rev()); hash ^ calls };
    { let mut calls = 0; let hash = digest((0..a % 12).map(|i| { calls += 1; i * calls }).step_by(3).rev()); hash ^ calls };
    digest((0..a % 12).map(|i| i * 2).skip(1).enumerate().rev().map(|(k, i)| k as u32 * i));
    { let mut calls = 0; let count = (0..a % 9).map(|_| calls += 2).count(); count as u32 + calls };
    { let mut calls = 0; let found = (0..9).any(|i| { calls += 1; i == a }); calls + found as u32 };
});

agree!(stepping_by_hand(a: u32, b: u32) -> u32 => {
    { let mut range = 0..a % 9; range.next(); range.next_back(); digest(range) };
    { let mut range = a.saturating_sub(1)..=a; range.next(); range.next(); range.next().is_none() };
    { let x = sample(a, b); let mut items = x.iter(); let first = *items.next().unwrap(); first + items.sum::<u32>() };
    { let mut items = (0..a % 9).map(|i| i * 2).enumerate(); let mut total = 0;
      while let Some((i, x)) = items.next() { total += i as u32 * x; } total };
    { let mut items = (0..20).step_by(3); items.next(); digest(items) };
    { let mut items = 0..9; let head = digest(items.by_ref().take(a as usize % 5)); head ^ digest(items) };
    sample(a, b).iter().skip(1).next().copied().unwrap() + sample(a, b).iter().nth(2).unwrap();
    (0..9u32).filter_map(|i| (i * i).checked_sub(a)).next().unwrap_or(77);
    digest((1..9).zip((0..9).skip_while(|&i| i < a).take_while(|&i| i < b)).map(|(i, j)| i * j));
    digest((0..7).zip(sample(a, b)[..a as usize % 4].iter().cycle()).map(|(i, x)| i * x));
    digest(std::iter::repeat(a).take(b as usize % 4));
    { let mut items = (0..a % 9).peekable(); while items.next_if(|&i| i < b).is_some() {} items.peek().map_or(77, |i| *i) };
    { let range = 0..a % 9; digest(range.clone()) ^ digest(range.rev()) };
});

/// Takes items from both ends in turn.
#[gpu]
fn from_both_ends(mut items: impl DoubleEndedIterator<Item = u32>) -> u32 {
    digest((0..6).map(|i| if i % 3 == 1 { items.next() } else { items.next_back() }.unwrap_or(77)))
}

agree!(a_chain_never_goes_back_to_its_first_part(a: u32, b: u32) -> u32 => {
    digest((1..9).zip((0..5).map_while(|i| (i != a).then_some(i)).chain(10..13)).map(|(i, j)| i * j));
});

agree!(stepping_from_the_end(a: u32, b: u32) -> u32 => {
    (0..9).filter(|&i| i < a).next_back().unwrap_or(77);
    (0..9).filter_map(|i| a.checked_sub(i)).next_back().unwrap_or(77);
    sample(a, b).iter().enumerate().next_back().map_or(77, |(i, x)| i as u32 + x);
    from_both_ends((0..a % 9).skip(b as usize % 4));
    from_both_ends((0..a % 9).take(b as usize % 7));
    from_both_ends((0..a % 19).step_by(b as usize % 4 + 1));
    from_both_ends((0..a % 9).zip(3..b % 11).map(|(i, j)| i * 16 + j));
    sample(a, b)[..a as usize % 4].last_chunk::<2>().map_or(77, |[x, y]| x * 128 + y);
});

agree!(searches_leave_the_rest(a: u32, b: u32) -> u32 => {
    { let mut rest = 0..9; let found = rest.any(|i| i == a); digest(rest) ^ found as u32 };
    { let x = sample(a, b); let mut rest = x.iter(); rest.find(|&&x| x == 3); digest(rest.copied()) };
    { let mut rest = (0..9).map(|i| i * 2); let at = rest.position(|i| i > a); digest(rest) ^ at.unwrap_or(77) as u32 };
    { let mut rest = 0..9; let at = rest.rposition(|i| i < a); digest(rest) ^ at.unwrap_or(77) as u32 };
    { let mut rest = 0..9; let lent = &mut rest; let all = lent.all(|i| i < b); digest(rest) ^ all as u32 };
});

/// Notes a call, so that the log depends on every call and on their order.
#[gpu]
fn note(log: &mut u32, item: u32) -> u32 {
    *log = log.wrapping_mul(33).wrapping_add(item + 1);
    item
}

agree!(zip_runs_closures_as_std_does(a: u32, b: u32) -> u32 => {
    { let mut log = 0; digest((0..a % 6).map(|i| note(&mut log, i)).zip(0..b % 6).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; (0..a % 6).map(|i| note(&mut log, i)).zip(&sample(a, b)[..3]).count() as u32 ^ log };
    { let mut log = 0; let mut pairs = (0..a % 6).map(|i| note(&mut log, i)).zip(0..b % 3);
      pairs.next(); pairs.next(); pairs.next(); log };
    { let mut log = 0; digest((0..a % 6).map(|i| note(&mut log, i)).zip((0..b % 9).filter(|j| j % 2 == 0)).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; (0..a % 6).inspect(|&i| _ = note(&mut log, i)).zip(0..b % 6).count() as u32 ^ log };
    { let mut log = 0; digest((0..a % 6).rev().map(|i| note(&mut log, i)).zip(3..).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 6).rev().zip((0..b % 6).map(|j| note(&mut log, j))).map(|(i, j)| i * j)) ^ log };
    { let mut rest = 0..a % 9; digest(rest.by_ref().zip(0..b % 6).map(|(i, j)| i * j)) ^ digest(rest) };
    { let mut rest = 0..a % 9; (0..b % 6).zip(rest.by_ref()).count() as u32 ^ digest(rest) };
    { let mut log = 0; digest((0..a % 6).rev().map(|i| note(&mut log, i)).zip(0..b % 6).enumerate().map(|(k, (i, j))| k as u32 + i * j)) ^ log };
    { let mut log = 0; digest(sample(a, b).into_iter().map(|i| note(&mut log, i)).zip(0..b % 6).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).zip(1..=b % 6).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).zip((0..b % 9).step_by(2)).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).zip((0..b % 9).skip(2)).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).zip((0..9).take(b as usize % 5)).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).zip(sample(a, b).chunks(4)).map(|(i, x)| i * x[0])) ^ log };
    { let mut log = 0; (0..a % 9).rev().map(|i| note(&mut log, i)).zip(0..b % 6).any(|(i, j)| i == j) as u32 ^ log };
});

agree!(going_backwards_makes_the_surplus_first(a: u32, b: u32) -> u32 => {
    { let mut log = 0; digest((0..a % 6).map(|i| note(&mut log, i)).zip(0..b % 6).rev().map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 6).zip((0..b % 6).map(|j| note(&mut log, j))).enumerate().rev().map(|(k, (i, j))| k as u32 + i * j)) ^ log };
    { let mut log = 0; digest((0..a % 6).rev().zip((0..b % 6).map(|j| note(&mut log, j))).rev().map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..a % 6).map(|i| note(&mut log, i)).zip(0..b % 6).skip(1).rev().map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; digest((0..9).map(|i| note(&mut log, i)).take(a as usize % 6).rev().enumerate().map(|(k, i)| k as u32 * i)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).take(4).rev().skip(b as usize % 6)) ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).take(4).step_by(2).rev()) ^ log };
});

// std zips a range of `u64` in another way where `usize` is narrower.
#[cfg(target_pointer_width = "64")]
agree!(an_empty_skip_makes_items_only_where_std_asks_it(a: u32, b: u32) -> u32 => {
    { let mut log = 0; (0..a % 9).map(|i| note(&mut log, i)).skip(3).take(b as usize % 3).sum::<u32>() ^ log };
    { let mut log = 0; (0..a % 9).map(|i| note(&mut log, i)).skip(3).take(2).map(|i| i + 1).count() as u32 ^ log };
    { let mut log = 0; digest((0..a % 9).map(|i| note(&mut log, i)).skip(3).take(b as usize % 3)) ^ log };
    { let mut log = 0; (0..a % 9).map(|i| note(&mut log, i)).skip(3).take(4).nth(b as usize % 6).unwrap_or(77) ^ log };
    { let mut log = 0; digest((0..a % 7).map(|i| note(&mut log, i)).skip(2).zip(0..b % 7).map(|(i, j)| i * j)) ^ log };
    { let mut log = 0; (0..a % 7).zip((0..b % 7).map(|j| note(&mut log, j)).skip(2)).count() as u32 ^ log };
    { let mut log = 0; (0..a % 7).zip((0..b % 7).map(|j| note(&mut log, j)).skip(2)).next().is_some() as u32 ^ log };
    { let mut log = 0; digest((0..a as u64 % 7).map(|i| note(&mut log, i as u32)).zip(0..b % 5).map(|(i, j)| i * j)) ^ log };
});

// Step by step, each of these would take billions of passes.
#[cfg(target_pointer_width = "64")]
agree!(skipping_takes_constant_time(a: u32, b: u32) -> u64 => {
    (0usize..).step_by(1 << 40).nth(a as usize % 5).unwrap(); (a as u64..).nth(b as usize).unwrap();
    (0u32..).step_by(400_000_000).take_while(|&i| i < a / 2).count();
    digest((0u32..).skip(a as usize / 2).take(3)); (0u64..).skip(7).step_by(3).nth(b as usize).unwrap();
    digest((5u64..).enumerate().step_by(1 << 33).skip(2).take(2).map(|(k, i)| (k as u64 >> 32 ^ i) as u32));
    (a..=u32::MAX).nth(b as usize).unwrap_or(77); digest((0..=a).skip(b as usize).take(2));
    (0u64..).take(a as usize).nth(b as usize).unwrap_or(77);
    digest((0..a as u64).skip(b as usize).take(2).map(|i| i as u32));
    { let mut rest = (0u64..).peekable(); rest.peek(); rest.by_ref().skip(a as usize).next().unwrap() + rest.next().unwrap() };
    (-100i8..).nth(a as usize % 227).unwrap(); std::iter::repeat(a).nth(b as usize).unwrap();
});

/// At this depth, a build that doubled with each level would take minutes.
#[gpu]
fn widened(a: u32, b: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..a % 3)
        .flat_map(move |i| (0..i % 2).chain(Some(i + b % 5)))
        .flat_map(|i| (i..=i).chain(Some(i + 1).filter(|i| i % 7 == 0)))
        .flat_map(|i| (0..i % 2).chain(i..i + 1))
        .flat_map(|i| std::iter::once(i + 2).chain(0..(i % 5) / 4))
        .chain(20..22)
        .flat_map(|i| Some(i * 3).into_iter().chain(0..(i % 4) / 3))
        .flat_map(|i| (0..(i % 4) / 3).chain(Some(i + 5)))
        .flat_map(|i| (0..(i % 5) / 4).chain(Some(i ^ 9)))
        .flat_map(|i| (0..(i % 6) / 5).chain(Some(i + 1)))
}

agree!(flat_maps_and_chains_in_depth(a: u32, b: u32) -> u32 => {
    digest(widened(a, b)); digest(widened(a, b).rev());
});

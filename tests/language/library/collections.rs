//! A collection of the user's has std's traits, and names std's iterators.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::borrow::{Borrow, BorrowMut};
use std::{array, iter, slice};

#[gpu]
#[derive(Clone, Copy, Default)]
struct Few {
    items: [u32; 4],
    len: usize,
}

#[gpu]
impl AsRef<[u32]> for Few {
    fn as_ref(&self) -> &[u32] {
        &self.items[..self.len]
    }
}

#[gpu]
impl AsRef<[u32; 4]> for Few {
    fn as_ref(&self) -> &[u32; 4] {
        &self.items
    }
}

#[gpu]
impl AsMut<[u32]> for Few {
    fn as_mut(&mut self) -> &mut [u32] {
        &mut self.items[..self.len]
    }
}

#[gpu]
impl Borrow<usize> for Few {
    fn borrow(&self) -> &usize {
        &self.len
    }
}

#[gpu]
impl Extend<u32> for Few {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, items: I) {
        for item in items.into_iter().take(4 - self.len) {
            self.items[self.len] = item;
            self.len += 1;
        }
    }
}

#[gpu]
impl FromIterator<u32> for Few {
    fn from_iter<I: IntoIterator<Item = u32>>(items: I) -> Self {
        let mut few = Self::default();
        few.extend(items);
        few
    }
}

#[gpu]
impl IntoIterator for Few {
    type Item = u32;
    type IntoIter = iter::Take<array::IntoIter<u32, 4>>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter().take(self.len)
    }
}

#[gpu]
impl<'a> IntoIterator for &'a Few {
    type Item = u32;
    type IntoIter = core::iter::Copied<slice::Iter<'a, u32>>;

    fn into_iter(self) -> Self::IntoIter {
        self.items[..self.len].iter().copied()
    }
}

#[gpu]
impl<'a> IntoIterator for &'a mut Few {
    type Item = &'a mut u32;
    type IntoIter = std::slice::IterMut<'a, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.as_mut().iter_mut()
    }
}

#[gpu]
fn few(a: u32, b: u32) -> Few {
    [a, b, a ^ b, 9, 3].into_iter().filter(|x| x % 3 != 1).collect()
}

#[gpu]
fn digest(items: impl IntoIterator<Item = impl Borrow<u32>>) -> u32 {
    items.into_iter().fold(1, |all: u32, item| all.rotate_left(5) ^ *item.borrow())
}

#[gpu]
fn of_slice<T: AsRef<[u32]> + ?Sized>(items: &T) -> u32 {
    digest(items.as_ref())
}

/// The bound chooses the impl, and only then does the array become a slice.
#[gpu]
fn of_array(items: impl AsRef<[u32; 4]>) -> u32 {
    let all: &[u32] = items.as_ref();
    digest(all)
}

#[gpu]
fn halve(mut items: impl BorrowMut<[u32]>) {
    items.borrow_mut()[0] /= 2;
}

#[gpu]
fn pairs(few: &Few) -> slice::Windows<'_, u32> {
    few.items.windows(2)
}

agree!(lent_collected_and_iterated(a: u32, b: u32) -> u32 => {
    digest(few(a, b)); digest(&few(a, b)); of_slice(&few(a, b)); of_slice(&[a, b]);
    of_array(&few(a, b)); *Borrow::<usize>::borrow(&few(a, b));
    { let few = few(a, b); let used: &[u32] = few.as_ref(); used.len() };
    { let mut few = few(a, b); for item in &mut few { *item /= 3 } few.extend([7]); digest(few) };
    { let mut all = [a, b]; halve(&mut all[..]); all.as_mut().reverse(); digest(all) };
    { let v = uvec3(a, b, 1); let lanes: &[u32] = v.as_ref(); digest(lanes) };
    digest(pairs(&few(a, b)).map(|pair| pair[0] ^ pair[1]));
});

agree!(sources_and_ends(a: u32, b: u32) -> u32 => {
    { let mut x = a; digest(iter::from_fn(|| { x /= 16; (x > 0).then_some(x) })) ^ x };
    { let mut x = a; digest(iter::repeat_with(|| { x /= 2; x }).skip(1).take(b as usize % 4)) ^ x };
    digest(iter::repeat_n(a, b as usize % 4).chain(iter::empty()).rev());
    digest(array::repeat::<_, 3>(a).map(std::convert::identity)); digest(slice::from_ref(&b));
    [a, b, 3][..b as usize % 4].split_first_chunk().map_or(0, |(&[x, y], rest)| x ^ y ^ digest(rest));
    [a, b, 3][..b as usize % 4].split_last_chunk::<2>().map_or(0, |(rest, end)| digest(end) ^ digest(rest));
    [a, b, 3].split_at_checked(b as usize % 5).map_or(0, |(front, _)| digest(front));
    {
        let mut all = [a, b, 3, 4];
        let part = &mut all[..b as usize % 5];
        if let Some((front, rest)) = part.split_first_chunk_mut::<2>() { front.reverse(); rest.fill(8) }
        if let Some([last]) = part.last_chunk_mut() { *last /= 2 }
        if let Ok(three) = <&mut [u32; 3]>::try_from(part) { three[0] = 6 }
        digest(all)
    };
});

#[gpu]
fn halves(mut rest: &mut [u32]) {
    while let Some((first, others)) = std::mem::take(&mut rest).split_first_mut() {
        *first /= 2;
        rest = others;
    }
}

agree!(conversions_and_comparisons(a: u32, b: u32) -> u32 => {
    { let mut all = [a, b]; halves(&mut all); digest(all) }; <&[u32]>::default().len();
    (&[a, b][..] == [a, 1]) ^ ([0, b] == &mut [a, b][..]); <(u32, u32)>::from([a, b]).1;
    <[u32; 3]>::from((a, 1, b))[2]; <[u32; 2]>::try_from(&mut [a, b][..]).unwrap()[1];
    [a, b, 1].strip_prefix(&[0]).or([a, b].strip_suffix(&[1])).map_or(0, digest);
    std::cmp::min_by(a, b, |x, y| (x % 3).cmp(&(y % 2))); std::cmp::max_by(a, b, |x, y| (x % 3).cmp(&(y % 2)));
    { let mut x = a.checked_sub(b); x.take_if(|x| *x > 9).unwrap_or(1) ^ *x.get_or_insert_default() };
    (a < b).then_some((a, b)).unzip().1.unwrap_or(5);
    { let mut x = u8::try_from(a); if let Ok(x) = x.as_mut() { *x /= 2 } *x.as_ref().unwrap_or(&3) };
    u8::try_from(a).and(u8::try_from(b)).or(u8::try_from(a % 300)).unwrap_or(0);
});

//! Slices. A part that would overhang its slice faults, and is then cut to fit.

// A shared or a mutable slice.
trait Slice {
    fn part(self, start: usize, len: usize) -> Self;
}
impl<T> Slice for &[T] {
    fn part(self, start: usize, len: usize) -> Self {
        sub_slice(self, start, len)
    }
}
impl<T> Slice for &mut [T] {
    fn part(self, start: usize, len: usize) -> Self {
        sub_slice_mut(self, start, len)
    }
}

fn cut<S>(slice: S, start: usize, end: usize) -> S {
    let len = slice.len();
    if start > end || end > len {
        bad_index!("range {}..{} out of range for slice of length {}", start, end, len);
    }
    let end = math_min(end, len);
    let start = math_min(start, end);
    Slice::part(slice, start, end - start)
}

trait Bounds {
    fn bounds(self, len: usize) -> (usize, usize);
}
impl Bounds for Range<usize> {
    fn bounds(self, len: usize) -> (usize, usize) {
        (self.start, self.end)
    }
}
impl Bounds for RangeInclusive<usize> {
    fn bounds(self, len: usize) -> (usize, usize) {
        let end = self.end.saturating_add(1);
        (if self.taken { end } else { self.start }, end)
    }
}
impl Bounds for RangeFrom<usize> {
    fn bounds(self, len: usize) -> (usize, usize) {
        (self.start, len)
    }
}
impl Bounds for RangeTo<usize> {
    fn bounds(self, len: usize) -> (usize, usize) {
        (0, self.end)
    }
}
impl Bounds for RangeToInclusive<usize> {
    fn bounds(self, len: usize) -> (usize, usize) {
        (0, self.end.saturating_add(1))
    }
}
impl Bounds for RangeFull {
    fn bounds(self, len: usize) -> (usize, usize) {
        (0, len)
    }
}

trait SliceIndex<T> {
    type Output;
    fn fits(self, len: usize) -> bool;
    fn of(self, slice: &[T]) -> &Self::Output;
    fn of_mut(self, slice: &mut [T]) -> &mut Self::Output;
}
fn check_index(index: usize, len: usize) {
    if index >= len {
        bad_index!("index out of bounds: the len is {} but the index is {}", len, index);
    }
}
impl<T> SliceIndex<T> for usize {
    type Output = T;
    fn fits(self, len: usize) -> bool {
        self < len
    }
    fn of(self, slice: &[T]) -> &T {
        check_index(self, slice.len());
        &slice[self]
    }
    fn of_mut(self, slice: &mut [T]) -> &mut T {
        check_index(self, slice.len());
        &mut slice[self]
    }
}
impl<T, R: Bounds> SliceIndex<T> for R {
    type Output = [T];
    fn fits(self, len: usize) -> bool {
        let (start, end) = self.bounds(len);
        start <= end && end <= len
    }
    fn of(self, slice: &[T]) -> &[T] {
        let (start, end) = self.bounds(slice.len());
        cut(slice, start, end)
    }
    fn of_mut(self, slice: &mut [T]) -> &mut [T] {
        let (start, end) = self.bounds(slice.len());
        cut(slice, start, end)
    }
}

impl<T, I: SliceIndex<T>> Index<I> for [T] {
    type Output = <I as SliceIndex<T>>::Output;
    fn index(&self, index: I) -> &Self::Output {
        <I as SliceIndex<T>>::of(index, self)
    }
}
impl<T, I: SliceIndex<T>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut <I as SliceIndex<T>>::Output {
        <I as SliceIndex<T>>::of_mut(index, self)
    }
}
impl<T, I: SliceIndex<T>, const N: usize> Index<I> for [T; N] {
    type Output = <I as SliceIndex<T>>::Output;
    fn index(&self, index: I) -> &Self::Output {
        <I as SliceIndex<T>>::of(index, self)
    }
}
impl<T, I: SliceIndex<T>, const N: usize> IndexMut<I> for [T; N] {
    fn index_mut(&mut self, index: I) -> &mut <I as SliceIndex<T>>::Output {
        <I as SliceIndex<T>>::of_mut(index, self)
    }
}

impl<T> [T] {
    fn len(&self) -> usize {
        slice_len(self)
    }
    fn is_empty(&self) -> bool {
        slice_len(self) == 0
    }
    fn get<I: SliceIndex<T>>(&self, index: I) -> Option<&<I as SliceIndex<T>>::Output> {
        if <I as SliceIndex<T>>::fits(index, self.len()) {
            Some(<I as SliceIndex<T>>::of(index, self))
        } else {
            None
        }
    }
    fn get_mut<I: SliceIndex<T>>(&mut self, index: I) -> Option<&mut <I as SliceIndex<T>>::Output> {
        if <I as SliceIndex<T>>::fits(index, self.len()) {
            Some(<I as SliceIndex<T>>::of_mut(index, self))
        } else {
            None
        }
    }
    fn first(&self) -> Option<&T> {
        unless(self.is_empty(), &self[0])
    }
    fn first_mut(&mut self) -> Option<&mut T> {
        unless(self.is_empty(), &mut self[0])
    }
    fn last(&self) -> Option<&T> {
        unless(self.is_empty(), &self[self.len() - 1])
    }
    fn last_mut(&mut self) -> Option<&mut T> {
        unless(self.is_empty(), &mut self[self.len() - 1])
    }
    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() < N { None } else { Some(&from_fn(|index| self[index])) }
    }
    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        sub_slice(self, self.len().checked_sub(N)?, N).first_chunk::<N>()
    }
    fn split_at(&self, mid: usize) -> (&[T], &[T]) {
        (cut(self, 0, mid), cut(self, mid, self.len()))
    }
    fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) {
        (cut(self, 0, mid), cut(self, mid, self.len()))
    }
    fn split_first(&self) -> Option<(&T, &[T])> {
        Some((self.first()?, sub_slice(self, 1, self.len() - 1)))
    }
    fn split_last(&self) -> Option<(&T, &[T])> {
        Some((self.last()?, sub_slice(self, 0, self.len() - 1)))
    }
    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        Some((self.first_mut()?, sub_slice_mut(self, 1, self.len() - 1)))
    }
    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        Some((self.last_mut()?, sub_slice_mut(self, 0, self.len() - 1)))
    }

    fn iter(&self) -> Iter<&[T]> {
        Iter(self, 0, self.len())
    }
    fn iter_mut(&mut self) -> Iter<&mut [T]> {
        Iter(self, 0, self.len())
    }
    fn chunks(&self, size: usize) -> Iter<Parts<&[T]>> {
        chunked(self, size, false)
    }
    fn chunks_mut(&mut self, size: usize) -> Iter<Parts<&mut [T]>> {
        chunked(self, size, false)
    }
    fn chunks_exact(&self, size: usize) -> Iter<Parts<&[T]>> {
        chunked(self, size, true)
    }
    fn chunks_exact_mut(&mut self, size: usize) -> Iter<Parts<&mut [T]>> {
        chunked(self, size, true)
    }
    fn windows(&self, size: usize) -> Iter<Parts<&[T]>> {
        assert!(size != 0, "window size must be non-zero");
        Iter(
            Parts { slice: self, size, stride: 1, whole: true },
            0,
            self.len().saturating_sub(size - 1),
        )
    }

    fn swap(&mut self, a: usize, b: usize) {
        check_index(a, self.len());
        check_index(b, self.len());
        swap(&mut self[a], &mut self[b]);
    }
    fn reverse(&mut self) {
        let len = self.len();
        for index in 0..len / 2 {
            swap(&mut self[index], &mut self[len - 1 - index]);
        }
    }
    fn rotate_left(&mut self, mid: usize) {
        let (front, back) = self.split_at_mut(mid);
        front.reverse();
        back.reverse();
        self.reverse();
    }
    fn rotate_right(&mut self, count: usize) {
        self.rotate_left(self.len() - count);
    }
    fn fill(&mut self, value: T) {
        for index in 0..self.len() {
            if has_own_clone::<T>() && index + 1 < self.len() {
                Clone::clone_from(&mut self[index], &value);
            } else {
                self[index] = value;
            }
        }
    }
    fn fill_with(&mut self, f: impl FnMut() -> T) {
        for index in 0..self.len() {
            self[index] = f();
        }
    }
    fn copy_from_slice(&mut self, from: &[T]) {
        for index in 0..common_len(self.len(), from.len()) {
            self[index] = from[index];
        }
    }
    fn clone_from_slice(&mut self, from: &[T]) {
        for index in 0..common_len(self.len(), from.len()) {
            Clone::clone_from(&mut self[index], &from[index]);
        }
    }
    fn swap_with_slice(&mut self, other: &mut [T]) {
        for index in 0..common_len(self.len(), other.len()) {
            swap(&mut self[index], &mut other[index]);
        }
    }
    fn copy_within<R: Bounds>(&mut self, range: R, to: usize) {
        let (start, end) = range.bounds(self.len());
        let from = cut(self, start, end);
        let target = cut(self, to, to + from.len());
        let len = target.len();
        for step in 0..len {
            let index = if to <= start { step } else { len - 1 - step };
            target[index] = from[index];
        }
    }

    fn contains(&self, x: &T) -> bool {
        self.iter().any(|item| *item == *x)
    }
    fn starts_with(&self, part: &[T]) -> bool {
        part.len() <= self.len() && equal(part, sub_slice(self, 0, part.len()))
    }
    fn ends_with(&self, part: &[T]) -> bool {
        part.len() <= self.len()
            && equal(part, sub_slice(self, self.len() - part.len(), part.len()))
    }
    fn is_sorted(&self) -> bool {
        (1..self.len()).all(|index| self[index - 1] <= self[index])
    }
    fn binary_search(&self, x: &T) -> Result<usize, usize> {
        self.binary_search_by(|item| Ord::cmp(item, x))
    }
    fn binary_search_by_key<K>(&self, x: &K, key: impl FnMut(&T) -> K) -> Result<usize, usize> {
        self.binary_search_by(|item| Ord::cmp(&key(item), x))
    }
    fn binary_search_by(&self, compare: impl FnMut(&T) -> Ordering) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let mut base = 0;
        let mut size = self.len();
        while size > 1 {
            let half = size / 2;
            if compare(&self[base + half]).is_le() {
                base += half;
            }
            size -= half;
        }
        match compare(&self[base]) {
            Less => Err(base + 1),
            Equal => Ok(base),
            Greater => Err(base),
        }
    }
    fn partition_point(&self, before: impl FnMut(&T) -> bool) -> usize {
        self.binary_search_by(|item| if before(item) { Less } else { Greater })
            .unwrap_or_else(|index| index)
    }

    fn sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        insertion_sort(self, |a, b| compare(a, b).is_lt());
    }
    fn sort(&mut self) {
        insertion_sort(self, |a, b| *a < *b);
    }
    fn sort_by_key<K>(&mut self, key: impl FnMut(&T) -> K) {
        insertion_sort(self, |a, b| key(a) < key(b));
    }
    fn sort_unstable(&mut self) {
        self.sort();
    }
    fn sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        self.sort_by(compare);
    }
    fn sort_unstable_by_key<K>(&mut self, key: impl FnMut(&T) -> K) {
        self.sort_by_key(key);
    }
    fn to_vec<V>(&self) -> V {
        refuse!("a kernel cannot allocate; use an array or a buffer")
    }
}

// One thread has only short slices to sort. Up to 20 elements, std makes the very same comparisons.
fn insertion_sort<T>(slice: &mut [T], is_less: impl FnMut(&T, &T) -> bool) {
    if has_effects(|_: bool| _ = is_less(&slice[1], &slice[0])) && slice.len() > 20 {
        refuse!(
            "comparing for this sort has side effects, and a kernel makes std's comparisons only in an array of up to 20 elements; move the side effects out of the sort"
        );
    }
    for end in 1..slice.len() {
        for step in 0..end {
            let at = end - step;
            if !is_less(&slice[at], &slice[at - 1]) {
                break;
            }
            swap(&mut slice[at], &mut slice[at - 1]);
        }
    }
}

fn common_len(to: usize, from: usize) -> usize {
    assert!(
        to == from,
        "source slice length ({}) does not match destination slice length ({})",
        from,
        to
    );
    math_min(to, from)
}

fn equal<A, B>(a: &[A], b: &[B]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    for index in 0..a.len() {
        if a[index] != b[index] {
            return false;
        }
    }
    true
}

fn lexical_order<T>(
    a: &[T],
    b: &[T],
    compare: impl Fn(&T, &T) -> Option<Ordering>,
) -> Option<Ordering> {
    for index in 0..math_min(a.len(), b.len()) {
        let order = compare(&a[index], &b[index]);
        if !matches!(order, Some(Equal)) {
            return order;
        }
    }
    Some(Ord::cmp(&a.len(), &b.len()))
}

impl<T, const N: usize> PartialEq for [T; N] {
    fn eq(&self, other: &[T; N]) -> bool {
        equal(self.as_slice(), other.as_slice())
    }
}
impl<T, const N: usize> PartialEq<[T]> for [T; N] {
    fn eq(&self, other: &[T]) -> bool {
        equal(self.as_slice(), other)
    }
}
impl<T> PartialEq for [T] {
    fn eq(&self, other: &[T]) -> bool {
        equal(self, other)
    }
}
impl<T, const N: usize> PartialEq<[T; N]> for [T] {
    fn eq(&self, other: &[T; N]) -> bool {
        equal(self, other.as_slice())
    }
}
impl<T> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering> {
        lexical_order(self, other, |a, b| PartialOrd::partial_cmp(a, b))
    }
}
impl<T, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &[T; N]) -> Option<Ordering> {
        PartialOrd::partial_cmp(self.as_slice(), other.as_slice())
    }
}
impl<T> Ord for [T] {
    fn cmp(&self, other: &[T]) -> Ordering {
        lexical_order(self, other, |a, b| Some(Ord::cmp(a, b))).unwrap_or(Equal)
    }
}
impl<T, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &[T; N]) -> Ordering {
        Ord::cmp(self.as_slice(), other.as_slice())
    }
}

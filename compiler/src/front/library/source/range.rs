//! Ranges, as values and as iterators. No counter wraps, whatever the bounds and the step.
//!
//! As with std's `ExactSizeIterator`, a range is `__COUNTED` only if a 32-bit `usize` holds the
//! length of every range of its type.

#[derive(Clone, Default, PartialEq)]
pub struct Range<T> {
    start: T,
    end: T,
}
// Its ends meet at the last item, and stay there once that is `taken`.
#[derive(Clone, PartialEq)]
pub struct RangeInclusive<T> {
    start: T,
    end: T,
    taken: bool,
}
#[derive(Clone, PartialEq)]
pub struct RangeFrom<T> {
    start: T,
}
#[derive(Clone, PartialEq)]
pub struct RangeTo<T> {
    end: T,
}
#[derive(Clone, PartialEq)]
pub struct RangeToInclusive<T> {
    end: T,
}
#[derive(Clone, PartialEq)]
pub struct RangeFull {}

impl<T> Range<T> {
    fn contains(&self, x: &T) -> bool {
        self.start <= *x && *x < self.end
    }
    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}
impl<T> RangeInclusive<T> {
    fn new(start: T, end: T) -> Self {
        Self { start, end, taken: false }
    }
    fn start(&self) -> &T {
        &self.start
    }
    fn end(&self) -> &T {
        &self.end
    }
    fn contains(&self, x: &T) -> bool {
        self.start <= *x && if self.taken { *x < self.end } else { *x <= self.end }
    }
    fn is_empty(&self) -> bool {
        self.taken || !(self.start <= self.end)
    }
}
impl<T> RangeFrom<T> {
    fn contains(&self, x: &T) -> bool {
        self.start <= *x
    }
}
impl<T> RangeTo<T> {
    fn contains(&self, x: &T) -> bool {
        *x < self.end
    }
}
impl<T> RangeToInclusive<T> {
    fn contains(&self, x: &T) -> bool {
        *x <= self.end
    }
}

// How far `end` is above `start`, or 0.
fn distance<T: Integer>(start: T, end: T) -> T::Unsigned {
    (end - math_min(start, end)) as T::Unsigned
}
// `distance`, or the greatest `usize` if that is less.
fn as_count<U>(distance: U) -> usize {
    if U::BITS > 64 { math_min(distance, usize::MAX as U) as usize } else { distance as usize }
}
// `count`, or the greatest `U` if that is less.
fn capped<U>(count: usize) -> U {
    math_min(count, U::MAX as usize) as U
}

impl<T> Iterator for Range<T> {
    type Item = T;
    const __KIND: u32 = SOURCE | INDEXED;
    const __COUNTED: bool = !T::IS_LONG;
    const __PURE: bool = !T::IS_LONG;
    const __JUMPS: bool = true;
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if item < self.end {
            self.start = item + 1;
            Some(item)
        } else {
            None
        }
    }
    fn next_back(&mut self) -> Option<T> {
        if self.start < self.end {
            self.end -= 1;
            Some(self.end)
        } else {
            None
        }
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.start += math_min(capped(skipped), distance(self.start, self.end)) as T;
        self.start = math_min(self.start, self.end);
        self.next()
    }
    fn __len(&self) -> usize {
        distance(self.start, self.end) as usize
    }
    fn __at(&self, index: usize) -> T {
        self.start + index as T
    }
    fn __for_each(self, body: impl FnMut(T)) {
        for item in self.start..self.end {
            body(item);
        }
    }
    fn __for_each_back(self, body: impl FnMut(T)) {
        for item in self.start..self.end {
            body(self.end - 1 - (item - self.start));
        }
    }
    fn __for_each_step(self, first: usize, step: usize, body: impl FnMut(T)) {
        let len = distance(self.start, self.end);
        if T::IS_SIGNED {
            count_by(capped(first), len, capped(step), |offset| body(self.start + offset as T));
        } else {
            count_by(self.start + math_min(capped(first), len) as T, self.end, capped(step), body);
        }
    }
}

// As a counted loop, which drivers unroll and whose guards can leave it. A range of every word has
// more items than a word counts, so its last gets a lap of its own.
fn for_each_through<T: Integer>(start: T, end: T, body: impl FnMut(T)) {
    if start <= end {
        let last = (end - start) as T::Unsigned as u32;
        count_by(0, 1 + (last == u32::MAX) as u32, 1, |lap| {
            let first = if lap == 0 { start } else { end };
            let count = if lap == 0 { math_min(last, u32::MAX - 1) + 1 } else { 1 };
            count_by(0, count, 1, |offset| body(first + offset as T));
        });
    }
}

impl<T> Iterator for RangeInclusive<T> {
    type Item = T;
    const __KIND: u32 = SOURCE;
    const __COUNTED: bool = T::BITS < 32;
    const __PURE: bool = T::BITS < 32;
    const __JUMPS: bool = true;
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if self.taken || item > self.end {
            return None;
        }
        if item < self.end {
            self.start = item + 1;
        } else {
            self.taken = true;
        }
        Some(item)
    }
    fn next_back(&mut self) -> Option<T> {
        let item = self.end;
        if self.taken || item < self.start {
            return None;
        }
        if item > self.start {
            self.end = item - 1;
        } else {
            self.taken = true;
        }
        Some(item)
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        if self.taken || self.start > self.end {
            return None;
        }
        if skipped > as_count(distance(self.start, self.end)) {
            (self.start, self.taken) = (self.end, true);
        } else {
            self.start += skipped as T;
        }
        self.next()
    }
    fn __len(&self) -> usize {
        distance(self.start, self.end) as usize + (!self.taken && self.start <= self.end) as usize
    }
    fn __at(&self, index: usize) -> T {
        self.start + index as T
    }
    fn __for_each(self, body: impl FnMut(T)) {
        if self.taken {
            return;
        }
        if T::BITS <= 32 {
            return for_each_through(self.start, self.end, body);
        }
        let mut item = self.start;
        while item <= self.end {
            let this = item;
            body(this);
            if this >= self.end {
                break;
            }
            item = this + 1;
        }
    }
    fn __for_each_back(self, body: impl FnMut(T)) {
        if self.taken {
            return;
        }
        let mut item = self.end;
        while item >= self.start {
            let this = item;
            body(this);
            if this <= self.start {
                break;
            }
            item = this - 1;
        }
    }
    fn __for_each_step(self, first: usize, step: usize, body: impl FnMut(T)) {
        let last = distance(self.start, self.end);
        let fits = |count: usize, room| {
            capped::<T::Unsigned>(count) as usize == count && capped::<T::Unsigned>(count) <= room
        };
        if self.taken || self.start > self.end || !fits(first, last) {
            return;
        }
        let mut offset = first as T::Unsigned;
        loop {
            let this = offset;
            body(self.start + this as T);
            if !fits(step, last - this) {
                break;
            }
            offset = this + step as T::Unsigned;
        }
    }
}

impl<T> Iterator for RangeFrom<T> {
    type Item = T;
    const __KIND: u32 = SOURCE | ENDLESS;
    const __JUMPS: bool = true;
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        self.start = Add::add(item, 1 as T);
        Some(item)
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        if skipped > as_count(distance(self.start, T::MAX)) {
            overflow!("attempt to add with overflow: {} + {}", self.start, skipped);
        }
        self.start += skipped as T;
        self.next()
    }
}

//! The iterator adapters that keep a chain `__COUNTED`. Each runs the user's closures in std's order.

struct Map<I, F>(I, F);
impl<I, A, B, F: FnMut(A) -> B> Iterator for Map<I, F> {
    type Item = B;
    const __KIND: u32 = I::__KIND;
    const __COUNTED: bool = I::__COUNTED;
    fn next(&mut self) -> Option<B> {
        self.0.next().map(|item| (self.1)(item))
    }
    fn next_back(&mut self) -> Option<B> {
        self.0.next_back().map(|item| (self.1)(item))
    }
    fn __len(&self) -> usize {
        self.0.__len()
    }
    fn __at(&self, index: usize) -> B {
        (self.1)(self.0.__at(index))
    }
    fn __for_each(self, body: impl FnMut(B)) {
        self.0.__for_each(|item| body((self.1)(item)));
    }
    fn __for_each_back(self, body: impl FnMut(B)) {
        self.0.__for_each_back(|item| body((self.1)(item)));
    }
    fn __fold(self, body: impl FnMut(B)) {
        self.0.__fold(|item| body((self.1)(item)));
    }
}

trait Reference {
    type Target;
}
impl<T> Reference for &T {
    type Target = T;
}

// The flag says whether to call `clone`.
struct Cloned<I>(I, bool);
impl<I> Iterator for Cloned<I> {
    type Item = <I::Item as Reference>::Target;
    const __KIND: u32 = I::__KIND;
    const __COUNTED: bool = I::__COUNTED;
    const __PURE: bool = I::__PURE && !has_own_clone::<Self::Item>();
    const __JUMPS: bool = I::__JUMPS && !has_own_clone::<Self::Item>();
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|item| duplicate(item, self.1))
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        // Only std's `copied` passes the call on.
        if Self::__JUMPS || !is::<I>(FUSED | RESTS | REGULAR) && !self.1 {
            self.0.nth(skipped).map(|item| duplicate(item, self.1))
        } else {
            nth_by_steps(self, skipped)
        }
    }
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|item| duplicate(item, self.1))
    }
    fn __len(&self) -> usize {
        self.0.__len()
    }
    fn __at(&self, index: usize) -> Self::Item {
        duplicate(self.0.__at(index), self.1)
    }
    fn __for_each(self, body: impl FnMut(Self::Item)) {
        self.0.__for_each(|item| body(duplicate(item, self.1)));
    }
    fn __for_each_back(self, body: impl FnMut(Self::Item)) {
        self.0.__for_each_back(|item| body(duplicate(item, self.1)));
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
}
fn duplicate<T>(item: &T, by_clone: bool) -> T {
    if by_clone { Clone::clone(item) } else { *item }
}

// With the number of the next item.
struct Enumerate<I>(I, usize);
impl<I> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    const __KIND: u32 = I::__KIND;
    const __COUNTED: bool = I::__COUNTED;
    const __PURE: bool = I::__PURE;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<Self::Item> {
        let item = self.0.next()?;
        self.1 += 1;
        Some((self.1 - 1, item))
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let item = self.0.nth(skipped)?;
        self.1 += skipped + 1;
        Some((self.1 - 1, item))
    }
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.0.next_back()?;
        Some((self.1 + self.0.__len(), item))
    }
    fn __len(&self) -> usize {
        self.0.__len()
    }
    fn __at(&self, index: usize) -> Self::Item {
        (self.1 + index, self.0.__at(index))
    }
    fn __for_each(self, body: impl FnMut(Self::Item)) {
        if I::__COUNTED {
            for index in 0..self.__len() {
                body(self.__at(index));
            }
        } else {
            let mut index = self.1;
            for item in self.0 {
                body((index, item));
                index += 1;
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(Self::Item)) {
        let len = self.__len();
        if I::__COUNTED && is::<I>(NO_SURPLUS) {
            for index in 0..len {
                body(self.__at(len - 1 - index));
            }
        } else {
            for (back, item) in Rev(self.0).enumerate() {
                body((self.1 + len - 1 - back, item));
            }
        }
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
}

// Drops items from the end until `len` are left.
fn trim<I: Iterator>(items: &mut I, len: usize) {
    for _ in len..I::__len(items) {
        I::next_back(items);
    }
}

// Takes the last of the first `len` items from the end, dropping those after it.
fn last_of<I: Iterator>(items: &mut I, len: usize) -> Option<I::Item> {
    refuse_overrun::<I>(items, true);
    trim(items, len);
    I::next_back(items)
}

struct Rev<I>(I);
impl<I> Iterator for Rev<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & !INDEXED;
    const __COUNTED: bool = I::__COUNTED && I::__KIND & NO_SURPLUS != 0;
    const __PURE: bool = I::__PURE;
    fn next(&mut self) -> Option<I::Item> {
        self.0.next_back()
    }
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next()
    }
    fn __len(&self) -> usize {
        self.0.__len()
    }
    fn __at(&self, index: usize) -> I::Item {
        self.0.__at(self.0.__len() - 1 - index)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        self.0.__for_each_back(body);
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        self.0.__for_each(body);
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(!backwards)
    }
}

struct Skip<I>(I, usize);
impl<I> Iterator for Skip<I> {
    type Item = I::Item;
    const __KIND: u32 = if I::__PURE { I::__KIND } else { I::__KIND & !ENDS_QUIETLY };
    const __COUNTED: bool = I::__PURE;
    const __PURE: bool = I::__PURE;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        if !is::<I>(FUSED | RESTS | REGULAR) && is_searching() {
            if self.1 > 0 {
                self.0.nth(replace(&mut self.1, 0) - 1)?;
            }
            return self.0.next();
        }
        self.0.nth(replace(&mut self.1, 0))
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        if !is::<I>(FUSED | RESTS | REGULAR) {
            return self.0.nth(skipped.saturating_add(replace(&mut self.1, 0)));
        }
        if self.1 > 0 {
            self.0.nth(replace(&mut self.1, 0) - 1)?;
        }
        self.0.nth(skipped)
    }
    fn next_back(&mut self) -> Option<I::Item> {
        if self.0.__len() > self.1 { self.0.next_back() } else { None }
    }
    fn __len(&self) -> usize {
        self.0.__len().saturating_sub(self.1)
    }
    fn __at(&self, index: usize) -> I::Item {
        self.0.__at(self.1 + index)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        if I::__PURE {
            for index in self.1..self.0.__len() {
                body(self.0.__at(index));
            }
        } else if I::__JUMPS {
            let mut items = self.0;
            if self.1 == 0 || items.nth(self.1 - 1).is_some() {
                items.__for_each(body);
            }
        } else if shows_each_call(&self.0) {
            let mut items = self;
            while let Some(item) = items.next() {
                body(item);
            }
        } else {
            refuse_overrun(&self.0, false);
            let mut wait = self.1;
            for item in self.0 {
                if wait > 0 {
                    wait -= 1;
                } else {
                    body(item);
                }
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        if I::__COUNTED && is::<I>(NO_SURPLUS) {
            let len = self.0.__len();
            for index in 0..self.__len() {
                body(self.0.__at(len - 1 - index));
            }
        } else {
            Take(Rev(self.0), self.__len()).__for_each(body);
        }
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
}

struct Take<I>(I, usize);
impl<I> Iterator for Take<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & !(INDEXED | ENDLESS | if I::__PURE { 0 } else { NO_SURPLUS });
    const __COUNTED: bool = I::__COUNTED;
    const __PURE: bool = I::__PURE;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        if self.1 == 0 {
            return None;
        }
        self.1 -= 1;
        let item = self.0.next();
        // std's `next` counts a `None`, and its `try_fold` does not.
        if !is::<I>(FUSED) && is_searching() && item.is_none() {
            self.1 += 1;
        }
        item
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        if self.1 == 0 {
            return None;
        }
        let passed = math_min(skipped, self.1 - 1);
        self.1 -= passed + 1;
        self.0.nth(passed).filter(|_| passed == skipped)
    }
    fn next_back(&mut self) -> Option<I::Item> {
        if self.1 == 0 {
            return None;
        }
        self.1 -= 1;
        last_of(&mut self.0, self.1 + 1)
    }
    fn __len(&self) -> usize {
        math_min(self.0.__len(), self.1)
    }
    fn __at(&self, index: usize) -> I::Item {
        self.0.__at(index)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        if folds_by_index::<I>() && is_folding() && runs_effects(self.0) {
            refuse!(
                "the items that `skip` drops here have side effects, and a kernel cannot tell whether std would make them for this `take`; use `for`, or move the side effects after the `skip`"
            );
        }
        self.__each_taken(body);
    }
    fn __fold(self, body: impl FnMut(I::Item)) {
        set_searching(true);
        if !folds_by_index::<I>() || self.__len() > 0 {
            folding(|| self.__each_taken(body));
        }
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        // The items past the end are made and dropped, unless none is wanted.
        if self.1 > 0 {
            let surplus = self.0.__len().saturating_sub(self.1);
            Skip(Rev(self.0), surplus).__for_each(body);
        }
    }
    fn __overruns(&self, backwards: bool) -> bool {
        backwards && runs_effects(self.0) && self.1 == 0 || self.0.__overruns(backwards)
    }
}
impl<I: Iterator> Take<I> {
    fn __each_taken(self, body: impl FnMut(I::Item)) {
        if I::__COUNTED {
            for index in 0..self.__len() {
                body(self.0.__at(index));
            }
        } else if self.1 > 0 {
            let mut left = self.1;
            for item in self.0 {
                body(item);
                left -= 1;
                if left == 0 {
                    return;
                }
            }
        }
    }
}

// Whether it could show that std's `fold` of a `take` goes by length, and so never asks an empty
// `skip` for an item.
fn folds_by_index<I>() -> bool {
    is::<I>(INDEXED) && !is::<I>(ENDS_QUIETLY)
}

// With the step, how many items the next call passes over, and whether that call is the first.
struct StepBy<I>(I, usize, usize, bool);
impl<I> Iterator for StepBy<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & !(INDEXED | if I::__PURE { 0 } else { ENDS_QUIETLY }) & if I::__KIND & FUSED == 0 { !REGULAR } else { !0 };
    const __COUNTED: bool = I::__PURE;
    const __PURE: bool = I::__PURE;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        self.3 = false;
        self.0.nth(replace(&mut self.2, self.1 - 1))
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        if !is::<Self>(RESTS | REGULAR) {
            // std takes the very first item by itself, and goes on even if there is none.
            let is_first = self.3;
            if is_first {
                let first = self.next();
                if skipped == 0 {
                    return first;
                }
            }
            let steps = skipped.saturating_add(!is_first as usize);
            return self.0.nth(steps.saturating_mul(self.1) - 1);
        }
        if !I::__JUMPS {
            return nth_by_steps(self, skipped);
        }
        let first = replace(&mut self.2, self.1 - 1);
        match skipped.checked_mul(self.1).and_then(|passed| passed.checked_add(first)) {
            Some(passed) => self.0.nth(passed),
            None => self.0.nth(usize::MAX).and(self.0.next()),
        }
    }
    fn next_back(&mut self) -> Option<I::Item> {
        let last = self.__len().checked_sub(1)?;
        last_of(&mut self.0, self.2 + last * self.1 + 1)
    }
    fn __len(&self) -> usize {
        self.0.__len().saturating_sub(self.2).div_ceil(self.1)
    }
    fn __at(&self, index: usize) -> I::Item {
        self.0.__at(self.2 + index * self.1)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        self.0.__for_each_step(self.2, self.1, body);
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        let len = self.__len();
        if I::__PURE {
            for index in 0..len {
                body(self.__at(len - 1 - index));
            }
        } else {
            let surplus = (self.0.__len() - self.2 - 1) % self.1;
            Take(StepBy(Rev(self.0), self.1, surplus, false), len).__for_each(body);
        }
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
}

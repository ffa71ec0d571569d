//! The iterator adapters whose length is not known beforehand.

// With whether each part is still going. One may give more after a `None`, so it is not asked again.
struct Chain<A, B>(A, B, bool, bool);
impl<A, B> Iterator for Chain<A, B> {
    type Item = A::Item;
    const __KIND: u32 = A::__KIND & B::__KIND & !INDEXED;
    fn next(&mut self) -> Option<A::Item> {
        if self.2 {
            if let Some(item) = self.0.next() {
                return Some(item);
            }
            self.2 = false;
        }
        if self.3 { self.1.next() } else { None }
    }
    fn nth(&mut self, skipped: usize) -> Option<A::Item> {
        if is::<Self>(FUSED | RESTS | REGULAR) {
            return nth_by_steps(self, skipped);
        }
        // std steps through the first part, and jumps in the second.
        refuse_irregular(is::<A>(REGULAR));
        refuse_overrun::<A>(&self.0, false);
        let mut left = skipped;
        while self.2 {
            let item = self.0.next();
            if item.is_none() {
                self.2 = false;
            } else if left == 0 {
                return item;
            } else {
                left -= 1;
            }
        }
        if self.3 { self.1.nth(left) } else { None }
    }
    fn next_back(&mut self) -> Option<A::Item> {
        if self.3 {
            if let Some(item) = self.1.next_back() {
                return Some(item);
            }
            self.3 = false;
        }
        if self.2 { self.0.next_back() } else { None }
    }
    // A loop for each part is fastest, but each holds a copy of the body.
    fn __for_each(self, body: impl FnMut(A::Item)) {
        if may_copy_body::<A::Item>() || !is::<Self>(STEPS) {
            copying_body(|| {
                if self.2 {
                    self.0.__for_each(|item| body(item));
                }
                if self.3 {
                    self.1.__for_each(|item| body(item));
                }
            });
        } else {
            let mut items = self;
            while let Some(item) = items.next() {
                body(item);
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(A::Item)) {
        Chain(Rev(self.1), Rev(self.0), self.3, self.2).__for_each(body);
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards) || self.1.__overruns(backwards)
    }
}

struct Filter<I, F>(I, F);
impl<I, F> Iterator for Filter<I, F> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & KEPT;
    fn next(&mut self) -> Option<I::Item> {
        set_searching(true);
        while let Some(item) = self.0.next() {
            if (self.1)(&item) {
                return Some(item);
            }
        }
        None
    }
    fn next_back(&mut self) -> Option<I::Item> {
        Rev(&mut self.0).find(|item| (self.1)(item))
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        set_searching(true);
        self.0.__for_each(|item| {
            if (self.1)(&item) {
                body(item)
            }
        });
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        self.0.__for_each_back(|item| {
            if (self.1)(&item) {
                body(item)
            }
        });
    }
}

struct Inspect<I, F>(I, F);
impl<I, F> Iterator for Inspect<I, F> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & KEPT;
    fn next(&mut self) -> Option<I::Item> {
        self.0.next().inspect(|item| (self.1)(item))
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        for item in self.0 {
            (self.1)(&item);
            body(item);
        }
    }
}

struct FilterMap<I, B>(I);
impl<I, B> Iterator for FilterMap<I, B> {
    type Item = B;
    const __KIND: u32 = I::__KIND & KEPT;
    fn next(&mut self) -> Option<B> {
        set_searching(true);
        while let Some(item) = self.0.next() {
            if item.is_some() {
                return item;
            }
        }
        None
    }
    fn next_back(&mut self) -> Option<B> {
        Rev(&mut self.0).find_map(|item| item)
    }
    fn __for_each(self, body: impl FnMut(B)) {
        set_searching(true);
        self.0.__for_each(|item| {
            if let Some(item) = item {
                body(item)
            }
        });
    }
    fn __for_each_back(self, body: impl FnMut(B)) {
        self.0.__for_each_back(|item| {
            if let Some(item) = item {
                body(item)
            }
        });
    }
}

struct Flatten<I>(I);
impl<I> Iterator for Flatten<I> {
    type Item = <I::Item as IntoIterator>::Item;
    const __KIND: u32 = I::__KIND & TRUSTED | FUSED | RESTS | I::__KIND & <<I::Item as IntoIterator>::IntoIter as Iterator>::__KIND & REGULAR;
    fn next(&mut self) -> Option<Self::Item> {
        refuse!("a kernel cannot step a flattened iterator; use `for`, or put it first in `zip`")
    }
    fn __for_each(self, body: impl FnMut(Self::Item)) {
        let is_searching = is_searching();
        for inner in self.0 {
            set_searching(is_searching);
            for item in inner.into_iter().__flattened() {
                body(item);
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(Self::Item)) {
        self.0.__for_each_back(|inner| inner.into_iter().__for_each_back(|item| body(item)));
    }
}

// With whether it is still taking.
struct TakeWhile<I, F>(I, F, bool);
impl<I, F> Iterator for TakeWhile<I, F> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & KEPT;
    fn next(&mut self) -> Option<I::Item> {
        if !self.2 {
            return None;
        }
        let item = self.0.next()?;
        self.2 = (self.1)(&item);
        self.2.then_some(item)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        if !self.2 {
            return;
        }
        for item in self.0 {
            if !(self.1)(&item) {
                return;
            }
            body(item);
        }
    }
}

// With whether it is still skipping.
struct SkipWhile<I, F>(I, F, bool);
impl<I, F> Iterator for SkipWhile<I, F> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & KEPT;
    fn next(&mut self) -> Option<I::Item> {
        set_searching(true);
        while let Some(item) = self.0.next() {
            self.2 = self.2 && (self.1)(&item);
            if !self.2 {
                return Some(item);
            }
        }
        None
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        set_searching(true);
        let mut skipping = self.2;
        for item in self.0 {
            skipping = skipping && (self.1)(&item);
            if !skipping {
                body(item);
            }
        }
    }
}

struct WhileSome<I, B>(I);
impl<I, B> Iterator for WhileSome<I, B> {
    type Item = B;
    const __KIND: u32 = I::__KIND & KEPT & !FUSED;
    fn next(&mut self) -> Option<B> {
        self.0.next().flatten()
    }
    fn __for_each(self, body: impl FnMut(B)) {
        for item in self.0 {
            let Some(item) = item else { return };
            body(item);
        }
    }
}

struct Scan<I, S, F, B>(I, S, F);
impl<I, S, B, F> Iterator for Scan<I, S, F, B> {
    type Item = B;
    const __KIND: u32 = I::__KIND & KEPT & !FUSED;
    fn next(&mut self) -> Option<B> {
        let item = self.0.next()?;
        (self.2)(&mut self.1, item)
    }
    fn __for_each(self, body: impl FnMut(B)) {
        let mut state = self.1;
        for item in self.0 {
            let Some(item) = (self.2)(&mut state, item) else { return };
            body(item);
        }
    }
}

// A fresh copy, and the one in use.
struct Cycle<I>(I, I);
impl<I> Iterator for Cycle<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & KEPT & if I::__KIND & FUSED == 0 { !REGULAR } else { !0 };
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        refuse_irregular(is::<I>(REGULAR));
        nth_by_steps(self, skipped)
    }
    fn next(&mut self) -> Option<I::Item> {
        self.1.next().or_else(|| {
            self.1 = self.0;
            self.1.next()
        })
    }
}

struct Peekable<I: Iterator>(I, Option<Option<I::Item>>);
impl<I> Iterator for Peekable<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & !INDEXED;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        self.1.take().unwrap_or_else(|| self.0.next())
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        let peeked = self.1.take();
        match peeked {
            Some(item) if item.is_none() || skipped == 0 => item,
            _ => self.0.nth(skipped - peeked.is_some() as usize),
        }
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
}
impl<I: Iterator> Peekable<I> {
    fn peek(&mut self) -> Option<&I::Item> {
        self.1.get_or_insert_with(|| self.0.next()).as_ref()
    }
    fn next_if(&mut self, wanted: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if self.peek().is_some_and(wanted) { self.next() } else { None }
    }
}

//! The adapter that gives nothing more once its iterator has ended.

// With whether it is still going.
struct Fuse<I>(I, bool);

impl<I> Iterator for Fuse<I> {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND | FUSED;
    const __COUNTED: bool = I::__COUNTED;
    const __PURE: bool = I::__PURE;
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        unless_ended(self, |items| I::next(items))
    }
    fn next_back(&mut self) -> Option<I::Item> {
        unless_ended(self, |items| I::next_back(items))
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        unless_ended(self, |items| I::nth(items, skipped))
    }
    fn __overruns(&self, backwards: bool) -> bool {
        self.0.__overruns(backwards)
    }
    fn __len(&self) -> usize {
        if I::__COUNTED || self.1 { self.0.__len() } else { 0 }
    }
    fn __at(&self, index: usize) -> I::Item {
        self.0.__at(index)
    }
    fn __for_each(self, body: impl FnMut(I::Item)) {
        if self.1 {
            self.0.__for_each(body);
        }
    }
    fn __fold(self, body: impl FnMut(I::Item)) {
        if self.1 {
            self.0.__fold(body);
        }
    }
    fn __for_each_back(self, body: impl FnMut(I::Item)) {
        if self.1 {
            self.0.__for_each_back(body);
        }
    }
}

fn unless_ended<I, T>(fuse: &mut Fuse<I>, step: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    // One that is counted never starts again.
    if <I as Iterator>::__COUNTED {
        return step(&mut fuse.0);
    }
    // std's passes every call on to an iterator that claims to be fused, as a `zip` or a `cycle` does.
    refuse_irregular(is::<I>(REGULAR));
    if is::<I>(FUSED) && !is::<I>(RESTS) && runs_effects(fuse.0) {
        refuse!(
            "std would run the side effects before this `zip` even once the `fuse` has ended; use `for`, or move them after the `zip`"
        );
    }
    let item = if fuse.1 { step(&mut fuse.0) } else { None };
    fuse.1 = item.is_some();
    item
}

//! The `Iterator` trait. Iteration pushes: an iterator is handed the loop's body in `__for_each`.
//!
//! An iterator that knows its length and can reach any item is `__COUNTED`, and a whole chain of
//! those becomes one counted loop. `next` serves the rest, and calls by name.
//!
//! The adapters' `impl`s have no bounds: the methods that make them have checked those, and proving
//! them again at each level of a long chain would take exponential time.

// The bits of `Iterator::__KIND`.

// `next` works.
const STEPS: u32 = 1;
// std may trust its length, and then lets `zip` stop without asking for an item too many.
const TRUSTED: u32 = 2;
// std's `zip` always goes by its length and an index.
const INDEXED: u32 = 4;
const ENDLESS: u32 = 8;
// Asking for an item that is not there runs none of the user's code.
const ENDS_QUIETLY: u32 = 16;
// Going backwards starts at its last item, with no surplus for the user's code to make first.
const NO_SURPLUS: u32 = 32;
// Once it has given `None`, it gives nothing else.
const FUSED: u32 = 64;
// Asking on after its end moves no other iterator, as a `zip` moves its first.
const RESTS: u32 = 128;
// It gives the same items however it is advanced. A `step_by` of what is not `FUSED` does not, as
// std's `nth` passes over a `None` that comes first.
const REGULAR: u32 = 256;
// What an adapter keeps even if it drops items.
const KEPT: u32 = STEPS | FUSED | RESTS | REGULAR;
// What holds of the built-in sources, such as ranges.
const SOURCE: u32 = KEPT | TRUSTED | ENDS_QUIETLY | NO_SURPLUS;

fn is<I>(bits: u32) -> bool {
    <I as Iterator>::__KIND & bits == bits
}

pub trait IntoIterator {
    type Item;
    type IntoIter;
    fn into_iter(self) -> Self::IntoIter;
}
impl<I: Iterator> IntoIterator for I {
    type Item = <I as Iterator>::Item;
    type IntoIter = I;
    fn into_iter(self) -> I {
        self
    }
}

pub trait Iterator {
    type Item;
    // Whether `__len` and `__at` work.
    const __COUNTED: bool = false;
    // Whether `__at` also runs none of the user's code, so that items may be passed over or reread.
    const __PURE: bool = false;
    // Whether `nth` takes constant time, and runs none of the user's code for what it passes over.
    const __JUMPS: bool = false;
    const __KIND: u32 = KEPT & !FUSED;

    fn next(&mut self) -> Option<Self::Item>;
    fn next_back(&mut self) -> Option<Self::Item> {
        refuse!("a kernel cannot step this iterator from its end; loop over indices")
    }
    fn __len(&self) -> usize {
        refuse!("a kernel cannot tell the length of this iterator; loop over indices")
    }
    fn __at(&self, index: usize) -> Self::Item {
        refuse!("a kernel cannot jump to an item of this iterator; loop over indices")
    }
    fn __for_each(self, body: impl FnMut(Self::Item)) {
        if Self::__COUNTED {
            for index in 0..self.__len() {
                body(self.__at(index));
            }
        } else {
            let mut items = self;
            while let Some(item) = items.next() {
                body(item);
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(Self::Item)) {
        if Self::__COUNTED {
            let len = self.__len();
            for index in 0..len {
                body(self.__at(len - 1 - index));
            }
        } else {
            let mut items = self;
            while let Some(item) = items.next_back() {
                body(item);
            }
        }
    }
    fn __for_each_step(self, first: usize, step: usize, body: impl FnMut(Self::Item)) {
        if Self::__PURE {
            count_by(first, self.__len(), step, |index| body(self.__at(index)));
        } else if Self::__JUMPS || shows_each_call(&self) {
            let (mut items, mut skipped) = (self, first);
            while let Some(item) = items.nth(replace(&mut skipped, step - 1)) {
                body(item);
            }
        } else {
            refuse_overrun(&self, false);
            let mut wait = first;
            for item in self {
                if wait == 0 {
                    wait = step;
                    body(item);
                }
                wait -= 1;
            }
        }
    }
    // `__for_each`, where std is sure to call this iterator's `fold`.
    fn __fold(self, body: impl FnMut(Self::Item)) {
        set_searching(true);
        folding(|| self.__for_each(body));
    }
    // Whether std's `nth`, or `nth_back`, would run the user's code where stepping would not.
    fn __overruns(&self, backwards: bool) -> bool {
        false
    }
    // Lets the front end see what is flattened, whose overrides std may call.
    fn __flattened(self) -> Self {
        self
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F> {
        Map(self, f)
    }
    fn filter<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> Filter<Self, F> {
        Filter(self, keep)
    }
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Map<Self, F>, B> {
        FilterMap(Map(self, f))
    }
    fn flat_map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Flatten<Map<Self, F>> {
        Flatten(Map(self, f))
    }
    fn flatten(self) -> Flatten<Self> {
        Flatten(self)
    }
    fn map_while<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> WhileSome<Map<Self, F>, B> {
        WhileSome(Map(self, f))
    }
    fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(
        self,
        state: S,
        f: F,
    ) -> Scan<Self, S, F, B> {
        Scan(self, state, f)
    }
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F> {
        Inspect(self, f)
    }
    fn take_while<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> TakeWhile<Self, F> {
        TakeWhile(self, keep, true)
    }
    fn skip_while<F: FnMut(&Self::Item) -> bool>(self, skip: F) -> SkipWhile<Self, F> {
        SkipWhile(self, skip, true)
    }
    fn copied(self) -> Cloned<Self> {
        Cloned(self, false)
    }
    fn cloned(self) -> Cloned<Self> {
        Cloned(self, true)
    }
    fn enumerate(self) -> Enumerate<Self> {
        Enumerate(self, 0)
    }
    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter> {
        zip(self, other)
    }
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, U::IntoIter> {
        Chain(self, other.into_iter(), true, true)
    }
    fn rev(self) -> Rev<Self> {
        Rev(self)
    }
    fn skip(self, count: usize) -> Skip<Self> {
        Skip(self, count)
    }
    fn take(self, count: usize) -> Take<Self> {
        Take(self, count)
    }
    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0);
        StepBy(self, math_max(step, 1), 0, true)
    }
    fn cycle(self) -> Cycle<Self> {
        if has_own_clone::<Self>() || captures_own_clone(self) {
            refuse!(
                "a kernel restarts a `cycle` by copying it, and this one holds a type with a `Clone` of its own; derive `Clone`, or loop over indices"
            );
        }
        // After a pass with no items, std's `next` gives up, and its `fold` tries again.
        if !is::<Self>(TRUSTED) && runs_effects(self) {
            refuse!(
                "side effects before this `cycle` may change how many items each pass has; move them after it, or loop over indices"
            );
        }
        Cycle(self, self)
    }
    fn peekable(self) -> Peekable<Self> {
        Peekable(self, None)
    }
    fn fuse(self) -> Fuse<Self> {
        Fuse(self, true)
    }
    fn by_ref(&mut self) -> &mut Self {
        self
    }

    fn for_each(self, body: impl FnMut(Self::Item)) {
        self.__fold(body);
    }
    fn fold<B>(self, start: B, f: impl FnMut(B, Self::Item) -> B) -> B {
        let mut total = start;
        self.__fold(|item| total = f(total, item));
        total
    }
    fn rfold<B>(self, start: B, f: impl FnMut(B, Self::Item) -> B) -> B {
        Rev(self).fold(start, f)
    }
    fn reduce(self, f: impl FnMut(Self::Item, Self::Item) -> Self::Item) -> Option<Self::Item> {
        // std folds only what follows the first item.
        if !is::<Self>(REGULAR) {
            refuse_irregular(is::<Self>(STEPS));
            let mut items = self;
            let mut total = Self::next(&mut items)?;
            items.__fold(|item| total = f(total, item));
            return Some(total);
        }
        set_searching(true);
        let mut total: Option<Self::Item> = None;
        folding(|| {
            self.__for_each(|item| {
                total = match total {
                    Some(total) => Some(f(total, item)),
                    None => Some(item),
                }
            })
        });
        total
    }
    fn sum<S: Sum<Self::Item>>(self) -> S {
        <S as Sum<Self::Item>>::sum(self)
    }
    fn product<P: Product<Self::Item>>(self) -> P {
        <P as Product<Self::Item>>::product(self)
    }
    fn count(self) -> usize {
        if Self::__PURE { self.__len() } else { self.fold(0, |count: usize, _| count + 1) }
    }
    fn len(&self) -> usize {
        self.__len()
    }
    fn last(self) -> Option<Self::Item> {
        if Self::__PURE {
            let len = self.__len();
            (len > 0).then(|| self.__at(len - 1))
        } else {
            self.fold(None, |_, item| Some(item))
        }
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        nth_by_steps(self, skipped)
    }
    fn min(self) -> Option<Self::Item> {
        self.min_by(|old, new| Ord::cmp(old, new))
    }
    fn max(self) -> Option<Self::Item> {
        self.max_by(|old, new| Ord::cmp(old, new))
    }
    fn min_by(
        self,
        compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering,
    ) -> Option<Self::Item> {
        best(self, |old, new| compare(old, new).is_gt())
    }
    fn max_by(
        self,
        compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering,
    ) -> Option<Self::Item> {
        best(self, |old, new| compare(old, new).is_le())
    }
    fn min_by_key<K>(self, key: impl FnMut(&Self::Item) -> K) -> Option<Self::Item> {
        best_by_key(self, key, false)
    }
    fn max_by_key<K>(self, key: impl FnMut(&Self::Item) -> K) -> Option<Self::Item> {
        best_by_key(self, key, true)
    }
    #[consumes]
    fn any(self, test: impl FnMut(Self::Item) -> bool) -> bool {
        set_searching(true);
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }
    #[consumes]
    fn all(self, test: impl FnMut(Self::Item) -> bool) -> bool {
        set_searching(true);
        for item in self {
            if !test(item) {
                return false;
            }
        }
        true
    }
    #[consumes]
    fn find(self, test: impl FnMut(&Self::Item) -> bool) -> Option<Self::Item> {
        set_searching(true);
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }
    #[consumes]
    fn rfind(self, test: impl FnMut(&Self::Item) -> bool) -> Option<Self::Item> {
        Rev(self).find(test)
    }
    #[consumes]
    fn find_map<B>(self, f: impl FnMut(Self::Item) -> Option<B>) -> Option<B> {
        set_searching(true);
        for item in self {
            if let Some(found) = f(item) {
                return Some(found);
            }
        }
        None
    }
    #[consumes]
    fn position(self, test: impl FnMut(Self::Item) -> bool) -> Option<usize> {
        set_searching(true);
        for (index, item) in Enumerate(self, 0) {
            if test(item) {
                return Some(index);
            }
        }
        None
    }
    #[consumes]
    fn rposition(self, test: impl FnMut(Self::Item) -> bool) -> Option<usize> {
        for (index, item) in Rev(Enumerate(self, 0)) {
            if test(item) {
                return Some(index);
            }
        }
        None
    }
    #[consumes]
    fn try_fold<B, R: Try<Output = B>>(self, start: B, f: impl FnMut(B, Self::Item) -> R) -> R {
        set_searching(true);
        let mut total = start;
        for item in self {
            let step = f(total, item);
            match Try::branch(step) {
                Ok(next) => total = next,
                Err(_) => return step,
            }
        }
        Try::from_output(total)
    }
    #[consumes]
    fn try_for_each<R: Try<Output = ()>>(self, f: impl FnMut(Self::Item) -> R) -> R {
        self.try_fold((), |_, item| f(item))
    }
    fn collect<B: FromIterator<Self::Item>>(self) -> B {
        <B as FromIterator<Self::Item>>::from_iter(self)
    }
}

// Jumping from the end of a `take(0)`, std makes every item beneath it.
fn refuse_overrun<I: Iterator>(items: &I, backwards: bool) {
    if I::__overruns(items, backwards) {
        refuse!(
            "this passes over items from the end of a `take` that may be empty, and std would then run side effects that a kernel would not; move them after the `take`, or loop over indices"
        );
    }
}

fn refuse_irregular(can_follow_std: bool) {
    if !can_follow_std {
        refuse!(
            "a kernel cannot follow std here, as an iterator before a `step_by` or a `cycle` may go on after a `None`; put `.fuse()` straight after that iterator"
        );
    }
}

// Whether a jump over its items must make the very calls that std's does.
fn shows_each_call<I: Iterator>(items: &I) -> bool {
    if !is::<I>(REGULAR) {
        refuse_irregular(is::<I>(STEPS));
        return true;
    }
    is::<I>(STEPS) && !is::<I>(RESTS) && runs_effects(*items)
}

fn nth_by_steps<I: Iterator>(items: &mut I, skipped: usize) -> Option<I::Item> {
    refuse_overrun::<I>(items, false);
    set_searching(true);
    for _ in 0..skipped {
        if I::next(items).is_none() {
            return None;
        }
    }
    set_searching(false);
    I::next(items)
}

// The item that no later one `beats`.
fn best<I: Iterator>(items: I, beats: impl FnMut(&I::Item, &I::Item) -> bool) -> Option<I::Item> {
    if I::__PURE {
        // Only an index changes, as the items may be references.
        let (len, mut at) = (items.__len(), 0);
        for index in 1..len {
            if beats(&items.__at(at), &items.__at(index)) {
                at = index;
            }
        }
        (len > 0).then(|| items.__at(at))
    } else {
        items.reduce(|old, new| if beats(&old, &new) { new } else { old })
    }
}

fn best_by_key<I: Iterator, K>(
    items: I,
    key: impl FnMut(&I::Item) -> K,
    greatest: bool,
) -> Option<I::Item> {
    let keyed = items.map(|item| (key(&item), item));
    best(keyed, |old, new| Ord::cmp(&old.0, &new.0).is_le() == greatest).map(|found| found.1)
}

impl<I: Iterator> Iterator for &mut I {
    type Item = I::Item;
    const __KIND: u32 = I::__KIND & (KEPT | TRUSTED | ENDLESS | ENDS_QUIETLY) & if I::__KIND & FUSED == 0 { !RESTS } else { !0 };
    const __JUMPS: bool = I::__JUMPS;
    fn next(&mut self) -> Option<I::Item> {
        I::next(*self)
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        I::nth(*self, skipped)
    }
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(*self)
    }
    fn __len(&self) -> usize {
        I::__len(*self)
    }
    fn __overruns(&self, backwards: bool) -> bool {
        I::__overruns(*self, backwards)
    }
}

//! `zip`, which runs the user's closures as std's does, or is refused where that would show.
//!
//! When the second iterator ends first, std has made one more item of the first, with two exceptions.
//! It never does if both are `INDEXED`. And if both are `TRUSTED`, it does not when a `fold` reaches
//! the `zip`, which depends on every adapter between the two.

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> {
    Zip(a.into_iter(), b.into_iter())
}

fn refuse_uncertain_effects<A, B>(a: A, b: B, backwards: bool) {
    let is_uncertain = if is::<Zip<A, B>>(INDEXED) {
        // Going backwards, std makes what a `skip` drops when it comes to the first pair.
        backwards && !Zip::<A, B>::__COUNTED && (runs_effects(a) || runs_effects(b))
    } else {
        is::<Zip<A, B>>(TRUSTED)
            && is_folding()
            && (!is::<B>(ENDLESS) && runs_effects(a) || !is::<B>(ENDS_QUIETLY) && runs_effects(b))
    };
    if is_uncertain {
        refuse!(
            "making an item for this `zip` has side effects, and a kernel cannot tell whether std would make one that the `zip` drops; move the side effects after the `zip`, or loop over indices"
        );
    }
}

// Whether it would show that an item was made.
fn runs_effects<I>(items: I) -> bool {
    !I::__PURE
        && has_effects(|stops: bool| {
            for _ in items {
                if stops {
                    return;
                }
            }
        })
}

struct Zip<A, B>(A, B);
impl<A, B> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const __COUNTED: bool =
        A::__COUNTED && B::__COUNTED && (A::__PURE || Self::__KIND & INDEXED != 0);
    const __PURE: bool = A::__PURE && B::__PURE;
    const __KIND: u32 = A::__KIND & B::__KIND & if Self::__PURE { !0 } else { !NO_SURPLUS } & if A::__PURE || A::__KIND & B::__KIND & INDEXED != 0 { !0 } else { !RESTS };
    fn next(&mut self) -> Option<Self::Item> {
        set_searching(false);
        refuse_uncertain_effects(self.0, self.1, false);
        if is::<Self>(INDEXED) && !(A::__PURE && is::<B>(ENDS_QUIETLY)) && self.__len() == 0 {
            return None;
        }
        Some((self.0.next()?, self.1.next()?))
    }
    fn next_back(&mut self) -> Option<Self::Item> {
        refuse_uncertain_effects(self.0, self.1, true);
        let len = self.__len();
        if is::<Self>(INDEXED) && len == 0 {
            return None;
        }
        trim(&mut self.0, len);
        trim(&mut self.1, len);
        self.0.next_back().zip(self.1.next_back())
    }
    fn __len(&self) -> usize {
        math_min(self.0.__len(), self.1.__len())
    }
    fn __at(&self, index: usize) -> Self::Item {
        (self.0.__at(index), self.1.__at(index))
    }
    fn __for_each(self, body: impl FnMut(Self::Item)) {
        set_searching(false);
        refuse_uncertain_effects(self.0, self.1, false);
        if Self::__COUNTED || A::__COUNTED && B::__COUNTED && !runs_effects(self.0) {
            for index in 0..self.__len() {
                body(self.__at(index));
            }
        } else if is::<Self>(INDEXED) && (runs_effects(self.0) || runs_effects(self.1)) {
            let mut items = self;
            while let Some(item) = items.next() {
                body(item);
            }
        } else if B::__COUNTED {
            for (index, a) in self.0.enumerate() {
                if index >= self.1.__len() {
                    return;
                }
                body((a, self.1.__at(index)));
            }
        } else {
            let mut right = self.1;
            for a in self.0 {
                set_searching(false);
                let Some(b) = right.next() else { return };
                body((a, b));
            }
        }
    }
    fn __for_each_back(self, body: impl FnMut(Self::Item)) {
        if A::__COUNTED && B::__COUNTED && !runs_effects(self.0) && !runs_effects(self.1) {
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
}

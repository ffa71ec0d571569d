//! What a launch can settle for a whole pipeline: that a `usize` stays small in every thread.
//!
//! A number such as `row * width + column` might pass 32 bits, so the shader tests it. Where it
//! is made of the grid, lengths and values, the compiler also writes down how. The runtime works
//! that through with intervals, and the test drops out of the shader if it cannot fail.

/// A shader has at most this many premises, so that a word can say which of them hold.
pub const MOST_PREMISES: usize = 64;

/// That the number which `terms` work out is never below `least` or above `most`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise<Terms = &'static [Term]> {
    /// Each operation follows its operands.
    pub terms: Terms,
    pub least: i64,
    pub most: i64,
}

/// A `field` counts the fields of the binding struct. An axis of `None` is all three in a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Between(i64, i64),
    /// One word of a value or a `#[spec]` value.
    Word {
        field: usize,
        word: usize,
        is_signed: bool,
    },
    /// The length of a slot.
    Len {
        field: usize,
    },
    /// Anything from zero to the number of threads along the axis.
    Threads(Option<u8>),
    /// Anything from zero to the number of workgroups along the axis.
    Groups(Option<u8>),
    Add,
    Sub,
    Mul,
    /// This and those below it take only operands that are not negative.
    Div,
    Rem,
    Shl,
    Shr,
    Min,
    /// Anything from one operand to the other.
    Span,
}

/// The least and the greatest value.
pub type Interval = (i64, i64);

impl Premise {
    /// `input` gives the interval of a word, a length or the grid, if the host knows it.
    pub fn holds(&self, input: impl Fn(Term) -> Option<Interval>) -> bool {
        self.interval(input).is_some_and(|(low, high)| self.least <= low && high <= self.most)
    }

    fn interval(&self, input: impl Fn(Term) -> Option<Interval>) -> Option<Interval> {
        let mut stack = Vec::new();
        for &term in self.terms {
            let interval = match term {
                Term::Between(low, high) => (low, high),
                Term::Word { .. } | Term::Len { .. } | Term::Threads(_) | Term::Groups(_) => {
                    input(term)?
                }
                operation => {
                    let (right, left) = (stack.pop()?, stack.pop()?);
                    apply(operation, left, right)?
                }
            };
            stack.push(interval);
        }
        stack.pop()
    }
}

/// `None` where the result might wrap, or the operands are not what the operation takes.
fn apply(operation: Term, a: Interval, b: Interval) -> Option<Interval> {
    Some(match operation {
        Term::Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
        Term::Sub => (a.0.checked_sub(b.1)?, a.1.checked_sub(b.0)?),
        Term::Mul => {
            let (p, q) = (a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?);
            let (r, s) = (a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?);
            (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
        }
        _ if a.0 < 0 || b.0 < 0 => return None,
        // On a GPU, dividing by zero is dividing by one.
        Term::Div => (a.0 / b.1.max(1), a.1 / b.0.max(1)),
        Term::Rem => (0, a.1.min((b.1 - 1).max(0))),
        Term::Shl if b.1 < 63 => (a.0.checked_mul(1 << b.0)?, a.1.checked_mul(1 << b.1)?),
        Term::Shr if b.1 < 64 => (a.0 >> b.1, a.1 >> b.0),
        Term::Min => (a.0.min(b.0), a.1.min(b.1)),
        Term::Span => (a.0.min(b.0), a.1.max(b.1)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_interval_holds_every_result() {
        type Operation = fn(i64, i64) -> i64;
        let operations: [(Term, Operation); 9] = [
            (Term::Add, |x, y| x + y),
            (Term::Sub, |x, y| x - y),
            (Term::Mul, |x, y| x * y),
            (Term::Div, |x, y| x.checked_div(y).unwrap_or(x)),
            (Term::Rem, |x, y| x.checked_rem(y).unwrap_or(0)),
            (Term::Shl, |x, y| x << y),
            (Term::Shr, |x, y| x >> y),
            (Term::Min, i64::min),
            (Term::Span, i64::midpoint),
        ];
        let intervals = || (-3..7).flat_map(|low| (low..7).map(move |high| (low, high)));
        for (term, compute) in operations {
            assert!(apply(term, (0, 6), (1, 2)).is_some(), "{term:?}");
            for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
                let Some((low, high)) = apply(term, a, b) else { continue };
                for (x, y) in (a.0..=a.1).flat_map(|x| (b.0..=b.1).map(move |y| (x, y))) {
                    assert!((low..=high).contains(&compute(x, y)), "{term:?} of {x} and {y}");
                }
            }
        }
    }

    #[test]
    fn a_product_that_might_wrap_settles_nothing() {
        let terms = &[Term::Len { field: 0 }, Term::Between(0, 1 << 40), Term::Mul];
        let premise = Premise { terms: &terms[..], least: 0, most: i64::MAX };
        assert!(premise.holds(|_| Some((0, 1 << 22))));
        assert!(!premise.holds(|_| Some((0, 1 << 23))));
    }
}

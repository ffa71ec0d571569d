//! What the code around a `#[gpu(mirror = ..)]` struct refers to.
//!
//! The struct is another crate's, so each trait here has a parameter for the orphan rule's sake.
//! It is always inferred.

use crate::support::value::Value;

/// `KEY` tells one mirror of the struct from another.
pub trait Mirror<Local, const KEY: u64> {
    const IS_LAID_OUT_ALIKE: bool;
}

#[track_caller]
pub const fn is_laid_out_alike<T: Mirror<Local, KEY>, Local, const KEY: u64>() {
    assert!(
        T::IS_LAID_OUT_ALIKE,
        "this struct is not laid out as its mirror is; give the mirror the same `#[repr]`, and \
         its fields in the same order"
    );
}

#[diagnostic::on_unimplemented(
    message = "the mirror gives this field the type `{Self}`, but it is really `{Real}`"
)]
pub trait IsMirrored<Real: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> IsMirrored<T> for T {}

pub struct RealField<Real: ?Sized>(pub *const Real);

impl<Real: ?Sized> RealField<Real> {
    pub fn is_mirrored_as<Written: IsMirrored<Real> + ?Sized>(self) {}
}

/// A whole by-value parameter: a [`Value`], or a mirrored struct of them.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` by value",
    note = "it takes scalars, arrays, tuples, `Option`, glam's types, and `#[gpu]` structs and enums",
    note = "another crate's struct needs `#[gpu(mirror = ..)]`, and a parameter of its own"
)]
pub trait Sent<Local> {
    const WORD_COUNT: usize;

    /// # Errors
    ///
    /// As [`Value::push_words`].
    fn send(&self, words: &mut Vec<u32>) -> Result<(), usize>;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Sent<()> for T {
    const WORD_COUNT: usize = T::WORDS;

    fn send(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        self.push_words(words)
    }
}

//! What the code around a `#[gpu(mirror = ..)]` struct refers to.
//!
//! The struct is another crate's, so `Local` is there for the orphan rule. It is always inferred.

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

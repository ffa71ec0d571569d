//! What generated code uses to have rustc confirm the front end's choices. None of it ever runs.
//!
//! Each check is a bound that fails with a message in the user's terms.

use std::marker::PhantomData;

/// A type among packed generic arguments.
pub struct Is<T: ?Sized>(PhantomData<T>);

/// A constant among them, by its type.
#[allow(non_camel_case_types)]
pub mod constant {
    macro_rules! wrappers {
        ($($name:ident)*) => { $(pub struct $name<const VALUE: core::primitive::$name>;)* };
    }
    wrappers!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
}

/// Gives a marked item's type to any scope that knows its key.
///
/// `Local` is there for the orphan rule, and is inferred.
pub trait Named<Local: ?Sized, const KEY: u64, Arguments> {
    type Type: ?Sized;
}

pub type Marked<Local, const KEY: u64, Arguments> = <() as Named<Local, KEY, Arguments>>::Type;

/// In place of arguments, it asks whether the type implements `Drop`.
pub enum WhetherDropped {}

/// `Self` stands for some bounds, and these arguments meet them.
#[diagnostic::on_unimplemented(
    message = "the `impl` that Rust chooses here is not marked `#[gpu]`",
    label = "the marked `impl` has a bound that does not hold here",
    note = "put `#[gpu]` on the `impl` that applies if it is yours, or else call a `#[gpu]` helper of your own"
)]
pub trait Holds<Arguments> {}

pub fn holds<Bounds: Holds<Arguments>, Arguments>() {}

pub enum Drops {}

#[allow(drop_bounds)]
impl<T: Drop + ?Sized> Holds<(Is<T>,)> for Drops {}

pub struct Answer<const YES: bool>;

/// Asks whether bounds hold, with no error if not: an inherent constant beats a trait's.
pub struct Ask<Bounds, Arguments>(PhantomData<(Bounds, Arguments)>);

impl<Bounds: Holds<Arguments>, Arguments> Ask<Bounds, Arguments> {
    pub const ANSWER: Answer<true> = Answer;
    pub const YES: bool = true;
}

pub trait Otherwise {
    const ANSWER: Answer<false> = Answer;
    const YES: bool = false;
}

impl<Bounds, Arguments> Otherwise for Ask<Bounds, Arguments> {}

/// What the members that generated code sets against the user's give.
pub struct Rival;

#[diagnostic::on_unimplemented(
    message = "Rust calls a method here that is not marked `#[gpu]`, and the GPU would call another of its name",
    label = "used in GPU code here",
    note = "put `#[gpu]` on its `impl` and its trait if they are yours, or else call the one that you mean by its path"
)]
pub trait NoUnmarkedMethod {
    type Same<T>;
}

#[diagnostic::do_not_recommend]
impl NoUnmarkedMethod for Rival {
    type Same<T> = T;
}

/// Gives the receiver back only if the bound holds, so that no use of it adds a second error.
pub fn no_method<Found: NoUnmarkedMethod, Receiver>(
    _: Found,
    _: Receiver,
) -> Found::Same<Receiver> {
    any()
}

#[diagnostic::on_unimplemented(
    message = "`{Subject}` has a member of this name that is not marked `#[gpu]`, and Rust prefers it to the trait's",
    label = "used in GPU code here",
    note = "put `#[gpu]` on its `impl` if that is yours, or else call the trait's by its path"
)]
pub trait NoUnmarkedMember<Subject: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<Subject: ?Sized> NoUnmarkedMember<Subject> for Rival {}

pub fn no_inherent<Subject: ?Sized>(_: impl NoUnmarkedMember<Subject>) {}

#[diagnostic::on_unimplemented(
    message = "the `#[gpu]` trait that has this member for `{Subject}` is not in scope here, so Rust uses another",
    label = "used in GPU code here",
    note = "import that trait, or put `#[gpu]` on the one that is meant if it is yours"
)]
pub trait MarkedTraitInScope<Subject: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<Subject: ?Sized> MarkedTraitInScope<Subject> for Answer<true> {}

pub fn in_scope<Subject: ?Sized>(_: impl MarkedTraitInScope<Subject>) {}

#[diagnostic::on_unimplemented(
    message = "an `impl` that is not marked `#[gpu]` may give a number here another type than the GPU would",
    label = "used in GPU code here",
    note = "give the number a suffix, as in `2.0f32`, or put `#[gpu]` on that `impl` if it is yours"
)]
pub trait NoUnmarkedImpl {}

#[diagnostic::do_not_recommend]
impl NoUnmarkedImpl for Answer<false> {}

pub fn no_impl(_: impl NoUnmarkedImpl) {}

#[diagnostic::on_unimplemented(
    message = "Rust indexes this with an `impl Index` that is not marked, where a kernel would follow `Deref`",
    label = "used in GPU code here",
    note = "mark that `impl` if it is yours, or else call a `#[gpu]` helper of your own"
)]
pub trait NoUnmarkedIndex {}

#[diagnostic::do_not_recommend]
impl NoUnmarkedIndex for Answer<false> {}

pub fn no_index(_: impl NoUnmarkedIndex) {}

#[diagnostic::on_unimplemented(
    message = "`{Subject}` implements `Drop`, which a kernel does not run",
    label = "used in GPU code here",
    note = "remove the `impl Drop`, and call a method at the end"
)]
pub trait NoUnmarkedDrop<Subject: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<Subject: ?Sized> NoUnmarkedDrop<Subject> for Answer<false> {}

pub fn no_drop<Subject: ?Sized>(_: impl NoUnmarkedDrop<Subject>) {}

#[diagnostic::on_unimplemented(
    message = "this type implements `Drop`, which a kernel does not run",
    label = "used in GPU code here",
    note = "remove the `impl Drop`, and call a method at the end"
)]
pub trait NoUnmarkedDropHere {}

#[diagnostic::do_not_recommend]
impl NoUnmarkedDropHere for Answer<false> {}

pub fn no_drop_here(_: impl NoUnmarkedDropHere) {}

/// Stands for an iterator whose type in std cannot be written.
#[derive(Debug)]
pub struct AnyIterator<T>(PhantomData<T>);

impl<T> Clone for AnyIterator<T> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<T> Iterator for AnyIterator<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(0))
    }
}

impl<T> DoubleEndedIterator for AnyIterator<T> {
    fn next_back(&mut self) -> Option<T> {
        None
    }
}

impl<T> ExactSizeIterator for AnyIterator<T> {}

/// A value for code that is checked and never run.
pub fn any<T>() -> T {
    unreachable!()
}

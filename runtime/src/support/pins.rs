//! What the code around a `#[kernel]` or a `#[gpu]` item refers to. All of it is compile-time only.

use crate::builtins::texture::{TexelFormat, TextureDimension};
use crate::info::{KernelInfo, TextureType};
use crate::recording::{Buffers, TextureSlot};
use crate::support::value::Value;
use crate::{__private::Arguments, Slot};

pub use crate::{__marked as marked, __unmarked as unmarked};
pub use kernelgraph_macros::{InBody, InModule, erase, link, proceed, put_gpu_on_this_function};

/// Answers for a name that no `#[gpu]` item has: the chain of macros goes on with nothing added.
#[doc(hidden)]
#[macro_export]
macro_rules! __unmarked {
    ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* {} } };
}

/// Is found by a probe, as a `#[gpu]` item's macro would be.
#[doc(hidden)]
#[macro_export]
macro_rules! __marked {
    (all() => $unmarked:tt _ => { $($marked:tt)* }) => { $($marked)* };
}

/// std's derives, without the traits of the same names.
#[allow(hidden_glob_reexports, dead_code)]
pub mod derives {
    pub use with_traits::*;

    mod with_traits {
        pub use core::prelude::v1::{Clone, Default, Hash, Ord, PartialEq, PartialOrd};
    }
    enum Clone {}
    enum Default {}
    enum Ord {}
    enum PartialEq {}
    enum PartialOrd {}
}

/// A binding struct whose kernel has been compiled.
///
/// The parameters repeat the struct's type arguments. The orphan rule then lets any crate that owns
/// one of them add the instance.
///
/// # Safety
///
/// As for [`crate::Kernel`], which forwards to this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not among its kernel's instances",
    label = "not compiled for these arguments",
    note = "list them in `#[kernel(instances = [..])]`, or add them with `kernelgraph::instantiate!`"
)]
pub unsafe trait Instance<A = (), B = (), C = (), D = (), E = (), F = (), G = (), H = ()> {
    const WGSL: &'static str;

    fn info() -> &'static KernelInfo;

    fn bind(&self, arguments: &mut Arguments);
}

/// Lets a field of type `F` count as a use of the type parameters in `Self`.
pub trait Along<F> {
    type Field;
}

impl<T: ?Sized, F> Along<F> for T {
    type Field = F;
}

/// A type that a buffer can hold.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`, which is not `Pod`",
    note = "give a struct `#[repr(C)]` and `#[derive(Clone, Copy, Pod, Zeroable)]`, from `kernelgraph::bytemuck`"
)]
pub trait Element {}

#[diagnostic::do_not_recommend]
impl<T: bytemuck::Pod> Element for T {}

/// The field for a texture.
#[diagnostic::on_unimplemented(
    message = "a struct of slots has to spell out `Texture<..>`",
    note = "only its format can be an alias"
)]
pub trait IsTexture {
    const TYPE: TextureType;
}

#[diagnostic::do_not_recommend]
impl<F: TexelFormat, D: TextureDimension> IsTexture for TextureSlot<F, D> {
    const TYPE: TextureType =
        TextureType { format: F::FORMAT, dimension: D::DIMENSION, is_each: false };
}

/// Names the type of a binding struct's field.
pub struct Field<K, T>(pub fn(&K) -> &T);

impl<K, T> Field<K, Slot<T>> {
    #[track_caller]
    pub const fn check_element(self, size: usize)
    where
        T: Element,
    {
        assert!(size_of::<T>() == size, "the kernel and the host disagree on this element's size");
    }
}

impl<K, T> Field<K, T> {
    #[track_caller]
    pub const fn check_value<Local>(self, words: usize)
    where
        T: Value<Local> + Copy,
    {
        assert!(T::WORDS == words, "the kernel and the host disagree on this value's fields");
    }

    #[track_caller]
    pub const fn check_buffers(self, size: usize, axes: usize, is_optional: bool)
    where
        T: Buffers<Element: Element>,
    {
        assert!(
            size_of::<T::Element>() == size && T::AXES == axes && T::IS_OPTIONAL == is_optional,
            "the kernel and the host disagree on this buffer's form"
        );
    }

    #[track_caller]
    pub const fn check_texture(self, ty: TextureType)
    where
        T: IsTexture,
    {
        assert!(
            T::TYPE.format as u8 == ty.format as u8
                && T::TYPE.dimension as u8 == ty.dimension as u8,
            "the kernel and the host disagree on this texture's format or dimension"
        );
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not marked `#[gpu]`, and shadows an item that is",
    label = "used in GPU code here",
    note = "put `#[gpu]` on its definition if that is yours, or name the marked item by its full path"
)]
pub trait IsMarked<Real: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> IsMarked<T> for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not marked `#[gpu]`, and is not the built-in `{Real}`",
    label = "used in GPU code here",
    note = "put `#[gpu]` on its definition if that is yours, or name the built-in by its full path"
)]
pub trait IsBuiltin<Real> {}

#[diagnostic::do_not_recommend]
impl<T> IsBuiltin<T> for T {}

/// What a name means to rustc, and what it has to mean.
pub struct Pair<'a, Found, Real>(pub &'a Found, pub &'a Real);

impl<Found, Real> Pair<'_, Found, Real> {
    pub const fn is_marked(self)
    where
        Found: IsMarked<Real>,
    {
    }

    pub const fn is_builtin(self)
    where
        Found: IsBuiltin<Real>,
    {
    }
}

pub const fn is_marked_type<Found: IsMarked<Real> + ?Sized, Real: ?Sized>() {}

pub const fn is_builtin_type<Found: IsBuiltin<Real>, Real>() {}

/// A number as an integer and as the bits of a float, so that no difference is lost.
pub type Bits = (i128, u64);

/// `Self` is the marked type that `KEY` stands for, or the type of that marked number.
///
/// `Local` is there for the orphan rule, and is inferred.
#[diagnostic::on_unimplemented(
    message = "this item is not marked `#[gpu]`, and shadows one that is",
    label = "used in GPU code here",
    note = "put `#[gpu]` on its definition if that is yours, or name the marked item by its full path"
)]
pub trait Stamp<Local, const KEY: u64> {
    const BITS: Bits = (0, 0);
}

pub const fn is_stamped<T: Stamp<Local, KEY> + ?Sized, Local, const KEY: u64>() {}

#[track_caller]
pub const fn is_stamped_number<T: Stamp<Local, KEY>, Local, const KEY: u64>(_: &T, bits: Bits) {
    is_same_number(bits, T::BITS, "this constant is not marked `#[gpu]`, and shadows one that is");
}

#[track_caller]
pub const fn is_same_number(found: Bits, real: Bits, message: &str) {
    assert!(found.0 == real.0 && found.1 == real.1, "{}", message);
}

use kernelgraph::prelude::*;

mod theirs {
    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Rgb<T = u8> {
        pub r: T,
        pub g: T,
        pub b: T,
    }

    impl Rgb<f32> {
        pub fn grey(&self) -> f32 {
            self.g
        }
    }

    pub struct Owned(pub u32);
}

#[gpu(mirror = theirs::Rgb)]
struct Short<T> { r: T, g: T } //~ does not mention field `b`

#[gpu(mirror = theirs::Owned)] //~ expected `i32`, found `u32`
struct Retyped(i32); //~ gives this field the type `i32`, but it is really `u32`

#[gpu(mirror = theirs::Rgb)]
struct OtherDefault<T = u16> { r: T, g: T, b: T } //~ mismatched types

#[gpu(mirror = theirs::Owned)]
#[derive(Clone, Copy)] //~ Copy` is not satisfied
#[derive(PartialEq)] //~ nothing shows that the real struct's `PartialEq` is the derived one
struct Derived(u32);

#[gpu(mirror = theirs::Rgb)]
#[repr(C)]
struct Reordered<T> { b: T, g: T, r: T } //~ is not laid out as its mirror is

#[kernel]
fn measure(#[each] x: &mut u32) {
    *x = size_of::<Reordered<u32>>() as u32;
}

#[gpu(mirror = theirs::Rgb)]
struct Rgb<T> { r: T, g: T, b: T }

#[kernel]
fn shade(#[each] x: &mut f32) {
    *x = Rgb { r: *x, g: *x, b: *x }.grey(); //~ write it as a `#[gpu]` helper
}

#[gpu(mirror = std::cmp::Ordering)] //~ only a struct can be mirrored
enum Order { Less, Equal, Greater }

use std::time::Duration;

#[kernel]
fn wait(#[each] x: &mut u32) {
    *x = Duration::ZERO.subsec_nanos(); //~ it is another crate's, so write a `#[gpu]` item of your own
}

fn main() {}

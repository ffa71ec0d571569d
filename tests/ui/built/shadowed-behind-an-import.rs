use kernelgraph::prelude::*;

#[gpu]
mod defaults {
    pub type Word = u32;

    pub const WEIGHTS: [u32; 2] = [1, 1];
    pub const IS_ON: bool = true;
    pub const COUNT: Word = 1;
    pub const ORIGIN: kernelgraph::glam::UVec2 = kernelgraph::glam::UVec2::ZERO;

    pub fn pick<T>(a: T, _: T) -> T {
        a
    }

    pub fn first<'a>(items: impl Iterator<Item = &'a u32>) -> u32 {
        items.copied().next().unwrap_or(0)
    }

    pub struct Cell<T> {
        pub value: T,
        pub step: u8,
    }

    pub type Row<T> = [T; 2];

    pub trait Scale {
        fn scale(self) -> u32;
    }

    impl Scale for u32 {
        fn scale(self) -> u32 {
            self * 2
        }
    }
}

mod config {
    pub use crate::defaults::*;

    pub const WEIGHTS: [u32; 2] = [5, 7];
    pub const IS_ON: bool = false;
    pub const COUNT: Word = 2;
    pub const ORIGIN: kernelgraph::glam::UVec2 = kernelgraph::glam::UVec2::ONE;

    pub fn pick<T>(_: T, b: T) -> T {
        b
    }

    pub fn first<'a>(_: impl Iterator<Item = &'a u32>) -> u32 {
        1
    }

    pub struct Cell<T> {
        pub value: T,
        pub step: u16,
    }

    pub type Row<T> = [T; 3];

    pub trait Scale {
        fn scale(self) -> u32;
    }

    impl Scale for u32 {
        fn scale(self) -> u32 {
            self * 3
        }
    }
}
use config::{COUNT, Cell, IS_ON, ORIGIN, Row, Scale, WEIGHTS, first, pick};

#[kernel]
fn constants(#[each] x: &mut u32) {
    *x = WEIGHTS[1]; //~ WEIGHTS_is_shadowed_by_an_unmarked_item` is ambiguous
    *x += ORIGIN.x; //~ ORIGIN_is_shadowed_by_an_unmarked_item` is ambiguous
}

#[kernel]
fn flag(#[each] x: &mut u32) {
    *x = IS_ON as u32; //~ this constant is not marked `#[gpu]`, and shadows one that is
}

#[kernel]
fn aliased(#[each] x: &mut u32) {
    *x = COUNT; //~ this constant is not marked `#[gpu]`, and shadows one that is
}

#[kernel]
fn functions(items: &[u32], #[each] x: &mut u32) {
    *x = pick(1, 2); //~ put_gpu_on_this_function
    *x += first(items.iter().rev()); //~ put_gpu_on_this_function
}

#[gpu]
fn generic<T>(x: T) -> T
where
    T: Copy,
{
    pick(x, x) //~ put_gpu_on_this_function
}

#[kernel]
fn with_a_local_type(#[each] x: &mut u32) {
    #[derive(Clone, Copy)]
    struct Local(u32);
    *x = pick(Local(1), Local(2)).0; //~ put_gpu_on_this_function
}

#[gpu]
struct Picker;

#[gpu]
impl Picker {
    fn choose(&self) -> u32 {
        #[derive(Clone, Copy)]
        struct Local(u32);
        pick::<Local>(Local(1), Local(2)).0 //~ put_gpu_on_this_function
    }
}

#[kernel]
fn types(#[each] x: &mut u32) {
    *x = Cell { value: *x, step: !0 }.step as u32; //~ `config::Cell<u32>` is not marked `#[gpu]`
}

#[gpu]
struct Table {
    row: Row<u32>, //~ `[u32; 3]` is not marked `#[gpu]`
}

#[kernel]
fn traits(#[each] x: &mut u32) {
    *x = (*x).scale(); //~ is not in scope here, so Rust uses another
}

#[kernel]
fn trait_paths(#[each] x: &mut u32) {
    *x = Scale::scale(*x); //~ Scale_must_be_marked_gpu
}

#[gpu]
fn bounded(x: impl Scale) -> u32 {
    x.scale() //~ is not in scope here, so Rust uses another
}

mod arithmetic {
    pub trait Neg {
        fn neg(self) -> Self;
    }

    impl Neg for i32 {
        fn neg(self) -> Self {
            self
        }
    }
}

#[kernel]
fn named_like_a_builtin(#[each] x: &mut i32) {
    *x = arithmetic::Neg::neg(*x); //~ `Neg` is ambiguous
}

fn main() {}

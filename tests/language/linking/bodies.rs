//! Items within function bodies: a kernel's own, and kernels that stand in a function.

use super::check;
use kernelgraph::prelude::*;

#[gpu]
const STEP: u32 = 1;

#[gpu]
fn outer(x: u32) -> u32 {
    x * 5 + STEP
}

mod far {
    #[kernelgraph::gpu]
    pub fn away(x: u32) -> u32 {
        x + 40
    }

    #[kernelgraph::gpu]
    pub enum Side {
        Left,
        Right,
    }
}

#[kernel]
fn with_items(#[each] word: &mut u32) {
    struct Local(u32);
    impl Local {
        fn get(&self) -> u32 {
            outer(self.0)
        }
    }
    let inner = {
        const STEP: u32 = 100;
        fn outer(x: u32) -> u32 {
            x + STEP
        }
        outer(*word)
    };
    *word = inner + Local(*word).get() + STEP;
}

#[test]
fn a_body_may_declare_items() {
    check(|word| WithItems { word }, with_items);
}

#[kernel]
fn with_imports(#[each] word: &mut u32) {
    use core::cmp::max as larger;
    use far::Side::*;
    use far::away as outer;
    let side = if *word > 4 { Left } else { Right };
    let globbed = {
        use far::*;
        away(STEP)
    };
    *word = match side {
        Left => larger(outer(*word), globbed),
        Right => 1,
    };
}

#[test]
fn a_body_may_import() {
    check(|word| WithImports { word }, with_imports);
}

#[test]
fn a_kernel_and_its_items_may_stand_in_a_function() {
    #[kernel(workgroup = WIDTH)]
    fn local(#[each] word: &mut u32) {
        *word = helper(Pair { a: *word, b: 2 }) + unit::seven();
    }

    #[gpu]
    const WIDTH: usize = 16;

    #[gpu]
    struct Pair {
        a: u32,
        b: u32,
    }

    #[gpu]
    pub fn helper(pair: Pair) -> u32 {
        outer(pair.a) + far::away(pair.b) + WIDTH as u32
    }

    #[gpu]
    mod unit {
        pub fn seven() -> u32 {
            6 + super::STEP
        }
    }

    check(|word| Local { word }, local);
}

#[test]
fn a_generic_kernel_may_stand_in_a_function() {
    #[kernel(instances = [2])]
    fn times<const N: u32>(#[each] word: &mut u32) {
        *word = outer(*word) * N;
    }

    check(|word| Times::<2> { word }, times::<2>);
}

use kernelgraph::prelude::*;

mod quiet {
    macro_rules! same {
        ($value:expr) => {
            $value + 1
        };
    }
    pub(crate) use same as dbg;
}

#[kernel]
fn by_path(#[each] x: &mut u32) {
    *x = quiet::dbg!(*x); //~ a kernel cannot see what `dbg!` expands to
}

mod imported {
    use crate::quiet::dbg;

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        *x = dbg!(*x); //~ `dbg` is ambiguous
    }
}

mod derived {
    use kernelgraph::bytemuck::Zeroable as Default;

    #[kernelgraph::gpu]
    #[derive(Default)] //~ `Default` is ambiguous
    #[zeroable(bound = "")]
    #[bytemuck(crate = "kernelgraph::bytemuck")]
    struct Count(u32);
}

#[kernel]
fn renamed(#[each] x: &mut u32) {
    use std::column as line;
    *x = line!(); //~ cannot be sure what this `line!` gives
}

mod by_a_false_path {
    mod std {
        pub(crate) use ::std::column as line;
    }

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        *x = std::line!(); //~ `std` is ambiguous
    }
}

mod configured {
    macro_rules! cfg {
        ($($anything:tt)*) => {
            true
        };
    }

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        *x = cfg!(any()) as u32; //~ `cfg` is ambiguous
    }
}

macro_rules! matches {
    ($($anything:tt)*) => {
        true
    };
}

#[kernel]
fn above(#[each] x: &mut u32) {
    *x = matches!(*x, 3) as u32; //~ `matches` is ambiguous
}

fn main() {}

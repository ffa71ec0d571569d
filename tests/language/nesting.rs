//! Control flow in shapes that trouble a driver: nested a hundred deep, or in long rows.

use crate::oracle::{DEVICES, agree, grid};
use kernelgraph::prelude::*;

#[gpu]
#[expect(clippy::needless_range_loop, reason = "this is the loop that unrolls")]
fn find(table: [u32; 128], key: u32) -> u32 {
    for i in 0..128 {
        if table[i] == key {
            return i as u32;
        }
    }
    1000
}

#[gpu]
fn unless_equal(a: u32, b: u32) -> Option<u32> {
    (a != b).then_some(b)
}

/// Defines functions that have one branch for each of the numbers. They divide, which keeps the
/// branches from becoming selections.
macro_rules! for_each_number {
    ($($n:literal)*) => {
        #[gpu]
        fn else_ifs(a: u32, b: u32) -> u32 {
            $(if a == $n { b / (a + 1) + $n } else)* { 7 }
        }

        #[gpu]
        fn arms(a: u32, b: u32) -> u32 {
            match a {
                $($n => b % (a + 1) + $n,)*
                _ => 7,
            }
        }

        #[gpu]
        fn questions(a: u32, total: &mut u32) -> Option<u32> {
            $(*total += unless_equal(a, $n)?;)*
            Some(*total)
        }

        #[gpu]
        fn jumps_in_loops(a: u32, b: u32) -> u32 {
            let mut total = 0;
            'rows: for row in 0..b % 3 + 1 {
                for column in 0..b % 4 + 1 {
                    $(
                        total += 1;
                        if a + row + column == $n {
                            match $n % 5 {
                                0 => continue,
                                1 => break,
                                2 => continue 'rows,
                                3 => break 'rows,
                                _ => return total * 3,
                            }
                        }
                    )*
                    total += 1000;
                }
                total += 10_000;
            }
            total
        }

        #[kernel(workgroup = 64)]
        fn meets_on_one_rung(rung: u32, x: &mut [u32], #[shared] tile: &mut [u32; 64]) {
            let lane = local_index();
            tile[lane] = x[lane];
            $(if rung == $n { x[lane] = $n; } else)* {
                barrier();
                x[lane] = tile[63 - lane];
            }
        }

        within_each_other!([$($n)*] a total { total += 1000; });
    };
}

macro_rules! within_each_other {
    ([$m:literal $n:literal $($rest:literal)*] $a:ident $total:ident $inner:tt) => {
        within_each_other!([$($rest)*] $a $total {
            let before = $total;
            $total += $a / ($total + 1) % 3;
            if $a != $m && $a != $n $inner
            $total += before % 2;
        });
    };
    ([] $a:ident $total:ident $body:tt) => {
        #[gpu]
        fn nested_ifs($a: u32, mut $total: u32) -> u32 {
            $body
            $total
        }
    };
}

for_each_number!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35
    36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67
    68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99
);

fn every_number() -> Vec<(u32, u32)> {
    grid(&Vec::from_iter(0..135), &[0, 5, 11, 4000])
}

agree!(an_unrolled_loop_that_returns(a: u32, b: u32) -> u32, in every_number() => {
    find(std::array::from_fn(|i| b + i as u32), a);
});

agree!(long_choices(a: u32, b: u32) -> u32, in every_number() => {
    else_ifs(a, b); arms(a, b);
});

agree!(many_early_exits(a: u32, b: u32) -> u32, in every_number() => {
    { let mut total = b; questions(a, &mut total).unwrap_or(1) + total };
    jumps_in_loops(a, b);
});

agree!(branches_within_branches(a: u32, b: u32) -> u32, in every_number() => {
    nested_ifs(a, b);
});

/// Defines a chain of helpers, each of which calls the next from four branches deep, in a loop.
macro_rules! chain_of_calls {
    ($name:ident $next:ident $($rest:ident)*) => {
        #[gpu]
        fn $name(a: u32, b: u32) -> u32 {
            let mut passes = 0;
            while passes <= b % 2 {
                if a == 0 {
                    return b;
                }
                if a == 130 {
                    break;
                }
                if passes == b % 2 {
                    return $next(a - 1, b + 2) + 1;
                }
                passes += 1;
            }
            5
        }
        chain_of_calls!($next $($rest)*);
    };
    ($last:ident) => {
        #[gpu]
        fn $last(a: u32, b: u32) -> u32 {
            a * b
        }
    };
}

chain_of_calls!(
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14 c15 c16 c17 c18 c19 c20 c21 c22 c23 c24 c25 c26
    c27 c28 c29 c30
);

agree!(thirty_loops_through_helpers(a: u32, b: u32) -> u32, in grid(&Vec::from_iter(0..135), &[0, 4]) => {
    c0(a, b);
});

#[test]
fn a_barrier_at_the_end_of_a_long_choice() {
    for device in DEVICES.iter() {
        for rung in [1, 80, 99, 100] {
            let g = Graph::new(device);
            let x = g.upload(&Vec::from_iter(0..64));
            g.dispatch(MeetsOnOneRung { rung, x }, 64);
            let x = g.read(x);
            let expected = (0..64).map(|lane| if rung < 100 { rung } else { 63 - lane });
            assert_eq!(g.run().unwrap()[x], Vec::from_iter(expected), "rung {rung}");
        }
    }
}

/// Mesa 22 takes exponential time to compile loops that stand in one unbroken row.
macro_rules! loops_in_a_row {
    ($($n:literal)*) => {
        #[gpu]
        fn one_loop_after_another(a: u32, b: u32) -> u32 {
            let mut hash = a;
            $(for i in 0..(b + $n) % 4 {
                hash = hash.wrapping_mul(31) ^ i;
            })*
            hash
        }
    };
}

loops_in_a_row!(
    0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9
    0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9
);

agree!(a_long_row_of_loops(a: u32, b: u32) -> u32, in every_number() => {
    one_loop_after_another(a, b);
});

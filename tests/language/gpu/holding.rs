//! Types and shapes that WGSL has no direct form for. The kernel's own function gives the answers.

use super::{expect, noise};
use kernelgraph::prelude::*;

/// Runs a map from `u32` to `u32` on each device and on the host.
macro_rules! agrees {
    ($test:ident, $function:ident, $kernel:ident) => {
        #[test]
        fn $test() {
            let inputs = noise::<u32>(300, 1);
            let mut expected = vec![0; inputs.len()];
            inputs.iter().zip(&mut expected).for_each(|(&x, y)| $function(x, y));
            expect(&expected, |g| {
                let y = g.zeros(inputs.len());
                g.map($kernel { x: g.upload(&inputs), y });
                y
            });
        }
    };
}

#[gpu]
const STEPS: [(i8, [i16; 4]); 3] = [(-1, [1, -2, 3, -4]), (2, [i16::MIN, 0, 5, 6]), (-128, [7; 4])];

#[kernel]
fn packed_arrays(#[each] x: u32, #[each] y: &mut u32) {
    let at = x as usize;
    let (mut bytes, mut halves) = ([x as i8; 136], [f16::from_bits(x as u16 & 0x3fff); 6]);
    let (bias, steps) = STEPS[at % 3];
    bytes[at % 136] = bytes[at / 7 % 136].wrapping_add(bias);
    halves[at % 6] = f16::ONE;
    let sum =
        i32::from(bytes[at / 2 % 136]) + i32::from(bytes[at % 136]) + i32::from(steps[at % 4]);
    *y = sum as u32 ^ u32::from(halves[at / 3 % 6].to_bits());
}
agrees!(narrow_arrays_are_packed_in_variables_and_tables, packed_arrays, PackedArrays);

#[gpu]
#[derive(Clone, Copy)]
struct Nothing;

#[gpu]
fn pass_on(
    all: (Nothing, [u32; 0], u32, [Nothing; 3]),
    turns: u32,
) -> (Nothing, [u32; 0], u32, [Nothing; 3]) {
    let mut all = all;
    for turn in 0..turns {
        all = (all.3[turn as usize % 3], all.1, all.2.rotate_left(3), [all.0; 3]);
    }
    all
}

#[kernel]
fn empty_types(#[each] x: u32, #[each] y: &mut u32) {
    let all = pass_on(pass_on((Nothing, [], x, [Nothing; 3]), x % 5), x % 3);
    *y = all.2 ^ all.1.len() as u32;
}
agrees!(empty_structs_and_arrays_hold_nothing, empty_types, EmptyTypes);

#[kernel]
fn far_jumps(#[each] x: u32, #[each] y: &mut u32) {
    'outer: for a in 0..x % 7 {
        'middle: for b in 0..x % 5 + 1 {
            let step = 'block: {
                for c in 0..x % 3 + 2 {
                    match (x >> (a + b + c)) % 8 {
                        0 => continue 'outer,
                        1 => continue 'middle,
                        2 => break 'block c + 10,
                        3 if a > 2 => break 'outer,
                        4 => break 'middle,
                        _ => *y += 1,
                    }
                }
                if b == 3 {
                    continue 'middle;
                }
                7
            };
            *y = y.wrapping_mul(3).wrapping_add(step);
        }
        *y ^= a;
    }
}
agrees!(jumps_cross_loops_and_blocks, far_jumps, FarJumps);

/// Each name is one that the shader has a use for.
#[kernel]
fn launch(#[each] x: u32, #[each] y: &mut u32) {
    let (grid, report, element, x_bits, t1, main) = (x, x / 2, x / 3, x / 5, x / 7, x / 11);
    let (select, vec4u, _at, größe, y_stage1) = (grid ^ report, element | 1, x_bits, t1 % 9, main);
    *y = if select > vec4u { _at ^ größe } else { y_stage1 };
}
agrees!(names_never_meet_those_of_the_shader, launch, Launch);

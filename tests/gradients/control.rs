//! Branches and loops within a kernel. Most of these give a wrong gradient in some other system.

use crate::common::*;
use crate::support::finish;
use kernelgraph::prelude::*;

#[kernel(grad)]
fn running_product(x: &[f32], y: &mut f32) {
    let mut product = 1.0;
    for factor in x {
        product *= factor;
    }
    *y = product;
}

fn product_of(g: &Graph, x: Slot<f32>) -> Slot<f32> {
    let y = g.scratch(1);
    g.dispatch(RunningProduct { x, y }, 1);
    y
}

#[test]
fn a_running_product_has_the_slope_of_each_factor() {
    on_all(|g| {
        let x = g.upload(&[2.0; 3]);
        expect(g, product_of(g, x), x, &[4.0; 3])
    });
    on_all(|g| {
        let x = g.upload(&[2.0, 0.0, 3.0, 5.0, 7.0]);
        expect(g, product_of(g, x), x, &[0.0, 210.0, 0.0, 0.0, 0.0])
    });
}

/// Past any stack of 32, any heap of 100 passes, and the room for stored passes.
#[test]
fn a_loop_of_any_length_is_recomputed() {
    for len in [0, 1, 33, 100, 1025, 4097] {
        let factors = Vec::from_iter((0..len).map(|at| [2.0, 0.25, -1.0, 0.5, 4.0][at % 5]));
        let product: f32 = factors.iter().product();
        on_all(|g| {
            let x = g.upload(&factors);
            expect(g, product_of(g, x), x, &Vec::from_iter(factors.iter().map(|it| product / it)))
        });
    }
}

#[kernel(grad)]
fn cases(#[spec] case: u32, n: u32, x: &[f32], y: &mut f32) {
    *y = match case {
        // A sum that is divided after the loop.
        0 => x[0] / x.iter().sum::<f32>(),
        // A value that is made before a loop, and used after it.
        1 => {
            let (before, mut total) = (x[0] * x[1], 0.0);
            for _ in 0..n {
                total += x[2];
            }
            before * total
        }
        // Nested loops.
        2 => {
            let mut total = 0.0;
            for i in 0..n as usize {
                for j in 0..=i {
                    total += x[i] * x[j];
                }
            }
            total
        }
        // `continue` in a search for the greatest.
        3 => {
            let mut best = f32::MIN;
            for &it in x {
                if it * it <= best {
                    continue;
                }
                best = it * it;
            }
            best
        }
        // An element that is added to, and one that is assigned twice.
        4 => {
            let mut v = Vec3::ZERO;
            for i in 0..n as usize {
                let sum = v[i % 2] + x[i];
                v[i % 2] = sum;
            }
            v.z = x[0];
            v.z = v.z * v.z + x[1];
            v.dot(vec3(1.0, 10.0, 100.0))
        }
        // A vector that is carried from pass to pass.
        5 => {
            let mut v = vec2(x[0], x[1]);
            for _ in 0..n {
                v = vec2(v.y, v.x * v.y);
            }
            v.x
        }
        // An index that a loop builds.
        _ => {
            let (mut index, mut passes) = (0, 0);
            while passes < n {
                (index, passes) = ((2 * index + 1) % 5, passes + 1);
            }
            x[index] * x[index]
        }
    };
}

#[test]
fn the_loops_that_others_get_wrong_are_right() {
    let expected = [
        [0.08, -0.02, -0.02],
        [45.0, 30.0, 18.0],
        [12.0, 13.0, 15.0],
        [0.0, 0.0, 10.0],
        [401.0, 110.0, 1.0],
        [9.0, 12.0, 0.0],
        [0.0, 0.0, 10.0],
    ];
    for (case, expected) in (0..).zip(expected) {
        on_all(|g| {
            let (x, y) = (g.upload(&[2.0, 3.0, 5.0]), g.scratch(1));
            g.dispatch(Cases { case, n: 3, x, y }, 1);
            expect(g, y, x, &expected)
        });
    }
}

#[kernel(grad)]
fn network(layers: usize, width: usize, weights: &[f32], #[each] y: &mut f32) {
    let mut values = [*y; 8];
    for layer in weights.chunks(width * width).take(layers) {
        let mut next = [0.0; 8];
        for row in 0..width {
            let terms = layer[row * width..][..width].iter().zip(values).map(|(w, x)| w * x);
            let total: f32 = terms.sum();
            next[row] = total / (1.0 + total * total);
        }
        values = next;
    }
    *y = values[0] - 2.0 * values[1];
}

#[test]
fn nested_loops_of_a_small_network_are_right() {
    check(&numbers(29, 2), |g, x| {
        g.map(Network { layers: 3, width: 3, weights: x.slice(2..), y: x.slice(..2) });
        weighted_sum(g, x.slice(..2))
    });
}

#[gpu]
enum Effect {
    Gain(f32),
    Mix { with: f32, share: f32 },
    Nothing,
}

#[gpu]
fn effect(x: &[f32], at: usize) -> Option<Effect> {
    Some(match at % 3 {
        0 => Effect::Gain(*x.get(at)?),
        1 => Effect::Mix { with: *x.get(at)?, share: x[at - 1] },
        _ => Effect::Nothing,
    })
}

#[kernel(grad)]
fn wander(x: &[f32], #[each] y: &mut f32) {
    let (mut at, mut last) = (global_index(), None);
    'walk: loop {
        for step in (-3..2_i32).step_by(2) {
            at += 1;
            let Some(effect) = effect(x, at) else { break 'walk };
            match effect {
                Effect::Gain(_) if at == 6 && global_index() == 2 => return,
                Effect::Gain(gain) => *y *= gain + 0.1 * step as f32,
                Effect::Mix { with, share } => *y += share * (with - *y),
                Effect::Nothing if step == -1 => continue 'walk,
                Effect::Nothing => last = Some(*y * last.unwrap_or(1.0)),
            }
        }
    }
    *y += last.unwrap_or(0.0);
}

#[test]
fn early_exits_and_matches_take_the_way_that_ran() {
    check(&numbers(14, 3), |g, x| {
        g.map(Wander { x: x.slice(4..), y: x.slice(..4) });
        weighted_sum(g, x.slice(..4))
    });
}

#[kernel(grad)]
fn sample_many(samples: u32, #[each] x: &mut f32) {
    let (mut state, mut left, mut total) = (1_u32, samples, 0.0);
    while left > 0 {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        total += (state >> 30) as f32 * *x;
        left -= 1;
    }
    *x = total;
}

#[test]
fn a_sum_needs_no_storage() {
    on_all(|g| {
        let (x, mut expected) = (g.upload(&[3.0]), 1.0);
        g.map(SampleMany { samples: 20_000, x });
        sample_many(20_000, &mut expected);
        assert_eq!(finish(g, g.gradient(x, x))?, [expected]);
        Ok(())
    });
}

//! Gradients through `repeat` and `repeat_while`.

use crate::common::*;
use crate::support;
use kernelgraph::{Result, prelude::*};

#[kernel(grad)]
fn bend(#[each] rate: f32, #[each] x: &mut f32) {
    *x += 0.01 * rate / (1.0 + *x * *x);
}

/// The slopes of `x` and of `rate` after so many passes, carried forwards.
fn slopes_of_bending(passes: u32, [mut x, rate]: [f64; 2]) -> [f32; 2] {
    let mut slopes = [1.0, 0.0];
    for _ in 0..passes {
        let share = 0.01 / (1.0 + x * x);
        let growth = 1.0 - 2.0 * x * rate * share / (1.0 + x * x);
        (slopes, x) = ([slopes[0] * growth, slopes[1] * growth + share], x + rate * share);
    }
    slopes.map(|it| it as f32)
}

#[test]
fn a_loop_of_any_number_of_passes_is_right() {
    for passes in [0, 1, 2, 16, 17, 36, 101, 1000] {
        on_all(|g| {
            let both = g.upload(&[0.5, 0.75]);
            let (x, rate) = (both.slice(..1), both.slice(1..));
            g.repeat(passes, |g| g.map(Bend { rate, x }));
            g.fill(rate, 0.0);
            expect(g, x, both, &slopes_of_bending(passes, [0.5, 0.75]))
        });
    }
}

#[kernel]
fn count_down(#[each] left: &mut u32) {
    *left -= 1;
}

#[test]
fn a_loop_that_ends_on_the_device_is_right() {
    for (most, passes) in [(5, 0), (5, 3), (23, 2), (23, 3), (23, 4), (23, 12), (23, 40), (400, 77)]
    {
        on_all(|g| {
            let (x, rate, left) = (g.upload(&[0.5]), g.upload(&[0.75]), g.upload(&[passes]));
            let last = g.repeat_while(left, most, |g| {
                g.map(Bend { rate, x });
                g.map(CountDown { left });
                sum(g, x)
            });
            let expected = slopes_of_bending(passes.min(most), [0.5, 0.75]);
            expect(g, x, rate, &expected[1..])?;
            // What the body made holds what the last pass left.
            expect(g, last, x, &[if passes > 0 { expected[0] } else { 0.0 }])?;
            assert!(passes == 0 || support::finish(g, last)? == support::finish(g, x)?);
            Ok(())
        });
    }
}

#[test]
fn nested_loops_and_what_their_bodies_make_are_right() {
    check(&numbers(4, 10), |g, x| {
        g.repeat(19, |g| {
            let rate = g.upload(&[1.0, -2.0]);
            g.map(Bend { rate: x.slice(2..), x: rate });
            g.repeat(18, |g| g.map(Bend { rate, x: x.slice(..2) }));
            g.map(Bend { rate: sum(g, x.slice(..2)), x: x.slice(3..) });
        });
        weighted_sum(g, x)
    });
}

#[test]
fn memory_grows_with_the_square_root_of_the_passes() -> Result<()> {
    const LEN: usize = 4096;
    for (device, roots) in [(Device::cpu(), &[10, 100, 1000][..]), (support::gpu(), &[10])] {
        for &root in roots {
            let g = Graph::new(&device);
            let (x, rate) = (g.upload(&[0.5; LEN]), g.upload(&[0.75; LEN]));
            g.repeat(root * root, |g| g.map(Bend { rate, x }));
            g.read(g.gradient(sum(&g, x), rate));
            let states = g.compile()?.summary().peak_bytes / size_of::<[f32; LEN]>();
            assert!((root..2 * root + 10).contains(&states), "{states} for {root} squared");
        }
    }
    Ok(())
}

#[kernel(grad)]
fn swing(#[each] at: &mut Vec2) {
    *at += 0.01 * at.perp() * at.length();
}

#[test]
fn old_vectors_are_kept_by_the_map_that_changes_them() -> kernelgraph::Result<()> {
    let g = Graph::new(&Device::gpu()?);
    let at = g.upload(&[Vec2::ONE; 8]);
    g.map(Swing { at });
    g.read(g.gradient(sum(&g, at.cast()), at));
    g.read(at);
    let plan = g.compile()?.to_string();
    assert!(plan.lines().any(|it| it.contains("Keep<Vec2> + Swing")), "{plan}");
    Ok(())
}

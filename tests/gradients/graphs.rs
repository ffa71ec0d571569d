//! Copies, fills, slices, lengths, and the plans that have gradients.

use crate::common::*;
use crate::support::{self, finish};
use kernelgraph::{Result, prelude::*};

#[test]
fn a_slot_that_is_overwritten_after_it_was_read_is_kept() {
    on_all(|g| {
        let (x, y) = (g.upload(&[2.0, 3.0]), g.scratch(2));
        g.map(Multiply { a: x, b: x, y });
        g.fill(x, 100.0);
        g.map(Square { x: y });
        g.map(Square { x: y });
        expect(g, sum(g, y), x, &[8.0 * 128.0, 8.0 * 2187.0])?;
        assert_eq!(finish(g, x)?, [100.0; 2]);
        Ok(())
    });
}

#[test]
fn copies_and_fills_move_and_end_slopes() {
    on_all(|g| {
        let (x, y) = (g.upload(&[1.0, 2.0, 3.0, 4.0, 5.0]), g.zeros(5));
        g.copy(x.slice(..3), x.slice(1..4));
        g.copy(x, y);
        g.fill(y.slice(2..3), 7.0);
        g.map(Square { x: y });
        let loss = sum(g, y);
        expect(g, loss, x, &[4.0, 0.0, 6.0, 0.0, 10.0])?;
        expect(g, loss, x.slice(2..), &[6.0, 0.0, 10.0])
    });
}

#[test]
fn each_loss_is_taken_as_it_is_at_the_call() {
    on_all(|g| {
        let x = g.upload(&[3.0]);
        let slopes = [(); 3].map(|()| {
            let slope = g.gradient(x, x);
            g.map(Square { x });
            g.read(slope)
        });
        let results = g.run()?;
        assert_eq!(slopes.map(|it| results[it][0]), [1.0, 6.0, 108.0]);
        Ok(())
    });
}

#[test]
fn calls_for_one_loss_share_their_nodes() -> Result<()> {
    let g = Graph::new(&Device::cpu());
    let (a, b, y) = (g.upload(&[2.0]), g.upload(&[3.0]), g.scratch(1));
    g.map(Multiply { a, b, y });
    let slopes = [a, b, a].map(|x| g.read(g.gradient(y, x)));
    let mut plan = g.compile()?;
    let results = plan.run()?;
    assert_eq!(slopes.map(|it| results[it][0]), [3.0, 2.0, 3.0]);
    assert_eq!(plan.to_string().matches("ReverseMultiply").count(), 1, "{plan}");
    Ok(())
}

#[kernel]
fn descend(#[each] slope: f32, #[each] x: &mut f32) {
    *x -= 0.25 * slope;
}

#[test]
fn a_plan_replays_profiles_and_follows_its_changes() {
    on_all(|g| {
        g.set_profiling(true);
        let buffer = g.device().upload(&[8.0, 4.0])?;
        let (x, data, y) = (g.import(&buffer), g.input(2), g.scratch(2));
        g.map(Multiply { a: x, b: data, y });
        let scaling = g.repeat(20, |g| g.dispatch(Scale { by: 1.0, x: y }, 2));
        let slope = g.gradient(sum(g, y), x);
        g.map(Descend { slope, x });
        let mut plan = g.compile()?;

        plan.write(data, &[4.0, 8.0])?;
        let results = plan.run()?;
        let spans = results.profile().expect("it was profiled").spans();
        assert!(spans.iter().any(|span| span.name.contains("ReverseMultiply")));
        assert_eq!(buffer.to_vec()?, [7.0, 2.0]);
        plan.set(scaling, |it| it.by = 2.0)?;
        plan.set_grid(scaling, 1)?;
        plan.run()?;
        assert_eq!(buffer.to_vec()?, [7.0 - 1_048_576.0, 0.0]);
        Ok(())
    });
}

#[test]
fn a_gradient_follows_a_length() {
    on_all(|g| {
        let n = g.length(4);
        let x = g.input(4).first(n);
        g.map(Square { x });
        g.repeat(17, |g| g.map(Scale { by: -1.0, x }));
        let slope = g.read(g.gradient(sum(g, x), x));
        let mut plan = g.compile()?;
        for len in [3, 4, 0, 1] {
            plan.set_length(n, len)?;
            plan.write(x, &[1.0, 2.0, 3.0, 4.0][..len])?;
            assert_eq!(plan.run()?[slope], [-2.0, -4.0, -6.0, -8.0][..len]);
        }
        Ok(())
    });
}

#[test]
fn a_count_is_taken_as_it_was_when_each_node_ran() {
    on_all(|g| {
        let (x, count) = (g.upload(&[2.0; 4]), g.upload(&[3_u32]));
        g.map(Square { x: x.first(count) });
        g.fill(count, 2);
        g.dispatch(Square { x }, count);
        g.fill(count, 1);
        g.fill(x.first(count), 0.0);
        g.fill(count, 4);
        expect(g, sum(g, x), x, &[0.0, 32.0, 4.0, 1.0])
    });
}

#[gpu(derivative = twice_the_slope)]
fn misdescribed(x: f32) -> f32 {
    x
}

#[gpu]
fn twice_the_slope(_x: f32, slope: f32) -> f32 {
    2.0 * slope
}

#[kernel(grad)]
fn wrong_at_two(#[each] x: &mut f32) {
    if global_index() == 2 {
        *x = misdescribed(*x);
    }
}

#[test]
fn a_check_names_the_worst_element_and_changes_no_buffer() {
    support::everywhere(|device| {
        let (g, buffer) = (Graph::new(device), device.upload(&[1.0_f32, 2.0, 3.0, 4.0])?);
        let x = g.import(&buffer);
        g.map(Square { x });
        g.map(WrongAtTwo { x });
        let worst = g.check_gradient(sum(&g, x), x)?;
        assert_eq!((worst.index, worst.gradient), (2, 12.0));
        assert!((worst.estimate - 6.0).abs() < 0.01 && (worst.error - 0.5).abs() < 0.01, "{worst}");
        assert!(worst.to_string().contains("element 2"));
        assert_eq!(buffer.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
        Ok(())
    });
}

#[kernel(grad)]
fn scaled_square(by: f32, #[each] x: &mut f32) {
    *x = by * x.powi(2);
}

#[test]
fn a_new_value_reaches_every_repeat_of_a_node() {
    for passes in [2, 19] {
        on_all(|g| {
            let x = g.upload(&[0.5]);
            let node = g.repeat(passes, |g| g.map(ScaledSquare { by: 1.0, x }));
            let [loss, slope] = [x, g.gradient(x, x)].map(|it| g.read(it));
            let mut plan = g.compile()?;
            plan.set(node, |it| it.by = 2.0)?;
            let results = plan.run()?;
            assert_eq!([results[loss][0], results[slope][0]], [0.5, 2.0_f32.powi(passes)]);
            Ok(())
        });
    }
}

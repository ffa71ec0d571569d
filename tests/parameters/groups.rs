//! Operations across a workgroup, against plain loops.

use crate::support::*;
use crate::{noise, on_all};
use kernelgraph::ops::{group_exclusive_sum, group_max, group_min, group_reduce, group_sum};
use kernelgraph::prelude::*;
use kernelgraph::{Result, Sanitizer};

/// Composes two maps `x -> a * x + b`, which do not commute.
#[gpu]
fn compose(first: (u32, u32), second: (u32, u32)) -> (u32, u32) {
    (first.0.wrapping_mul(second.0), first.1.wrapping_mul(second.0).wrapping_add(second.1))
}

#[kernel(workgroup = n)]
fn summarise(#[spec] n: u32, #[each] x: u32, #[each] out: &mut [u32; 6]) {
    let wide = group_exclusive_sum(u64::from(x));
    let (least, most) = (group_min(x as i32) as u32, group_max(x));
    let composed = group_reduce((x | 1, x), compose).1;
    *out = [group_sum(x), least, most, group_exclusive_sum(x), composed, (wide >> 16) as u32];
}

fn summaries(group: &[u32]) -> impl Iterator<Item = [u32; 6]> {
    let sum = |part: &[u32]| part.iter().map(|&x| u64::from(x)).sum::<u64>();
    let least = group.iter().map(|&x| x as i32).min().unwrap() as u32;
    let composed = group.iter().map(|&x| (x | 1, x)).reduce(compose).unwrap().1;
    let (total, most) = (sum(group) as u32, *group.iter().max().unwrap());
    let below = (0..group.len()).map(move |at| sum(&group[..at]));
    below.map(move |below| [total, least, most, below as u32, composed, (below >> 16) as u32])
}

fn summarise_groups_of(device: &Device, sizes: &[u32]) -> Result<()> {
    for &n in sizes {
        let x = noise::<u32>(3 * n as usize, n.into());
        let g = Graph::new(device);
        let out = g.scratch(x.len());
        g.map(Summarise { n, x: g.upload(&x), out });
        let expected: Vec<_> = x.chunks(n as usize).flat_map(summaries).collect();
        assert_eq!(finish(&g, out)?, expected, "in workgroups of {n}");
    }
    Ok(())
}

#[test]
fn workgroups_of_any_size_agree_with_a_loop() {
    on_all(|device| summarise_groups_of(device, &[1, 5, 37, 256]));
}

#[test]
fn no_order_and_no_size_of_subgroup_shows_a_race() -> Result<()> {
    for lanes in [4, 16, 128] {
        let settings = Sanitizer::default().subgroup_size(lanes).seed(lanes.into());
        summarise_groups_of(&Device::sanitizer_with(settings)?, &[3, 16, 17, 130])?;
    }
    Ok(())
}

#[kernel(workgroup = [5, 4])]
fn extremes(x: &[f32], out: &mut [Vec4]) {
    let x = x[group_index() * 20 + local_index()];
    let (least, most) = (group_min(x), group_max(x));
    let sums = group_sum(vec2(1.0, x.clamp(-9.0, 9.0))) + group_max(Vec2::ZERO);
    if local_index() == 19 {
        out[group_index()] = vec4(least, most, sums.x, sums.y);
    }
}

#[test]
fn extremes_pass_over_nan() {
    let mut x: Vec<f32> = (0..80).map(|at| (at * 7 % 23 - 11) as f32).collect();
    (x[20], x[27], x[39]) = (f32::NAN, -f32::NAN, f32::NAN);
    x[40..60].fill(f32::NAN);
    (x[61], x[75]) = (f32::INFINITY, f32::NEG_INFINITY);
    let of_group = |group: &[f32]| {
        let fold = |f: fn(f32, f32) -> f32| group.iter().copied().reduce(f).unwrap();
        vec4(fold(f32::min), fold(f32::max), 20.0, group.iter().map(|x| x.clamp(-9.0, 9.0)).sum())
    };
    let expected: Vec<_> = x.chunks(20).map(of_group).collect();
    on_all(|device| {
        let g = Graph::new(device);
        let out = g.scratch(4);
        g.dispatch(Extremes { x: g.upload(&x), out }, Grid::groups([2, 2]));
        assert_eq!(format!("{:?}", finish(&g, out)?), format!("{expected:?}"));
        Ok(())
    });
}

#[kernel(workgroup = [width, height])]
fn number_rows(#[spec] width: u32, #[spec] height: usize, #[each] out: &mut u32) {
    let is_last = group_reduce(local_id()[1] == 2, |a, b| a || b);
    *out = group_exclusive_sum(local_id()[1]) as u32 + 100 * u32::from(is_last);
}

#[test]
fn specs_may_give_several_sides() {
    on_all(|device| {
        let g = Graph::new(device);
        let out = g.scratch(6);
        g.dispatch(NumberRows { width: 2, height: 3, out }, [2, 3]);
        assert_eq!(finish(&g, out)?, [100, 100, 100, 101, 102, 104]);
        Ok(())
    });
}

#[gpu]
fn any_is_above(x: u32, limit: u32) -> bool {
    group_max(x) > limit
}

#[kernel(workgroup = 12)]
fn halve_until_small(x: &mut [u32]) {
    let me = local_index();
    while any_is_above(x[me], 100) {
        let next = x[(me + 1) % 12];
        // It orders the buffer as a barrier would.
        let count = group_sum(1);
        x[me] = next / 2 + count;
    }
}

#[test]
fn they_count_as_barriers_and_their_results_can_steer_one() {
    let start = noise::<u32>(12, 3);
    let mut expected = start.clone();
    while expected.iter().any(|&x| x > 100) {
        expected.rotate_left(1);
        expected.iter_mut().for_each(|x| *x = *x / 2 + 12);
    }
    on_all(|device| {
        let g = Graph::new(device);
        let x = g.upload(&start);
        g.dispatch(HalveUntilSmall { x }, 12);
        assert_eq!(finish(&g, x)?, expected);
        Ok(())
    });
    assert_refused(&Device::cpu(), &["whole workgroups"], |g| {
        g.dispatch(HalveUntilSmall { x: g.zeros(12) }, 11)
    });
}

#[kernel(workgroup = 64)]
fn both_kinds(#[each] x: &mut u32) {
    *x = group_sum(kernelgraph::ops::subgroup_max(*x));
}

#[test]
fn only_the_users_own_subgroup_operations_need_the_feature() -> Result<()> {
    let plain = plain_gpu();
    assert!(plain.capabilities().supports::<Summarise>());
    assert!(!plain.capabilities().supports::<BothKinds>());
    let g = Graph::new(&Device::cpu());
    let x = g.upload(&[2; 64]);
    g.map(BothKinds { x });
    assert_eq!(finish(&g, x)?, [128; 64]);
    Ok(())
}

#[kernel(workgroup = 4)]
fn bound(#[each] x: f32, #[each] out: &mut [f32; 2]) {
    *out = [group_min(Vec4::splat(x)).w, group_max(vec2(x, 0.0)).x];
}

#[test]
fn the_extremes_of_vectors_pass_over_nan() {
    let nan = f32::NAN;
    let x = [[1.0, 9.0, 3.0, nan], [9.0, nan, 3.0, 4.0], [nan, 5.0, nan, 2.0]];
    let of_group = |group: [f32; 4]| {
        [[group.into_iter().fold(nan, f32::min), group.into_iter().fold(nan, f32::max)]; 4]
    };
    on_all(|device| {
        let g = Graph::new(device);
        let out = g.scratch(12);
        g.map(Bound { x: g.upload(x.as_flattened()), out });
        assert_eq!(finish(&g, out)?, x.map(of_group).as_flattened());
        Ok(())
    });
}

#[kernel(workgroup = [8, 4])]
fn scale_the_total(#[spec] factor: u32, out: &mut View<u32, 2>) {
    let [x, y, _] = local_id();
    out[[x, y]] = factor * group_sum((x * y) as u32) + y as u32;
}

#[test]
fn a_workgroup_of_two_axes_may_stand_beside_a_spec_value() {
    on_all(|device| {
        let g = Graph::new(device);
        let out = g.zeros(32);
        g.dispatch(ScaleTheTotal { factor: 3, out: out.shaped([8, 4]) }, [8, 4]);
        let total: u32 = (0..32).map(|at| at % 8 * (at / 8)).sum();
        assert_eq!(finish(&g, out)?, Vec::from_iter((0..32).map(|at| 3 * total + at / 8)));
        Ok(())
    });
}

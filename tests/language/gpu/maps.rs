//! `#[each]` slots: shared ranges, tails, chains and slots too large to bind.

use super::{devices, expect, noise};
use kernelgraph::prelude::*;

#[kernel]
fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn add_hundred(#[each] y: &mut u8) {
    *y += 100;
}

#[kernel]
fn widen(#[spec] by: i32, #[each] x: i8, #[each] y: &mut i32) {
    *y = i32::from(x) * by;
}

#[kernel]
fn narrow(#[each] x: i32, #[each] y: &mut u16) {
    *y = (x as u16).wrapping_add(global_index() as u16);
}

/// Has a loop, so each thread takes one element.
#[kernel]
fn churn(rounds: u32, #[each] y: &mut i32) {
    for round in 0..rounds {
        *y = y.wrapping_mul(31) ^ round as i32;
    }
}

#[kernel]
fn rotate_long(#[each] x: [u32; 80], #[each] y: &mut [u32; 80]) {
    for i in 0..80 {
        y[(i + 1) % 80] = x[i];
    }
}

#[test]
fn every_tail_length_leaves_the_next_element_alone() {
    for len in [0, 1, 2, 3, 4, 5, 1023, 1025] {
        let expected: Vec<_> = (0..len + 3).map(|i| if i < len { 7.0 } else { 1.0 }).collect();
        expect(&expected, |g| {
            let y = g.upload(&vec![1.0; len + 3]);
            g.map(Saxpy { a: 2.0, x: g.upload(&vec![3.0; len]), y: y.slice(..len) });
            y
        });
    }
    expect(&[0, 101, 102, 103, 104, 105, 6, 7, 8, 9, 10], |g| {
        let y = g.upload(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
        g.map(AddHundred { y: y.slice(1..6) });
        y
    });
}

#[test]
fn parameters_share_a_range_or_a_buffer() {
    expect(&[3.0, 6.0, 9.0], |g| {
        let s = g.upload(&[1.0, 2.0, 3.0]);
        g.map(Saxpy { a: 2.0, x: s, y: s });
        s
    });
    expect(&[1.0, 2.0, 3.0, 12.0, 24.0, 36.0], |g| {
        let s = g.upload(&[1.0, 2.0, 3.0, 10.0, 20.0, 30.0]);
        g.map(Saxpy { a: 2.0, x: s.slice(0..3), y: s.slice(3..6) });
        s
    });
    let long = noise::<[u32; 80]>(5, 1);
    let mut rotated = long.clone();
    rotated.iter_mut().for_each(|element| element.rotate_right(1));
    expect(&rotated, |g| {
        let s = g.upload(&long);
        g.map(RotateLong { x: s, y: s });
        s
    });
}

#[test]
fn chains_pass_elements_of_every_width() {
    let (bytes, target) = (noise::<i8>(1030, 2), noise::<u16>(1030, 3));
    for (start, rounds) in [(0, 0), (1, 0), (0, 3)] {
        let (range, mut expected) = (start..start + 1027, target.clone());
        for (i, at) in range.clone().enumerate() {
            let churned =
                (0..rounds).fold(i32::from(bytes[at]) * -7, |y, round| y.wrapping_mul(31) ^ round);
            expected[at] = (churned as u16).wrapping_add(i as u16);
        }
        expect(&expected, |g| {
            let (wide, out) = (g.scratch(range.len()), g.upload(&target));
            g.map(Widen { by: -7, x: g.upload(&bytes).slice(range.clone()), y: wide });
            if rounds > 0 {
                g.map(Churn { rounds: rounds as u32, y: wide });
            }
            g.map(Narrow { x: wide, y: out.slice(range.clone()) });
            out
        });
    }
}

#[kernel]
fn number(#[each] y: &mut u32) {
    *y += global_index() as u32;
}

#[kernel(workgroup = 96)]
fn add_group(#[each] y: &mut u32) {
    *y += group_index() as u32;
}

#[test]
fn a_map_is_split_where_its_slot_exceeds_a_binding() {
    let [.., (_, device)] = devices();
    let len = (128 << 20) / 4 + 5;
    let g = Graph::new(device);
    let y = g.zeros::<u32>(len);
    g.map(Number { y });
    g.map(AddGroup { y: y.slice(1..) });
    let out = g.read(y);
    let expected = (0..len as u32).map(|i| i + i.saturating_sub(1) / 96);
    assert!(g.run().unwrap()[out].iter().copied().eq(expected));
}

#[kernel(instances = [4, 65, 5000])]
fn change_both<const N: usize>(step: u32, #[each] a: &mut [u32; N], #[each] b: &mut [u32; N]) {
    a[0] = 1;
    b[1] = b[0] + step;
    b[2] += a[0] + a[1];
}

#[kernel]
fn bytes_to_words(#[each] bytes: &mut [u8; 128], #[each] words: &mut [u32; 32]) {
    bytes[0] = 9;
    words[1] = words[0] + u32::from(bytes[4]);
}

fn sees_only_its_own_changes<const N: usize>()
where
    ChangeBoth<N>: kernelgraph::Kernel,
{
    let mut changed = [7; N];
    (changed[1], changed[2]) = (10, 15);
    expect(&[[7; N], changed, changed], |g| {
        let x = g.upload(&[[7; N]; 3]);
        g.map(ChangeBoth::<N> { step: 3, a: x.slice(1..), b: x.slice(1..) });
        x
    });
}

#[test]
fn parameters_of_any_size_see_only_their_own_changes() {
    sees_only_its_own_changes::<4>();
    sees_only_its_own_changes::<65>();
    sees_only_its_own_changes::<5000>();
    let mut changed = [7; 32];
    changed[1] = 14;
    expect(&[changed; 2], |g| {
        let words = g.upload(&[[7; 32]; 2]);
        g.map(BytesToWords { bytes: words.cast(), words });
        words
    });
}

#[test]
fn a_replay_copies_a_shared_range_afresh() -> kernelgraph::Result<()> {
    for (name, device) in devices() {
        let g = Graph::new(device);
        let x = g.import(&device.upload(&[[7; 65]])?);
        let node = g.map(ChangeBoth::<65> { step: 3, a: x, b: x });
        let (out, mut plan) = (g.read(x), g.compile()?);
        plan.run()?;
        plan.set(node, |kernel| kernel.step = 5)?;
        assert_eq!(plan.run()?[out][0][..3], [7, 12, 26], "on {name}");
    }
    Ok(())
}

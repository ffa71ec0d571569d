//! Views, against the same code on the host.

use crate::support::*;
use crate::{noise, on_all};
use kernelgraph::prelude::*;
use kernelgraph::{FaultKind, Result};

#[gpu]
fn probe(image: &View<u32, 2>, at: [i32; 2]) -> [u32; 3] {
    [image.get(at).copied().unwrap_or(7), image.clamped(at), image.wrapped(at)]
}

#[kernel]
fn sample(image: &View<u32, 2>, #[each] at: [i32; 2], #[each] out: &mut [u32; 3]) {
    *out = probe(image, at);
}

#[test]
fn each_rule_at_the_edges_agrees_with_a_plain_loop() {
    let image = View::new([5, 3], noise::<u32>(15, 1));
    let sides = || (-11..12).chain([i32::MIN, i32::MAX]);
    let places: Vec<_> = sides().flat_map(|x| sides().map(move |y| [x, y])).collect();
    let pixel = |x: i32, y: i32| image.as_slice()[(y * 5 + x) as usize];
    let by_hand = |&[x, y]: &[i32; 2]| {
        let inside = if (0..5).contains(&x) && (0..3).contains(&y) { pixel(x, y) } else { 7 };
        [inside, pixel(x.clamp(0, 4), y.clamp(0, 2)), pixel(x.rem_euclid(5), y.rem_euclid(3))]
    };
    let expected: Vec<_> = places.iter().map(by_hand).collect();
    assert_eq!(places.iter().map(|&at| probe(&image, at)).collect::<Vec<_>>(), expected);
    on_all(|device| {
        let g = Graph::new(device);
        let (image, out) = (g.upload(image.as_slice()).shaped([5, 3]), g.scratch(places.len()));
        g.map(Sample { image, at: g.upload(&places), out });
        assert_eq!(finish(&g, out)?, expected);
        Ok(())
    });
}

#[kernel(instances = [u8, Vec3])]
fn reverse_axes<T: Copy>(from: &View<T, 4>, to: &mut View<T, 4>) {
    let [x, y, z] = global_id();
    for w in 0..from.shape()[3] {
        to[[w, z, y, x]] = from[[x, y, z, w]];
    }
}

#[test]
fn x_counts_fastest_of_four_axes() {
    let from = View::from_fn([2, 3, 4, 5], |[x, y, z, w]| (x + 2 * (y + 3 * (z + 4 * w))) as u8);
    assert_eq!(from.as_slice(), (0..120).collect::<Vec<u8>>());
    let expected = View::from_fn([5, 4, 3, 2], |[w, z, y, x]| from[[x, y, z, w]]).into_vec();
    on_all(|device| {
        let g = Graph::new(device);
        let (from, to) = (g.upload(from.as_slice()), g.scratch(121).slice(1..));
        let kernel = ReverseAxes { from: from.shaped([2, 3, 4, 5]), to: to.shaped([5, 4, 3, 2]) };
        g.dispatch::<ReverseAxes<u8>>(kernel, [2, 3, 4]);
        assert_eq!(finish(&g, to)?, expected);
        Ok(())
    });
}

#[kernel]
fn tally(a: &mut View<u32, 1>, b: &mut View<u32, 1>, counts: &View<Atomic<u32>, 2>) {
    for at in -1..5 {
        let chosen = if at % 2 == 0 { &mut *a } else { &mut *b };
        if let Some(cell) = chosen.get_mut([at]) {
            *cell += 10;
            counts[[at as usize % 2, 1]].fetch_add(*cell);
        }
    }
    a.as_mut_slice()[1] = b.as_slice().iter().sum();
}

#[test]
fn the_kept_function_runs_on_the_host() {
    let (mut a, mut b) = (View::new([3], vec![1, 2, 3]), View::new([4], vec![4, 5, 6, 7]));
    let counts = View::from_fn([2, 2], |_| Atomic::new(0));
    tally(&mut a, &mut b, &counts);
    let counts: Vec<_> = counts.as_slice().iter().map(Atomic::load).collect();
    let expected = [a.as_slice(), b.as_slice(), &counts].concat();
    on_all(|device| {
        let g = Graph::new(device);
        let all = g.upload(&[1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0]);
        let (a, b) = (all.slice(..3).shaped([3]), all.slice(3..7).shaped([4]));
        g.dispatch(Tally { a, b, counts: all.slice(7..).shaped([2, 2]) }, 1);
        assert_eq!(finish(&g, all)?, expected);
        Ok(())
    });
}

const POKE_LINE: u32 = line!() + 3;
#[kernel]
fn poke(at: [usize; 2], image: &mut View<u32, 2>) {
    image[at] = 1;
}

#[test]
fn each_axis_is_checked_and_a_stray_store_is_dropped() {
    on_all(|device| {
        let pixels = device.zeros(6)?;
        for at in [[3, 0], [0, 2], [0, 0x5555_5556]] {
            let g = Graph::new(device);
            g.dispatch(Poke { at, image: g.import(&pixels).shaped([3, 2]) }, 1);
            let outcome = g.run();
            assert_eq!(pixels.to_vec()?, [0; 6]);
            if cfg!(debug_assertions) {
                let said = format!("the shape is [3, 2] but the index is {at:?}");
                let error = assert_names(outcome, &[&said]);
                let fault = error.fault().unwrap();
                assert_eq!((fault.kind(), fault.line()), (FaultKind::Bounds, POKE_LINE));
            }
        }
        Ok(())
    });
}

#[test]
fn a_shape_must_fit_its_slot() {
    for (shape, said) in [([4, 2], "[4, 2]"), ([-3, -2], "[-3, -2]"), ([i64::MAX, 6], ", 6]")] {
        assert_refused(&Device::cpu(), &["`image`", said, "6 elements"], |g| {
            g.dispatch(Poke { at: [0, 0], image: g.zeros(6).shaped(shape) }, 1)
        });
    }
}

#[kernel(workgroup = [8, 8])]
fn number_pixels(image: &mut View<u32, 2>) {
    let ([x, y, _], [width, height]) = (global_id(), image.shape());
    if x < width && y < height {
        image[[x, y]] = (10 * y + x) as u32;
    }
}

#[test]
fn a_view_that_is_filled_needs_no_clear_and_can_be_reshaped() -> Result<()> {
    let g = Graph::new(&gpu());
    let pixels = g.scratch(6);
    let node = g.dispatch(NumberPixels { image: pixels.shaped([3, 2]) }, [4, 2]);
    let out = g.read(pixels);
    let mut plan = g.compile()?;
    assert_eq!(plan.summary().steps, 2, "{plan}");
    assert_eq!(plan.run()?[out], [0, 1, 2, 10, 11, 12]);
    plan.set(node, |k| k.image = pixels.shaped([2, 3]))?;
    assert_eq!(plan.run()?[out], [0, 1, 10, 11, 0, 0]);
    assert_names(plan.set(node, |k| k.image = pixels.shaped([2, 2])), &["[2, 2]", "6 elements"]);
    Ok(())
}

#[kernel(workgroup = [8, 8])]
fn number_by_hand(image: &mut [u32], width: usize, height: usize) {
    let [x, y, _] = global_id();
    if x < width && y < height {
        image[y * width + x] = (10 * y + x) as u32;
    }
}

#[test]
fn a_view_takes_no_more_work_than_indexing_by_hand() {
    let operations = |wgsl: &str| {
        let body = &wgsl[wgsl.find("fn number_").unwrap()..wgsl.find("@compute").unwrap()];
        ["if ", "select(", "min(", " * ", " + ", " < "].map(|it| body.matches(it).count())
    };
    let (view, by_hand) = (NumberPixels::WGSL, NumberByHand::WGSL);
    assert_eq!(operations(view), operations(by_hand), "{view}\n{by_hand}");
}

//! Stores of single bytes and halves, in each way that a device has for them.

use crate::support::{everywhere, finish, gpu, plain_gpu};
use kernelgraph::prelude::*;
use kernelgraph::wgpu::Features;

/// Some threads skip their store, so that words are made up only here and there.
#[gpu]
fn paints(x: usize, y: usize) -> bool {
    !(x * 7 + y).is_multiple_of(23)
}

#[kernel(workgroup = [16, 4])]
fn paint(width: usize, is_mirrored: bool, pixels: &mut [u8]) {
    let [x, y, _] = global_id();
    if paints(x, y) {
        pixels[y * width + if is_mirrored { width - 1 - x } else { x }] = (3 * x + y) as u8;
    }
}

#[test]
fn bytes_are_stored_wherever_rows_start_and_whoever_takes_part() {
    everywhere(|device| {
        for (width, skip, is_mirrored) in
            [(64, 0, false), (61, 0, false), (50, 3, false), (64, 0, true)]
        {
            let mut expected = vec![0xa5; skip + width * 9 + 5];
            let g = Graph::new(device);
            let all = g.upload(&expected);
            let pixels = all.slice(skip..skip + width * 9);
            g.dispatch(Paint { width, is_mirrored, pixels }, [width, 9]);
            for (x, y) in
                (0..width * 9).map(|at| (at % width, at / width)).filter(|&(x, y)| paints(x, y))
            {
                let column = if is_mirrored { width - 1 - x } else { x };
                expected[skip + y * width + column] = (3 * x + y) as u8;
            }
            assert_eq!(finish(&g, all)?, expected, "rows of {width} from byte {skip}");
        }
        Ok(())
    });
}

#[kernel]
fn stir(triples: &mut [[i16; 3]], halves: &mut [u16]) {
    let i = global_index();
    let [a, b, c] = triples[i];
    triples[i] = [c, a.wrapping_neg(), b >> 1];
    halves[i] ^= a as u16;
}

#[test]
fn halves_keep_every_bit_at_any_offset() {
    everywhere(|device| {
        for skip in [0, 1] {
            // They hold every pattern that an `f16` would take for NaN, or flush.
            let mut halves = Vec::from_iter((0..=u16::MAX).chain([7, 8]));
            let mut triples =
                Vec::from_iter(halves.iter().map(|&it| [it as i16 / 3, !it as i16, 5]));
            let (g, part) = (Graph::new(device), skip..halves.len() - 1);
            let slots = (g.upload(&triples), g.upload(&halves));
            let kernel =
                Stir { triples: slots.0.slice(part.clone()), halves: slots.1.slice(part.clone()) };
            g.dispatch(kernel, part.len());
            let found = (g.read(slots.0), g.read(slots.1));
            for i in part {
                let [a, b, c] = triples[i];
                (triples[i], halves[i]) = ([c, a.wrapping_neg(), b >> 1], halves[i] ^ a as u16);
            }
            let results = g.run()?;
            assert!(results[found.0] == triples && results[found.1] == halves, "from {skip} on");
        }
        Ok(())
    });
}

/// Its loop keeps it to one element for each thread.
#[kernel]
fn count_down(#[each] start: u32, #[each] steps: &mut u8, #[each] rest: &mut f16) {
    let mut left = start;
    while left > 9 {
        (left, *steps) = (left / 3, *steps + 1);
    }
    *rest = f16::from_f32(left as f32);
}

#[test]
fn each_elements_are_stored_one_by_one_too() {
    everywhere(|device| {
        let (g, starts) = (Graph::new(device), Vec::from_iter((0..1001).map(|it| it * it)));
        let (steps, rest) = (g.upload(&[1; 1001]), g.scratch(1001));
        g.map(CountDown { start: g.upload(&starts), steps, rest });
        let (steps, rest) = (g.read(steps), g.read(rest));
        let results = g.run()?;
        for (at, &start) in starts.iter().enumerate() {
            let mut expected = (1, f16::ZERO);
            count_down(start, &mut expected.0, &mut expected.1);
            assert_eq!((results[steps][at], results[rest][at]), expected, "from {start}");
        }
        Ok(())
    });
}

const LINE_OF_THE_STORE: u32 = line!() + 3;
#[kernel]
fn number(out: &mut [u16]) {
    out[global_index()] = 1;
}

#[test]
fn the_plan_names_the_line_that_needs_atomics() {
    let remark = format!("stores into `out` by atomics at {}:{LINE_OF_THE_STORE}", file!());
    for device in [gpu(), plain_gpu()] {
        let g = Graph::new(&device);
        let out = g.scratch(100);
        g.dispatch(Number { out }, 100);
        g.read(out);
        let text = g.compile().unwrap().to_string();
        let has_shorts = device.capabilities().features.contains(Features::SHADER_I16);
        assert_eq!(text.contains(&remark), !has_shorts, "{text}");
    }
}

#[kernel]
fn store_and_load(bytes: &mut [u8], seen: &mut [u32]) {
    bytes[global_index()] = 1;
    seen[global_index()] = bytes[global_index() % seen.len()].into();
}

#[test]
fn bytes_are_joined_only_if_their_thread_is_done_with_them() {
    let is_joined = |record: fn(&Graph, Slot<u8>)| {
        let g = Graph::new(&gpu());
        let bytes = g.zeros(64);
        record(&g, bytes);
        g.read(bytes);
        g.compile().unwrap().to_string().contains("unless neighbours fill a word")
    };
    let joins = is_joined(|g, pixels| {
        _ = g.dispatch(Paint { width: 16, is_mirrored: false, pixels }, [16, 4])
    });
    assert_eq!(joins, gpu().capabilities().features.contains(Features::SUBGROUP));
    assert!(!is_joined(|g, bytes| _ = g.dispatch(StoreAndLoad { bytes, seen: g.zeros(64) }, 64)));
}

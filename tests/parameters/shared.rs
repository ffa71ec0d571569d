//! Shared memory whose length is a `#[spec]` value.

use crate::on_all;
use crate::support::*;
use kernelgraph::prelude::*;

#[kernel(workgroup = 8)]
fn stage(
    #[shared(len = n)] words: &mut [u32],
    #[shared(len = n)] bytes: &mut [u8],
    #[shared(len = n)] points: &mut [Vec4],
    #[shared(len = bins)] counts: &[Atomic<u32>],
    #[spec] n: usize,
    #[spec] bins: u32,
    #[each] out: &mut u32,
) {
    for at in (local_index()..words.len()).step_by(8) {
        words[at] += at as u32;
        bytes[at] += at as u8;
        points[at] += Vec4::ONE;
        counts[at % counts.len()].fetch_add(1);
    }
    barrier();
    *out = words.iter().sum::<u32>() + bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>();
    *out += points.iter().map(|point| point.w as u32).sum::<u32>() + counts[0].load();
    if n > 40 {
        *out += words[40];
    }
}

#[test]
fn it_has_that_length_and_starts_as_zeros() {
    on_all(|device| {
        for n in [0, 3, 301] {
            let g = Graph::new(device);
            let out = g.scratch(160);
            g.map(Stage { n, bins: 2, out });
            let sums: usize = (0..n).map(|at| at + at % 256 + 1).sum();
            let expected = sums + n.div_ceil(2) + if n > 40 { 40 } else { 0 };
            assert_eq!(finish(&g, out)?, [expected as u32; 160], "with {n} elements");
        }
        Ok(())
    });
}

#[kernel(workgroup = 2)]
fn poke(#[spec] n: u32, at: usize, #[shared(len = n)] tile: &mut [f32], out: &mut [f32]) {
    tile[at] = 1.0;
    barrier();
    out[local_index()] = tile[at];
}

#[test]
fn it_is_checked_against_its_length_and_the_device() {
    for (device, n) in [(plain_gpu(), 4097), (plain_gpu(), u32::MAX), (Device::cpu(), u32::MAX)] {
        assert_refused(&device, &["bytes of workgroup memory"], |g| {
            g.dispatch(Poke { n, at: 0, out: g.zeros(2) }, 2)
        });
    }
    let record = |g: &Graph, n, at| _ = g.dispatch(Poke { n, at, out: g.zeros(2) }, 2);
    on_all(|device| {
        let g = Graph::new(device);
        record(&g, 5, 5);
        if cfg!(debug_assertions) {
            assert_names(g.run(), &["the length is 5 but the index is 5"]);
        }
        Ok(())
    });
    let run = |device| {
        let g = Graph::new(&device);
        record(&g, 4096, 4095);
        g.run()
    };
    run(plain_gpu()).unwrap();
    assert_names(run(Device::sanitizer()), &["`tile[4095]`"]);
}

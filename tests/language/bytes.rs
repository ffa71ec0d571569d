//! `bytemuck::cast` keeps the host's layout.

use crate::oracle::DEVICES;
use kernelgraph::bytemuck::{self, Pod, Zeroable, cast};
use kernelgraph::prelude::*;

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Mixed {
    wide: i64,
    real: f32,
    half: f16,
    small: [i8; 2],
}

/// Its fields split some of those of [`Mixed`], and join others.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
struct Recut {
    first: [u8; 2],
    second: i16,
    rest: [u32; 3],
}

#[kernel]
fn recast(#[each] x: Mixed, #[each] recut: &mut Recut, #[each] wide: &mut [u64; 2]) {
    *recut = cast(x);
    *wide = bytemuck::cast::<Recut, [u64; 2]>(*recut);
}

#[test]
fn a_cast_gives_the_same_bytes() {
    let mixed = |i: i8| Mixed {
        wide: i64::from(i) * 0x0123_4567_89ab_cdef,
        real: f32::from(i) / 7.0,
        half: f16::from_f32(f32::from(i) / 3.0),
        small: [i, -i],
    };
    let x: Vec<_> = (-9..9).map(mixed).collect();
    for device in &*DEVICES {
        if !device.capabilities().supports::<Recast>() {
            skips::cannot_run(format!("{device} has no 64-bit integers"));
            continue;
        }
        let g = Graph::new(device);
        let (recut, wide) = (g.scratch(x.len()), g.scratch(x.len()));
        g.map(Recast { x: g.upload(&x), recut, wide });
        let (recut, wide) = (g.read(recut), g.read(wide));
        let results = g.run().unwrap();
        assert_eq!(&results[recut], bytemuck::cast_slice::<_, Recut>(&x), "on {device}");
        assert_eq!(&results[wide], bytemuck::cast_slice::<_, [u64; 2]>(&x), "on {device}");
    }
}

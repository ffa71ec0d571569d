//! `#[each]` slots that are larger than a binding, under every kind of grid.

use super::noise;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Kernel, wgpu};
use std::sync::LazyLock;

const BINDING_BYTES: u64 = 16 << 10;

fn small_bindings() -> &'static Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| {
        let limits =
            wgpu::Limits { max_storage_buffer_binding_size: BINDING_BYTES, ..Default::default() };
        Device::options().features(wgpu::Features::empty()).limits(limits).open_gpu().unwrap()
    });
    &DEVICE
}

/// Runs a kernel over slots at two offsets, with the grid given by the host and by the device.
/// `change` is what a thread adds to its `y`, given its `x` and its global id.
fn check<K: Kernel>(
    kernel: impl Fn(Slot<u8>, Slot<u32>) -> K,
    (unit, sides): (fn(Grid) -> Grid, [usize; 3]),
    change: impl Fn(u8, [usize; 3]) -> u32,
) {
    let [width, height, depth] = sides;
    let (threads, len) = (width * height * depth, width * height * depth + 9);
    let (bytes, words) = (noise::<u8>(len, 1), noise::<u32>(len, 2));
    for (start, is_indirect) in [(0, false), (3, false), (0, true), (3, true)] {
        let mut expected = words.clone();
        for i in 0..threads {
            let id = [i % width, i / width % height, i / width / height];
            expected[start + i] = words[start + i].wrapping_add(change(bytes[start + i], id));
        }
        let g = Graph::new(small_bindings());
        let (x, y) = (g.upload(&bytes), g.upload(&words));
        let counts = g.upload(&sides.map(|side| side as u32));
        let grid = if is_indirect { counts.into() } else { sides.into() };
        g.dispatch(kernel(x.slice(start..), y.slice(start..)), unit(grid));
        let out = g.read(y);
        assert!(
            g.run().unwrap()[out] == expected,
            "{sides:?} from {start}, indirect: {is_indirect}"
        );
    }
}

#[kernel]
fn by_index(#[each] x: u8, #[each] y: &mut u32) {
    *y = y.wrapping_add(u32::from(x) + global_index() as u32);
}

#[kernel(workgroup = [8, 4, 2])]
fn by_place(#[each] x: u8, #[each] y: &mut u32) {
    let [a, b, c] = global_id();
    *y = y.wrapping_add(u32::from(x) + (a + 1000 * b + 7 * c) as u32);
}

#[test]
fn threads_that_work_alone_are_split_anywhere() {
    for sides in [[20_001, 1, 1], [9001, 3, 1], [37, 21, 29]] {
        let index = |[a, b, c]: [usize; 3]| (a + sides[0] * (b + sides[1] * c)) as u32;
        check(|x, y| ByIndex { x, y }, (Grid::from, sides), |x, id| u32::from(x) + index(id));
        let place = |[a, b, c]: [usize; 3]| (a + 1000 * b + 7 * c) as u32;
        check(|x, y| ByPlace { x, y }, (Grid::from, sides), |x, id| u32::from(x) + place(id));
    }
}

#[kernel(workgroup = [12, rows])]
fn by_group(#[spec] rows: u32, #[each] x: u8, #[each] y: &mut u32, #[shared] sum: &Atomic<u32>) {
    sum.fetch_add(global_id()[1] as u32);
    barrier();
    *y = y.wrapping_add(u32::from(x) + sum.load() + rows);
}

#[test]
fn threads_that_cooperate_stay_together() {
    for (rows, sides) in [(1, [12_012, 1, 1]), (1, [4800, 3, 1]), (4, [252, 32, 3])] {
        let sum = |row: usize| 12 * (row - row % rows..).take(rows).sum::<usize>();
        let kernel = |x, y| ByGroup { rows: rows as u32, x, y };
        check(kernel, (Grid::covering, sides), |x, [_, row, _]| {
            u32::from(x) + (sum(row) + rows) as u32
        });
    }
}

#[test]
fn a_workgroup_that_spans_more_than_a_binding_is_refused() {
    for is_indirect in [false, true] {
        let g = Graph::new(small_bindings());
        let (sides, y) = ([2400u32, 4], g.zeros(9600));
        let grid = if is_indirect { Grid::covering(g.upload(&sides)) } else { sides.into() };
        g.dispatch(ByGroup { rows: 4, x: g.zeros(9600), y }, grid);
        g.read(y);
        let error = g.run().err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(error.to_string().contains("binding"), "{error}");
    }
}

#[kernel]
fn swap_ends(#[each] x: &mut [u8; 5001]) {
    x.swap(0, 5000);
}

#[test]
fn a_binding_may_hold_fewer_elements_than_a_workgroup_has_threads() {
    let mut expected = noise::<[u8; 5001]>(11, 3);
    let g = Graph::new(small_bindings());
    let x = g.upload(&expected);
    g.map(SwapEnds { x });
    let out = g.read(x);
    expected.iter_mut().for_each(swap_ends);
    assert!(g.run().unwrap()[out] == expected);
}

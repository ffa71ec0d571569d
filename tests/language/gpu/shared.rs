//! Shared memory: it starts as zeros, and each load of it happens once.

use super::expect;
use kernelgraph::prelude::*;

/// Enough that a device gives later ones the memory which earlier ones have used.
const GROUPS: usize = 40;

/// Whether the entry point, which comes last, zeroes any of this variable.
fn zeroes(wgsl: &str, variable: &str) -> bool {
    let (_, entry_point) = wgsl.split_once("fn main(").unwrap();
    entry_point.contains(&format!("{variable}["))
}

#[kernel(workgroup = 48)]
fn untouched(
    #[each] y: &mut u32,
    #[shared] words: &mut [u32; 100],
    #[shared] rows: &mut [[f32; 4]; 48],
    #[shared] bytes: &mut [u8; 53],
    #[shared] count: &Atomic<i32>,
) {
    let lane = local_index();
    *y = words[lane] | words[99 - lane] | u32::from(bytes[52 - lane]) | count.load() as u32;
    *y |= rows[lane].iter().fold(0, |all, x| all | x.to_bits());
    barrier();
    (words[lane], words[99 - lane], rows[47 - lane], bytes[52 - lane]) = (1, 2, [3.0; 4], 4);
    count.fetch_add(5);
    barrier();
    *y += words[47 - lane] + u32::from(bytes[lane + 5]) + rows[lane][1] as u32;
    *y += count.load() as u32;
}

#[kernel(workgroup = [side, 2])]
fn any_size(#[spec] side: u32, #[each] y: &mut u32, #[shared] tile: &mut [u32; 70]) {
    let _ = side;
    *y = tile[69 - local_index()];
    barrier();
    tile[69 - local_index()] = 1;
    barrier();
    *y += tile[69];
}

#[test]
fn what_is_read_first_is_zero() {
    expect(&[1 + 4 + 3 + 5 * 48; 48 * GROUPS], |g| {
        let y = g.zeros(48 * GROUPS);
        g.map(Untouched { y });
        y
    });
    for side in [3, 35] {
        expect(&vec![1; 2 * side * GROUPS], |g| {
            let y = g.zeros(2 * side * GROUPS);
            g.dispatch(AnySize { side: side as u32, y }, [side * GROUPS, 2]);
            y
        });
    }
}

/// Only `whole`, `strided` and `staged` are sure to be filled before they are read.
#[kernel(workgroup = [8, 4])]
#[allow(clippy::too_many_arguments)]
fn fill_first(
    rounds: u32,
    #[each] y: &mut u32,
    #[shared] whole: &mut [[u32; 8]; 4],
    #[shared] strided: &mut [u32; 1000],
    #[shared] staged: &mut [u32; 32],
    #[shared] but_one: &mut [u32; 32],
    #[shared] odd: &mut [u32; 64],
    #[shared] perhaps: &mut [u32; 32],
    #[shared] cut_short: &mut [u32; 96],
) {
    let ([x, row, _], lane) = (local_id(), local_index());
    whole[row][x] = 1;
    for i in (lane..1000).step_by(32) {
        strided[i] = 2;
    }
    if lane != 20 {
        but_one[lane] = 4;
    }
    odd[2 * lane + 1] = 8;
    for _ in 0..rounds {
        (staged[lane], perhaps[lane]) = (1, 1);
        barrier();
        *y += staged[(lane + rounds as usize) % 32];
        barrier();
    }
    for i in (lane..96).step_by(32) {
        if i >= 64 + rounds as usize {
            break;
        }
        cut_short[i] = 16;
    }
    barrier();
    let at = (31 - lane + rounds as usize) % 32;
    *y += whole[at / 8][at % 8] + strided[at * 32] + but_one[at] + odd[at] + perhaps[at];
    *y += cut_short[3 * at];
    // Whatever the next workgroup is not given afresh, it finds spoilt.
    barrier();
    (but_one[lane], odd[lane], perhaps[lane], cut_short[64 + lane]) = (!0, !0, !0, !0);
}

#[test]
fn only_what_can_be_read_first_is_zeroed() {
    let thread = |lane: usize| {
        let at = 31 - lane;
        3 + 4 * u32::from(at != 20) + 8 * (at as u32 % 2) + 16 * u32::from(3 * at < 64)
    };
    expect(&Vec::from_iter((0..32 * GROUPS).map(|i| thread(i % 32))), |g| {
        let y = g.zeros(32 * GROUPS);
        g.dispatch(FillFirst { rounds: 0, y }, [8, 4 * GROUPS]);
        y
    });
    let variables = ["whole", "strided", "staged", "but_one", "odd", "perhaps", "cut_short"];
    let zeroed: Vec<_> =
        variables.into_iter().filter(|name| zeroes(FillFirst::WGSL, name)).collect();
    assert_eq!(zeroed, variables[3..], "{}", FillFirst::WGSL);
}

#[kernel(workgroup = 64)]
fn race_for_index(
    y: &mut [u32],
    #[shared] at: &mut u32,
    #[shared] tile: &mut [u32; 64],
    #[shared] bytes: &mut [u8; 16000],
) {
    if local_index() == 63 {
        (*at, y[0]) = (1 << 20, 1 << 20);
    }
    tile[*at as usize] = 1;
    bytes[y[0] as usize] = 1;
    barrier();
    y[local_index() + 1] = tile[local_index()] + u32::from(bytes[local_index()]);
}

/// With two loads, a race could give the guard a good index and the store a bad one.
#[test]
fn an_index_is_loaded_once_for_its_guard_and_its_store() {
    let (kernel, _) = RaceForIndex::WGSL.split_once("fn main(").unwrap();
    for place in ["at[0u]", "y[0u]"] {
        let loads = kernel.matches(place).count() - kernel.matches(&format!("{place} =")).count();
        assert_eq!(loads, 1, "{kernel}");
    }
}

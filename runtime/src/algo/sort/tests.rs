//! The paths of a pass that the device at hand would not take by itself.

use super::{Order, Payload, Records, Sorting};
use crate::{Device, Graph};

const ONE_TILE: usize = 3000;
const MANY_TILES: usize = 17_000;

/// Two passes. If they are not bare, the keys have further bits, which show whether they are stable.
fn check(device: &Device, len: usize, change: impl Fn(Sorting) -> Sorting) {
    let g = Graph::new(device);
    let coding = Order::ASCENDING.low_bits(16).coding::<u32>().unwrap();
    let sorting = change(Sorting::new(&g, coding, Payload::Nothing, len.into()));
    let (mut random, mask) =
        (fastrand::Rng::with_seed(1), if sorting.is_bare { 0xffff } else { !0 });
    let mut keys: Vec<u32> = std::iter::repeat_with(|| random.u32(..) & mask).take(len).collect();
    let (sorted, none) = (g.scratch(len), g.workspace(0));
    let from = Records { keys: g.upload(&keys), values: none };
    sorting.record(&g, from, Records { keys: sorted, values: none });
    let sorted = g.read(sorted);
    keys.sort_by_key(|&key| key as u16);
    assert!(g.run().unwrap()[sorted] == keys, "wrong on {device}");
}

#[test]
fn a_tile_that_never_posts_is_counted_again() {
    for device in [Device::gpu().unwrap(), Device::cpu()] {
        // Every odd tile is unseen, and then all but the first.
        for unseen in [1, u32::MAX] {
            check(&device, MANY_TILES, |it| Sorting { unseen, ..it });
        }
    }
}

#[test]
fn a_hasty_ranking_that_goes_wrong_is_made_again() {
    for (len, is_bare) in [(ONE_TILE, false), (MANY_TILES, false), (MANY_TILES, true)] {
        check(&Device::cpu(), len, |it| Sorting { is_hasty: true, is_bare, ..it });
    }
}

#[test]
fn a_careful_ranking_is_right_on_a_gpu() {
    for len in [ONE_TILE, MANY_TILES] {
        check(&Device::gpu().unwrap(), len, |it| Sorting { is_hasty: false, ..it });
    }
}

#[test]
fn tiles_may_go_by_index_in_whatever_order_workgroups_start() {
    for device in [Device::gpu().unwrap(), Device::cpu(), Device::sanitizer()] {
        check(&device.said_to_start_in_order(4), MANY_TILES, |it| it);
    }
}

#[test]
fn a_tile_is_neither_zeroed_nor_counted_behind_guards() {
    let text = super::pass::PlaceKeys::WGSL;
    assert!(text.contains("atomicStore(&bins[k") && !text.contains("sorted[k"));
    assert!(text.contains("atomicAdd(&bins[min(min("));
}

//! The pass whose tiles never see the posts of some others, as if those had stalled.

use super::{Order, Payload, Records, Sorting};
use crate::{Device, Graph};

fn check(device: &Device, len: usize, unseen: u32) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut keys: Vec<u32> = std::iter::repeat_with(|| random.u32(..)).take(len).collect();
    let g = Graph::new(device);
    let (sorted, none) = (g.scratch(len), g.workspace(0));
    let coding = Order::ASCENDING.low_bits(11).coding::<u32>().unwrap();
    let sorting = Sorting { coding, payload: Payload::Nothing, size: len.into(), unseen };
    let from = Records { keys: g.upload(&keys), values: none };
    sorting.record(&g, from, Records { keys: sorted, values: none });
    let sorted = g.read(sorted);
    keys.sort_by_key(|key| key % (1 << 11));
    assert!(g.run().unwrap()[sorted] == keys, "wrong on {device}");
}

#[test]
fn a_tile_that_never_posts_is_counted_again() {
    for device in [Device::gpu().unwrap(), Device::cpu()] {
        // Every odd tile is unseen, and then all but the first.
        check(&device, 17_000, 1);
        check(&device, 17_000, u32::MAX);
    }
}

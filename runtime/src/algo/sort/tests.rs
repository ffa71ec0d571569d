//! The pass whose tiles never see the posts of some others, as if those had stalled.

use super::{Order, Payload, Records, Sorting};
use crate::{Device, Graph};

#[test]
fn a_tile_that_never_posts_is_counted_again() {
    let mut random = fastrand::Rng::with_seed(1);
    let keys: Vec<u32> = std::iter::repeat_with(|| random.u32(..)).take(17_000).collect();
    let mut expected = keys.clone();
    expected.sort_by_key(|key| key % (1 << 11));
    for device in [Device::gpu().unwrap(), Device::cpu()] {
        // Every odd tile is unseen, and then all but the first.
        for unseen in [1, u32::MAX] {
            let g = Graph::new(&device);
            let (sorted, none) = (g.scratch(keys.len()), g.workspace(0));
            let coding = Order::ASCENDING.low_bits(11).coding::<u32>().unwrap();
            let sorting =
                Sorting { coding, payload: Payload::Nothing, size: keys.len().into(), unseen };
            let from = Records { keys: g.upload(&keys), values: none };
            sorting.record(&g, from, Records { keys: sorted, values: none });
            let sorted = g.read(sorted);
            assert!(g.run().unwrap()[sorted] == expected, "wrong on {device}");
        }
    }
}

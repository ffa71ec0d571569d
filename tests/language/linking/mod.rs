//! Kernels reach `#[gpu]` items however Rust lets them, and then compute what the host computes.

mod bindings;
mod bodies;
mod choices;
mod crates;
mod generics;
mod globs;
mod impls;
mod mirrors;
mod modules;
mod names;
mod scale;

use kernelgraph::Kernel;
use kernelgraph::prelude::*;
use std::sync::LazyLock;

static DEVICES: LazyLock<[Device; 2]> =
    LazyLock::new(|| [Device::cpu(), Device::gpu().expect("the tests need a wgpu adapter")]);

/// Maps a kernel over some words on each device, and compares with `host`, the kept function.
#[track_caller]
fn check<K: Kernel>(bind: impl Fn(Slot<u32>) -> K, host: impl Fn(&mut u32)) {
    let input = [0, 1, 2, 3, 4, 5, 6, 7, 100, 1001, 40_000];
    let mut expected = input;
    expected.iter_mut().for_each(host);
    assert_ne!(expected, input, "a kernel that changes nothing shows nothing");
    for device in &*DEVICES {
        let g = Graph::new(device);
        let x = g.upload(&input);
        g.map(bind(x));
        let out = g.read(x);
        assert_eq!(g.run().unwrap()[out], expected, "on {device:?}");
    }
}

/// Declares a kernel that replaces each word with what `$body` makes of it, and its test.
macro_rules! agrees {
    ($test:ident, |$x:ident| $body:expr) => {
        #[kernelgraph::kernel(name = Subject)]
        fn subject(#[each] word: &mut u32) {
            let $x = *word;
            *word = $body;
        }

        #[test]
        fn $test() {
            $crate::linking::check(|word| Subject { word }, subject);
        }
    };
}
use agrees;

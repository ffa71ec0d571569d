//! The device's own count of its memory. The benchmark watches the whole process, over more runs.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::Result;
use kernelgraph::prelude::*;

fn on_fresh_devices(pool_limit: usize, test: impl Fn(&Device) -> Result<()>) {
    let options = Device::options().pool_limit(pool_limit);
    on(&[options.clone().open_cpu(), options.open_gpu().unwrap()], test);
}

#[test]
fn memory_is_counted_pooled_and_trimmed() {
    on_fresh_devices(64 << 20, |device| {
        let buffer = device.zeros::<u8>(1 << 20)?;
        assert_eq!(device.memory().in_use, 1 << 20);
        let g = Graph::new(device);
        finish(&g, g.zeros::<u8>(2 << 20))?;
        drop(buffer);
        let memory = device.memory();
        assert!(
            memory.in_use == 0 && memory.pooled >= 2 << 20 && memory.peak >= 3 << 20,
            "{memory:?}"
        );
        device.trim();
        assert_eq!(device.memory(), Default::default());
        Ok(())
    });
}

#[test]
fn recycled_memory_never_shows_through_zeros() {
    on_fresh_devices(64 << 20, |device| {
        for _ in 0..3 {
            let g = Graph::new(device);
            let x = g.zeros::<u32>(1001);
            g.map(Increment { x });
            assert_eq!(finish(&g, x)?, [1; 1001]);
            assert_eq!(device.zeros::<u32>(1001)?.to_vec()?, [0; 1001]);
        }
        Ok(())
    });
}

#[test]
fn replays_take_no_more_memory_than_the_first() {
    on_fresh_devices(64 << 20, |device| {
        let g = Graph::new(device);
        let (x, y) = (g.input(256), g.zeros(256));
        let (node, out) = (g.dispatch(Add { amount: 0, x, y }, 256), g.read(y));
        let (mut plan, mut first) = (g.compile()?, None);
        for run in 0..1000 {
            plan.write(x, &[run; 256])?;
            plan.set(node, |k| k.amount = run)?;
            plan.set_grid(node, 1 + run % 256)?;
            assert_eq!(plan.run()?[out][0], 2 * run);
            assert_eq!(device.memory(), *first.get_or_insert(device.memory()));
        }
        Ok(())
    });
}

#[test]
fn graphs_of_changing_sizes_keep_within_the_pools_bound() {
    const BOUND: usize = 1 << 20;
    on_fresh_devices(BOUND, |device| {
        let mut random = fastrand::Rng::with_seed(4);
        for amount in 0..300 {
            let (g, len) = (Graph::new(device), random.usize(1..50_000));
            let y = g.scratch(len);
            g.map(Add { amount, x: g.upload(&vec![1; len]), y });
            assert_eq!(finish(&g, y)?[len - 1], amount + 1);
            drop(g);
            assert!(
                device.memory().in_use == 0 && device.memory().pooled <= BOUND,
                "{:?}",
                device.memory()
            );
        }
        Ok(())
    });
}

//! What the planner saves shows in a plan's summary, and changes no result.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;

fn chain(g: &Graph, mut x: Slot<u32>, maps: u32) -> Slot<u32> {
    for amount in 1..=maps {
        let y = g.scratch(x.len());
        g.map(Add { amount, x, y });
        x = y;
    }
    x
}

#[test]
fn maps_fuse_unless_that_is_switched_off() {
    on_gpus(|device| {
        for (fusion, dispatches, buffers) in [(true, 1, 1), (false, 8, 2)] {
            let g = Graph::new(device);
            g.set_fusion(fusion);
            let (out, mut plan) = (g.read(chain(&g, g.upload(&[100; 1001]), 8)), g.compile()?);
            assert_eq!(
                (plan.summary().dispatches, plan.summary().transient_buffers),
                (dispatches, buffers),
                "{plan}"
            );
            assert_eq!(plan.run()?[out], [136; 1001]);
        }
        Ok(())
    });
}

#[test]
fn a_slot_in_registers_is_not_confused_with_the_next_tenant_of_its_buffer() {
    on_gpus(|device| {
        let g = Graph::new(device);
        let (early, late, total) = (g.scratch(4), g.scratch(4), g.upload(&[0; 4]));
        g.fill(early, 7);
        g.dispatch(Reverse { x: early, y: total }, 4);
        g.map(Add { amount: 1, x: total, y: late });
        g.map(Add { amount: 10, x: late, y: early });
        g.map(Accumulate { term: early, total });
        let (late, total, results) = (g.read(late), g.read(total), g.run()?);
        assert_eq!([results[late][0], results[total][0]], [8, 25]);
        Ok(())
    });
}

#[kernel]
fn look_up(table: &[f32], #[each] index: u8, #[each] y: &mut f32) {
    *y = table[index as usize];
}

#[kernel]
fn low_bits(#[each] x: u32, #[each] y: &mut u8) {
    *y = (x % 4) as u8;
}

#[test]
fn maps_of_different_types_and_with_tables_fuse() {
    on_gpus(|device| {
        let g = Graph::new(device);
        let (index, y) = (g.scratch(5), g.scratch(5));
        g.map(LowBits { x: chain(&g, g.upload(&[0, 1, 2, 3, 4]), 1), y: index });
        g.map(LookUp { table: g.upload(&[0.5, 1.5, 2.5, 3.5]), index, y });
        g.map(Saxpy { a: 1.0, x: y, y });
        assert_eq!(finish(&g, y)?, [3.0, 5.0, 7.0, 1.0, 3.0]);
        assert_eq!(g.compile()?.summary().fused_nodes, 4);
        Ok(())
    });
}

#[test]
fn unread_nodes_and_needless_clears_are_dropped() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, y) = (g.upload(&[1; 8]), g.zeros(8));
        chain(&g, x, 3);
        g.fill(y, 9);
        g.map(Add { amount: 1, x, y });
        assert_eq!(finish(&g, y)?, [2; 8]);
        let summary = g.compile()?.summary();
        assert_eq!((summary.steps, summary.dropped_nodes), (2, 4));
        Ok(())
    });
}

#[test]
fn independent_chains_share_their_barriers() {
    on_gpus(|device| {
        let g = Graph::new(device);
        g.set_fusion(false);
        let ends: Vec<_> = (0..10).map(|start| chain(&g, g.upload(&[start; 4]), 3)).collect();
        let reads: Vec<_> = ends.iter().map(|&end| g.read(end)).collect();
        let mut plan = g.compile()?;
        // wgpu gives each read its own.
        assert_eq!(plan.summary().barriers, 2 + reads.len(), "{plan}");
        let results = plan.run()?;
        (0..).zip(reads).for_each(|(start, read)| assert_eq!(results[read], [start + 6; 4]));
        Ok(())
    });
}

#[test]
fn a_hundred_thousand_nodes_run_on_a_small_stack() {
    const NODES: u32 = 100_000;
    let long_graphs = |device: &Device| {
        let g = Graph::new(device);
        let x = g.zeros(1);
        (0..NODES).for_each(|_| _ = g.dispatch(Increment { x }, 1));
        assert_eq!(finish(&g, x)?, [NODES]);

        let g = Graph::new(device);
        let mut x = g.zeros(1);
        for _ in 0..NODES {
            let y = g.scratch(1 << 18).slice(..1);
            g.dispatch(Add { amount: 1, x, y }, 1);
            x = y;
        }
        assert_eq!(finish(&g, x)?, [NODES]);
        assert!(device.memory().peak < 4 << 20, "{:?}", device.memory());
        Ok(())
    };
    let on_both = move || on(&[Device::cpu(), fresh_gpu()], long_graphs);
    if cfg!(target_family = "wasm") {
        // Its one stack is smaller still.
        return on_both();
    }
    std::thread::Builder::new().stack_size(2 << 20).spawn(on_both).unwrap().join().unwrap();
}

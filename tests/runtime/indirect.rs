//! Grids whose size an earlier kernel computed.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;

#[kernel]
fn collect_odd(#[each] x: u32, count: &Atomic<u32>) {
    if x % 2 == 1 {
        count.fetch_add(1);
    }
}

#[test]
fn a_kernel_sizes_the_next_one() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, count, y) = (g.input(1000), g.zeros(1), g.zeros(1000));
        g.map(CollectOdd { x, count });
        g.dispatch(Increment { x: y }, count);
        let (out, mut plan) = (g.read(y), g.compile()?);
        for odd in [301, 0, 1000, 1] {
            let flags = [vec![1; odd], vec![0; 1000 - odd]].concat();
            plan.write(x, &flags)?;
            assert_eq!(plan.run()?[out], flags);
        }
        Ok(())
    });
}

#[kernel(workgroup = [4, 2])]
fn shape(y: &[Atomic<u32>]) {
    barrier();
    y[3].fetch_add(1);
    for axis in 0..3 {
        y[axis].fetch_max(global_id()[axis] as u32 + 1);
    }
}

#[test]
fn a_slot_can_give_each_kind_of_grid() {
    everywhere(|device| {
        let g = Graph::new(device);
        let sides = g.upload(&[9, 5, 3, 2, 70_000]);
        let run = |grid| {
            let y = g.zeros(4);
            g.dispatch(Shape { y }, grid);
            finish(&g, y)
        };
        assert_eq!(run(Grid::covering(sides.slice(1..4)))?, [8, 4, 2, 64]);
        assert_eq!(run(Grid::groups(sides.slice(1..3)))?, [20, 6, 1, 120]);
        assert_eq!(run(Grid::groups(sides.slice(4..)))?, [280_000, 2, 1, 560_000]);
        Ok(())
    });
}

#[test]
fn a_dispatch_may_overwrite_its_own_grid() {
    everywhere(|device| {
        let g = Graph::new(device);
        let x = g.upload(&[2, 0, 0, 0]);
        g.dispatch(Increment { x }, x.slice(..1));
        g.dispatch(Increment { x }, x.slice(..1));
        assert_eq!(finish(&g, x)?, [4, 2, 1, 0]);
        Ok(())
    });
}

#[test]
fn a_bad_grid_is_the_error_that_a_fixed_one_would_be() {
    everywhere(|device| {
        assert_refused(device, &["Increment", "5 threads", "`x`", "4"], |g| {
            let x = g.zeros(4);
            g.dispatch(Increment { x }, g.upload(&[5]));
            g.read(x)
        });
        assert_refused(device, &["4294967296", "4294967295"], |g| {
            let y = g.zeros(4);
            g.dispatch(Store { i: 0, y }, g.upload(&[65_536, 65_536]));
            g.read(y)
        });
        assert_refused(device, &["Grid::covering"], |g| {
            g.dispatch(Shape { y: g.zeros(4) }, g.upload(&[4, 2]))
        });
        assert_refused(device, &["4 elements"], |g| {
            g.dispatch(Increment { x: g.zeros(4) }, g.zeros(4))
        });
        assert_refused(device, &["`grid`", "0..1"], |g| {
            g.dispatch(Increment { x: g.zeros(4) }, g.scratch(1))
        });
        Ok(())
    });
}

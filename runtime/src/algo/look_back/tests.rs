//! Workgroups that take their tiles by index, which a software driver starts out of order.

use crate::algo::{Sum, compact, inclusive_scan};
use crate::{Device, Graph};

#[test]
fn tiles_by_index_are_right_in_run_after_run() {
    // With no cores every dispatch counts as long, and gets a cleared board.
    for cores in [0, 128] {
        check(&Device::gpu().unwrap().said_to_start_in_order(cores), 70_001);
        check(&Device::sanitizer().said_to_start_in_order(cores), 17_001);
    }
}

fn check(device: &Device, len: usize) {
    let g = Graph::new(device);
    let x = g.input::<u32>(len);
    let length = g.length(len);
    let (x, sums, kept) = (x.first(length), g.zeros(len).first(length), g.zeros(len).first(length));
    g.repeat(2, |g| {
        g.copy(inclusive_scan(g, x, Sum), sums);
        g.copy(compact(g, x, x).0, kept);
    });
    let (sums, kept) = (g.read(sums), g.read(kept));
    let mut plan = g.compile().unwrap();
    for (run, len) in [(0, len), (1, len - 8000), (2, len)] {
        plan.set_length(length, len).unwrap();
        let mut data: Vec<u32> = (0..len as u32).map(|at| at % (3 + run)).collect();
        plan.write(x, &data).unwrap();
        let results = plan.run().unwrap();
        let running = data.iter().scan(0, |sum, it| {
            *sum += it;
            Some(*sum)
        });
        assert!(results[sums].iter().copied().eq(running));
        data.retain(|&it| it != 0);
        data.resize(len, 0);
        assert!(results[kept] == data);
    }
}

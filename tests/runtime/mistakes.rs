//! Each mistake is an error in the caller's words, with the line that recorded it.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::ErrorKind;
use kernelgraph::prelude::*;

#[test]
fn handles_of_another_graph_or_device_are_refused() {
    everywhere(|device| {
        let other = Graph::new(device);
        let foreign = other.zeros::<f32>(1000);
        assert_refused(device, &["Saxpy", "`x`", "another graph"], |g| {
            g.zeros::<u8>(3);
            g.map(Saxpy { a: 1.0, x: foreign, y: g.zeros(1000) })
        });
        assert_refused(device, &["label", "another graph"], |g| g.label(foreign, "x"));
        let buffer = Device::cpu().zeros::<u32>(4)?;
        assert_refused(device, &["import", "another device"], |g| g.read(g.import(&buffer)));
        Ok(())
    });
}

#[test]
#[cfg(panic = "unwind")]
#[should_panic(expected = "another graph")]
fn results_refuse_the_read_of_another_graph() {
    let [a, b] = [(); 2].map(|()| Graph::new(&Device::cpu()));
    let (foreign, _) = (a.read(a.upload(&[1u32])), b.read(b.upload(&[2u32])));
    let _ = b.run().unwrap()[foreign].len();
}

#[test]
fn a_written_range_may_not_overlap_another() {
    everywhere(|device| {
        let error = assert_refused(device, &["Reverse", "`x`", "`y`", "0..3"], |g| {
            let s = g.zeros(3);
            g.dispatch(Reverse { x: s, y: s }, 3)
        });
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert_refused(device, &["`x`", "`y`", "0..3", "2..5", "state"], |g| {
            let s = g.label(g.zeros(6), "state");
            g.map(Saxpy { a: 2.0, x: s.slice(0..3), y: s.slice(2..5) })
        });
        Ok(())
    });
}

#[kernel]
fn double(p: &u32, y: &mut u32) {
    *y = 2 * *p;
}

#[test]
fn lengths_must_fit() {
    everywhere(|device| {
        assert_refused(device, &["copy", "6", "5"], |g| g.copy(g.zeros::<u32>(6), g.zeros(5)));
        assert_refused(device, &["`x` has 3", "`y` has 4"], |g| {
            g.map(Saxpy { a: 1.0, x: g.zeros(3), y: g.zeros(4) })
        });
        assert_refused(device, &["`p` has 0", "1"], |g| {
            g.dispatch(Double { p: g.zeros(0), y: g.zeros(1) }, 1)
        });
        assert_refused(device, &["5 threads", "`x`", "4"], |g| {
            g.dispatch(Increment { x: g.zeros(4) }, 5)
        });
        assert_refused(device, &["Store", "dispatch"], |g| g.map(Store { i: 0, y: g.zeros(1) }));
        Ok(())
    });
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "that is the mistake")]
fn bad_slices_and_casts_surface_where_they_are_used() {
    everywhere(|device| {
        assert_refused(device, &["5..100", "8"], |g| g.read(g.zeros::<u32>(8).slice(5..100)));
        assert_refused(device, &["5..100", "8"], |g| {
            g.read(g.zeros::<u32>(8).slice(5..100).slice(..1))
        });
        assert_refused(device, &["3..2"], |g| g.read(g.zeros::<u32>(8).slice(3..2)));
        assert_refused(device, &[&format!("0..{}", usize::MAX as u128 + 1)], |g| {
            g.read(g.zeros::<u8>(8).slice(..=usize::MAX))
        });
        assert_refused(device, &["0..7", "4 bytes"], |g| g.read(g.zeros::<u8>(7).cast::<u32>()));
        assert_refused(device, &["1..5"], |g| g.read(g.zeros::<u8>(8).slice(1..5).cast::<u32>()));
        Ok(())
    });
}

#[kernel(workgroup = 192)]
fn odd_workgroup(y: &mut [u32]) {
    barrier();
    y[0] = 1;
}

#[test]
fn grids_have_limits() {
    everywhere(|device| {
        let store = |g: &Graph| Store { i: 0, y: g.zeros(1) };
        assert_refused(device, &["Store", "4294967295", "5000000000"], |g| {
            g.dispatch(store(g), 5_000_000_000_u64)
        });
        assert_refused(device, &["4294967295", "4294967296"], |g| {
            g.dispatch(store(g), [65_536, 65_536])
        });
        let sides = format!("{0} x {0} x {0}", usize::MAX);
        assert_refused(device, &["4294967295", &sides], |g| g.dispatch(store(g), [usize::MAX; 3]));
        assert_refused(device, &["-1", "negative"], |g| g.dispatch(store(g), [4, -1]));
        assert_refused(device, &["4294967295", "4294967424"], |g| {
            g.dispatch(OddWorkgroup { y: g.zeros(1) }, Grid::covering(u32::MAX))
        });
        assert_refused(device, &["BlockEnergy", "1000", "256", "Grid::covering"], |g| {
            g.dispatch(BlockEnergy { x: g.zeros(1000), sums: g.zeros(4) }, 1000)
        });
        Ok(())
    });
}

#[test]
fn a_spec_workgroup_must_be_in_range() {
    everywhere(|device| {
        let range = format!("1..={}", device.capabilities().limits.max_compute_workgroup_size_x);
        for size in [0, 4096] {
            assert_refused(device, &["`size`", &format!("is {size},"), &range], |g| {
                g.dispatch(LocalIds { size, y: g.zeros(1) }, 1)
            });
        }
        Ok(())
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_usize_must_fit_32_bits() {
    everywhere(|device| {
        assert_refused(device, &["`i`", "4294967296"], |g| {
            g.dispatch(Store { i: 1 << 32, y: g.zeros(1) }, 1)
        });
        Ok(())
    });
}

#[test]
fn scratch_must_be_written_before_it_is_read() {
    everywhere(|device| {
        assert_refused(device, &["4..8", "scratch"], |g| {
            let s = g.scratch::<u32>(8);
            g.fill(s.slice(0..4), 1);
            g.read(s)
        });
        assert_refused(device, &["Add", "`x`", "0..8"], |g| {
            let s = g.scratch(8);
            g.map(Add { amount: 1, x: s, y: s })
        });
        Ok(())
    });
}

#[test]
fn inputs_must_be_written_whole() {
    everywhere(|device| {
        assert_refused(device, &["input", "plan.write"], |g| g.read(g.input::<u32>(4)));
        let g = Graph::new(device);
        let (x, zeros) = (g.input::<u32>(4), g.zeros::<u32>(4));
        let mut plan = g.compile()?;
        assert_names(plan.write(x, &[1; 3]), &["3", "4"]);
        assert_names(plan.write(x.slice(..3), &[1; 3]), &["whole", "input"]);
        assert_names(plan.write(zeros, &[1; 4]), &["zeros", "input"]);
        assert_names(plan.write(g.input::<u32>(4), &[1; 4]), &["after this plan was compiled"]);
        assert_names(plan.write(Graph::new(device).input::<u32>(4), &[1; 4]), &["another graph"]);
        assert_names(plan.run(), &["plan.write"]);
        assert_names(device.zeros::<u8>(2)?.write(&[1]), &["1", "2"]);
        Ok(())
    });
}

#[test]
fn impossible_sizes_leave_the_device_usable() {
    const HUGE: usize = 1 << if usize::BITS == 64 { 46 } else { 31 };
    everywhere(|device| {
        assert_refused(device, &[&usize::MAX.to_string()], |g| g.read(g.zeros::<u32>(usize::MAX)));
        let g = Graph::new(device);
        assert_names(finish(&g, g.zeros::<u8>(HUGE)), &[&HUGE.to_string()]);
        assert_names(device.zeros::<u32>(usize::MAX), &[&usize::MAX.to_string()]);
        assert_names(device.zeros::<u8>(HUGE), &[&HUGE.to_string()]);

        let g = Graph::new(device);
        let y = g.upload(&[10.0, 20.0, 30.0]);
        g.map(Saxpy { a: 2.0, x: g.upload(&[1.0, 2.0, 3.0]), y });
        assert_eq!(finish(&g, y)?, [12.0, 24.0, 36.0]);
        Ok(())
    });
}

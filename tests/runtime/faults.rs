//! Where Rust would panic, race or never end, the plan and the device survive.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{DeviceKind, ErrorKind, Result};
use std::time::Duration;

/// Whether a kernel that would panic gives an error. The CPU executor may give one in any build.
const CHECKED: bool = cfg!(debug_assertions);

#[gpu]
fn put(y: &mut [u32]) {
    y[0] = global_index() as u32;
}

#[kernel]
fn race(y: &mut [u32]) {
    y[0] = global_index() as u32;
}

#[kernel]
fn race_in_helper(y: &mut [u32]) {
    put(y);
}

#[test]
fn a_race_gives_some_threads_value_and_the_sanitizer_reports_it() {
    let run = |device: &Device, in_helper: bool| {
        let g = Graph::new(device);
        let y = g.upload(&[u32::MAX]);
        if in_helper {
            g.dispatch(RaceInHelper { y }, 65_536);
        } else {
            g.dispatch(Race { y }, 65_536);
        }
        finish(&g, y)
    };
    for in_helper in [false, true] {
        everywhere(|device| run(device, in_helper).map(|y| assert!(y[0] < 65_536)));
        let error = assert_names(run(&Device::sanitizer(), in_helper), &["Race", "race", "y[0]"]);
        assert!(error.to_string().matches("thread").count() >= 2, "{error}");
    }
}

#[kernel]
fn store_if_next_fits(i: u32, y: &mut [u32]) {
    if i + 1 < y.len() as u32 {
        y[i as usize] = 1;
    }
}

#[kernel]
fn store_asserted(i: usize, y: &mut [u32]) {
    assert!(i < y.len());
    y[i] = 1;
}

/// Runs one thread on a slice of eight sevens, and asserts that they all stay.
fn stray<K: kernelgraph::Kernel>(
    device: &Device,
    range: std::ops::Range<usize>,
    kernel: impl Fn(Slot<u32>) -> K,
) -> Result<()> {
    let (g, sevens) = (Graph::new(device), device.upload(&[7u32; 8])?);
    g.dispatch(kernel(g.import(&sevens).slice(range)), 1);
    let result = g.run().map(drop);
    assert_eq!(sevens.to_vec()?, [7; 8]);
    result
}

#[test]
fn a_stray_write_is_judged_by_the_slots_own_length() {
    everywhere(|device| {
        for (range, i) in [(2..5, 3), (2..2, 0)] {
            let result = stray(device, range, |y| Store { i, y });
            if CHECKED || (device.kind() == DeviceKind::Cpu && result.is_err()) {
                let (index, len) = (format!("index is {i}"), format!("length is {i}"));
                let error = assert_names(
                    result,
                    &["Store", "kernels.rs:", "faults.rs:", "thread 0", &index, &len],
                );
                assert!(error.kind() == ErrorKind::Fault && error.fault().is_some());
            } else {
                result?;
            }
        }
        Ok(())
    });
}

#[kernel]
fn exchange_until_it_works(i: usize, y: &[Atomic<u32>], tries: &mut u32) {
    while *tries < 100 {
        *tries += 1;
        let old = y[i].load();
        if y[i].compare_exchange(old, old ^ 1).is_ok() {
            break;
        }
    }
}

#[test]
fn a_loop_of_stray_exchanges_ends() {
    on_gpus(|device| {
        let (g, tries) = (Graph::new(device), device.upload(&[0])?);
        let y = g.upload(&[7; 4]);
        g.dispatch(ExchangeUntilItWorks { i: 9, y, tries: g.import(&tries) }, 1);
        assert_eq!(g.run().is_err(), CHECKED);
        assert_eq!(tries.to_vec()?, [1]);
        Ok(())
    });
}

#[test]
fn neither_a_wrapping_test_nor_an_assert_removes_a_guard() {
    on_gpus(|device| {
        let i = u32::MAX as usize;
        assert_eq!(stray(device, 2..5, |y| StoreIfNextFits { i: u32::MAX, y }).is_err(), CHECKED);
        assert_eq!(stray(device, 2..5, |y| StoreAsserted { i, y }).is_err(), CHECKED);
        Ok(())
    });
}

#[kernel(workgroup = 8)]
fn divide(a: i32, b: i32, remainder: bool, y: &mut [i32]) {
    if local_index() == 3 {
        y[0] = if remainder { a % b } else { a / b };
    }
    barrier();
}

#[test]
fn a_bad_division_before_a_barrier_does_not_hang_or_spoil_the_plan() {
    everywhere(|device| {
        let g = Graph::new(device);
        let y = g.zeros(1);
        let (node, out) = (g.dispatch(Divide { a: 0, b: 1, remainder: false, y }, 8), g.read(y));
        let mut plan = g.compile()?;
        for (a, b, remainder, unchecked) in
            [(7, 0, false, 7), (7, 0, true, 0), (i32::MIN, -1, false, i32::MIN)]
        {
            plan.set(node, |k| *k = Divide { a, b, remainder, y })?;
            match plan.run() {
                Ok(results) if !CHECKED => assert_eq!(results[out], [unchecked]),
                result => {
                    assert!(CHECKED || device.kind() == DeviceKind::Cpu);
                    assert_names(
                        result,
                        &["Divide", "faults.rs:", "thread 3", &a.to_string(), &b.to_string()],
                    );
                }
            }
            plan.set(node, |k| *k = Divide { a: 42, b: 6, remainder: false, y })?;
            assert_eq!(plan.run()?[out], [7]);
        }
        Ok(())
    });
}

#[kernel]
fn square_and_divide(n: usize, y: &mut u32) {
    *y = (n * n / n) as u32;
}

#[test]
fn usize_is_as_wide_as_on_the_host() {
    everywhere(|device| {
        let g = Graph::new(device);
        let y = g.zeros(1);
        g.dispatch(SquareAndDivide { n: 100_000, y }, 1);
        assert_eq!(finish(&g, y)?, [100_000]);
        Ok(())
    });
}

#[kernel]
fn store_in_row(row: usize, width: usize, y: &mut [u32]) {
    y[row * width + 1] = 1;
}

#[test]
fn an_index_past_32_bits_does_not_wrap_into_range() {
    on_gpus(|device| {
        let result = stray(device, 0..8, |y| StoreInRow { row: 1 << 16, width: 1 << 16, y });
        if CHECKED {
            assert_names(result, &["index is 4294967297"]);
            return Ok(());
        }
        result
    });
}

#[test]
fn the_earliest_recorded_fault_wins_whatever_runs_first() {
    if !CHECKED {
        return skips::cannot_run("faults are reported only with debug assertions");
    }
    everywhere(|device| {
        let g = Graph::new(device);
        let deep = g.zeros(4);
        g.dispatch(Store { i: 0, y: deep }, 1);
        g.label(g.dispatch(Store { i: 10, y: deep }, 1), "first");
        g.label(g.dispatch(Store { i: 20, y: g.zeros(4) }, 1), "second");
        assert_names(g.run(), &["first", "10"]);
        Ok(())
    });
}

#[gpu]
fn step(s: u32) -> u32 {
    s.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

#[kernel]
fn long_loop(seed: u32, passes: u32, y: &mut u32) {
    let mut s = seed;
    for _ in 0..passes {
        s = step(s);
    }
    *y = s;
}

#[kernel]
fn nested_loops(seed: u32, y: &mut u32) {
    let mut s = seed;
    for _ in 0..64 {
        for _ in 0..64 {
            for _ in 0..64 {
                s = step(s);
            }
        }
    }
    *y = s;
}

#[test]
fn a_long_loop_gives_its_value_or_an_error_and_never_another_number() {
    assert!(NestedLoops::WGSL.len() < 1 << 20);
    on(&[Device::cpu(), gpu()], |device| {
        for (nested, expected) in [(false, 366_300_225), (true, 3_785_621_505)] {
            let g = Graph::new(device);
            let y = g.zeros(1);
            if nested {
                g.dispatch(NestedLoops { seed: 1, y }, 1);
            } else {
                g.dispatch(LongLoop { seed: 1, passes: 1_000_000, y }, 1);
            }
            match finish(&g, y) {
                Err(error) if device.kind() == DeviceKind::SoftwareGpu => {
                    drop(assert_names(Err::<(), _>(error), &["loop", "faults.rs:"]))
                }
                result => assert_eq!(result?, [expected]),
            }
        }
        Ok(())
    });
}

#[kernel]
fn spin(flag: &Atomic<u32>) {
    while flag.load() == 0 {}
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_wait_for_an_endless_loop_times_out() {
    pass_alone("faults::endless_loop", &[]);
}

#[test]
#[cfg(not(target_family = "wasm"))]
#[ignore = "leaves a thread spinning"]
fn endless_loop() {
    if is_alone() {
        let g = Graph::new(&Device::cpu());
        let flag = g.zeros(1);
        g.dispatch(Spin { flag }, 1);
        g.read(flag);
        let pending = g.compile().unwrap().submit().unwrap();
        let error = assert_names(pending.wait_timeout(Duration::from_millis(50)), &["timed out"]);
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
}

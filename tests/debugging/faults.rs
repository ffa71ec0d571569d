//! Planted panics. Every device must give the same report for each.

use crate::support::{assert_at, assert_says, at, checking_devices, fault_of, sanitizer};
use kernelgraph::{DeviceKind, Fault, FaultKind, Sanitizer, prelude::*};

/// Thread 3 alone makes the mistake numbered `which`, with the values `a` and `b`.
#[kernel(workgroup = 8)]
fn mistakes(which: u32, a: i32, b: i32, x: &[i32], y: &mut [i32]) {
    let (i, j) = (a as usize, b as usize);
    if global_index() == 3 {
        y[0] = match which {
            0 => x[i],                                                          // <- buffer index
            1 => [a, b][i],                                                     // <- array index
            2 => x[i..j].len() as i32,                                          // <- sub-slice
            3 => x[1..3][i],                 // <- index in a sub-slice
            4 => a / b,                      // <- quotient
            5 => a % b,                      // <- remainder
            6 => a + b,                      // <- sum
            7 => (i - j) as i32,             // <- difference
            8 => i32::from(a as u8 * 2),     // <- narrow product
            9 => a << b,                     // <- shift
            10 => -a,                        // <- negation
            11 => a.checked_div(b).unwrap(), // <- unwrap
            12 => x.get(i).copied().expect("no such sample"), // <- expect
            13 => panic!("{a:+} of {:#06x} is {:.2} {{%}}", b, a as f32 / 8.0), // <- panic
            14 => unreachable!(),            // <- unreachable
            _ => checked(a, b),
        };
    }
    barrier();
    y[1 + global_index()] = 1;
}

#[gpu]
fn checked(a: i32, b: i32) -> i32 {
    assert!(a > 0); // <- assert
    assert_eq!(a, b, "of {}", 2); // <- assert_eq
    a
}

fn record(g: &Graph, which: u32, a: i32, b: i32) {
    let y = g.zeros(17);
    g.dispatch(Mistakes { which, a, b, x: g.upload(&[1, 2, 3, 4, 5]), y }, 16);
    g.read(y);
}

#[track_caller]
fn assert_fault(kind: FaultKind, tag: &str, (which, a, b): (u32, i32, i32), parts: &[&str]) {
    // Without debug assertions only the sanitizer minds an overflow.
    let wraps = kind == FaultKind::Overflow && !cfg!(debug_assertions);
    let devices = if wraps { vec![sanitizer(Sanitizer::default())] } else { checking_devices() };
    let faults: Vec<Fault> =
        devices.iter().map(|device| fault_of(device, |g| record(g, which, a, b))).collect();
    for fault in &faults {
        assert_eq!(*fault, faults[0]);
        assert_eq!((fault.kernel(), fault.kind(), fault.thread()), ("Mistakes", kind, 3));
        assert_at(fault, &at!(tag));
        assert_says(fault, parts);
    }
}

#[test]
fn bad_indices() {
    use FaultKind::Bounds;
    assert_fault(Bounds, "buffer index", (0, 77, 0), &["length is 5", "index is 77", "thread 3"]);
    assert_fault(Bounds, "array index", (1, 9, 0), &["length is 2", "index is 9"]);
    assert_fault(Bounds, "sub-slice", (2, 1, 66), &["66", "5"]);
    assert_fault(Bounds, "sub-slice", (2, 4, 2), &["4", "2"]);
    assert_fault(Bounds, "index in a sub-slice", (3, 2, 0), &["length is 2", "index is 2"]);
}

#[test]
fn bad_divisions() {
    use FaultKind::Division;
    assert_fault(Division, "quotient", (4, 777, 0), &["777", "zero"]);
    assert_fault(Division, "quotient", (4, i32::MIN, -1), &["-2147483648", "overflow"]);
    assert_fault(Division, "remainder", (5, -777, 0), &["-777", "zero"]);
}

#[test]
fn overflows() {
    use FaultKind::Overflow;
    assert_fault(Overflow, "sum", (6, i32::MAX, 555), &["2147483647", "555", "overflow"]);
    assert_fault(Overflow, "difference", (7, 444, 555), &["444", "555"]);
    assert_fault(Overflow, "narrow product", (8, 200, 0), &["200"]);
    assert_fault(Overflow, "shift", (9, 1, 321), &["321"]);
    assert_fault(Overflow, "negation", (10, i32::MIN, 0), &["-2147483648"]);
}

#[test]
fn panics() {
    use FaultKind::Panic;
    assert_fault(Panic, "unwrap", (11, 1, 0), &["unwrap", "None"]);
    assert_fault(Panic, "expect", (12, 5, 0), &["no such sample"]);
    assert_fault(Panic, "panic", (13, 3, 255), &["+3 of 0x00ff is 0.38 {%}"]);
    assert_fault(Panic, "unreachable", (14, 0, 0), &["unreachable"]);
    assert_fault(Panic, "assert", (15, 0, 0), &["a > 0"]);
    assert_fault(Panic, "assert_eq", (15, 444, 555), &["444", "555", "of 2"]);
}

#[kernel]
fn put(i: usize, y: &mut [u32]) {
    y[i] = 1; // <- put
}

#[test]
fn an_index_is_judged_by_the_slice_and_not_by_its_buffer() {
    // Without debug assertions, only the sanitizer runs a node that has nothing to write.
    let runs_it =
        |device: &Device| cfg!(debug_assertions) || device.kind() == DeviceKind::Sanitizer;
    for device in checking_devices().into_iter().filter(runs_it) {
        for (range, i) in [(2..5, 3), (2..2, 0)] {
            let fault = fault_of(&device, |g| {
                let all = g.upload(&[7; 8]);
                g.dispatch(Put { i, y: all.slice(range) }, 1);
                g.read(all);
            });
            assert_at(&fault, &at!("put"));
            assert_says(&fault, &["thread 0", &format!("length is {i} but the index is {i}")]);
        }
    }
}

#[kernel]
fn invert(#[each] y: &mut u32) {
    *y = 1000 / *y; // <- invert
}

#[test]
fn the_earliest_node_wins() {
    for device in checking_devices() {
        let fault = fault_of(&device, |g| {
            // The planner is free to run the last node, which waits for nothing, before the third.
            let (first, second) = (g.upload(&[1, 1]), g.zeros(1));
            g.dispatch(Put { i: 0, y: first }, 1);
            g.dispatch(Put { i: 1, y: first }, 1);
            g.dispatch(Put { i: 22, y: first }, 1);
            g.map(Invert { y: second });
            g.read(first);
            g.read(second);
        });
        assert_says(&fault, &["`Put`", "22"]);
    }
}

#[kernel]
fn halve(#[each] y: &mut u32) {
    *y /= 2;
}

#[test]
fn a_fused_map_is_named_for_itself() {
    for device in checking_devices() {
        let fault = fault_of(&device, |g| {
            let y = g.upload(&[8, 8, 8, 8, 8, 1, 8]);
            g.map(Halve { y });
            g.map(Invert { y });
            g.map(Halve { y });
            g.read(y);
        });
        assert_eq!((fault.kernel(), fault.thread()), ("Invert", 5));
        assert_at(&fault, &at!("invert"));
    }
}

#[test]
fn a_plan_runs_again_after_a_fault() {
    for device in checking_devices() {
        let g = Graph::new(&device);
        let y = g.zeros(9);
        let node = g.dispatch(Mistakes { which: 4, a: 12, b: 0, x: g.zeros(0), y }, 8);
        let y = g.read(y);
        let mut plan = g.compile().unwrap();
        for b in [0, 0, 3, 0, 4] {
            plan.set(node, |k| k.b = b).unwrap();
            assert_eq!(plan.run().ok().map(|results| results[y][0]), 12_i32.checked_div(b));
        }
    }
}

#[kernel(workgroup = [4, 4])]
fn forbid(first: usize, second: usize, y: &mut [u32]) {
    assert!(global_index() != first && global_index() < second);
    y[global_index()] = 1;
}

#[test]
fn the_cpu_reports_the_lowest_thread() {
    let fault = fault_of(&Device::cpu(), |g| {
        let y = g.zeros(1 << 18);
        // The second, and all after it, lie in workgroups that start before the first's.
        g.dispatch(Forbid { first: 512 * 200 + 511, second: 512 * 201, y }, [512, 512]);
        g.read(y);
    });
    assert_says(&fault, &["thread 102911 [511, 200, 0]"]);
}

#[kernel(workgroup = 1)]
fn relay(fails: usize, flags: &[Atomic<u32>]) {
    let group = group_index();
    while group > 0 && flags[group - 1].load() == 0 {}
    assert!(group != fails); // <- relay
    flags[group].store(1);
}

#[test]
fn workgroups_do_not_wait_for_one_that_has_faulted() {
    let fault = fault_of(&Device::cpu(), |g| {
        let flags = g.zeros(2000);
        g.dispatch(Relay { fails: 1500, flags }, 2000);
        g.read(flags);
    });
    assert_eq!(fault.thread(), 1500);
    assert_at(&fault, &at!("relay"));
}

#[kernel]
fn share_out(#[each] y: &mut u32) {
    *y = exports::divide(600, *y);
}

#[test]
fn a_helper_from_another_crate_is_blamed_at_its_own_line() {
    for device in checking_devices() {
        let fault = fault_of(&device, |g| {
            let y = g.upload(&[1, 2, 0]);
            g.map(ShareOut { y });
            g.read(y);
        });
        assert!(fault.file().ends_with("exports/src/lib.rs"), "{fault}");
        assert_eq!((fault.line(), fault.thread()), (exports::DIVISION_LINE, 2));
    }
}

//! A long loop gives the right value or an error with its line, never another number.

use crate::support::{all_devices, assert_at};
use kernelgraph::{FaultKind, prelude::*};

#[gpu]
fn next(state: u32) -> u32 {
    state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)
}

#[kernel]
fn counted(passes: u32, #[each] state: &mut u32) {
    for _ in 0..passes {
        *state = next(*state);
    }
}

#[kernel]
fn open_ended(passes: u32, #[each] state: &mut u32) {
    let mut left = passes;
    while left != 0 {
        *state = next(*state);
        left -= 1;
    }
}

#[track_caller]
fn assert_right_or_cut(header: &str, record: impl Fn(&Graph, u32, Slot<u32>)) {
    let line = include_str!("loops.rs").lines().position(|line| line.contains(header)).unwrap();
    for (index, device) in all_devices().iter().enumerate() {
        for passes in [1000, 65_534, 65_535, 65_536, 1_000_000] {
            let g = Graph::new(device);
            let state = g.upload(&[1]);
            record(&g, passes, state);
            let state = g.read(state);
            match g.run() {
                Ok(results) => assert_eq!(results[state], [(0..passes).fold(1, |s, _| next(s))]),
                Err(error) => {
                    assert!(index == 0 && passes > 1000, "{error}");
                    let fault = error.fault().unwrap();
                    assert_eq!(fault.kind(), FaultKind::LoopCut);
                    assert_at(fault, &format!("{}:{}", file!(), line + 1));
                }
            }
        }
    }
}

#[test]
fn a_for_loop() {
    assert_right_or_cut("for _ in", |g, passes, state| _ = g.map(Counted { passes, state }));
}

#[test]
fn a_while_loop() {
    assert_right_or_cut("while left", |g, passes, state| _ = g.map(OpenEnded { passes, state }));
}

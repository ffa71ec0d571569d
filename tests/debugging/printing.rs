//! `println!` and `dbg!` give the text that they give on the host, on every device.

use crate::support::{all_devices, at};
use kernelgraph::{Printed, prelude::*};

fn printed(device: &Device, record: impl FnOnce(&Graph)) -> Printed {
    let g = Graph::new(device);
    record(&g);
    g.run().unwrap().printed().clone()
}

#[kernel]
fn show(n: i32, x: f32, v: Vec3, #[each] byte: u8) {
    println!("{} {byte:#04x} {n:>5}|{:<6}|{x:.3} {x:e} {x:?}", global_index(), n < 0);
    eprintln!("{v} {v:?} {:?} \"é\" {{}}", (n as i8, [byte; 2]));
}

#[test]
fn scalars_and_vectors() {
    let (n, x, v) = (-300, 1.5e-3, Vec3::new(1.0, -0.5, 2e10));
    let expected = [(0, 7_u8), (1, 255)].map(|(thread, byte)| {
        [
            format!("{} {byte:#04x} {n:>5}|{:<6}|{x:.3} {x:e} {x:?}", thread, n < 0),
            format!("{v} {v:?} {:?} \"é\" {{}}", (n as i8, [byte; 2])),
        ]
    });
    for device in all_devices() {
        let printed = printed(&device, |g| _ = g.map(Show { n, x, v, byte: g.upload(&[7, 255]) }));
        assert_eq!(printed.lines().collect::<Vec<_>>(), expected.as_flattened());
    }
}

#[kernel]
fn inspect(#[each] y: &mut u32) {
    *y = dbg!(*y + 1) * 2; // <- dbg
}

#[test]
fn dbg_names_its_line_and_gives_its_value() {
    for device in all_devices() {
        let g = Graph::new(&device);
        let y = g.upload(&[20]);
        g.map(Inspect { y });
        let y = g.read(y);
        let results = g.run().unwrap();
        assert_eq!(results[y], [42]);
        let lines: Vec<_> = results.printed().lines().collect();
        assert_eq!(lines, [format!("[{}:10] *y + 1 = 21", at!("dbg"))]);
    }
}

#[kernel]
pub fn chatter(node: u32, lines: u32) {
    for line in 0..lines {
        println!("node {node}, thread {}, line {line}", global_index());
    }
}

#[test]
fn lines_come_by_node_and_then_by_thread() {
    let expected: Vec<_> = (0..1200)
        .map(|i| format!("node {}, thread {}, line {}", i / 600, i / 2 % 300, i % 2))
        .collect();
    for device in all_devices().into_iter().chain(crate::support::sanitizers()) {
        let printed = printed(&device, |g| {
            g.dispatch(Chatter { node: 0, lines: 2 }, 300);
            g.dispatch(Chatter { node: 1, lines: 2 }, 300);
        });
        assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
        assert_eq!(printed.dropped(), 0);
    }
}

#[test]
fn lines_that_do_not_fit_are_counted_afresh_in_each_run() {
    for device in all_devices() {
        let g = Graph::new(&device);
        let node = g.dispatch(Chatter { node: 0, lines: 100 }, 1000);
        let mut plan = g.compile().unwrap();
        let printed = plan.run().unwrap().printed().clone();
        assert!(printed.lines().len() > 10_000 && printed.dropped() > 0);
        assert_eq!(printed.lines().len() as u64 + printed.dropped(), 100_000);

        plan.set(node, |k| k.lines = 1).unwrap();
        let printed = plan.run().unwrap().printed().clone();
        assert_eq!((printed.lines().len(), printed.dropped()), (1000, 0));
    }
}

#[kernel]
fn trace(#[each] x: u32) {
    exports::traced(x);
}

#[test]
fn dbg_in_a_helper_from_another_crate() {
    let place = crate::support::tagged_line("tests/exports/src/lib.rs", "traced");
    for device in all_devices() {
        let printed = printed(&device, |g| _ = g.map(Trace { x: g.upload(&[5]) }));
        let lines: Vec<_> = printed.lines().collect();
        assert!(
            matches!(lines[..], [line] if line.ends_with(&format!("{place}:5] x = 5"))),
            "{lines:?}"
        );
    }
}

#[kernel]
fn show_sizes(#[each] x: u32) {
    println!("{} {} {:x}", x as usize * 1000, -(x as isize), !(x as usize));
}

#[test]
fn sizes_are_printed_whole() {
    for device in all_devices() {
        let printed = printed(&device, |g| _ = g.map(ShowSizes { x: g.upload(&[u32::MAX]) }));
        assert_eq!(
            printed.lines().collect::<Vec<_>>(),
            ["4294967295000 -4294967295 ffffffff00000000"]
        );
    }
}

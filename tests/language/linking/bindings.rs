//! The binding struct, and by-value parameters of every shape.

use super::{DEVICES, check};
use kernelgraph::glam::{Mat2, UVec2};
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
enum Command {
    Skip,
    Add(i8, bool),
    Mask { bits: u32, shift: Option<u16> },
}

#[gpu]
#[derive(Clone, Copy)]
struct Batch<T, const N: usize> {
    commands: [T; N],
    last: (usize, UVec2),
}

#[kernel]
fn interpret(batch: Batch<Command, 4>, turn: Mat2, #[each] word: &mut u32) {
    for command in batch.commands {
        *word = match command {
            Command::Skip | Command::Add(_, false) => *word,
            Command::Add(by, true) => word.wrapping_add(by as u32),
            Command::Mask { bits, shift } => (*word & bits) << shift.unwrap_or(1),
        };
    }
    *word ^= batch.last.0 as u32 + batch.last.1.y * turn.y_axis.x as u32;
}

#[test]
fn nested_generic_values_arrive_whole() {
    let mask = Command::Mask { bits: 0xfff, shift: Some(3) };
    let commands = [Command::Add(-2, true), Command::Skip, mask, Command::Add(9, false)];
    let batch = Batch { commands, last: (70, UVec2::new(1, 2)) };
    let turn = Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]);
    check(|word| Interpret { batch, turn, word }, |word| interpret(batch, turn, word));
}

#[kernel(name = Renamed)]
fn odd_names(
    /// A doc comment here goes to the field.
    r#type: u32,
    #[cfg(not(test))] absent: String,
    mut _extra: u32,
    #[each] r#loop: &mut u32,
) {
    _extra += r#type;
    *r#loop += _extra;
}

#[test]
fn fields_follow_the_parameters() {
    check(|r#loop| Renamed { r#type: 2, _extra: 5, r#loop }, |word| odd_names(2, 5, word));
}

#[test]
fn a_binding_prints_its_fields() {
    let g = Graph::new(&DEVICES[0]);
    let text = format!("{:?}", Renamed { r#type: 2, _extra: 5, r#loop: g.zeros(1) });
    assert!(text.starts_with("Renamed { type: 2, _extra: 5, loop: "), "{text}");
}

#[kernel(workgroup = [2, side])]
fn count_group(#[shared] seen: &Atomic<u32>, #[spec] side: u32, sizes: &[Atomic<u32>]) {
    seen.fetch_add(1);
    barrier();
    sizes[group_index()].store(seen.load());
}

#[test]
fn a_spec_after_shared_memory_sizes_the_workgroup() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let sizes = g.zeros(2);
        g.dispatch(CountGroup { side: 3, sizes }, Grid::groups(2));
        let out = g.read(sizes);
        assert_eq!(g.run().unwrap()[out], [6, 6]);
    }
}

//! Refuses a gradient that, through a cast, could take the integers of a struct for floats.
//!
//! A reverse kernel follows no slope through an integer that it stores, and clears none from under
//! one. That is right if all on the way to the loss see those bytes as the same structs.

use super::dispatches::mixed_outputs;
use super::slopes::Ranges;
use super::tree::{Goal, Item, Node};
use crate::error::{Origin, Problem, Result};
use crate::recording::{ElementType, Op, Recording, SlotRef};

/// How a slot divides its root into elements.
#[derive(Clone, Copy, PartialEq)]
struct Division {
    element: ElementType,
    first_start: usize,
}

impl Division {
    fn of(slot: &SlotRef) -> Self {
        Self { element: slot.element, first_start: slot.offset % slot.element.size.max(1) }
    }
}

/// The bytes that may hold stored integers, by the structs that those belong to.
#[derive(Default)]
struct Holders(Vec<(Division, Ranges)>);

impl Holders {
    fn like(&mut self, slot: &SlotRef) -> &mut Ranges {
        let division = Division::of(slot);
        let known = self.0.iter().position(|it| it.0 == division);
        match known {
            Some(at) => &mut self.0[at].1,
            None => &mut self.0.push_mut((division, Ranges::default())).1,
        }
    }

    /// The structs that `slot` sees as something else.
    fn misread_by(&self, slot: &SlotRef) -> Option<ElementType> {
        let misread = self.0.iter().find(|it| it.0 != Division::of(slot) && it.1.overlaps(slot));
        misread.map(|it| it.0.element)
    }
}

/// `items` are marked for the goal of this number.
pub fn check(recording: &Recording, items: &[Item], number: usize, goal: &Goal) -> Result<()> {
    let (mut holders, mut moves) = (Holders::default(), Vec::new());
    let mut reads = Vec::<(SlotRef, &Origin)>::new();
    for item in &items[..goal.item] {
        item.for_each_node(&mut |node| {
            let wanted = node.wanted(number);
            reads.extend(wanted.iter().map(|&slot| (slot, &node.recorded.origin)));
            moves.extend(moved(node).filter(|[from, _]| wanted.contains(from)));
            if let (Op::Dispatch(dispatch), false) = (&node.recorded.op, wanted.is_empty()) {
                mixed_outputs(dispatch).for_each(|slot| holders.like(&slot).insert(&slot));
            }
        });
    }
    items[goal.item].for_each_node(&mut |request| {
        reads.push((goal.requests[0].loss, &request.recorded.origin));
    });
    // A second round is for the moves that a loop repeats.
    let mut has_spread = !holders.0.is_empty();
    while std::mem::take(&mut has_spread) {
        moves.retain(|[from, to]| {
            let spreads = holders.like(from).overlaps(from);
            spreads.then(|| holders.like(to).insert(to));
            has_spread |= spreads;
            !spreads
        });
    }
    reads.into_iter().try_for_each(|(slot, origin)| match holders.misread_by(&slot) {
        None => Ok(()),
        Some(ElementType { name, .. }) => {
            let slot = recording.roots[slot.root].describe();
            Err(origin.blame(Problem::GradientThroughFields { slot, holder: name }))
        }
    })
}

/// The slots from which and to which a node moves whole elements.
fn moved(node: &Node) -> impl Iterator<Item = [SlotRef; 2]> {
    node.channels.iter().filter_map(|it| match (&it.inputs[..], &it.outputs[..]) {
        (&[(from, None)], &[(to, None)]) => Some([from, to]),
        _ => None,
    })
}

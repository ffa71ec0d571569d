//! Refuses a gradient that, through a cast, could take the integers of a struct for floats.
//!
//! A reverse kernel follows no slope through an integer that it stores, and clears none from under
//! one. That is right if all later nodes on the way to the loss see those bytes as the same structs.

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

/// The bytes that hold structs of one kind, whose integers a kernel may have stored.
#[derive(Clone)]
struct Structs {
    division: Division,
    bytes: Ranges,
    /// The first such kernel.
    kernel: &'static str,
}

struct Search<'a> {
    recording: &'a Recording,
    goal: usize,
    stored: Vec<Structs>,
}

/// `items` have just been marked for the goal of this number.
pub fn check(recording: &Recording, items: &[Item], number: usize, goal: &Goal) -> Result<()> {
    let mut search = Search { recording, goal: number, stored: Vec::new() };
    search.through(&items[..goal.item])?;
    let Item::Node(request) = &items[goal.item] else { unreachable!("a goal is a node") };
    search.check_read(&goal.requests[0].loss, &request.recorded.origin)
}

impl Search<'_> {
    fn through(&mut self, items: &[Item]) -> Result<()> {
        for item in items {
            match item {
                Item::Node(node) => self.through_node(node)?,
                Item::Loop(it) => {
                    // Until a further pass could start with nothing new.
                    let mut has_grown = it.passes > 0;
                    while std::mem::take(&mut has_grown) {
                        let before = self.stored.clone();
                        self.through(&it.body)?;
                        for Structs { division, bytes, kernel } in
                            std::mem::replace(&mut self.stored, before)
                        {
                            has_grown |= self.bytes_of(division, kernel).merge(&bytes);
                        }
                        has_grown &= it.passes > 1;
                    }
                }
            }
        }
        Ok(())
    }

    fn through_node(&mut self, node: &Node) -> Result<()> {
        let origin = &node.recorded.origin;
        node.wanted(self.goal).iter().try_for_each(|slot| self.check_read(slot, origin))?;
        let mut made = Vec::new();
        for [from, to] in node.channels.iter().filter_map(|channel| channel.ends()) {
            let moved = self.stored.iter().find(|it| it.bytes.overlaps(&from));
            made.extend(moved.map(|it| (to, it.kernel)));
        }
        if let (Op::Dispatch(dispatch), false) = (&node.recorded.op, node.varied.is_empty()) {
            made.extend(mixed_outputs(dispatch).map(|slot| (slot, origin.what)));
        }
        for structs in &mut self.stored {
            node.replaced.iter().for_each(|slot| structs.bytes.remove(slot));
        }
        for (slot, kernel) in made {
            self.bytes_of(Division::of(&slot), kernel).insert(&slot);
        }
        Ok(())
    }

    fn bytes_of(&mut self, division: Division, kernel: &'static str) -> &mut Ranges {
        match self.stored.iter().position(|it| it.division == division) {
            Some(at) => &mut self.stored[at].bytes,
            None => {
                &mut self
                    .stored
                    .push_mut(Structs { division, bytes: Ranges::default(), kernel })
                    .bytes
            }
        }
    }

    fn check_read(&self, slot: &SlotRef, reader: &Origin) -> Result<()> {
        let is_misread =
            |it: &&Structs| it.division != Division::of(slot) && it.bytes.overlaps(slot);
        let Some(&Structs { kernel, .. }) = self.stored.iter().find(is_misread) else {
            return Ok(());
        };
        let slot = self.recording.roots[slot.root].describe();
        Err(reader.blame(Problem::GradientThroughFields { slot, kernel }))
    }
}

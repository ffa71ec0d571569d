//! Finds the slots that lie between an `x` and its loss: forwards what depends on an `x`, and then
//! backwards what of that the loss depends on. It may find too many, and never too few.

use super::rule::Channel;
use super::slopes::Ranges;
use super::tree::{Goal, Item, Loop, Node, whole};
use crate::error::{Problem, Result};
use crate::info::Precision;
use crate::recording::{Op, Recording, SlotRef};
use std::collections::HashMap;

/// The search for what a loop passes on takes a few rounds for each loop round it.
const DEEPEST: usize = 8;

/// Notes what each node is `wanted` for by the goal of this number. Gives the type of the floats in
/// each root on the way.
pub fn mark(
    recording: &Recording,
    items: &mut [Item],
    number: usize,
    goal: &Goal,
) -> Result<HashMap<usize, Precision>> {
    let (items, first) = (&mut items[..goal.item], goal.requests[0]);
    let precisions = HashMap::from([(first.loss.root, first.precision)]);
    let mut search = Search { recording, goal: number, depth: 0, precisions };
    let (mut varied, mut needed) = (Ranges::default(), Ranges::default());
    goal.requests.iter().for_each(|request| varied.insert(&request.x));
    needed.insert(&first.loss);
    search.forward(items, &mut varied)?;
    search.backward(items, &mut needed)?;
    Ok(search.precisions)
}

struct Search<'a> {
    recording: &'a Recording,
    goal: usize,
    /// How many loops are round the node in hand.
    depth: usize,
    precisions: HashMap<usize, Precision>,
}

impl Search<'_> {
    fn forward(&mut self, items: &mut [Item], varied: &mut Ranges) -> Result<()> {
        for item in items {
            match item {
                Item::Node(node) => self.vary(node, varied),
                Item::Loop(it) if self.depth == DEEPEST => {
                    if it.uses(self.recording).iter().any(|it| varied.overlaps(&it.0)) {
                        return Err(it
                            .begin
                            .origin
                            .blame(Problem::GradientTooDeep { limit: DEEPEST }));
                    }
                }
                Item::Loop(it) => self.through_loop(it, varied, |this, it, varied| {
                    this.renew(it, varied);
                    this.forward(&mut it.body, varied)
                })?,
            }
        }
        Ok(())
    }

    fn backward(&mut self, items: &mut [Item], needed: &mut Ranges) -> Result<()> {
        for item in items.iter_mut().rev() {
            match item {
                Item::Node(node) => {
                    self.need(node, needed).map_err(|it| node.recorded.origin.blame(it))?
                }
                // Nothing in it depends on an `x`.
                Item::Loop(_) if self.depth == DEEPEST => {}
                Item::Loop(it) => self.through_loop(it, needed, |this, it, needed| {
                    this.backward(&mut it.body, needed)?;
                    this.renew(it, needed);
                    Ok(())
                })?,
            }
        }
        Ok(())
    }

    fn renew(&self, it: &Loop, ranges: &mut Ranges) {
        it.own.iter().for_each(|&root| ranges.remove(&whole(self.recording, root)));
    }

    /// Follows passes until a further one could start with nothing new.
    fn through_loop(
        &mut self,
        it: &mut Loop,
        ranges: &mut Ranges,
        pass: impl Fn(&mut Self, &mut Loop, &mut Ranges) -> Result<()>,
    ) -> Result<()> {
        let mut start = ranges.clone();
        let mut goes_on = it.passes > 0;
        while goes_on {
            ranges.clone_from(&start);
            self.depth += 1;
            pass(self, it, ranges)?;
            self.depth -= 1;
            goes_on = start.merge(ranges) && it.passes > 1;
        }
        if it.flag.is_some() {
            *ranges = start;
        }
        Ok(())
    }

    fn vary(&self, node: &mut Node, varied: &mut Ranges) {
        if node.wanted.len() <= self.goal {
            node.wanted.resize(self.goal + 1, Vec::new());
            node.varied.clear();
        }
        for (input, _) in node.channels.iter().flat_map(|channel| &channel.inputs) {
            if varied.overlaps(input) && !node.varied.contains(input) {
                node.varied.push(*input);
            }
        }
        node.replaced.iter().for_each(|slot| varied.remove(slot));
        for channel in &node.channels {
            if channel.inputs.iter().any(|(input, _)| node.varied.contains(input)) {
                channel.outputs.iter().for_each(|(output, _)| varied.insert(output));
            }
        }
    }

    fn need(&mut self, node: &mut Node, needed: &mut Ranges) -> Result<(), Problem> {
        for channel @ Channel { inputs, outputs, obstacle, is_for_integers } in &node.channels {
            let inputs: Vec<_> = inputs.iter().filter(|it| node.varied.contains(&it.0)).collect();
            let outputs = outputs.iter().filter(|it| needed.overlaps(&it.0));
            if *is_for_integers || inputs.is_empty() || outputs.clone().next().is_none() {
                continue;
            }
            obstacle.clone().map_or(Ok(()), Err)?;
            outputs.clone().try_for_each(|&(slot, precision)| self.note(slot, precision))?;
            let moved = self.precisions.get(&channel.outputs[0].0.root).copied();
            if let Some((ends, precision)) = channel.ends().zip(moved) {
                self.check_whole_floats(&node.recorded.op, ends, precision)?;
            }
            for &(slot, precision) in inputs {
                self.note(slot, precision.or(moved))?;
                if !node.wanted[self.goal].contains(&slot) {
                    node.wanted[self.goal].push(slot);
                }
            }
            // A reverse kernel may hand on the slope of any buffer that it wrote.
            for &(slot, precision) in &channel.outputs {
                precision
                    .into_iter()
                    .for_each(|it| _ = self.precisions.entry(slot.root).or_insert(it));
            }
        }
        node.replaced.iter().for_each(|slot| needed.remove(slot));
        node.wanted[self.goal].iter().for_each(|slot| needed.insert(slot));
        Ok(())
    }

    /// A copy moves all its bytes as one, and a call of `algo` each element by itself.
    fn check_whole_floats(
        &self,
        op: &Op,
        ends: [SlotRef; 2],
        precision: Precision,
    ) -> Result<(), Problem> {
        let float = precision.bytes();
        let is_whole = |slot: &SlotRef| {
            let bytes = slot.size().times(slot.element.size);
            let unit = if matches!(op, Op::Copy(_)) { bytes.most } else { slot.element.size };
            (unit | slot.offset).is_multiple_of(float) && bytes.exact_div(float).is_some()
        };
        match ends.iter().find(|slot| !is_whole(slot)) {
            Some(slot) => Err(Problem::GradientThroughBytes {
                slot: self.recording.roots[slot.root].describe(),
            }),
            None => Ok(()),
        }
    }

    fn note(&mut self, slot: SlotRef, precision: Option<Precision>) -> Result<(), Problem> {
        match precision {
            Some(it) if *self.precisions.entry(slot.root).or_insert(it) != it => {
                Err(Problem::MixedFloats { slot: self.recording.roots[slot.root].describe() })
            }
            _ => Ok(()),
        }
    }
}

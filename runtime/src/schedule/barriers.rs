//! Arranges each level so that wgpu puts as few barriers into it as it can.
//!
//! wgpu decides by whole buffers: a step gets a barrier if one of its buffers was used before,
//! unless both uses read in the same way. A compute pass moves the barriers of all its first uses
//! to its start, where they count as one. So a level that would need several begins a new pass.

use super::fusion::Steps;
use super::memory::Memory;
use super::task::{Outline, occupied};
use petgraph::graph::NodeIndex;

/// A step's place in the order of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub step: NodeIndex,
    pub begins_pass: bool,
    /// Whether wgpu will wait for everything earlier before it.
    pub barrier: bool,
}

pub(super) fn arrange(
    outline: &Outline,
    steps: &Steps,
    levels: Vec<Vec<NodeIndex>>,
    memory: &Memory,
) -> Vec<Turn> {
    let last_uses = vec![None; memory.buffers.len()];
    let mut tracker =
        Tracker { outline, steps, memory, last_uses, pass_start: None, turns: Vec::new() };
    for mut level in levels {
        level.sort_by_cached_key(|&step| tracker.is_dispatch(step));
        let (transfers, dispatches) = {
            let count = level.partition_point(|&step| !tracker.is_dispatch(step));
            level.split_at_mut(count)
        };
        for &mut step in transfers {
            tracker.pass_start = None;
            tracker.take_turn(step);
        }
        let mut conflicting =
            (0..dispatches.len()).filter(|&at| tracker.conflicts_in_pass(dispatches[at]));
        match (conflicting.next(), conflicting.next()) {
            (Some(_), Some(_)) => tracker.pass_start = None,
            // One barrier serves the whole level if it comes first.
            (Some(only), None) => dispatches[..=only].rotate_right(1),
            _ => {}
        }
        dispatches.iter().for_each(|&step| tracker.take_turn(step));
    }
    tracker.turns
}

struct Tracker<'a> {
    outline: &'a Outline,
    steps: &'a Steps,
    memory: &'a Memory,
    last_uses: Vec<Option<LastUse>>,
    /// The turn that began the open pass.
    pass_start: Option<usize>,
    turns: Vec<Turn>,
}

#[derive(Clone, Copy)]
struct LastUse {
    turn: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Written,
    ReadByDispatch,
    ReadByTransfer,
}

impl<'a> Tracker<'a> {
    fn take_turn(&mut self, step: NodeIndex) {
        let turn = self.turns.len();
        let begins_pass = self.is_dispatch(step) && self.pass_start.is_none();
        self.turns.push(Turn { step, begins_pass, barrier: false });
        if begins_pass {
            self.pass_start = Some(turn);
        }
        if let Some(conflict) = self.latest_conflict(step) {
            let hoisted = self.pass_start.filter(|&start| conflict < start);
            self.turns[hoisted.unwrap_or(turn)].barrier = true;
        }
        for (buffer, state) in self.states(step) {
            let written_too = self.last_uses[buffer]
                .is_some_and(|last| last.turn == turn && last.state == State::Written);
            if !written_too {
                self.last_uses[buffer] = Some(LastUse { turn, state });
            }
        }
    }

    fn conflicts_in_pass(&self, step: NodeIndex) -> bool {
        self.pass_start
            .zip(self.latest_conflict(step))
            .is_some_and(|(start, conflict)| conflict >= start)
    }

    /// The latest turn whose use of a buffer calls for a barrier before `step`.
    fn latest_conflict(&self, step: NodeIndex) -> Option<usize> {
        let conflict = |(buffer, state): (usize, State)| {
            self.last_uses[buffer]
                .filter(|last| state == State::Written || state != last.state)
                .map(|last| last.turn)
        };
        self.states(step).filter_map(conflict).max()
    }

    fn states(&self, step: NodeIndex) -> impl Iterator<Item = (usize, State)> + use<'a> {
        let (homes, read) = (
            &self.memory.homes,
            if self.is_dispatch(step) { State::ReadByDispatch } else { State::ReadByTransfer },
        );
        let uses = occupied(self.steps[step].uses(self.outline));
        uses.filter_map(move |it| {
            Some((homes[it.root]?, if it.writes() { State::Written } else { read }))
        })
    }

    fn is_dispatch(&self, step: NodeIndex) -> bool {
        self.outline.tasks[self.steps[step].tasks[0]].work.is_dispatch()
    }
}

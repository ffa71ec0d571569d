//! Arranges each level so that wgpu puts as few barriers into it as it can.
//!
//! wgpu decides by whole buffers: a step gets a barrier if one of its buffers was used before,
//! unless both uses read in the same way. A compute pass moves the barriers of all its first uses
//! to its start, where they count as one. So a level that would need several begins a new pass.

use crate::ordering::sort_by_number;
use crate::schedule::{Schedule, Work, occupied};
use petgraph::graph::NodeIndex;

/// What comes before one step of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub begins_pass: bool,
    /// Whether wgpu will wait for everything earlier before it.
    pub barrier: bool,
}

/// Reorders the steps within each level of `schedule`, and gives one turn for each in the new order.
pub(crate) fn arrange(schedule: &mut Schedule) -> Vec<Turn> {
    let mut order = std::mem::take(&mut schedule.order);
    let last_uses = vec![None; schedule.memory.buffers.len() + schedule.outline.tasks.len()];
    let mut tracker = BarrierTracker { schedule, last_uses, pass_start: None, turns: Vec::new() };
    let mut later_levels = &mut order[..];
    for &size in &schedule.level_sizes {
        let level = later_levels.split_off_mut(..size).expect("every step is in one level");
        sort_by_number(level, |&step| tracker.is_dispatch(step).into());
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
    let turns = tracker.turns;
    schedule.order = order;
    turns
}

struct BarrierTracker<'a> {
    schedule: &'a Schedule,
    /// By buffer, and then by task for the buffer through which that controls others.
    last_uses: Vec<Option<LastUse>>,
    /// The turn that began the open pass.
    pass_start: Option<usize>,
    turns: Vec<Turn>,
}

#[derive(Clone, Copy)]
struct LastUse {
    turn: usize,
    state: BufferState,
}

#[derive(Clone, Copy, PartialEq)]
enum BufferState {
    Written,
    ReadByDispatch,
    ReadByTransfer,
}

impl<'a> BarrierTracker<'a> {
    fn take_turn(&mut self, step: NodeIndex) {
        let turn = self.turns.len();
        let begins_pass = self.is_dispatch(step) && self.pass_start.is_none();
        self.turns.push(Turn { begins_pass, barrier: false });
        if begins_pass {
            self.pass_start = Some(turn);
        }
        if let Some(conflict) = self.latest_conflict(step) {
            let hoisted = self.pass_start.filter(|&start| conflict < start);
            self.turns[hoisted.unwrap_or(turn)].barrier = true;
        }
        for (buffer, state) in self.states(step) {
            let written_too = self.last_uses[buffer]
                .is_some_and(|last| last.turn == turn && last.state == BufferState::Written);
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
        let conflict = |(buffer, state): (usize, BufferState)| {
            self.last_uses[buffer]
                .filter(|last| state == BufferState::Written || state != last.state)
                .map(|last| last.turn)
        };
        self.states(step).filter_map(conflict).max()
    }

    fn states(&self, step: NodeIndex) -> impl Iterator<Item = (usize, BufferState)> + use<'a> {
        let (homes, read) = (
            &self.schedule.memory.homes,
            if self.is_dispatch(step) {
                BufferState::ReadByDispatch
            } else {
                BufferState::ReadByTransfer
            },
        );
        let (step, buffers) = (&self.schedule.steps[step], self.schedule.memory.buffers.len());
        let task = self.schedule.lead(step);
        let controls = match task.work {
            Work::BeginLoop(_) => !task.uses.is_empty(),
            work => matches!(work, Work::ReadCounts(_)),
        };
        let own = controls.then_some((buffers + step.tasks[0], BufferState::Written));
        let controller = task.controller().filter(|_| controls || !task.work.bounds_loop());
        let uses = occupied(step.uses(&self.schedule.outline)).filter_map(move |it| {
            Some((homes[it.root]?, if it.writes() { BufferState::Written } else { read }))
        });
        uses.chain(own).chain(controller.map(|task| (buffers + task, read)))
    }

    fn is_dispatch(&self, step: NodeIndex) -> bool {
        self.schedule.lead(&self.schedule.steps[step]).is_computed()
    }
}

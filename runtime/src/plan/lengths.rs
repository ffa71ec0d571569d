//! The host's lengths between runs. No run is submitted with lengths that one of its nodes refuses.

use super::Plan;
use crate::error::{Origin, Problem, Result};
use crate::recording::{Length, Op, Recording};
use std::sync::Arc;

/// The nodes that follow the host's lengths.
pub(super) struct Followers {
    nodes: Vec<Follower>,
    /// They have to be checked, and the replay told, before the next run.
    pub has_changed: bool,
}

struct Follower {
    node: usize,
    lengths: Vec<usize>,
    /// The bindings that the plan counts on it to write whole.
    filled: Vec<usize>,
}

impl Followers {
    pub fn of(recording: &Recording) -> Self {
        let follower = |(node, op): (usize, &Op)| {
            let lengths = op.lengths();
            let filled = match op {
                _ if lengths.is_empty() => return None,
                Op::Dispatch(dispatch) => recording.filled_scratch(dispatch),
                _ => Vec::new(),
            };
            Some(Follower { node, lengths, filled })
        };
        // An algorithm's own nodes suit whatever its call does.
        let nodes = recording.nodes.iter().enumerate().filter(|_| !recording.lengths.is_empty());
        let nodes = nodes.filter(|(_, it)| !it.is_part()).map(|(node, it)| (node, &it.op));
        Self { nodes: nodes.filter_map(follower).collect(), has_changed: false }
    }

    /// For a plan that was made anew, and counts on no node to fill its scratch.
    pub fn forget_coverage(&mut self) {
        self.nodes.iter_mut().for_each(|follower| follower.filled.clear());
        self.has_changed = true;
    }
}

impl Follower {
    /// Says whether it still fills its scratch.
    fn check(&self, recording: &Recording, lengths: &[usize]) -> Result<bool> {
        let recorded = &recording.nodes[self.node];
        match recorded.op.at_lengths(lengths).map_err(|problem| recorded.origin.blame(problem))? {
            Op::Dispatch(dispatch) => Ok(self.filled.iter().all(|&at| dispatch.fills_binding(at))),
            _ => Ok(true),
        }
    }
}

impl Plan {
    /// Sets a [`length`](crate::Graph::length) for the runs that are submitted from now on. Every
    /// pipeline and buffer stays as it is.
    ///
    /// # Errors
    ///
    /// If `len` is more than the length was made for, if the length is another graph's, or if a
    /// node cannot run with it. A node that follows several lengths is checked with the next run,
    /// so that they can be set one by one.
    #[track_caller]
    pub fn set_length(&mut self, length: Length, len: usize) -> Result<()> {
        let (recording, call) = (&*self.script.recording, Origin::here("set_length"));
        let index = match length.index() {
            _ if length.graph.is_some_and(|graph| graph != recording.id) => {
                Err(Problem::ForeignHandle { param: "length" })
            }
            None => Err(Problem::NotSettable),
            Some(index) if index < recording.lengths.len() => Ok(index),
            Some(_) => Err(Problem::RecordedLater { param: "length" }),
        };
        let index = index.map_err(|problem| call.blame(problem))?;
        let recorded = &recording.lengths[index];
        if len > recorded.most {
            return Err(recorded.origin.blame(Problem::LengthTooLong { len, most: recorded.most }));
        }
        if len == self.script.lengths[index] {
            return Ok(());
        }
        let mut lengths = Vec::clone(&self.script.lengths);
        lengths[index] = len;
        for follower in self.lengths.nodes.iter().filter(|it| it.lengths == [index]) {
            follower.check(recording, &lengths)?;
        }
        (self.script.lengths, self.lengths.has_changed) = (Arc::new(lengths), true);
        Ok(())
    }

    /// Has the replay take up the lengths, if they have changed.
    pub(super) fn settle_lengths(&mut self) -> Result<()> {
        if !self.lengths.has_changed {
            return Ok(());
        }
        let mut is_covered = true;
        for follower in &self.lengths.nodes {
            if follower.lengths.len() > 1 || !follower.filled.is_empty() {
                is_covered &= follower.check(&self.script.recording, &self.script.lengths)?;
            }
        }
        if !is_covered {
            self.plan_with_clears(|_| {})?;
        }
        self.replay.set_lengths(&self.script)?;
        self.lengths.has_changed = false;
        Ok(())
    }
}

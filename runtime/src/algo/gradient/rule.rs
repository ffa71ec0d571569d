//! What is known of one node's derivative: where slopes can flow through it, and how.

use super::slopes::Back;
use crate::Graph;
use crate::error::Problem;
use crate::info::Precision;
use crate::recording::SlotRef;
use std::sync::Arc;

/// Some slots that a node writes, and those that they may depend on. A slot that it writes only in
/// part is among both.
#[derive(Clone)]
pub struct Channel {
    /// Each with the type of its floats, unless the node only moves its bytes.
    pub inputs: Vec<(SlotRef, Option<Precision>)>,
    pub outputs: Vec<(SlotRef, Option<Precision>)>,
    /// Why no slope can go this way.
    pub obstacle: Option<Problem>,
}

impl Channel {
    pub fn moving(from: SlotRef, to: SlotRef) -> Self {
        Self { inputs: vec![(from, None)], outputs: vec![(to, None)], obstacle: None }
    }

    pub fn computing(from: SlotRef, to: SlotRef, precision: Precision) -> Self {
        let precision = Some(precision);
        Self { inputs: vec![(from, precision)], outputs: vec![(to, precision)], obstacle: None }
    }

    pub fn blocked(
        inputs: impl IntoIterator<Item = SlotRef>,
        outputs: impl IntoIterator<Item = SlotRef>,
        obstacle: Problem,
    ) -> Self {
        let inputs = inputs.into_iter().map(|slot| (slot, None)).collect();
        let outputs = outputs.into_iter().map(|slot| (slot, None)).collect();
        Self { inputs, outputs, obstacle: Some(obstacle) }
    }
}

/// The derivative of a call of `algo`.
pub struct Rule {
    pub channels: Vec<Channel>,
    /// Whether `back` reads the call's results, and not only their slopes.
    pub reads_results: bool,
    /// Records the way back, with the slots that the call had. Those are then renamed to copies
    /// wherever they have changed since. The slopes of its `outputs` are cleared afterwards.
    pub back: Box<dyn Fn(&mut Back) + Send + Sync>,
}

impl Rule {
    pub fn new(channels: Vec<Channel>, back: impl Fn(&mut Back) + Send + Sync + 'static) -> Self {
        Self { channels, reads_results: false, back: Box::new(back) }
    }

    /// Gives it to the call that was just recorded.
    pub fn attach(self, g: &Graph) {
        g.set_derivative(|| Arc::new(self));
    }
}

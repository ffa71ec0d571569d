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
    /// It leads only into the integers of structs, which `integers` watches over.
    pub is_for_integers: bool,
}

impl Channel {
    pub fn new(
        inputs: Vec<(SlotRef, Option<Precision>)>,
        outputs: Vec<(SlotRef, Option<Precision>)>,
    ) -> Self {
        Self { inputs, outputs, obstacle: None, is_for_integers: false }
    }

    pub fn moving(from: SlotRef, to: SlotRef) -> Self {
        Self::new(vec![(from, None)], vec![(to, None)])
    }

    pub fn computing(from: SlotRef, to: SlotRef, precision: Precision) -> Self {
        let precision = Some(precision);
        Self::new(vec![(from, precision)], vec![(to, precision)])
    }

    pub fn blocked(
        inputs: impl IntoIterator<Item = SlotRef>,
        outputs: impl IntoIterator<Item = SlotRef>,
        obstacle: Problem,
    ) -> Self {
        let inputs = inputs.into_iter().map(|slot| (slot, None)).collect();
        let outputs = outputs.into_iter().map(|slot| (slot, None)).collect();
        Self { obstacle: Some(obstacle), ..Self::new(inputs, outputs) }
    }

    /// Where from and where to, if it is one that moves bytes.
    pub fn ends(&self) -> Option<[SlotRef; 2]> {
        match (&self.inputs[..], &self.outputs[..], &self.obstacle, self.is_for_integers) {
            (&[(from, None)], &[(to, None)], None, false) => Some([from, to]),
            _ => None,
        }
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

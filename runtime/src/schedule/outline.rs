//! Reduces a checked recording to the ranges that each node touches.

use super::task::{Fusible, Outline, PlannedRoot, RootRole, Task, Use, Work};
use crate::info::{Access, Shape};
use crate::recording::{Dispatch, Op, Recording, SlotRef};

/// What an executor knows about a dispatch and the planner does not.
pub(crate) struct DispatchTraits {
    pub observable: bool,
    pub fusible: Option<Fusible>,
}

impl Outline {
    pub fn of(recording: &Recording, traits: impl Fn(&Dispatch) -> DispatchTraits) -> Self {
        let roots = recording.roots.iter().enumerate();
        let mut outline = Self {
            roots: roots
                .map(|(index, root)| PlannedRoot {
                    bytes: root.bytes(),
                    role: RootRole::of(root.source, index),
                })
                .collect(),
            tasks: Vec::with_capacity(recording.nodes.len()),
        };
        for (node, recorded) in recording.nodes_on_route() {
            match &recorded.op {
                Op::Dispatch(dispatch) => outline.add_dispatch(recording, node, traits(dispatch)),
                Op::Copy { from, to } => {
                    outline.add_copy(node, used(from, Access::Read), used(to, Access::Overwrite))
                }
                Op::Fill { to, .. } => outline
                    .tasks
                    .push(Task::new(Work::Fill(node), vec![used(to, Access::Overwrite)])),
                Op::Read { from, .. } => {
                    outline.tasks.push(Task::new(Work::Read(node), vec![used(from, Access::Read)]))
                }
            }
        }
        outline
    }

    fn add_dispatch(
        &mut self,
        recording: &Recording,
        node: usize,
        DispatchTraits { observable, fusible }: DispatchTraits,
    ) {
        let dispatch = recording.dispatch(node);
        let uses = dispatch.bindings().map(|binding| {
            // Only a map is certain to reach every element: any other grid can be changed later.
            let partial = binding.access == Access::Overwrite && dispatch.grid.is_some();
            let each = (binding.shape == Shape::Each).then_some(binding.slot.element.name);
            let it = used(binding.slot, if partial { Access::Write } else { binding.access });
            let replaces = it.replaces || recording.counts_on_filling(dispatch, &binding);
            Use { each, replaces, ..it }
        });
        let mut uses: Vec<Use> = uses.collect();
        if let Some(sides) = dispatch.grid_slot() {
            // The executor lays a launch out; one byte stands for all of it here.
            let launch = self.add_root(1, RootRole::Launch(node));
            let prepared =
                vec![used(sides, Access::Read), Use::new(launch, 0..1, Access::Overwrite)];
            self.tasks.push(Task::new(Work::PrepareLaunch(node), prepared));
            uses.push(Use::new(launch, 0..1, Access::Read));
        }
        self.tasks.push(Task { work: Work::Dispatch(node), uses, observable, fusible });
    }

    /// A copy within one root goes through a temporary: its ranges may overlap, and wgpu refuses it
    /// anyway.
    fn add_copy(&mut self, node: usize, from: Use, to: Use) {
        if from.root != to.root {
            self.tasks.push(Task::new(Work::Copy(node), vec![from, to]));
        } else if from.bytes != to.bytes {
            let bytes = from.bytes.len();
            let temporary = self.add_root(bytes, RootRole::Uncleared);
            self.add_copy(node, from, Use::new(temporary, 0..bytes, Access::Overwrite));
            self.add_copy(node, Use::new(temporary, 0..bytes, Access::Read), to);
        }
    }
}

fn used(slot: &SlotRef, access: Access) -> Use {
    Use::new(slot.root, slot.bytes(), access)
}

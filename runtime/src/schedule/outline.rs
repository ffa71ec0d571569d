//! Reduces a checked recording to the ranges that each node touches.

use super::reach::{CountRead, Varying};
use super::task::{Fusible, Host, Loop, Outline, PlannedRoot, RootRole, Task, Use, Work};
use crate::info::{Access, Shape};
use crate::recording::{Dispatch, Op, Recording, RootSource, SlotRef};
use std::sync::Arc;

/// What an executor knows about a dispatch and the planner does not.
pub(crate) struct DispatchTraits {
    pub observable: bool,
    pub fusible: Option<Fusible>,
    pub host: Option<Box<Host>>,
}

impl Outline {
    pub fn of(recording: &Recording, traits: impl Fn(&Dispatch) -> DispatchTraits) -> Self {
        let roots = recording.roots.iter().enumerate().map(|(index, root)| PlannedRoot {
            bytes: root.bytes(),
            role: RootRole::of(root.source, index),
            texture: root.texture,
        });
        let outline = Self {
            roots: roots.collect(),
            made_before: recording.roots.iter().map(|root| root.made_before).collect(),
            tasks: Vec::with_capacity(recording.nodes.len()),
            loops: Default::default(),
        };
        let mut outliner = Outliner {
            versions: vec![0; recording.roots.len()],
            latest_version: 0,
            open_loops: Vec::new(),
            recording,
            outline,
        };
        let mut node = 0;
        while node < recording.nodes.len() {
            node = outliner.add_node(node, &traits);
        }
        outliner.outline
    }
}

struct Outliner<'a> {
    recording: &'a Recording,
    outline: Outline,
    /// For each root, a number that changes whenever a count in it may have.
    versions: Vec<usize>,
    latest_version: usize,
    /// The nodes that began them.
    open_loops: Vec<usize>,
}

impl Outliner<'_> {
    /// Gives the next node to add.
    fn add_node(&mut self, node: usize, traits: impl Fn(&Dispatch) -> DispatchTraits) -> usize {
        let (recorded, first_task) = (&self.recording.nodes[node], self.outline.tasks.len());
        let task = match &recorded.op {
            Op::Dispatch(dispatch) => Some(self.dispatch(node, traits(dispatch))),
            Op::Copy(ends) => self.copy(node, ends),
            Op::Fill { to, .. } => {
                Some(Task::new(Work::Fill(node), vec![self.used(to, Access::Overwrite)]))
            }
            Op::Read { from, .. } => {
                Some(Task::new(Work::Read(node), vec![self.used(from, Access::Read)]))
            }
            Op::Composite(composite) => {
                // One result may be the count of another, so the promise is made in the new versions.
                self.note_writes(node..node + 1);
                let outputs = composite.outputs.iter().map(|it| self.used(it, Access::Overwrite));
                let promise = Task::new(Work::Promise(node), outputs.collect());
                self.outline.tasks.push(promise);
                return node + 1;
            }
            Op::BeginLoop { passes: 0, .. } => return self.end_of_loop(node) + 1,
            &Op::BeginLoop { passes, ref flag } => {
                Some(self.begin_loop(node, passes, flag.as_ref()))
            }
            Op::EndLoop => {
                let head = self.open_loops.pop().expect("every loop has a beginning");
                self.note_writes(head..node);
                Some(Task::new(Work::EndLoop(head), Vec::new()))
            }
        };
        self.outline.tasks.extend(task);
        let read = |place: crate::recording::CountPlace| CountRead {
            place,
            version: self.versions[place.root],
        };
        let counts: Vec<_> = recorded.op.counts().into_iter().map(read).collect();
        self.outline.tasks[first_task..].iter_mut().for_each(|it| it.counts.clone_from(&counts));
        if !recorded.is_part() {
            self.note_writes(node..node + 1);
        }
        node + 1
    }

    fn dispatch(&self, node: usize, traits: DispatchTraits) -> Task {
        let (recording, dispatch) = (self.recording, self.recording.dispatch(node));
        let filled = recording.filled_scratch(dispatch);
        let uses = dispatch.bindings().enumerate().map(|(index, binding)| {
            // Only a map is certain to reach every element: any other grid can be changed later.
            let partial = binding.access == Access::Overwrite && dispatch.grid.is_some();
            let each = (binding.shape == Shape::Each).then_some(binding.slot.element.name);
            let it = self.used(binding.slot, if partial { Access::Write } else { binding.access });
            let is_blind = it.access == Access::Write
                && recording.nodes[node].is_part()
                && recording.roots[it.root].source == RootSource::Result;
            Use { each, replaces: it.replaces || filled.contains(&index), is_blind, ..it }
        });
        let DispatchTraits { observable, fusible, host } = traits;
        Task { observable, fusible, host, ..Task::new(Work::Dispatch(node), uses.collect()) }
    }

    /// A copy within one root goes through a temporary: its ranges may overlap, and wgpu refuses it
    /// anyway. This then adds the first half, and gives the second.
    fn copy(&mut self, node: usize, [from, to]: &[SlotRef; 2]) -> Option<Task> {
        let (mut source, target) =
            (self.used(from, Access::Read), self.used(to, Access::Overwrite));
        if from.root == to.root {
            if source.bytes == target.bytes {
                return None;
            }
            let mut temporary = *from;
            temporary.offset = 0;
            temporary.root = self.outline.add_root(source.bytes.len(), RootRole::Uncleared);
            let there = vec![source, self.used(&temporary, Access::Overwrite)];
            self.outline.tasks.push(Task::new(Work::Copy(node), there));
            source = self.used(&temporary, Access::Read);
        }
        Some(Task::new(Work::Copy(node), vec![source, target]))
    }

    fn begin_loop(&mut self, node: usize, passes: u64, flag: Option<&SlotRef>) -> Task {
        let (nodes, end) = (&self.recording.nodes, self.end_of_loop(node));
        let shape = Loop {
            passes,
            is_conditional: flag.is_some(),
            calls: nodes[node].position + 1..=nodes[end].position,
            first_version: self.latest_version + 1,
        };
        self.outline.loops.insert(node, shape);
        self.open_loops.push(node);
        self.note_writes(node..end);
        let uses = flag.map(|flag| self.used(flag, Access::Read));
        Task::new(Work::BeginLoop(node), uses.into_iter().collect())
    }

    fn end_of_loop(&self, head: usize) -> usize {
        let mut depth = 0;
        let is_end = |&node: &usize| {
            match self.recording.nodes[node].op {
                Op::BeginLoop { .. } => depth += 1,
                Op::EndLoop => depth -= 1,
                _ => {}
            }
            depth == 0
        };
        (head..self.recording.nodes.len()).find(is_end).expect("every loop has an end")
    }

    /// Gives a new version to each root that these nodes write.
    fn note_writes(&mut self, nodes: std::ops::Range<usize>) {
        self.latest_version += 1;
        let slots = self.recording.nodes[nodes].iter().flat_map(|node| node.op.slots());
        for written in slots.filter(|binding| binding.access != Access::Read) {
            self.versions[written.slot.root] = self.latest_version;
        }
    }

    fn used(&self, slot: &SlotRef, access: Access) -> Use {
        let varying = slot.size().varies().then(|| {
            let size = slot.size().times(slot.element.size);
            Arc::new(Varying::new(slot.offset, size, |root| self.versions[root]))
        });
        Use { varying, ..Use::new(slot.root, slot.bytes(), access) }
    }
}

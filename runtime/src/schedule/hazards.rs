//! Finds which tasks must wait for which, by the byte ranges that they read and write.
//!
//! Every edge runs from a lower index to a higher one. The graph stays linear in the number of
//! uses: where many tasks would each wait for many others, a junction stands between them.

use super::task::{Outline, Use, occupied};
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::BTreeMap;

/// A node is the index of a task, or `None` for a junction.
pub(super) type Hazards = DiGraph<Option<usize>, ()>;

/// The most segments or readers that are handled one by one.
const FAN_LIMIT: usize = 8;

pub(super) fn find(outline: &Outline) -> Hazards {
    let mut last_task = vec![0; outline.roots.len()];
    for (index, task) in outline.tasks.iter().enumerate() {
        occupied(&task.uses).for_each(|it| last_task[it.root] = index);
    }
    let mut graph = Hazards::with_capacity(outline.tasks.len(), outline.tasks.len());
    let mut histories = vec![RootHistory::default(); outline.roots.len()];
    let (mut earlier, mut node_of) = (Vec::new(), Vec::with_capacity(outline.tasks.len()));
    // The last task so far that begins or ends a loop.
    let mut bound = None;
    for (index, task) in outline.tasks.iter().enumerate() {
        let uses = occupied(&task.uses);
        uses.clone().for_each(|it| histories[it.root].hazards(it, &mut graph, &mut earlier));
        earlier.extend(task.counted_by.or(bound).map(|before| node_of[before]));
        if task.work.bounds_loop() {
            earlier.extend(&node_of[bound.replace(index).unwrap_or(0)..]);
        }
        let node = add_after(&mut graph, Some(index), &mut earlier);
        node_of.push(node);
        for it in uses {
            if last_task[it.root] == index {
                histories[it.root] = RootHistory::default();
            } else {
                histories[it.root].record(it, node);
            }
        }
    }
    graph
}

/// Adds a node that waits for all of `earlier`, which it empties.
fn add_after(graph: &mut Hazards, task: Option<usize>, earlier: &mut Vec<NodeIndex>) -> NodeIndex {
    let node = graph.add_node(task);
    earlier.sort_unstable();
    earlier.dedup();
    for before in earlier.drain(..) {
        graph.add_edge(before, node, ());
    }
    node
}

/// One node that is finished when all of `nodes` are.
fn junction(graph: &mut Hazards, mut nodes: Vec<NodeIndex>) -> Option<NodeIndex> {
    if nodes.len() > 1 { Some(add_after(graph, None, &mut nodes)) } else { nodes.pop() }
}

/// The latest uses of one root. Each segment runs from its key to the next; none lies before the
/// first.
#[derive(Clone, Default)]
struct RootHistory(BTreeMap<usize, Segment>);

#[derive(Clone, Default)]
struct Segment {
    writer: Option<NodeIndex>,
    /// Those since the writer.
    readers: Vec<NodeIndex>,
}

impl RootHistory {
    fn hazards(&mut self, it: &Use, graph: &mut Hazards, earlier: &mut Vec<NodeIndex>) {
        self.split_at(it.bytes.start, graph);
        self.split_at(it.bytes.end, graph);
        // A write merges the segments that it covers. A read leaves them for the next, so it must
        // not find many.
        if !it.writes() && self.0.range(it.bytes.clone()).nth(FAN_LIMIT).is_some() {
            self.merge(it, graph);
        }
        for (_, segment) in self.0.range(it.bytes.clone()) {
            earlier.extend(segment.writer);
            if it.writes() {
                earlier.extend(&segment.readers);
            }
        }
    }

    fn record(&mut self, it: &Use, node: NodeIndex) {
        // A merge for another use of the same task may have taken these bounds away.
        self.copy_segment_at(it.bytes.start);
        self.copy_segment_at(it.bytes.end);
        if it.writes() {
            self.0.extract_if(it.bytes.clone(), |_, _| true).for_each(drop);
            self.0.insert(it.bytes.start, Segment { writer: Some(node), readers: Vec::new() });
        } else {
            self.0.range_mut(it.bytes.clone()).for_each(|(_, segment)| segment.readers.push(node));
        }
    }

    fn split_at(&mut self, byte: usize, graph: &mut Hazards) {
        if let Some((&start, segment)) = self.0.range_mut(..=byte).next_back()
            && start != byte
            && segment.readers.len() > FAN_LIMIT
        {
            segment.readers =
                junction(graph, std::mem::take(&mut segment.readers)).into_iter().collect();
        }
        self.copy_segment_at(byte);
    }

    fn copy_segment_at(&mut self, byte: usize) {
        match self.0.range(..=byte).next_back() {
            Some((&start, _)) if start == byte => {}
            around => drop(
                self.0.insert(byte, around.map(|(_, segment)| segment.clone()).unwrap_or_default()),
            ),
        }
    }

    fn merge(&mut self, it: &Use, graph: &mut Hazards) {
        let (mut writers, mut readers) = (Vec::new(), Vec::new());
        for (_, segment) in self.0.extract_if(it.bytes.clone(), |_, _| true) {
            writers.extend(segment.writer);
            readers.extend(segment.readers);
        }
        let merged = Segment {
            writer: junction(graph, writers),
            readers: junction(graph, readers).into_iter().collect(),
        };
        self.0.insert(it.bytes.start, merged);
    }
}

//! Tells each task which other decides, on the device, whether and how widely it runs.
//!
//! Tasks that follow the same counts share one [`Work::ReadCounts`], as long as nothing writes
//! those and no loop begins or ends.

use super::task::{Outline, Task, Work};
use std::collections::HashMap;

pub(super) fn add_tasks(outline: &mut Outline) {
    if outline.loops.is_empty() && outline.tasks.iter().all(|task| task.counts.is_empty()) {
        return;
    }
    let tasks = std::mem::take(&mut outline.tasks);
    // For each open loop, the gate of its body.
    let mut gates = Vec::new();
    let mut readers = HashMap::new();
    for mut task in tasks {
        task.gate = gates.last().copied().flatten();
        match task.work {
            Work::BeginLoop(node) => {
                let is_conditional = outline.loops[&node].is_conditional;
                gates.push(is_conditional.then_some(outline.tasks.len()).or(task.gate));
                readers.clear();
            }
            Work::EndLoop(_) => {
                gates.pop();
                readers.clear();
            }
            work if !task.counts.is_empty() => {
                let node = work.node().expect("only a node follows counts");
                let reader = readers.entry(task.counts.clone()).or_insert_with(|| {
                    let reading = Task::new(Work::ReadCounts(node), task.count_uses().collect());
                    outline.tasks.push(Task { gate: task.gate, ..reading });
                    outline.tasks.len() - 1
                });
                task.counted_by = Some(*reader);
            }
            _ => {}
        }
        outline.tasks.push(task);
    }
}

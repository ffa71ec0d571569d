//! Drops the tasks that nothing depends on, and adds those that give roots their first content.
//!
//! Afterwards no task writes a constant, and every byte that a task reads from zeros was cleared.

use super::task::{Outline, PlannedRoot, RootRole, Task, Use, Work, occupied};
use crate::info::Access;
use crate::recording::RangeSet;
use std::ops::Range;

pub(super) fn prune_and_initialise(outline: &mut Outline) {
    let needed_at_start = prune(outline);
    let mut written = vec![false; outline.roots.len()];
    for it in outline.tasks.iter().flat_map(|task| occupied(&task.uses)) {
        written[it.root] |= it.writes();
    }
    let mut seen = vec![false; outline.roots.len()];
    let tasks = std::mem::take(&mut outline.tasks);
    outline.tasks.reserve(tasks.len());
    for task in tasks {
        // As late as it can be, so that the root takes no memory until then.
        for &Use { root, .. } in occupied(&task.uses) {
            if !std::mem::replace(&mut seen[root], true) {
                initialise(outline, root, needed_at_start[root].hull(), written[root]);
            }
        }
        outline.tasks.push(task);
    }
}

/// Walks backwards, and gives the bytes of each root whose content at the start of a run is read.
fn prune(outline: &mut Outline) -> Vec<RangeSet> {
    let mut needed = vec![RangeSet::default(); outline.roots.len()];
    for (root, needed) in outline.roots.iter().zip(&mut needed) {
        if matches!(root.role, RootRole::Import(_)) {
            needed.insert(0..root.bytes);
        }
    }
    outline.tasks.reverse();
    outline.tasks.retain_mut(|task| {
        for it in &mut task.uses {
            it.needed_after = needed[it.root].overlaps(&it.bytes);
        }
        let live = task.observable || task.uses.iter().any(|it| it.writes() && it.needed_after);
        if live {
            task.uses
                .iter()
                .filter(|it| it.replaces)
                .for_each(|it| needed[it.root].remove(it.bytes.clone()));
            task.uses
                .iter()
                .filter(|it| !it.replaces)
                .for_each(|it| needed[it.root].insert(it.bytes.clone()));
        }
        live
    });
    outline.tasks.reverse();
    needed
}

fn initialise(outline: &mut Outline, root: usize, needed: Range<usize>, written: bool) {
    let PlannedRoot { bytes, role } = outline.roots[root];
    // Nothing has touched the root yet, so rounding out to the words that a GPU moves is harmless.
    let words = needed.start & !3..needed.end.next_multiple_of(4).min(bytes);
    let target = Use::new(root, words.clone(), Access::Overwrite);
    match role {
        RootRole::Zeros if !needed.is_empty() => {
            outline.tasks.push(Task::new(Work::Clear { root }, vec![target]))
        }
        RootRole::Constant(_) if written => {
            outline.roots[root].role = RootRole::Uncleared;
            if !needed.is_empty() {
                let original = Use::new(outline.add_root(bytes, role), words, Access::Read);
                outline.tasks.push(Task::new(Work::Restore { root }, vec![original, target]));
            }
        }
        _ => {}
    }
}

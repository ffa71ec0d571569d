//! Adds the tasks that give roots their first content, in a run or in a pass of a loop.
//!
//! Afterwards no task writes a constant, and every byte that a task reads from zeros was cleared.

use super::liveness::FirstNeeds;
use super::needs::Needs;
use super::reach::{Reach, Varying};
use super::task::{Outline, RootRole, Task, Use, Work};
use crate::info::Access;
use std::ops::Range;
use std::sync::Arc;

/// A root of up to this many bytes is cleared or restored whatever its length is. That takes no
/// longer, and needs no shader.
const SMALL_ROOT: usize = 64 << 10;

pub(super) fn add_tasks(outline: &mut Outline, FirstNeeds { of_run, mut of_passes }: FirstNeeds) {
    let tasks = std::mem::take(&mut outline.tasks);
    let is_written = outline.written_roots(&tasks);
    let sources = (0..outline.roots.len()).map(|root| source_of(outline, root, is_written[root]));
    let sources: Vec<_> = sources.collect();
    outline.tasks.reserve(tasks.len());
    let mut scopes = vec![of_run];
    let mut tasks = tasks.into_iter();
    while let Some(task) = tasks.next() {
        // As late as it can be, so that the root takes no memory until then, but outside any loop
        // that has not made it.
        let body = match task.work {
            Work::BeginLoop(node) => {
                let rest = tasks.as_slice();
                let end = rest.iter().position(|it| it.work == Work::EndLoop(node));
                &rest[..end.expect("every loop has an end")]
            }
            _ => &[],
        };
        let pending = scopes.last_mut().expect("the run's scope is never left");
        for root in std::iter::once(&task).chain(body).flat_map(Task::roots) {
            if let Some(needs) = pending.remove(&root) {
                initialise(outline, root, sources[root], &needs);
            }
        }
        match task.work {
            Work::BeginLoop(node) => scopes.push(of_passes.remove(&node).unwrap_or_default()),
            Work::EndLoop(_) => drop(scopes.pop()),
            _ => {}
        }
        outline.tasks.push(task);
    }
}

/// Where a root's first content comes from.
#[derive(Clone, Copy)]
enum FirstContent {
    InPlace,
    Zeros,
    /// This other root.
    Original(usize),
}

/// A constant that is written becomes a working copy.
fn source_of(outline: &mut Outline, root: usize, is_written: bool) -> FirstContent {
    let original = outline.roots[root];
    match original.role {
        RootRole::Zeros => FirstContent::Zeros,
        RootRole::Constant(_) if is_written => {
            outline.roots[root].role = RootRole::Uncleared;
            outline.roots.push(original);
            FirstContent::Original(outline.roots.len() - 1)
        }
        _ => FirstContent::InPlace,
    }
}

fn initialise(outline: &mut Outline, root: usize, source: FirstContent, needs: &Needs) {
    for (bytes, varying) in stretches(needs, outline.roots[root].bytes) {
        let varying = varying.map(Arc::new);
        let of = |root, access| Use {
            varying: varying.clone(),
            ..Use::new(root, bytes.clone(), access)
        };
        let target = of(root, Access::Overwrite);
        outline.tasks.push(match source {
            FirstContent::InPlace => return,
            FirstContent::Zeros => Task::new(Work::Clear { root }, vec![target]),
            FirstContent::Original(original) => {
                Task::new(Work::Restore { root }, vec![of(original, Access::Read), target])
            }
        });
    }
}

/// One for each of the host's lengths that limits what is needed, and one for all the rest. A count
/// limits nothing here, since it may not be known yet.
fn stretches(needs: &Needs, root_bytes: usize) -> Vec<(Range<usize>, Option<Varying>)> {
    let mut by_length = Needs::default();
    for (reach, bytes) in needs.hulls() {
        let is_worth_it = root_bytes > SMALL_ROOT && Varying::within(reach, &bytes).is_some();
        by_length.insert(bytes, if is_worth_it { reach.without_count() } else { Reach::default() });
    }
    let stretch = |(reach, bytes): (Reach, Range<usize>)| match Varying::within(reach, &bytes) {
        // Nothing has touched the root yet, so rounding out to the words that a GPU moves is harmless.
        None => (bytes.start & !3..bytes.end.next_multiple_of(4).min(root_bytes), None),
        varying => (bytes, varying),
    };
    by_length.hulls().map(stretch).collect()
}

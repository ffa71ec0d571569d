//! Runs the threads of one workgroup after another, on one core.
//!
//! A thread runs undisturbed until it ends or reaches a collective operation.

use super::code::{LaneTask, Twin};
use super::collective::ThreadState;
use super::thread::Thread;
use super::worker::{self, Worker};
use super::{run::TwinRun, sanitizer, subgroup};
use crate::fault::FaultKind;
use std::task::{Context, Waker};

/// Runs the workgroups whose indices `groups` gives. Faults go to `run`.
pub fn work(twin: Twin, run: &TwinRun, groups: &mut dyn Iterator<Item = usize>) {
    let Some(first) = groups.next() else { return };
    let groups = &mut std::iter::once(first).chain(groups);
    let outcome = worker::allocate_shared(run).and_then(|shared| {
        let worker = Worker::new(run, &shared)?;
        match twin {
            Twin::Plain(twin) => plain(&worker, groups, twin),
            Twin::Cooperative(start) => cooperative(&worker, groups, start),
        }
        Ok(())
    });
    outcome.unwrap_or_else(|fault| run.report(fault));
}

/// The local ids within `extent`, x fastest.
fn local_ids([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

fn plain(worker: &Worker, groups: &mut dyn Iterator<Item = usize>, twin: fn(&Thread, usize)) {
    let (group, thread) = (&worker.group, Thread::new(worker));
    let seed = group.run.sanitizer.and_then(|sanitizer| sanitizer.order_seed());
    let mut starts = Vec::new();
    for index in groups {
        worker.enter(index);
        // Whole rows run in one call, unless their threads are to be shuffled.
        let [width, height, depth] = group.extent.get();
        let (count, per_row) = if seed.is_some() { (1, width) } else { (width, 1) };
        starts.clear();
        local_ids([per_row, height, depth]).for_each(|id| starts.push(id));
        sanitizer::shuffle(&mut starts, seed, index);
        for &start in starts.iter().take_while(|_| !group.abandoned.get()) {
            thread.move_to(start);
            twin(&thread, count);
        }
    }
}

fn cooperative(
    worker: &Worker,
    groups: &mut dyn Iterator<Item = usize>,
    start: for<'a> fn(&'a Thread<'a>) -> LaneTask<'a>,
) {
    let group = &worker.group;
    let seed = group.run.sanitizer.and_then(|sanitizer| sanitizer.order_seed());
    let ids: Vec<_> = local_ids(group.run.workgroup).collect();
    let threads: Vec<_> = ids.iter().map(|_| Thread::new(worker)).collect();
    let mut lanes = Lanes { worker, threads: &threads, tasks: Vec::new(), order: Vec::new() };
    for index in groups {
        if lanes.tasks.is_empty() || group.abandoned.get() {
            lanes.tasks = threads.iter().map(start).collect();
        }
        worker.enter(index);
        let [width, height, depth] = group.extent.get();
        lanes.order.clear();
        for (lane, &[x, y, z]) in ids.iter().enumerate() {
            let runs = x < width && y < height && z < depth;
            threads[lane].state.set(if runs { ThreadState::Ready } else { ThreadState::Finished });
            if runs {
                threads[lane].move_to([x, y, z]);
                lanes.order.push(lane);
            }
        }
        sanitizer::shuffle(&mut lanes.order, seed, index);
        lanes.run();
    }
}

struct Lanes<'a> {
    worker: &'a Worker<'a>,
    /// By local index, as are the tasks.
    threads: &'a [Thread<'a>],
    tasks: Vec<LaneTask<'a>>,
    /// The lanes that lie within the grid, in the order in which they take turns.
    order: Vec<usize>,
}

impl Lanes<'_> {
    /// Runs the workgroup to its end or its first fault.
    fn run(&mut self) {
        let mut from_barrier = false;
        loop {
            let (exchanging, agreed) = self.take_turns(from_barrier);
            if self.worker.group.abandoned.get() {
                return;
            }
            from_barrier = !exchanging;
            if exchanging {
                self.threads
                    .chunks(self.worker.group.run.subgroup_size)
                    .for_each(subgroup::exchange);
            } else if !agreed {
                return self.report_divergence();
            } else if self.threads[self.order[0]].state.get() == ThreadState::Finished {
                return;
            } else if let Some(watcher) = &self.worker.watcher {
                watcher.pass_barrier();
            }
        }
    }

    /// Resumes each thread that can go on. Says whether any then waits for its subgroup, and
    /// whether all have stopped at the same place.
    fn take_turns(&mut self, from_barrier: bool) -> (bool, bool) {
        let mut context = Context::from_waker(Waker::noop());
        let (mut exchanging, mut agreed) = (false, true);
        let first = &self.threads[self.order[0]].state;
        for &lane in &self.order {
            let state = &self.threads[lane].state;
            if from_barrier || matches!(state.get(), ThreadState::Ready) {
                // A task completes only when it abandons the workgroup.
                if self.tasks[lane].as_mut().poll(&mut context).is_ready() {
                    break;
                }
            }
            match (state.get(), first.get()) {
                (ThreadState::AtSubgroup(..), _) => exchanging = true,
                (ThreadState::AtBarrier(here), ThreadState::AtBarrier(there)) => {
                    agreed &= here.id == there.id
                }
                (ThreadState::Finished, ThreadState::Finished) => {}
                _ => agreed = false,
            }
        }
        (exchanging, agreed)
    }

    fn report_divergence(&self) {
        let threads = || self.order.iter().map(|&lane| &self.threads[lane]);
        let waiting = threads().find_map(|thread| match thread.state.get() {
            ThreadState::AtBarrier(point) => Some((thread, point)),
            _ => None,
        });
        if let Some((thread, point)) = waiting
            && let Some(other) = threads().find(|other| other.state.get() != thread.state.get())
        {
            let absent = subgroup::whereabouts(other);
            let message =
                format!("only some threads of the workgroup reach this barrier: {absent}");
            thread.blame(FaultKind::Divergence, point.place, message);
        }
    }
}

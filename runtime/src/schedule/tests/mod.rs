//! Schedules of graphs that are written down by hand or at random, with no device.

mod random;

use super::order::LOOKAHEAD_BYTES;
use super::*;
use crate::exec::gpu::barriers::{self, Turn};
use crate::info::Access::{self, Overwrite, Read, Write};
use std::ops::{Deref, Range};

const LIMITS: ChainLimits =
    ChainLimits { tasks: 32, bindings: 7, words: 100, binding_bytes: usize::MAX };
const SMALL: usize = 64;
const LARGE: usize = 2 * LOOKAHEAD_BYTES;

/// A schedule as a GPU would run it.
struct Arranged {
    schedule: Schedule,
    order: Vec<Turn>,
}

fn plan(outline: Outline, strategy: Strategy) -> Arranged {
    let mut schedule = super::plan(outline, strategy);
    Arranged { order: barriers::arrange(&mut schedule), schedule }
}

impl Arranged {
    fn barriers(&self) -> usize {
        self.order.iter().filter(|turn| turn.barrier).count()
    }
}

impl Deref for Arranged {
    type Target = Schedule;

    fn deref(&self) -> &Schedule {
        &self.schedule
    }
}

/// An outline whose nodes are numbered as they are added.
#[derive(Default)]
struct Sketch(Outline);

impl Sketch {
    fn root(&mut self, role: fn(usize) -> RootRole, bytes: usize) -> usize {
        self.0.add_root(bytes, role(self.0.roots.len()))
    }

    fn imports<const N: usize>(&mut self) -> [usize; N] {
        std::array::from_fn(|_| self.root(RootRole::Import, SMALL))
    }

    fn scratch(&mut self, bytes: usize) -> usize {
        self.root(|_| RootRole::Uncleared, bytes)
    }

    fn whole(&self, root: usize, access: Access) -> Use {
        Use::new(root, 0..self.0.roots[root].bytes, access)
    }

    fn ranges(&mut self, uses: &[(usize, Range<usize>, Access)]) {
        let uses = uses.iter().map(|(root, bytes, access)| Use::new(*root, bytes.clone(), *access));
        self.0.tasks.push(Task::new(Work::Dispatch(self.0.tasks.len()), uses.collect()));
    }

    fn dispatch(&mut self, from: usize, to: usize) {
        let uses = vec![self.whole(from, Read), self.whole(to, Overwrite)];
        self.0.tasks.push(Task::new(Work::Dispatch(self.0.tasks.len()), uses));
    }

    fn map(&mut self, from: usize, to: usize) {
        self.dispatch(from, to);
        self.make_last_a_map();
    }

    fn make_last_a_map(&mut self) {
        let task = self.0.tasks.last_mut().unwrap();
        task.uses.iter_mut().for_each(|it| it.each = Some("u8"));
        let (threads, statements) = (task.uses[0].bytes.len() as u32, Some(1));
        task.fusible =
            Some(Fusible { threads, words: 1, own_bindings: 0, statements, prints: false });
    }

    fn read(&mut self, root: usize) {
        self.0.tasks.push(Task::new(Work::Read(self.0.tasks.len()), vec![self.whole(root, Read)]));
    }

    fn plan(self) -> Arranged {
        plan(self.0, Strategy::Overlapped(Some(LIMITS)))
    }
}

/// The steps in order: a node's number, `+` within a chain, and `|` for a barrier.
fn shape(schedule: &Arranged) -> String {
    let name = |task: &Task| match task.work {
        Work::Clear { .. } => format!("clear{:?}", task.uses[0].bytes),
        Work::Restore { .. } => format!("restore{:?}", task.uses[0].bytes),
        work => work.node().unwrap().to_string(),
    };
    let turns = schedule.order.iter().enumerate().map(|(index, turn)| {
        let tasks: Vec<_> = schedule.tasks(schedule.step(index)).map(name).collect();
        format!("{}{}", if turn.barrier { "| " } else { "" }, tasks.join("+"))
    });
    turns.collect::<Vec<_>>().join(" ")
}

#[test]
fn readers_share_a_level_and_a_write_waits_for_them() {
    let mut sketch = Sketch::default();
    let [x, a, b, c] = sketch.imports();
    sketch.dispatch(x, a);
    sketch.dispatch(x, b);
    sketch.dispatch(c, x);
    assert_eq!(shape(&sketch.plan()), "0 1 | 2");
}

#[test]
fn independent_chains_interleave_with_one_barrier_a_level() {
    let mut sketch = Sketch::default();
    for _ in 0..3 {
        let [x, y, z] = sketch.imports();
        sketch.dispatch(x, y);
        sketch.dispatch(y, z);
    }
    assert_eq!(shape(&sketch.plan()), "0 2 4 | 1 3 5");
}

#[test]
fn the_step_that_needs_the_barrier_leads_its_level() {
    let mut sketch = Sketch::default();
    let ([x, y, z], large) = (sketch.imports(), sketch.scratch(LARGE));
    sketch.dispatch(x, y);
    sketch.ranges(&[(x, 0..SMALL, Read), (large, 0..LARGE, Overwrite)]);
    sketch.dispatch(y, z);
    sketch.read(large);
    assert_eq!(shape(&sketch.plan()), "0 | 2 1 | 3");
}

#[test]
fn disjoint_ranges_do_not_wait_for_each_other() {
    let mut sketch = Sketch::default();
    let [s] = sketch.imports();
    sketch.ranges(&[(s, 0..8, Write)]);
    sketch.ranges(&[(s, 8..16, Write)]);
    sketch.ranges(&[(s, 7..8, Write)]);
    let edges: Vec<_> = sketch
        .plan()
        .steps
        .raw_edges()
        .iter()
        .map(|it| (it.source().index(), it.target().index()))
        .collect();
    assert_eq!(edges, [(0, 2)]);
}

#[test]
fn unread_and_overwritten_results_are_dropped() {
    let mut sketch = Sketch::default();
    let ([x, y], unread, also_unread) =
        (sketch.imports(), sketch.scratch(SMALL), sketch.scratch(SMALL));
    sketch.dispatch(x, unread);
    sketch.dispatch(unread, also_unread);
    sketch.dispatch(x, y);
    sketch.dispatch(x, y);
    let schedule = sketch.plan();
    assert_eq!((shape(&schedule).as_str(), schedule.memory.transient_bytes()), ("3", 0));
}

#[test]
fn a_task_that_can_be_observed_is_kept() {
    let mut sketch = Sketch::default();
    let ([x], unread) = (sketch.imports(), sketch.scratch(SMALL));
    sketch.dispatch(x, unread);
    sketch.0.tasks[0].observable = true;
    assert_eq!(shape(&sketch.plan()), "0");
}

#[test]
fn zeros_are_cleared_only_where_they_are_read() {
    for (written, expected) in [(0..SMALL, "0 | 1"), (0..33, "clear32..64 | 0 | 1")] {
        let mut sketch = Sketch::default();
        let zeros = sketch.root(|_| RootRole::Zeros, SMALL);
        sketch.ranges(&[(zeros, written, Overwrite)]);
        sketch.read(zeros);
        assert_eq!(shape(&sketch.plan()), expected);
    }
}

#[test]
fn a_constant_is_copied_only_if_it_is_written() {
    for (access, expected) in [(Read, "0"), (Write, "restore8..16 | 0")] {
        let mut sketch = Sketch::default();
        let ([out], constant) = (sketch.imports(), sketch.root(RootRole::Constant, SMALL));
        sketch.ranges(&[(constant, 8..16, access), (out, 0..1, Write)]);
        assert_eq!(shape(&sketch.plan()), expected);
    }
}

#[test]
fn a_pipeline_of_large_zeros_takes_two_buffers() {
    let mut sketch = Sketch::default();
    let mut from = sketch.root(RootRole::Constant, LARGE);
    for _ in 0..64 {
        let to = sketch.root(|_| RootRole::Zeros, LARGE);
        sketch.ranges(&[(from, 0..LARGE, Read), (to, 0..LARGE, Write)]);
        from = to;
    }
    sketch.read(from);
    assert_eq!(sketch.plan().memory.transient_bytes(), 2 * LARGE);
}

#[test]
fn independent_branches_overlap_only_within_the_memory_budget() {
    let peak_and_barriers = |bytes| {
        let mut sketch = Sketch::default();
        for _ in 0..20 {
            let ([x, y], between) = (sketch.imports(), sketch.scratch(bytes));
            sketch.dispatch(x, between);
            sketch.dispatch(between, y);
        }
        let schedule = sketch.plan();
        (schedule.memory.transient_bytes(), schedule.barriers())
    };
    assert_eq!(peak_and_barriers(SMALL), (20 * SMALL, 1));
    assert_eq!(peak_and_barriers(LARGE), (LARGE, 39));
}

#[test]
fn a_chain_of_maps_is_one_step_with_no_buffer_between() {
    let mut sketch = Sketch::default();
    let ([x, y], a, b) =
        (sketch.imports(), sketch.scratch(SMALL), sketch.root(|_| RootRole::Zeros, SMALL));
    sketch.map(x, a);
    sketch.map(a, b);
    sketch.map(b, y);
    let schedule = sketch.plan();
    assert_eq!((shape(&schedule).as_str(), schedule.memory.transient_bytes()), ("0+1+2", 0));
}

#[test]
fn a_chain_waits_for_a_later_step_that_one_of_its_maps_needs() {
    let mut sketch = Sketch::default();
    let ([x], between, zeros) =
        (sketch.imports(), sketch.scratch(SMALL), sketch.root(|_| RootRole::Zeros, SMALL));
    sketch.map(x, between);
    sketch.ranges(&[(between, 0..SMALL, Read), (zeros, 0..SMALL, Write)]);
    sketch.make_last_a_map();
    sketch.read(zeros);
    assert_eq!(shape(&sketch.plan()), "clear0..64 | 0+1 | 2");
}

#[test]
fn small_clears_come_in_batches_and_leave_room_to_overlap() {
    let mut sketch = Sketch::default();
    let mut ends = sketch.imports::<4>();
    for stage in 0..20_000 {
        let to = sketch.root(|_| RootRole::Zeros, SMALL);
        sketch.ranges(&[(ends[stage % 4], 0..SMALL, Read), (to, 0..SMALL, Write)]);
        ends[stage % 4] = to;
    }
    ends.into_iter().for_each(|end| sketch.read(end));
    let schedule = sketch.plan();
    assert!(schedule.memory.buffers.len() < 64, "{} buffers", schedule.memory.buffers.len());
    assert!(schedule.order.iter().filter(|turn| turn.begins_pass).count() <= 5000);
}

#[test]
fn a_chain_stores_what_is_read_from_its_middle() {
    let mut sketch = Sketch::default();
    let ([x, y], between) = (sketch.imports(), sketch.scratch(SMALL));
    sketch.map(x, between);
    sketch.read(between);
    sketch.map(between, y);
    let schedule = sketch.plan();
    assert_eq!((shape(&schedule).as_str(), schedule.memory.transient_bytes()), ("0+2 | 1", SMALL));
}

#[test]
fn maps_over_shifted_ranges_stay_apart() {
    let mut sketch = Sketch::default();
    let [s, y] = sketch.imports();
    sketch.ranges(&[(s, 0..8, Write)]);
    sketch.make_last_a_map();
    sketch.ranges(&[(s, 1..9, Read), (y, 0..8, Overwrite)]);
    sketch.make_last_a_map();
    assert_eq!(shape(&sketch.plan()), "0 | 1");
}

#[test]
fn a_chain_ends_where_the_bindings_run_out() {
    let mut sketch = Sketch::default();
    let [total] = sketch.imports();
    for term in sketch.imports::<8>() {
        sketch.ranges(&[(term, 0..SMALL, Read), (total, 0..SMALL, Write)]);
        sketch.make_last_a_map();
    }
    assert_eq!(shape(&sketch.plan()), "0+1+2+3+4+5 | 6+7");
}

#[test]
fn many_slices_against_many_whole_reads_make_few_edges() {
    const COUNT: usize = 2000;
    let mut sketch = Sketch::default();
    let s = sketch.root(RootRole::Import, COUNT);
    for _ in 0..2 {
        (0..COUNT).for_each(|at| sketch.ranges(&[(s, at..at + 1, Write)]));
        (0..COUNT).for_each(|_| sketch.read(s));
    }
    assert!(sketch.plan().steps.edge_count() < 20 * COUNT);
}

//! Runs random outlines on a model machine, one task at a time and as scheduled.
//!
//! The model's bytes are 64 bits wide, and a task writes a hash of all that it reads, so any wrong
//! order, missing store or shared buffer changes the result.

use super::*;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const BYTES: usize = 24;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn sketch(random: &mut fastrand::Rng) -> Sketch {
    let mut sketch = Sketch::default();
    let roles: [fn(usize) -> RootRole; 3] =
        [RootRole::Constant, RootRole::Import, |_| RootRole::Zeros];
    for _ in 0..random.usize(1..10) {
        sketch.root(roles[random.usize(..3)], BYTES);
    }
    let (roots, fine_slices) = (sketch.0.roots.len(), random.bool());
    for _ in 0..random.usize(..80) {
        let len = if fine_slices && random.bool() {
            random.usize(..3)
        } else {
            [BYTES, BYTES, BYTES / 2][random.usize(..3)]
        };
        let mut uses: Vec<Use> = Vec::new();
        for _ in 0..random.usize(1..4) {
            let start = if fine_slices {
                random.usize(..=BYTES - len)
            } else {
                random.usize(..2) * (BYTES - len)
            };
            let it = Use::new(
                random.usize(..roots),
                start..start + len,
                [Read, Read, Write, Overwrite][random.usize(..4)],
            );
            if !uses.iter().any(|other| other.overlaps(&it) && (other.writes() || it.writes())) {
                uses.push(it);
            }
        }
        sketch.0.tasks.push(Task::new(Work::Dispatch(sketch.0.tasks.len()), uses));
        match random.usize(..10) {
            0 => sketch.read(random.usize(..roots)),
            1..=6 if len > 0 => sketch.make_last_a_map(),
            _ => {}
        }
    }
    sketch
}

fn initial(root: PlannedRoot) -> Vec<u64> {
    let byte = |at| match root.role {
        RootRole::Constant(root) | RootRole::Import(root) => hash((root, at)),
        _ => 0,
    };
    (0..root.bytes).map(byte).collect()
}

/// What a task writes through each of its uses, given what it finds there.
fn compute(task: &Task, found: &[Vec<u64>]) -> Vec<Vec<u64>> {
    let inputs = || task.uses.iter().zip(found).filter(|(it, _)| it.reads());
    let byte = |index: usize, at: usize| match task.work {
        Work::Clear { .. } => 0,
        Work::Restore { .. } => found[0][at],
        _ if task.fusible.is_some() => {
            hash((task.work.node(), index, inputs().map(|(_, it)| it[at]).collect::<Vec<_>>()))
        }
        _ => hash((task.work.node(), index, at, inputs().map(|(_, it)| it).collect::<Vec<_>>())),
    };
    task.uses
        .iter()
        .enumerate()
        .map(|(index, it)| (0..it.bytes.len()).map(|at| byte(index, at)).collect())
        .collect()
}

/// What each read gave, by its node, and then what each import holds, by its root.
type Visible = (BTreeMap<usize, Vec<u64>>, BTreeMap<usize, Vec<u64>>);

fn one_by_one(outline: &Outline) -> Visible {
    let mut memory: Vec<_> = outline.roots.iter().copied().map(initial).collect();
    let mut reads = BTreeMap::new();
    for task in &outline.tasks {
        let found: Vec<_> =
            task.uses.iter().map(|it| memory[it.root][it.bytes.clone()].to_vec()).collect();
        if let Work::Read(node) = task.work {
            reads.insert(node, found[0].clone());
        }
        for (it, bytes) in task.uses.iter().zip(compute(task, &found)).filter(|(it, _)| it.writes())
        {
            memory[it.root][it.bytes.clone()].copy_from_slice(&bytes);
        }
    }
    let imports = memory
        .into_iter()
        .enumerate()
        .filter(|(root, _)| matches!(outline.roots[*root].role, RootRole::Import(_)));
    (reads, imports.collect())
}

fn as_scheduled(schedule: &Schedule) -> Visible {
    let stale = |root: &PlannedRoot| {
        if root.role.is_transient() { vec![u64::MAX; root.bytes] } else { initial(*root) }
    };
    let mut memory: Vec<_> = schedule.memory.buffers.iter().map(stale).collect();
    let mut reads = BTreeMap::new();
    let key = |it: &Use| (it.root, it.bytes.start, it.bytes.end);
    for step in (0..schedule.order.len()).map(|turn| schedule.step(turn)) {
        let uses =
            occupied(step.uses(&schedule.outline)).map(|it| (it, schedule.buffer(it).unwrap()));
        let loads = uses.clone().filter(|(it, _)| it.reads());
        let mut registers: BTreeMap<_, _> = loads
            .map(|(it, buffer)| (key(it), memory[buffer][it.bytes.clone()].to_vec()))
            .collect();
        for task in schedule.tasks(step) {
            let found: Vec<_> = task
                .uses
                .iter()
                .map(|it| registers.get(&key(it)).cloned().unwrap_or_default())
                .collect();
            if let Work::Read(node) = task.work {
                reads.insert(node, found[0].clone());
            }
            let written = task.uses.iter().zip(compute(task, &found)).filter(|(it, _)| it.writes());
            registers.extend(written.map(|(it, bytes)| (key(it), bytes)));
        }
        for (it, buffer) in uses.filter(|(it, _)| it.writes()) {
            assert!(
                !matches!(schedule.memory.buffers[buffer].role, RootRole::Constant(_)),
                "a constant is written"
            );
            memory[buffer][it.bytes.clone()].copy_from_slice(&registers[&key(it)]);
        }
    }
    let roots = schedule
        .outline
        .roots
        .iter()
        .enumerate()
        .filter(|(_, root)| matches!(root.role, RootRole::Import(_)));
    let content = |index: usize, root| {
        schedule.memory.homes[index].map_or_else(|| initial(root), |home| memory[home].clone())
    };
    (reads, roots.map(|(index, root)| (index, content(index, *root))).collect())
}

fn assert_barriers_part_all_conflicts(schedule: &Arranged) {
    let mut since_barrier: Vec<Use> = Vec::new();
    for (index, turn) in schedule.order.iter().enumerate() {
        if turn.barrier {
            since_barrier.clear();
        }
        let uses = occupied(schedule.step(index).uses(&schedule.outline));
        let uses: Vec<_> =
            uses.map(|it| Use { root: schedule.buffer(it).unwrap(), ..it.clone() }).collect();
        assert!(!uses.iter().any(|it| {
            since_barrier.iter().any(|old| old.overlaps(it) && (old.writes() || it.writes()))
        }));
        since_barrier.extend(uses);
    }
}

#[test]
fn every_schedule_gives_the_results_of_the_recorded_order() {
    let (mut chains, mut junctions) = (0, 0);
    for seed in 0..400 {
        let outline = sketch(&mut fastrand::Rng::with_seed(seed)).0;
        let expected = one_by_one(&outline);
        for strategy in
            [Strategy::Serial, Strategy::Overlapped(None), Strategy::Overlapped(Some(LIMITS))]
        {
            let schedule = plan(outline.clone(), strategy);
            assert!(
                as_scheduled(&schedule) == expected,
                "seed {seed}, {strategy:?}: {}",
                shape(&schedule)
            );
            assert_barriers_part_all_conflicts(&schedule);
            assert_eq!(shape(&schedule), shape(&plan(outline.clone(), strategy)));
            chains += schedule.chains().count();
            junctions += schedule.steps.node_weights().filter(|step| step.tasks.is_empty()).count();
        }
    }
    assert!(
        chains > 100 && junctions > 100,
        "only {chains} chains and {junctions} junctions were tried"
    );
}

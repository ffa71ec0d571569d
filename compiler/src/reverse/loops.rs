//! How each loop uses the locals, which decides what going back through it has to keep.
//!
//! It reads the kernel while that still has its jumps, and errs towards keeping more.

use crate::analysis::query;
use crate::ir::{BinaryOp, Expr, Function, Label, LocalId, Operand, Root, Stmt, ValueId, visit};
use std::collections::{BTreeSet, HashMap};

pub struct Habits {
    /// The locals that a pass may read before it writes them.
    pub inputs: BTreeSet<LocalId>,
    pub written: BTreeSet<LocalId>,
    /// Those written ones whose slopes depend on the order of the passes: all that outlive a pass,
    /// but for those that are only added to.
    pub ordered: BTreeSet<LocalId>,
}

pub fn habits(function: &Function) -> HashMap<Label, Habits> {
    let mut uses = vec![0; function.values.len()];
    visit::walk(&function.body, &mut |stmt| {
        stmt.for_each_operand(&mut |it| it.as_value().iter().for_each(|it| uses[it.index()] += 1));
    });
    let (everywhere, mut all) = (accesses(&function.body), HashMap::new());
    visit::walk(&function.body, &mut |stmt| {
        let (label, body) = match stmt {
            Stmt::Loop { label, body, .. } => (*label, body),
            Stmt::For(header) => (header.label, &header.body),
            _ => return,
        };
        let mut reader = FirstReads::default();
        reader.block(body, BTreeSet::new());
        let written: BTreeSet<_> = query::stored_locals(body).into_iter().collect();
        let (inputs, inside, mut sums) = (reader.inputs, accesses(body), HashMap::new());
        count_sums(body, &uses, &mut sums);
        let is_ordered = |local: &LocalId| {
            let outlives = inputs.contains(local) || inside[local] < everywhere[local];
            outlives && inside[local] != 2 * sums.get(local).unwrap_or(&0)
        };
        let ordered = written.iter().copied().filter(is_ordered).collect();
        all.insert(label, Habits { inputs, written, ordered });
    });
    all
}

fn local_of(stmt: &Stmt) -> Option<LocalId> {
    match stmt.place()?.root {
        Root::Local(local) => Some(local),
        _ => None,
    }
}

/// How many loads and stores there are of each local.
fn accesses(block: &[Stmt]) -> HashMap<LocalId, usize> {
    let mut counts = HashMap::new();
    visit::walk(block, &mut |stmt| {
        local_of(stmt).into_iter().for_each(|local| *counts.entry(local).or_default() += 1);
    });
    counts
}

/// Counts each `place += x` and `place -= x`, whose load and whose sum have no other use.
fn count_sums(block: &[Stmt], uses: &[u32], sums: &mut HashMap<LocalId, usize>) {
    // For a value, the place that it is the content of, with terms added.
    let mut totals = HashMap::<ValueId, &crate::ir::Place>::new();
    for stmt in block {
        let mut take = |operand: &Operand| totals.remove(&operand.as_value()?);
        match stmt {
            Stmt::Let(value, expr) if uses[value.index()] == 1 => {
                let place = match expr {
                    Expr::Load(place) => Some(place),
                    Expr::Binary(BinaryOp::Add, a, b) => take(a).or_else(|| take(b)),
                    Expr::Binary(BinaryOp::Sub, a, _) => take(a),
                    _ => None,
                };
                totals.extend(place.map(|place| (*value, place)));
            }
            Stmt::Store { place, value } => {
                let is_sum =
                    take(value).is_some_and(|it| it.root == place.root && it.path == place.path);
                if let (true, Root::Local(local)) = (is_sum, place.root) {
                    *sums.entry(local).or_default() += 1;
                }
                totals.retain(|_, loaded| loaded.root != place.root);
            }
            _ => {
                for inner in stmt.blocks() {
                    count_sums(inner, uses, sums);
                    let stored = query::stored_locals(inner);
                    totals
                        .retain(|_, it| !stored.iter().any(|&local| it.root == Root::Local(local)));
                }
            }
        }
    }
}

/// The locals that are surely written whole at a point, or `None` if no thread comes there.
type Assigned = Option<BTreeSet<LocalId>>;

#[derive(Default)]
struct FirstReads {
    inputs: BTreeSet<LocalId>,
    breaks: HashMap<Label, Assigned>,
}

impl FirstReads {
    fn block(&mut self, block: &[Stmt], mut assigned: BTreeSet<LocalId>) -> Assigned {
        for stmt in block {
            match stmt {
                Stmt::Store { place, .. } => assigned.extend(query::whole_local(place)),
                Stmt::Let(..) => {
                    self.inputs.extend(local_of(stmt).filter(|local| !assigned.contains(local)));
                }
                Stmt::If { then, otherwise, .. } => {
                    let then = self.block(then, assigned.clone());
                    assigned = meet(then, self.block(otherwise, assigned))?;
                }
                Stmt::Scope { label, body } => {
                    let at_end = self.block(body, assigned);
                    assigned = meet(at_end, self.breaks.remove(label).flatten())?;
                }
                Stmt::Loop { label, body, .. } => {
                    self.block(body, assigned);
                    assigned = self.breaks.remove(label).flatten()?;
                }
                Stmt::For(header) => drop(self.block(&header.body, assigned.clone())),
                Stmt::Break(label) => {
                    let earlier = self.breaks.remove(label).flatten();
                    self.breaks.insert(*label, meet(earlier, Some(assigned)));
                    return None;
                }
                Stmt::Continue(_) | Stmt::Return(_) => return None,
                _ => {}
            }
        }
        Some(assigned)
    }
}

fn meet(a: Assigned, b: Assigned) -> Assigned {
    match (a, b) {
        (Some(a), Some(b)) => Some(&a & &b),
        (a, b) => a.or(b),
    }
}

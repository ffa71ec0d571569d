//! Removes from a reverse kernel all that no slope depends on.
//!
//! Unlike the passes, it also removes stores to the forward kernel's buffers, of which the reverse
//! kernel has only copies. Barriers and checks stay.

use super::flow::stored_value;
use crate::ir::{Block, Expr, Function, Label, ParamId, Root, Stmt, ValueId, visit};
use std::collections::{HashMap, HashSet};

pub struct Live {
    values: Vec<bool>,
    /// The memory that something live reads.
    roots: HashSet<Root>,
    loops: HashSet<Label>,
    has_grown: bool,
}

/// `is_result` tells the parameters whose content matters after the kernel.
pub fn prune(function: &mut Function, is_result: impl Fn(ParamId) -> bool) -> Live {
    let values = vec![false; function.values.len()];
    let mut live = Live { values, roots: HashSet::new(), loops: HashSet::new(), has_grown: true };
    visit::walk(&function.body, &mut |stmt| {
        let root = stmt.place().map(|place| place.root);
        live.roots.extend(root.filter(|root| matches!(root, Root::Param(it) if is_result(*it))));
    });
    while std::mem::take(&mut live.has_grown) {
        live.mark(&function.body);
    }
    live.sweep(&mut function.body);
    drop_unused_locals(function);
    live
}

impl Live {
    pub fn has_value(&self, value: ValueId) -> bool {
        self.values[value.index()]
    }

    pub fn has_param(&self, param: ParamId) -> bool {
        self.roots.contains(&Root::Param(param))
    }

    pub fn params(&self) -> impl Iterator<Item = ParamId> {
        self.roots.iter().filter_map(|root| match root {
            Root::Param(param) => Some(*param),
            _ => None,
        })
    }

    /// Of a statement without blocks.
    fn is_needed(&self, stmt: &Stmt) -> bool {
        let writes = stored_value(stmt).and(stmt.place());
        writes.is_some_and(|place| self.roots.contains(&place.root))
            || match stmt {
                Stmt::Let(value, _) => self.has_value(*value),
                Stmt::Break(label) => self.loops.contains(label),
                Stmt::Barrier(_) | Stmt::Check { .. } => true,
                _ => false,
            }
    }

    /// Says whether anything in the block stays.
    fn mark(&mut self, block: &[Stmt]) -> bool {
        let mut any_stays = false;
        for stmt in block.iter().rev() {
            let mut stays = self.is_needed(stmt);
            stmt.blocks().for_each(|inner| stays |= self.mark(inner));
            any_stays |= stays || matches!(stmt, Stmt::Let(_, Expr::UniformLoad(..)));
            if !stays {
                continue;
            }
            stmt.for_each_operand(&mut |operand| {
                if let Some(value) = operand.as_value() {
                    self.has_grown |= !std::mem::replace(&mut self.values[value.index()], true);
                }
            });
            self.has_grown |= match stmt {
                Stmt::Let(_, expr) => expr.place().is_some_and(|it| self.roots.insert(it.root)),
                Stmt::Loop { label, .. } => self.loops.insert(*label),
                Stmt::For(header) => self.loops.insert(header.label),
                _ => false,
            };
        }
        any_stays
    }

    fn sweep(&self, block: &mut Block) {
        block.retain_mut(|stmt| {
            if let Stmt::Let(value, Expr::UniformLoad(_, calls)) = stmt
                && !self.has_value(*value)
            {
                *stmt = Stmt::Barrier(std::mem::take(calls));
            }
            stmt.blocks_mut().for_each(|inner| self.sweep(inner));
            self.is_needed(stmt) || stmt.blocks().any(|inner| !inner.is_empty())
        });
    }
}

/// The CPU twin would give each of them memory.
fn drop_unused_locals(function: &mut Function) {
    let (old, mut numbers) = (std::mem::take(&mut function.locals), HashMap::new());
    visit::walk_mut(&mut function.body, &mut |stmt| {
        if let Some(Root::Local(local)) = stmt.place_mut().map(|place| &mut place.root) {
            local.0 = *numbers.entry(*local).or_insert_with(|| {
                function.locals.push(old[local.index()].clone());
                function.locals.len() as u32 - 1
            });
        }
    });
}

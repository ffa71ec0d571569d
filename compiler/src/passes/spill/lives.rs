//! How long each large value is needed, and what is written in that time.
//!
//! Statements are numbered in the order of a walk. A use in a loop that the definition is outside
//! of counts as a use at the loop's end, so an interval covers every statement that can run in it.

use super::Threshold;
use crate::analysis::query::{self, Map};
use crate::ir::{
    Access, Expr, Function, LocalId, Operand, Param, ParamKind, Root, Stmt, ValueId, visit,
};
use std::ops::Range;

#[derive(Default)]
pub struct Lives {
    lives: Map<Holder, Life>,
    /// Where each root is written, in order.
    writes: Map<Root, Vec<usize>>,
    /// Where other threads' writes may come into view.
    barriers: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(ValueId),
    /// A local that is written whole, once, before every read of it.
    Copy(LocalId),
}

struct Life {
    start: usize,
    end: usize,
    /// Where the block that it starts in ends.
    block_end: usize,
}

impl Lives {
    pub fn of(function: &Function, threshold: Threshold) -> Self {
        let mut walk = LifeFinder {
            function,
            threshold,
            found: Self::default(),
            position: 0,
            loops: Vec::new(),
            made_from: Vec::new(),
            changing: Vec::new(),
        };
        walk.block(&function.body);
        let LifeFinder { mut found, made_from, changing, .. } = walk;
        for local in changing {
            found.lives.remove(&Holder::Copy(local));
        }
        // What a value is made from is read only when the value is.
        for (whole, source) in made_from.into_iter().rev() {
            let end = found.lives.get(&whole).map_or(0, |life| life.end);
            if let Some(life) = found.lives.get_mut(&Holder::Value(source)) {
                life.end = life.end.max(end);
            }
        }
        found
    }

    /// Whether the local only ever stands for the one value that is stored in it.
    pub fn is_copy(&self, local: LocalId) -> bool {
        self.lives.contains_key(&Holder::Copy(local))
    }

    /// Whether nothing writes `root` for as long as the value is needed.
    pub fn is_steady(&self, value: ValueId, root: Root, params: &[Param]) -> bool {
        let Life { start, end, .. } = self.lives[&Holder::Value(value)];
        let any_between = |positions: &Vec<usize>| {
            positions.get(positions.partition_point(|&at| at <= start)).is_some_and(|&at| at <= end)
        };
        let others_write = match root {
            Root::Local(_) | Root::Table(_) => false,
            Root::Param(param) => match params[param.index()].kind {
                ParamKind::Shared => true,
                ParamKind::Slice(access) | ParamKind::Single(access) => access != Access::Read,
                ParamKind::Value
                | ParamKind::Spec
                | ParamKind::Each(_)
                | ParamKind::Texture(..) => false,
            },
        };
        let is_written = self.writes.get(&root).is_some_and(any_between);
        !(is_written || others_write && any_between(&self.barriers))
    }
}

struct LifeFinder<'f> {
    function: &'f Function,
    threshold: Threshold,
    found: Lives,
    position: usize,
    /// The enclosing loops, outermost first.
    loops: Vec<Range<usize>>,
    made_from: Vec<(Holder, ValueId)>,
    /// The locals that turned out to be no mere copies.
    changing: Vec<LocalId>,
}

impl LifeFinder<'_> {
    fn block(&mut self, block: &[Stmt]) {
        let block_end = self.position + visit::size(block);
        for stmt in block {
            self.position += 1;
            let made = self.note_access(stmt);
            stmt.for_each_operand(&mut |&operand| {
                if let Operand::Value(value) = operand
                    && self.note_use(Holder::Value(value))
                {
                    self.made_from.extend(made.map(|made| (made, value)));
                }
            });
            let life = Life { start: self.position, end: self.position, block_end };
            self.found.lives.extend(made.map(|made| (made, life)));

            let outer = self.loops.len();
            if matches!(stmt, Stmt::Loop { .. } | Stmt::For(_)) {
                let size = visit::size(std::slice::from_ref(stmt));
                self.loops.push(self.position..self.position + size);
            }
            stmt.blocks().for_each(|inner| self.block(inner));
            self.loops.truncate(outer);
        }
    }

    /// Notes what the statement reads and writes, and gives the large thing that it makes.
    fn note_access(&mut self, stmt: &Stmt) -> Option<Holder> {
        let is_read = matches!(stmt, Stmt::Let(_, Expr::Load(_) | Expr::MatrixLoad(_)));
        match stmt.place().map(|place| (place.root, place.path.is_empty())) {
            Some((Root::Local(local), _)) if is_read => {
                let is_copied = self.note_use(Holder::Copy(local));
                if !is_copied {
                    self.changing.push(local);
                }
            }
            Some((Root::Local(local), is_whole)) => {
                let writes = self.found.writes.entry(Root::Local(local)).or_default();
                writes.push(self.position);
                let is_large = self.threshold.is_large(&self.function.locals[local.index()].ty);
                if is_large && is_whole && writes.len() == 1 {
                    return Some(Holder::Copy(local));
                }
                self.changing.push(local);
            }
            _ if query::is_barrier(stmt) => self.found.barriers.push(self.position),
            Some((root, _)) if !is_read => {
                self.found.writes.entry(root).or_default().push(self.position)
            }
            _ => {}
        }
        match stmt {
            Stmt::Let(value, _)
                if self.threshold.is_large(&self.function.values[value.index()].ty) =>
            {
                Some(Holder::Value(*value))
            }
            _ => None,
        }
    }

    /// Gives whether the holder is large, and is sure to have been made by now.
    fn note_use(&mut self, holder: Holder) -> bool {
        let Some(life) = self.found.lives.get_mut(&holder) else { return false };
        let around_use = self.loops.iter().find(|around| around.start > life.start);
        life.end = life.end.max(around_use.map_or(self.position, |around| around.end - 1));
        self.position <= life.block_end
    }
}

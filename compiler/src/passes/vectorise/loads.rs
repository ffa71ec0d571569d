//! Loads a run ahead of the first of its elements, which all become parts of it.

use super::{Address, History, Lane, Vectoriser};
use crate::analysis::query::{self, Map, bind};
use crate::ir::{Block, Expr, Operand, Place, Root, Stmt, ValueId, visit};

/// Loads of one run's elements.
struct Group {
    /// The position in the block of the statement that holds the first.
    start: usize,
    /// The first: its place, and whether it stands in the block itself.
    first: (Place, Lane, bool),
    lanes: Vec<Option<ValueId>>,
}

#[derive(Default)]
struct Search {
    writes: History,
    open: Map<Address, Group>,
    whole: Vec<Group>,
}

impl Vectoriser<'_> {
    pub(super) fn join_loads(&mut self, block: &mut Block, width: u64) {
        let mut search = Search::default();
        for (position, stmt) in block.iter().enumerate() {
            self.scan(&mut search, stmt, position, true, width);
        }
        if search.whole.is_empty() {
            return;
        }
        search.whole.sort_by_key(|group| group.start);
        let mut groups = search.whole.into_iter().peekable();
        let mut parts: Map<ValueId, (Operand, u32)> = Map::default();
        for (position, stmt) in std::mem::take(block).into_iter().enumerate() {
            while let Some(Group { first: (place, lane, in_sight), lanes, .. }) =
                groups.next_if(|group| group.start == position)
            {
                let place = self.run_place(&place, lane, in_sight, block);
                let run = bind(self.values, block, Expr::Load(place), lane.run_type());
                parts.extend(lanes.into_iter().flatten().zip((0..).map(|index| (run, index))));
            }
            block.push(stmt);
        }
        visit::walk_mut(block, &mut |stmt| {
            if let Stmt::Let(value, expr @ Expr::Load(_)) = stmt
                && let Some(&(run, index)) = parts.get(value)
            {
                *expr = Expr::Extract(run, index);
            }
        });
    }

    fn scan(
        &mut self,
        search: &mut Search,
        stmt: &Stmt,
        position: usize,
        outermost: bool,
        width: u64,
    ) {
        match stmt {
            Stmt::Let(value, Expr::Load(place)) => {
                if let Some(lane) = self.lane(place, width) {
                    let is_constant = query::is_read_only(place.root, self.kernel);
                    search.add(*value, (place, lane, outermost), position, is_constant);
                }
            }
            Stmt::If { .. } | Stmt::Scope { .. } => {
                stmt.blocks()
                    .flatten()
                    .for_each(|inner| self.scan(search, inner, position, false, width));
            }
            _ => visit::walk(std::slice::from_ref(stmt), &mut |inner| match inner.place() {
                _ if query::is_barrier(inner) => search.writes.fence = Some(position),
                Some(place @ Place { root: Root::Param(_), .. })
                    if !matches!(inner, Stmt::Let(_, Expr::Load(_))) =>
                {
                    search.writes.record(position, place, inner, &mut self.addresses);
                }
                _ => {}
            }),
        }
    }
}

impl Search {
    fn add(
        &mut self,
        value: ValueId,
        (place, lane, in_sight): (&Place, Lane, bool),
        position: usize,
        is_constant: bool,
    ) {
        let may_rise = |start| is_constant || self.writes.is_clear(place.root, lane.element, start);
        let mut group = match self.open.remove(&lane.run()).filter(|group| may_rise(group.start)) {
            Some(group) => group,
            None if may_rise(position) => {
                let lanes = vec![None; lane.count as usize];
                Group { start: position, first: (place.clone(), lane, in_sight), lanes }
            }
            None => return,
        };
        group.lanes[lane.position() as usize].get_or_insert(value);
        // What two statements of the block both use is defined before either, so it is in sight.
        if group.start < position && group.lanes.iter().all(Option::is_some) {
            self.whole.push(group);
        } else {
            self.open.insert(lane.run(), group);
        }
    }
}

//! Stores a run in place of the last of its elements. If each has a condition, the run needs all of
//! them, and otherwise they are stored one by one as before.

use super::{Address, History, Lane, Vectoriser};
use crate::analysis::query::{self, Map, bind};
use crate::ir::{BinaryOp, Block, Expr, Operand, Place, Root, Scalar, Stmt, Type, visit};

/// How many statements may lose their condition so that the store after them can join a run.
const MOST_HOISTED: usize = 32;

/// The position in the block of the store to each element of a run.
type Group = Vec<Option<(usize, Lane)>>;

/// The store that a statement amounts to, with harmless work before it and perhaps a condition.
fn lone_store(stmt: &Stmt) -> Option<&Place> {
    let is_harmless = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, expr) if query::is_arithmetic(expr) || matches!(expr, Expr::Load(_)));
    match stmt {
        Stmt::Store { place, .. } => Some(place),
        Stmt::If { then, otherwise, .. } if otherwise.is_empty() && then.len() <= MOST_HOISTED => {
            let (last, work) = then.split_last()?;
            lone_store(last).filter(|_| work.iter().all(is_harmless))
        }
        _ => None,
    }
}

/// A store that waits for the rest of its run.
struct Held {
    condition: Operand,
    place: Place,
    value: Operand,
}

impl Vectoriser<'_> {
    pub(super) fn join_stores(&mut self, block: &mut Block, width: u64) {
        let groups = self.find_stores(block, width);
        if groups.is_empty() {
            return;
        }
        let mut members: Map<usize, (usize, Lane)> = Map::default();
        for (number, group) in groups.iter().enumerate() {
            members
                .extend(group.iter().flatten().map(|&(position, lane)| (position, (number, lane))));
        }
        let mut held: Vec<Vec<(Lane, Held)>> = groups.iter().map(|_| Vec::new()).collect();
        for (position, stmt) in std::mem::take(block).into_iter().enumerate() {
            let Some(&(number, lane)) = members.get(&position) else {
                block.push(stmt);
                continue;
            };
            held[number]
                .extend(self.hold(stmt, query::boolean(true), block).map(|store| (lane, store)));
            if held[number].len() == lane.count as usize {
                self.store_run(std::mem::take(&mut held[number]), block);
            }
        }
    }

    fn find_stores(&mut self, block: &[Stmt], width: u64) -> Vec<Group> {
        let (mut history, mut whole) = (History::default(), Vec::new());
        let mut open: Map<Address, Group> = Map::default();
        for (position, stmt) in block.iter().enumerate() {
            visit::walk(std::slice::from_ref(stmt), &mut |inner| match inner.place() {
                _ if query::is_barrier(inner) || inner.is_jump() => history.fence = Some(position),
                Some(place @ Place { root: Root::Param(_), .. }) => {
                    history.record(position, place, inner, &mut self.addresses);
                }
                _ => {}
            });
            let Some(place) = lone_store(stmt) else { continue };
            let Some(lane) = self.lane(place, width) else { continue };
            let group = open.entry(lane.run()).or_insert_with(|| vec![None; lane.count as usize]);
            group[lane.position() as usize] = Some((position, lane));
            let may_sink = |store: &Option<(usize, Lane)>| {
                store.is_some_and(|(at, lane)| history.is_clear(place.root, lane.element, at + 1))
            };
            if group.iter().all(Option::is_some) && group.iter().all(may_sink) {
                whole.extend(open.remove(&lane.run()));
            }
        }
        whole
    }

    /// Writes the work before a lone store with no condition, and gives the store.
    fn hold(&mut self, stmt: Stmt, condition: Operand, block: &mut Block) -> Option<Held> {
        match stmt {
            Stmt::Store { place, value } => Some(Held { condition, place, value }),
            Stmt::If { condition: inner, mut then, .. } => {
                let (last, condition) = (then.pop()?, self.both(condition, inner, block));
                block.append(&mut then);
                self.hold(last, condition, block)
            }
            _ => None,
        }
    }

    fn both(&mut self, a: Operand, b: Operand, block: &mut Block) -> Operand {
        bind(self.values, block, Expr::Binary(BinaryOp::And, a, b), Type::Scalar(Scalar::Bool))
    }

    fn store_run(&mut self, mut stores: Vec<(Lane, Held)>, block: &mut Block) {
        stores.sort_by_key(|(lane, _)| lane.position());
        let (lane, span) = (stores[0].0, stores[0].1.place.span);
        let place = self.run_place(&stores[0].1.place, lane, true, block);
        let parts = stores.iter().map(|(_, store)| store.value).collect();
        let value = bind(self.values, block, Expr::Construct(parts), lane.run_type());
        let all = query::boolean(true);
        let condition =
            stores.iter().fold(all, |all, (_, store)| self.both(all, store.condition, block));
        let alone = |(_, Held { condition, place, value })| Stmt::If {
            condition,
            then: vec![Stmt::Store { place, value }],
            otherwise: Vec::new(),
            span,
        };
        let otherwise = stores.into_iter().map(alone).collect();
        block.push(Stmt::If {
            condition,
            then: vec![Stmt::Store { place, value }],
            otherwise,
            span,
        });
    }
}

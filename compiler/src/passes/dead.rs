//! Removes what has no effect: unused values, locals that nothing reads, and overwritten stores.

use crate::analysis::query;
use crate::analysis::reach::{Graph, Node};
use crate::ir::{AtomicOp, Block, Expr, Function, Operand, Place, Root, Stmt};

/// `reports` says, for each helper, whether it can fault or print.
pub fn remove(function: &mut Function, reports: &[bool]) {
    let overwritten = Overwrites::find(function);
    let (values, locals) = (function.values.len(), function.locals.len());
    let mut uses = Uses {
        graph: Graph::with_nodes(values + locals + 1),
        first_local: values,
        effects: values + locals,
        reports,
        overwritten,
        statements: Vec::new(),
    };
    uses.block(&function.body, uses.effects);
    let needed = uses.graph.search(uses.effects);
    let mut live = uses.statements.iter().map(|&node| needed[node].is_some());
    let Function { body, values, locals, .. } = function;
    sweep(body, &mut live, &mut |stmt| {
        // The value outlives the variable that it was stored in, and so takes its name.
        if let Stmt::Store { place, value: Operand::Value(value) } = stmt
            && let Some(local) = query::whole_local(place)
            && values[value.index()].name.is_none()
        {
            values[value.index()].name.clone_from(&locals[local.index()].name);
        }
    });
}

/// An edge leads from each thing to what it needs. Values come first among the nodes.
struct Uses<'a> {
    graph: Graph,
    first_local: Node,
    effects: Node,
    reports: &'a [bool],
    /// For each statement in the order of a walk, as is `statements`.
    overwritten: Vec<bool>,
    statements: Vec<Node>,
}

impl Uses<'_> {
    fn block(&mut self, block: &[Stmt], parent: Node) {
        for stmt in block {
            let node =
                if let Stmt::Let(value, _) = stmt { value.index() } else { self.graph.add_node() };
            let is_overwritten = self.overwritten[self.statements.len()];
            self.statements.push(node);
            self.graph.add_edge(node, parent);
            stmt.for_each_operand(&mut |operand| {
                if let Operand::Value(value) = operand {
                    self.graph.add_edge(node, value.index());
                }
            });
            match (stmt, stmt.place()) {
                _ if is_overwritten => {}
                (Stmt::Let(..), Some(Place { root: Root::Local(local), .. })) => {
                    self.graph.add_edge(node, self.first_local + local.index());
                }
                (_, Some(Place { root: Root::Local(local), .. })) => {
                    self.graph.add_edge(self.first_local + local.index(), node);
                }
                _ if self.has_effect(stmt) => self.graph.add_edge(self.effects, node),
                _ => {}
            }
            stmt.blocks().for_each(|inner| self.block(inner, node));
        }
    }

    fn has_effect(&self, stmt: &Stmt) -> bool {
        match stmt {
            _ if let Some(callee) = stmt.callee() => self.reports[callee.index()],
            Stmt::Let(_, Expr::Atomic { op, .. }) => !matches!(op, AtomicOp::Load),
            Stmt::Let(..) => query::is_barrier(stmt),
            Stmt::If { .. } | Stmt::Scope { .. } | Stmt::For(_) => false,
            _ => true,
        }
    }
}

fn sweep(
    block: &mut Block,
    live: &mut impl Iterator<Item = bool>,
    removed: &mut impl FnMut(&Stmt),
) {
    block.retain_mut(|stmt| {
        let keep = live.next() == Some(true);
        stmt.blocks_mut().for_each(|inner| sweep(inner, live, removed));
        if !keep {
            removed(stmt);
        }
        keep
    });
}

/// Finds stores to a whole local that the same block repeats, with no load or jump between.
struct Overwrites {
    found: Vec<bool>,
    /// For each local, its last store that nothing has read: the statement, and its block's first.
    unread: Vec<Option<(usize, usize)>>,
    last_jump: Option<usize>,
}

impl Overwrites {
    fn find(function: &Function) -> Vec<bool> {
        let found = Vec::new();
        let mut search = Self { found, unread: vec![None; function.locals.len()], last_jump: None };
        search.block(&function.body);
        search.found
    }

    fn block(&mut self, block: &[Stmt]) {
        let first = self.found.len();
        for stmt in block {
            let position = self.found.len();
            self.found.push(false);
            match (stmt, stmt.place()) {
                (Stmt::Let(..), Some(Place { root: Root::Local(local), .. })) => {
                    self.unread[local.index()] = None;
                }
                (_, Some(place)) if let Some(local) = query::whole_local(place) => {
                    if let Some((earlier, block)) =
                        self.unread[local.index()].replace((position, first))
                    {
                        self.found[earlier] = block == first && self.last_jump < Some(earlier);
                    }
                }
                _ if stmt.is_jump() => self.last_jump = Some(position),
                _ => stmt.blocks().for_each(|inner| self.block(inner)),
            }
        }
    }
}

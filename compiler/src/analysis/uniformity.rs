//! Refuses a barrier that not every thread of a workgroup reaches.
//!
//! These are WGSL's rules, with one gift: threads meet again at the end of a loop's pass, since the
//! optimiser turns a `continue` near a barrier into a form that WGSL accepts. It reads the
//! unoptimised IR, so what is accepted never depends on what the optimiser can prove.

use super::query::{self, Map};
use super::reach::{Graph, Node};
use crate::ir::{
    Access, CallChain, Expr, ForLoop, Kernel, Label, LocalId, Module, Operand, ParamKind, Place,
    Root, Stmt, ThreadValue, visit,
};
use proc_macro2::Span;

/// Whatever this node reaches may differ between threads.
const VARYING: Node = 0;
/// Nothing leads here.
const UNIFORM: Node = 1;

pub fn check(module: &Module) -> syn::Result<()> {
    let body = &module.kernel.body;
    if !visit::any(&body.body, &mut query::is_barrier) {
        return Ok(());
    }
    let mut varying_helpers = Vec::new();
    for helper in &module.functions {
        varying_helpers.push(query::reaches(helper, &varying_helpers, |stmt| {
            matches!(stmt, Stmt::Let(_, Expr::Thread(value)) if varying(*value).is_some())
                || matches!(stmt, Stmt::Let(_, Expr::HasFaulted))
        }));
    }
    let mut analysis = Analysis {
        module,
        varying_helpers,
        graph: Graph::with_nodes(2),
        values: vec![UNIFORM; body.values.len()],
        locals: vec![UNIFORM; body.locals.len()],
        flow: UNIFORM,
        targets: Vec::new(),
        causes: Map::default(),
        decisions: Map::default(),
        barriers: Vec::new(),
    };
    analysis.block(&body.body);
    let all = |mut all: syn::Error, next| {
        all.combine(next);
        all
    };
    analysis.errors().into_iter().reduce(all).map_or(Ok(()), Err)
}

/// An edge leads from each thing to what depends on it.
struct Analysis<'a> {
    module: &'a Module,
    varying_helpers: Vec<bool>,
    graph: Graph,
    values: Vec<Node>,
    /// What each local holds at this point.
    locals: Vec<Node>,
    /// Whether a thread gets to this point.
    flow: Node,
    /// The enclosing loops and scopes.
    targets: Vec<Target>,
    /// How to tell the user of each source of variation.
    causes: Map<Node, String>,
    /// The nodes that steer control, and what to say of one that varies.
    decisions: Map<Node, (Span, &'static str)>,
    barriers: Vec<Barrier<'a>>,
}

/// Where a `Break` or a `Continue` lands, and what the locals written on the way then hold.
struct Target {
    label: Label,
    repeats: bool,
    locals: Vec<(LocalId, Node)>,
}

struct Barrier<'a> {
    name: &'static str,
    chain: &'a CallChain,
    flow: Node,
    /// What picks the memory that a `uniform_load` reads.
    address: Node,
}

/// The ways out of a statement.
#[derive(Clone, Copy)]
struct Exits {
    falls_through: bool,
    /// The fewest targets that are left around a thread after a jump.
    jumps_to: usize,
}

impl Exits {
    const NEXT: Self = Self { falls_through: true, jumps_to: usize::MAX };
}

impl<'a> Analysis<'a> {
    fn join(&mut self, inputs: &[Node]) -> Node {
        let node = self.graph.add_node();
        inputs.iter().for_each(|&input| self.graph.add_edge(input, node));
        node
    }

    fn operand(&self, operand: Operand) -> Node {
        operand.as_value().map_or(UNIFORM, |value| self.values[value.index()])
    }

    /// A new node that depends on the statement's operands.
    fn operands(&mut self, stmt: &Stmt) -> Node {
        let node = self.graph.add_node();
        stmt.for_each_operand(&mut |&operand| self.graph.add_edge(self.operand(operand), node));
        node
    }

    /// Lets the statement's operands steer what follows.
    fn decide(&mut self, stmt: &Stmt, span: Span, complaint: &'static str) {
        let decision = self.operands(stmt);
        self.decisions.insert(decision, (span, complaint));
        self.flow = self.join(&[self.flow, decision]);
    }

    fn block(&mut self, block: &'a [Stmt]) -> Exits {
        let mut exits = Exits::NEXT;
        for stmt in block {
            let next = self.stmt(stmt);
            exits = Exits { jumps_to: exits.jumps_to.min(next.jumps_to), ..next };
            if !exits.falls_through {
                break;
            }
        }
        exits
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Exits {
        match stmt {
            Stmt::Let(value, expr) => self.values[value.index()] = self.expr(stmt, expr),
            Stmt::Store { place: Place { root: Root::Local(local), path, .. }, .. } => {
                let kept = if path.is_empty() { UNIFORM } else { self.locals[local.index()] };
                let operands = self.operands(stmt);
                self.locals[local.index()] = self.join(&[operands, kept, self.flow]);
            }
            Stmt::Barrier(chain) => self.require("barrier", chain, UNIFORM),
            Stmt::If { then, otherwise, span, .. } => {
                return self.branch(stmt, [then, otherwise], *span);
            }
            Stmt::Scope { label, body } => {
                return self.enclose(*label, false, body, |this| this.block(body));
            }
            Stmt::Loop { label, body, .. } => return self.repeat(*label, body, |_| {}),
            Stmt::For(header) => {
                return self.repeat(header.label, &header.body, |this| this.count(stmt, header));
            }
            Stmt::Break(label) => return self.jump(*label, false),
            Stmt::Continue(label) => return self.jump(*label, true),
            Stmt::Return(_) => return Exits { falls_through: false, jumps_to: 0 },
            // Loads from these places vary, or not, whatever was stored.
            Stmt::Store { place: Place { root: Root::Param(_) | Root::Table(_), .. }, .. }
            | Stmt::AtomicStore { .. }
            | Stmt::MatrixStore { .. } => {}
            Stmt::Call { .. } | Stmt::Check { .. } | Stmt::Print { .. } => {}
        }
        Exits::NEXT
    }

    fn require(&mut self, name: &'static str, chain: &'a CallChain, address: Node) {
        self.barriers.push(Barrier { name, chain, flow: self.flow, address });
    }

    fn expr(&mut self, stmt: &Stmt, expr: &'a Expr) -> Node {
        let node = self.operands(stmt);
        let cause = match expr {
            Expr::UniformLoad(_, chain) => {
                self.require("`uniform_load`", chain, node);
                return UNIFORM;
            }
            Expr::Load(Place { root: Root::Local(local), .. }) => {
                return self.join(&[node, self.locals[local.index()]]);
            }
            Expr::Thread(value) => varying(*value).map(|name| format!("`{name}()`")),
            Expr::HasFaulted => Some("whether the thread has panicked".to_owned()),
            Expr::Subgroup { .. } => Some("the result of a subgroup operation".to_owned()),
            Expr::Call { function, .. } if self.varying_helpers[function.index()] => {
                let name = &self.module.functions[function.index()].name;
                Some(format!("`{name}`, which asks for the thread's position"))
            }
            Expr::Load(place) | Expr::Atomic { place, .. } => {
                varying_memory(place.root, &self.module.kernel)
            }
            Expr::MatrixLoad(tile) => varying_memory(tile.first.root, &self.module.kernel),
            // These vary only as their operands do.
            Expr::Zero
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::Overflows(..)
            | Expr::Cast(_)
            | Expr::Bitcast(_)
            | Expr::Math(..)
            | Expr::Select { .. }
            | Expr::Construct(_)
            | Expr::Repeat(_)
            | Expr::Extract(..)
            | Expr::Len(_)
            | Expr::Param(_)
            | Expr::IsRound(..)
            | Expr::Call { .. }
            | Expr::MatrixMulAdd { .. } => None,
        };
        if let Some(cause) = cause {
            self.graph.add_edge(VARYING, node);
            self.causes.insert(node, cause);
        }
        node
    }

    fn branch(&mut self, stmt: &'a Stmt, arms: [&'a [Stmt]; 2], span: Span) -> Exits {
        let before = self.flow;
        self.decide(stmt, span, "this condition can differ");
        let stored = query::stored_locals(std::slice::from_ref(stmt));
        let entry: Vec<_> =
            stored.iter().map(|&local| (local, self.locals[local.index()])).collect();
        let (merged, start, end) = (self.unknowns(&stored), self.flow, self.graph.add_node());
        let mut exits = Exits { falls_through: false, ..Exits::NEXT };
        for arm in arms {
            self.flow = start;
            self.adopt(&entry);
            let arm = self.block(arm);
            self.graph.add_edge(self.flow, end);
            if arm.falls_through {
                feed(&mut self.graph, &self.locals, &merged);
            }
            exits.falls_through |= arm.falls_through;
            exits.jumps_to = exits.jumps_to.min(arm.jumps_to);
        }
        self.adopt(&merged);
        self.flow = if exits.jumps_to == usize::MAX { before } else { end };
        exits
    }

    /// Runs `inside` under a target. Threads meet again after it unless some jump further.
    fn enclose(
        &mut self,
        label: Label,
        repeats: bool,
        body: &[Stmt],
        inside: impl FnOnce(&mut Self) -> Exits,
    ) -> Exits {
        let (before, locals) = (self.flow, self.unknowns(&query::stored_locals(body)));
        self.targets.push(Target { label, repeats, locals: locals.clone() });
        let exits = inside(self);
        self.targets.pop();
        if exits.falls_through {
            feed(&mut self.graph, &self.locals, &locals);
        }
        self.adopt(&locals);
        if exits.jumps_to <= self.targets.len() {
            return Exits { falls_through: true, ..exits };
        }
        self.flow = before;
        Exits::NEXT
    }

    fn repeat(&mut self, label: Label, body: &'a [Stmt], header: impl FnOnce(&mut Self)) -> Exits {
        self.enclose(label, false, body, |this| {
            let (head, carried) =
                (this.join(&[this.flow]), this.unknowns(&query::stored_locals(body)));
            feed(&mut this.graph, &this.locals, &carried);
            this.adopt(&carried);
            this.flow = head;
            header(this);
            let (first, rest) = body.split_at(query::first_jump(body, &Stmt::Continue(label)));
            let mut exits = this.block(first);
            if exits.falls_through {
                let rest = this.enclose(label, true, rest, |this| this.block(rest));
                exits.jumps_to = exits.jumps_to.min(rest.jumps_to);
            }
            feed(&mut this.graph, &this.locals, &carried);
            this.graph.add_edge(this.flow, head);
            Exits { falls_through: false, ..exits }
        })
    }

    fn count(&mut self, stmt: &Stmt, header: &ForLoop) {
        self.decide(stmt, header.span, "the number of passes of this loop can differ");
        self.values[header.counter.index()] =
            self.join(&[self.operand(header.start), self.operand(header.step)]);
        self.jump(header.label, false);
    }

    fn jump(&mut self, label: Label, repeats: bool) -> Exits {
        let is_target = |target: &Target| target.label == label && target.repeats == repeats;
        let depth = self.targets.iter().rposition(is_target);
        if let Some(depth) = depth {
            feed(&mut self.graph, &self.locals, &self.targets[depth].locals);
        }
        Exits { falls_through: false, jumps_to: depth.map_or(0, |depth| depth + 1) }
    }

    /// A node for what each local holds where several paths meet.
    fn unknowns(&mut self, locals: &[LocalId]) -> Vec<(LocalId, Node)> {
        locals.iter().map(|&local| (local, self.graph.add_node())).collect()
    }

    fn adopt(&mut self, contents: &[(LocalId, Node)]) {
        contents.iter().for_each(|&(local, node)| self.locals[local.index()] = node);
    }

    fn errors(&mut self) -> Vec<syn::Error> {
        let previous = self.graph.search(VARYING);
        let trace = |from: Node| {
            std::iter::successors(Some(from), |&node| previous[node].filter(|_| node != VARYING))
        };
        let cause = |from| trace(from).find_map(|node| self.causes.get(&node));
        let (mut errors, mut blamed) = (Vec::new(), Vec::new());
        for barrier in &self.barriers {
            let name = barrier.name;
            let decision = trace(barrier.flow).find(|node| self.decisions.contains_key(node));
            let message = match (decision, cause(barrier.address)) {
                (Some(_), _) => {
                    format!("not every thread of the workgroup is sure to reach this {name}")
                }
                (None, Some(cause)) => format!(
                    "every thread must give {name} the same place, but this one depends on {cause}"
                ),
                (None, None) => continue,
            };
            let (own, calls) =
                barrier.chain.split_first().unwrap_or((&self.module.kernel.span, &[]));
            errors.push(syn::Error::new(*own, message));
            let through = format!("the {name} is reached through this call");
            errors.extend(calls.iter().map(|&call| syn::Error::new(call, &through)));
            if let Some(decision) = decision.filter(|decision| !blamed.contains(decision))
                && let Some(cause) = cause(decision)
            {
                blamed.push(decision);
                let (span, complaint) = self.decisions[&decision];
                let message = format!(
                    "{complaint} between the threads of a workgroup, because it depends on {cause}; \
                     let all threads reach the {name} and make only the work around it conditional, \
                     or agree on a value with `ops::uniform_load`"
                );
                errors.push(syn::Error::new(span, message));
            }
        }
        errors
    }
}

fn feed(graph: &mut Graph, current: &[Node], merged: &[(LocalId, Node)]) {
    merged.iter().for_each(|&(local, node)| graph.add_edge(current[local.index()], node));
}

/// The built-in's name, if it differs within a workgroup.
fn varying(value: ThreadValue) -> Option<&'static str> {
    match value {
        ThreadValue::GlobalIndex => Some("global_index"),
        ThreadValue::LocalIndex => Some("local_index"),
        ThreadValue::GlobalId(_) => Some("global_id"),
        ThreadValue::LocalId(_) => Some("local_id"),
        ThreadValue::SubgroupLane => Some("subgroup_lane"),
        ThreadValue::SubgroupIndex => Some("subgroup_index"),
        ThreadValue::GroupIndex
        | ThreadValue::GroupId(_)
        | ThreadValue::GridSize(_)
        | ThreadValue::SubgroupSize
        | ThreadValue::SubgroupCount => None,
    }
}

/// Why two threads that read one place of this memory may disagree.
fn varying_memory(root: Root, kernel: &Kernel) -> Option<String> {
    let Root::Param(param) = root else { return None };
    let param = &kernel.params[param.index()];
    let why = match param.kind {
        ParamKind::Value | ParamKind::Spec => return None,
        ParamKind::Slice(Access::Read) | ParamKind::Single(Access::Read) => return None,
        ParamKind::Each(_) => "which is this thread's own element",
        ParamKind::Slice(Access::Write | Access::Atomic)
        | ParamKind::Single(Access::Write | Access::Atomic)
        | ParamKind::Shared => "which other threads may write",
    };
    Some(format!("`{}`, {why}", param.name))
}

//! The graph of what each value, and each point of a kernel's body, depends on.
//!
//! An edge leads from each thing to what depends on it, so whatever a source of variation does not
//! reach is the same in all threads.

use super::Team;
use crate::analysis::query::{self, Map};
use crate::analysis::reach::{Graph, Node};
use crate::ir::{
    Access, Expr, ForLoop, Kernel, Label, LocalId, Module, Operand, ParamKind, Place, Root, Stmt,
    SubgroupOp, ThreadValue, ValueId, visit,
};
use proc_macro2::Span;

/// Whatever this node reaches may differ within a workgroup.
const VARIES_IN_WORKGROUP: Node = 0;
/// Whatever this one reaches may differ even within a subgroup.
const VARIES_IN_SUBGROUP: Node = 1;
/// Nothing leads here.
const UNIFORM: Node = 2;

pub struct Dependence<'a> {
    pub graph: Graph,
    /// How to tell the user of each source of variation.
    pub causes: Map<Node, String>,
    /// The nodes that steer control, and what to say of one that varies.
    pub decisions: Map<Node, (Span, &'static str)>,
    pub meetings: Vec<Meeting<'a>>,
    /// Each loop, and whether a thread starts a pass of it.
    pub loops: Vec<(Label, Node)>,
    pub loads: Vec<(ValueId, Node)>,

    module: &'a Module,
    /// For each helper, the threads that get one result from equal arguments.
    helper_teams: Vec<Team>,
    values: Vec<Node>,
    /// What each local holds at this point.
    locals: Vec<Node>,
    /// Whether a thread gets to this point.
    flow: Node,
    /// The enclosing loops and scopes.
    landings: Vec<Landing>,
}

/// Where a `Break` or a `Continue` lands, and what the locals written on the way then hold.
struct Landing {
    label: Label,
    repeats: bool,
    locals: Vec<(LocalId, Node)>,
}

/// An operation that a team must make together.
pub struct Meeting<'a> {
    pub name: &'static str,
    pub team: Team,
    /// Where it stands, then each call that led there.
    pub chain: &'a [Span],
    pub flow: Node,
    /// The operands on which the team must agree.
    pub operands: Node,
}

/// The ways out of a statement.
#[derive(Clone, Copy)]
struct Exits {
    falls_through: bool,
    /// The fewest landings that are left around a thread after a jump.
    jumps_to: usize,
}

impl Exits {
    const NEXT: Self = Self { falls_through: true, jumps_to: usize::MAX };
}

impl<'a> Dependence<'a> {
    pub fn of(module: &'a Module) -> Self {
        let body = &module.kernel.body;
        let mut graph = Graph::with_nodes(3);
        graph.add_edge(VARIES_IN_WORKGROUP, VARIES_IN_SUBGROUP);
        let mut dependence = Self {
            graph,
            causes: Map::default(),
            decisions: Map::default(),
            meetings: Vec::new(),
            loops: Vec::new(),
            loads: Vec::new(),
            module,
            helper_teams: helper_teams(module),
            values: vec![UNIFORM; body.values.len()],
            locals: vec![UNIFORM; body.locals.len()],
            flow: UNIFORM,
            landings: Vec::new(),
        };
        dependence.block(&body.body);
        dependence
    }

    /// For each node that may differ within the team, the node that it has this from.
    pub fn variation(&self, team: Team) -> Vec<Option<Node>> {
        match team {
            Team::Workgroup => self.graph.search(VARIES_IN_WORKGROUP),
            Team::Subgroup | Team::Thread => self.graph.search(VARIES_IN_SUBGROUP),
        }
    }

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
            Stmt::Let(value, expr) => {
                let node = self.expr(stmt, expr);
                self.values[value.index()] = node;
                if let Expr::Load(_) = expr {
                    self.loads.push((*value, node));
                }
            }
            Stmt::Store { place: Place { root: Root::Local(local), path, .. }, .. } => {
                let kept = if path.is_empty() { UNIFORM } else { self.locals[local.index()] };
                let operands = self.operands(stmt);
                self.locals[local.index()] = self.join(&[operands, kept, self.flow]);
            }
            Stmt::Barrier(chain) => self.meet("barrier", Team::Workgroup, chain, UNIFORM),
            Stmt::MatrixStore { tile, .. } => {
                let operands = self.operands(stmt);
                self.meet_for_matrix(&tile.first.span, operands);
            }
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
            | Stmt::TextureStore { .. }
            | Stmt::AtomicStore { .. } => {}
            Stmt::Call { .. } | Stmt::Check { .. } | Stmt::Print { .. } => {}
        }
        Exits::NEXT
    }

    fn meet(&mut self, name: &'static str, team: Team, chain: &'a [Span], operands: Node) {
        self.meetings.push(Meeting { name, team, chain, flow: self.flow, operands });
    }

    fn meet_for_matrix(&mut self, span: &'a Span, operands: Node) {
        self.meet("matrix operation", Team::Subgroup, std::slice::from_ref(span), operands);
    }

    /// Notes that no more than `team` are sure to agree on the node.
    fn limit(&mut self, node: Node, team: Team, cause: impl Into<String>) {
        let source = match team {
            Team::Thread => VARIES_IN_SUBGROUP,
            Team::Subgroup => VARIES_IN_WORKGROUP,
            Team::Workgroup => return,
        };
        self.graph.add_edge(source, node);
        self.causes.insert(node, cause.into());
    }

    fn expr(&mut self, stmt: &Stmt, expr: &'a Expr) -> Node {
        let mut node = self.operands(stmt);
        match expr {
            Expr::UniformLoad(_, chain) => {
                self.meet("`uniform_load`", Team::Workgroup, chain, node);
                return UNIFORM;
            }
            // A subgroup holds one matrix between its threads, whatever memory that came from.
            Expr::MatrixLoad(tile) => {
                self.meet_for_matrix(&tile.first.span, node);
                return UNIFORM;
            }
            Expr::MatrixMulAdd { span, .. } => {
                self.meet_for_matrix(span, node);
                return UNIFORM;
            }
            Expr::Load(Place { root: Root::Local(local), .. }) => {
                self.graph.add_edge(self.locals[local.index()], node);
            }
            Expr::Load(place) | Expr::Atomic { place, .. } => {
                if let Some(cause) = varying_memory(place.root, &self.module.kernel) {
                    self.limit(node, Team::Thread, cause);
                }
            }
            Expr::Thread(value) => {
                if let Some((team, name)) = varying(*value) {
                    self.limit(node, team, format!("`{name}()`"));
                }
            }
            Expr::HasFaulted => self.limit(node, Team::Thread, "whether the thread has panicked"),
            Expr::Subgroup { op, lane, .. } => {
                // Threads need not agree on what they put in, only on the lane that they read.
                node = self.join(&[lane.map_or(UNIFORM, |lane| self.operand(lane))]);
                self.limit(node, result_team(*op), "the result of a subgroup operation");
            }
            Expr::Call { function, .. } => {
                let team = self.helper_teams[function.index()];
                if team != Team::Workgroup {
                    let name = &self.module.functions[function.index()].name;
                    self.limit(
                        node,
                        team,
                        format!("`{name}`, which asks for the thread's position"),
                    );
                }
            }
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
            | Expr::TextureLoad(_)
            | Expr::Settled(..) => {}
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

    /// Runs `inside` under a landing. Threads meet again after it unless some jump further.
    fn enclose(
        &mut self,
        label: Label,
        repeats: bool,
        body: &[Stmt],
        inside: impl FnOnce(&mut Self) -> Exits,
    ) -> Exits {
        let (before, locals) = (self.flow, self.unknowns(&query::stored_locals(body)));
        self.landings.push(Landing { label, repeats, locals: locals.clone() });
        let exits = inside(self);
        self.landings.pop();
        if exits.falls_through {
            feed(&mut self.graph, &self.locals, &locals);
        }
        self.adopt(&locals);
        if exits.jumps_to <= self.landings.len() {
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
            this.loops.push((label, head));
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
        let is_target = |landing: &Landing| landing.label == label && landing.repeats == repeats;
        let depth = self.landings.iter().rposition(is_target);
        if let Some(depth) = depth {
            feed(&mut self.graph, &self.locals, &self.landings[depth].locals);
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
}

fn feed(graph: &mut Graph, current: &[Node], merged: &[(LocalId, Node)]) {
    merged.iter().for_each(|&(local, node)| graph.add_edge(current[local.index()], node));
}

fn helper_teams(module: &Module) -> Vec<Team> {
    let mut teams: Vec<Team> = Vec::new();
    for helper in &module.functions {
        let mut narrowest = Team::Workgroup;
        visit::walk(&helper.body, &mut |stmt| {
            let team = match stmt {
                Stmt::Let(_, Expr::Thread(value)) => varying(*value).map(|(team, _)| team),
                Stmt::Let(_, Expr::HasFaulted) => Some(Team::Thread),
                _ => stmt.callee().map(|callee| teams[callee.index()]),
            };
            narrowest = narrowest.min(team.unwrap_or(Team::Workgroup));
        });
        teams.push(narrowest);
    }
    teams
}

/// The threads that get one result from a subgroup operation.
fn result_team(op: SubgroupOp) -> Team {
    use SubgroupOp::*;
    match op {
        Add | Mul | Min | Max | And | Or | Xor | All | Any | Ballot | BroadcastFirst | Shuffle => {
            Team::Subgroup
        }
        InclusiveAdd | ExclusiveAdd | InclusiveMul | ExclusiveMul => Team::Thread,
        ShuffleUp | ShuffleDown | ShuffleXor => Team::Thread,
    }
}

/// If the built-in differs within a workgroup, the threads that do agree on it, and its name.
fn varying(value: ThreadValue) -> Option<(Team, &'static str)> {
    match value {
        ThreadValue::GlobalIndex => Some((Team::Thread, "global_index")),
        ThreadValue::LocalIndex => Some((Team::Thread, "local_index")),
        ThreadValue::GlobalId(_) => Some((Team::Thread, "global_id")),
        ThreadValue::LocalId(_) => Some((Team::Thread, "local_id")),
        ThreadValue::SubgroupLane => Some((Team::Thread, "subgroup_lane")),
        ThreadValue::SubgroupIndex => Some((Team::Subgroup, "subgroup_index")),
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
        ParamKind::Value | ParamKind::Spec | ParamKind::Texture(..) => return None,
        ParamKind::Slice(Access::Read) | ParamKind::Single(Access::Read) => return None,
        ParamKind::Each(_) => "which is this thread's own element",
        ParamKind::Slice(Access::Write | Access::Atomic)
        | ParamKind::Single(Access::Write | Access::Atomic)
        | ParamKind::Shared => "which other threads may write",
    };
    Some(format!("`{}`, {why}", param.name))
}

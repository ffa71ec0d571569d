//! A checked recording as a tree of nodes and loops, with the gradients that it asks for.

use super::dispatches;
use super::rule::{Channel, Rule};
use super::slopes::Ranges;
use crate::error::{Problem, Result};
use crate::graph::Expansion;
use crate::info::{Access, Precision};
use crate::ordering::distinct;
use crate::recording::{Binding, Op, Recorded, Recording, RootSource, SlotRef};
use crate::{Graph, Slot};

/// One call of [`Graph::gradient`].
#[derive(Clone, Copy)]
pub struct Request {
    pub loss: SlotRef,
    pub precision: Precision,
    pub x: SlotRef,
    pub slope: SlotRef,
}

/// The requests for one loss, between which nothing writes it.
pub struct Goal {
    /// The index of the first among the outermost items.
    pub item: usize,
    pub requests: Vec<Request>,
}

pub enum Item<'r> {
    Node(Node<'r>),
    Loop(Loop<'r>),
}

pub struct Node<'r> {
    pub recorded: &'r Recorded,
    pub expansion: Option<Expansion>,
    pub channels: Vec<Channel>,
    /// The slots of whose old content it leaves nothing.
    pub replaced: Vec<SlotRef>,
    /// For each goal, the inputs that lie between an `x` and the loss.
    pub wanted: Vec<Vec<SlotRef>>,
    /// For the goal in hand, the inputs that depend on an `x`.
    pub varied: Vec<SlotRef>,
}

pub struct Loop<'r> {
    pub begin: &'r Recorded,
    pub end: &'r Recorded,
    pub passes: u64,
    pub flag: Option<SlotRef>,
    pub body: Vec<Item<'r>>,
    /// The roots that it writes, and that are as new in each pass.
    pub own: Vec<usize>,
}

impl<'r> Node<'r> {
    fn new(g: &Graph, recorded: &'r Recorded) -> Self {
        let op = &recorded.op;
        let slots = |test: fn(Access) -> bool| {
            op.slots().filter(move |it| test(it.access)).map(|it| *it.slot)
        };
        let channels = match (op, rule_of(op)) {
            (_, Some(rule)) => rule.channels.clone(),
            (Op::Dispatch(dispatch), _) => dispatches::channels(dispatch),
            (Op::Copy(ends), _) => vec![Channel::moving(ends[0], ends[1])],
            _ => {
                let is_gradient = request_of(op).is_some();
                let obstacle =
                    if is_gradient { Problem::SecondDerivative } else { Problem::NoDerivative };
                let inputs = slots(|access| access != Access::Overwrite);
                vec![Channel::blocked(inputs, slots(|access| access != Access::Read), obstacle)]
            }
        };
        Self {
            recorded,
            expansion: g.expansion(recorded.position),
            channels,
            replaced: op.slots().filter(|it| replaces(op, it)).map(|it| *it.slot).collect(),
            wanted: Vec::new(),
            varied: Vec::new(),
        }
    }

    pub fn wanted(&self, goal: usize) -> &[SlotRef] {
        self.wanted.get(goal).map_or(&[], Vec::as_slice)
    }
}

pub fn rule_of(op: &Op) -> Option<&Rule> {
    let Op::Composite(call) = op else { return None };
    call.derivative.as_ref()?.downcast_ref()
}

pub fn request_of(op: &Op) -> Option<&Request> {
    let Op::Composite(call) = op else { return None };
    call.derivative.as_ref()?.downcast_ref()
}

/// The slots that a node reads or writes, and the counts that it follows, each with its access.
pub fn uses(recording: &Recording, op: &Op) -> Vec<(SlotRef, Access)> {
    let counts = op.counts().into_iter().map(|place| {
        let count = Slot::<u32>::whole(recording.id, place.root, 1).erased();
        (count.moved(place.root, place.offset), Access::Read)
    });
    op.slots()
        .map(|it| (*it.slot, it.access))
        .chain(counts)
        .filter(|it| !it.0.bytes().is_empty())
        .collect()
}

/// All the bytes of a root.
pub fn whole(recording: &Recording, root: usize) -> SlotRef {
    Slot::<u8>::whole(recording.id, root, recording.roots[root].bytes()).erased()
}

impl<'r> Item<'r> {
    /// Calls `visit` on each node in it that can run.
    pub fn for_each_node(&self, visit: &mut dyn FnMut(&Node<'r>)) {
        match self {
            Self::Node(node) => visit(node),
            Self::Loop(it) => it.for_each_node(visit),
        }
    }
}

impl<'r> Loop<'r> {
    pub fn for_each_node(&self, visit: &mut dyn FnMut(&Node<'r>)) {
        self.body.iter().filter(|_| self.passes > 0).for_each(|item| item.for_each_node(visit));
    }

    /// The uses of its flag and of all that it holds.
    pub fn uses(&self, recording: &Recording) -> Vec<(SlotRef, Access)> {
        let nodes = &recording.nodes[self.begin.position..self.end.position];
        nodes.iter().flat_map(|node| uses(recording, &node.op)).collect()
    }

    /// The roots that it writes, in order.
    pub fn written(&self, recording: &Recording) -> Vec<usize> {
        let uses = self.uses(recording).into_iter();
        distinct(uses.filter(|it| it.1 != Access::Read).map(|it| it.0.root).collect())
    }
}

/// Reads the items from `next` to the end of the recording, or of the loop that they are in.
pub fn read<'r>(g: &Graph, recording: &'r Recording, next: &mut usize) -> Result<Vec<Item<'r>>> {
    let mut items = Vec::new();
    while let Some(begin) = recording.nodes.get(*next).filter(|it| !matches!(it.op, Op::EndLoop)) {
        *next += 1;
        let Op::BeginLoop { passes, flag } = begin.op else {
            items.push(Item::Node(Node::new(g, begin)));
            continue;
        };
        let (body, end) = (read(g, recording, next)?, &recording.nodes[*next]);
        *next += 1;
        let mut it = Loop { begin, end, passes, flag, body, own: Vec::new() };
        it.own = it.written(recording);
        it.own.retain(|&root| {
            let root = &recording.roots[root];
            (begin.position + 1..=end.position).contains(&root.made_before)
                && root.source != RootSource::Import
        });
        items.push(Item::Loop(it));
    }
    Ok(items)
}

/// Whether the nodes before `end` are sure to replace all that `x` starts with, and read none of it.
fn is_overwritten_unread(recording: &Recording, x: SlotRef, end: usize) -> bool {
    let (mut left, mut may_skip) = (Ranges::default(), Vec::new());
    left.insert(&x);
    for Recorded { op, .. } in &recording.nodes[..end] {
        match op {
            Op::BeginLoop { passes, flag } => may_skip.push(*passes == 0 || flag.is_some()),
            Op::EndLoop => drop(may_skip.pop()),
            _ => {}
        }
        let (replaced, read): (Vec<_>, Vec<_>) = op.slots().partition(|it| replaces(op, it));
        if read.iter().any(|it| left.overlaps(it.slot)) {
            return false;
        } else if !may_skip.contains(&true) {
            replaced.iter().for_each(|it| left.remove(it.slot));
        }
    }
    !x.bytes().is_empty() && !left.overlaps(&x)
}

/// Whether the node leaves nothing of what the slot held.
fn replaces(op: &Op, binding: &Binding) -> bool {
    match op {
        Op::Dispatch(dispatch) => dispatches::replaces(dispatch, binding),
        _ => binding.access == Access::Overwrite,
    }
}

pub fn goals(recording: &Recording, items: &[Item]) -> Result<Vec<Goal>> {
    let (mut goals, mut open) = (Vec::<Goal>::new(), Vec::<usize>::new());
    let mut renewed = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let uses = match item {
            Item::Node(node) => uses(recording, &node.recorded.op),
            Item::Loop(it) => {
                renewed.extend(&it.own);
                it.uses(recording)
            }
        };
        let is_written = |loss| uses.iter().any(|it| it.1 != Access::Read && it.0.overlaps(loss));
        let losses: Vec<_> = goals.iter().map(|goal| goal.requests[0].loss).collect();
        open.retain(|&goal| !is_written(&losses[goal]));
        if let Item::Node(Node { recorded, .. }) = item
            && let Some(&request) = request_of(&recorded.op)
        {
            if renewed.contains(&request.x.root) {
                return Err(recorded.origin.blame(Problem::GradientOfPass));
            }
            if is_overwritten_unread(recording, request.x, recorded.position) {
                return Err(recorded.origin.blame(Problem::GradientOfOverwritten));
            }
            match open.iter().find(|&&goal| losses[goal] == request.loss) {
                Some(&goal) => goals[goal].requests.push(request),
                None => {
                    open.push(goals.len());
                    goals.push(Goal { item: index, requests: vec![request] });
                }
            }
        }
    }
    Ok(goals)
}

//! Writes the forward kernel's statements again, and keeps what the way back cannot work out.
//!
//! A statement is written with keeping exactly once, so what it kept is found by its address.

use super::Reverser;
use super::flow::stored_value;
use super::jumps::split_stop;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Block, Expr, ForLoop, Label, LocalId, Operand, Place, Root, Scalar, Site, SiteId,
    SiteKind, Step, Stmt, Type, ValueId, visit,
};
use crate::passes::edit::{WORD, word};
use proc_macro2::Span;
use std::collections::HashMap;

/// One pass of a loop that stores its passes. What it keeps lies in arrays.
#[derive(Clone, Copy)]
pub struct Tape {
    /// A `usize`.
    pub index: Operand,
    pub capacity: u32,
}

/// The locals of the output that hold what was kept.
#[derive(Default)]
pub struct Kept {
    /// The value that a statement defined, what it overwrote, or how many passes it made.
    pub of_stmts: HashMap<*const Stmt, LocalId>,
    /// What each input of a recomputed loop held at its start.
    pub inputs: HashMap<Label, Vec<(LocalId, LocalId)>>,
    /// For a stored loop: how many of its passes are stored, and how many can be.
    pub tapes: HashMap<Label, (LocalId, u32)>,
}

/// How much of a block the way back will need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// It is run only for its effect on the locals.
    Nothing,
    /// Its way back follows in the same block, and so sees its values.
    AllButValues,
    All,
}

/// Either kind of loop.
#[derive(Clone, Copy)]
pub struct Passes<'a> {
    pub stmt: &'a Stmt,
    pub label: Label,
    pub header: Option<&'a ForLoop>,
    pub body: &'a [Stmt],
    pub stop: Option<Operand>,
    pub span: Span,
}

impl<'a> Passes<'a> {
    pub fn of(stmt: &'a Stmt) -> Option<Self> {
        let (label, header, body, span) = match stmt {
            Stmt::Loop { label, body, span } => (*label, None, body, *span),
            Stmt::For(header) => (header.label, Some(&**header), &header.body, header.span),
            _ => return None,
        };
        let (body, stop) = split_stop(body);
        Some(Self { stmt, label, header, body, stop, span })
    }

    /// The most that there can be, if that is known now.
    pub fn bound(self) -> Option<u32> {
        let ForLoop { start, end, step, .. } = *self.header?;
        let [start, end, step] = [start, end, step].map(query::constant);
        (end? - start?).max(0).cast_unsigned().div_ceil(step?.cast_unsigned()).try_into().ok()
    }
}

impl<'a> Reverser<'a> {
    pub(super) fn operand(&self, operand: Operand) -> Operand {
        operand.as_value().map_or(operand, |value| self.values[&value])
    }

    pub(super) fn local(&mut self, local: LocalId) -> LocalId {
        let (variable, out) = (&self.source.body.locals[local.index()], &mut self.out);
        let add = || out.local(variable.name.as_deref(), variable.ty.clone());
        *self.locals.entry(local).or_insert_with(add)
    }

    pub(super) fn place(&mut self, place: &Place) -> Place {
        let mut place = place.clone();
        place.for_each_operand_mut(&mut |operand| *operand = self.operand(*operand));
        if let Root::Local(local) = &mut place.root {
            *local = self.local(*local);
        }
        place
    }

    fn new_value(&mut self, old: ValueId) -> ValueId {
        let variable = self.source.body.values[old.index()].clone();
        let new = query::add_value(&mut self.out.function.values, variable);
        self.values.insert(old, Operand::Value(new));
        new
    }

    /// Writes a statement that has no blocks.
    pub(super) fn copy(&mut self, stmt: &Stmt) {
        let mut copy = stmt.clone();
        copy.for_each_operand_mut(&mut |operand| *operand = self.operand(*operand));
        if let Some(Root::Local(local)) = copy.place_mut().map(|place| &mut place.root) {
            *local = self.local(*local);
        }
        if let Stmt::Let(value, _) = &mut copy {
            *value = self.new_value(*value);
        }
        self.out.push(copy);
    }

    pub(super) fn forward(&mut self, block: &'a [Stmt], keeping: Keeping) {
        let inner = if keeping == Keeping::Nothing { keeping } else { Keeping::All };
        for stmt in block {
            match stmt {
                Stmt::If { condition, then, otherwise, span } => {
                    let [then, otherwise] =
                        [then, otherwise].map(|it| self.nested(|this| this.forward(it, inner)));
                    let (condition, span) = (self.operand(*condition), *span);
                    self.out.push(Stmt::If { condition, then, otherwise, span });
                }
                _ if let Some(passes) = Passes::of(stmt) => match keeping {
                    Keeping::Nothing => self.repeat(passes, |it| it.forward(passes.body, keeping)),
                    _ if self.stores_passes(passes) => self.store_passes(passes),
                    _ => self.keep_start(passes),
                },
                // A loop that is run again writes no memory, so its barriers would order nothing.
                Stmt::Barrier(_) if self.is_rerunning || self.replayed.is_empty() => {}
                _ => self.step_forward(stmt, keeping),
            }
        }
    }

    fn step_forward(&mut self, stmt: &'a Stmt, keeping: Keeping) {
        if let (Stmt::Store { place, value }, true) = (stmt, keeping != Keeping::Nothing)
            && self.is_undone(place.root)
        {
            let place = self.place(place);
            let old = self.out.bind(Expr::Load(place), self.source.body.type_of(*value));
            self.keep_for(stmt, old);
        }
        self.copy(stmt);
        if let (Stmt::Let(value, expr), Keeping::All) = (stmt, keeping)
            && !self.source.can_recompute(expr)
        {
            self.keep_for(stmt, self.values[value]);
        }
    }

    /// Whether the way back restores what this memory held, for a loop that it runs again.
    fn is_undone(&self, root: Root) -> bool {
        let loads = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, it) if it.place().is_some_and(|it| it.root == root));
        self.is_replayed(root)
            && visit::any(&self.source.body.body, &mut |stmt| {
                Passes::of(stmt).is_some_and(|passes| {
                    !self.stores_passes(passes) && visit::any(passes.body, &mut |it| loads(it))
                })
            })
    }

    fn is_replayed(&self, root: Root) -> bool {
        matches!(root, Root::Param(param) if self.replayed.contains(&param))
    }

    /// A loop cannot be run again if it changes memory that matters. Nor can an atomic be undone.
    pub(super) fn stores_passes(&self, passes: Passes) -> bool {
        visit::any(passes.body, &mut |stmt| {
            let is_atomic =
                matches!(stmt, Stmt::Let(_, Expr::Atomic { .. } | Expr::UniformLoad(..)));
            (is_atomic || stored_value(stmt).is_some())
                && stmt.place().is_some_and(|place| self.is_replayed(place.root))
        })
    }

    /// Writes the loop as it stands, round what `pass` writes.
    pub(super) fn repeat(&mut self, passes: Passes, pass: impl FnOnce(&mut Self)) {
        let (label, span) = (self.out.labels(1), passes.span);
        let counter = passes.header.map(|header| self.new_value(header.counter));
        let body = self.nested(|this| {
            pass(this);
            if let Some(stop) = passes.stop {
                this.when(this.operand(stop), |this| this.out.push(Stmt::Break(label)));
            }
        });
        self.out.push(match passes.header.zip(counter) {
            None => Stmt::Loop { label, body, span },
            Some((header, counter)) => {
                let [start, end, step] =
                    [header.start, header.end, header.step].map(|it| self.operand(it));
                Stmt::For(Box::new(ForLoop { label, counter, start, end, step, body, span }))
            }
        });
    }

    /// The same, and keeps how many passes it made.
    fn repeat_and_count(&mut self, passes: Passes<'a>, pass: impl FnOnce(&mut Self)) {
        if passes.header.is_some() && passes.stop.is_none() {
            return self.repeat(passes, pass);
        }
        let count = self.out.local(Some("passes"), WORD);
        self.out.set(count, word(0));
        self.repeat(passes, |this| {
            pass(this);
            this.add_to(count, BinaryOp::Add);
        });
        let count = self.out.get(count);
        self.keep_for(passes.stmt, count);
    }

    /// Adds one to a `u32` local, or takes one away. Gives its old value and its new one.
    pub(super) fn add_to(&mut self, local: LocalId, op: BinaryOp) -> [Operand; 2] {
        let old = self.out.get(local);
        let new = self.out.binary(op, old, word(1));
        self.out.set(local, new);
        [old, new]
    }

    fn keep_start(&mut self, passes: Passes<'a>) {
        let mut inputs = Vec::new();
        for &input in &self.source.loops[&passes.label].inputs {
            let local = self.local(input);
            let value = self.out.get(local);
            inputs.push((input, self.keep(value)));
        }
        self.kept.inputs.insert(passes.label, inputs);
        self.repeat_and_count(passes, |this| this.forward(passes.body, Keeping::Nothing));
    }

    fn store_passes(&mut self, passes: Passes<'a>) {
        let rounds = self.tape.map_or(1, |outer| outer.capacity);
        let most = passes.bound().and_then(|bound| bound.max(1).checked_mul(rounds));
        let known = most.filter(|&most| most <= self.room);
        let capacity = known.unwrap_or(self.room);
        let top = self.zeroed_local("stored_passes", WORD);
        self.kept.tapes.insert(passes.label, (top, capacity));
        self.repeat_and_count(passes, |this| {
            let [index, _] = this.add_to(top, BinaryOp::Add);
            if known.is_none() {
                this.check_room(index, capacity, passes.span);
            }
            this.on_tape(index, capacity, |this| this.forward(passes.body, Keeping::All));
        });
    }

    fn check_room(&mut self, index: Operand, capacity: u32, span: Span) {
        let format = format!(
            "this loop writes memory that it needs for its derivative, so its passes are stored, \
             and there is room for {capacity}; raise that with `#[kernel(grad(passes = N))]`"
        );
        let site = SiteId(self.sites.len() as u32);
        self.sites.push(Site { span, kind: SiteKind::Room, format, operands: Vec::new() });
        let holds = self.out.binary(BinaryOp::Lt, index, word(capacity));
        self.out.push(Stmt::Check { holds, site, operands: Vec::new() });
    }

    pub(super) fn on_tape(&mut self, index: Operand, capacity: u32, write: impl FnOnce(&mut Self)) {
        let index = self.out.cast(index, Scalar::Usize);
        let outer = self.tape.replace(Tape { index, capacity });
        write(self);
        self.tape = outer;
    }

    fn kept_place(&self, local: LocalId) -> Place {
        let step = self.tape.map(|tape| Step::Element { index: tape.index, window: None });
        Place { path: step.into_iter().collect(), ..self.out.whole(local) }
    }

    fn keep(&mut self, value: Operand) -> LocalId {
        let ty = self.out.function.type_of(value);
        let ty = self.tape.map_or(ty.clone(), |tape| Type::Array(ty.into(), tape.capacity));
        let local = self.out.local(Some("kept"), ty);
        self.out.push(Stmt::Store { place: self.kept_place(local), value });
        local
    }

    fn keep_for(&mut self, stmt: &Stmt, value: Operand) {
        let local = self.keep(value);
        self.kept.of_stmts.insert(stmt, local);
    }

    pub(super) fn recall(&mut self, local: LocalId) -> Operand {
        let ty = &self.out.function.locals[local.index()].ty;
        let ty = self.tape.and(ty.part(0)).unwrap_or(ty).clone();
        self.out.bind(Expr::Load(self.kept_place(local)), ty)
    }

    pub(super) fn recall_for(&mut self, stmt: &Stmt) -> Option<Operand> {
        let local = *self.kept.of_stmts.get(&std::ptr::from_ref(stmt))?;
        Some(self.recall(local))
    }

    /// Makes the values of a block that was written with [`Keeping::All`] visible again.
    pub(super) fn recall_values(&mut self, block: &[Stmt]) {
        for stmt in block {
            let Stmt::Let(value, _) = stmt else { continue };
            match self.recall_for(stmt) {
                Some(kept) => drop(self.values.insert(*value, kept)),
                None => self.copy(stmt),
            }
        }
    }

    /// Writes a loop over the `u32`s from `start` to `end`.
    pub(super) fn count(
        &mut self,
        [start, end]: [Operand; 2],
        write: impl FnOnce(&mut Self, Operand),
    ) {
        let counter = query::add_value(&mut self.out.function.values, query::temporary(WORD));
        let body: Block = self.nested(|this| write(this, Operand::Value(counter)));
        let (label, step, span) = (self.out.labels(1), word(1), self.out.span);
        self.out.push(Stmt::For(Box::new(ForLoop {
            label,
            counter,
            start,
            end,
            step,
            body,
            span,
        })));
    }
}

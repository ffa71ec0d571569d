//! Replaces jumps by flags, so that every block runs to its end and can be walked backwards.
//!
//! No `Scope`, `Continue` or `Return` is left. The only `Break` is a loop's last statement,
//! `if stop { break }`. No flag is carried from one pass of a loop to the next.

use crate::analysis::query::{self, boolean};
use crate::ir::{BinaryOp, Block, Function, Label, LocalId, Operand, Stmt};
use crate::passes::edit::{BOOL, Editor};
use proc_macro2::Span;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Jump {
    Break(Label),
    Continue(Label),
    Return,
}

pub fn remove(function: &mut Function, span: Span) {
    let (editor, body) = Editor::open(function, span);
    let mut remover = Remover { editor, flags: HashMap::new() };
    let (body, _) = remover.nested(body, &[Jump::Return]);
    remover.lower_flag(Jump::Return);
    remover.editor.function.body.extend(body);
}

/// A loop's pass, and the condition on which it is the last.
pub fn split_stop(body: &[Stmt]) -> (&[Stmt], Option<Operand>) {
    match body {
        [pass @ .., Stmt::If { condition, then, .. }] if matches!(then[..], [Stmt::Break(_)]) => {
            (pass, Some(*condition))
        }
        _ => (body, None),
    }
}

struct Remover<'f> {
    editor: Editor<'f>,
    /// Each is true from its jump until its target is next entered.
    flags: HashMap<Jump, LocalId>,
}

impl Remover<'_> {
    fn nested(&mut self, block: Block, idle: &[Jump]) -> (Block, BTreeSet<Jump>) {
        let outer = std::mem::take(&mut self.editor.function.body);
        let raised = self.block(block, idle);
        (std::mem::replace(&mut self.editor.function.body, outer), raised)
    }

    /// Gives the flags that it may leave raised. An `idle` jump only leads to the block's end.
    fn block(&mut self, block: Block, idle: &[Jump]) -> BTreeSet<Jump> {
        let mut rest = block.into_iter();
        while let Some(mut stmt) = rest.next() {
            if let Stmt::If { then, otherwise, .. } = &mut stmt {
                // What follows an early exit belongs in the other branch, where it needs no flag.
                match (query::diverges(then), query::diverges(otherwise)) {
                    (true, false) => otherwise.extend(&mut rest),
                    (false, true) => then.extend(&mut rest),
                    (true, true) => rest.by_ref().for_each(drop),
                    (false, false) => {}
                }
            }
            let is_last = rest.len() == 0 || stmt.is_jump();
            let mut raised = self.stmt(stmt, if is_last { idle } else { &[] });
            if is_last {
                return raised;
            }
            if let Some(has_jumped) = self.any_raised(&raised) {
                let (otherwise, more) = self.nested(rest.collect(), idle);
                let (then, span) = (Vec::new(), self.editor.span);
                self.editor.push(Stmt::If { condition: has_jumped, then, otherwise, span });
                raised.extend(more);
                return raised;
            }
        }
        BTreeSet::new()
    }

    fn stmt(&mut self, stmt: Stmt, idle: &[Jump]) -> BTreeSet<Jump> {
        match stmt {
            Stmt::Break(label) => self.jump(Jump::Break(label), idle),
            Stmt::Continue(label) => self.jump(Jump::Continue(label), idle),
            Stmt::Return(_) => self.jump(Jump::Return, idle),
            Stmt::If { condition, then, otherwise, span } => {
                let (then, mut raised) = self.nested(then, idle);
                let (otherwise, more) = self.nested(otherwise, idle);
                self.editor.push(Stmt::If { condition, then, otherwise, span });
                raised.extend(more);
                raised
            }
            Stmt::Scope { label, body } => {
                let own = Jump::Break(label);
                let (body, mut raised) = self.nested(body, &[idle, &[own]].concat());
                self.lower_flag(own);
                self.editor.function.body.extend(body);
                raised.remove(&own);
                raised
            }
            Stmt::Loop { label, body, span } => {
                let (body, raised) = self.pass(label, body);
                self.editor.push(Stmt::Loop { label, body, span });
                raised
            }
            Stmt::For(mut header) => {
                let raised;
                (header.body, raised) = self.pass(header.label, std::mem::take(&mut header.body));
                self.editor.push(Stmt::For(header));
                raised
            }
            other => {
                self.editor.push(other);
                BTreeSet::new()
            }
        }
    }

    fn jump(&mut self, jump: Jump, idle: &[Jump]) -> BTreeSet<Jump> {
        if idle.contains(&jump) {
            return BTreeSet::new();
        }
        let editor = &mut self.editor;
        let flag = *self.flags.entry(jump).or_insert_with(|| editor.local(Some("jumped"), BOOL));
        editor.set(flag, boolean(true));
        BTreeSet::from([jump])
    }

    fn pass(&mut self, label: Label, body: Block) -> (Block, BTreeSet<Jump>) {
        let (body, mut raised) = self.nested(body, &[Jump::Continue(label)]);
        let outer = std::mem::take(&mut self.editor.function.body);
        raised.iter().for_each(|&jump| self.lower_flag(jump));
        self.editor.function.body.extend(body);
        raised.remove(&Jump::Continue(label));
        if let Some(stop) = self.any_raised(&raised) {
            self.editor.when(stop, |editor| editor.push(Stmt::Break(label)));
        }
        raised.remove(&Jump::Break(label));
        (std::mem::replace(&mut self.editor.function.body, outer), raised)
    }

    fn lower_flag(&mut self, jump: Jump) {
        if let Some(&flag) = self.flags.get(&jump) {
            self.editor.set(flag, boolean(false));
        }
    }

    fn any_raised(&mut self, jumps: &BTreeSet<Jump>) -> Option<Operand> {
        let flags: Vec<_> = jumps.iter().map(|jump| self.editor.get(self.flags[jump])).collect();
        flags.into_iter().reduce(|a, b| self.editor.binary(BinaryOp::Or, a, b))
    }
}

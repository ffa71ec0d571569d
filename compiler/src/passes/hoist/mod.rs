//! Takes guards out of counted loops.
//!
//! A clamp or a range test on a number that moves by a fixed amount in each pass is idle in all
//! passes if it is idle in the first and the last. So that is tested once, and then a copy of the
//! loop runs without those guards. The loop itself stays, for when the test fails.
//!
//! The copy computes what the loop would. Nothing here asks why a guard was written.

mod lines;

use super::dead;
use super::edit::Editor;
use crate::analysis::query::{self, Map};
use crate::analysis::uniformity;
use crate::ir::{
    BinaryOp, Block, Expr, ForLoop, Label, Module, Operand, Scalar, Stmt, ValueId, visit,
};
use lines::{Idle, Lines};

/// A loop is copied only if it has a guard for each so many statements.
const STATEMENTS_PER_GUARD: usize = 40;
/// Nor is a longer one worth the time that a driver takes to compile it again.
const MOST_STATEMENTS: usize = 240;

pub fn hoist_guards(module: &mut Module, reports: &[bool]) {
    let kernel = &mut module.kernel;
    if !visit::any(&kernel.body.body, &mut |stmt| matches!(stmt, Stmt::For(_))) {
        return;
    }
    let original = visit::any(&kernel.body.body, &mut is_meeting).then(|| kernel.body.clone());
    let (mut editor, body) = Editor::open(&mut kernel.body, kernel.span);
    write_block(&mut editor, body, original.is_some());
    // The tests were worked out as far as they went, for loops that were then left alone too.
    dead::remove(&mut kernel.body, reports);
    // What either copy works out is no longer uniform by WGSL's rules, and a barrier may depend on it.
    if let Some(original) = original
        && uniformity::check(module).is_err()
    {
        module.kernel.body = original;
    }
}

/// Whether threads have to reach it together.
fn is_meeting(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let(_, Expr::Subgroup { .. }))
        || query::is_barrier(stmt)
        || query::is_matrix_operation(stmt)
}

fn write_block(editor: &mut Editor, block: Block, threads_meet: bool) {
    for mut stmt in block {
        match stmt {
            Stmt::For(header) if is_candidate(editor, &header, threads_meet) => {
                write_loop(editor, header)
            }
            _ => {
                for inner in stmt.blocks_mut() {
                    let old = std::mem::take(inner);
                    *inner = editor.nested(|editor| write_block(editor, old, threads_meet));
                }
                editor.push(stmt);
            }
        }
    }
}

/// Threads may take different copies. So the loop holds nothing that they reach together and, if they
/// meet anywhere, no jump that would keep them apart.
fn is_candidate(editor: &Editor, header: &ForLoop, threads_meet: bool) -> bool {
    let mut own_labels = vec![header.label];
    visit::walk(&header.body, &mut |stmt| own_labels.extend(query::label(stmt)));
    let stands_in_the_way = &mut |stmt: &Stmt| match stmt {
        Stmt::For(_) | Stmt::Loop { .. } => true,
        Stmt::Break(label) | Stmt::Continue(label) => threads_meet && !own_labels.contains(label),
        Stmt::Return(_) => threads_meet,
        _ => is_meeting(stmt),
    };
    matches!(editor.function.scalar(header.start), Scalar::U32 | Scalar::I32)
        && visit::size(&header.body) <= MOST_STATEMENTS
        && !visit::any(&header.body, stands_in_the_way)
}

fn write_loop(editor: &mut Editor, header: Box<ForLoop>) {
    let Lines { idle, all_idle, .. } = Lines::follow(editor, &header);
    let (size, span) = (visit::size(&header.body), header.span);
    let original = Stmt::For(header);
    if all_idle.as_literal().is_some() || size > idle.len() * STATEMENTS_PER_GUARD {
        return editor.push(original);
    }
    let mut copier =
        Copier { idle, truth: all_idle, values: Map::default(), labels: Map::default() };
    let then = editor.nested(|editor| copier.write(editor, std::slice::from_ref(&original)));
    editor.push(Stmt::If { condition: all_idle, then, otherwise: vec![original], span });
}

/// Writes statements again under new names, and without the idle guards.
struct Copier {
    idle: Map<ValueId, Idle>,
    /// Stands for `true`. A literal would leave operations with only literal operands.
    truth: Operand,
    values: Map<ValueId, Operand>,
    labels: Map<Label, Label>,
}

impl Copier {
    fn write(&mut self, editor: &mut Editor, block: &[Stmt]) {
        for source in block {
            if query::diverges(&editor.function.body) {
                return;
            }
            match *source {
                Stmt::Let(value, ref expr) if let Some(known) = self.known(value, expr) => {
                    self.values.insert(value, known);
                }
                Stmt::If { condition, ref then, .. } if self.operand(condition) == self.truth => {
                    self.write(editor, then);
                }
                _ => self.write_as_it_is(editor, source),
            }
        }
    }

    fn known(&self, value: ValueId, expr: &Expr) -> Option<Operand> {
        match (self.idle.get(&value), expr) {
            (Some(&Idle::Gives(unclamped)), _) => Some(self.operand(unclamped)),
            (Some(Idle::Holds), _) => Some(self.truth),
            (None, &Expr::Binary(BinaryOp::And, a, b)) => {
                let [a, b] = [a, b].map(|it| self.operand(it));
                let (_, other) = [(a, b), (b, a)].into_iter().find(|it| it.0 == self.truth)?;
                other.as_value().map(Operand::Value)
            }
            (None, _) => None,
        }
    }

    fn write_as_it_is(&mut self, editor: &mut Editor, source: &Stmt) {
        let mut stmt = source.clone();
        stmt.for_each_operand_mut(&mut |operand| *operand = self.operand(*operand));
        match &mut stmt {
            Stmt::Let(value, _) => self.rename_value(editor, value),
            Stmt::For(header) => {
                self.rename_value(editor, &mut header.counter);
                self.rename_label(editor, &mut header.label);
            }
            Stmt::Scope { label, .. } => self.rename_label(editor, label),
            Stmt::Break(label) | Stmt::Continue(label) => {
                *label = *self.labels.get(label).unwrap_or(label);
            }
            _ => {}
        }
        for (copy, inner) in stmt.blocks_mut().zip(source.blocks()) {
            *copy = editor.nested(|editor| self.write(editor, inner));
        }
        editor.push(stmt);
    }

    fn operand(&self, operand: Operand) -> Operand {
        operand.as_value().and_then(|value| self.values.get(&value)).copied().unwrap_or(operand)
    }

    fn rename_value(&mut self, editor: &mut Editor, value: &mut ValueId) {
        let variable = editor.function.values[value.index()].clone();
        let new = query::add_value(&mut editor.function.values, variable);
        self.values.insert(std::mem::replace(value, new), Operand::Value(new));
    }

    fn rename_label(&mut self, editor: &mut Editor, label: &mut Label) {
        let new = editor.labels(1);
        self.labels.insert(std::mem::replace(label, new), new);
    }
}

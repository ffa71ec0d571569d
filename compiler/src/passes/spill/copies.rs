//! Replaces large values by loops that move their parts.
//!
//! A large value is only a note of where its parts can be found. It gets memory of its own if that
//! place may change while the value is needed, and a local that merely holds it gets none.

use super::Threshold;
use super::lives::Lives;
use crate::analysis::query::{self, Map, index};
use crate::ir::{
    BinaryOp, Block, Expr, LocalId, Operand, Param, ParamId, Place, Root, Step, Stmt, Type, ValueId,
};
use crate::passes::edit::Editor;

/// How many scalars a pass of a loop moves. Mesa 22 allows a thread only 65,535 passes in all.
const SCALARS_IN_A_PASS: u64 = 8;
/// Mesa unrolls a loop of fewer passes, and is slow to compile each access to a buffer.
const FEWEST_PASSES: u32 = 33;

/// Where the parts of a value are.
#[derive(Clone)]
enum Source {
    /// A value that is not large.
    Value(Operand),
    Place(Place),
    Zero,
    Repeat(Operand),
    Parts(Vec<Operand>),
}

/// Gives the large locals that the writer must see whole, as it never copies what they hold.
pub fn copy_in_parts(
    editor: &mut Editor,
    kernel_params: &[Param],
    threshold: Threshold,
) -> Vec<LocalId> {
    let mut copier = Copier {
        lives: Lives::of(editor.function, threshold),
        threshold,
        kernel_params,
        sources: Map::default(),
        aliases: Map::default(),
        params: Map::default(),
        prologue: Vec::new(),
        pinned: Vec::new(),
    };
    let body = std::mem::take(&mut editor.function.body);
    copier.block(editor, body);
    editor.function.body.splice(..0, copier.prologue);
    copier.pinned
}

struct Copier<'k> {
    kernel_params: &'k [Param],
    threshold: Threshold,
    lives: Lives,
    sources: Map<ValueId, Source>,
    /// The place that each mere copy stands for.
    aliases: Map<LocalId, Place>,
    /// The local through which each large value parameter is read, and what fills those.
    params: Map<ParamId, LocalId>,
    prologue: Block,
    pinned: Vec<LocalId>,
}

impl Copier<'_> {
    fn block(&mut self, editor: &mut Editor, block: Block) {
        for mut stmt in block {
            for inner in stmt.blocks_mut() {
                let source = std::mem::take(inner);
                *inner = editor.nested(|editor| self.block(editor, source));
            }
            if let Stmt::Let(_, Expr::Load(place)) = &mut stmt
                && let Root::Local(local) = place.root
                && let Some(original) = self.aliases.get(&local)
            {
                place.root = original.root;
                place.path.splice(..0, original.path.iter().copied());
            }
            self.stmt(editor, stmt);
        }
    }

    fn stmt(&mut self, editor: &mut Editor, stmt: Stmt) {
        let is_large = |operand| self.threshold.is_large(&editor.function.type_of(operand));
        match stmt {
            Stmt::Let(value, expr) if is_large(Operand::Value(value)) => {
                let source = self.describe(editor, value, expr);
                self.sources.insert(value, source);
            }
            Stmt::Let(value, Expr::Extract(whole, position)) if is_large(whole) => {
                let ty = editor.function.values[value.index()].ty.clone();
                let expr = match self.extract(editor, whole, position) {
                    Source::Place(place) => Expr::Load(place),
                    known => {
                        let local = editor.local(None, ty.clone());
                        self.write(editor, editor.whole(local), &ty, known);
                        Expr::Load(editor.whole(local))
                    }
                };
                editor.push(Stmt::Let(value, expr));
            }
            Stmt::Store { place, value } if is_large(value) => {
                match (query::whole_local(&place), self.source(value)) {
                    (Some(local), Source::Place(original)) if self.lives.is_copy(local) => {
                        self.aliases.insert(local, original);
                    }
                    (_, source) => {
                        self.write(editor, place, &editor.function.type_of(value), source)
                    }
                }
            }
            other => editor.push(other),
        }
    }

    fn source(&self, operand: Operand) -> Source {
        let known = operand.as_value().and_then(|value| self.sources.get(&value));
        known.cloned().unwrap_or(Source::Value(operand))
    }

    fn describe(&mut self, editor: &mut Editor, value: ValueId, expr: Expr) -> Source {
        let variable = editor.function.values[value.index()].clone();
        let mut new_local = || editor.local(variable.name.as_deref(), variable.ty.clone());
        let local = match expr {
            Expr::Zero => return Source::Zero,
            Expr::Repeat(part) => return Source::Repeat(part),
            Expr::Construct(parts) => return Source::Parts(parts),
            Expr::Extract(whole, position) => return self.extract(editor, whole, position),
            Expr::Load(place) if self.lives.is_steady(value, place.root, self.kernel_params) => {
                return Source::Place(place);
            }
            Expr::Load(place) => {
                let local = new_local();
                self.write(editor, editor.whole(local), &variable.ty, Source::Place(place));
                local
            }
            Expr::Param(param) if let Some(&local) = self.params.get(&param) => local,
            Expr::Param(param) => {
                let local = new_local();
                self.params.insert(param, local);
                let stmts = self.pin(editor, local, value, expr);
                self.prologue.extend(stmts);
                local
            }
            // Only `uniform_load` is left, which has to stay one operation.
            whole => {
                let local = new_local();
                let stmts = self.pin(editor, local, value, whole);
                editor.function.body.extend(stmts);
                local
            }
        };
        Source::Place(editor.whole(local))
    }

    fn pin(&mut self, editor: &Editor, local: LocalId, value: ValueId, expr: Expr) -> [Stmt; 2] {
        self.pinned.push(local);
        let store = Stmt::Store { place: editor.whole(local), value: Operand::Value(value) };
        [Stmt::Let(value, expr), store]
    }

    fn extract(&self, editor: &Editor, whole: Operand, position: u32) -> Source {
        self.part(&self.source(whole), fixed_step(&editor.function.type_of(whole), position))
    }

    /// `step` is fixed if the source lists its parts.
    fn part(&self, whole: &Source, step: Step) -> Source {
        match whole {
            Source::Place(place) => Source::Place(within(place, step)),
            Source::Zero => Source::Zero,
            Source::Repeat(part) => self.source(*part),
            Source::Parts(parts) => {
                self.source(parts[query::fixed_step(&step).expect("a fixed step") as usize])
            }
            Source::Value(_) => unreachable!("only a large value is taken apart"),
        }
    }

    fn write(&self, editor: &mut Editor, place: Place, ty: &Type, source: Source) {
        if !self.threshold.is_large(ty) {
            let value = match source {
                Source::Value(value) => value,
                Source::Place(from) => editor.bind(Expr::Load(from), ty.clone()),
                Source::Zero => editor.bind(Expr::Zero, ty.clone()),
                Source::Repeat(_) | Source::Parts(_) => unreachable!("those are large"),
            };
            return editor.push(Stmt::Store { place, value });
        }
        let write_part = |editor: &mut Editor, step: Step, ty: &Type| {
            self.write(editor, within(&place, step), ty, self.part(&source, step));
        };
        let mut looped = 0;
        if let Type::Array(element, len) = ty
            && !matches!(source, Source::Parts(_))
        {
            let wanted = (SCALARS_IN_A_PASS / element.leaf_count().max(1)) as u32;
            let in_a_pass = wanted.min(len / FEWEST_PASSES).max(1);
            looped = len - len % in_a_pass;
            editor.count(looped, in_a_pass, |editor, first| {
                for offset in 0..in_a_pass {
                    let index = editor.binary(BinaryOp::Add, first, index(offset));
                    write_part(editor, Step::Element { index, window: None }, element);
                }
            });
        }
        for position in looped..ty.part_count().unwrap_or(0) {
            let part = ty.part(position).expect("it has this many parts");
            write_part(editor, fixed_step(ty, position), part);
        }
    }
}

fn fixed_step(whole: &Type, position: u32) -> Step {
    match whole {
        Type::Struct(_) => Step::Field(position),
        _ => Step::Element { index: index(position), window: None },
    }
}

fn within(place: &Place, step: Step) -> Place {
    Place { path: [&place.path[..], &[step]].concat(), ..*place }
}

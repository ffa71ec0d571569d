//! Brings a value back into scope where flattening has parted it from its uses.
//!
//! A thread that reaches a use has still run the definition, so a local can carry the value over.

use crate::ir::{Block, Expr, LocalId, Operand, Stmt, ValueId, visit};
use crate::passes::edit::Editor;

pub fn carry_values(editor: &mut Editor) {
    let (body, count) = (std::mem::take(&mut editor.function.body), editor.function.values.len());
    let mut carrier = Carrier {
        is_visible: vec![false; count],
        constants: vec![None; count],
        locals: vec![None; count],
    };
    editor.function.params.iter().for_each(|param| carrier.is_visible[param.index()] = true);
    let mut body = carrier.load_strays(editor, body);
    carrier.store_strays(editor, &mut body);
    editor.function.body = body;
}

/// Each list has an entry for every value that was there at the start.
struct Carrier {
    is_visible: Vec<bool>,
    /// The expression of a value that is better worked out again.
    constants: Vec<Option<Expr>>,
    locals: Vec<Option<LocalId>>,
}

impl Carrier {
    fn load_strays(&mut self, editor: &mut Editor, block: Block) -> Block {
        let mut defined = Vec::new();
        let written = editor.nested(|editor| {
            for mut stmt in block {
                stmt.for_each_operand_mut(&mut |operand| match *operand {
                    Operand::Value(value) if !self.is_visible[value.index()] => {
                        *operand = self.fetch(editor, value);
                    }
                    _ => {}
                });
                match &stmt {
                    Stmt::Let(value, expr) => {
                        if let Expr::Zero | Expr::Len(_) | Expr::Param(_) | Expr::Thread(_) = expr {
                            self.constants[value.index()] = Some(expr.clone());
                        }
                        self.is_visible[value.index()] = true;
                        defined.push(*value);
                    }
                    // Its body is still within it, so a counter never strays.
                    Stmt::For(header) => self.is_visible[header.counter.index()] = true,
                    _ => {}
                }
                for inner in stmt.blocks_mut() {
                    *inner = self.load_strays(editor, std::mem::take(inner));
                }
                editor.push(stmt);
            }
        });
        defined.iter().for_each(|value| self.is_visible[value.index()] = false);
        written
    }

    fn fetch(&mut self, editor: &mut Editor, value: ValueId) -> Operand {
        let variable = editor.function.values[value.index()].clone();
        if let Some(expr) = &self.constants[value.index()] {
            return editor.bind(expr.clone(), variable.ty);
        }
        let new_local = || editor.local(variable.name.as_deref(), variable.ty);
        let local = *self.locals[value.index()].get_or_insert_with(new_local);
        editor.get(local)
    }

    fn store_strays(&self, editor: &Editor, body: &mut Block) {
        let add_stores = |block: &mut Block| {
            for stmt in std::mem::take(block) {
                let stray = match stmt {
                    Stmt::Let(value, _) => self
                        .locals
                        .get(value.index())
                        .copied()
                        .flatten()
                        .map(|local| (value, local)),
                    _ => None,
                };
                block.push(stmt);
                block.extend(stray.map(|(value, local)| Stmt::Store {
                    place: editor.whole(local),
                    value: Operand::Value(value),
                }));
            }
        };
        add_stores(body);
        visit::walk_mut(body, &mut |stmt| stmt.blocks_mut().for_each(add_stores));
    }
}

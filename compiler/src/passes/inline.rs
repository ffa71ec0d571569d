//! Puts a helper's body in place of a call, exactly as it stands.
//!
//! Nothing is simplified, so a helper that was guarded stays guarded.

use super::edit::{self, Editor};
use crate::analysis::query;
use crate::ir::{
    Block, Expr, Function, Label, LocalId, Module, Operand, Place, Root, Stmt, Type, ValueId, visit,
};
use proc_macro2::Span;

/// Inlining stops at a function with this many values.
const MOST_VALUES: usize = 250_000;

/// Inlines into the kernel each call of a helper that is `chosen`, and each such call in those.
pub fn inline_into_kernel(module: &mut Module, chosen: &[bool]) -> syn::Result<()> {
    let Module { kernel, functions, .. } = module;
    let (mut editor, body) = Editor::open(&mut kernel.body, kernel.span);
    editor.function.body = inline_all(&mut editor, body, functions, chosen)?;
    Ok(())
}

fn inline_all(
    editor: &mut Editor,
    block: Block,
    helpers: &[Function],
    chosen: &[bool],
) -> syn::Result<Block> {
    let mut written = Block::new();
    for mut stmt in block {
        if stmt.callee().is_some_and(|callee| chosen[callee.index()]) {
            let body = expand(editor, &stmt, helpers)?;
            written.append(&mut inline_all(editor, body, helpers, chosen)?);
            continue;
        }
        for inner in stmt.blocks_mut() {
            *inner = inline_all(editor, std::mem::take(inner), helpers, chosen)?;
        }
        written.push(stmt);
    }
    Ok(written)
}

/// The statements that do what `call` does.
pub fn expand(editor: &mut Editor, call: &Stmt, helpers: &[Function]) -> syn::Result<Block> {
    let (helper, args, result) = match call {
        Stmt::Call { function, args } => (&helpers[function.index()], args, None),
        Stmt::Let(value, Expr::Call { function, args }) => {
            (&helpers[function.index()], args, Some(*value))
        }
        _ => unreachable!("only a call is inlined"),
    };
    if editor.function.values.len() > MOST_VALUES {
        return Err(too_large(editor.span));
    }
    let body = renumbered(editor, helper, args);
    let (scope, local) = without_returns(editor, body, helper.result.clone());
    let load =
        result.zip(local).map(|(value, local)| Stmt::Let(value, Expr::Load(editor.whole(local))));
    Ok([scope].into_iter().chain(load).collect())
}

fn too_large(kernel: Span) -> syn::Error {
    let message = format!(
        "with its helpers inlined, this kernel has more than {MOST_VALUES} expressions; use loops"
    );
    syn::Error::new(kernel, message)
}

/// The helper's body, in terms of the editor's function.
fn renumbered(editor: &mut Editor, helper: &Function, args: &[Operand]) -> Block {
    let first_label = editor.labels(edit::labels_used(&helper.body)).0;
    let Function { values, locals, .. } = &mut *editor.function;
    let (first_value, first_local) = (values.len() as u32, locals.len() as u32);
    values.extend_from_slice(&helper.values);
    locals.extend_from_slice(&helper.locals);

    let mut body = helper.body.clone();
    visit::walk_mut(&mut body, &mut |stmt| {
        stmt.for_each_operand_mut(&mut |operand| {
            if let Operand::Value(value) = operand {
                value.0 += first_value;
            }
        });
        if let Some(Place { root: Root::Local(local), .. }) = stmt.place_mut() {
            local.0 += first_local;
        }
        match stmt {
            Stmt::Let(value, _) => value.0 += first_value,
            Stmt::For(header) => {
                header.counter.0 += first_value;
                header.label.0 += first_label;
            }
            Stmt::Scope { label, .. }
            | Stmt::Loop { label, .. }
            | Stmt::Break(label)
            | Stmt::Continue(label) => label.0 += first_label,
            Stmt::Store { .. }
            | Stmt::Call { .. }
            | Stmt::If { .. }
            | Stmt::Return(_)
            | Stmt::Check { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_)
            | Stmt::AtomicStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::MatrixStore { .. } => {}
        }
    });
    // Arguments pass through locals, as a literal among them would leave operations unfolded.
    editor.nested(|editor| {
        for (param, &arg) in helper.params.iter().zip(args) {
            let local = editor.local(None, helper.values[param.index()].ty.clone());
            editor.set(local, arg);
            editor.push(Stmt::Let(ValueId(first_value + param.0), Expr::Load(editor.whole(local))));
        }
        editor.function.body.append(&mut body);
    })
}

/// A function's body as a scope that each `Return` breaks out of, and the local for its result.
pub fn without_returns(
    editor: &mut Editor,
    mut body: Block,
    result: Option<Type>,
) -> (Stmt, Option<LocalId>) {
    let (label, local) = (editor.labels(1), result.map(|ty| editor.local(Some("result"), ty)));
    replace_returns(&mut body, label, local.map(|local| editor.whole(local)).as_ref());
    (Stmt::Scope { label, body }, local)
}

fn replace_returns(block: &mut Block, exit: Label, result: Option<&Place>) {
    if let Some(&Stmt::Return(value)) = block.last() {
        block.pop();
        let store = |(place, value): (&Place, _)| Stmt::Store { place: place.clone(), value };
        block.extend(result.zip(value).map(store));
        block.push(Stmt::Break(exit));
    }
    for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
        replace_returns(inner, exit, result);
    }
}

/// For each helper, whether it passes `test` or calls one that does.
pub fn helpers_reaching(module: &Module, test: impl Fn(&Function) -> bool) -> Vec<bool> {
    let mut found = Vec::new();
    for helper in &module.functions {
        found.push(test(helper) || query::reaches(helper, &found, |_| false));
    }
    found
}

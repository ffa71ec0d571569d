//! Brings a kernel into the form that can be reversed, and refuses what has no reverse at all.
//!
//! Afterwards it has no checks or printing, which the forward kernel sees to, and it keeps the
//! `#[each]` elements that it writes in locals.

use super::types::{has_integers, has_plain_integers};
use super::{jumps, loops};
use crate::analysis::demands::Demands;
use crate::analysis::query;
use crate::ir::{
    Access, Block, Derivative, Differentiable, Expr, Extent, Function, FunctionId, Label, LocalId,
    Module, Param, ParamId, ParamKind, Place, Root, Stmt, Table, ValueId, visit,
};
use crate::passes::edit::Editor;
use crate::program::signature::Errors;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

pub struct Prepared {
    pub params: Vec<Param>,
    pub workgroup: [Extent; 3],
    /// In the form that [`jumps::remove`] gives.
    pub body: Function,
    pub functions: Vec<Function>,
    pub tables: Vec<Table>,
    pub derivatives: HashMap<FunctionId, Derivative>,
    pub spans: HashMap<ValueId, Span>,
    pub span: Span,
    /// Each `#[each]` element that is written, with the local that holds it.
    pub elements: Vec<(ParamId, LocalId)>,
    /// The parameters in whose integers it may store.
    pub mixed: HashSet<ParamId>,
    pub loops: HashMap<Label, loops::Habits>,
}

impl Prepared {
    pub fn new(Differentiable { module, derivatives, spans }: Differentiable) -> syn::Result<Self> {
        refuse_unsupported(&module)?;
        let overwrites = Demands::of(&module).overwrites;
        let Module { kernel, mut functions, tables, .. } = module;
        let (mut body, params, span) = (kernel.body, kernel.params, kernel.span);
        functions.iter_mut().chain([&mut body]).for_each(|it| remove_reports(&mut it.body));
        let mut mixed = HashSet::new();
        visit::walk(&body.body, &mut |stmt| {
            if let &Stmt::Store { place: Place { root: Root::Param(param), .. }, value } = stmt
                && has_integers(&body.type_of(value))
                && has_plain_integers(&params[param.index()].ty)
            {
                mixed.insert(param);
            }
        });
        let elements = hold_elements(&mut body, &params, &overwrites, span);
        let loops = loops::habits(&body);
        jumps::remove(&mut body, span);
        let workgroup = kernel.workgroup;
        Ok(Self {
            params,
            workgroup,
            body,
            functions,
            tables,
            derivatives,
            spans,
            span,
            elements,
            mixed,
            loops,
        })
    }

    /// Whether it is a buffer or shared memory that can change while the kernel runs.
    pub fn is_written_memory(&self, root: Root) -> bool {
        let Root::Param(param) = root else { return false };
        self.params.get(param.index()).is_some_and(|param| match param.kind {
            ParamKind::Slice(access) | ParamKind::Single(access) => access != Access::Read,
            kind => kind == ParamKind::Shared,
        })
    }

    /// Whether it gives the same whenever it is evaluated.
    pub fn can_recompute(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Load(Place { root: Root::Local(_), .. }) => false,
            Expr::Load(place) => !self.is_written_memory(place.root),
            Expr::Call { .. } => true,
            other => query::is_arithmetic(other),
        }
    }
}

fn refuse_unsupported(module: &Module) -> syn::Result<()> {
    let mut errors = Errors::default();
    for param in &module.kernel.params {
        if let ParamKind::Texture(..) = param.kind {
            let why = "a kernel with `grad` cannot take a texture; copy its texels to a slot, and \
                       take a `&View`";
            errors.add(syn::Error::new(param.span, why));
        }
    }
    let mut matrix = None;
    visit::walk(&module.kernel.body.body, &mut |stmt| {
        if query::is_matrix_operation(stmt) {
            matrix.get_or_insert(stmt.place().map_or(module.kernel.span, |place| place.span));
        }
    });
    let why = "cooperative matrices have no derivative; multiply with `algo::matmul`, which has";
    matrix.into_iter().for_each(|span| errors.add(syn::Error::new(span, why)));
    errors.0.map_or(Ok(()), Err)
}

/// A helper that gives nothing can only report.
fn remove_reports(block: &mut Block) {
    block.retain(|it| !matches!(it, Stmt::Check { .. } | Stmt::Print { .. } | Stmt::Call { .. }));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(remove_reports);
}

fn hold_elements(
    function: &mut Function,
    params: &[Param],
    overwrites: &[bool],
    span: Span,
) -> Vec<(ParamId, LocalId)> {
    let (mut editor, mut body) = Editor::open(function, span);
    let mut elements = Vec::new();
    for (id, param) in (0..).map(ParamId).zip(params) {
        if param.kind != ParamKind::Each(Access::Write) {
            continue;
        }
        let local = editor.local(Some(&param.name), param.ty.clone());
        if !overwrites[id.index()] {
            let place = Place { root: Root::Param(id), path: Vec::new(), span: param.span };
            let old = editor.bind(Expr::Load(place), param.ty.clone());
            editor.set(local, old);
        }
        visit::walk_mut(&mut body, &mut |stmt| {
            if let Some(place) = stmt.place_mut().filter(|place| place.root == Root::Param(id)) {
                place.root = Root::Local(local);
            }
        });
        // It outlives every loop, which `loops` sees by this.
        body.append(&mut editor.nested(|editor| _ = editor.get(local)));
        elements.push((id, local));
    }
    editor.function.body.append(&mut body);
    elements
}

//! Gathers a thread's large locals into one array of words, which the runtime may put in a buffer.
//!
//! Drivers hold little for a thread: an H100 loses the device at 16 KiB, and Mesa takes quadratic
//! time to compile the zeros that every WGSL variable starts with. After this pass no value is
//! large, and what is left of the other locals fits [`KEPT_BYTES`]. It follows the guards, and
//! reaches only words that the original places stood for.

mod copies;
mod lives;
mod words;

use super::edit::Editor;
use super::{inline, tidy};
use crate::analysis::unwritten::read_unwritten;
use crate::ir::{Expr, Function, LocalId, Module, Operand, Place, Root, Step, Stmt, Type, visit};

/// The locals that stay as they are, if they are indexed at run time, take no more than this in all.
const KEPT_BYTES: u64 = 2048;
/// What is larger than one of these counts as large. The first that keeps to [`KEPT_BYTES`] is used.
const THRESHOLDS: [u64; 5] = [1024, 512, 256, 128, 64];

/// Tells large types from the rest.
#[derive(Clone, Copy)]
struct Threshold(u64);

impl Threshold {
    fn is_large(self, ty: &Type) -> bool {
        held_bytes(ty).is_some_and(|bytes| bytes > self.0)
    }
}

pub fn spill_large_locals(module: &mut Module) -> syn::Result<()> {
    let [.., last] = THRESHOLDS.map(Threshold);
    let has_large = |threshold: Threshold, function: &Function| {
        let mut variables = function.values.iter().chain(&function.locals);
        variables.any(|it| it.ty.as_scalar().is_none() && threshold.is_large(&it.ty))
    };
    if !module.functions.iter().chain([&module.kernel.body]).any(|it| has_large(last, it)) {
        return Ok(());
    }
    let mut thresholds = THRESHOLDS.map(Threshold).into_iter();
    let threshold = thresholds.find(|&it| kept_bytes(module, it) <= KEPT_BYTES).unwrap_or(last);

    // WGSL would pass them by copying, and only the kernel's body has the array.
    let chosen = inline::helpers_reaching(module, |helper| has_large(threshold, helper));
    inline::inline_into_kernel(module, &chosen)?;
    let kernel = &mut module.kernel;
    if !has_large(threshold, &kernel.body) {
        return Ok(());
    }
    tidy::tidy(&mut kernel.body);
    let may_be_unwritten = read_unwritten(&kernel.body);
    let (mut editor, body) = Editor::open(&mut kernel.body, kernel.span);
    // The buffer is not cleared, and must show nothing of what it held before.
    for (local, is_unwritten) in (0..).map(LocalId).zip(may_be_unwritten) {
        let ty = editor.function.locals[local.index()].ty.clone();
        if is_unwritten && threshold.is_large(&ty) {
            let zero = editor.bind(Expr::Zero, ty);
            editor.set(local, zero);
        }
    }
    editor.function.body.extend(body);
    let pinned = copies::copy_in_parts(&mut editor, &kernel.params, threshold);
    kernel.spill =
        words::gather(&mut editor, |local, ty| threshold.is_large(ty) && !pinned.contains(&local))?;
    Ok(())
}

/// What a driver needs for a value of this type. A matrix is the driver's own affair.
fn held_bytes(ty: &Type) -> Option<u64> {
    match ty {
        Type::Scalar(_) | Type::Atomic(_) => Some(ty.layout().size.max(4)),
        Type::Array(element, len) => {
            let is_packed = element.as_scalar().is_some_and(|it| it.is_integer() || it.is_float());
            let each = if is_packed { element.layout().size } else { held_bytes(element)? };
            Some(each.saturating_mul((*len).into()))
        }
        Type::Struct(layout) => layout.fields.iter().map(|field| held_bytes(&field.ty)).sum(),
        Type::Matrix(_) => None,
    }
}

/// The bytes of a thread's locals that are not large, and that an index keeps out of registers. A
/// driver may give each call of a helper locals of its own.
fn kept_bytes(module: &Module, threshold: Threshold) -> u64 {
    let mut totals: Vec<u64> = Vec::new();
    for function in module.functions.iter().chain([&module.kernel.body]) {
        let (mut total, mut is_counted) = (0_u64, vec![false; function.locals.len()]);
        visit::walk(&function.body, &mut |stmt| {
            total = total.saturating_add(stmt.callee().map_or(0, |callee| totals[callee.index()]));
            if let Some(local) = indexed_local(stmt)
                && !std::mem::replace(&mut is_counted[local.index()], true)
                && let ty = &function.locals[local.index()].ty
                && !threshold.is_large(ty)
            {
                total = total.saturating_add(held_bytes(ty).unwrap_or(0));
            }
        });
        totals.push(total);
    }
    totals.pop().unwrap_or(0)
}

fn indexed_local(stmt: &Stmt) -> Option<LocalId> {
    let Place { root: Root::Local(local), path, .. } = stmt.place()? else { return None };
    let is_dynamic = |step: &Step| matches!(step, Step::Element { index: Operand::Value(_), .. });
    path.iter().any(is_dynamic).then_some(*local)
}

//! Everything between the front end's IR and the WGSL writer.
//!
//! [`optimise`] gives a module that a writer may emit with no checks of its own:
//!
//! - There is no `usize` or `isize`. Indices, lengths and thread values are `u32`s.
//! - No place has a window, and every index is in range where it is used. The one exception is a
//!   read of an empty slice, at index 0.
//! - No divisor is zero, no division is `MIN / -1`, and no shift is as long as its type.
//! - Every loop ends, and no `For`'s step wraps its counter.
//! - No operation but a fence has only literal operands.
//! - No driver can cancel or regroup float operations, or find an idiom that it gets wrong.
//! - No value is large, and the large locals are all in [`Kernel::spill`].
//! - Branches and loops nest no deeper than every driver gets right.
//!
//! Values, locals, helpers and tables that nothing uses any more keep their places.

mod bail;
mod dead;
mod disguise;
pub mod edit;
mod fence;
mod flatten;
mod hoist;
mod inline;
mod narrow;
mod prefetch;
mod rewrite;
mod spill;
mod split;
#[cfg(test)]
pub mod tests;
mod tidy;
mod vectorise;

use crate::analysis::query;
use crate::ir::{Block, Function, Kernel, Module, Site, SiteKind, Stmt};
#[cfg(any(test, feature = "inspect"))]
use crate::ir::{print::Globals, verify};
use rewrite::{Context, Stage, rewrite};

/// Splitting a local can uncover constants that unroll further loops, this many times over.
const ROUNDS: usize = 3;

/// Optimises a kernel for a GPU and guards what it cannot prove. `Check`s stay only if `checked`.
pub fn optimise(module: &Module, checked: bool) -> syn::Result<Module> {
    #[cfg(any(test, feature = "inspect"))]
    verify::after_stage("the front end", module, verify::Form::Lowered);
    let (simplified, reports) = simplify_all(module, checked);
    let mut module = narrow::narrow(&simplified);
    let mut body = std::mem::take(&mut module.kernel.body);
    let Module { kernel, tables, functions, .. } = &module;
    let context = Context { kernel, tables, helpers: functions };
    verify_after("narrow", &body, context);
    dead::remove(&mut body, &reports);
    verify_after("dead", &body, context);
    vectorise::vectorise(&mut body, kernel, !checked);
    verify_after("vectorise", &body, context);
    let guard = |function| sweep(function, context, Stage::Guard, &reports);
    (module.kernel.body, module.functions) = (guard(&body), functions.iter().map(guard).collect());
    if checked {
        bail::leave_loops_after_faults(&mut module)?;
        verify_all_after("bail", &module);
    } else {
        hoist::hoist_guards(&mut module, &reports);
        verify_all_after("hoist", &module);
    }
    fence::fence_floats(&mut module);
    verify_all_after("fence", &module);
    disguise::disguise_idioms(&mut module);
    verify_all_after("disguise", &module);
    spill::spill_large_locals(&mut module)?;
    verify_all_after("spill", &module);
    flatten::flatten(&mut module, flatten::FOR_DRIVERS, &reports)?;
    #[cfg(any(test, feature = "inspect"))]
    verify::after_stage("flatten", &module, verify::Form::Guarded);
    Ok(module)
}

/// Also gives, for each helper, whether it can fault or print.
fn simplify_all(module: &Module, checked: bool) -> (Module, Vec<bool>) {
    let Module { kernel, tables, sites, .. } = module;
    let (mut helpers, mut reports) = (Vec::new(), Vec::new());
    for helper in &module.functions {
        let helper = simplify(
            helper,
            checked,
            sites,
            Context { kernel, tables, helpers: &helpers },
            &reports,
        );
        reports.push(query::reaches(&helper, &reports, |stmt| {
            matches!(stmt, Stmt::Check { .. } | Stmt::Print { .. })
        }));
        helpers.push(helper);
    }
    let context = Context { kernel, tables, helpers: &helpers };
    let mut body = simplify(&kernel.body, checked, sites, context, &reports);
    prefetch::drop_last_pass_tests(&mut body);
    verify_after("prefetch", &body, context);
    let kernel = Kernel { body, params: kernel.params.clone(), ..*kernel };
    (Module { kernel, functions: helpers, tables: tables.clone(), sites: sites.clone() }, reports)
}

fn simplify(
    source: &Function,
    checked: bool,
    sites: &[Site],
    context: Context,
    reports: &[bool],
) -> Function {
    let mut function = source.clone();
    if !checked {
        strip_checks(&mut function.body, sites);
        dead::remove(&mut function, reports);
        verify_after("dead", &function, context);
    }
    tidy::tidy(&mut function);
    verify_after("tidy", &function, context);
    for round in 0..ROUNDS {
        if !split::split_locals(&mut function) && round > 0 {
            break;
        }
        verify_after("split", &function, context);
        function = sweep(&function, context, Stage::Simplify, reports);
    }
    function
}

fn sweep(source: &Function, context: Context, stage: Stage, reports: &[bool]) -> Function {
    let mut function = rewrite(source, context, stage);
    verify_after("rewrite", &function, context);
    dead::remove(&mut function, reports);
    verify_after("dead", &function, context);
    tidy::tidy(&mut function);
    verify_after("tidy", &function, context);
    function
}

#[cfg(any(test, feature = "inspect"))]
fn verify_after(pass: &str, function: &Function, Context { kernel, tables, helpers }: Context) {
    let globals = Globals { params: &kernel.params, helpers, tables, sites: None };
    verify::after_pass(pass, globals, function);
}

/// A user's build runs the compiler unoptimised, and does not wait for the verifier.
#[cfg(not(any(test, feature = "inspect")))]
fn verify_after(_: &str, _: &Function, _: Context) {}

fn verify_all_after(pass: &str, Module { kernel, tables, functions, .. }: &Module) {
    for function in functions.iter().chain([&kernel.body]) {
        verify_after(pass, function, Context { kernel, tables, helpers: functions });
    }
}

/// A matrix that is not aligned is no fault to Rust, nor is a reverse kernel that runs out of room.
/// So they must be reported in every build.
fn strip_checks(block: &mut Block, sites: &[Site]) {
    block.retain(|stmt| match stmt {
        Stmt::Check { site, .. } => {
            matches!(sites[site.index()].kind, SiteKind::Alignment | SiteKind::Room)
        }
        _ => true,
    });
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| strip_checks(inner, sites));
}

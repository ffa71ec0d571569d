//! The front end: linked Rust items in, typed IR out.
//!
//! `syntax` reads the items into a small `ast`, `infer` types each instance that the kernel can
//! `reach`, and `lower` writes the IR. The built-ins are Rust too, in `library`. `confirm` says what
//! rustc must find for all this to be right.

mod assumptions;
mod ast;
mod confirm;
mod context;
mod defs;
mod infer;
mod lent_ranges;
mod library;
mod limits;
mod lower;
mod reach;
mod syntax;
mod ty;
mod workgroup;

pub use confirm::review;

use crate::ir;
use crate::program::claims::Claim;
use crate::program::{Program, Request};
use ast::{Def, DefId};
use context::Context;

/// Why a kernel did not compile.
#[derive(Debug)]
pub enum Failure {
    /// Mistakes that only we can see, each on the user's tokens.
    Refused(syn::Error),
    /// A type or name error, which rustc words better when it checks the kept function. It must
    /// still fail the build if rustc finds nothing.
    IllTyped(syn::Error),
    /// Our own fault, unless the program is one that rustc refuses.
    Bug(syn::Error),
}

/// What the front end makes of a kernel.
pub struct Lowered {
    pub module: ir::Module,
    /// Only a kernel with `grad` has one.
    pub differentiable: Option<ir::Differentiable>,
}

/// `check` also sees what can be lowered of a kernel with mistakes, so that one build reports all.
pub fn compile(
    program: &Program,
    request: &Request,
    check: fn(&ir::Module) -> syn::Result<()>,
) -> Result<(Lowered, Vec<Claim>), Failure> {
    let cx = Context::new(program, request, lower::evaluate);
    let lowered = compile_in(&cx, program, request);
    if let Some((Lowered { module, .. }, _)) = &lowered
        && let Err(error) = check(module)
    {
        cx.add_refusal(error);
    }
    match lowered {
        Some((lowered, kernel)) if cx.error_count() == 0 => {
            Ok((lowered, confirm::for_instance(&cx, &kernel)))
        }
        _ => Err(cx.into_failure()),
    }
}

fn compile_in(
    cx: &Context,
    program: &Program,
    request: &Request,
) -> Option<(Lowered, ty::Instance)> {
    let Def::Function(function) = cx.def(DefId::User(request.function)) else { return None };
    if function.own.params.iter().any(|param| param.name.is_empty()) {
        cx.refuse(
            function.span,
            "a kernel cannot take `impl Trait`; name the type parameter and list its `instances`",
        );
        return None;
    }
    let arguments = cx.converter(request.arguments_scope).argument_list(&request.arguments);
    let kernel = infer::instantiate(cx, function, &arguments);
    let typed = infer::check(cx, &kernel, function.span)?;
    let is_sound = reach::check_all(cx, &kernel, function.span).is_some();
    if !is_sound && cx.error_count() == 0 {
        // A mistake that nothing has reported. Lowering would leave out the code that has it.
        return None;
    }
    let params = lower::signature(cx, &typed, request)?;
    let scope = program.items[request.function.0 as usize].scope;
    let workgroup = workgroup::workgroup(cx, &typed, scope, &request.workgroup, &params)?;
    cx.salvaging.set(!is_sound);
    let module = lower::kernel(cx, &typed, params.clone(), workgroup);
    lent_ranges::refuse_seen_jumps(cx);
    let differentiable = (request.stored_passes.is_some() && cx.error_count() == 0)
        .then(|| lower::differentiable(cx, &typed, params, workgroup));
    Some((Lowered { module, differentiable }, kernel))
}

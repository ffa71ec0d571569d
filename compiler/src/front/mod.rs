//! The front end: linked Rust items in, typed IR out.
//!
//! `syntax` reads the items into a small `ast`, `infer` types each instance that the kernel can
//! `reach`, and `lower` writes the IR. The built-ins are Rust too, in `library`.

mod ast;
mod context;
mod defs;
mod infer;
mod library;
mod limits;
mod lower;
mod reach;
mod syntax;
mod ty;
mod workgroup;

use crate::ir;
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
}

/// `check` also sees what can be lowered of a kernel with mistakes, so that one build reports all.
pub fn compile(
    program: &Program,
    request: &Request,
    check: fn(&ir::Module) -> syn::Result<()>,
) -> Result<ir::Module, Failure> {
    let cx = Context::new(program, request, lower::evaluate);
    let module = compile_in(&cx, program, request);
    if let Some(Err(error)) = module.as_ref().map(check) {
        cx.add_refusal(error);
    }
    module.filter(|_| cx.error_count() == 0).ok_or_else(|| cx.into_failure())
}

fn compile_in(cx: &Context, program: &Program, request: &Request) -> Option<ir::Module> {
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
    let params = lower::signature(cx, &typed, &request.roles)?;
    let scope = program.items[request.function.0 as usize].scope;
    let workgroup = workgroup::workgroup(cx, &kernel, scope, &request.workgroup, &params)?;
    cx.salvaging.set(!is_sound);
    Some(lower::kernel(cx, &typed, params, workgroup))
}

//! A loop around the user's own function, for kernels that need nothing from the executor.
//!
//! Such a kernel runs on the CPU exactly as rustc built it, which makes it an oracle for our
//! compiler as well as fast.

use super::{Host, is_collective};
use crate::ir::{self, Access, Expr, Literal, Operand, ParamKind, SiteKind, Stmt, visit};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

/// The alignment of the runtime's host memory.
const MOST_ALIGNMENT: u64 = 16;

/// A constant expression of the runtime's type `Option<Direct>`.
pub fn emit(module: &ir::Module, host: &Host) -> TokenStream {
    let Host { private, binding, function, .. } = host;
    let twin = quote!(#private::twin);
    let Some(wraps) = wraps(module).filter(|wraps| !(*wraps && host.checked)) else {
        return quote!(#twin::None);
    };
    // A struct of slots may have no fields at all.
    if module.kernel.params.len() != host.fields.len() {
        return quote!(#twin::None);
    }
    let name = |name: &str| format_ident!("kernelgraph_{name}", span = Span::mixed_site());
    let (kernel, chunk, thread) = (name("kernel"), name("chunk"), name("thread"));
    let (mut bindings, mut arguments) = (Vec::new(), Vec::new());
    for (index, (param, field)) in module.kernel.params.iter().zip(host.fields).enumerate() {
        let local = name(&index.to_string());
        let slot = quote!(#index, #twin::element_of(&#kernel.#field));
        let (value, argument) = match param.kind {
            ParamKind::Slice(_) => (quote!(#chunk.read(#slot)), quote!(#local)),
            ParamKind::Single(_) => (quote!(&#chunk.read(#slot)[0]), quote!(#local)),
            ParamKind::Each(Access::Read) => {
                (quote!(#chunk.each(#slot)), quote!(#twin::Pass::pass(&#local[#thread])))
            }
            ParamKind::Each(_) => (quote!(#chunk.each_mut(#slot)), quote!(&mut #local[#thread])),
            _ => (quote!(#kernel.#field), quote!(#local)),
        };
        bindings.push(quote!(let #local = #value;));
        arguments.push(argument);
    }
    quote!(#twin::Some(#twin::Direct {
        wraps: #wraps,
        call: |#kernel, #chunk| {
            let #twin::Some(#kernel) = #kernel.downcast_ref::<#binding>() else { return };
            #(#bindings)*
            for #thread in #chunk.threads() {
                #function(#(#arguments),*);
            }
        },
    }))
}

/// Whether integers can overflow in the kernel, or `None` if it needs its twin in any build.
fn wraps(module: &ir::Module) -> Option<bool> {
    let (mut wraps, mut needs_twin) = (false, !module.kernel.params.iter().all(is_plain));
    for function in module.functions.iter().chain([&module.kernel.body]) {
        visit::walk(&function.body, &mut |stmt| match stmt {
            Stmt::Check { holds, .. } if *holds == Operand::Literal(Literal::bool(true)) => {}
            Stmt::Check { site, .. } if module.sites[site.index()].kind == SiteKind::Overflow => {
                wraps = true;
            }
            Stmt::Check { .. } | Stmt::Print { .. } | Stmt::Let(_, Expr::Thread(_)) => {
                needs_twin = true;
            }
            _ => needs_twin |= is_collective(stmt),
        });
    }
    (!needs_twin).then_some(wraps)
}

/// Whether the parameter can be an ordinary value or reference in every thread at once.
fn is_plain(param: &ir::Param) -> bool {
    match param.kind {
        _ if param.source.as_ref().is_some_and(|it| it.has_parts() || !it.members.is_empty()) => {
            false
        }
        ParamKind::Value | ParamKind::Spec => true,
        ParamKind::Slice(Access::Read)
        | ParamKind::Single(Access::Read)
        | ParamKind::Each(Access::Read | Access::Write) => {
            let layout = param.ty.layout();
            layout.size > 0 && layout.align <= MOST_ALIGNMENT
        }
        _ => false,
    }
}

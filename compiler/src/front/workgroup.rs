//! Works out a kernel's workgroup from its attribute: each side is a constant or a `#[spec]` parameter.

use super::context::{Context, Typed};
use super::lower;
use super::syntax::name_of;
use super::ty::Instance;
use crate::ir::{self, Constant, Extent, ParamId, ParamKind, Scalar};
use crate::program::ScopeId;
use std::rc::Rc;
use syn::spanned::Spanned;

/// The most that every device allows, and enough to hide the latency of memory.
const DEFAULT_THREADS: u32 = 256;
/// As many in a square, since texels that are near each other share a cache line.
const DEFAULT_TILE: [u32; 3] = [16, 16, 1];
/// The longest side that naga takes. No device comes near it, and `compile` checks the device's own.
const MOST_THREADS: i128 = 16_384;

pub fn workgroup(
    cx: &Context,
    typed: &Typed,
    scope: ScopeId,
    sides: &[syn::Expr],
    params: &[ir::Param],
) -> Option<[Extent; 3]> {
    let has_texel =
        params.iter().any(|it| matches!(it.kind, ParamKind::Texture(_, it) if it.is_each));
    let default = if has_texel { DEFAULT_TILE } else { [DEFAULT_THREADS, 1, 1] };
    let mut extents = if sides.is_empty() { default } else { [1; 3] }.map(Extent::Fixed);
    let (kernel, mut threads) = (&typed.instance, 1);
    for (extent, side) in extents.iter_mut().zip(sides) {
        let refuse = |why: &str| {
            cx.refuse(Some(side.span()), why);
            None
        };
        if let Some((id, param)) = named_param(side, params) {
            // A view or a texture before it is several of `params`, but one in the signature.
            let field = param.source.as_ref().map_or(0, |source| source.field);
            let shared = params[..id.index()].iter().filter(|it| it.kind == ParamKind::Shared);
            let written = &typed.params[field + shared.count()];
            if param.kind != ParamKind::Spec || !written.as_scalar().is_some_and(Scalar::is_integer)
            {
                return refuse("only an integer `#[spec]` parameter can size the workgroup");
            }
            *extent = Extent::Spec(id);
            continue;
        }
        let function = Rc::new(cx.converter(scope).constant_within(&kernel.function, side));
        let value =
            match lower::evaluate(cx, &Instance { function, ..kernel.clone() }, Some(side.span()))?
            {
                Constant::Scalar(literal) if literal.scalar.is_integer() => literal.to_integer(),
                _ => {
                    return refuse(
                        "a workgroup is `N`, `[X, Y]` or `[X, Y, Z]`, each side an integer",
                    );
                }
            };
        threads *= value;
        if !(1..=MOST_THREADS).contains(&threads) {
            return refuse(&format!(
                "a workgroup cannot have {threads} threads; every device takes 1 to {DEFAULT_THREADS}"
            ));
        }
        *extent = Extent::Fixed(value as u32);
    }
    Some(extents)
}

fn named_param<'p>(side: &syn::Expr, params: &'p [ir::Param]) -> Option<(ParamId, &'p ir::Param)> {
    let syn::Expr::Path(path) = side else { return None };
    let name = name_of(path.path.get_ident()?);
    (0..).map(ParamId).zip(params).find(|(_, param)| *param.name == *name)
}

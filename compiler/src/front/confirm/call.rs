//! Writes a call of a generic function that rustc accepts for one of its instances.

use super::spelling::Speller;
use crate::front::ast::*;
use crate::front::ty::Ty;
use crate::program::claims::ROOT;

/// Its generic arguments and its values. `types` start with those of its parameters.
pub fn spell(
    speller: &Speller,
    function: &Function,
    args: &[Ty],
    types: &[Ty],
) -> Option<(Vec<String>, Vec<String>)> {
    let generics = &function.own.params;
    let has_impl_trait = generics.iter().any(|param| param.name.is_empty());
    let (mut values, mut closures) = (Vec::new(), Vec::new());
    for ((_, written), ty) in function.params.iter().zip(types) {
        let (borrows, referent) = peel(written);
        values.push(match *referent.kind {
            // Only a closure takes its lifetimes from the bound, whatever they are.
            TypeKind::Generic(index) if function.is_closure_parameter(index) => {
                let Ty::Function(parts) = &args[index] else { return None };
                closures.push(index);
                format!("{borrows}|{}| {ROOT}::__private::any()", "_,".repeat(parts.len() - 1))
            }
            // What an `impl Trait` stands for cannot be written, and is inferred from the value.
            _ if has_impl_trait => format!("{ROOT}::__private::any::<{}>()", speller.ty(ty)?),
            _ => format!("{ROOT}::__private::any()"),
        });
    }
    let written = generics.iter().zip(args).take_while(|(param, _)| !param.name.is_empty());
    let arguments = written.enumerate().map(|(index, (param, arg))| {
        if closures.contains(&index) { Some("_".to_owned()) } else { speller.argument(param, arg) }
    });
    Some((arguments.collect::<Option<_>>()?, values))
}

/// The references before a type, as text, and the type.
fn peel(mut ty: &Type) -> (String, &Type) {
    let mut borrows = String::new();
    while let TypeKind::Ref { mutable, to } = &*ty.kind {
        borrows += if *mutable { "&mut " } else { "&" };
        ty = to;
    }
    (borrows, ty)
}

//! Writes an inferred type as Rust that needs no imports, or gives `None` where there is none.
//!
//! A marked type is named by its key. A closure is written as a function pointer, and an iterator
//! that has no exact counterpart in std as a stand-in with the same items.

use crate::front::ast::*;
use crate::front::context::{Context, TWIN_MASKS};
use crate::front::infer;
use crate::front::ty::Ty;
use crate::ir::Scalar;
use crate::program::builtins::Builtin;
use crate::program::claims::{ROOT, TypeText};
use crate::program::{ItemId, Namespace};
use std::cell::Cell;
use std::collections::HashSet;

/// The library's iterators that mirror one of `core::iter`, with how many parameters that has.
pub const ADAPTERS: [(&str, usize); 20] = [
    ("Chain", 2),
    ("Cycle", 1),
    ("Enumerate", 1),
    ("Filter", 2),
    ("FromFn", 1),
    ("Fuse", 1),
    ("Inspect", 2),
    ("Map", 2),
    ("Peekable", 1),
    ("Repeat", 1),
    ("RepeatWith", 1),
    ("Rev", 1),
    ("Scan", 3),
    ("Skip", 1),
    ("SkipWhile", 2),
    ("StepBy", 1),
    ("Successors", 2),
    ("Take", 1),
    ("TakeWhile", 2),
    ("Zip", 2),
];

pub struct Speller<'a> {
    pub cx: &'a Context<'a>,
    /// The types that may be named though they are not `pub`. `None` allows all.
    in_reach: Option<HashSet<ItemId>>,
    /// Some text since it was last cleared names a generic parameter.
    pub has_used_parameters: Cell<bool>,
    /// The same for a type that rustc may know as another.
    pub has_used_stand_ins: Cell<bool>,
    /// Generic parameters can be named.
    pub has_header: bool,
}

impl<'a> Speller<'a> {
    pub fn new(cx: &'a Context<'a>, in_reach: Option<HashSet<ItemId>>) -> Self {
        let (has_used_parameters, has_used_stand_ins) = Default::default();
        Self { cx, in_reach, has_used_parameters, has_used_stand_ins, has_header: true }
    }

    pub fn key(&self, item: ItemId) -> Option<u64> {
        let origin = self.cx.program().origin(item)?;
        origin.is_stamped.then_some(origin.key)
    }

    pub fn ty(&self, ty: &Ty) -> Option<TypeText> {
        Some(match ty {
            Ty::Scalar(Scalar::F16) => format!("{ROOT}::f16"),
            Ty::Scalar(scalar) => format!("::core::primitive::{}", scalar.name()),
            Ty::Text => "::core::primitive::str".into(),
            Ty::Tuple(parts) => tuple(&self.types(parts)?),
            Ty::Array(element, len) => format!("[{}; {}]", self.ty(element)?, self.ty(len)?),
            Ty::Slice(element) => format!("[{}]", self.ty(element)?),
            Ty::Ref(false, to) => format!("&{}", self.ty(to)?),
            Ty::Ref(true, to) => format!("&mut {}", self.ty(to)?),
            Ty::Adt(DefId::User(item), args) => self.marked(*item, args)?,
            Ty::Adt(def, args) => self.builtin(*def, args).or_else(|| self.any_iterator(ty))?,
            Ty::Function(parts) => {
                let (result, params) = parts.split_last()?;
                // Nothing says what the result borrows from, or what a marked type does.
                let hides_lifetime = |ty: &Ty| self.has_hidden_lifetime(ty);
                let result_text = self.ty(result)?;
                if result_text.contains(['&', '\'']) || parts.iter().any(hides_lifetime) {
                    return None;
                }
                format!("fn({}) -> {result_text}", self.types(params)?.join(", "))
            }
            Ty::Const(value) => format!("{{ {value} }}"),
            Ty::Parameter(_) if !self.has_header => return None,
            Ty::Parameter(index) => {
                self.has_used_parameters.set(true);
                self.cx.assumptions.borrow().text_of(*index)?
            }
            Ty::Never | Ty::Var(_) | Ty::Generic(_) | Ty::Error => return None,
        })
    }

    fn has_hidden_lifetime(&self, ty: &Ty) -> bool {
        if let Ty::Adt(DefId::User(item), _) = ty
            && let syn::Item::Struct(syn::ItemStruct { generics, .. })
            | syn::Item::Enum(syn::ItemEnum { generics, .. }) =
                &self.cx.program().items[item.0 as usize].syntax
            && generics.lifetimes().next().is_some()
        {
            return true;
        }
        ty.parts().any(|part| self.has_hidden_lifetime(part))
    }

    pub fn types(&self, types: &[Ty]) -> Option<Vec<TypeText>> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    /// What stands between the angle brackets, for these parameters.
    pub fn arguments(&self, params: &[GenericParam], args: &[Ty]) -> Option<Vec<TypeText>> {
        params.iter().zip(args).map(|(param, arg)| self.argument(param, arg)).collect()
    }

    pub fn argument(&self, param: &GenericParam, arg: &Ty) -> Option<TypeText> {
        match (&param.const_type, arg) {
            (Some(_), Ty::Const(value)) if const_scalar(param)? == Scalar::Bool => {
                Some((*value != 0).to_string())
            }
            _ => self.ty(arg),
        }
    }

    /// The arguments as one type, which is how stamps take them.
    pub fn packed(&self, params: &[GenericParam], args: &[Ty]) -> Option<TypeText> {
        let pack = |(param, arg): (&GenericParam, &Ty)| {
            let text = self.argument(param, arg)?;
            let wrapper = match param.const_type {
                Some(_) => format!("constant::{}", const_scalar(param)?.name()),
                None => "Is".into(),
            };
            Some(format!("{ROOT}::__private::{wrapper}<{text}>"))
        };
        Some(tuple(&params.iter().zip(args).map(pack).collect::<Option<Vec<_>>>()?))
    }

    fn marked(&self, item: ItemId, args: &[Ty]) -> Option<TypeText> {
        let is_out_of_reach = self.cx.revealed.borrow().contains(&item)
            || self.in_reach.as_ref().is_some_and(|reach| !reach.contains(&item));
        if is_out_of_reach && !self.cx.is_public(item) {
            return None;
        }
        let packed = self.packed(&self.cx.adt(DefId::User(item)).generics.params, args)?;
        Some(format!("{ROOT}::__private::Marked<_, {}, {packed}>", self.key(item)?))
    }

    fn builtin(&self, def: DefId, args: &[Ty]) -> Option<TypeText> {
        let name = &*self.cx.adt(def).name;
        let (path, args) = match (name, args) {
            ("Iter", [Ty::Ref(mutable, slice)]) if let Ty::Slice(element) = &**slice => {
                let name = if *mutable { "IterMut" } else { "Iter" };
                return Some(format!("::core::slice::{name}<'_, {}>", self.ty(element)?));
            }
            ("Iter", [Ty::Array(element, len)]) => {
                let (element, len) = (self.ty(element)?, self.ty(len)?);
                return Some(format!("::core::array::IntoIter<{element}, {len}>"));
            }
            _ if TWIN_MASKS.contains(&name) => {
                self.has_used_stand_ins.set(true);
                (builtin_path(name)?, args)
            }
            _ if let Some((_, count)) = ADAPTERS.iter().find(|it| it.0 == name) => {
                (format!("::core::iter::{name}"), args.get(..*count)?)
            }
            _ => (builtin_path(name)?, args),
        };
        Some(path + &generic_list(&self.types(args)?))
    }

    fn any_iterator(&self, ty: &Ty) -> Option<TypeText> {
        let item = infer::iterator_item(self.cx, ty)?;
        self.has_used_stand_ins.set(true);
        Some(format!("{ROOT}::__private::AnyIterator<{}>", self.ty(&item)?))
    }

    /// The type with a number for each generic parameter in it, if nothing could object to that.
    pub fn with_stand_ins(&self, ty: &Ty) -> Option<Ty> {
        if !ty.has_parameter() {
            return Some(ty.clone());
        }
        let Ty::Adt(def @ DefId::User(_), args) = ty else { return None };
        let generics = &self.cx.adt(*def).generics;
        let stand_in = |(param, arg): (&GenericParam, &Ty)| match param.const_type {
            _ if !arg.has_parameter() => arg.clone(),
            Some(_) => Ty::Const(1),
            None => Ty::Scalar(Scalar::U32),
        };
        let args = generics.params.iter().zip(&**args).map(stand_in).collect();
        generics.bounds.is_empty().then_some(Ty::Adt(*def, args))
    }

    pub fn may_be_unsized(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Parameter(index) => self.cx.assumptions.borrow().parameter(*index).may_be_unsized,
            _ => matches!(ty, Ty::Slice(_) | Ty::Text),
        }
    }

    /// It is a generic parameter with an unmarked bound, so we could only guess at its traits.
    pub fn is_guessed(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Parameter(index) if self.cx.assumptions.borrow().parameter(*index).is_guessed)
    }
}

/// The type of a const parameter, where it is written as a primitive.
fn const_scalar(param: &GenericParam) -> Option<Scalar> {
    match *param.const_type.as_ref()?.kind {
        TypeKind::Scalar(scalar) => Some(scalar),
        _ => None,
    }
}

/// Of the real type or trait that a name of the library stands for.
pub fn builtin_path(name: &str) -> Option<String> {
    let builtin = Builtin::named(name, Namespace::Type)?;
    let root = quote::format_ident!("{ROOT}");
    Some(builtin.path(&quote::quote!(#root)).to_string())
}

pub fn generic_list(arguments: &[TypeText]) -> String {
    if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) }
}

pub fn tuple(parts: &[TypeText]) -> TypeText {
    format!("({})", parts.iter().map(|part| format!("{part},")).collect::<String>())
}

//! Parameters that stand for several of the IR's: views, optional buffers and structs of slots.
//!
//! Their parts come in the order in which the runtime's `Buffers` hands them over.

use super::Lowerer;
use super::builder::index;
use super::kernel::Declared;
use super::value::Value;
use crate::front::ast::DefId;
use crate::front::ty::Ty;
use crate::ir::{self, Expr, ParamKind, Scalar, Type};
use crate::program::Role;
use std::ops::RangeFrom;

const MOST_AXES: i128 = 4;

pub enum Compound {
    View {
        slice: Ty,
        axes: i128,
    },
    /// An `Option` of this reference.
    Optional(Ty),
    Slots {
        ty: Ty,
        is_borrowed: bool,
    },
}

impl Lowerer<'_> {
    pub(super) fn compound(&mut self, ty: &Ty) -> Option<Compound> {
        let (borrow, named) = match ty {
            Ty::Ref(mutable, to) => (Some(*mutable), &**to),
            _ => (None, ty),
        };
        let Ty::Adt(def, args) = named else { return None };
        match (borrow, self.cx.builtin_name(named), &**args) {
            (Some(mutable), Some("View"), [element, axes]) => {
                let slice = Ty::reference(mutable, Ty::Slice(element.clone().into()));
                Some(Compound::View { slice, axes: axes.as_const()? })
            }
            (None, Some("Option"), [inner @ Ty::Ref(..)]) => {
                Some(Compound::Optional(inner.clone()))
            }
            (None | Some(false), ..) if self.is_struct_with_lifetime(*def) => {
                Some(Compound::Slots { ty: named.clone(), is_borrowed: borrow.is_some() })
            }
            _ => None,
        }
    }

    /// rustc has the last word on whether it was given `slots`.
    fn is_struct_with_lifetime(&self, def: DefId) -> bool {
        let DefId::User(item) = def else { return false };
        let syntax = &self.cx.program().items[item.0 as usize].syntax;
        matches!(syntax, syn::Item::Struct(it) if it.generics.lifetimes().next().is_some())
    }

    /// An optional buffer of one element is bound as a slice, since that can be empty.
    fn slice_of_one(&mut self, buffer: &Ty) -> Option<Ty> {
        let Ty::Ref(mutable, element) = buffer else { return None };
        let is_one = !matches!(**element, Ty::Slice(_))
            && self.compound(buffer).is_none()
            && !self.is_texture(buffer);
        is_one.then(|| Ty::reference(*mutable, Ty::Slice(element.clone())))
    }

    /// The kernel's struct is written from the signature alone, where only a lifetime shows that a
    /// parameter is a struct of slots.
    pub(super) fn require_lifetime(&mut self, ty: &Ty, written: &syn::Type) -> Option<()> {
        match written {
            syn::Type::Group(syn::TypeGroup { elem, .. })
            | syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Reference(syn::TypeReference { elem, .. }) => {
                self.require_lifetime(ty, elem)
            }
            syn::Type::Path(syn::TypePath { path, .. })
                if let Some(Compound::Slots { .. }) = self.compound(ty)
                    && let Some(syn::PathSegment { ident, arguments }) = path.segments.last()
                    && !matches!(arguments, syn::PathArguments::AngleBracketed(list)
                        if matches!(list.args.first(), Some(syn::GenericArgument::Lifetime(_)))) =>
            {
                let why = format!(
                    "in a kernel's signature, a struct of slots needs its lifetime; write `{ident}<'_{}>`",
                    if arguments.is_none() { "" } else { ", .." }
                );
                self.refuse(Some(ident.span()), why)
            }
            _ => Some(()),
        }
    }

    pub(super) fn add_compound(&mut self, mut whole: Declared, compound: Compound) -> Option<()> {
        let (name, span) = (whole.name.clone(), whole.span);
        let part = |suffix: &str, kind, scalar| {
            ir::Param::new(format!("{name}.{suffix}"), kind, Type::Scalar(scalar), span)
        };
        match compound {
            Compound::View { slice, axes: axes @ 1..=MOST_AXES } => {
                whole.source.axes = axes as usize;
                self.add_parameter(whole, Role::Plain, &slice)?;
                let side =
                    |axis| part(&format!("shape()[{axis}]"), ParamKind::Value, Scalar::Usize);
                self.params.extend((0..axes).map(side));
            }
            Compound::View { .. } => {
                return self.refuse(whole.written, format!("a view has 1 to {MOST_AXES} axes"));
            }
            Compound::Optional(buffer) => {
                if let Some(Compound::Slots { .. }) = self.compound(&buffer) {
                    let why = "a struct of slots cannot be optional; make its fields so";
                    return self.refuse(whole.written, why);
                }
                let slice = self.slice_of_one(&buffer);
                (whole.source.is_optional, whole.source.is_one) = (true, slice.is_some());
                self.add_parameter(whole, Role::Plain, &slice.unwrap_or(buffer))?;
                self.params.push(part("is_some()", ParamKind::Spec, Scalar::Bool));
            }
            Compound::Slots { ty, .. } => {
                let fields = &self.adt_of(&ty)?.variants.first()?.fields;
                for ((member, written), ty) in fields.iter().zip(self.fields(&ty).iter()) {
                    let (name, mut source) = (format!("{name}.{member}"), whole.source.clone());
                    source.members.push(member.to_string());
                    let field = Declared { name, source, span, written: written.span };
                    self.deeper(written.span, |this| this.add_parameter(field, Role::Plain, ty))?;
                }
            }
        }
        Some(())
    }

    pub(super) fn compound_argument(
        &mut self,
        ids: &mut RangeFrom<u32>,
        compound: Compound,
    ) -> Value {
        match compound {
            Compound::View { slice, axes } => {
                let elements = self.argument(ids, &slice);
                let sides = (0..axes).map(|_| {
                    let side = self.argument(ids, &Ty::USIZE);
                    self.scalar(&side, Scalar::Usize)
                });
                let sides = Expr::Construct(sides.collect());
                let ty = Type::Array(Type::Scalar(Scalar::Usize).into(), axes as u32);
                let shape = Value::Data(self.builder.define(ty, sides));
                Value::reference(self.settle(None, Value::Fields([elements, shape].into())))
            }
            Compound::Optional(buffer) => {
                let buffer = match self.slice_of_one(&buffer) {
                    Some(slice) => {
                        let slice = self.argument(ids, &slice).pointee();
                        Value::reference(self.element(&slice, index(0)))
                    }
                    None => self.argument(ids, &buffer),
                };
                let is_some = self.argument(ids, &Ty::BOOL);
                let variant = self.builder.cast(self.scalar(&is_some, Scalar::Bool), Scalar::U32);
                Value::Fields([Value::Data(variant), buffer].into())
            }
            Compound::Slots { ty, is_borrowed } => {
                let fields = self.fields(&ty);
                let value = Value::Fields(fields.iter().map(|ty| self.argument(ids, ty)).collect());
                if is_borrowed { Value::reference(self.settle(None, value)) } else { value }
            }
        }
    }
}

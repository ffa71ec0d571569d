//! Parameters that stand for several of the IR's: views, optional buffers and structs of slots.
//!
//! Their parts come in the order in which the runtime's `Buffers` hands them over.

use super::Lowerer;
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
                let is_view = matches!(self.compound(&buffer), Some(Compound::View { .. }));
                if !is_view && !matches!(buffer.inner(), Ty::Slice(_)) {
                    let why = "only a slice or a view can be optional; write `Option<&[T]>`";
                    return self.refuse(whole.written, why);
                }
                whole.source.is_optional = true;
                self.add_parameter(whole, Role::Plain, &buffer)?;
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
                let (buffer, is_some) =
                    (self.argument(ids, &buffer), self.argument(ids, &Ty::BOOL));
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

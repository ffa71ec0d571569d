//! Stops the mistakes that inference lets pass, just before they would become malformed IR.
//!
//! rustc refuses all of them, and words them better, so each is reported as ill-typed. They are
//! looked for here since every type is known by now, in the library's instances too.

use super::Lowerer;
use super::shapes::has_atomic;
use super::value::Address;
use crate::front::ast::Span;
use crate::front::ty::Ty;
use crate::ir::Scalar::{Bool, F16, F32, I32, U32};
use crate::ir::{
    Access, AtomicOp, AtomicUpdate, BinaryOp, ParamKind, Root, Scalar, SubgroupOp, Type, UnaryOp,
};

impl Lowerer<'_> {
    fn require(&self, holds: bool, span: Span, mistake: impl FnOnce() -> String) -> Option<()> {
        if holds { Some(()) } else { self.ill_typed(span, &mistake()) }
    }

    pub(super) fn require_unary(&self, op: UnaryOp, of: Scalar, span: Span) -> Option<()> {
        let exists = match op {
            UnaryOp::Neg => of != Bool,
            UnaryOp::Not => !of.is_float(),
        };
        self.require(exists, span, || format!("`{}` does not have this operator", of.name()))
    }

    pub(super) fn require_binary(&self, op: BinaryOp, of: [Scalar; 2], span: Span) -> Option<()> {
        use BinaryOp::*;
        let [left, right] = of;
        let exists = match op {
            Add | Sub | Mul | Div | Rem => left == right && left != Bool,
            And | Or | Xor => left == right && !left.is_float(),
            Shl | Shr => left.is_integer() && right.is_integer(),
            Eq | Ne | Lt | Le | Gt | Ge => left == right,
        };
        self.require(exists, span, || {
            format!("there is no `{} {} {}`", left.name(), op.symbol(), right.name())
        })
    }

    pub(super) fn require_cast(&self, from: &Ty, to: &Ty, span: Span) -> Option<()> {
        let exists = match (from, to) {
            _ if from == to || from.has_error() || to.has_error() => true,
            // These are coercions, which inference has checked.
            (Ty::Never, _) | (_, Ty::Ref(..) | Ty::Function(_)) => true,
            (Ty::Scalar(F16), _) | (_, Ty::Scalar(F16 | Bool)) => false,
            (Ty::Scalar(_) | Ty::Ref(..) | Ty::Function(_), Ty::Scalar(_)) => true,
            (Ty::Adt(..), Ty::Scalar(to)) => {
                to.is_integer() && self.adt_of(from).is_some_and(|adt| adt.is_enum)
            }
            _ => false,
        };
        self.require(exists, span, || {
            format!("`{}` cannot be cast to `{}`", self.cx.describe(from), self.cx.describe(to))
        })
    }

    pub(super) fn require_writable(&self, address: &Address, span: Span) -> Option<()> {
        let is_writable = match address.root {
            Root::Local(_) => true,
            Root::Table(_) => false,
            Root::Param(param) => match self.params[param.index()].kind {
                ParamKind::Slice(access) | ParamKind::Single(access) | ParamKind::Each(access) => {
                    access == Access::Write
                }
                ParamKind::Shared => true,
                ParamKind::Value | ParamKind::Spec | ParamKind::Texture(..) => false,
            },
        };
        self.require(is_writable, span, || "this is written through a `&`".into())
    }

    pub(super) fn require_movable(&self, address: &Address, ty: &Ty, span: Span) -> Option<()> {
        let stays = matches!(ty, Ty::Slice(_))
            || matches!(address.root, Root::Param(_)) && has_atomic(&address.ty);
        self.require(!stays, span, || format!("`{}` cannot be moved", self.cx.describe(ty)))
    }

    pub(super) fn require_matrix_source(&self, element: &Type, span: Span) -> Option<()> {
        let exists = matches!(element, Type::Scalar(_) | Type::Array(_, 2 | 4 | 8));
        self.require(exists, span, || "a matrix cannot lie in such elements".into())
    }

    pub(super) fn require_atomic(&self, op: AtomicOp, of: Scalar, span: Span) -> Option<()> {
        use AtomicUpdate::{Add, Max, Min, Sub, Swap};
        let takes_floats =
            matches!(op, AtomicOp::Load | AtomicOp::Update(Swap | Add | Sub | Min | Max, _));
        self.require(of.is_integer() || takes_floats, span, || {
            format!("`Atomic<{}>` does not have this operation", of.name())
        })
    }

    /// Of those that combine the lanes' values. The others move a value of any type.
    pub(super) fn require_subgroup(&self, op: SubgroupOp, of: &Ty, span: Span) -> Option<()> {
        let takes: &[_] = match op {
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::Ballot => &[Bool],
            SubgroupOp::And | SubgroupOp::Or | SubgroupOp::Xor => &[U32, I32],
            _ => &[U32, I32, F32],
        };
        self.require(of.as_scalar().is_some_and(|of| takes.contains(&of)), span, || {
            format!("this subgroup operation does not take `{}`", self.cx.describe(of))
        })
    }
}

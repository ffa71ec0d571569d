//! Shared memory whose length the pipeline decides, and that which workgroup operations bring.
//!
//! The IR's type for it is an array that is longer than any device has room for. The kernel sees
//! only a window of the real length.

use super::Lowerer;
use super::builder::index;
use super::kernel::Declared;
use super::value::{Address, Place, Value};
use crate::front::ast::Span;
use crate::front::syntax::name_of;
use crate::front::ty::Ty;
use crate::ir::{self, BinaryOp, Extent, MathFn, ParamId, ParamKind, Root, Scalar, Type};
use crate::program::Role;
use proc_macro2::Ident;

const MOST_BYTES: u64 = 1 << 20;

fn longest_array(element: Type) -> Type {
    let len = (MOST_BYTES / element.layout().size.max(1)).max(1);
    Type::Array(element.into(), len as u32)
}

impl Lowerer<'_> {
    /// A parameter with `#[shared(len = ..)]`. [`Self::size_shared`] follows, once all are known.
    pub(super) fn add_sized_shared(
        &mut self,
        declared: Declared,
        role: Role,
        ty: &Ty,
    ) -> Option<()> {
        let (Ty::Ref(mutable, _), Ty::Slice(element)) = (ty, ty.inner()) else {
            let why = "`#[shared(len = ..)]` gives the length of a slice, such as `&mut [f32]`";
            return self.refuse(declared.written, why);
        };
        let one = Ty::reference(*mutable, (**element).clone());
        let (kind, element) = self.shared_parameter(&one, declared.written)?;
        let plain = ir::Param::new(declared.name, kind, longest_array(element), declared.span);
        self.params.push(ir::Param { is_scratch: role == Role::Scratch, ..plain });
        Some(())
    }

    pub(super) fn size_shared(&mut self, param: usize, len: &Ident) -> Option<()> {
        let name = name_of(len);
        let is_it = |it: &ir::Param| {
            let is_unsigned = it.ty.as_scalar().is_some_and(Scalar::is_unsigned);
            *it.name == *name && it.kind == ParamKind::Spec && is_unsigned
        };
        let Some(spec) = self.params.iter().position(is_it) else {
            let why = "only a `#[spec]` parameter of `u32` or `usize` can size shared memory";
            return self.refuse(Some(len.span()), why);
        };
        self.params[param].len = vec![Extent::Spec(ParamId(spec as u32))];
        Some(())
    }

    /// A reference to all of it.
    pub(super) fn shared_memory(&mut self, id: ParamId) -> Value {
        let ir::Param { ty, len: factors, .. } = self.params[id.index()].clone();
        let most = index(ty.part_count().unwrap_or(0) as usize);
        let whole = Place::at(Address::new(Root::Param(id), ty));
        if factors.is_empty() {
            return Value::reference(whole);
        }
        let len = factors.into_iter().fold(index(1), |len, factor| {
            let factor = self.extent(factor);
            let product = self.builder.binary(BinaryOp::Mul, len, factor);
            self.builder.math(MathFn::Min, vec![product, most], Scalar::Usize)
        });
        Value::reference(self.sub_slice(&whole, index(0), len))
    }

    /// An element for each thread. All workgroup operations on one type take turns with them.
    pub(super) fn group_cells(&mut self, element: &Ty, span: Span) -> Option<Value> {
        let element = self.stored(element, span)?;
        if element.leaf_count() == 0 || super::shapes::has_matrix(&element) {
            return self.refuse(span, "a workgroup combines numbers, and at least one");
        }
        let threads = self.workgroup.iter().try_fold(1, |threads, side| match side {
            Extent::Fixed(side) => Some(threads * side),
            Extent::Spec(_) => None,
        });
        let (ty, len) = match threads {
            Some(threads) => (Type::Array(element.into(), threads), Vec::new()),
            None => (longest_array(element), self.workgroup.into()),
        };
        let known = self.params.iter().position(|param| param.is_workspace && param.ty == ty);
        let id = known.unwrap_or_else(|| {
            let cells =
                ir::Param::new("group_cells".into(), ParamKind::Shared, ty, self.locate(span));
            self.params.push(ir::Param { len, is_workspace: true, is_scratch: true, ..cells });
            self.params.len() - 1
        });
        Some(self.shared_memory(ParamId(id as u32)))
    }
}

//! Reads a kernel's signature, and lowers its body with each parameter bound to what it stands for.

use super::Lowerer;
use super::shapes::{has_atomic, has_leaf, has_matrix};
use super::value::{Address, Place, Value};
use crate::front::ast::{Adt, DefId, PatKind, Span};
use crate::front::context::{Context, Typed};
use crate::front::ty::Ty;
use crate::ir::{self, Access, Expr, Extent, ParamId, ParamKind, Root, Scalar, Source, Type};
use crate::program::{Request, Role};
use std::ops::RangeFrom;
use std::rc::Rc;

/// Reports what is wrong with the signature, even if the body has mistakes too.
pub fn signature(cx: &Context, typed: &Rc<Typed>, request: &Request) -> Option<Vec<ir::Param>> {
    let function = &typed.instance.function;
    if typed.result != Ty::unit() && !typed.result.has_error() {
        cx.refuse(
            function.result.span,
            "a kernel returns nothing; write its result to a `&mut` parameter",
        );
    }
    let mut lowerer = Lowerer::new(cx, typed.clone(), cx.locate(function.span));
    let (mut is_sound, mut field, mut sized) = (true, 0, Vec::new());
    if let syn::Item::Fn(syntax) = &cx.program().items[request.function.0 as usize].syntax {
        for (input, ty) in syntax.sig.inputs.iter().zip(&typed.params) {
            if let syn::FnArg::Typed(input) = input {
                is_sound &= lowerer.require_lifetime(ty, &input.ty).is_some();
                is_sound &= lowerer.require_texture_name(ty, &input.ty).is_some();
            }
        }
    }
    let declared = request.roles.iter().zip(&request.shared_lens);
    for (((pattern, written), ty), (&role, len)) in
        function.params.iter().zip(&typed.params).zip(declared)
    {
        let name = match pattern.kind {
            PatKind::Bind { variable, .. } => function.variables[variable].name.to_string(),
            _ => "_".into(),
        };
        let declared = Declared {
            name,
            source: Source { field, ..Source::default() },
            span: cx.locate(pattern.span),
            written: written.span,
        };
        sized.extend(len.iter().map(|len| (lowerer.params.len(), len)));
        let added = match len {
            _ if ty.has_error() => None,
            Some(_) => lowerer.add_sized_shared(declared, role, ty),
            None => lowerer.add_parameter(declared, role, ty),
        };
        is_sound &= added.is_some();
        field += usize::from(!role.is_shared());
    }
    if !is_sound {
        return None;
    }
    sized.into_iter().try_for_each(|(param, len)| lowerer.size_shared(param, len))?;
    Some(lowerer.params)
}

/// A parameter as the user wrote it, or a field of one that is a struct of slots.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    pub source: Source,
    pub span: proc_macro2::Span,
    /// Its type.
    pub written: Span,
}

pub fn kernel(
    cx: &Context,
    typed: &Rc<Typed>,
    params: Vec<ir::Param>,
    workgroup: [Extent; 3],
) -> ir::Module {
    lower_kernel(cx, typed, (params, workgroup), false).module
}

/// The same kernel once more, in the form from which its reverse kernel is made.
pub fn differentiable(
    cx: &Context,
    typed: &Rc<Typed>,
    params: Vec<ir::Param>,
    workgroup: [Extent; 3],
) -> ir::Differentiable {
    lower_kernel(cx, typed, (params, workgroup), true)
}

fn lower_kernel(
    cx: &Context,
    typed: &Rc<Typed>,
    (params, workgroup): (Vec<ir::Param>, [Extent; 3]),
    is_differentiating: bool,
) -> ir::Differentiable {
    let span = cx.locate(typed.instance.function.span);
    let mut lowerer = Lowerer::new(cx, typed.clone(), span);
    (lowerer.params, lowerer.workgroup) = (params, workgroup);
    lowerer.derivatives = is_differentiating.then(Default::default);
    let ids = &mut (0..);
    let args = typed.params.iter().map(|ty| lowerer.argument(ids, ty)).collect();
    let body = lowerer.finish_function(args);
    let super::Output { functions, tables, sites } = lowerer.output;
    let params = lowerer.params;
    let subgroups_are_optional =
        !lowerer.needs_subgroups && params.iter().any(|param| param.is_workspace);
    let kernel = ir::Kernel { params, workgroup, body, spill: None, subgroups_are_optional, span };
    ir::Differentiable {
        module: ir::Module { kernel, functions, tables, sites },
        derivatives: lowerer.derivatives.unwrap_or_default(),
        spans: lowerer.builder.spans,
    }
}

impl Lowerer<'_> {
    /// Adds the one or more parameters of the IR that it stands for.
    pub(super) fn add_parameter(&mut self, declared: Declared, role: Role, ty: &Ty) -> Option<()> {
        if self.is_texture(ty) {
            return self.add_texture(declared, role, ty);
        }
        if let Some(compound) = self.compound(ty) {
            if role != Role::Plain {
                let why = "a view, an optional buffer or a struct of slots takes no `#[each]`, \
                           `#[shared]` or `#[spec]`";
                return self.refuse(declared.written, why);
            }
            return self.add_compound(declared, compound);
        }
        let (kind, ty) = self.classify(role, ty, declared.written)?;
        let source = (!role.is_shared()).then_some(declared.source);
        let plain = ir::Param::new(declared.name, kind, ty, declared.span);
        let (wants_hook, is_unordered) = (role == Role::Hook, role == Role::Unordered);
        let is_scratch = role == Role::Scratch;
        self.params.push(ir::Param { source, is_scratch, wants_hook, is_unordered, ..plain });
        Some(())
    }

    fn classify(&mut self, role: Role, ty: &Ty, span: Span) -> Option<(ParamKind, Type)> {
        match (role, ty) {
            (Role::Spec, _) => self.spec_parameter(ty, span),
            (Role::Shared | Role::Scratch, _) => self.shared_parameter(ty, span),
            (Role::Each, _) => self.each_parameter(ty, span),
            (Role::Plain | Role::Hook | Role::Unordered, Ty::Ref(mutable, to)) => {
                self.buffer_parameter(*mutable, to, span)
            }
            (Role::Plain | Role::Hook | Role::Unordered, _) => self.value_parameter(ty, span),
        }
    }

    fn spec_parameter(&mut self, ty: &Ty, span: Span) -> Option<(ParamKind, Type)> {
        use Scalar::{Bool, F32, I32, U32, Usize};
        match ty.as_scalar() {
            Some(scalar @ (U32 | I32 | F32 | Bool | Usize)) => {
                Some((ParamKind::Spec, Type::Scalar(scalar)))
            }
            // It travels as the number of its variant.
            None if self.is_fieldless_enum(ty) || self.cx.builtin_name(ty) == Some("Sampler") => {
                Some((ParamKind::Spec, Type::Scalar(U32)))
            }
            _ => {
                let why = "a `#[spec]` parameter is a `u32`, `i32`, `f32`, `usize` or `bool`, or \
                           a marked enum without fields";
                self.refuse(span, why)
            }
        }
    }

    fn is_fieldless_enum(&self, ty: &Ty) -> bool {
        let has_no_fields = |adt: &Adt| adt.variants.iter().all(|it| it.fields.is_empty());
        matches!(ty, Ty::Adt(DefId::User(_), _))
            && self.adt_of(ty).is_some_and(|adt| adt.is_enum && has_no_fields(adt))
    }

    pub(super) fn shared_parameter(&mut self, ty: &Ty, span: Span) -> Option<(ParamKind, Type)> {
        let (mutable, to) = match ty {
            Ty::Ref(mutable, to) if !matches!(**to, Ty::Slice(_)) => (*mutable, to),
            _ => {
                let why = "a `#[shared]` parameter refers to memory of a fixed size, such as \
                           `&mut [f32; 256]`; a slice needs `#[shared(len = n)]`, where `n` is a \
                           `#[spec]` parameter";
                return self.refuse(span, why);
            }
        };
        let plain = self.stored(to, span)?;
        if has_matrix(&plain) || plain.leaf_count() == 0 {
            return self.refuse(span, "`#[shared]` memory holds numbers, and at least one");
        }
        if self.access(mutable, &plain, span)? == Access::Read {
            let why = "`#[shared]` memory starts as zeros, so it must be `&mut`, or hold atomics";
            return self.refuse(span, why);
        }
        Some((ParamKind::Shared, plain))
    }

    fn each_parameter(&mut self, ty: &Ty, span: Span) -> Option<(ParamKind, Type)> {
        let (mutable, element) = match ty {
            Ty::Ref(mutable, to) => (*mutable, &**to),
            by_value => (false, by_value),
        };
        if let Ty::Slice(_) = element {
            let why = "`#[each]` gives a thread its own element; write `x: T` or `x: &mut T`, or \
                       remove `#[each]`";
            return self.refuse(span, why);
        }
        let (access, plain) = self.buffer(mutable, element, span)?;
        if access == Access::Atomic {
            let why =
                "no other thread sees an `#[each]` element, so it needs no `Atomic`; use `&mut`";
            return self.refuse(span, why);
        }
        Some((ParamKind::Each(access), plain))
    }

    fn buffer_parameter(
        &mut self,
        mutable: bool,
        to: &Ty,
        span: Span,
    ) -> Option<(ParamKind, Type)> {
        if let Ty::Slice(element) = to {
            let (access, plain) = self.buffer(mutable, element, span)?;
            return Some((ParamKind::Slice(access), plain));
        }
        let (access, plain) = self.buffer(mutable, to, span)?;
        Some((ParamKind::Single(access), plain))
    }

    fn value_parameter(&mut self, ty: &Ty, span: Span) -> Option<(ParamKind, Type)> {
        let why = match self.plain(ty) {
            _ if self.cx.builtin_name(ty) == Some("View") => {
                "a view is a buffer, so take it by reference: `&View<f32, 2>`"
            }
            Some(plain) if has_atomic(&plain) => {
                "threads share an atomic, so take it by reference: `&Atomic<u32>`"
            }
            Some(plain) if !has_matrix(&plain) => {
                return Some((ParamKind::Value, self.stored(ty, span)?));
            }
            _ => {
                "the host can pass only plain data by value; make each buffer a parameter of its own, or a field of a `#[gpu(slots = ..)]` struct"
            }
        };
        self.refuse(span, why)
    }

    fn access(&mut self, mutable: bool, plain: &Type, span: Span) -> Option<Access> {
        let mut innermost = plain;
        while let Type::Array(element, _) = innermost {
            innermost = element;
        }
        match (innermost, mutable) {
            (Type::Atomic(_), true) => {
                self.refuse(span, "threads share an atomic, so take it by `&` and not by `&mut`")
            }
            (Type::Atomic(_), false) => Some(Access::Atomic),
            _ if has_atomic(plain) => self.refuse(
                span,
                "atomics cannot stand in a struct; give them a parameter of their own",
            ),
            (_, true) => Some(Access::Write),
            (_, false) => Some(Access::Read),
        }
    }

    fn buffer(&mut self, mutable: bool, element: &Ty, span: Span) -> Option<(Access, Type)> {
        if let Some(why) = self.unknown_layout(element) {
            return self.refuse(span, format!("a buffer cannot hold this: {why}"));
        }
        let Some(plain) = self
            .plain(element)
            .filter(|plain| (1..=u32::MAX.into()).contains(&plain.layout().size))
        else {
            return self
                .refuse(span, "a buffer's element takes at least one byte, and less than 4 GiB");
        };
        if has_leaf(&plain, &|leaf| leaf.as_scalar().is_some_and(Scalar::is_pointer_sized)) {
            return self.refuse(span, "a buffer cannot hold `usize` or `isize`, whose width differs on a GPU; use `u32` or `i32`");
        }
        if has_leaf(&plain, &|leaf| *leaf == Type::Scalar(Scalar::Bool)) {
            return self.refuse(
                span,
                "a buffer cannot hold `bool`, as not every byte is one; use `u8` or `u32`",
            );
        }
        Some((self.access(mutable, &plain, span)?, plain))
    }

    /// Takes from `ids` as many as [`Self::add_parameter`] added.
    pub(super) fn argument(&mut self, ids: &mut RangeFrom<u32>, ty: &Ty) -> Value {
        if let Some(texture) = self.texture_type(ty) {
            return self.texture_argument(ids, ty, texture).unwrap_or(Value::Absent);
        }
        if let Some(compound) = self.compound(ty) {
            return self.compound_argument(ids, compound);
        }
        let id = ParamId(ids.start);
        ids.start += 1;
        let ir::Param { kind, ty: plain, span, .. } = self.params[id.index()].clone();
        let operand = match (kind, ty) {
            (ParamKind::Spec, Ty::Adt(..)) => {
                let variant = self.builder.define(plain, Expr::Param(id));
                return Value::Fields([Value::Data(variant)].into());
            }
            (ParamKind::Value | ParamKind::Spec, _) => self.builder.define(plain, Expr::Param(id)),
            (ParamKind::Slice(_), _) => {
                return Value::reference(Place::at(Address::new(
                    Root::Param(id),
                    Type::Array(plain.into(), 0),
                )));
            }
            (ParamKind::Shared, _) => return self.shared_memory(id),
            (_, Ty::Ref(..)) => {
                return Value::reference(Place::at(Address::new(Root::Param(id), plain)));
            }
            _ => self.read(&Address::new(Root::Param(id), plain), Some(span)),
        };
        self.unpack(operand)
    }
}

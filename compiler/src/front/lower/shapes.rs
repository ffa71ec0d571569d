//! What a type is made of, and its form in the IR and in memory.

use super::Lowerer;
use crate::front::ast::{Adt, DefId, Span};
use crate::front::ty::Ty;
use crate::front::{infer, limits};
use crate::ir::{self, MatrixRole, Scalar, Type};
use crate::program::claims::is_mirror;
use std::rc::Rc;

impl<'a> Lowerer<'a> {
    /// The types of the parts of a [`Value::Fields`](super::value::Value::Fields).
    pub(super) fn fields(&mut self, ty: &Ty) -> Rc<[Ty]> {
        let (def, args) = match ty {
            Ty::Tuple(parts) => return parts.clone(),
            Ty::Adt(def, args) => (def, args),
            _ => return Rc::new([]),
        };
        if self.cx.builtin_name(ty) == Some("Packed") && !self.field_types.contains_key(ty) {
            let words = self.packed_words(&args[0]);
            self.field_types.insert(ty.clone(), Rc::new([words]));
        }
        let (cx, adt) = (self.cx, self.cx.adt(*def));
        let fields = self.field_types.entry(ty.clone()).or_insert_with(|| {
            let written = adt.variants.iter().flat_map(|variant| &variant.fields).map(|(_, ty)| ty);
            let tag = adt.is_enum.then_some(Ty::Scalar(Scalar::U32));
            tag.into_iter().chain(infer::substitute(cx, written, &adt.generics, args)).collect()
        });
        fields.clone()
    }

    pub(super) fn adt_of(&self, ty: &Ty) -> Option<&'a Adt> {
        match ty {
            Ty::Adt(def, _) => Some(self.cx.adt(*def)),
            _ => None,
        }
    }

    pub(super) fn field_names(&mut self, ty: &Ty) -> Vec<String> {
        let Some(adt) = self.adt_of(ty) else {
            return (0..self.fields(ty).len()).map(|it| it.to_string()).collect();
        };
        let mut names: Vec<_> = adt.is_enum.then(|| "variant".to_string()).into_iter().collect();
        for variant in &adt.variants {
            let qualified = |name| {
                if adt.is_enum { format!("{}_{name}", variant.name) } else { format!("{name}") }
            };
            names.extend(variant.fields.iter().map(|(name, _)| qualified(name)));
        }
        names
    }

    /// `None` if it holds a reference, a closure or a text, which exist only at build time.
    pub(super) fn plain(&mut self, ty: &Ty) -> Option<Type> {
        match ty {
            Ty::Scalar(scalar) => Some(Type::Scalar(*scalar)),
            Ty::Array(element, _) => {
                Some(Type::Array(self.plain(element)?.into(), ty.array_len()?))
            }
            Ty::Never => self.plain(&Ty::unit()),
            Ty::Tuple(_) | Ty::Adt(..) => {
                if let Some(known) = self.plain_types.get(ty) {
                    return known.clone();
                }
                // A type that holds itself is rustc's to report.
                self.plain_types.insert(ty.clone(), None);
                let plain = self
                    .builtin_type(ty)
                    .or_else(|| self.deeper(None, |this| this.plain_struct(ty)));
                self.plain_types.insert(ty.clone(), plain.clone());
                plain
            }
            _ => None,
        }
    }

    /// The IR's type for data that has to be in memory.
    pub(super) fn stored(&mut self, ty: &Ty, span: Span) -> Option<Type> {
        let plain = self.plain(ty);
        match &plain {
            Some(plain) if plain.layout().size <= limits::LOCAL_BYTES => {}
            // A limit has been reported.
            None if self.budget == 0 || ty.has_error() => {}
            None if !matches!(ty, Ty::Array(..)) || ty.array_len().is_some() => {
                let name = self.cx.describe(ty);
                return self.refuse(span, format!("a kernel cannot keep `{name}` in memory, as it holds references or closures; keep indices or values"));
            }
            _ => {
                let (name, limit) = (self.cx.describe(ty), limits::LOCAL_BYTES);
                return self.refuse(span, format!("`{name}` is larger than the {limit} bytes that a variable may take; use a buffer"));
            }
        }
        plain
    }

    /// The same, for a thread's own memory.
    pub(super) fn local_type(&mut self, ty: &Ty, span: Span) -> Option<Type> {
        let plain = self.stored(ty, span)?;
        if has_atomic(&plain) {
            let why =
                "an atomic lives in a buffer or in `#[shared]` memory; keep a reference to it";
            return self.refuse(span, why);
        }
        Some(plain)
    }

    pub(super) fn builtin_type(&self, ty: &Ty) -> Option<Type> {
        use Scalar::{F16, F32, I32, I64, U32, U64};
        let Ty::Adt(_, args) = ty else { return None };
        // After a mistake it gives a type that exists, so that lowering can go on.
        let scalar_among = |scalars: &[Scalar]| match args[0].as_scalar() {
            Some(scalar) if scalars.contains(&scalar) => scalar,
            _ => {
                let message = format!("there is no `{}`", self.cx.describe(ty));
                self.cx.ill_typed(self.current, message);
                scalars[0]
            }
        };
        let role = match self.cx.builtin_name(ty)? {
            "Atomic" => return Some(Type::Atomic(scalar_among(&[U32, I32, U64, I64, F32]))),
            "LeftMatrix" => MatrixRole::Left,
            "RightMatrix" => MatrixRole::Right,
            "Accumulator" => MatrixRole::Accumulator,
            _ => return None,
        };
        let side = match args[1].as_const() {
            Some(side @ (8 | 16)) => side as u32,
            _ => {
                let message = format!(
                    "a GPU has no `{}`; a cooperative matrix has a side of 8 or 16",
                    self.cx.describe(ty)
                );
                self.cx.refuse(self.current, message);
                8
            }
        };
        Some(Type::Matrix(ir::Matrix { scalar: scalar_among(&[F32, F16]), side, role }))
    }

    fn plain_struct(&mut self, ty: &Ty) -> Option<Type> {
        let mut fields = Vec::new();
        for (name, field) in self.field_names(ty).into_iter().zip(self.fields(ty).iter()) {
            fields.push((name, self.plain(field)?));
        }
        let adt = self.adt_of(ty);
        let align = adt.and_then(|adt| adt.repr.align).unwrap_or(1);
        let name = adt.map_or("Tuple", |adt| &adt.name).into();
        let plain = Type::Struct(Rc::new(ir::Struct::in_order(name, fields, align)?));
        // Every later stage walks the fields of its fields, which may double at each level.
        if !has_few_fields(&plain, &mut { limits::EXPRESSIONS }) {
            let why = format!(
                "this struct has more than {} fields in all; use arrays",
                limits::EXPRESSIONS
            );
            return self.give_up(self.current, why);
        }
        Some(plain)
    }

    /// Counts against the limit on expressions what it takes to handle a value part by part.
    pub(super) fn afford_parts(&mut self, ty: &Type, span: Span) -> Option<()> {
        let Some(left @ 1..) = self.budget.checked_sub(parts_within(ty)) else {
            let why = format!(
                "this handles each element by itself, and takes the kernel past {} expressions; use a loop",
                limits::EXPRESSIONS
            );
            return self.give_up(span, why);
        };
        self.budget = left;
        Some(())
    }

    /// Why the type's layout on the host is not the IR's, if it is not.
    pub(super) fn unknown_layout(&mut self, ty: &Ty) -> Option<String> {
        let name = self.cx.describe(ty);
        let adt = match ty {
            Ty::Scalar(_) => return None,
            Ty::Array(element, _) => return self.unknown_layout(element),
            Ty::Adt(..) if matches!(self.builtin_type(ty), Some(Type::Atomic(_))) => return None,
            Ty::Tuple(_) => {
                return Some(
                    "a tuple has no fixed layout; use an array or a `#[repr(C)]` struct".into(),
                );
            }
            _ => self.adt_of(ty),
        };
        match (adt, self.plain(ty)) {
            (Some(adt), _) if adt.is_enum => {
                Some(format!("`{name}` is an enum; store a `Packed<{name}>`"))
            }
            (Some(adt), Some(Type::Struct(_))) if !adt.repr.ordered => {
                Some(format!("`{name}` has no fixed layout; {}", self.way_to_a_layout(ty)))
            }
            (Some(adt), Some(Type::Struct(plain))) => {
                if adt.repr.packed && plain.layout.align > 1 {
                    return Some(format!("`{name}` is packed; use plain `#[repr(C)]`"));
                }
                self.fields(ty).iter().find_map(|field| self.unknown_layout(field))
            }
            _ => Some(format!(
                "`{name}` is not plain data; use numbers, arrays and `#[repr(C)]` structs"
            )),
        }
    }

    fn way_to_a_layout(&self, ty: &Ty) -> String {
        match ty {
            _ if self.cx.is_users_own(ty) => "give it `#[repr(C)]` and derive `Pod`".into(),
            Ty::Adt(DefId::User(item), _)
                if is_mirror(&self.cx.program().items[item.0 as usize].syntax) =>
            {
                "if the real struct is `#[repr(C)]`, put that on its mirror".into()
            }
            Ty::Adt(DefId::User(_), _) => format!("store a `Packed<{}>`", self.cx.describe(ty)),
            _ => "use numbers, arrays and `#[repr(C)]` structs".into(),
        }
    }

    /// The number that `as` gives for each variant.
    pub(super) fn discriminants(&mut self, adt: &Adt) -> Option<Vec<i128>> {
        let (ty, mut next) = (Ty::Scalar(adt.repr.discriminant.unwrap_or(Scalar::Isize)), 0);
        let number = |variant: &crate::front::ast::Variant| {
            let value = variant
                .discriminant
                .as_ref()
                .map_or(Some(next), |it| infer::constant(self.cx, it, &ty))?;
            next = value + 1;
            Some(value)
        };
        adt.variants.iter().map(number).collect()
    }
}

/// Whether the fields in `ty`, at any depth, fit in `room`. An array counts as one of its elements.
fn has_few_fields(ty: &Type, room: &mut usize) -> bool {
    *room = room.saturating_sub(1);
    match ty {
        _ if *room == 0 => false,
        Type::Array(element, _) => has_few_fields(element, room),
        Type::Struct(plain) => plain.fields.iter().all(|field| has_few_fields(&field.ty, room)),
        Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_) => true,
    }
}

/// How many fields and elements it has at any depth, those of no size too.
fn parts_within(ty: &Type) -> usize {
    let with_itself = |part| parts_within(part).saturating_add(1);
    match ty {
        Type::Array(element, len) => with_itself(element).saturating_mul(*len as usize),
        Type::Struct(plain) => {
            plain.fields.iter().map(|field| with_itself(&field.ty)).fold(0, usize::saturating_add)
        }
        Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_) => 0,
    }
}

/// Whether `test` holds for a scalar, an atomic or a matrix in `ty`.
pub fn has_leaf(ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
    match ty {
        Type::Array(element, _) => has_leaf(element, test),
        Type::Struct(plain) => plain.fields.iter().any(|field| has_leaf(&field.ty, test)),
        leaf => test(leaf),
    }
}

pub fn has_atomic(ty: &Type) -> bool {
    has_leaf(ty, &|leaf| matches!(leaf, Type::Atomic(_)))
}

pub fn has_matrix(ty: &Type) -> bool {
    has_leaf(ty, &|leaf| matches!(leaf, Type::Matrix(_)))
}

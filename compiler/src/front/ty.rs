//! Types as inference sees them. Outside `infer`, none holds a `Var` or a `Generic`.

use super::ast::{DefId, Function};
use crate::ir::Scalar;
use crate::program::ItemId;
use std::collections::HashSet;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Scalar(Scalar),
    Never,
    /// `str`, which lives only at build time.
    Text,
    Tuple(Rc<[Ty]>),
    /// The length is a `Const`.
    Array(Rc<Ty>, Rc<Ty>),
    Slice(Rc<Ty>),
    Ref(bool, Rc<Ty>),
    Adt(DefId, Rc<[Ty]>),
    /// Parameters, then the result. Which closure or function it is belongs to the value.
    Function(Rc<[Ty]>),
    /// A const argument.
    Const(i128),
    Var(usize),
    /// This type, known to the code only as a generic parameter, which has no inherent methods.
    Generic(Rc<Ty>),
    /// A generic parameter that a review has left open.
    Parameter(usize),
    /// Already reported; it agrees with everything.
    Error,
}

impl Ty {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const USIZE: Self = Self::Scalar(Scalar::Usize);

    pub fn unit() -> Self {
        Self::Tuple(Rc::new([]))
    }

    pub fn reference(mutable: bool, to: Self) -> Self {
        Self::Ref(mutable, Rc::new(to))
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// The scalar, if the IR's operators work on it.
    pub fn as_primitive(&self) -> Option<Scalar> {
        self.as_scalar().filter(|&scalar| scalar != Scalar::F16)
    }

    /// `u128` or `i128`.
    pub fn is_wide(&self) -> bool {
        matches!(self, Self::Adt(DefId::U128 | DefId::I128, _))
    }

    /// What a reference points to, or an array or a slice holds.
    pub fn inner(&self) -> &Self {
        match self {
            Self::Ref(_, inner) | Self::Array(inner, _) | Self::Slice(inner) => inner,
            _ => &Self::Error,
        }
    }

    pub fn array_len(&self) -> Option<u32> {
        match self {
            Self::Array(_, len) => len.as_const()?.try_into().ok(),
            _ => None,
        }
    }

    pub fn as_const(&self) -> Option<i128> {
        match self {
            Self::Const(value) => Some(*value),
            _ => None,
        }
    }

    /// The types directly within it.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (first, rest): (Option<&Self>, &[Self]) = match self {
            Self::Tuple(parts) | Self::Adt(_, parts) | Self::Function(parts) => (None, parts),
            Self::Array(element, len) => (Some(element), std::slice::from_ref(&**len)),
            Self::Slice(inner) | Self::Ref(_, inner) | Self::Generic(inner) => (Some(inner), &[]),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    pub fn map_parts(&self, mut map: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(map).collect()),
            Self::Adt(def, args) => Self::Adt(*def, args.iter().map(map).collect()),
            Self::Function(parts) => Self::Function(parts.iter().map(map).collect()),
            Self::Array(element, len) => Self::Array(map(element).into(), map(len).into()),
            Self::Slice(inner) => Self::Slice(map(inner).into()),
            Self::Ref(mutable, inner) => Self::Ref(*mutable, map(inner).into()),
            Self::Generic(inner) => Self::Generic(map(inner).into()),
            leaf => leaf.clone(),
        }
    }

    pub fn has_parameter(&self) -> bool {
        matches!(self, Self::Parameter(_)) || self.parts().any(Self::has_parameter)
    }

    pub fn has_marked_type(&self) -> bool {
        matches!(self, Self::Adt(DefId::User(_), _)) || self.parts().any(Self::has_marked_type)
    }

    pub fn find_marked_types(&self, found: &mut HashSet<ItemId>) {
        if let Self::Adt(DefId::User(item), _) = self {
            found.insert(*item);
        }
        self.parts().for_each(|part| part.find_marked_types(found));
    }

    pub fn has_error(&self) -> bool {
        *self == Self::Error || self.parts().any(Self::has_error)
    }
}

/// A function or a constant with all its generic arguments.
#[derive(Clone)]
pub struct Instance {
    pub function: Rc<Function>,
    pub args: Rc<[Ty]>,
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.function, &other.function) && self.args == other.args
    }
}

impl Eq for Instance {}

impl std::hash::Hash for Instance {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Rc::as_ptr(&self.function), &self.args).hash(state);
    }
}

//! What the parts of inference hand each other: generic environments, and goals to be solved.

use crate::front::ast::*;
use crate::front::ty::{Instance, Ty};
use crate::ir::{BinaryOp, UnaryOp};

/// Generic parameters with their arguments.
#[derive(Clone, Copy)]
pub struct Env<'e> {
    generics: [Option<&'e Generics>; 2],
    pub args: &'e [Ty],
}

impl<'e> Env<'e> {
    pub const EMPTY: Self = Self { generics: [None, None], args: &[] };

    pub fn new(generics: &'e Generics, args: &'e [Ty]) -> Self {
        Self { generics: [Some(generics), None], args }
    }

    pub fn of(function: &'e Function, args: &'e [Ty]) -> Self {
        Self { generics: [Some(&function.outer), Some(&function.own)], args }
    }

    pub fn bounds(self) -> impl Iterator<Item = &'e (Type, Bound)> {
        self.generics.into_iter().flatten().flat_map(|generics| &generics.bounds)
    }

    pub fn unmarked_bound(self) -> Option<&'e Name> {
        self.generics.into_iter().flatten().find_map(Generics::unmarked_bound)
    }

    pub fn param(self, index: usize) -> Option<&'e GenericParam> {
        self.generics.into_iter().flatten().flat_map(|generics| &generics.params).nth(index)
    }
}

/// The arguments start with `Self`.
#[derive(Clone)]
pub struct TraitGoal {
    pub of: DefId,
    pub args: Vec<Ty>,
}

pub enum Goal {
    Implements(TraitGoal),
    /// The named associated type is this type.
    Projects(TraitGoal, Name, Ty),
    Operates(Operation),
    /// The `impl Trait` that the instance returns is this type.
    Returns(Instance, Ty),
}

impl Goal {
    pub fn inputs(&self) -> &[Ty] {
        match self {
            Self::Implements(goal) | Self::Projects(goal, ..) => &goal.args,
            Self::Operates(operation) => &operation.operands,
            Self::Returns(instance, _) => &instance.args,
        }
    }
}

#[derive(PartialEq)]
pub enum Outcome {
    Solved,
    Undecided,
    Impossible,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Assigning(BinaryOp),
}

pub struct Operation {
    pub node: NodeId,
    pub operator: Operator,
    pub operands: Vec<Ty>,
    pub result: Ty,
}

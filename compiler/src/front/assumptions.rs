//! What bounds tell of generic parameters, while a function is inferred with them left open.

use super::ast::{DefId, Name};
use super::ty::Ty;

/// A type of which only its bounds are known. [`Ty::Parameter`] indexes these.
pub struct OpenType {
    pub name: OpenName,
    pub may_be_unsized: bool,
    /// An unmarked trait bounds it, and might build on any other.
    pub is_guessed: bool,
}

pub enum OpenName {
    Parameter(String),
    /// An associated type of another.
    Associated(Ty, Name),
}

/// `args[0]` implements the trait.
pub struct Assumption {
    pub of: DefId,
    pub args: Vec<Ty>,
    /// Its associated types.
    pub types: Vec<(Name, Ty)>,
}

#[derive(Default)]
pub struct Assumptions {
    open: Vec<OpenType>,
    /// Those of the function in hand.
    pub bounds: Vec<Assumption>,
}

impl Assumptions {
    pub fn open(&mut self, name: OpenName) -> Ty {
        let may_be_unsized = matches!(name, OpenName::Associated(..));
        self.open.push(OpenType { name, may_be_unsized, is_guessed: false });
        Ty::Parameter(self.open.len() - 1)
    }

    pub fn parameter(&self, index: usize) -> &OpenType {
        &self.open[index]
    }

    pub fn parameter_mut(&mut self, index: usize) -> &mut OpenType {
        &mut self.open[index]
    }

    pub fn is_associated(&self, index: usize) -> bool {
        matches!(self.open[index].name, OpenName::Associated(..))
    }

    /// How the function can write the type, if it can without naming a trait.
    pub fn text_of(&self, index: usize) -> Option<String> {
        match &self.open[index].name {
            OpenName::Parameter(name) => Some(name.clone()),
            OpenName::Associated(base @ Ty::Parameter(at), name) => {
                let OpenName::Parameter(parameter) = &self.open[*at].name else { return None };
                let declares_it = |it: &&Assumption| {
                    it.args[0] == *base && it.types.iter().any(|(other, _)| other == name)
                };
                let is_unique = self.bounds.iter().filter(declares_it).count() == 1;
                is_unique.then(|| format!("{parameter}::{name}"))
            }
            OpenName::Associated(..) => None,
        }
    }
}

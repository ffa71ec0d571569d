//! What the front end adds to a module that is to be differentiated.

use super::{FunctionId, Module, ValueId};
use proc_macro2::Span;
use std::collections::HashMap;

/// A kernel whose only calls are of functions that it need not look into.
#[derive(Clone, Debug)]
pub struct Differentiable {
    pub module: Module,
    /// A function that is not here has no derivative.
    pub derivatives: HashMap<FunctionId, Derivative>,
    /// The user's call behind each of the kernel's values that a built-in made.
    pub spans: HashMap<ValueId, Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivative {
    /// `ops::detach`.
    Zero,
    /// A conversion between `f32` and the bits of a `bf16`.
    One,
    /// This function takes the same arguments and then the slope of the result. It gives the slope
    /// of the one argument, or a tuple of those of several.
    Pullback(FunctionId),
}

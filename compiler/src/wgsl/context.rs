//! What is known of the kernel, and what its functions have asked for so far.

use super::params::Params;
use super::report::Reporter;
use super::text::Code;
use super::writer::Writer;
use crate::analysis::survey::Survey;
use crate::analysis::traits::Traits;
use crate::ir::{Module, ParamKind, TableId};
use crate::memory::Plan;
use kernelgraph_abi::markup::Choice;
use kernelgraph_abi::premise::{MOST_PREMISES, Premise, Term};
use std::collections::HashMap;
use std::rc::Rc;

pub struct Context<'m> {
    pub module: &'m Module,
    pub survey: &'m Survey,
    pub plan: &'m Plan,
    pub params: &'m Params,
    /// The kernel's, with the inputs that its plan adds.
    pub traits: &'m Traits,
    pub helper_names: Vec<String>,
    pub whole_workgroups: bool,
    pub reporter: Reporter,
    /// The variables of the tables that are declared so far.
    pub tables: HashMap<TableId, Code>,
    /// Statements that fill the tables which no constant expression can.
    pub table_setup: Vec<(Option<Choice>, String)>,
    /// Those that the text asks about so far.
    pub premises: Vec<Rc<Premise<Vec<Term>>>>,
    /// The first thing found that a GPU cannot do.
    pub refusal: Option<syn::Error>,
}

impl Context<'_> {
    /// Whether a thread has a place of its own in some binding.
    pub fn has_element(&self) -> bool {
        let kernel = &self.module.kernel;
        kernel.spill.is_some()
            || kernel.params.iter().any(|param| matches!(param.kind, ParamKind::Each(_)))
    }

    /// The number by which the runtime knows the premise, while there are numbers left.
    pub fn number(&mut self, premise: &Rc<Premise<Vec<Term>>>) -> Option<usize> {
        if !self.premises.contains(premise) && self.premises.len() < MOST_PREMISES {
            self.premises.push(premise.clone());
        }
        self.premises.iter().position(|known| known == premise)
    }

    /// Whether there is a loop for a driver to cut short. Known once the functions are written.
    pub fn watches(&self, w: &Writer) -> bool {
        self.always_loops(w) || w.emulates_float_atomics
    }

    /// Whether there is one even on a device with float atomics.
    pub fn always_loops(&self, w: &Writer) -> bool {
        self.traits.loops > 0 || w.has_loops
    }
}

//! Turns a kernel into its reverse kernel, which takes the slopes of its results to those of its
//! inputs. A *slope* is the derivative of the loss with respect to something.
//!
//! The reverse kernel runs the forward one again, keeps what it will need, and then goes through
//! the statements backwards. It is written without thrift, and `prune` removes what no slope depends
//! on: so only what is needed is kept, recomputed or bound. It is exact, or else refused.

mod backward;
mod flow;
mod forward;
mod interface;
mod jumps;
mod loops;
mod partials;
mod passes_back;
mod prepare;
mod prune;
mod slopes;
mod subgroups;
mod types;

use crate::ir::{
    Block, Derivative, Differentiable, Function, FunctionId, Kernel, LocalId, Module, Operand,
    ParamId, Root, Site, Stmt, ValueId,
};
use crate::passes::edit::Editor;
use crate::program::signature::Errors;
use flow::Flows;
use interface::Interface;
use kernelgraph_abi::reverse::{Content, ReverseArgument};
use prepare::Prepared;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

/// A reverse kernel, and how it is called.
pub struct Reversed {
    pub module: Module,
    /// One for each of its parameters but shared memory.
    pub arguments: Vec<ReverseArgument>,
    /// One for each such parameter of the forward kernel.
    pub contents: Vec<Content>,
}

/// `room` is how many passes of a loop can be stored, where they cannot be recomputed.
pub fn reverse(source: Differentiable, room: u32) -> syn::Result<Reversed> {
    let prepared = Prepared::new(source)?;
    let flows = Flows::of(&prepared);
    // Only pruning shows which written memory the way back reads, and that decides how to write it.
    let mut replayed = HashSet::new();
    loop {
        let mut interface = Interface::new(&prepared, &flows)?;
        let mut body =
            Function { name: format!("reverse_{}", prepared.body.name), ..Function::default() };
        let mut reverser = Reverser::new(&prepared, &flows, &interface, &mut body, &replayed, room);
        reverser.write_kernel();
        let Reverser { mut errors, sites, reinterpreted, .. } = reverser;
        let live = prune::prune(&mut body, |param| interface.is_result(param));
        let is_written = |param: &ParamId| prepared.is_written_memory(Root::Param(*param));
        let read: HashSet<_> = live.params().filter(is_written).collect();
        if !read.is_subset(&replayed) {
            replayed.extend(read);
            continue;
        }
        interface.refuse_used_atomics(&body, &live, &mut errors);
        errors.0.map_or(Ok(()), Err)?;
        let contents = interface.contents(reinterpreted);
        let (params, arguments, workgroup) = interface.finish(&mut body, &live);
        let span = prepared.span;
        let kernel =
            Kernel { params, workgroup, body, spill: None, subgroups_are_optional: false, span };
        let Prepared { functions, tables, .. } = prepared;
        let module = Module { kernel, functions, tables, sites };
        return Ok(Reversed { module, arguments, contents });
    }
}

/// Writes one reverse kernel. Unless said otherwise, ids are those of the forward kernel.
struct Reverser<'a> {
    source: &'a Prepared,
    flows: &'a Flows,
    interface: &'a Interface<'a>,
    out: Editor<'a>,
    /// The written memory whose content the way back reads.
    replayed: &'a HashSet<ParamId>,
    room: u32,
    /// What stands for each value and each local at this point of the output.
    values: HashMap<ValueId, Operand>,
    locals: HashMap<LocalId, LocalId>,
    /// The pass of a stored loop that is being written.
    tape: Option<forward::Tape>,
    /// A loop is being run again on the way back.
    is_rerunning: bool,
    kept: forward::Kept,
    slopes: slopes::Slopes,
    sites: Vec<Site>,
    errors: Errors,
    /// The [bits](flow::Flow::bits) that became floats on which a result depends.
    reinterpreted: u64,
}

impl<'a> Reverser<'a> {
    fn new(
        source: &'a Prepared,
        flows: &'a Flows,
        interface: &'a Interface<'a>,
        body: &'a mut Function,
        replayed: &'a HashSet<ParamId>,
        room: u32,
    ) -> Self {
        Self {
            source,
            flows,
            interface,
            out: Editor::open(body, source.span).0,
            replayed,
            room,
            values: HashMap::new(),
            locals: HashMap::new(),
            tape: None,
            is_rerunning: false,
            kept: forward::Kept::default(),
            slopes: slopes::Slopes::default(),
            sites: Vec::new(),
            errors: Errors::default(),
            reinterpreted: 0,
        }
    }

    /// Gives what `write` wrote as a block of its own.
    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.out.function.body);
        write(self);
        std::mem::replace(&mut self.out.function.body, outer)
    }

    fn when(&mut self, condition: Operand, write: impl FnOnce(&mut Self)) {
        let then = self.nested(write);
        self.out.push(Stmt::If { condition, then, otherwise: Vec::new(), span: self.out.span });
    }

    fn derivative(&self, function: FunctionId) -> Option<Derivative> {
        self.source.derivatives.get(&function).copied()
    }

    fn refuse(&mut self, span: Span, message: &str) {
        self.errors.add(syn::Error::new(span, message));
    }

    /// The same, on the call that made a value.
    fn refuse_value(&mut self, value: ValueId, message: &str) {
        self.refuse(self.source.spans.get(&value).copied().unwrap_or(self.source.span), message);
    }
}

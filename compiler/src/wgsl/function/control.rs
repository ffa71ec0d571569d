//! Statements and control flow.
//!
//! WGSL has no labels. A scope is a `switch` with one case, which `break` leaves and `continue`
//! passes through. A jump across several levels sets a flag that each level tests on the way out;
//! the flag is declared next to its target, so it starts out uniform each time.

use super::FunctionWriter;
use crate::ir::{BinaryOp, Expr, ForLoop, Label, Operand, SiteId, Stmt};
use crate::wgsl::report::MOST_FAULT_OPERANDS;
use crate::wgsl::wide::is_wide;

use crate::analysis::barriers::BufferOrder;
use crate::wgsl::text::Code;
use crate::wgsl::types::Value;
use kernelgraph_abi::markup::Choice;
use proc_macro2::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    Break,
    Continue,
}

/// What starts a construct.
#[derive(Clone, Copy)]
enum Head<'a> {
    Scope,
    Loop(Span),
    For(&'a str, Span),
}

/// A loop or a scope that is being written.
pub struct Construct {
    label: Label,
    is_loop: bool,
    /// For each kind of jump to it, the line kept for the flag, and the flag once it is needed.
    flags: [(usize, Option<String>); 2],
    /// The jumps that leave it on their way to a construct further out.
    passing: Vec<(usize, Jump)>,
    /// Its first line, if that could become `while`.
    head: Option<usize>,
}

impl<'m> FunctionWriter<'_, 'm> {
    /// Gives the first line of the block's last statement, if that is an `if`.
    pub(super) fn block(&mut self, block: &'m [Stmt]) -> Option<usize> {
        let mut last_if = None;
        for stmt in block {
            last_if = None;
            if !self.declare_locals(stmt) {
                last_if = self.statement(stmt);
            }
            if stmt.is_jump() {
                break;
            }
        }
        self.pending = Default::default();
        last_if
    }

    fn statement(&mut self, stmt: &'m Stmt) -> Option<usize> {
        match stmt {
            Stmt::Let(id, expr) => {
                if matches!(expr, Expr::UniformLoad(..)) {
                    self.before_barrier(stmt);
                }
                self.expression(*id, expr);
            }
            Stmt::Store { place, value } => self.store(place, *value),
            Stmt::AtomicStore { place, value } => self.atomic_store(place, *value),
            Stmt::MatrixStore { tile, value } => self.matrix_store(tile, *value),
            Stmt::TextureStore { texel, lanes } => self.texture_store(texel, lanes),
            Stmt::Call { function, args } => {
                let call = self.call(*function, args);
                self.w.out.line(format!("{call};"));
                self.after_call(*function);
            }
            Stmt::If { condition, then, otherwise, .. } => {
                return self.branch(*condition, then, otherwise);
            }
            Stmt::Scope { label, body } => {
                self.settle_all();
                self.framed(*label, Head::Scope, body);
            }
            Stmt::Loop { label, body, span } => {
                self.settle_all();
                self.framed(*label, Head::Loop(*span), body);
            }
            Stmt::For(header) => self.for_loop(header),
            Stmt::Break(label) => self.jump(*label, Jump::Break),
            Stmt::Continue(label) => self.jump(*label, Jump::Continue),
            Stmt::Return(None) => self.w.out.line("return;"),
            Stmt::Return(Some(value)) => {
                let value = self.code(*value);
                self.w.out.line(format!("return {value};"));
            }
            Stmt::Check { holds, site, operands } => self.check(*holds, *site, operands),
            Stmt::Print { site, operands } => {
                let words = self.operand_words(operands);
                self.cx.reporter.print(self.w, *site, words);
            }
            Stmt::Barrier(_) => {
                self.before_barrier(stmt);
                self.w.out.line("workgroupBarrier();");
            }
        }
        None
    }

    fn before_barrier(&mut self, stmt: &Stmt) {
        self.settle_all();
        if self.cx.traits.checks {
            self.cx.reporter.publish(self.w);
        }
        match self.cx.survey.buffer_orders.get(&std::ptr::from_ref(stmt)) {
            Some(BufferOrder::Always) => self.w.out.line("storageBarrier();"),
            Some(BufferOrder::IfAtomicsOverlap) => {
                self.w.out.line_when(Choice::AtomicsOverlap, "storageBarrier();");
            }
            None => {}
        }
    }

    fn operand_words(&mut self, operands: &[Operand]) -> Vec<Code> {
        let mut words = Vec::new();
        for &operand in operands {
            let (code, scalar) = (self.code(operand), self.scalar(operand));
            words.extend(self.w.words(code, scalar));
        }
        words
    }

    fn check(&mut self, holds: Operand, site: SiteId, operands: &[Operand]) {
        let (holds, words) = (self.code(holds), self.operand_words(operands));
        if words.len() > MOST_FAULT_OPERANDS {
            let message = format!(
                "a panic in a kernel can show at most {MOST_FAULT_OPERANDS} 32-bit values, and this \
                 one has {}; show fewer, or `println!` them first",
                words.len()
            );
            let span = self.cx.module.sites[site.index()].span;
            self.cx.refusal.get_or_insert(syn::Error::new(span, message));
        }
        self.cx.reporter.check(self.w, holds, site, words);
    }

    fn branch(
        &mut self,
        condition: Operand,
        then: &'m [Stmt],
        otherwise: &'m [Stmt],
    ) -> Option<usize> {
        let mut condition = self.code(condition);
        let (mut then, mut otherwise) = (then, otherwise);
        if then.is_empty() {
            (condition, then, otherwise) = (condition.not(), otherwise, then);
        }
        if self.as_loop_condition(&condition, then, otherwise) {
            return None;
        }
        self.settle_all();
        let position = self.w.out.position();
        self.w.out.open(&format!("if {condition}"));
        self.block(then);
        if !otherwise.is_empty() {
            self.w.out.otherwise();
            let start = self.w.out.position();
            if self.block(otherwise) == Some(start) {
                self.w.out.close_as_else_if(start);
                return Some(position);
            }
        }
        self.w.out.close();
        Some(position)
    }

    /// Turns `loop` into `while`, if this branch leaves it before anything else has been written.
    fn as_loop_condition(
        &mut self,
        condition: &Code,
        then: &'m [Stmt],
        otherwise: &'m [Stmt],
    ) -> bool {
        let Some(&Construct { label, head: Some(head), flags: [_, (last_line, _)], .. }) =
            self.constructs.last()
        else {
            return false;
        };
        let (stays, rest) = match (then, otherwise) {
            _ if self.w.out.position() != last_line + 1 => return false,
            (&[Stmt::Break(target)], rest) if target == label => (condition.not(), rest),
            (rest, &[Stmt::Break(target)]) if target == label => (condition.clone(), rest),
            _ => return false,
        };
        self.w.out.set(head, format!("while {stays} {{"));
        // A second test cannot take this one's place.
        self.w.out.reserve();
        if !rest.is_empty() {
            self.settle_all();
            self.block(rest);
        }
        true
    }

    fn for_loop(&mut self, header: &'m ForLoop) {
        let [start, end, step] =
            [header.start, header.end, header.step].map(|operand| self.code(operand));
        let (end, step) = (self.w.stable(end), self.w.stable(step));
        self.settle_all();
        let name = self.function.values[header.counter.index()].name.as_deref();
        let counter = Code::atom(self.w.local_name(name.or(Some("i"))));
        let is_one = step.literal.is_some_and(|step| step.to_integer() == 1);
        let scalar = self.scalar(header.start);
        let advance = if is_wide(scalar) {
            format!("{counter} = {}", self.w.binary(BinaryOp::Add, &counter, &step, scalar))
        } else if is_one {
            format!("{counter}++")
        } else {
            format!("{counter} += {step}")
        };
        let goes_on = self.w.binary(BinaryOp::Lt, &counter, &end, scalar);
        let head = format!("for (var {counter} = {start}; {goes_on}; {advance})");
        self.values[header.counter.index()] = Some(Value::Whole(counter));
        self.framed(header.label, Head::For(&head, header.span), &header.body);
    }

    pub(super) fn in_loop(&self) -> bool {
        self.constructs.iter().any(|construct| construct.is_loop)
    }

    fn framed(&mut self, label: Label, head: Head, body: &'m [Stmt]) {
        let (text, span) = match head {
            Head::Scope => ("switch 0", None),
            Head::Loop(span) => ("loop", Some(span)),
            Head::For(text, span) => (text, Some(span)),
        };
        let watched = if self.in_loop() { None } else { span };
        if let Some(span) = watched {
            self.cx.reporter.enter_loop(self.w, span);
        }
        let out = &mut self.w.out;
        let break_line = out.reserve();
        out.open(text);
        if span.is_none() {
            out.open("default:");
        }
        self.constructs.push(Construct {
            label,
            is_loop: span.is_some(),
            flags: [(break_line, None), (out.reserve(), None)],
            passing: Vec::new(),
            head: matches!(head, Head::Loop(_)).then_some(break_line + 1),
        });
        self.block(body);
        let passing = self.constructs.pop().map(|construct| construct.passing).unwrap_or_default();
        if span.is_none() {
            self.w.out.close();
        }
        self.w.out.close();
        if watched.is_some() && self.is_kernel {
            self.cx.reporter.check_loops(self.w);
        }
        self.cx.reporter.after_loops(self.w, usize::from(span.is_some()));
        for (target, jump) in passing {
            let flag = self.flag(target, jump);
            self.w.out.open(&format!("if {flag}"));
            self.leave(target, jump);
            self.w.out.close();
        }
    }

    fn jump(&mut self, label: Label, jump: Jump) {
        let Some(target) = self.constructs.iter().rposition(|construct| construct.label == label)
        else {
            return self.w.out.line(Code::invalid().to_string());
        };
        if !self.is_direct(target, jump) {
            let flag = self.flag(target, jump);
            self.w.out.line(format!("{flag} = true;"));
        }
        self.leave(target, jump);
    }

    fn is_direct(&self, target: usize, jump: Jump) -> bool {
        self.constructs[target + 1..]
            .iter()
            .all(|construct| jump == Jump::Continue && !construct.is_loop)
    }

    /// Jumps to `target`, or one level towards it.
    fn leave(&mut self, target: usize, jump: Jump) {
        let is_direct = self.is_direct(target, jump);
        self.w.out.line(if is_direct && jump == Jump::Continue { "continue;" } else { "break;" });
        if let Some(construct) = self.constructs.last_mut()
            && !is_direct
            && !construct.passing.contains(&(target, jump))
        {
            construct.passing.push((target, jump));
        }
    }

    fn flag(&mut self, target: usize, jump: Jump) -> String {
        let (line, flag) = &mut self.constructs[target].flags[jump as usize];
        let declare = || {
            let name =
                self.w.local_name(Some(if jump == Jump::Break { "leaving" } else { "skipping" }));
            self.w.out.set(*line, format!("var {name} = false;"));
            name
        };
        flag.get_or_insert_with(declare).clone()
    }
}

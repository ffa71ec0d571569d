//! Writes a function afresh in one forward walk, using what is known at each point.
//!
//! Folding, forwarding, sharing of equal values, inlining and unrolling all feed each other here,
//! so they need no passes of their own. The same walk, as [`Stage::Guard`], makes every operation
//! that it cannot prove safe explicit.

mod algebra;
mod branch;
mod build;
mod guard;
mod loops;
mod memory;
mod progress;
mod unroll;

use crate::analysis::facts::Facts;
use crate::analysis::query::{self, Map};
use crate::ir::{
    Block, Expr, Function, FunctionId, Kernel, Label, LocalId, Operand, Place, Root, Stmt, Table,
    Type, ValueId, Variable, std_floats, visit,
};
pub use algebra::folded;
use proc_macro2::Span;

/// A helper of at most this many statements is inlined if proofs could use its result.
const SMALL_HELPER: usize = 12;
/// The same, for a call with an integer or `bool` literal among its arguments.
const SPECIALISED_HELPER: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Simplify,
    /// After this, no statement may move to where its guard or its proof does not hold.
    Guard,
}

/// What a function may refer to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub kernel: &'a Kernel,
    pub tables: &'a [Table],
    /// The helpers that precede it, simplified.
    pub helpers: &'a [Function],
}

pub fn rewrite(source: &Function, context: Context, stage: Stage) -> Function {
    let mut rewriter = Rewriter {
        context,
        stage,
        out: Function {
            name: source.name.clone(),
            result: source.result.clone(),
            host_equivalent: source.host_equivalent.clone(),
            ..Function::default()
        },
        block: Vec::new(),
        facts: Facts::default(),
        shared: Map::default(),
        changes: memory::Changes::new(context.kernel),
        breaks: Vec::new(),
        frame: Reading::new(source, 0, None),
        budget: unroll::Budget::default(),
    };
    rewriter.out.locals.clone_from(&source.locals);
    for &param in &source.params {
        let value = rewriter.define(source.values[param.index()].clone(), None);
        rewriter.out.params.push(value);
        rewriter.frame.values[param.index()] = Operand::Value(value);
    }
    // A loop that was left only by `Return` may have gained a way to the function's end.
    if let (Flow::Next, Some(ty)) = (rewriter.walk(&source.body), &source.result) {
        let zero = rewriter.pure(Expr::Zero, ty.clone());
        rewriter.block.push(Stmt::Return(Some(zero)));
    }
    Function { body: rewriter.block, ..rewriter.out }
}

struct Rewriter<'a> {
    context: Context<'a>,
    stage: Stage,
    /// The result, all but its body.
    out: Function,
    /// The block that is being written.
    block: Block,
    facts: Facts,
    /// The latest value that computed each expression.
    shared: Map<build::Key, ValueId>,
    changes: memory::Changes,
    /// For each label of the result, no fewer than the `Break`s that name it.
    breaks: Vec<u32>,
    frame: Reading<'a>,
    budget: unroll::Budget,
}

/// The function that is being read: the one to rewrite, or a helper that is being inlined.
struct Reading<'a> {
    source: &'a Function,
    /// What each of its values has become.
    values: Vec<Operand>,
    /// Where its locals start among the result's.
    first_local: u32,
    targets: Vec<loops::Destination>,
    /// For an inlined helper: the scope that `Return` leaves, and the local for its result.
    exit: Option<(Label, LocalId)>,
}

impl<'a> Reading<'a> {
    fn new(source: &'a Function, first_local: u32, exit: Option<(Label, LocalId)>) -> Self {
        let values = vec![query::boolean(false); source.values.len()];
        Self { source, values, first_local, targets: Vec::new(), exit }
    }
}

/// Whether control can reach the end of what was just written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Left,
}

impl<'a> Rewriter<'a> {
    fn walk(&mut self, block: &'a [Stmt]) -> Flow {
        for stmt in block {
            if !self.budget.step() || self.stmt(stmt) == Flow::Left {
                return Flow::Left;
            }
        }
        Flow::Next
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Flow {
        match stmt {
            Stmt::If { condition, then, otherwise, span } => {
                return self.branch(self.operand(*condition), then, otherwise, *span);
            }
            Stmt::Scope { label, body } => return self.labelled(*label, |this| this.walk(body)),
            Stmt::Loop { label, body, span } => return self.repeat(*label, body, *span),
            Stmt::For(header) => return self.count(header),
            Stmt::Break(label) => return self.leave(*label),
            Stmt::Continue(label) => return self.go_round(*label),
            Stmt::Return(result) => return self.finish(result.map(|result| self.operand(result))),
            Stmt::Let(..)
            | Stmt::Store { .. }
            | Stmt::AtomicStore { .. }
            | Stmt::MatrixStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::Call { .. }
            | Stmt::Check { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_) => {}
        }
        let mut stmt = stmt.clone();
        stmt.for_each_operand_mut(&mut |operand| *operand = self.operand(*operand));
        if let Some(Place { root: Root::Local(local), .. }) = stmt.place_mut() {
            local.0 += self.frame.first_local;
        }
        match stmt {
            Stmt::Let(value, expr) => {
                let variable = &self.frame.source.values[value.index()];
                let result = self.expr(expr, variable.ty.clone());
                self.name(result, variable);
                self.frame.values[value.index()] = result;
            }
            Stmt::Store { place, value } => self.store(place, value),
            Stmt::AtomicStore { .. } | Stmt::MatrixStore { .. } => self.confine(stmt),
            Stmt::Check { holds, .. } if holds == query::boolean(true) => {}
            other => self.push(other),
        }
        Flow::Next
    }

    /// What an operand of the source has become.
    fn operand(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.facts.resolve(self.frame.values[value.index()]),
            Operand::Literal(_) => operand,
        }
    }

    fn expr(&mut self, expr: Expr, ty: Type) -> Operand {
        match expr {
            Expr::Load(place) => self.load(place, ty),
            Expr::Call { function, ref args }
                if let Some(value) =
                    std_floats::evaluate(&self.context.helpers[function.index()], args) =>
            {
                Operand::Literal(value)
            }
            Expr::Call { function, args } if self.should_inline(function, &args) => {
                self.inline(function, &args, ty)
            }
            Expr::Binary(op, a, b) if self.stage == Stage::Guard => {
                let b = self.safe_operand(op, a, b);
                self.pure(Expr::Binary(op, a, b), ty)
            }
            _ if expr.place().is_some() => self.confine_value(expr, ty),
            _ if query::is_arithmetic(&expr) => self.pure(expr, ty),
            _ => self.emit(expr, ty),
        }
    }

    fn should_inline(&self, function: FunctionId, args: &[Operand]) -> bool {
        let helper = &self.context.helpers[function.index()];
        let all_literal = args.iter().all(|arg| arg.as_literal().is_some());
        let exact = helper.result.as_ref().is_some_and(holds_integer);
        let most = match args.iter().any(|&arg| query::constant(arg).is_some()) {
            _ if all_literal => SPECIALISED_HELPER,
            true if exact => SPECIALISED_HELPER,
            false if exact => SMALL_HELPER,
            _ => return false,
        };
        let mut size = 0;
        self.stage == Stage::Simplify
            && self.budget.may_grow()
            && !visit::any(&helper.body, &mut |_| {
                size += 1;
                size > most
            })
    }

    fn inline(&mut self, function: FunctionId, args: &[Operand], ty: Type) -> Operand {
        let helper = &self.context.helpers[function.index()];
        let (label, result) = (self.new_label(), self.new_local(query::temporary(ty)));
        let mut frame = Reading::new(helper, self.out.locals.len() as u32, Some((label, result)));
        self.out.locals.extend_from_slice(&helper.locals);
        for (param, &arg) in helper.params.iter().zip(args) {
            frame.values[param.index()] = arg;
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        self.scope(label, |this| this.walk(&helper.body));
        self.frame = caller;
        self.load_local(result)
    }

    fn finish(&mut self, result: Option<Operand>) -> Flow {
        let Some((label, local)) = self.frame.exit else {
            self.push(Stmt::Return(result));
            return Flow::Left;
        };
        if let Some(result) = result {
            self.store_local(local, result);
        }
        self.jump_out(label)
    }

    /// Gives the user's name to a value that has none.
    fn name(&mut self, operand: Operand, like: &Variable) {
        if let (Operand::Value(value), Some(name)) = (operand, &like.name) {
            self.out.values[value.index()].name.get_or_insert_with(|| name.clone());
        }
    }

    fn span(&self) -> Span {
        self.context.kernel.span
    }
}

fn holds_integer(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) => !scalar.is_float(),
        Type::Array(element, _) => holds_integer(element),
        Type::Struct(layout) => layout.fields.iter().any(|field| holds_integer(&field.ty)),
        Type::Atomic(_) | Type::Matrix(_) => false,
    }
}

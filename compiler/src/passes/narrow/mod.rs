//! Takes `usize` and `isize` out of a module, at no change in meaning.
//!
//! They have 64 bits, as on the host, and a GPU is much faster with 32. So each such value becomes
//! its low word, a `u32`. One that may not fit a word also gets a `u64` or `i64` twin, which is
//! removed as dead unless something depends on the high word. Indexing a read never does, and most
//! comparisons and writes need only a cheap test of the terms that could be large. Even that
//! goes where the launch shows that they are not.
//!
//! The ranges found here decide values, never memory safety: the guards prove their own afterwards.

mod cells;
mod comparisons;
mod loops;
mod premises;
mod ranges;
mod statements;
mod values;

use super::edit;
use crate::analysis::query::{self, Map};
use crate::ir::{
    Block, Expr, Function, FunctionId, Kernel, Literal, Module, Operand, Param, ParamId, ParamKind,
    Root, Scalar, Site, Stmt, Table, Type, ValueId, Variable,
};
use cells::{Cell, Cells};
use ranges::Ranges;

/// After this many rounds, every variable that is still growing gets all 64 bits.
const PATIENT_ROUNDS: usize = 6;

pub fn narrow(module: &Module) -> Module {
    // Each variable is hoped to be small. A store that may not fit widens it, for another round.
    let mut cells = Cells::default();
    cells.hold_inputs(module);
    for round in 1.. {
        if round > PATIENT_ROUNDS {
            cells.give_up();
        }
        let helpers = (0..).zip(&module.functions);
        let functions = helpers
            .map(|(id, helper)| Narrower::run(module, helper, Some(FunctionId(id)), &mut cells))
            .collect();
        let body = Narrower::run(module, &module.kernel.body, None, &mut cells);
        if !cells.take_growth() {
            let params = (0..).zip(&module.kernel.params);
            let params = params.map(|(id, param)| narrow_param(ParamId(id), param, &cells));
            return Module {
                kernel: Kernel { params: params.collect(), body, ..module.kernel },
                functions,
                tables: module.tables.iter().map(|table| narrow_table(table, &cells)).collect(),
                sites: module.sites.iter().map(narrow_site).collect(),
            };
        }
    }
    unreachable!("the rounds have no end")
}

fn narrow_param(id: ParamId, param: &Param, cells: &Cells) -> Param {
    let ty = match param.kind {
        ParamKind::Value | ParamKind::Spec => cells::as_sent(&param.ty),
        _ => cells.stored_type(&Cell::Shared(id), &param.ty),
    };
    Param { ty, ..param.clone() }
}

/// A report holds the whole of each number.
fn narrow_site(site: &Site) -> Site {
    let whole =
        |&scalar: &Scalar| if scalar.is_pointer_sized() { twin_type(scalar) } else { scalar };
    Site { operands: site.operands.iter().map(whole).collect(), ..site.clone() }
}

fn narrow_table(table: &Table, cells: &Cells) -> Table {
    let ty = cells.value_type(&table.ty);
    if ty == table.ty {
        return table.clone();
    }
    Table { name: table.name.clone(), value: cells::retyped(&table.value, &ty), ty }
}

/// Writes one function afresh. Values and locals keep their numbers, and twins follow them.
struct Narrower<'a> {
    module: &'a Module,
    source: &'a Function,
    /// `None` for the kernel's body.
    owner: Option<FunctionId>,
    cells: &'a mut Cells,
    ranges: Ranges<'a>,
    values: Vec<Variable>,
    locals: Vec<Variable>,
    /// For each value of the source, its 64-bit twin.
    twins: Vec<Option<Operand>>,
    /// For each local of the source, its 64-bit twin.
    twin_locals: Vec<Option<Root>>,
    /// The start and the end of the loop that each counter belongs to.
    counted: Map<ValueId, (Operand, Operand)>,
    next_label: u32,
    /// The block that is being written.
    block: Block,
}

impl<'a> Narrower<'a> {
    fn run(
        module: &'a Module,
        source: &'a Function,
        owner: Option<FunctionId>,
        cells: &'a mut Cells,
    ) -> Function {
        let retype = |variable: &Variable| Variable {
            name: variable.name.clone(),
            ty: cells.value_type(&variable.ty),
        };
        let mut this = Self {
            module,
            source,
            owner,
            ranges: Ranges::new(source, &module.kernel),
            values: source.values.iter().map(retype).collect(),
            locals: source.locals.iter().map(retype).collect(),
            twins: vec![None; source.values.len()],
            twin_locals: vec![None; source.locals.len()],
            counted: Map::default(),
            next_label: edit::labels_used(&source.body),
            block: Block::new(),
            cells,
        };
        this.declare_twin_locals();
        let params = this.receive_arguments();
        this.walk(&source.body);
        let result = owner.zip(source.result.as_ref());
        Function {
            name: source.name.clone(),
            params,
            result: result.map(|(id, ty)| this.cells.stored_type(&Cell::Result(id), ty)),
            values: this.values,
            locals: this.locals,
            body: this.block,
            host_equivalent: source.host_equivalent.clone(),
            ending_loops: source.ending_loops.clone(),
        }
    }

    /// The type of an operand of the source, if that is `usize` or `isize`.
    fn pointer_sized(&self, operand: Operand) -> Option<Scalar> {
        self.source.scalar_of(operand).filter(|scalar| scalar.is_pointer_sized())
    }

    fn emit(&mut self, expr: Expr, scalar: Scalar) -> Operand {
        query::bind(&mut self.values, &mut self.block, expr, Type::Scalar(scalar))
    }

    /// Of an operand of the result.
    fn scalar(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Literal(Literal { scalar, .. }) => scalar,
            Operand::Value(value) => {
                self.values[value.index()].ty.as_scalar().expect("only scalars are converted")
            }
        }
    }

    fn cast(&mut self, operand: Operand, to: Scalar) -> Operand {
        match query::constant(operand) {
            _ if self.scalar(operand) == to => operand,
            Some(number) if to.is_integer() => query::integer(to, number),
            _ => self.emit(Expr::Cast(operand), to),
        }
    }

    /// Writes a nested block, and takes back all that was learnt in it.
    fn apart(&mut self, inside: impl FnOnce(&mut Self)) -> Block {
        let (outer, mark) = (std::mem::take(&mut self.block), self.ranges.facts.mark());
        inside(self);
        self.ranges.facts.undo(mark);
        std::mem::replace(&mut self.block, outer)
    }

    fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }
}

/// The 64-bit type with the same sign.
fn twin_type(pointer_sized: Scalar) -> Scalar {
    if pointer_sized.is_signed() { Scalar::I64 } else { Scalar::U64 }
}

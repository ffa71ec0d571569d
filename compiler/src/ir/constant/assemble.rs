//! Turns a constant's IR into instructions, and gives each of its variables its cells.

use super::instruction::{Instruction, Operation, Stop};
use crate::ir::{
    BinaryOp, Constant, Expr, ForLoop, Function, FunctionId, Label, Operand, Place, Root, Scalar,
    Step, Stmt, Table, Type,
};

/// Enough for some dozens of copies of the largest table.
const MOST_CELLS: usize = 1 << 26;

pub struct Assembly {
    pub code: Vec<Instruction>,
    /// With the literals and the tables in place, and all else zero.
    pub memory: Vec<u64>,
    /// The first cell of the result.
    pub result: usize,
}

pub fn assemble(
    function: &Function,
    helpers: &[Function],
    tables: &[Table],
) -> Result<Assembly, Stop> {
    let mut assembler = Assembler {
        // This becomes a jump over the helpers.
        code: vec![Instruction::Return],
        cells: 0,
        literals: Vec::new(),
        tables: Vec::new(),
        helpers: Vec::new(),
        function,
        frame: FirstCells::default(),
        exits: Vec::new(),
    };
    for table in tables {
        let start = assembler.allocate(&table.ty)?;
        assembler.tables.push((table, start));
    }
    for helper in helpers {
        let routine = assembler.routine(helper)?;
        assembler.helpers.push(routine);
    }
    let main = assembler.routine(function)?;
    assembler.code[0] = Instruction::Jump(main.start);

    let mut memory = vec![0; assembler.cells];
    assembler.literals.iter().for_each(|&(cell, bits)| memory[cell] = bits);
    for (table, mut start) in assembler.tables {
        spread(&table.value, &mut memory, &mut start);
    }
    Ok(Assembly { code: assembler.code, memory, result: main.result })
}

fn spread(constant: &Constant, memory: &mut [u64], next: &mut usize) {
    if let Constant::Scalar(literal) = constant {
        memory[*next] = literal.bits;
        *next += 1;
    } else {
        constant.parts().iter().for_each(|part| spread(part, memory, next));
    }
}

fn cells_of(ty: &Type) -> usize {
    usize::try_from(ty.leaf_count()).unwrap_or(usize::MAX)
}

/// The cells that come before a field or an element.
fn offset_of(ty: &Type, index: u32) -> usize {
    match ty {
        Type::Array(element, _) => cells_of(element) * index as usize,
        _ => (0..index).filter_map(|earlier| ty.part(earlier)).map(cells_of).sum(),
    }
}

fn greatest(scalar: Scalar) -> u64 {
    u64::MAX >> (64 - scalar.bits())
}

/// A function's first instruction, and the first cells of what goes in and out.
#[derive(Clone)]
struct Routine {
    start: usize,
    params: Vec<usize>,
    result: usize,
}

/// The first cell of each variable of a function.
#[derive(Default)]
struct FirstCells {
    values: Vec<usize>,
    locals: Vec<usize>,
    result: usize,
}

/// A jump that waits for its target.
struct PendingJump {
    label: Label,
    is_break: bool,
    instruction: usize,
}

/// Where a place lies: `offset` cells on from the address in a cell, or else from cell 0.
struct Location {
    address: Option<usize>,
    offset: usize,
}

struct Assembler<'a> {
    code: Vec<Instruction>,
    cells: usize,
    literals: Vec<(usize, u64)>,
    tables: Vec<(&'a Table, usize)>,
    helpers: Vec<Routine>,
    function: &'a Function,
    frame: FirstCells,
    exits: Vec<PendingJump>,
}

impl<'a> Assembler<'a> {
    fn allocate(&mut self, ty: &Type) -> Result<usize, Stop> {
        let start = self.cells;
        self.cells = start.saturating_add(cells_of(ty));
        if self.cells > MOST_CELLS { Err(Stop::TooCostly) } else { Ok(start) }
    }

    /// A new cell that holds `bits` at the start.
    fn cell_with(&mut self, bits: u64) -> usize {
        self.literals.push((self.cells, bits));
        self.cells += 1;
        self.cells - 1
    }

    fn cell(&mut self, operand: Operand) -> usize {
        match operand {
            Operand::Value(value) => self.frame.values[value.index()],
            Operand::Literal(literal) => self.cell_with(literal.bits),
        }
    }

    fn routine(&mut self, function: &'a Function) -> Result<Routine, Stop> {
        let mut frame = FirstCells::default();
        for value in &function.values {
            frame.values.push(self.allocate(&value.ty)?);
        }
        for local in &function.locals {
            frame.locals.push(self.allocate(&local.ty)?);
        }
        if let Some(result) = &function.result {
            frame.result = self.allocate(result)?;
        }
        let params = function.params.iter().map(|param| frame.values[param.index()]).collect();
        let routine = Routine { start: self.code.len(), params, result: frame.result };
        (self.function, self.frame) = (function, frame);
        self.block(&function.body);
        self.code.push(Instruction::Return);
        Ok(routine)
    }

    fn copy(&mut self, to: usize, from: usize, len: usize) {
        match len {
            0 => {}
            1 => self.code.push(Instruction::Move { to, from }),
            _ => self.code.push(Instruction::Copy { to, from, len }),
        }
    }

    /// Gives the number of cells that it took.
    fn copy_operand(&mut self, to: usize, operand: Operand) -> usize {
        let (from, len) = (self.cell(operand), cells_of(&self.function.type_of(operand)));
        self.copy(to, from, len);
        len
    }

    /// Leaves room for a jump whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.code.push(Instruction::NeedsDevice);
        self.code.len() - 1
    }

    /// Aims the waiting `Break`s, or the `Continue`s, of a label at the next instruction.
    fn arrive(&mut self, label: Label, is_break: bool) {
        let here = self.code.len();
        for exit in self.exits.extract_if(.., |it| (it.label, it.is_break) == (label, is_break)) {
            self.code[exit.instruction] = Instruction::Jump(here);
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value, ref expr) => {
                let ty = &self.function.values[value.index()].ty;
                self.expression(self.frame.values[value.index()], ty, expr);
            }
            Stmt::Store { ref place, value } => match self.locate(place) {
                Some(Location { address: None, offset }) => _ = self.copy_operand(offset, value),
                Some(Location { address: Some(address), offset }) => {
                    let (from, len) = (self.cell(value), cells_of(&self.function.type_of(value)));
                    self.code.push(Instruction::Write { address, offset, from, len });
                }
                None => self.code.push(Instruction::NeedsDevice),
            },
            Stmt::Call { function, ref args } => _ = self.call(function, args),
            Stmt::If { condition, ref then, ref otherwise, .. } => {
                let (condition, test) = (self.cell(condition), self.reserve());
                self.block(then);
                let skip = (!otherwise.is_empty()).then(|| self.reserve());
                self.code[test] = Instruction::JumpUnless { condition, target: self.code.len() };
                self.block(otherwise);
                if let Some(skip) = skip {
                    self.code[skip] = Instruction::Jump(self.code.len());
                }
            }
            Stmt::Scope { label, ref body } => {
                self.block(body);
                self.arrive(label, true);
            }
            Stmt::Loop { label, ref body, .. } => {
                let start = self.code.len();
                self.block(body);
                self.arrive(label, false);
                self.code.push(Instruction::Jump(start));
                self.arrive(label, true);
            }
            Stmt::For(ref header) => self.for_loop(header),
            Stmt::Break(label) | Stmt::Continue(label) => {
                let (is_break, instruction) = (matches!(stmt, Stmt::Break(_)), self.reserve());
                self.exits.push(PendingJump { label, is_break, instruction });
            }
            Stmt::Return(result) => {
                if let Some(result) = result {
                    self.copy_operand(self.frame.result, result);
                }
                self.code.push(Instruction::Return);
            }
            Stmt::Check { holds, .. } => {
                let holds = self.cell(holds);
                self.code.push(Instruction::Require(holds));
            }
            Stmt::Print { .. }
            | Stmt::Barrier(_)
            | Stmt::AtomicStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::MatrixStore { .. } => self.code.push(Instruction::NeedsDevice),
        }
    }

    fn for_loop(&mut self, header: &ForLoop) {
        let (counter, condition) = (Operand::Value(header.counter), self.cell_with(0));
        let counter_cell = self.cell(counter);
        self.copy_operand(counter_cell, header.start);
        let start = self.code.len();
        self.scalar(condition, Operation::Binary(BinaryOp::Lt), &[counter, header.end]);
        let test = self.reserve();
        self.block(&header.body);
        self.arrive(header.label, false);
        // The counter never wraps: a step that would wrap it ends the loop.
        self.scalar(condition, Operation::Overflows(BinaryOp::Add), &[counter, header.step]);
        self.scalar(counter_cell, Operation::Binary(BinaryOp::Add), &[counter, header.step]);
        self.code.push(Instruction::JumpUnless { condition, target: start });
        self.code[test] = Instruction::JumpUnless { condition, target: self.code.len() };
        self.arrive(header.label, true);
    }

    /// Gives the first cell of the result.
    fn call(&mut self, function: FunctionId, args: &[Operand]) -> usize {
        let Routine { start, params, result } = self.helpers[function.index()].clone();
        for (param, &arg) in params.into_iter().zip(args) {
            self.copy_operand(param, arg);
        }
        self.code.push(Instruction::Call(start));
        result
    }

    fn expression(&mut self, to: usize, ty: &Type, expr: &Expr) {
        let len = cells_of(ty);
        match (expr, ty.as_scalar()) {
            // Nothing else writes a value's cells.
            (Expr::Zero, _) => {}
            (&Expr::Unary(op, a), _) => self.scalar(to, Operation::Unary(op), &[a]),
            (&Expr::Binary(op, a, b), _) => self.scalar(to, Operation::Binary(op), &[a, b]),
            (&Expr::Overflows(op, a, b), _) => self.scalar(to, Operation::Overflows(op), &[a, b]),
            (&Expr::Cast(a), Some(scalar)) => self.scalar(to, Operation::Cast(scalar), &[a]),
            (&Expr::Bitcast(a), Some(scalar)) => self.scalar(to, Operation::Bitcast(scalar), &[a]),
            (Expr::Math(function, args), _) => self.scalar(to, Operation::Math(*function), args),
            (&Expr::Select { condition, then, otherwise }, _) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|it| self.cell(it));
                self.code.push(Instruction::Select { to, condition, then, otherwise });
            }
            (Expr::Construct(parts), _) => {
                parts.iter().fold(to, |next, &part| next + self.copy_operand(next, part));
            }
            (&Expr::Repeat(part), _) if len > 0 => {
                // Each copy doubles what is filled.
                let mut filled = self.copy_operand(to, part);
                while filled < len {
                    self.copy(to + filled, to, filled.min(len - filled));
                    filled *= 2;
                }
            }
            (Expr::Repeat(_), _) => {}
            (&Expr::Extract(whole, index), _) => {
                let from = self.cell(whole) + offset_of(&self.function.type_of(whole), index);
                self.copy(to, from, len);
            }
            (Expr::Load(place), _) => match self.locate(place) {
                Some(Location { address: None, offset }) => self.copy(to, offset, len),
                Some(Location { address: Some(address), offset }) => {
                    self.code.push(Instruction::Read { to, address, offset, len });
                }
                None => self.code.push(Instruction::NeedsDevice),
            },
            (Expr::Call { function, args }, _) => {
                let result = self.call(*function, args);
                self.copy(to, result, len);
            }
            // Any other form needs a device, or is made only by the passes.
            _ => self.code.push(Instruction::NeedsDevice),
        }
    }

    fn scalar(&mut self, to: usize, operation: Operation, operands: &[Operand]) {
        let typed = |&operand| Some((self.cell(operand), self.function.scalar_of(operand)?));
        let Some(operands) = operands.iter().map(typed).collect::<Option<Vec<_>>>() else {
            return self.code.push(Instruction::NeedsDevice);
        };
        let is_unsigned = |scalar: Scalar| scalar.is_unsigned() || scalar == Scalar::Bool;
        self.code.push(match (&operation, &operands[..]) {
            (&Operation::Binary(op), &[(a, scalar), (b, _)]) if is_unsigned(scalar) => {
                Instruction::Unsigned { op, to, a, b, mask: greatest(scalar) }
            }
            (&Operation::Overflows(op), &[(a, scalar), (b, _)]) if is_unsigned(scalar) => {
                Instruction::UnsignedOverflows { op, to, a, b, mask: greatest(scalar) }
            }
            (&Operation::Cast(wanted), &[(from, scalar)])
                if is_unsigned(scalar) && wanted.is_integer() =>
            {
                Instruction::Truncate { to, from, mask: greatest(wanted) }
            }
            _ => Instruction::Fold { to, operation, operands },
        });
    }

    /// `None` for a place that no constant has.
    fn locate(&mut self, place: &Place) -> Option<Location> {
        let (mut ty, offset) = match place.root {
            Root::Local(id) => {
                (&self.function.locals[id.index()].ty, self.frame.locals[id.index()])
            }
            Root::Table(id) => (&self.tables[id.index()].0.ty, self.tables[id.index()].1),
            Root::Param(_) => return None,
        };
        let mut location = Location { address: None, offset };
        for step in &place.path {
            match *step {
                Step::Field(field) => {
                    location.offset += offset_of(ty, field);
                    ty = ty.part(field)?;
                }
                Step::Element { index, window } => {
                    let (count, element) = (ty.part_count()?, ty.part(0)?);
                    let (mut base, stride) = (location.address, cells_of(element) as u64);
                    let mut len = self.cell_with(count.into());
                    if let Some(window) = window {
                        base = Some(self.index(base, window.start, len, stride));
                        len = self.cell(window.len);
                    }
                    location.address = Some(self.index(base, index, len, stride));
                    ty = element;
                }
                Step::Run { .. } => return None,
            }
        }
        Some(location)
    }

    /// Gives the cell that holds the element's address.
    fn index(&mut self, base: Option<usize>, index: Operand, len: usize, stride: u64) -> usize {
        let base = base.unwrap_or_else(|| self.cell_with(0));
        let (to, index) = (self.cell_with(0), self.cell(index));
        self.code.push(Instruction::Index { to, base, index, len, stride });
        to
    }
}

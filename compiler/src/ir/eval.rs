//! A plain interpreter for the IR: the oracle that the passes are tested against.
//!
//! Time and memory are bounded by [`FUEL`], whatever the program.

use super::{
    BinaryOp, Constant, Expr, ForLoop, Function, FunctionId, Label, Literal, Operand, ParamId,
    Place, Root, SiteId, Step, Stmt, Table, ThreadValue, Type, fold,
};

/// How many statements one evaluation may run. Building or copying a scalar counts as one too.
pub const FUEL: u64 = 10_000_000;

/// Why an evaluation gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A `Check` failed, with these operands.
    Failed(SiteId, Vec<Literal>),
    OutOfFuel,
    /// It needs a device or a thread, or it prints.
    NotConstant,
}

/// Something that the IR defines but that a shader must never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    StrayRead,
    StrayWrite,
    Division,
    Shift,
    CounterWraps,
}

/// What lies outside the function that runs. By default, nothing does.
pub trait World {
    /// A parameter's value or memory.
    fn param(&mut self, _: ParamId) -> Result<&mut Constant, Stop> {
        Err(Stop::NotConstant)
    }

    fn thread(&self, _: ThreadValue) -> Result<Literal, Stop> {
        Err(Stop::NotConstant)
    }

    fn fail(&mut self, site: SiteId, operands: Vec<Literal>) -> Result<(), Stop> {
        Err(Stop::Failed(site, operands))
    }

    fn has_faulted(&self) -> bool {
        false
    }

    fn notice(&mut self, _: Hazard) {}
}

impl World for () {}

/// Runs a pure function.
pub fn run(
    function: &Function,
    args: &[Constant],
    functions: &[Function],
    tables: &[Table],
) -> Result<Option<Constant>, Stop> {
    Machine { functions, tables, fuel: FUEL, world: &mut () }.call(function, args.to_vec())
}

pub struct Machine<'a> {
    pub functions: &'a [Function],
    pub tables: &'a [Table],
    pub fuel: u64,
    pub world: &'a mut dyn World,
}

struct RunningCall<'a> {
    function: &'a Function,
    values: Vec<Constant>,
    locals: Vec<Constant>,
}

enum Flow {
    Next,
    Break(Label),
    Continue(Label),
    Return(Option<Constant>),
}

impl RunningCall<'_> {
    fn get(&self, operand: Operand) -> Constant {
        match operand {
            Operand::Value(value) => self.values[value.index()].clone(),
            Operand::Literal(literal) => Constant::Scalar(literal),
        }
    }

    fn literal(&self, operand: Operand) -> Result<Literal, Stop> {
        match operand {
            Operand::Literal(literal) => Ok(literal),
            Operand::Value(value) => match self.values[value.index()] {
                Constant::Scalar(literal) => Ok(literal),
                Constant::Composite(_) => Err(Stop::NotConstant),
            },
        }
    }

    fn literals(&self, operands: &[Operand]) -> Result<Vec<Literal>, Stop> {
        operands.iter().map(|&operand| self.literal(operand)).collect()
    }
}

impl Machine<'_> {
    pub fn call(
        &mut self,
        function: &Function,
        args: Vec<Constant>,
    ) -> Result<Option<Constant>, Stop> {
        self.burn(function.values.len() as u64 / 8)?;
        let values = vec![Constant::from_iter([]); function.values.len()];
        let locals = function.locals.iter().map(|local| self.zero(&local.ty));
        let mut frame = RunningCall { function, values, locals: locals.collect::<Result<_, _>>()? };
        for (param, arg) in function.params.iter().zip(args) {
            frame.values[param.index()] = arg;
        }
        Ok(match self.block(&mut frame, &function.body)? {
            Flow::Return(result) => result,
            _ => None,
        })
    }

    fn burn(&mut self, amount: u64) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(amount).ok_or(Stop::OutOfFuel)?;
        Ok(())
    }

    fn zero(&mut self, ty: &Type) -> Result<Constant, Stop> {
        self.burn(1)?;
        match (ty, ty.part_count()) {
            (&(Type::Scalar(scalar) | Type::Atomic(scalar)), _) => {
                Ok(Constant::Scalar(Literal { scalar, bits: 0 }))
            }
            (_, Some(count)) => {
                let parts = (0..count).filter_map(|index| ty.part(index));
                parts.map(|part| self.zero(part)).collect()
            }
            _ => Err(Stop::NotConstant),
        }
    }

    fn block(&mut self, frame: &mut RunningCall, block: &[Stmt]) -> Result<Flow, Stop> {
        self.burn(block.len() as u64 + 1)?;
        for stmt in block {
            match self.stmt(frame, stmt)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn stmt(&mut self, frame: &mut RunningCall, stmt: &Stmt) -> Result<Flow, Stop> {
        match stmt {
            Stmt::Let(value, expr) => {
                let ty = &frame.function.values[value.index()].ty;
                if let Some(count) = ty.part_count() {
                    self.burn(ty.leaf_count().max(count.into()))?;
                }
                frame.values[value.index()] = self.expr(frame, expr, ty)?;
            }
            Stmt::Store { place, value } => self.store(frame, place, *value)?,
            Stmt::Call { function, args } => drop(self.call_helper(frame, *function, args)?),
            Stmt::If { condition, then, otherwise, .. } => {
                let taken = if frame.literal(*condition)?.bits != 0 { then } else { otherwise };
                return self.block(frame, taken);
            }
            Stmt::Scope { label, body } => {
                return Ok(self.pass(frame, *label, body)?.unwrap_or(Flow::Next));
            }
            Stmt::Loop { label, body, .. } => loop {
                if let Some(exit) = self.pass(frame, *label, body)? {
                    return Ok(exit);
                }
            },
            Stmt::For(header) => return self.count(frame, header),
            Stmt::Break(label) => return Ok(Flow::Break(*label)),
            Stmt::Continue(label) => return Ok(Flow::Continue(*label)),
            Stmt::Return(result) => return Ok(Flow::Return(result.map(|value| frame.get(value)))),
            Stmt::Check { holds, site, operands } => {
                if frame.literal(*holds)?.bits == 0 {
                    self.world.fail(*site, frame.literals(operands)?)?;
                }
            }
            _ => return Err(Stop::NotConstant),
        }
        Ok(Flow::Next)
    }

    /// Runs a labelled body once. If that leaves it, gives how to go on.
    fn pass(
        &mut self,
        frame: &mut RunningCall,
        own: Label,
        body: &[Stmt],
    ) -> Result<Option<Flow>, Stop> {
        Ok(match self.block(frame, body)? {
            Flow::Next => None,
            Flow::Continue(label) if label == own => None,
            Flow::Break(label) if label == own => Some(Flow::Next),
            outward => Some(outward),
        })
    }

    fn count(&mut self, frame: &mut RunningCall, header: &ForLoop) -> Result<Flow, Stop> {
        let start = frame.literal(header.start)?;
        let (end, step) = (self.integer(frame, header.end)?, self.integer(frame, header.step)?);
        let mut counter = start.to_integer();
        while counter < end {
            frame.values[header.counter.index()] =
                Constant::Scalar(Literal::integer(start.scalar, counter));
            if let Some(exit) = self.pass(frame, header.label, &header.body)? {
                return Ok(exit);
            }
            counter += step;
        }
        if counter > fold::bounds(start.scalar).1 {
            self.world.notice(Hazard::CounterWraps);
        }
        Ok(Flow::Next)
    }

    fn integer(&self, frame: &RunningCall, operand: Operand) -> Result<i128, Stop> {
        Ok(frame.literal(operand)?.to_integer())
    }

    fn call_helper(
        &mut self,
        frame: &RunningCall,
        function: FunctionId,
        args: &[Operand],
    ) -> Result<Option<Constant>, Stop> {
        let callee = self.functions.get(function.index()).ok_or(Stop::NotConstant)?;
        self.burn(args.iter().map(|&arg| frame.function.type_of(arg).leaf_count()).sum())?;
        self.call(callee, args.iter().map(|&arg| frame.get(arg)).collect())
    }

    fn expr(&mut self, frame: &RunningCall, expr: &Expr, ty: &Type) -> Result<Constant, Stop> {
        Ok(match expr {
            Expr::Settled(_, operand) => frame.get(*operand),
            Expr::Zero => self.zero(ty)?,
            Expr::Select { condition, then, otherwise } => {
                frame.get(if frame.literal(*condition)?.bits != 0 { *then } else { *otherwise })
            }
            Expr::Construct(parts) => parts.iter().map(|&part| frame.get(part)).collect(),
            Expr::Repeat(part) => {
                (0..ty.part_count().unwrap_or(0)).map(|_| frame.get(*part)).collect()
            }
            Expr::Extract(Operand::Value(whole), index) => {
                let part = frame.values[whole.index()].parts().get(*index as usize);
                part.ok_or(Stop::NotConstant)?.clone()
            }
            Expr::Load(place) => self.load(frame, place, ty)?,
            Expr::Param(param) => self.world.param(*param)?.clone(),
            Expr::Call { function, args } => {
                self.call_helper(frame, *function, args)?.map_or_else(|| self.zero(ty), Ok)?
            }
            _ => Constant::Scalar(self.scalar(frame, expr, ty)?.ok_or(Stop::NotConstant)?),
        })
    }

    fn scalar(
        &mut self,
        frame: &RunningCall,
        expr: &Expr,
        ty: &Type,
    ) -> Result<Option<Literal>, Stop> {
        let to = ty.as_scalar().ok_or(Stop::NotConstant)?;
        Ok(match *expr {
            Expr::Unary(op, a) => fold::unary(op, frame.literal(a)?),
            Expr::Binary(op, a, b) => {
                let (a, b) = (frame.literal(a)?, frame.literal(b)?);
                if let Some(hazard) = hazard(op, a, b) {
                    self.world.notice(hazard);
                }
                fold::binary(op, a, b)
            }
            Expr::Overflows(op, a, b) => fold::overflows(op, frame.literal(a)?, frame.literal(b)?),
            Expr::Cast(a) => fold::cast(frame.literal(a)?, to),
            Expr::Bitcast(a) => fold::bitcast(frame.literal(a)?, to),
            Expr::Math(function, ref args) => fold::math(function, &frame.literals(args)?),
            Expr::Len(param) => {
                Some(Literal::integer(to, self.world.param(param)?.parts().len() as i128))
            }
            Expr::HasFaulted => Some(Literal::bool(self.world.has_faulted())),
            Expr::Thread(value) => fold::cast(self.world.thread(value)?, to),
            _ => None,
        })
    }

    /// The index that each step takes; `usize::MAX` for one outside its window.
    fn indices(&self, frame: &RunningCall, place: &Place) -> Result<Vec<usize>, Stop> {
        let index = |step: &Step| match *step {
            Step::Field(field) => Ok(field.into()),
            Step::Element { index, window: None } => self.integer(frame, index),
            Step::Run { index, count } => Ok(self.integer(frame, index)? * i128::from(count)),
            Step::Element { index, window: Some(window) } => {
                let (index, start) =
                    (self.integer(frame, index)?, self.integer(frame, window.start)?);
                Ok(if index < self.integer(frame, window.len)? { start + index } else { -1 })
            }
        };
        place.path.iter().map(|step| Ok(index(step)?.try_into().unwrap_or(usize::MAX))).collect()
    }

    fn load(&mut self, frame: &RunningCall, place: &Place, ty: &Type) -> Result<Constant, Stop> {
        let mut indices = self.indices(frame, place)?;
        let run = take_run(place, &mut indices);
        let root = match place.root {
            Root::Local(local) => &frame.locals[local.index()],
            Root::Table(table) => &self.tables.get(table.index()).ok_or(Stop::NotConstant)?.value,
            Root::Param(param) => self.world.param(param)?,
        };
        let found = indices.iter().try_fold(root, |whole, &index| whole.parts().get(index));
        let found = match run {
            None => found.cloned(),
            Some((start, count)) => found.and_then(|whole| {
                let rest = whole.parts().get(start..).filter(|rest| !rest.is_empty())?;
                Some(rest.iter().cycle().take(count).cloned().collect())
            }),
        };
        found.map_or_else(
            || {
                self.world.notice(Hazard::StrayRead);
                self.zero(ty)
            },
            Ok,
        )
    }

    fn store(
        &mut self,
        frame: &mut RunningCall,
        place: &Place,
        value: Operand,
    ) -> Result<(), Stop> {
        self.burn(frame.function.type_of(value).leaf_count().saturating_sub(1))?;
        let (mut indices, value) = (self.indices(frame, place)?, frame.get(value));
        let run = take_run(place, &mut indices);
        let root = match place.root {
            Root::Local(local) => &mut frame.locals[local.index()],
            Root::Table(_) => return Err(Stop::NotConstant),
            Root::Param(param) => self.world.param(param)?,
        };
        let found = indices.iter().try_fold(root, |whole, &index| parts_mut(whole).get_mut(index));
        let stored = found.and_then(|found| {
            match run {
                None => *found = value,
                Some((start, count)) => {
                    parts_mut(found).get_mut(start..start + count)?.clone_from_slice(value.parts());
                }
            }
            Some(())
        });
        if stored.is_none() {
            self.world.notice(Hazard::StrayWrite);
        }
        Ok(())
    }
}

/// Splits off the start and the length of the run that ends a place.
fn take_run(place: &Place, indices: &mut Vec<usize>) -> Option<(usize, usize)> {
    match place.path.last()? {
        Step::Run { count, .. } => Some((indices.pop()?, *count as usize)),
        _ => None,
    }
}

fn parts_mut(whole: &mut Constant) -> &mut [Constant] {
    match whole {
        Constant::Scalar(_) => &mut [],
        Constant::Composite(parts) => std::rc::Rc::make_mut(parts).as_mut_slice(),
    }
}

fn hazard(op: BinaryOp, a: Literal, b: Literal) -> Option<Hazard> {
    match op {
        BinaryOp::Div | BinaryOp::Rem if a.scalar.is_integer() => {
            let (x, y) = (a.to_integer(), b.to_integer());
            (y == 0 || y == -1 && x == fold::bounds(a.scalar).0).then_some(Hazard::Division)
        }
        BinaryOp::Shl | BinaryOp::Shr => {
            (b.bits >= a.scalar.bits().into()).then_some(Hazard::Shift)
        }
        _ => None,
    }
}

//! Checks that IR obeys the rules that [`super`] states. Tests run it after every stage.
//!
//! It never panics on what it is given, and changes nothing. This file checks the module and its
//! statements, `exprs` and `places` the types, and `guarded` what the passes promise the writer.

mod exprs;
mod guarded;
mod places;
#[cfg(test)]
mod tests;

use super::print::{self, Globals};
use super::{
    Constant, Expr, Extent, ForLoop, Function, FunctionId, Label, Literal, Module, Operand, Param,
    ParamId, ParamKind, Scalar, SiteId, SiteKind, Stmt, Type, ValueId,
};
use places::Use;
use std::collections::HashSet;

/// How far the IR has come. Each stage has rules of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// From the front end, so with none of the forms that only the passes make.
    Lowered,
    /// Between two passes.
    Optimising,
    /// From the last pass.
    Guarded,
}

/// An error says which rule is broken.
type Verdict<T = ()> = Result<T, String>;

/// Fails with a formatted message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        match $holds {
            true => {}
            false => return Err(format!($($message)*)),
        }
    };
}
use require;

/// Panics if the stage of this name has left the module malformed.
pub fn after_stage(stage: &str, module: &Module, form: Form) {
    if let Err(error) = self::module(module, form) {
        panic!("malformed IR after {stage}: {error}");
    }
}

/// Panics if the pass of this name has left the function malformed.
pub fn after_pass(pass: &str, globals: Globals, function: &Function) {
    // Any function passes for a kernel's body here; the whole module is checked at the end.
    if let Err(error) = self::function(globals, function, false, Form::Optimising) {
        panic!("malformed IR after {pass}: {error}");
    }
}

/// An error gives the broken rule on its first line, and then the IR.
pub fn module(module: &Module, form: Form) -> Verdict {
    interface(module).map_err(|rule| format!("{rule}\n{}", print::module(module)))?;
    let globals = Globals::of(module);
    for (number, helper) in module.functions.iter().enumerate() {
        let callees = &module.functions[..number];
        function(Globals { helpers: callees, ..globals }, helper, true, form)?;
    }
    function(globals, &module.kernel.body, false, form)
}

fn function(globals: Globals, function: &Function, is_helper: bool, form: Form) -> Verdict {
    let mut verifier = Verifier {
        globals,
        function,
        is_helper,
        form,
        values: vec![Life::Unassigned; function.values.len()],
        labels: HashSet::new(),
        enclosing: Vec::new(),
    };
    verifier.whole().map_err(|rule| format!("{rule}\n{}", print::function(globals, function)))
}

fn interface(module: &Module) -> Verdict {
    let kernel = &module.kernel;
    let has_signature = !kernel.body.params.is_empty() || kernel.body.result.is_some();
    require!(!has_signature, "a kernel's body has a signature");
    for Param { name, kind, ty, .. } in &kernel.params {
        use super::Access::{Atomic, Read, Write};
        use Scalar::{Bool, F32, I32, U32, Usize};
        let fits = match kind {
            ParamKind::Spec => matches!(ty, Type::Scalar(U32 | I32 | F32 | Bool | Usize)),
            ParamKind::Slice(Atomic) | ParamKind::Single(Atomic) => holds(ty, is_atomic),
            ParamKind::Each(Atomic) | ParamKind::Texture(Atomic, _) => false,
            ParamKind::Value
            | ParamKind::Slice(Read | Write)
            | ParamKind::Single(Read | Write)
            | ParamKind::Texture(Read | Write, _)
            | ParamKind::Each(Read | Write) => !holds(ty, is_atomic),
            ParamKind::Shared => true,
        };
        require!(fits && !holds(ty, is_matrix), "@{name} is {kind:?}, so it cannot be {ty}");
    }
    for side in kernel.workgroup {
        let is_size = match side {
            Extent::Fixed(threads) => threads > 0,
            Extent::Spec(param) => kernel.params.get(param.index()).is_some_and(|param| {
                param.kind == ParamKind::Spec
                    && param.ty.as_scalar().is_some_and(Scalar::is_integer)
            }),
        };
        require!(is_size, "{side:?} is no side of a workgroup");
    }
    for table in &module.tables {
        require!(is_of(&table.value, &table.ty), "table {} is no {}", table.name, table.ty);
    }
    Ok(())
}

/// Whether `test` holds for the type or for any that it is made of.
fn holds(ty: &Type, test: fn(&Type) -> bool) -> bool {
    test(ty)
        || match ty {
            Type::Array(element, _) => holds(element, test),
            Type::Struct(it) => it.fields.iter().any(|field| holds(&field.ty, test)),
            Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_) => false,
        }
}

fn is_atomic(ty: &Type) -> bool {
    matches!(ty, Type::Atomic(_))
}

fn is_matrix(ty: &Type) -> bool {
    matches!(ty, Type::Matrix(_))
}

fn is_of(constant: &Constant, ty: &Type) -> bool {
    match constant {
        Constant::Scalar(literal) => *ty == Type::Scalar(literal.scalar) && fits_its_type(*literal),
        Constant::Composite(parts) => {
            let is_part = |(index, part)| ty.part(index).is_some_and(|ty| is_of(part, ty));
            ty.part_count() == Some(parts.len() as u32) && (0..).zip(parts.iter()).all(is_part)
        }
    }
}

fn fits_its_type(literal: Literal) -> bool {
    literal.bits.checked_shr(literal.scalar.bits()).unwrap_or(0) == 0
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Unassigned,
    Visible,
    /// Its block has ended.
    Gone,
}

struct Verifier<'a> {
    globals: Globals<'a>,
    function: &'a Function,
    is_helper: bool,
    form: Form,
    values: Vec<Life>,
    /// All that have been seen.
    labels: HashSet<Label>,
    /// The labels round the current statement, and whether each is a loop's.
    enclosing: Vec<(Label, bool)>,
}

impl<'a> Verifier<'a> {
    fn whole(&mut self) -> Verdict {
        let Function { params, locals, body, .. } = self.function;
        for (number, local) in locals.iter().enumerate() {
            require!(!holds(&local.ty, is_atomic), "${number} holds an atomic");
        }
        params.iter().try_for_each(|&param| self.assign(param))?;
        self.block(body)
    }

    fn block(&mut self, block: &[Stmt]) -> Verdict {
        for (position, stmt) in block.iter().enumerate() {
            self.head(stmt, position + 1 == block.len()).map_err(|rule| {
                format!("{rule}, at `{}`", print::statement(self.globals, self.function, stmt))
            })?;
            let outer = self.enclosing.len();
            self.enclosing.extend(label_of(stmt));
            stmt.blocks().try_for_each(|inner| self.block(inner))?;
            self.enclosing.truncate(outer);
            if let Stmt::For(header) = stmt {
                self.values[header.counter.index()] = Life::Gone;
            }
        }
        for stmt in block {
            if let Stmt::Let(value, _) = stmt {
                self.values[value.index()] = Life::Gone;
            }
        }
        Ok(())
    }

    /// Checks a statement without the blocks inside it.
    fn head(&mut self, stmt: &Stmt, is_last: bool) -> Verdict {
        // First, so that the rest may ask for any operand's type.
        let mut operands = Vec::new();
        stmt.for_each_operand(&mut |&operand| operands.push(operand));
        operands.into_iter().try_for_each(|operand| self.operand(operand))?;
        if let Some((label, _)) = label_of(stmt) {
            require!(self.labels.insert(label), "the label is not unique");
        }
        self.stmt(stmt)?;
        if self.form == Form::Guarded {
            require!(is_last || !stmt.is_jump(), "statements follow a jump");
            self.guarded(stmt)?;
        }
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Verdict {
        match stmt {
            Stmt::Let(value, expr) => self.definition(*value, expr),
            Stmt::Store { place, value } => self.expect(*value, &self.place(place, Use::Write)?),
            Stmt::Call { function, args } => {
                require!(self.call(*function, args)?.is_none(), "the helper's result is dropped");
                Ok(())
            }
            Stmt::If { condition, .. } => self.expect_scalar(*condition, Scalar::Bool),
            Stmt::Scope { .. } | Stmt::Loop { .. } => Ok(()),
            Stmt::For(header) => self.counter(header),
            Stmt::Break(label) => {
                let is_inside = self.enclosing.iter().any(|(other, _)| other == label);
                require!(is_inside, "no scope or loop round it has that label");
                Ok(())
            }
            Stmt::Continue(label) => {
                require!(
                    self.enclosing.contains(&(*label, true)),
                    "no loop round it has that label"
                );
                Ok(())
            }
            Stmt::Return(value) => match (value, &self.function.result) {
                (None, None) => Ok(()),
                (Some(value), Some(result)) => self.expect(*value, result),
                (None, Some(result)) => Err(format!("the function must return {result}")),
                (Some(_), None) => Err("the function has no result".to_owned()),
            },
            Stmt::Check { holds, site, operands } => {
                self.site(*site, operands, false)?;
                self.expect_scalar(*holds, Scalar::Bool)
            }
            Stmt::Print { site, operands } => self.site(*site, operands, true),
            Stmt::Barrier(_) => self.in_kernel("a barrier"),
            Stmt::AtomicStore { place, value } => self.expect_scalar(*value, self.atomic(place)?),
            Stmt::MatrixStore { tile, value } => {
                self.tile(tile, &self.function.type_of(*value), Use::Write)
            }
            Stmt::TextureStore { texel, lanes } => {
                let format = self.texel(texel, Use::Write)?;
                require!(lanes.len() == format.channel_count(), "the lanes do not fit the format");
                lanes
                    .iter()
                    .try_for_each(|&it| self.expect_scalar(it, format.channel().in_kernel()))
            }
        }
    }

    fn definition(&mut self, value: ValueId, expr: &Expr) -> Verdict {
        self.assign(value)?;
        self.expr(expr, &self.function.values[value.index()].ty)
    }

    fn counter(&mut self, header: &ForLoop) -> Verdict {
        self.assign(header.counter)?;
        let scalar = self.scalar(Operand::Value(header.counter))?;
        require!(scalar.is_integer(), "the counter is no integer");
        for bound in [header.start, header.end, header.step] {
            self.expect_scalar(bound, scalar)?;
        }
        let step = header.step.as_literal().map(|step| step.to_integer());
        require!(step.is_none_or(|step| step >= 1), "the step is less than 1");
        Ok(())
    }

    fn assign(&mut self, value: ValueId) -> Verdict {
        let number = value.0;
        let life = self.values.get_mut(value.index()).ok_or(format!("%{number} does not exist"))?;
        require!(*life == Life::Unassigned, "%{number} is assigned twice");
        *life = Life::Visible;
        let ty = &self.function.values[value.index()].ty;
        require!(!holds(ty, is_atomic), "%{number} holds an atomic");
        if holds(ty, is_matrix) {
            self.in_kernel("a matrix")?;
        }
        Ok(())
    }

    fn operand(&self, operand: Operand) -> Verdict {
        match operand {
            Operand::Literal(literal) => {
                require!(fits_its_type(literal), "{literal} has bits beyond its width");
                Ok(())
            }
            Operand::Value(ValueId(number)) => match self.values.get(number as usize) {
                Some(Life::Visible) => Ok(()),
                Some(Life::Unassigned) => Err(format!("%{number} is not yet assigned")),
                Some(Life::Gone) => Err(format!("%{number} is used outside its block")),
                None => Err(format!("%{number} does not exist")),
            },
        }
    }

    /// Gives the callee's result.
    fn call(&self, function: FunctionId, args: &[Operand]) -> Verdict<Option<&'a Type>> {
        let callee = self.globals.helpers.get(function.index()).ok_or("no such helper precedes")?;
        let count = callee.params.len();
        require!(args.len() == count, "the helper takes {count} arguments");
        for (&arg, param) in args.iter().zip(&callee.params) {
            let param = callee.values.get(param.index()).ok_or("the helper is malformed")?;
            self.expect(arg, &param.ty)?;
        }
        Ok(callee.result.as_ref())
    }

    fn site(&self, site: SiteId, operands: &[Operand], is_print: bool) -> Verdict {
        let Some(sites) = self.globals.sites else { return Ok(()) };
        let site = sites.get(site.index()).ok_or("no such site")?;
        let count = site.operands.len();
        require!(operands.len() == count, "the site takes {count} operands");
        for (&operand, &scalar) in operands.iter().zip(&site.operands) {
            self.expect_scalar(operand, scalar)?;
        }
        let prints = match site.kind {
            SiteKind::Stdout | SiteKind::Stderr => true,
            SiteKind::Bounds
            | SiteKind::Division
            | SiteKind::Overflow
            | SiteKind::Panic
            | SiteKind::Alignment
            | SiteKind::Room => false,
            SiteKind::LoopCut => return Err("only the writer makes such a site".to_owned()),
        };
        require!(prints == is_print, "the site is of the wrong kind");
        Ok(())
    }

    fn param(&self, param: ParamId) -> Verdict<&'a Param> {
        Ok(self.globals.params.get(param.index()).ok_or("no such parameter")?)
    }

    fn in_kernel(&self, what: &str) -> Verdict {
        require!(!self.is_helper, "a helper holds {what}");
        Ok(())
    }

    fn by_passes(&self, what: &str) -> Verdict {
        require!(self.form != Form::Lowered, "only the passes make {what}");
        Ok(())
    }

    fn scalar(&self, operand: Operand) -> Verdict<Scalar> {
        let ty = self.function.type_of(operand);
        ty.as_scalar().ok_or_else(|| format!("expected a scalar, found {ty}"))
    }

    fn expect(&self, operand: Operand, expected: &Type) -> Verdict {
        let found = self.function.type_of(operand);
        require!(found == *expected, "expected {expected}, found {found}");
        Ok(())
    }

    /// An index or a length is a `u32`, or a `usize` that the passes have yet to narrow.
    fn expect_index(&self, found: &Type) -> Verdict {
        let fits = match found.as_scalar() {
            Some(Scalar::Usize) => self.form != Form::Guarded,
            Some(Scalar::U32) => true,
            _ => false,
        };
        let expected = if self.form == Form::Guarded { "u32" } else { "usize" };
        require!(fits, "expected {expected}, found {found}");
        Ok(())
    }

    fn expect_scalar(&self, operand: Operand, expected: Scalar) -> Verdict {
        self.expect(operand, &Type::Scalar(expected))
    }
}

/// The label that a statement declares, and whether it is a loop.
fn label_of(stmt: &Stmt) -> Option<(Label, bool)> {
    match stmt {
        Stmt::Scope { label, .. } => Some((*label, false)),
        Stmt::Loop { label, .. } => Some((*label, true)),
        Stmt::For(header) => Some((header.label, true)),
        Stmt::Let(..)
        | Stmt::Store { .. }
        | Stmt::Call { .. }
        | Stmt::If { .. }
        | Stmt::Break(_)
        | Stmt::Continue(_)
        | Stmt::Return(_)
        | Stmt::Check { .. }
        | Stmt::Print { .. }
        | Stmt::Barrier(_)
        | Stmt::AtomicStore { .. }
        | Stmt::TextureStore { .. }
        | Stmt::MatrixStore { .. } => None,
    }
}

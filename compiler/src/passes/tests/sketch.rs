//! Writes small kernels in the naive style of the front end.

use crate::analysis::query;
use crate::ir::*;
use proc_macro2::Span;
use std::rc::Rc;

/// `input: &[u32]`
pub const INPUT: ParamId = ParamId(0);
/// `output: &mut [u32]`
pub const OUTPUT: ParamId = ParamId(1);
/// `#[shared] tile: &mut [[u32; 8]; 4]`
pub const TILE: ParamId = ParamId(2);
/// `n: usize`
pub const N: ParamId = ParamId(3);
pub const WORKGROUP: u32 = 32;

/// A `usize`.
pub fn index(value: u32) -> Operand {
    query::integer(Scalar::Usize, value.into())
}

pub fn array(element: Type, len: u32) -> Type {
    Type::Array(Rc::new(element), len)
}

pub fn place(root: Root, indices: &[Operand]) -> Place {
    let path = indices.iter().map(|&index| Step::Element { index, window: None }).collect();
    Place { root, path, span: Span::call_site() }
}

pub fn at(param: ParamId, indices: &[Operand]) -> Place {
    place(Root::Param(param), indices)
}

#[derive(Default)]
pub struct Sketch {
    pub function: Function,
    pub helpers: Vec<Function>,
    pub sites: Vec<Site>,
    labels: u32,
}

impl Sketch {
    pub fn kernel(write: impl FnOnce(&mut Self)) -> Module {
        let mut sketch = Self::default();
        write(&mut sketch);
        sketch.finish()
    }

    pub fn finish(self) -> Module {
        let (word, span) = (Type::Scalar(Scalar::U32), Span::call_site());
        let params = [
            ("input", ParamKind::Slice(Access::Read), word.clone()),
            ("output", ParamKind::Slice(Access::Write), word.clone()),
            ("tile", ParamKind::Shared, array(array(word, 8), 4)),
            ("n", ParamKind::Value, Type::Scalar(Scalar::Usize)),
        ];
        let params = params.map(|(name, kind, ty)| Param::new(name.into(), kind, ty, span)).into();
        let workgroup = [WORKGROUP, 1, 1].map(Extent::Fixed);
        let kernel = Kernel {
            params,
            workgroup,
            body: self.function,
            spill: None,
            subgroups_are_optional: false,
            span,
        };
        Module { kernel, functions: self.helpers, tables: Vec::new(), sites: self.sites }
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.function.body.push(stmt);
    }

    pub fn declare(&mut self, scalar: Scalar) -> ValueId {
        query::add_value(&mut self.function.values, query::temporary(Type::Scalar(scalar)))
    }

    pub fn bind(&mut self, expr: Expr, ty: Type) -> Operand {
        query::bind(&mut self.function.values, &mut self.function.body, expr, ty)
    }

    pub fn scalar(&mut self, expr: Expr, scalar: Scalar) -> Operand {
        self.bind(expr, Type::Scalar(scalar))
    }

    pub fn lane(&mut self) -> Operand {
        self.scalar(Expr::Thread(ThreadValue::LocalIndex), Scalar::Usize)
    }

    pub fn n(&mut self) -> Operand {
        self.scalar(Expr::Param(N), Scalar::Usize)
    }

    pub fn len(&mut self, slice: ParamId) -> Operand {
        self.scalar(Expr::Len(slice), Scalar::Usize)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let ty =
            if op.is_comparison() { Type::Scalar(Scalar::Bool) } else { self.function.type_of(a) };
        self.bind(Expr::Binary(op, a, b), ty)
    }

    /// `a op number`, on `usize`s.
    pub fn with(&mut self, op: BinaryOp, a: Operand, number: u32) -> Operand {
        self.binary(op, a, index(number))
    }

    /// Loads a `u32`.
    pub fn read(&mut self, place: Place) -> Operand {
        self.scalar(Expr::Load(place), Scalar::U32)
    }

    /// Stores an integer as a `u32`.
    pub fn write(&mut self, place: Place, value: Operand) {
        let value = self.scalar(Expr::Cast(value), Scalar::U32);
        self.push(Stmt::Store { place, value });
    }

    pub fn local(&mut self, initial: Operand) -> LocalId {
        let ty = self.function.type_of(initial);
        self.function.locals.push(query::temporary(ty));
        let local = LocalId(self.function.locals.len() as u32 - 1);
        self.set(local, initial);
        local
    }

    pub fn get(&mut self, local: LocalId) -> Operand {
        let ty = self.function.locals[local.index()].ty.clone();
        self.bind(Expr::Load(place(Root::Local(local), &[])), ty)
    }

    pub fn set(&mut self, local: LocalId, value: Operand) {
        self.push(Stmt::Store { place: place(Root::Local(local), &[]), value });
    }

    pub fn check(&mut self, holds: Operand, operands: Vec<Operand>) {
        let site = SiteId(self.sites.len() as u32);
        self.sites.push(Site {
            span: Span::call_site(),
            kind: SiteKind::Panic,
            format: "{}".repeat(operands.len()),
            operands: operands.iter().filter_map(|&it| self.function.scalar_of(it)).collect(),
        });
        self.push(Stmt::Check { holds, site, operands });
    }

    pub fn barrier(&mut self) {
        self.push(Stmt::Barrier(vec![Span::call_site()]));
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn open(&mut self) -> Block {
        std::mem::take(&mut self.function.body)
    }

    /// Gives what was written since [`Self::open`] gave `outer`.
    pub fn close(&mut self, outer: Block) -> Block {
        std::mem::replace(&mut self.function.body, outer)
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = self.open();
        write(self);
        self.close(outer)
    }

    pub fn when(&mut self, condition: Operand, write: impl FnOnce(&mut Self)) {
        let then = self.nested(write);
        self.push(Stmt::If { condition, then, otherwise: Vec::new(), span: Span::call_site() });
    }

    /// `for counter in 0..end`.
    pub fn count(&mut self, end: Operand, write: impl FnOnce(&mut Self, Operand, Label)) {
        let (label, counter) = (self.label(), self.declare(Scalar::Usize));
        let body = self.nested(|this| write(this, Operand::Value(counter), label));
        let (start, step, span) = (index(0), index(1), Span::call_site());
        self.push(Stmt::For(Box::new(ForLoop { label, counter, start, end, step, body, span })));
    }

    /// `while local op limit`.
    pub fn repeat(
        &mut self,
        (local, op, limit): (LocalId, BinaryOp, Operand),
        write: impl FnOnce(&mut Self, Operand, Label),
    ) {
        let label = self.label();
        let body = self.nested(|this| {
            let current = this.get(local);
            let holds = this.binary(op, current, limit);
            let fails = this.scalar(Expr::Unary(UnaryOp::Not, holds), Scalar::Bool);
            this.when(fails, |this| this.push(Stmt::Break(label)));
            write(this, current, label);
        });
        self.push(Stmt::Loop { label, body, span: Span::call_site() });
    }
}

/// How many statements of the kernel pass `test`.
pub fn tally(module: &Module, test: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    visit::walk(&module.kernel.body.body, &mut |stmt| count += usize::from(test(stmt)));
    count
}

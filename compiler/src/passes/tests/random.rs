//! Seeded random kernels, leaning toward edge values and the shapes that the passes look for.

use super::sketch::*;
use crate::analysis::query;
use crate::ir::{BinaryOp::*, *};
use proc_macro2::Span;

const INTEGERS: [Scalar; 9] = {
    use Scalar::*;
    [Usize, Usize, Usize, Isize, U32, I32, U8, I8, U64]
};
const COMPARISONS: [BinaryOp; 8] = [Lt, Lt, Lt, Le, Gt, Ge, Eq, Ne];

pub fn edge_number(rng: &mut fastrand::Rng, scalar: Scalar) -> Literal {
    let (min, max) = fold::bounds(scalar);
    let value = match rng.u8(..10) {
        0 => max - rng.i128(0..5),
        1 => min + rng.i128(0..2),
        2 => (1 << rng.u32(..34)) - rng.i128(0..2),
        3 => -1,
        _ => rng.i128(0..10),
    };
    Literal::integer(scalar, value)
}

pub fn kernel(seed: u64) -> Module {
    let mut helper = Generator::new(!seed);
    helper.helper();
    let mut kernel = Generator::new(seed);
    kernel.sketch.helpers.push(helper.sketch.function);
    kernel.sketch.sites = helper.sketch.sites;
    kernel.values = vec![
        kernel.sketch.lane(),
        kernel.sketch.n(),
        kernel.sketch.len(INPUT),
        kernel.sketch.len(OUTPUT),
    ];
    kernel.declare_locals();
    (0..10).for_each(|_| kernel.stmt(3));
    for (position, local) in kernel.locals.clone().into_iter().enumerate() {
        let value = kernel.sketch.get(local);
        kernel.sketch.write(at(TILE, &[index(3), index(position as u32)]), value);
    }
    kernel.sketch.finish()
}

struct Generator {
    rng: fastrand::Rng,
    sketch: Sketch,
    /// The integers in sight.
    values: Vec<Operand>,
    locals: Vec<LocalId>,
    /// A `[u32; 4]`.
    array: LocalId,
    jumps: Vec<Stmt>,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let (rng, sketch) = (fastrand::Rng::with_seed(seed), Sketch::default());
        Self {
            rng,
            sketch,
            values: Vec::new(),
            locals: Vec::new(),
            array: LocalId(0),
            jumps: Vec::new(),
        }
    }

    /// A `fn(usize, usize) -> usize`.
    fn helper(&mut self) {
        self.sketch.function.params =
            [Scalar::Usize; 2].map(|scalar| self.sketch.declare(scalar)).into();
        self.sketch.function.result = Some(Type::Scalar(Scalar::Usize));
        self.values = self.sketch.function.params.iter().copied().map(Operand::Value).collect();
        self.declare_locals();
        (0..2).for_each(|_| self.stmt(1));
        self.exit();
    }

    fn in_kernel(&self) -> bool {
        self.sketch.function.result.is_none()
    }

    fn exit(&mut self) {
        let result = (!self.in_kernel()).then(|| self.integer(Scalar::Usize, 2));
        self.sketch.push(Stmt::Return(result));
    }

    fn declare_locals(&mut self) {
        let element = self.integer(Scalar::U32, 0);
        let array = self.sketch.bind(Expr::Repeat(element), array(Type::Scalar(Scalar::U32), 4));
        self.array = self.sketch.local(array);
        for _ in 0..3 {
            let scalar = self.pick(&INTEGERS);
            let initial = self.integer(scalar, 0);
            self.locals.push(self.sketch.local(initial));
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn integer(&mut self, scalar: Scalar, depth: u32) -> Operand {
        let value = match self.rng.u8(..if depth == 0 { 5 } else { 14 }) {
            0 | 1 => return Operand::Literal(edge_number(&mut self.rng, scalar)),
            2 if !self.locals.is_empty() => {
                let local = self.pick(&self.locals.clone());
                self.sketch.get(local)
            }
            2 | 3 => self.pick(&self.values.clone()),
            4 => self.values[self.values.len() - 1 - self.rng.usize(..2)],
            _ => self.operation(scalar, depth - 1),
        };
        self.values.push(value);
        self.sketch.scalar(Expr::Cast(value), scalar)
    }

    fn operation(&mut self, scalar: Scalar, depth: u32) -> Operand {
        let (a, b) = (self.integer(scalar, depth), self.integer(scalar, depth));
        let expr = match self.rng.u8(..16) {
            0 => Expr::Unary(self.pick(&[UnaryOp::Neg, UnaryOp::Not]), a),
            1 => Expr::Binary(self.pick(&[Shl, Shr]), a, self.integer(Scalar::U32, 0)),
            2 | 3 => Expr::Math(self.pick(&[MathFn::Min, MathFn::Max]), vec![a, b]),
            4 => Expr::Select { condition: self.condition(depth), then: a, otherwise: b },
            5 => {
                let other = self.pick(&INTEGERS);
                Expr::Cast(self.integer(other, depth + 1))
            }
            6 if self.in_kernel() && scalar == Scalar::Usize => {
                Expr::Call { function: FunctionId(0), args: vec![a, b] }
            }
            _ => Expr::Binary(self.pick(&[Add, Add, Sub, Sub, Mul, Div, Rem, And, Or, Xor]), a, b),
        };
        self.sketch.scalar(expr, scalar)
    }

    fn condition(&mut self, depth: u32) -> Operand {
        let scalar = self.pick(&INTEGERS);
        let expr = match self.rng.u8(..if depth == 0 { 7 } else { 10 }) {
            0 => Expr::Overflows(
                self.pick(&[Add, Sub, Mul]),
                self.integer(scalar, 0),
                self.integer(scalar, 0),
            ),
            7 => Expr::Unary(UnaryOp::Not, self.condition(depth - 1)),
            8 => Expr::Binary(
                self.pick(&[And, Or, Xor, Eq]),
                self.condition(depth - 1),
                self.condition(0),
            ),
            9 => {
                let (condition, arm) = (self.condition(0), self.condition(0));
                let mut arms = [arm, query::boolean(self.rng.bool())];
                self.rng.shuffle(&mut arms);
                Expr::Select { condition, then: arms[0], otherwise: arms[1] }
            }
            _ => Expr::Binary(
                self.pick(&COMPARISONS),
                self.integer(scalar, depth),
                self.integer(scalar, depth),
            ),
        };
        self.sketch.scalar(expr, Scalar::Bool)
    }

    /// A place with the given last index, and the length that bounds it.
    fn element(&mut self, kind: u8, row: Operand, last: Operand) -> (Place, Operand) {
        match kind {
            _ if kind == 0 || !self.in_kernel() => {
                (place(Root::Local(self.array), &[last]), index(4))
            }
            1 => (at(TILE, &[row, last]), index(8)),
            2 | 3 => (at(OUTPUT, &[last]), self.sketch.len(OUTPUT)),
            _ => (at(INPUT, &[last]), self.sketch.len(INPUT)),
        }
    }

    /// Narrows the last step to a sub-slice, and gives its length.
    fn cut(&mut self, place: &mut Place, len: Operand) -> Operand {
        let clamped = |this: &mut Self, limit| {
            let wanted = this.integer(Scalar::Usize, 0);
            this.sketch.scalar(Expr::Math(MathFn::Min, vec![wanted, limit]), Scalar::Usize)
        };
        let end = clamped(self, len);
        let start = clamped(self, end);
        let len = self.sketch.binary(Sub, end, start);
        if let Some(Step::Element { window, .. }) = place.path.last_mut() {
            *window = Some(Window { start, len });
        }
        len
    }

    /// Reads mostly in range, since a stray read leaves nothing to compare.
    fn fetch(&mut self, place: Place, last: Operand, len: Operand) -> Operand {
        if self.rng.u8(..40) == 0 {
            return self.sketch.read(place);
        }
        let result = self.sketch.local(query::integer(Scalar::U32, 7));
        let inside = self.sketch.binary(Lt, last, len);
        self.sketch.when(inside, |sketch| {
            let value = sketch.read(place);
            sketch.set(result, value);
        });
        self.sketch.get(result)
    }

    /// Accesses `count` neighbours, with other statements now and then between them.
    fn accesses(&mut self, count: u32) {
        let (from, to) = (self.rng.u8(..6), self.rng.u8(..4));
        let (row, base) = (self.integer(Scalar::Usize, 0), self.integer(Scalar::Usize, 1));
        let stride =
            if self.in_kernel() && self.rng.u8(..4) == 0 { self.sketch.n() } else { index(count) };
        let (row, base) = (self.sketch.with(And, row, 3), self.sketch.binary(Mul, base, stride));
        let (is_cut, is_conditional) = (self.rng.u8(..5) == 0, self.rng.bool());
        let mut lanes: Vec<_> = (0..count).collect();
        self.rng.shuffle(&mut lanes);
        for lane in lanes {
            let last = self.sketch.with(Add, base, lane);
            let ((mut source, mut len), (mut target, room)) =
                (self.element(from, row, last), self.element(to, row, last));
            if is_cut {
                len = self.cut(&mut source, len);
                self.cut(&mut target, room);
            }
            let value = self.fetch(source, last, len);
            let value = self.sketch.binary(Add, value, query::integer(Scalar::U32, lane.into()));
            self.values.push(value);
            let condition = if is_conditional { self.condition(0) } else { query::boolean(true) };
            self.sketch.when(condition, |sketch| sketch.write(target, value));
            if self.rng.u8(..6) == 0 {
                self.stmt(0);
            }
        }
    }

    fn block(&mut self, depth: u32, jumps: &[Stmt], counter: Option<Operand>) -> Block {
        let (outer, values, targets) = (self.sketch.open(), self.values.len(), self.jumps.len());
        self.jumps.extend_from_slice(jumps);
        self.values.extend(counter);
        (0..self.rng.u8(..4)).for_each(|_| self.stmt(depth - 1));
        match self.rng.u8(..24) {
            0 => self.exit(),
            1..8 if !self.jumps.is_empty() => {
                let jump = self.pick(&self.jumps.clone());
                self.sketch.push(jump);
            }
            _ => {}
        }
        self.values.truncate(values);
        self.jumps.truncate(targets);
        self.sketch.close(outer)
    }

    fn stmt(&mut self, depth: u32) {
        let (label, span) = (self.sketch.label(), Span::call_site());
        let stmt = match self.rng.u8(..if depth == 0 { 7 } else { 15 }) {
            0..3 => {
                let local = self.pick(&self.locals.clone());
                let scalar = self.sketch.function.locals[local.index()].ty.as_scalar().unwrap();
                Stmt::Store {
                    place: place(Root::Local(local), &[]),
                    value: self.integer(scalar, 2),
                }
            }
            3 | 4 => return self.accesses(1),
            5 => {
                let (holds, operand) = (self.condition(1), self.integer(Scalar::U64, 2));
                return self.sketch.check(holds, vec![operand]);
            }
            6 => {
                let count = self.pick(&[1, 2, 4]);
                return self.accesses(count);
            }
            7..11 => {
                let condition = self.condition(1);
                Stmt::If {
                    condition,
                    then: self.block(depth, &[], None),
                    otherwise: self.block(depth, &[], None),
                    span,
                }
            }
            11 => Stmt::Scope { label, body: self.block(depth, &[Stmt::Break(label)], None) },
            12 => self.while_loop(label, depth),
            _ => self.for_loop(label, depth),
        };
        self.sketch.push(stmt);
    }

    fn for_loop(&mut self, label: Label, depth: u32) -> Stmt {
        let scalar = self.pick(&INTEGERS);
        let [start, length, step] = [1, 0, 0].map(|depth| self.integer(scalar, depth));
        let length = self.sketch.binary(And, length, query::integer(scalar, 7));
        let end = if self.rng.u8(..4) == 0 {
            self.integer(scalar, 1)
        } else {
            self.sketch.binary(Add, start, length)
        };
        let step = self
            .sketch
            .scalar(Expr::Math(MathFn::Max, vec![step, query::integer(scalar, 1)]), scalar);
        let (counter, outer) = (self.sketch.declare(scalar), self.sketch.open());
        if self.rng.u8(..3) == 0 {
            self.prefetch(Operand::Value(counter), step, end);
        }
        let mut body = self.sketch.close(outer);
        let rest = self.block(
            depth,
            &[Stmt::Break(label), Stmt::Continue(label)],
            Some(Operand::Value(counter)),
        );
        body.extend(rest);
        Stmt::For(Box::new(ForLoop {
            label,
            counter,
            start,
            end,
            step,
            body,
            span: Span::call_site(),
        }))
    }

    /// Sets a local in every pass but the last.
    fn prefetch(&mut self, counter: Operand, step: Operand, end: Operand) {
        let (local, next) =
            (self.pick(&self.locals.clone()), self.sketch.binary(Add, counter, step));
        let (goes_on, ty) = (
            self.sketch.binary(Lt, next, end),
            self.sketch.function.locals[local.index()].ty.clone(),
        );
        let value = self.sketch.bind(Expr::Cast(next), ty);
        self.sketch.when(goes_on, |sketch| sketch.set(local, value));
    }

    fn while_loop(&mut self, label: Label, depth: u32) -> Stmt {
        let (test, op, by) = self.pick(&[(Lt, Add, 1), (Le, Add, 4), (Gt, Div, 2), (Gt, Sub, 1)]);
        let (start, limit) = (self.integer(Scalar::Usize, 0), self.integer(Scalar::Usize, 0));
        let (local, outer) = (self.sketch.local(start), self.sketch.open());
        let current = self.sketch.get(local);
        let condition = self.sketch.binary(test, current, limit);
        let (inner, next) = (self.sketch.open(), self.sketch.with(op, current, by));
        self.sketch.set(local, next);
        let mut then = self.sketch.close(inner);
        then.extend(self.block(depth, &[Stmt::Break(label), Stmt::Continue(label)], Some(current)));
        let span = Span::call_site();
        self.sketch.push(Stmt::If { condition, then, otherwise: vec![Stmt::Break(label)], span });
        Stmt::Loop { label, body: self.sketch.close(outer), span }
    }
}

//! Follows the numbers of a counted loop that move by a fixed amount for each step of its counter,
//! and writes ahead of the loop the tests that its guards on those are idle.
//!
//! Lines wrap, as the arithmetic does. Each test shows that its own line does not, in any pass.

use crate::analysis::facts::Range;
use crate::analysis::query::{self, Map, constant};
use crate::ir::{
    BinaryOp, Expr, ForLoop, LocalId, MathFn, Operand, Scalar, Stmt, Type, ValueId, visit,
};
use crate::passes::edit::{Editor, word};

/// What a guard comes to where it is idle.
#[derive(Clone, Copy)]
pub enum Idle {
    /// A clamp gives this operand of its own.
    Gives(Operand),
    /// A comparison is true.
    Holds,
}

/// How a value of the loop changes. The operands stand ahead of the loop.
#[derive(Clone, Copy)]
enum Motion {
    Fixed(Operand),
    Line(Line),
    Unknown,
}

/// `first + slope * (counter - start)`, of a 32-bit integer type. The slope is a `u32`.
#[derive(Clone, Copy)]
struct Line {
    first: Operand,
    slope: Operand,
}

/// A limit that a line may have to keep within.
#[derive(Clone, Copy)]
enum Limit {
    AtMost(Operand),
    Below(Operand),
    AtLeast(Operand),
    Above(Operand),
}

pub struct Lines {
    pub idle: Map<ValueId, Idle>,
    /// Whether all of those are idle in every pass.
    pub all_idle: Operand,
    /// For each value that the loop defines.
    motions: Map<ValueId, Motion>,
    stored: Vec<LocalId>,
    /// From the counter's first value to its last, if the loop runs at all.
    reach: Operand,
}

impl Lines {
    pub fn follow(editor: &mut Editor, header: &ForLoop) -> Self {
        let [start, end, step] =
            [header.start, header.end, header.step].map(|it| editor.cast(it, Scalar::U32));
        let length = editor.binary(BinaryOp::Sub, end, start);
        let mut reach = editor.binary(BinaryOp::Sub, length, word(1));
        if constant(step) > Some(1) {
            let steps = editor.binary(BinaryOp::Div, reach, step);
            reach = editor.binary(BinaryOp::Mul, steps, step);
        }
        let counter = Motion::Line(Line { first: header.start, slope: word(1) });
        let mut lines = Self {
            idle: Map::default(),
            all_idle: query::boolean(true),
            motions: [(header.counter, counter)].into_iter().collect(),
            stored: query::stored_locals(&header.body),
            reach,
        };
        visit::walk(&header.body, &mut |stmt| {
            if let &Stmt::Let(value, ref expr) = stmt {
                let fixed = lines.hoisted(editor, value, expr).map(Motion::Fixed);
                let motion = fixed.or_else(|| lines.line(editor, value, expr).map(Motion::Line));
                lines.motions.insert(value, motion.unwrap_or(Motion::Unknown));
            }
        });
        lines
    }

    fn motion(&self, operand: Operand) -> Motion {
        let own = operand.as_value().and_then(|value| self.motions.get(&value));
        own.copied().unwrap_or(Motion::Fixed(operand))
    }

    /// The value, worked out ahead of the loop, if it is the same in each pass and harmless anywhere.
    fn hoisted(&self, editor: &mut Editor, value: ValueId, expr: &Expr) -> Option<Operand> {
        use BinaryOp::{Div, Rem, Shl, Shr};
        let ty = editor.function.values[value.index()].ty.clone();
        let mut can_move = match expr {
            Expr::Param(_) | Expr::Extract(..) => true,
            _ if ty.as_scalar().is_none_or(Scalar::is_float) => false,
            // With any other operand, these may owe their safety to a condition.
            Expr::Binary(Div | Rem | Shl | Shr, _, right) => right.as_literal().is_some(),
            Expr::Load(place) => {
                query::whole_local(place).is_some_and(|it| !self.stored.contains(&it))
            }
            _ => query::is_arithmetic(expr),
        };
        let mut expr = expr.clone();
        expr.for_each_operand_mut(&mut |operand| match self.motion(*operand) {
            Motion::Fixed(ahead) => *operand = ahead,
            Motion::Line(_) | Motion::Unknown => can_move = false,
        });
        can_move.then(|| editor.bind(expr, ty))
    }

    /// Also notes the value as idle, if it is a guard.
    fn line(&mut self, editor: &mut Editor, value: ValueId, expr: &Expr) -> Option<Line> {
        let scalar = editor.function.scalar_of(Operand::Value(value))?;
        match *expr {
            Expr::Binary(op, a, b) if op.is_comparison() => {
                let (line, limit) = self.compared(op, a, b)?;
                self.require(editor, line, limit)?;
                self.idle.insert(value, Idle::Holds);
                None
            }
            _ if !matches!(scalar, Scalar::U32 | Scalar::I32) => None,
            Expr::Cast(a) | Expr::Bitcast(a) => {
                let Motion::Line(line) = self.motion(a) else { return None };
                Some(Line { first: editor.cast(line.first, scalar), ..line })
            }
            Expr::Binary(op, a, b) => combined(editor, op, self.motion(a), self.motion(b)),
            Expr::Math(function @ (MathFn::Min | MathFn::Max), ref args) => {
                let (moving, line, bound) = match [args[0], args[1]].map(|it| self.motion(it)) {
                    [Motion::Line(line), Motion::Fixed(bound)] => (args[0], line, bound),
                    [Motion::Fixed(bound), Motion::Line(line)] => (args[1], line, bound),
                    _ => return None,
                };
                let limit = if function == MathFn::Min { Limit::AtMost } else { Limit::AtLeast };
                self.require(editor, line, limit(bound))?;
                self.idle.insert(value, Idle::Gives(moving));
                Some(line)
            }
            _ => None,
        }
    }

    /// The line and the limit, if the comparison is true just where a line keeps within a limit.
    fn compared(&self, op: BinaryOp, a: Operand, b: Operand) -> Option<(Line, Limit)> {
        use BinaryOp::{Ge, Gt, Le, Lt};
        use Motion::{Fixed, Line};
        Some(match (op, self.motion(a), self.motion(b)) {
            (Lt, Line(it), Fixed(to)) | (Gt, Fixed(to), Line(it)) => (it, Limit::Below(to)),
            (Le, Line(it), Fixed(to)) | (Ge, Fixed(to), Line(it)) => (it, Limit::AtMost(to)),
            // A way out of the loop is often written like this, and is not likely to be true.
            (Ge, Line(it), Fixed(to)) if constant(to) == Some(0) => (it, Limit::AtLeast(to)),
            (Gt, Line(it), Fixed(to)) if constant(to) == Some(0) => (it, Limit::Above(to)),
            _ => return None,
        })
    }

    /// Adds the test that the line keeps within the limit, unless it is known to fail.
    fn require(&mut self, editor: &mut Editor, line: Line, limit: Limit) -> Option<()> {
        use BinaryOp::{And, Div, Ge, Gt, Le, Lt, Sub};
        let scalar = editor.function.scalar(line.first);
        // A slope that is not known is taken to rise. If it falls, it is so large that the test fails.
        let falls_by = constant(line.slope).map(|it| (1 << 32) - it).filter(|&it| it <= 1 << 31);
        let (op, bound) = match limit {
            Limit::AtMost(bound) => (Le, bound),
            Limit::Below(bound) => (Lt, bound),
            Limit::AtLeast(bound) => (Ge, bound),
            Limit::Above(bound) => (Gt, bound),
        };
        let starts_within = editor.binary(op, line.first, bound);

        // It heads either for the limit, or for the end of its type.
        let all = Range::of_type(scalar);
        let last = match (op, falls_by) {
            (Le, None) | (Ge, Some(_)) => bound,
            (Lt, None) => editor.binary(Sub, bound, query::integer(scalar, 1)),
            (Gt, Some(_)) => editor.binary(BinaryOp::Add, bound, query::integer(scalar, 1)),
            (_, None) => query::integer(scalar, all.high),
            (_, Some(_)) => query::integer(scalar, all.low),
        };
        let (room, speed) = match falls_by {
            Some(speed) => (editor.binary(Sub, line.first, last), word(speed as u32)),
            None => (editor.binary(Sub, last, line.first), line.slope),
        };
        let room = editor.cast(room, Scalar::U32);
        let ends_within = match constant(speed) {
            Some(0 | 1) => editor.binary(Le, self.reach, room),
            Some(_) => {
                let steps = editor.binary(Div, room, speed);
                editor.binary(Le, self.reach, steps)
            }
            None => product_is_at_most(editor, [self.reach, speed], room),
        };

        let tests = [starts_within, ends_within];
        if tests.contains(&query::boolean(false)) {
            return None;
        }
        for test in tests.into_iter().filter(|test| test.as_literal().is_none()) {
            self.all_idle = match self.all_idle {
                Operand::Literal(_) => test,
                earlier => editor.binary(And, earlier, test),
            };
        }
        Some(())
    }
}

/// A test that may fail for a product of 32 bits. A division would be exact, but costs a short loop more
/// than its guards do.
fn product_is_at_most(editor: &mut Editor, factors: [Operand; 2], limit: Operand) -> Operand {
    use BinaryOp::{Add, And, Le, Mul};
    let [a, b] = factors.map(|factor| match constant(factor) {
        Some(known) => word((known as u32).leading_zeros()),
        None => {
            editor.bind(Expr::Math(MathFn::LeadingZeros, vec![factor]), Type::Scalar(Scalar::U32))
        }
    });
    let spare_bits = editor.binary(Add, a, b);
    let cannot_wrap = editor.binary(Le, word(32), spare_bits);
    let product = editor.binary(Mul, factors[0], factors[1]);
    let fits = editor.binary(Le, product, limit);
    editor.binary(And, cannot_wrap, fits)
}

/// The line that an operation makes of a line and another operand.
fn combined(editor: &mut Editor, op: BinaryOp, a: Motion, b: Motion) -> Option<Line> {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let as_line = |motion| match motion {
        Motion::Fixed(first) => Some(Line { first, slope: word(0) }),
        Motion::Line(line) => Some(line),
        Motion::Unknown => None,
    };
    let (left, right) = (as_line(a)?, as_line(b)?);
    let slope = match (op, a, b) {
        (Add | Sub, ..) => editor.binary(op, left.slope, right.slope),
        (Mul, Motion::Line(line), Motion::Fixed(by))
        | (Mul, Motion::Fixed(by), Motion::Line(line)) => {
            let by = editor.cast(by, Scalar::U32);
            editor.binary(Mul, by, line.slope)
        }
        (Shl, Motion::Line(line), Motion::Fixed(by @ Operand::Literal(_))) => {
            editor.binary(Shl, line.slope, by)
        }
        _ => return None,
    };
    Some(Line { first: editor.binary(op, left.first, right.first), slope })
}

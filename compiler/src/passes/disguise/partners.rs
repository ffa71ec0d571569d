//! Finds the comparisons that a driver could join with another into a three-way comparison.
//!
//! A driver inlines every call, so the two may lie in different functions. It may find too many.

use crate::analysis::query::{Map, constant};
use crate::ir::{BinaryOp, Expr, Function, Operand, Stmt, visit};

fn for_each_comparison(function: &Function, mut visit: impl FnMut(BinaryOp, Operand, Operand)) {
    visit::walk(&function.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Binary(op, a, b)) = *stmt
            && op.is_comparison()
        {
            visit(op, a, b);
        }
    });
}

/// One side of a comparison. Constants go by their value, so that neighbours can be looked up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Constant(i128),
    Other(Operand),
}

impl Side {
    fn of(operand: Operand) -> Self {
        constant(operand).map_or(Self::Other(operand), Self::Constant)
    }
}

/// How a function compares each pair of numbers.
#[derive(Default)]
pub struct Comparisons(Map<(Side, Side), Vec<BinaryOp>>);

impl Comparisons {
    pub fn of(function: &Function) -> Self {
        let mut found = Self::default();
        for_each_comparison(function, |op, a, b| {
            let ops = found.0.entry((Side::of(a), Side::of(b))).or_default();
            if !ops.contains(&op) {
                ops.push(op);
            }
        });
        found
    }

    /// Whether another test of the same numbers could make a three-way comparison with this one.
    pub fn has_partner(&self, op: BinaryOp, a: Operand, b: Operand) -> bool {
        let (a, b) = (Side::of(a), Side::of(b));
        // To the driver, `x >= 8` is `x > 7`.
        let alike = |side| match side {
            Side::Constant(value) => (value - 2..=value + 2).map(Side::Constant).collect(),
            Side::Other(_) => vec![side],
        };
        let ops_on = |pair| self.0.get(&pair).into_iter().flatten();
        alike(a).into_iter().any(|left| {
            alike(b).into_iter().any(|right| {
                ops_on((left, right)).any(|&other| (left, other, right) != (a, op, b))
                    || ops_on((right, left)).next().is_some()
            })
        })
    }
}

/// The families of a comparison's sides, the greater first. A constant has none.
type Pair = [Option<usize>; 2];

/// Which functions compare each pair of *families*. Values are of one family if a call passes one as
/// the other, or if one is made of the other and constants, which two functions could do alike.
pub struct Crossings {
    /// The number of each function's first value.
    firsts: Vec<usize>,
    /// For each value, one of its family that is nearer the head.
    elders: Vec<usize>,
    compared_in: Map<Pair, Vec<usize>>,
}

impl Crossings {
    /// `functions` start with the helpers, in their order.
    pub fn of(functions: &[&Function]) -> Self {
        let mut this = Self { firsts: Vec::new(), elders: Vec::new(), compared_in: Map::default() };
        for function in functions {
            this.firsts.push(this.elders.len());
            this.elders.extend(this.elders.len()..this.elders.len() + function.values.len());
        }
        let mut results = vec![Vec::new(); functions.len()];
        for (at, function) in functions.iter().enumerate() {
            visit::walk(&function.body, &mut |stmt| this.follow(at, stmt, functions, &mut results));
        }
        for (at, function) in functions.iter().enumerate() {
            for_each_comparison(function, |_, a, b| {
                let pair = this.pair(at, a, b);
                let functions = this.compared_in.entry(pair).or_default();
                functions.extend((functions.last() != Some(&at)).then_some(at));
            });
        }
        this
    }

    /// Whether another function may compare the same numbers. A constant may be an argument there.
    pub fn has_partner(&mut self, function: usize, a: Operand, b: Operand) -> bool {
        let [a, b] = self.pair(function, a, b);
        let mut comparing = [[a, b], [a, None], [b, None]]
            .into_iter()
            .filter_map(|pair| self.compared_in.get(&pair));
        comparing.any(|functions| functions.iter().any(|&other| other != function))
    }

    /// `results` has what each function so far returns.
    fn follow(
        &mut self,
        at: usize,
        stmt: &Stmt,
        functions: &[&Function],
        results: &mut [Vec<Operand>],
    ) {
        if let Stmt::Call { function, args } | Stmt::Let(_, Expr::Call { function, args }) = stmt {
            for (&param, &arg) in functions[function.index()].params.iter().zip(args) {
                self.join((function.index(), Operand::Value(param)), (at, arg));
            }
        }
        if let Stmt::Return(result) = *stmt {
            results[at].extend(result);
        }
        let Stmt::Let(value, expr) = stmt else { return };
        let (within, sources) = match expr {
            Expr::Call { function, .. } => (function.index(), &results[function.index()][..]),
            Expr::Construct(parts) => (at, &parts[..]),
            Expr::Unary(_, a) | Expr::Cast(a) | Expr::Bitcast(a) | Expr::Extract(a, _) => {
                (at, &[*a][..])
            }
            Expr::Binary(op, a, Operand::Literal(_)) | Expr::Binary(op, Operand::Literal(_), a)
                if !op.is_comparison() =>
            {
                (at, &[*a][..])
            }
            _ => return,
        };
        sources
            .iter()
            .for_each(|&source| self.join((at, Operand::Value(*value)), (within, source)));
    }

    fn join(&mut self, a: (usize, Operand), b: (usize, Operand)) {
        if let Some((a, b)) = self.family(a.0, a.1).zip(self.family(b.0, b.1)) {
            self.elders[a.max(b)] = a.min(b);
        }
    }

    fn pair(&mut self, function: usize, a: Operand, b: Operand) -> Pair {
        let (a, b) = (self.family(function, a), self.family(function, b));
        [a.max(b), a.min(b)]
    }

    fn family(&mut self, function: usize, operand: Operand) -> Option<usize> {
        let mut value = self.firsts[function] + operand.as_value()?.index();
        while self.elders[value] != value {
            self.elders[value] = self.elders[self.elders[value]];
            value = self.elders[value];
        }
        Some(value)
    }
}

//! A product as its caller describes it. Each way to record one checks it first, and makes one node.

use super::operand::{Form, Operand};
use super::routes;
use crate::algo::matrix::check_size;
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::recording::{Composite, Size};
use crate::{Graph, Slot};

/// The product `a·b`, before it is recorded. Sums and results are `f32`.
///
/// The factors may differ in type, and either may be [quantised](super::quantise). If one is a
/// [`Batch`], there is a product for each of its matrices, and the other is a batch as long or one
/// matrix that all share.
///
/// ```
/// use kernelgraph::algo::{Matrix, Product};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let x = Matrix::new(g.upload(&[1.0_f32, 2.0]), 1, 2);
/// let weights = Matrix::new(g.upload(&[1.0, 1.0, 0.0, -1.0].map(f16::from_f32)), 2, 2);
/// let y = g.upload(&[10.0, 20.0]);
/// Product::new(x, weights.transposed()).add_to(&g, y);
/// let y = g.read(y);
/// assert_eq!(g.run()?[y], [13.0, 18.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a product does nothing until `record`, `store` or `add_to` puts it in a graph"]
pub struct Product {
    pub(super) a: Form,
    pub(super) b: Form,
    call: Call,
}

/// What the user wrote, in whose words errors and plans speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Call {
    Product,
    Matmul,
    Matvec,
}

impl Product {
    /// `a` needs a column for each row of `b`.
    pub fn new(a: impl Into<Operand>, b: impl Into<Operand>) -> Self {
        Self { a: a.into().0, b: b.into().0, call: Call::Product }
    }

    /// Gives a new slot with the result, row by row. Those of a batch follow one another.
    #[must_use]
    #[track_caller]
    pub fn record(self, g: &Graph) -> Slot<f32> {
        if let Err(problem) = self.check(g) {
            g.refuse(self.name(), problem);
            return g.zeros(self.size().most);
        }
        if self.has_no_terms() {
            return g.zeros(self.size().most).sized(self.size());
        }
        let c = g.result(self.name(), self.size());
        let composite = Composite { outputs: vec![c.erased()], ..self.composite() };
        g.composite(self.name(), composite, move |g| self.compute_packed(g, c));
        self.derive_new(g, c);
        c
    }

    pub(super) fn called(self, call: Call) -> Self {
        Self { call, ..self }
    }

    pub(super) fn name(self) -> &'static str {
        match self.call {
            Call::Product => "Product",
            Call::Matmul => "matmul",
            Call::Matvec => "matvec",
        }
    }

    /// The names of `b`, and of what is as long as the depth.
    fn names_of_b(self) -> [&'static str; 2] {
        if self.call == Call::Matvec { ["x", "`x`"] } else { ["b", "each column of `b`"] }
    }

    /// The rows and the columns of each result.
    pub(super) fn sizes(self) -> [Size; 2] {
        [self.a.sizes()[0], self.b.sizes()[1]]
    }

    /// How many results there are.
    pub(super) fn members(self) -> usize {
        self.a.count().or(self.b.count()).unwrap_or(1)
    }

    /// The elements of all results.
    pub(super) fn size(self) -> Size {
        let [rows, columns] = self.sizes();
        let each =
            if columns.varies() { columns.times(rows.most) } else { rows.times(columns.most) };
        each.times(self.members())
    }

    /// Two depths that follow one count may have room for different lengths.
    fn most_depth(self) -> usize {
        self.a.sizes()[1].most.min(self.b.sizes()[0].most)
    }

    pub(super) fn has_no_terms(self) -> bool {
        self.size().most == 0 || self.most_depth() == 0
    }

    /// The product whose results are the transposes of this one's.
    pub(super) fn transposed(self) -> Self {
        Self { a: self.b.transposed(), b: self.a.transposed(), ..self }
    }

    pub(super) fn check(self, g: &Graph) -> Result<(), Problem> {
        self.a.check(g, "a")?;
        self.b.check(g, self.names_of_b()[0])?;
        let sizes @ [[rows, depth], [b_depth, columns]] = [self.a.sizes(), self.b.sizes()];
        let [a, b] = sizes.map(|sides| sides.map(|side| side.most));
        if depth.most != b_depth.most && !(depth.is_counted() && b_depth.is_counted()) {
            return Err(match self.call {
                Call::Matvec => Problem::WrongVectorLength { a, len: b_depth.most },
                _ => Problem::UnequalDepths { a, b },
            });
        }
        let varies = |sides: [Size; 2]| sides.iter().any(Size::varies);
        match [self.a.count(), self.b.count()] {
            [Some(a), Some(b)] if a != b => Err(Problem::UnequalBatches { a, b }),
            [None, Some(_)] if varies(sizes[0]) => Err(Problem::BatchVaries { param: "a" }),
            [Some(_), None] if varies(sizes[1]) => Err(Problem::BatchVaries { param: "b" }),
            _ if rows.varies() && columns.varies() => Err(Problem::BothSidesVary),
            _ => check_size([rows.most.saturating_mul(self.members()), columns.most]),
        }
    }

    /// Its node, which has no outputs yet.
    pub(super) fn composite(self) -> Composite {
        let [b_name, b_column] = self.names_of_b();
        let named = |name, factor: Form| factor.slots().into_iter().map(move |slot| (name, slot));
        Composite {
            inputs: named("a", self.a).chain(named(b_name, self.b)).collect(),
            pairs: vec![[("each row of `a`", self.a.sizes()[1]), (b_column, self.b.sizes()[0])]],
            ..Composite::default()
        }
    }

    /// Records the dispatches that fill `c`, which has the product's [size](Self::size).
    pub(super) fn compute_packed(self, g: &Graph, c: Slot<f32>) {
        // A single row and a single column lie in memory alike.
        let product = if self.sizes()[0] == 1.into() { self.transposed() } else { self };
        let [rows, columns] = product.sizes();
        let first = Matrix::of_result(c, rows, columns.most);
        match self.members() {
            1 => product.route(g, first.into()),
            count => product.route(g, first.batch(count, rows.most * columns.most)),
        }
    }

    /// The same for a `c` of its shape, which is trimmed and whose rows are contiguous.
    pub(super) fn compute(self, g: &Graph, c: Batch<f32>) {
        match self.sizes() {
            [rows, columns] if rows == 1.into() => {
                let first = Matrix::of_result(c.first.data, columns, 1);
                self.transposed().route(g, Batch { first, ..c });
            }
            _ => self.route(g, c),
        }
    }

    fn route(self, g: &Graph, c: Batch<f32>) {
        let ([rows, columns], depth) = (self.sizes(), self.most_depth());
        let (a, b) = (self.a.trimmed([rows.most, depth]), self.b.trimmed([depth, columns.most]));
        routes::record(g, a, b, c);
    }
}

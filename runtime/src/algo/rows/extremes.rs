//! The index of the least or the greatest element. Each element becomes a rank and its index, of
//! which the highest rank wins, and among equals the lowest index.

use super::passes::Rows;
use super::team::{Teams, fold_part};
use crate::algo::Matrix;
use crate::algo::operator::Reduction;
use crate::graph::Part;
use crate::recording::{Composite, Hooks};
use crate::{Graph, Slot, gpu, kernel};
use bytemuck::Pod;

/// The index of the least element, as a `u32`. Among equals it is the first. NaN is ignored, and
/// with nothing else to choose from the index is `u32::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgMin;

/// As [`ArgMin`], for the greatest element.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let best = g.read(algo::reduce(&g, g.upload(&[0.5_f32, 2.0, -1.0, 2.0]), algo::ArgMax));
/// assert_eq!(g.run()?[best], [1]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgMax;

#[gpu]
const THREADS: usize = 256;

#[gpu]
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
    /// The candidates of an earlier pass.
    Ranked,
}

/// A rank, and the index that has it.
#[gpu]
type Candidate = [u32; 2];

#[gpu]
const NOBODY: Candidate = [0, u32::MAX];

#[gpu]
fn candidate(bits: u32, index: u32, kind: Kind, seeks_least: bool) -> Candidate {
    let (sign, size) = (1 << 31, bits & !(1 << 31));
    let rank = match kind {
        Kind::Signed => bits ^ sign,
        Kind::Float if size > f32::INFINITY.to_bits() => return NOBODY,
        // Both zeros get one rank.
        Kind::Float if bits >= sign => sign - size,
        Kind::Float => sign + size,
        _ => bits,
    };
    [if seeks_least { !rank } else { rank }, index]
}

/// It reads `x` or else `earlier`, and writes `found` or else `later`.
#[kernel(workgroup = THREADS)]
#[allow(clippy::too_many_arguments)]
fn find_extremes(
    #[__hook] x: &[u32],
    earlier: &[Candidate],
    later: &mut [Candidate],
    #[__hook] found: &mut [u32],
    teams: Teams,
    first_column: u32,
    #[spec] kind: Kind,
    #[spec] seeks_least: bool,
    #[spec] is_last: bool,
    #[shared] cells: &mut [Candidate; THREADS],
) {
    let load = |at: usize, column: usize| match kind {
        Kind::Ranked => earlier[at],
        _ => candidate(x[at], first_column + column as u32, kind, seeks_least),
    };
    let better = |a: Candidate, b: Candidate| {
        if a[0] > b[0] || (a[0] == b[0] && a[1] < b[1]) { a } else { b }
    };
    match fold_part(teams, cells, NOBODY, load, &better) {
        Some((at, [_, index])) if is_last => found[at] = index,
        Some((at, best)) => later[at] = best,
        None => {}
    }
}

#[derive(Clone, Copy)]
struct Search {
    kind: Kind,
    seeks_least: bool,
}

impl Search {
    #[track_caller]
    fn record<T: Pod>(self, g: &Graph, what: &'static str, x: Slot<T>, rows: Rows<T>) -> Slot<u32> {
        let found = g.result(what, rows.count);
        g.composite(what, Composite::new([("x", x)], found), move |g| {
            for (rows, found) in rows.in_bands(g, found) {
                let mut rest = self.record_pass(g, rows, found);
                while let Some(rows) = rest {
                    rest = Self { kind: Kind::Ranked, ..self }.record_pass(g, rows, found);
                }
            }
        });
        found
    }

    /// Gives what is left to search, if anything.
    fn record_pass<T: Pod>(
        self,
        g: &Graph,
        rows: Rows<T>,
        found: Slot<u32>,
    ) -> Option<Rows<Candidate>> {
        let (Self { kind, seeks_least }, pass) = (self, rows.pass(g, THREADS, true));
        let (is_first, is_last) = (kind != Kind::Ranked, pass.is_last());
        let (later, none) =
            (g.workspace(if is_last { 0 } else { pass.totals() }), g.workspace::<u32>(0));
        for piece in &pass.pieces {
            let kernel = FindExtremes {
                x: if is_first { piece.data.cast() } else { none },
                earlier: if is_first { none.cast() } else { piece.data.cast() },
                later: if is_last { later } else { later.slice(piece.totals.clone()) },
                found: if is_last { found } else { none },
                teams: piece.teams,
                first_column: piece.first_column as u32,
                kind,
                seeks_least,
                is_last,
            };
            let hooks = Hooks::new(
                (is_first && rows.is_dense()).then_some("x"),
                is_last.then_some("found"),
            );
            let part = Part { followers: &piece.followers, hooks, ..Part::default() };
            g.dispatch_part(kernel, Some(piece.grid), part);
        }
        (!is_last).then(|| pass.next(later))
    }
}

macro_rules! searches {
    ($($reduction:ident on $ty:ty: $search:expr;)*) => {$(
        impl Reduction<$ty> for $reduction {
            type Output = u32;

            fn record_whole(g: &Graph, x: Slot<$ty>) -> Slot<u32> {
                $search.record(g, "reduce", x, Rows::single(x))
            }

            fn record_each_row(g: &Graph, x: Matrix<$ty>) -> Slot<u32> {
                $search.record(g, "reduce_rows", x.data, Rows::of(x))
            }
        }
    )*};
}

searches! {
    ArgMin on u32: Search { kind: Kind::Unsigned, seeks_least: true };
    ArgMin on i32: Search { kind: Kind::Signed, seeks_least: true };
    ArgMin on f32: Search { kind: Kind::Float, seeks_least: true };
    ArgMax on u32: Search { kind: Kind::Unsigned, seeks_least: false };
    ArgMax on i32: Search { kind: Kind::Signed, seeks_least: false };
    ArgMax on f32: Search { kind: Kind::Float, seeks_least: false };
}

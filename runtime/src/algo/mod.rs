//! Fast building blocks, each written as safe kernels.
//!
//! Every function records nodes in a graph, returns new slots and leaves its input alone. A mistake
//! surfaces when the graph is compiled, with the line of the call.

mod built_in;
mod compact;
mod matmul;
mod operator;
mod pieces;
mod reduce;
mod scan;
mod scatter;
mod sort;
mod tile;

pub use built_in::{Max, Min, Sum};
pub use compact::compact;
pub use kernelgraph_macros::operator;
pub use matmul::{Factor, Matrix, matmul, matvec};
pub use operator::Operator;
pub use reduce::reduce;
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{SortKey, sort, sort_by_key};

/// What the code from [`operator`] names. It is no part of the interface.
#[doc(hidden)]
pub mod generated {
    pub use super::operator::{Combine, ScanKind};
    pub use super::reduce::Reduce;
    pub use super::scan::Scan;
    pub use super::tile::{cells, rows, threads};
}

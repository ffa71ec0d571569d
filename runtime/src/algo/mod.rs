//! Fast building blocks, each written as safe kernels.
//!
//! Every function records one node in a graph, returns new slots and leaves its input alone, but a
//! [`Product`] can also store where you say. Each follows the length of that input, if that [varies](crate::Slot::first). A mistake surfaces when
//! the graph is compiled, with the line of the call.

mod arithmetic;
mod batch;
mod built_in;
mod compact;
mod gather;
pub(crate) mod gradient;
mod layout;
mod look_back;
mod matmul;
mod matrix;
mod narrow;
mod operator;
mod pieces;
mod reduce;
mod rows;
mod scan;
mod short_scan;
mod sort;
mod tile;

pub use batch::Batch;
pub use built_in::{Max, Min, Sum};
pub use compact::compact;
pub use kernelgraph_macros::operator;
pub use matmul::{
    Bits, Destination, Factor, Normalised, Operand, Product, Quantised, QuantisedMatrix, matmul,
    matvec, quantise,
};
pub use matrix::Matrix;
pub use operator::{Operator, Reduction};
pub use reduce::reduce;
pub use rows::{ArgMax, ArgMin, reduce_rows};
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{Order, SortKey, sort, sort_by_key, sort_by_key_with, sort_with, top_k, top_k_with};

/// What the code from [`operator`] names. It is no part of the interface.
#[doc(hidden)]
pub mod generated {
    pub use super::operator::{Combine, ScanKind};
    pub use super::reduce::Reduce;
    pub use super::rows::ReduceRows;
    pub use super::scan::Scan;
    pub use super::tile::{cells, rows, threads};
}

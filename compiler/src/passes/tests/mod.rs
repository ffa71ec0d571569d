//! Tests of the passes on IR that is written by hand or at random.

mod differential;
mod proofs;
pub mod random;
mod shape;
pub mod sketch;
mod uniformity;

//! Tests of the passes on IR that is written by hand or at random.

mod differential;
mod proofs;
mod random;
mod shape;
mod sketch;
mod uniformity;

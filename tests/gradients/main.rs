//! Gradients of kernels and of graphs. Expected values are closed forms, or finite differences.

mod algorithms;
mod arithmetic;
mod common;
mod control;
mod graph_loops;
mod graphs;
mod memory;
mod mistakes;
mod products;
mod random;
#[allow(dead_code)]
#[path = "../runtime/support.rs"]
mod support;
mod workgroups;

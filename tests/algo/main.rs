//! `kernelgraph::algo` against plain host loops, on every kind of device and under the sanitizer.

// In a browser, this crate stands in for the test harness.
#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod compact;
mod fusion;
mod lengths;
mod matmul;
mod mistakes;
mod normalised;
mod numbers;
mod operators;
mod products;
mod reduce;
mod rows;
mod scan;
mod sort;
mod steps;
mod support;
mod top_k;

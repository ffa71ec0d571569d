//! `kernelgraph::algo` against plain host loops, on every kind of device and under the sanitizer.

mod compact;
mod matmul;
mod mistakes;
mod operators;
mod reduce;
mod scan;
mod sort;
mod support;

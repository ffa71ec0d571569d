//! `kernelgraph::algo` against plain host loops, on every kind of device and under the sanitizer.

mod support;

//! Graphs, plans and devices, on a wgpu adapter and on the CPU executor.

#![forbid(unsafe_code)]

// In a browser, this crate stands in for the test harness and for `pollster`.
#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness as pollster;

mod awaiting;
mod brief;
#[cfg(target_family = "wasm")]
mod browser;
// A page has no environment, no files and no choice of adapters.
#[cfg(not(target_family = "wasm"))]
mod devices;
mod edges;
mod faults;
mod indirect;
mod interop;
mod kernels;
mod lengths;
mod limits;
mod loops;
mod memory;
mod mistakes;
mod narrow_stores;
mod planning;
mod plans;
mod random;
mod replay;
mod scratch;
mod seeing;
mod support;
mod transfers;

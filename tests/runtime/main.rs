//! Graphs, plans and devices, on a wgpu adapter and on the CPU executor.

#![forbid(unsafe_code)]

mod brief;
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

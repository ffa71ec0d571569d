//! GPU kernels written in plain Rust, run by a graph that plans barriers, memory and transfers.

pub use {bytemuck, glam, wgpu};

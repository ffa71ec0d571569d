//! Tests that hand our output to other tools.

mod browser;
mod shaders;
mod snapshots;
mod translation;

//! Tests that hand our output to other tools.

mod browser;
#[path = "../browser/runner/chromium.rs"]
mod chromium;
mod shaders;
mod snapshots;
mod translation;

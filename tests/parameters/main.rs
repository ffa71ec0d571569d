//! What makes kernels short: views, workgroup operations, `Packed`, and buffers that travel together.

mod bundles;
mod common;
mod groups;
mod packed;
mod shared;
mod slots;
#[allow(dead_code)]
#[path = "../runtime/support.rs"]
mod support;
mod views;

use common::{noise, on_all};

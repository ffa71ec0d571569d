//! Textures as wgpu has them. A range of a root's bytes stands for the layers that hold it.

mod copies;
mod memory;

pub(super) use copies::{Rows, TextureCopies, TextureCopy};
pub use memory::wgpu_descriptor;
pub(super) use memory::{GpuTexture, TexturePart, ViewRecipe};

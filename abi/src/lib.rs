//! What `kernelgraph`'s compiler and runtime must agree on. Use it through that crate.
//!
//! The compiler runs during the build and the runtime in the program, so neither can ask the other.
//! Shaders run without bounds checks, which makes a number on which they differ a memory error.
//! Each such number, and each name that passes between them, is written here once.

mod first_use;
pub mod hook;
pub mod launch;
mod layouts;
pub mod markup;
mod param;
pub mod premise;
pub mod report;
pub mod reverse;
mod scalar;
mod shader;
mod subgroup;
pub mod texture;

pub use first_use::{Coordinate, FirstUse, HostNumber, HostProduct, Sweep, WritePattern};
pub use layouts::layouts_in_wgsl;
pub use param::{Access, Extent, Param, ParamKind, Shape, SpecType};
pub use report::SiteKind;
pub use scalar::Scalar;
pub use shader::{NarrowStore, ParamCode, Section};
pub use subgroup::SubgroupOp;

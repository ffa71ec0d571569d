//! Everything between the front end's IR and the WGSL writer.

pub mod uniformity;

use crate::ir::Module;

pub fn optimise(module: &Module, _checked: bool) -> Module {
    module.clone()
}

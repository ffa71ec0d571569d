//! The shared layouts, for the runtime's hand-written shaders.

use crate::{launch, report};

/// The declarations that each of those shaders starts with.
pub fn layouts_in_wgsl() -> String {
    let constants = [
        ("AXIS_LIMIT", launch::AXIS_LIMIT as usize),
        ("LOG_LENGTH", report::LOG_LENGTH),
        ("LOG_LENGTH_AT_PASS_END", report::LOG_LENGTH_AT_PASS_END),
        ("FAULTS", report::FAULTS),
        ("FAULT_WORDS", report::FAULT_WORDS),
        ("FIRST_FAULT", report::FIRST_FAULT),
        ("BAD_COUNTS", report::BAD_COUNTS),
        ("FIRST_BAD_COUNTS", report::FIRST_BAD_COUNTS),
        ("LOG", report::LOG),
        ("PASS_END", report::PASS_END as usize),
    ];
    let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n"));
    launch::GRID_STRUCT.to_owned() + &constants.concat()
}

//! What generated code calls. It is reached through `__private`, and is no part of the interface.

pub mod claims;
pub mod derivative;
pub mod mirror;
pub mod pins;
pub mod value;

//! Questions about the IR, asked by the passes and by the writers.
//!
//! Nothing here rewrites a module, and nothing depends on a later stage. An answer that a proof may
//! rest on errs on the safe side, and comes from a match that names every form of the IR.

pub mod barriers;
pub mod demands;
pub mod facts;
pub mod first_use;
pub mod nesting;
pub mod query;
pub mod reach;
pub mod survey;
pub mod traits;
pub mod uniformity;
pub mod unwritten;

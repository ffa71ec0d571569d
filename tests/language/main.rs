//! The kernel language: whatever compiles computes what rustc's build of the same code computes.
//!
//! Code that overflows on purpose is in `tests/wrapping`, which is built without overflow checks.

// In a browser, this crate stands in for the test harness and for `pollster`.
#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness as pollster;

mod abstraction;
mod borrowed_code;
mod bytes;
mod control;
mod data;
mod deref;
mod faults;
mod floats;
mod gpu;
mod integers;
mod iterators;
mod kept_closures;
mod library;
mod linking;
mod locals;
mod macros;
mod nesting;
mod oracle;
mod ordinary_code;
mod overrides;
mod range_ends;
mod references;
mod resumption;
mod shadowing;
#[cfg(target_pointer_width = "64")]
#[rustfmt::skip]
mod sizes;
mod slices;
mod statics;
mod vectors;

//! Each file in `tests/ui` holds one mistake, and the `.stderr` beside it what the user is told.
//!
//! `TRYBUILD=overwrite` accepts new messages.

mod built;

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

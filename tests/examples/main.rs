//! Runs every example on every kind of device. Each checks its own result, and fails if it is wrong.

mod support;

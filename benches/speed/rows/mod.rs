//! The rows, in groups.

mod plain_matmul;
mod saxpy;

use crate::harness::Bench;

pub fn measure(bench: &mut Bench) {
    saxpy::rows(bench);
    plain_matmul::rows(bench);
}

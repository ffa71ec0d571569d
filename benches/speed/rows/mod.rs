//! The rows, in groups.

mod cpu;
mod everyday;
mod fused;
mod gradients;
mod language_model;
mod matmul;
mod overhead;
mod plain_matmul;
mod planner;
mod primitives;
mod replay;
mod saxpy;
mod short_forms;
mod textures;
mod training;
mod transfers;

use crate::harness::Bench;

pub fn measure(bench: &mut Bench) {
    overhead::rows(bench);
    replay::rows(bench);
    transfers::rows(bench);
    planner::rows(bench);
    saxpy::rows(bench);
    short_forms::rows(bench);
    textures::rows(bench);
    plain_matmul::rows(bench);
    matmul::rows(bench);
    primitives::rows(bench);
    fused::rows(bench);
    everyday::rows(bench);
    gradients::rows(bench);
    training::rows(bench);
    language_model::rows(bench);
    cpu::rows(bench);
}

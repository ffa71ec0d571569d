//! A chain of beads on springs, thrown through the air.

use kernelgraph::{algo, prelude::*};

const TIME_STEPS: usize = 1000;

#[gpu]
pub const BEADS: usize = 16;
#[gpu]
const SECONDS_A_STEP: f32 = 0.002;
/// In metres.
#[gpu]
const LINK: f32 = 0.1;
/// Each is an acceleration: for a metre of stretch, and for a metre a second.
#[gpu]
const STIFFNESS: f32 = 4000.0;
#[gpu]
const DRAG: f32 = 0.2;
#[gpu]
const GRAVITY: Vec2 = vec2(0.0, -9.81);
/// The chain starts upright, and should end level, with its first bead here.
#[gpu]
const TARGET: Vec2 = vec2(8.0, 3.0);

/// `ends` are the velocities of the first bead and the last.
#[kernel(grad)]
fn launch(ends: &[Vec2; 2], #[each] velocity: &mut Vec2) {
    *velocity = ends[0].lerp(ends[1], global_index() as f32 / (BEADS - 1) as f32);
}

#[gpu]
fn tension(from: Vec2, to: Vec2) -> Vec2 {
    let length = from.distance(to);
    (to - from) * (STIFFNESS * (length - LINK) / length)
}

#[kernel(grad)]
fn accelerate(at: &[Vec2], #[each] velocity: &mut Vec2) {
    let bead = global_index();
    let mut acceleration = GRAVITY - DRAG * *velocity;
    if bead > 0 {
        acceleration += tension(at[bead], at[bead - 1]);
    }
    if bead + 1 < at.len() {
        acceleration += tension(at[bead], at[bead + 1]);
    }
    *velocity += SECONDS_A_STEP * acceleration;
}

#[kernel(grad)]
fn advance(#[each] velocity: Vec2, #[each] at: &mut Vec2) {
    *at += SECONDS_A_STEP * velocity;
}

#[kernel(grad)]
fn measure(#[each] at: Vec2, #[each] miss: &mut f32) {
    let wanted = TARGET + Vec2::X * (LINK * global_index() as f32);
    *miss = at.distance_squared(wanted) / BEADS as f32;
}

/// Records a throw. Gives the mean of the squares of how far each bead ends from its place.
pub fn fly(g: &Graph, ends: Slot<[Vec2; 2]>) -> Slot<f32> {
    let at = g.upload(&Vec::from_iter((0..BEADS).map(|bead| Vec2::Y * (LINK * bead as f32))));
    let (velocity, miss) = (g.scratch(BEADS), g.scratch(BEADS));
    g.map(Launch { ends, velocity });
    g.repeat(TIME_STEPS, |g| {
        g.map(Accelerate { at, velocity });
        g.map(Advance { velocity, at });
    });
    g.map(Measure { at, miss });
    algo::reduce(g, miss, algo::Sum)
}

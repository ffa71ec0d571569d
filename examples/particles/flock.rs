//! A flock on the unit square, which wraps around. Each bird steers by those within its sight.
//!
//! A frame sorts the birds by grid cell, so that each looks through nine cells and not the flock.

use kernelgraph::{Plan, algo, prelude::*};

#[gpu]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Bird {
    pub position: Vec2,
    pub velocity: Vec2,
}

/// Cells along each side. A bird sees as far as one cell is wide.
#[gpu]
const SIDE: u32 = 48;

#[gpu]
pub const SPEED: f32 = 0.002;

/// How `other` changes the velocity of `bird`: toward its own heading, away if it is near and
/// closer if it is far. It fades to nothing at the edge of sight.
#[gpu]
pub fn pull(bird: Bird, other: Bird) -> Vec2 {
    let apart = other.position - bird.position;
    let offset = (apart - apart.round()) * SIDE as f32;
    let nearness = (1.0 - offset.length_squared()).max(0.0);
    let spacing = offset * (SPEED * (0.9 - 2.2 * nearness));
    ((other.velocity - bird.velocity) * 0.3 + spacing) * (0.06 * nearness)
}

/// The bird one frame later.
#[gpu]
pub fn fly(bird: Bird, pulls: Vec2) -> Bird {
    let wish = bird.velocity + pulls;
    let velocity = wish * (SPEED / (0.7 * wish.length() + 0.3 * SPEED));
    let position = bird.position + velocity;
    Bird { position: position - position.floor(), velocity }
}

#[gpu]
fn cell_of(bird: Bird) -> UVec2 {
    (bird.position * SIDE as f32).as_uvec2() % SIDE
}

#[kernel]
fn locate(#[each] bird: Bird, #[each] key: &mut u32, counts: &[Atomic<u32>]) {
    let cell = cell_of(bird);
    *key = cell.x + SIDE * cell.y;
    counts[*key as usize].fetch_add(1);
}

/// The birds of cell `i` are `sorted[starts[i]..starts[i + 1]]`.
#[kernel]
fn steer(sorted: &[Bird], starts: &[u32], #[each] bird: &mut Bird) {
    let mut pulls = Vec2::ZERO;
    for around in 0..9 {
        let cell = (cell_of(*bird) + uvec2(around % 3, around / 3) + (SIDE - 1)) % SIDE;
        let key = (cell.x + SIDE * cell.y) as usize;
        for &other in &sorted[starts[key] as usize..starts[key + 1] as usize] {
            pulls += pull(*bird, other);
        }
    }
    *bird = fly(*bird, pulls);
}

/// A plan whose every run moves `flock` on by one frame, with no transfer.
pub fn frame(flock: &Buffer<Bird>) -> kernelgraph::Result<Plan> {
    let g = Graph::new(flock.device());
    let birds = g.import(flock);
    let (key, counts) = (g.scratch(birds.len()), g.zeros((SIDE * SIDE + 1) as usize));
    g.map(Locate { bird: birds, key, counts });
    let (_, sorted) = algo::sort_by_key(&g, key, birds);
    let starts = algo::exclusive_scan(&g, counts, algo::Sum);
    g.map(Steer { sorted, starts, bird: birds });
    g.compile()
}

pub fn scattered(count: usize) -> Vec<Bird> {
    let mut rng = fastrand::Rng::with_seed(1);
    let bird = |_| Bird {
        position: vec2(rng.f32(), rng.f32()),
        velocity: SPEED * Vec2::from_angle(std::f32::consts::TAU * rng.f32()),
    };
    (0..count).map(bird).collect()
}

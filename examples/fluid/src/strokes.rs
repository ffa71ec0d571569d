//! What stirs the fluid: the pointer, and three jets that keep it moving by themselves.
//!
//! The jets and all colours depend only on the time, so `--headless` always stirs alike.

use crate::kernels::{Stroke, Strokes};
use crate::settings::Settings;
use kernelgraph::prelude::*;
use std::f64::consts::TAU;

/// Neighbours here mix into a clean colour. Values above 1 glow.
const PALETTE: [Vec3; 6] = [
    vec3(2.6, 1.0, 0.05),
    vec3(2.2, 0.15, 0.2),
    vec3(1.3, 0.1, 1.3),
    vec3(0.15, 0.25, 2.2),
    vec3(0.03, 1.0, 1.9),
    vec3(0.1, 1.7, 0.7),
];

/// The pointer's movement during a step.
pub struct Drag {
    /// From 0 to 1 across the box.
    pub from: Vec2,
    pub to: Vec2,
    /// In sides a second, as a stroke's is.
    pub velocity: Vec2,
}

pub fn at(time: f64, settings: &Settings, drag: Option<Drag>) -> Strokes {
    let pointer = drag.map(|Drag { from, to, velocity }| Stroke {
        from,
        to,
        velocity,
        radius: settings.brush,
        colour: colour(time / 3.0),
    });
    let jet = |phase| (settings.jets > 0.0).then(|| jet(time, phase, settings.jets));
    [jet(0.0), jet(1.0 / 3.0), jet(2.0 / 3.0), pointer]
}

/// It circles the box, and sways as it blows towards the middle.
fn jet(time: f64, phase: f64, speed: f32) -> Stroke {
    let direction = |turns: f64| Vec2::from_angle((turns.fract() * TAU) as f32);
    let place = phase + time / 40.0;
    let sway = 0.1 * (time * (1.1 + phase) + TAU * phase).sin();
    let point = 0.5 + 0.36 * direction(place);
    Stroke {
        from: point,
        to: point,
        velocity: -speed * direction(place + sway),
        radius: 0.04,
        colour: colour(phase + time / 25.0),
    }
}

/// Goes once round the palette for each whole `turns`.
fn colour(turns: f64) -> Vec3 {
    let place = turns * PALETTE.len() as f64;
    let entry = |ahead: usize| PALETTE[(place as usize + ahead) % PALETTE.len()];
    entry(0).lerp(entry(1), place.fract() as f32)
}

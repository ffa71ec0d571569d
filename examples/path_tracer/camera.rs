//! A camera with a thin lens, which blurs what is out of focus.

use crate::geometry::Ray;
use kernelgraph::glam::{EulerRot, Quat};
use kernelgraph::ops::Philox;
use kernelgraph::prelude::*;

/// Before it is turned, it looks along -z with y upward.
#[gpu]
#[derive(Clone, Copy)]
pub struct Camera {
    position: Vec3,
    rotation: Quat,
    /// The distance of what is sharp.
    focus: f32,
}

/// The picture's height at a distance of one.
#[gpu]
const FIELD: f32 = 0.46;

#[gpu]
const LENS_RADIUS: f32 = 0.07;

#[gpu]
impl Camera {
    /// Looks at `target` from `distance` away. The angles are in radians.
    pub fn orbiting(target: Vec3, distance: f32, yaw: f32, pitch: f32) -> Self {
        let rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
        Self { position: target + rotation * Vec3::Z * distance, rotation, focus: distance }
    }

    /// A ray from a random point of the lens through a random point of `pixel`.
    pub fn ray(&self, pixel: Vec2, size: Vec2, rng: &mut Philox) -> Ray {
        let film = (pixel + vec2(rng.uniform(), rng.uniform()) - size / 2.0) * (FIELD / size.y);
        let sharp = vec3(film.x, -film.y, -1.0) * self.focus;
        let around = Vec2::from_angle(std::f32::consts::TAU * rng.uniform());
        let lens = (around * LENS_RADIUS * rng.uniform().sqrt()).extend(0.0);
        Ray {
            origin: self.position + self.rotation * lens,
            direction: self.rotation * (sharp - lens).normalize(),
        }
    }
}

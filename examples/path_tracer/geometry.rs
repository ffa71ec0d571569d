//! Rays, and the shapes that they meet.

use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;

/// Anything nearer is the surface that the ray has just left.
#[gpu]
const NEAREST: f32 = 1e-3;

#[gpu]
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length one.
    pub direction: Vec3,
}

#[gpu]
impl Ray {
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + distance * self.direction
    }
}

#[gpu]
pub trait Shape {
    type Contact;

    /// Where `ray` first meets the shape, if it does so before `limit`.
    fn intersect(&self, ray: Ray, limit: f32) -> Option<Self::Contact>;
}

/// A box along the axes.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// A little larger than it need be, so that rounding loses no flat triangle.
    pub fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (min, max) = points.fold(empty, |(min, max), point| (min.min(point), max.max(point)));
        Self { min: min - 1e-4, max: max + 1e-4 }
    }
}

#[gpu]
impl Shape for Bounds {
    type Contact = f32;

    fn intersect(&self, ray: Ray, limit: f32) -> Option<f32> {
        let pace = ray.direction.recip();
        let (a, b) = ((self.min - ray.origin) * pace, (self.max - ray.origin) * pace);
        let (entry, exit) = (a.min(b).max_element(), a.max(b).min_element());
        (entry.max(0.0) <= exit.min(limit)).then_some(entry)
    }
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Of the smooth surface at each corner, pointing out of the solid.
    pub normals: [Vec3; 3],
    pub material: u32,
}

#[gpu]
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    pub normal: Vec3,
    pub material: u32,
}

impl Triangle {
    pub fn centre(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }
}

#[gpu]
impl Shape for Triangle {
    type Contact = Hit;

    /// Solves `origin + distance * direction = a + u * ab + v * ac` by Cramer's rule.
    fn intersect(&self, ray: Ray, limit: f32) -> Option<Hit> {
        let [a, b, c] = self.corners;
        let (ab, ac, offset) = (b - a, c - a, ray.origin - a);
        let (p, q) = (ray.direction.cross(ac), offset.cross(ab));
        let scale = ab.dot(p).recip();
        let (u, v) = (offset.dot(p) * scale, ray.direction.dot(q) * scale);
        let distance = ac.dot(q) * scale;
        let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
        (is_inside && (NEAREST..limit).contains(&distance)).then(|| {
            let [at_a, at_b, at_c] = self.normals;
            let normal = ((1.0 - u - v) * at_a + u * at_b + v * at_c).normalize();
            Hit { distance, normal, material: self.material }
        })
    }
}

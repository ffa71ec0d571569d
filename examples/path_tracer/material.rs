//! What a surface does to the light that meets it.

use crate::geometry::Ray;
use kernelgraph::ops::Philox;
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
pub enum Material {
    /// A colour under a clear varnish.
    Glossy(Vec3),
    /// Varnished squares of two colours, as seen from above.
    Tiles([Vec3; 2]),
    Metal {
        colour: Vec3,
        roughness: f32,
    },
    Glass {
        index: f32,
    },
    Lamp(Vec3),
}

#[gpu]
pub enum Outcome {
    Bounces { direction: Vec3, tint: Vec3 },
    Shines(Vec3),
}

#[gpu]
impl Material {
    /// Follows `ray` one step further from `point`, where the surface faces `outward`.
    pub fn scatter(self, ray: Ray, point: Vec3, outward: Vec3, rng: &mut Philox) -> Outcome {
        let is_entering = ray.direction.dot(outward) < 0.0;
        let normal = if is_entering { outward } else { -outward };
        let (mirrored, cosine) = (ray.direction.reflect(normal), -ray.direction.dot(normal));
        let (chance, stray) = (rng.uniform(), random_direction(rng));
        let varnished = |colour| match chance < reflectance(cosine, 1.5) {
            true => (mirrored, Vec3::ONE),
            false => (normal + stray, colour),
        };
        let (direction, tint) = match self {
            Self::Lamp(light) => return Outcome::Shines(light),
            Self::Glossy(colour) => varnished(colour),
            Self::Tiles(colours) => {
                let square = point.xz().floor().as_ivec2();
                varnished(colours[square.element_sum().rem_euclid(2) as usize])
            }
            Self::Metal { colour, roughness } => (mirrored + roughness * stray, colour),
            Self::Glass { index } => {
                let ratio = if is_entering { index.recip() } else { index };
                let bent = ray.direction.refract(normal, ratio);
                let reflects = bent == Vec3::ZERO || chance < reflectance(cosine, index);
                (if reflects { mirrored } else { bent }, Vec3::ONE)
            }
        };
        Outcome::Bounces { direction: direction.normalize_or(normal), tint }
    }
}

/// The share of light that a clear surface mirrors, by Schlick's approximation.
#[gpu]
fn reflectance(cosine: f32, index: f32) -> f32 {
    let head_on = ((index - 1.0) / (index + 1.0)).powi(2);
    head_on + (1.0 - head_on) * (1.0 - cosine).powi(5)
}

#[gpu]
fn random_direction(rng: &mut Philox) -> Vec3 {
    let z = 2.0 * rng.uniform() - 1.0;
    let around = Vec2::from_angle(std::f32::consts::TAU * rng.uniform());
    (around * (1.0 - z * z).sqrt()).extend(z)
}

//! Follows one path of light, backward from the camera. The device and the host both run this.

use crate::bvh::Bvh;
use crate::camera::Camera;
use crate::geometry::{Ray, Shape};
use crate::material::{Material, Outcome};
use kernelgraph::ops::Philox;
use kernelgraph::prelude::*;

#[gpu]
const MAX_BOUNCES: u32 = 10;

#[gpu(slots = SceneSlots)]
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub bvh: Bvh<'a>,
    pub materials: &'a [Packed<Material>],
    pub camera: Camera,
}

#[gpu]
impl Scene<'_> {
    /// The light along one random path through a pixel. The same arguments give the same path.
    pub fn sample(&self, [x, y]: [usize; 2], [width, height]: [usize; 2], pass: u32) -> Vec3 {
        let mut rng = Philox::new(pass.into(), (y * width + x) as u64);
        let size = vec2(width as f32, height as f32);
        let mut ray = self.camera.ray(vec2(x as f32, y as f32), size, &mut rng);
        let mut filter = Vec3::ONE;
        for _ in 0..MAX_BOUNCES {
            let Some(hit) = self.bvh.intersect(ray, f32::MAX) else {
                return filter * sky(ray.direction);
            };
            let (point, material) = (ray.at(hit.distance), self.materials[hit.material as usize]);
            match material.get().scatter(ray, point, hit.normal, &mut rng) {
                Outcome::Shines(light) => return filter * light,
                Outcome::Bounces { direction, tint } => {
                    ray = Ray { origin: point, direction };
                    filter *= tint;
                }
            }
        }
        Vec3::ZERO
    }
}

/// Dusk: warm at the horizon, and blue above.
#[gpu]
fn sky(direction: Vec3) -> Vec3 {
    let height = direction.y.max(0.0).sqrt();
    vec3(0.75, 0.42, 0.28).lerp(vec3(0.07, 0.09, 0.18), (1.6 * height).min(1.0))
}

use super::lights::Material;
use super::ray::Ray;
use kernelgraph::prelude::*;

#[gpu]
pub trait Shape {
    fn hit(&self, ray: &Ray) -> Option<f32>;

    fn material(&self) -> Material {
        Material::matte()
    }
}

#[gpu]
pub struct Sphere {
    centre: Vec3,
    radius: f32,
}

#[gpu]
impl Sphere {
    pub fn new(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius }
    }
}

#[gpu]
impl Shape for Sphere {
    fn hit(&self, ray: &Ray) -> Option<f32> {
        (ray.at(1.0).distance_squared(self.centre) < self.radius.powi(2)).then_some(1.0)
    }

    fn material(&self) -> Material {
        Material::Glowing(4.0)
    }
}

#[gpu]
pub struct Floor(pub f32);

#[gpu]
impl Shape for Floor {
    fn hit(&self, ray: &Ray) -> Option<f32> {
        (ray.along.y < 0.0).then(|| (self.0 - ray.from.y) / ray.along.y)
    }
}

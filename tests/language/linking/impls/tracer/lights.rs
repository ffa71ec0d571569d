use super::colour::Colour;
use super::ray::Ray;
use super::shapes::Shape;
use kernelgraph::prelude::*;

#[gpu]
pub enum Material {
    Matte,
    Glowing(f32),
}

#[gpu]
impl Material {
    pub fn matte() -> Self {
        Self::Matte
    }

    fn colour(&self, at: Vec3) -> Colour {
        match *self {
            Self::Matte => Colour::grey(at.x.abs()),
            Self::Glowing(power) => power * Colour::grey(1.0),
        }
    }
}

#[gpu]
pub fn seen<S: Shape>(shape: &S, ray: &Ray) -> Colour {
    ray.meets(shape).map_or(Colour::BLACK, |at| shape.material().colour(at))
}

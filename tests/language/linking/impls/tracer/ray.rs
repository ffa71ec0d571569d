use super::shapes::Shape;
use kernelgraph::prelude::*;

#[gpu]
pub struct Ray {
    pub from: Vec3,
    pub along: Vec3,
}

#[gpu]
impl Ray {
    pub fn towards(along: Vec3) -> Self {
        Self { from: Vec3::ZERO, along }
    }

    pub fn at(&self, t: f32) -> Vec3 {
        self.from + t * self.along
    }

    pub fn meets(&self, shape: &impl Shape) -> Option<Vec3> {
        shape.hit(self).map(|t| self.at(t))
    }
}

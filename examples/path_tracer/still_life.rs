//! What is in the picture, made on the host: a golden knot among balls, on a tiled floor.

use crate::bvh::{self, Bvh, BvhSlots, Node};
use crate::camera::Camera;
use crate::geometry::Triangle;
use crate::material::Material;
use crate::scene::{Scene, SceneSlots};
use kernelgraph::prelude::*;
use std::f32::consts::{PI, TAU};

pub struct StillLife {
    pub triangles: Vec<Triangle>,
    pub materials: Vec<Packed<Material>>,
    nodes: Vec<Node>,
    camera: Camera,
}

impl StillLife {
    pub fn arrange() -> Self {
        let camera = Camera::orbiting(vec3(0.0, 0.95, 0.0), 9.0, 0.3, -0.19);
        let mut it = Self { triangles: vec![], materials: vec![], nodes: vec![], camera };

        let tiles = Material::Tiles([vec3(0.55, 0.53, 0.5), vec3(0.06, 0.07, 0.09)]);
        it.add(tiles, [1, 1], square(Vec3::ZERO, 400.0));
        it.add(Material::Lamp(vec3(4.6, 4.2, 3.6)), [1, 1], square(vec3(-2.5, 7.0, 3.5), 8.0));
        let gold = Material::Metal { colour: vec3(1.0, 0.62, 0.18), roughness: 0.2 };
        it.add(gold, [192, 20], knot(vec3(0.0, 1.33, 0.0)));

        let steel = Material::Metal { colour: Vec3::splat(0.85), roughness: 0.0 };
        for (material, x, z, radius) in [
            (Material::Glass { index: 1.5 }, 2.35, 0.3, 0.75),
            (Material::Glossy(vec3(0.7, 0.03, 0.02)), -2.0, 1.0, 0.65),
            (Material::Glossy(vec3(0.02, 0.35, 0.38)), 1.4, 1.7, 0.3),
            (Material::Glass { index: 1.5 }, -0.6, 2.1, 0.33),
            (Material::Glossy(vec3(0.04, 0.1, 0.55)), 1.2, -4.0, 0.8),
            (Material::Lamp(vec3(6.0, 2.6, 0.8)), 0.5, 1.3, 0.16),
            (steel, -3.9, -2.0, 1.1),
        ] {
            it.add(material, [40, 20], ball(vec3(x, radius, z), radius));
        }
        it.nodes = bvh::build(&mut it.triangles);
        it
    }

    /// Cuts a surface into triangles. It maps the unit square to points and their normals.
    fn add(&mut self, material: Material, cells: [u32; 2], surface: impl Fn(Vec2) -> [Vec3; 2]) {
        let cells = UVec2::from(cells);
        for cell in (0..cells.element_product()).map(|i| uvec2(i % cells.x, i / cells.x)) {
            for half in [[UVec2::ZERO, UVec2::X, UVec2::ONE], [UVec2::ZERO, UVec2::ONE, UVec2::Y]] {
                let points = half.map(|step| surface((cell + step).as_vec2() / cells.as_vec2()));
                self.triangles.push(Triangle {
                    corners: points.map(|[corner, _]| corner),
                    normals: points.map(|[_, normal]| normal),
                    material: self.materials.len() as u32,
                });
            }
        }
        self.materials.push(Packed::new(material));
    }

    pub fn on_host(&self) -> Scene<'_> {
        let bvh = Bvh { nodes: &self.nodes, triangles: &self.triangles };
        Scene { bvh, materials: &self.materials, camera: self.camera }
    }

    pub fn upload(&self, g: &Graph) -> SceneSlots {
        let bvh = BvhSlots { nodes: g.upload(&self.nodes), triangles: g.upload(&self.triangles) };
        SceneSlots { bvh, materials: g.upload(&self.materials), camera: self.camera }
    }
}

fn square(centre: Vec3, side: f32) -> impl Fn(Vec2) -> [Vec3; 2] {
    move |at| [centre + side * vec3(at.x - 0.5, 0.0, at.y - 0.5), Vec3::Y]
}

fn ball(centre: Vec3, radius: f32) -> impl Fn(Vec2) -> [Vec3; 2] {
    move |at| {
        let (ring, height) = (PI * at.y).sin_cos();
        let normal = (Vec2::from_angle(TAU * at.x) * ring).extend(height).xzy();
        [centre + radius * normal, normal]
    }
}

/// A tube around a trefoil.
fn knot(centre: Vec3) -> impl Fn(Vec2) -> [Vec3; 2] {
    let curve = |angle: f32| {
        let (depth, swing) = (3.0 * angle).sin_cos();
        (Vec2::from_angle(2.0 * angle) * (0.85 + 0.4 * swing)).extend(0.45 * depth).yxz()
    };
    move |at| {
        let (along, around) = (TAU * at.x, Vec2::from_angle(TAU * at.y));
        let tangent = (curve(along + 0.01) - curve(along - 0.01)).normalize();
        let side = tangent.cross(Vec3::Z).normalize();
        let normal = around.x * side + around.y * tangent.cross(side);
        [centre + curve(along) + 0.24 * normal, normal]
    }
}

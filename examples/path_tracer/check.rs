//! Compares what one pass added to the film with the same paths traced on the host.
//!
//! Floats differ in their last place between the two. That sends a path elsewhere when it grazes an
//! edge or is mirrored often, so nearly all paths must agree, and not all.

use crate::scene::Scene;
use kernelgraph::prelude::*;

/// At most so many pixels are compared, spread over the picture.
const PROBES: usize = 2000;
/// The share of them that may differ.
const STRAYS: f32 = 0.01;

/// Says how well the two agree, as an error if that is not well enough.
pub fn compare(
    scene: Scene<'_>,
    pass: u32,
    before: &View<Vec3, 2>,
    after: &View<Vec3, 2>,
) -> Result<String, String> {
    let size @ [width, height] = after.shape();
    let probes = PROBES.min(width * height);
    let pixels = (0..probes).map(|probe| probe * width * height / probes);
    let agrees = |&pixel: &[usize; 2]| {
        let light = scene.sample(pixel, size, pass);
        let tolerance = 1e-3 * (light + 1.0) + 1e-6 * before[pixel];
        (before[pixel] + light - after[pixel]).abs().cmple(tolerance).all()
    };
    let alike = pixels.map(|i| [i % width, i / width]).filter(agrees).count();
    let verdict = format!("pass {pass}: {alike} of {probes} paths match the host's");
    if (probes - alike) as f32 <= STRAYS * probes as f32 { Ok(verdict) } else { Err(verdict) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Shape;
    use crate::material::Material;
    use crate::still_life::StillLife;
    use kernelgraph::ops::Philox;

    #[test]
    fn the_check_notices_a_wrong_pass_a_lost_sum_and_one_wrong_material() {
        let (right, mut wrong, size) = (StillLife::arrange(), StillLife::arrange(), [32, 18]);
        wrong.materials[3] = Packed::new(Material::Glass { index: 1.4 });
        let before = View::from_fn(size, |_| Vec3::ONE);
        let passes = |scene: &StillLife, pass, kept: Vec3| {
            let after = View::from_fn(size, |at| kept + scene.on_host().sample(at, size, pass));
            compare(right.on_host(), 1, &before, &after).is_ok()
        };
        assert!(passes(&right, 1, Vec3::ONE));
        assert!(!passes(&right, 2, Vec3::ONE));
        assert!(!passes(&right, 1, Vec3::ZERO));
        assert!(!passes(&right, 1, Vec3::NAN));
        assert!(!passes(&wrong, 1, Vec3::ONE));
    }

    #[test]
    fn the_check_bears_floats_that_are_off_in_their_last_place() {
        let (exact, mut nudged, size) = (StillLife::arrange(), StillLife::arrange(), [60, 33]);
        for triangle in &mut nudged.triangles {
            triangle.corners = triangle.corners.map(|corner| corner.map(f32::next_up));
        }
        let after = View::from_fn(size, |at| nudged.on_host().sample(at, size, 1));
        let before = View::from_fn(size, |_| Vec3::ZERO);
        println!("{}", compare(exact.on_host(), 1, &before, &after).unwrap());
    }

    /// The host and the device share the tree, so `compare` cannot see a mistake in it.
    #[test]
    fn the_tree_finds_what_trying_every_triangle_finds() {
        let still_life = StillLife::arrange();
        let Scene { bvh, camera, .. } = still_life.on_host();
        let mut rng = Philox::new(1, 0);
        for _ in 0..100 {
            let ray = camera.ray(Vec2::ZERO, Vec2::ONE, &mut rng);
            let hits = bvh.triangles.iter().filter_map(|it| it.intersect(ray, f32::MAX));
            let nearest = hits.map(|hit| hit.distance).reduce(f32::min);
            assert_eq!(bvh.intersect(ray, f32::MAX).map(|hit| hit.distance), nearest);
        }
    }
}

//! The kernels: one adds a sample to every pixel, and one turns the sums into colours.

use crate::scene::Scene;
use kernelgraph::prelude::*;

#[kernel(workgroup = [8, 8])]
pub fn expose(scene: Scene<'_>, pass: u32, film: &mut View<Vec3, 2>) {
    let [x, y, _] = global_id();
    let light = scene.sample([x, y], film.shape(), pass);
    film[[x, y]] += light;
}

/// Bright light fades toward white, as on film, and a screen's gamma is undone.
#[kernel]
pub fn develop(passes: u32, #[each] sum: Vec3, #[each] pixel: &mut [u8; 3]) {
    let light = sum / passes as f32;
    let shade = (1.0 - (-1.4 * light).exp()).powf(1.0 / 2.2);
    *pixel = shade.to_array().map(|channel| (255.0 * channel).round() as u8);
}

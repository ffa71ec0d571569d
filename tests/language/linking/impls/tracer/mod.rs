//! Ordinary files that use each other, with the kernel ahead of all that it needs.

use colour::Colour;
use kernelgraph::prelude::*;
use ray::Ray;
use shapes::{Floor, Sphere};

#[kernel]
fn shade(#[each] word: &mut u32) {
    let ray = Ray::towards(vec3((*word % 8) as f32 - 4.0, -1.0, 4.0));
    let mut total = Colour::BLACK;
    total += lights::seen(&Sphere::new(vec3(0.0, 0.0, 4.0), 2.0), &ray);
    total += 0.5 * lights::seen(&Floor(-2.0), &ray);
    *word = total.into();
}

#[test]
fn a_program_in_several_files_is_linked() {
    crate::linking::check(|word| Shade { word }, shade);
}

mod colour;
mod lights;
mod ray;
mod shapes;

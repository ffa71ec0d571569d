//! Textures, on every kind of device. What each test expects comes from a plain loop on the host.

// In a browser, this crate stands in for the test harness and for `pollster`.
#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness as pollster;

#[path = "../parameters/common.rs"]
mod common;
mod formats;
mod graphs;
mod interop;
mod kernels;
mod mistakes;
mod sampling;
#[allow(dead_code)]
#[path = "../runtime/support.rs"]
mod support;
mod transfers;

use common::{noise, on_all};
use kernelgraph::prelude::*;
use kernelgraph::{Result, texture::*};

/// Runs `g`, and gives what `texture` holds at its end.
fn texels_of<F: TexelFormat, D: TextureDimension>(
    g: &Graph,
    texture: TextureSlot<F, D>,
) -> Result<Vec<F::Texel>> {
    let out = g.read_texture(texture);
    Ok(g.run()?.take(out))
}

/// Every index of a shape, x fastest.
fn indices([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth)
        .map(move |at| [at % width, at / width % height, at / width / height])
}

/// Adds the texel on the left, round the edge, to each. Many tests use it as their step.
#[kernel]
fn add_left(from: &Texture<R32Uint>, #[each] to: &mut Texel<R32Uint>) {
    let [x, y] = to.position();
    to.store(from.load([x, y]).wrapping_add(from.wrapped([x as i32 - 1, y as i32])));
}

fn added_left(texels: &[u32], width: usize) -> Vec<u32> {
    let sums = texels
        .chunks(width)
        .flat_map(|row| (0..width).map(move |x| row[x].wrapping_add(row[(x + width - 1) % width])));
    sums.collect()
}

#[kernel]
fn increment(by: u32, #[each] texel: &mut Texel<R32Uint>) {
    texel.store(texel.load().wrapping_add(by));
}

#[kernel]
fn count_down(left: &mut u32) {
    *left -= 1;
}

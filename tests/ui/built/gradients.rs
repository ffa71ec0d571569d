use kernelgraph::ops::{Accumulator, detach, subgroup_product};
use kernelgraph::{prelude::*, texture::*};

#[gpu]
fn rough_root(x: f32) -> f32 {
    f32::from_bits((x.to_bits() >> 1) + 0x1fc0_0000) //~ this float is made of bits
}

#[kernel(grad)]
fn through_bits(#[each] x: &mut f32) {
    *x = rough_root(*x);
}

#[kernel(grad)]
fn append(#[each] x: f32, list: &mut [f32], count: &Atomic<u32>) {
    list[count.fetch_add(1) as usize] = x; //~ what this atomic gave
}

#[kernel(grad)]
fn greatest(#[each] x: f32, best: &Atomic<f32>) {
    best.fetch_max(x); //~ only `fetch_add` and `fetch_sub`
}

#[kernel(grad)]
fn running_total(#[each] x: &mut f32, total: &Atomic<f32>) {
    *x = total.fetch_add(*x); //~ depends on the order of the threads
}

#[kernel(grad)]
fn multiply_lanes(#[each] x: &mut f32) {
    *x = subgroup_product(*x); //~ use `ops::group_reduce`
}

#[kernel(grad)]
fn look_up(image: &Texture<R32Float>, #[each] x: &mut f32) { //~ cannot take a texture
    *x *= image.shape()[0] as f32;
}

#[kernel(grad, workgroup = 32)]
fn move_tile(from: &[f32], to: &mut [f32]) {
    let tile = Accumulator::<f32, 8>::load_rows(from, 0, 8); //~ multiply with `algo::matmul`
    tile.store_rows(to, 0, 8);
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, kernelgraph::bytemuck::Pod, kernelgraph::bytemuck::Zeroable)]
struct TwoWidths(f32, [f16; 2]);

#[kernel(grad)]
fn mixed(#[each] x: &mut TwoWidths) { //~ all the floats of an element have one type
    x.0 *= 2.0;
}

#[kernel(grad)]
fn halves_in_place(x: &mut [f16]) { //~ either read or written
    x[0] = x[1];
}

#[kernel(grad)]
fn detach_a_slice(x: &[f32], y: &mut f32) {
    *y = detach(x)[0]; //~ pass no references
}

#[kernel(grad(passes = 0))] //~ a number from 1 to 65536
fn no_room(#[each] x: &mut f32) {
    *x += 1.0;
}

#[gpu(derivative = rough_root)] //~ only a function has a `derivative`
const ONE: f32 = 1.0;

#[gpu(derivative = rough_root)]
fn first((x, _): (f32, f32)) -> f32 { //~ has a plain name
    x
}

fn main() {}

//! Paints soft blobs, and measures how far that is from a picture.
//!
//! There is a blob for each cell of a grid, and it stays near that cell. So a pixel need only ask
//! the cells round it.

use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;

#[gpu]
pub type Pixel = [u8; 4];

/// How many cells a blob reaches on each side of its own.
#[gpu]
const REACH: usize = 2;

/// What is fitted. Any numbers make a blob, and zeros make a round, grey one.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Blob {
    offset: Vec2,
    log_sharpness: Vec2,
    angle: f32,
    log_weight: f32,
    tint: Vec3,
}

/// A blob as pixels use it. Lengths are in cells, from the middle of its own.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Shape {
    centre: Vec2,
    axes: [Vec2; 2],
    log_weight: f32,
    colour: Vec3,
}

#[kernel(grad)]
pub fn shape_blob(#[each] blob: Blob, #[each] shape: &mut Shape) {
    let along = Vec2::from_angle(blob.angle);
    let sharpness = 1.5 * blob.log_sharpness.exp();
    *shape = Shape {
        centre: vec2(blob.offset.x.tanh(), blob.offset.y.tanh()),
        axes: [along * sharpness.x, along.perp() * sharpness.y],
        log_weight: blob.log_weight,
        colour: 0.5 + blob.tint,
    };
}

/// A pixel is the mean of the blobs' colours, weighted by how much of each is there.
#[kernel(grad)]
pub fn paint(shapes: &View<Shape, 2>, width: usize, cell: f32, #[each] colour: &mut Vec3) {
    let at = (vec2((global_index() % width) as f32, (global_index() / width) as f32) + 0.5) / cell;
    let [columns, rows] = shapes.shape();
    let near = |own: f32, end: usize| {
        (own as usize).saturating_sub(REACH)..end.min(own as usize + REACH + 1)
    };
    let (mut sum, mut total) = (Vec3::ZERO, 1e-9);
    for row in near(at.y, rows) {
        for column in near(at.x, columns) {
            let (shape, from_cell) =
                (shapes[[column, row]], at - vec2(column as f32, row as f32) - 0.5);
            let [u, v] = shape.axes.map(|axis| axis.dot(from_cell - shape.centre));
            // It fades to nothing where its reach ends.
            let fade = (REACH as f32 + 0.5 - from_cell.abs().max_element()).min(1.0);
            let weight = fade * (shape.log_weight - u * u - v * v).exp();
            sum += weight * shape.colour;
            total += weight;
        }
    }
    *colour = sum / total;
}

#[kernel(grad)]
pub fn compare(share: f32, #[each] colour: Vec3, #[each] wanted: Pixel, #[each] error: &mut f32) {
    let wanted = vec3(wanted[0] as f32, wanted[1] as f32, wanted[2] as f32) / 255.0;
    *error = share * colour.distance_squared(wanted);
}

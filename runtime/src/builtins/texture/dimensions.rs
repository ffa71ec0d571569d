//! A type for each dimension. Inside, all have three axes, and a plain 2D texture has one layer.

use glam::{Vec2, Vec3};
use kernelgraph_abi::texture::Dimension;
use sealed::Axes;
use std::fmt::Debug;

/// What axes a texture has: [`D2`], [`D2Array`] or [`D3`].
pub trait TextureDimension:
    Axes<<Self as TextureDimension>::Index, Self::Offset, Self::Point> + Copy + 'static
{
    /// A shape, or the index of a texel.
    type Index: Copy + Debug;
    /// An index that may lie past an edge.
    type Offset: Copy;
    /// A place to sample.
    type Point: Copy;
}

mod sealed {
    pub trait Axes<Index, Offset, Point> {
        const DIMENSION: super::Dimension;

        fn index_of_axes(axes: [usize; 3]) -> Index;
        fn point_of_axes(axes: [f32; 3], layer: usize) -> Point;
        fn axes_of_index(at: Index) -> [usize; 3];
        fn axes_of_offset(at: Offset) -> [i32; 3];
        fn axes_of_point(at: Point) -> ([f32; 3], usize);
    }
}

/// Two axes. An index is `[x, y]`, and a point is a `Vec2`.
#[derive(Clone, Copy, Debug)]
pub enum D2 {}

/// Layers of two axes, which are never blended. An index is `[x, y, layer]`, and a point is a `Vec2`
/// and a layer.
#[derive(Clone, Copy, Debug)]
pub enum D2Array {}

/// Three axes. An index is `[x, y, z]`, and a point is a `Vec3`.
#[derive(Clone, Copy, Debug)]
pub enum D3 {}

impl TextureDimension for D2 {
    type Index = [usize; 2];
    type Offset = [i32; 2];
    type Point = Vec2;
}

impl Axes<[usize; 2], [i32; 2], Vec2> for D2 {
    const DIMENSION: Dimension = Dimension::D2;

    fn index_of_axes([x, y, _]: [usize; 3]) -> [usize; 2] {
        [x, y]
    }

    fn point_of_axes([u, v, _]: [f32; 3], _: usize) -> Vec2 {
        Vec2::new(u, v)
    }

    fn axes_of_index([x, y]: [usize; 2]) -> [usize; 3] {
        [x, y, 0]
    }

    fn axes_of_offset([x, y]: [i32; 2]) -> [i32; 3] {
        [x, y, 0]
    }

    fn axes_of_point(at: Vec2) -> ([f32; 3], usize) {
        ([at.x, at.y, 0.0], 0)
    }
}

macro_rules! three_axes {
    ($name:ident, $point:ty, |$axes:pat_param, $layer:pat_param| $to:expr, |$at:pat_param| $from:expr) => {
        impl TextureDimension for $name {
            type Index = [usize; 3];
            type Offset = [i32; 3];
            type Point = $point;
        }

        impl Axes<[usize; 3], [i32; 3], $point> for $name {
            const DIMENSION: Dimension = Dimension::$name;

            fn index_of_axes(axes: [usize; 3]) -> [usize; 3] {
                axes
            }

            fn point_of_axes($axes: [f32; 3], $layer: usize) -> $point {
                $to
            }

            fn axes_of_index(at: [usize; 3]) -> [usize; 3] {
                at
            }

            fn axes_of_offset(at: [i32; 3]) -> [i32; 3] {
                at
            }

            fn axes_of_point($at: $point) -> ([f32; 3], usize) {
                $from
            }
        }
    };
}

three_axes! {
    D2Array, (Vec2, usize),
    |[u, v, _], layer| (Vec2::new(u, v), layer),
    |(at, layer)| ([at.x, at.y, 0.0], layer)
}
three_axes! { D3, Vec3, |axes, _| axes.into(), |at| (at.into(), 0) }

//! A tree of boxes over the triangles, which the host builds and a ray walks.
//!
//! The tree is never deeper than the walk's stack, as `build` makes sure.

use crate::geometry::{Bounds, Hit, Ray, Shape, Triangle};
use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;

const LEAF_TRIANGLES: usize = 4;

#[gpu]
const MAX_DEPTH: usize = 32;

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Node {
    bounds: Bounds,
    /// A leaf's first triangle, or the first of a branch's two children.
    first: u32,
    /// Of a leaf's triangles. It is zero in a branch.
    count: u32,
}

/// The nodes, root first. It reorders `triangles`, so that those of each leaf lie together.
pub fn build(triangles: &mut [Triangle]) -> Vec<Node> {
    let mut nodes = vec![Node::zeroed()];
    let mut waiting = vec![(0, 0..triangles.len(), 1)];
    while let Some((index, range, depth)) = waiting.pop() {
        assert!(depth <= MAX_DEPTH, "the triangles are spread too unevenly");
        let own = &mut triangles[range.clone()];
        let bounds = Bounds::around(own.iter().flat_map(|triangle| triangle.corners));
        if own.len() <= LEAF_TRIANGLES {
            nodes[index] = Node { bounds, first: range.start as u32, count: own.len() as u32 };
            continue;
        }

        // Cut the longest side in the middle.
        let centres = Bounds::around(own.iter().map(Triangle::centre));
        let axis = (centres.max - centres.min).max_position();
        let cut = centres.min[axis].midpoint(centres.max[axis]);
        let (below, above): (Vec<_>, Vec<_>) = own.iter().partition(|it| it.centre()[axis] < cut);
        let (first, middle) = (nodes.len(), range.start + below.len().clamp(1, own.len() - 1));
        own.copy_from_slice(&[below, above].concat());

        nodes[index] = Node { bounds, first: first as u32, count: 0 };
        nodes.extend([Node::zeroed(); 2]);
        waiting.push((first, range.start..middle, depth + 1));
        waiting.push((first + 1, middle..range.end, depth + 1));
    }
    nodes
}

#[gpu(slots = BvhSlots)]
#[derive(Clone, Copy)]
pub struct Bvh<'a> {
    pub nodes: &'a [Node],
    pub triangles: &'a [Triangle],
}

#[gpu]
impl Shape for Bvh<'_> {
    type Contact = Hit;

    fn intersect(&self, ray: Ray, mut limit: f32) -> Option<Hit> {
        let mut nearest = None;
        let (mut stack, mut depth) = ([0; MAX_DEPTH], 1);
        while depth > 0 {
            depth -= 1;
            let Node { first, count, .. } = self.nodes[stack[depth] as usize];
            if count > 0 {
                for triangle in &self.triangles[first as usize..(first + count) as usize] {
                    if let Some(hit) = triangle.intersect(ray, limit) {
                        (nearest, limit) = (Some(hit), hit.distance);
                    }
                }
                continue;
            }
            // The nearer child goes on top, since what it holds may hide the other.
            let [a, b] = [first, first + 1]
                .map(|child| (child, self.nodes[child as usize].bounds.intersect(ray, limit)));
            for (child, entry) in if a.1 < b.1 { [b, a] } else { [a, b] } {
                if entry.is_some() {
                    stack[depth] = child;
                    depth += 1;
                }
            }
        }
        nearest
    }
}

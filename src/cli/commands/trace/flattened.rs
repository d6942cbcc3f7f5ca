//! Shapes as the BVH takes them, and the way back from its primitive ids to the input's.

use crate::math::Bounds;
use crate::scene::Shape;
use crate::world::{Primitives, flatten};
use ultraviolet::DVec3;

pub struct Flattened {
    /// What was subtracted from every point before it was rounded to f32.
    pub origin: DVec3,
    pub primitives: Primitives,
    /// Each shape's first id in the tree and in the input, in the tree's order.
    firsts: Vec<(u32, u32)>,
}

impl Flattened {
    pub fn of(shapes: Vec<Shape>) -> Self {
        let origin = match &shapes[..] {
            // A sphere list is in f32 already, and another origin would round it again.
            [Shape::Spheres(list)] => list.origin,
            _ => shapes
                .iter()
                .map(Shape::bounds)
                .fold(Bounds::EMPTY, Bounds::join)
                .recentring_origin(),
        };
        let (primitives, ranges) = flatten(shapes, origin);
        let (mut firsts, mut in_input) = (Vec::new(), 0);
        for ids in ranges.into_iter().filter(|ids| !ids.is_empty()) {
            firsts.push((ids.start, in_input));
            in_input += ids.end - ids.start;
        }
        firsts.sort_unstable();
        Self { origin, primitives, firsts }
    }

    /// A primitive's id in the input, which runs shape by shape, from its id in the tree, which
    /// numbers all triangles before all spheres.
    pub fn in_input(&self, in_tree: u32) -> u32 {
        let shape = self.firsts.partition_point(|&(first, _)| first <= in_tree) - 1;
        let (first, first_in_input) = self.firsts[shape];
        in_tree - first + first_in_input
    }
}

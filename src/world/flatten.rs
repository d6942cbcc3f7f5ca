//! From shapes in f64 to the numbered f32 primitives that the BVH is built over.

use super::Primitives;
use crate::accel::HugePages;
use crate::geometry::Sphere;
use crate::math::single;
use crate::scene::Shape;
use rayon::prelude::*;
use std::ops::Range;
use ultraviolet::DVec3;

/// The primitives of the shapes, less `origin`, and the range of numbers that each shape got.
/// Each shape is freed as soon as it is copied.
pub fn flatten(shapes: Vec<Shape>, origin: DVec3) -> (Primitives, Vec<Range<u32>>) {
    let counts = shapes.iter().map(|shape| match shape {
        Shape::Mesh { mesh, .. } => (mesh.triangles.len(), 0),
        Shape::Spheres(list) => (0, list.spheres.len()),
    });
    let (triangles, spheres) = counts.fold((0, 0), |all, more| (all.0 + more.0, all.1 + more.1));
    let mut all = Primitives {
        triangles: HugePages::zeroed(triangles),
        spheres: HugePages::zeroed(spheres),
        tags: HugePages::zeroed(triangles + spheres),
        slabs: Vec::new(),
    };
    let (mut next_triangle, mut next_sphere) = (0, triangles);
    let place = |(index, shape)| {
        let numbers;
        match shape {
            Shape::Mesh { mesh, .. } => {
                numbers = take(&mut next_triangle, mesh.triangles.len());
                let places = all.triangles[numbers.clone()].par_iter_mut().enumerate();
                places.for_each(|(at, place)| {
                    *place = mesh.corners(at).map(|corner| single(corner - origin))
                });
            }
            Shape::Spheres(list) => {
                numbers = take(&mut next_sphere, list.spheres.len());
                let places = all.spheres[numbers.start - triangles..].par_iter_mut();
                places.zip(&list.spheres).for_each(|(place, sphere)| {
                    *place = Sphere { centre: single(list.centre(sphere) - origin), ..*sphere }
                });
            }
        }
        all.tags[numbers.clone()].fill(index);
        numbers.start as u32..numbers.end as u32
    };
    let ranges = (0..).zip(shapes).map(place).collect();
    (all, ranges)
}

/// The next `count` numbers.
fn take(next: &mut usize, count: usize) -> Range<usize> {
    *next += count;
    *next - count..*next
}

//! Shapes as the tree takes them, and the way back from its numbers to the input's.

use crate::accel::Triangle;
use crate::geometry::Sphere;
use crate::math::Bounds;
use crate::scene::Shape;
use rayon::prelude::*;
use ultraviolet::DVec3;

pub struct Primitives {
    /// What was subtracted from every point before it was rounded to f32.
    pub origin: DVec3,
    pub triangles: Vec<Triangle>,
    pub spheres: Vec<Sphere>,
    /// Each shape's first number in the tree and in the input, in the tree's order.
    firsts: Vec<(usize, usize)>,
}

impl Primitives {
    pub fn of(shapes: Vec<Shape>) -> Self {
        let origin = match &shapes[..] {
            // It is rounded already, and another origin would round it again.
            [Shape::Spheres(list)] => list.origin,
            _ => shapes
                .iter()
                .map(Shape::bounds)
                .fold(Bounds::EMPTY, Bounds::join)
                .recentring_origin(),
        };
        let local = |point: DVec3| <[f64; 3]>::from(point - origin).map(|x| x as f32);
        let (mut triangles, mut spheres) = (Vec::new(), Vec::new());
        let (mut firsts, mut sphere_firsts) = (Vec::new(), Vec::new());
        for shape in shapes {
            let in_input = triangles.len() + spheres.len();
            match shape {
                Shape::Mesh { mesh, .. } => {
                    firsts.push((triangles.len(), in_input));
                    let numbers = (0..mesh.triangles.len()).into_par_iter();
                    triangles.par_extend(numbers.map(|number| mesh.corners(number).map(local)));
                }
                Shape::Spheres(list) => {
                    sphere_firsts.push((spheres.len(), in_input));
                    let moved = |sphere| Sphere { centre: local(list.centre(sphere)), ..*sphere };
                    spheres.par_extend(list.spheres.par_iter().map(moved));
                }
            }
        }
        firsts.extend(sphere_firsts.iter().map(|&(first, input)| (triangles.len() + first, input)));
        Self { origin, triangles, spheres, firsts }
    }

    /// The tree numbers all triangles before all spheres; the input runs shape by shape.
    pub fn in_input(&self, in_tree: u32) -> u32 {
        let shape = self.firsts.partition_point(|&(first, _)| first <= in_tree as usize) - 1;
        let (first, first_in_input) = self.firsts[shape];
        (in_tree as usize - first + first_in_input) as u32
    }
}

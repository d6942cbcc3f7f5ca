//! The `bvh` crate's tree, with the quick single-precision tests that its users would write.

use super::{Chunks, Tracer};
use crate::accel::{Hit, Query, Ray, Triangle};
use crate::compare::BinaryBvh;
use crate::geometry::Sphere;
use crate::world::Primitives;
use ultraviolet::Vec3;

pub struct BvhCrate<'a> {
    pub tree: &'a BinaryBvh,
    pub primitives: &'a Primitives,
}

impl Tracer for BvhCrate<'_> {
    fn cast(&self, chunks: &mut Chunks, query: Query) {
        let Primitives { triangles, spheres, .. } = self.primitives;
        let mut caster = self.tree.caster();
        for (ray, hit) in chunks.flat_map(|(rays, hits)| rays.iter().zip(hits)) {
            let test = |number: u32| match triangles.get(number as usize) {
                Some(triangle) => to_triangle(ray, triangle),
                None => to_sphere(ray, &spheres[number as usize - triangles.len()]),
            };
            *hit = caster
                .cast(ray, query, test)
                .map_or(Hit::MISS, |(distance, number)| Hit::new(distance, number, true));
        }
    }
}

/// Möller and Trumbore (1997), from both sides: the crate's own test misses back faces.
#[inline]
fn to_triangle(ray: &Ray, triangle: &Triangle) -> Option<f32> {
    let ([a, b, c], direction) = (triangle.map(Vec3::from), Vec3::from(ray.direction));
    let (first, second, offset) = (b - a, c - a, Vec3::from(ray.origin) - a);
    let (p, q) = (direction.cross(second), offset.cross(first));
    let scale = first.dot(p).recip();
    let (u, v, distance) = (offset.dot(p) * scale, direction.dot(q) * scale, second.dot(q) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > ray.near).then_some(distance)
}

/// From the point of closest approach, which keeps small spheres exact from afar.
#[inline]
fn to_sphere(ray: &Ray, sphere: &Sphere) -> Option<f32> {
    let direction = Vec3::from(ray.direction);
    let offset = Vec3::from(sphere.centre) - Vec3::from(ray.origin);
    let scale = direction.mag_sq().recip();
    let closest = offset.dot(direction) * scale;
    let depth = sphere.radius * sphere.radius - (offset - direction * closest).mag_sq();
    let half = (depth >= 0.0).then(|| (depth * scale).sqrt())?;
    [closest - half, closest + half].into_iter().find(|&distance| distance > ray.near)
}

//! The caller's triangles and spheres, and the barycentrics and normal of a hit on them.

use super::{Hit, Ray, Triangle};
use crate::error::{Error, Result};
use crate::geometry::Sphere;
use crate::math::{double, single};
use rayon::prelude::*;
use std::borrow::Cow;

/// A view of the primitives that a [`Bvh`](super::Bvh) is built over. Triangles are numbered from
/// 0, and spheres after them.
#[derive(Clone, Copy, Debug)]
pub struct PrimitiveSet<'a> {
    vertices: &'a [[f32; 3]],
    /// Without them, each three vertices are a triangle.
    faces: Option<&'a [[u32; 3]]>,
    pub(super) spheres: &'a [Sphere],
}

/// What a surface is like where a ray hits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceHit {
    /// The barycentric weights of a triangle's second and third corners. Zero on a sphere.
    pub barycentrics: [f32; 2],
    /// The geometric normal, of unit length: out of a sphere, or out of the front of a triangle.
    pub normal: [f32; 3],
}

impl<'a> PrimitiveSet<'a> {
    /// Triangles that each have their own corners, and spheres.
    pub fn new(triangles: &'a [Triangle], spheres: &'a [Sphere]) -> Self {
        Self { vertices: triangles.as_flattened(), faces: None, spheres }
    }

    /// An indexed mesh, and spheres. Fails if a face names a vertex that is not there.
    pub fn indexed(
        vertices: &'a [[f32; 3]],
        faces: &'a [[u32; 3]],
        spheres: &'a [Sphere],
    ) -> Result<Self> {
        let indices = faces.as_flattened();
        match indices.iter().copied().max().filter(|&last| last as usize >= vertices.len()) {
            None => Ok(Self { vertices, faces: Some(faces), spheres }),
            Some(last) => Err(Error::Invalid(format!(
                "face {} uses vertex {last}, but there are {} vertices, numbered from 0",
                indices.iter().take_while(|&&index| index != last).count() / 3,
                vertices.len()
            ))),
        }
    }

    /// The barycentrics and normal at a hit of this ray, or `None` for a miss.
    ///
    /// # Panics
    /// If the hit is on a primitive that this set does not have.
    pub fn surface(&self, ray: Ray, hit: Hit) -> Option<SurfaceHit> {
        let (id, origin, direction) =
            (hit.primitive()? as usize, double(ray.origin), double(ray.direction));
        let Some(sphere) = id.checked_sub(self.triangle_count()) else {
            let [a, b, c] = self.triangle(id).map(|corner| double(corner) - origin);
            // The volumes between the ray and each edge. A hit on the rim may be a rounding
            // outside.
            let volumes = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side.dot(direction));
            let weights = volumes.map(|v| if hit.entering() { -v } else { v }.max(0.0));
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            // A triangle with no area can be hit only by rounding, and then faces the ray.
            let facing = if hit.entering() { -direction } else { direction };
            let normal = Some((b - a).cross(c - a)).filter(|normal| normal.mag_sq() > 0.0);
            return Some(SurfaceHit {
                barycentrics: [(weights[1] / total) as f32, (weights[2] / total) as f32],
                normal: single(normal.unwrap_or(facing).normalized()),
            });
        };
        // From the closest approach, since the rounded distance would tilt a far, small sphere.
        let (Sphere { centre, radius }, along) = (self.spheres[sphere], direction.normalized());
        let from_centre = origin - double(centre);
        let aside = (from_centre - along * from_centre.dot(along))
            / f64::from(radius.max(f32::MIN_POSITIVE));
        let depth = (1.0 - aside.mag_sq()).max(0.0).sqrt();
        let normal = aside + along * if hit.entering() { -depth } else { depth };
        Some(SurfaceHit { barycentrics: [0.0; 2], normal: single(normal.normalized()) })
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.faces.map_or(self.vertices.len() / 3, <[_]>::len)
    }

    #[inline(always)]
    pub(super) fn triangle(&self, id: usize) -> Triangle {
        match self.faces {
            Some(faces) => faces[id].map(|vertex| self.vertices[vertex as usize]),
            None => self.vertices.as_chunks().0[id],
        }
    }

    pub(super) fn triangles(&self) -> Cow<'a, [Triangle]> {
        match self.faces {
            Some(faces) => (0..faces.len()).into_par_iter().map(|id| self.triangle(id)).collect(),
            None => self.vertices.as_chunks().0.into(),
        }
    }
}

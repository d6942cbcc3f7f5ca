//! Textures for a material's numbers: opacity, roughness, frost, radiance, and tangent-space normal
//! maps.
//!
//! They have a table of their own, which is empty in a scene that uses none.

use super::materials::SurfacePoint;
use super::textures::{TextureId, TexturePool};
use crate::geometry::{Mesh, area_normal};
use crate::math::{Rgb, Vector, single};
use crate::optics::{Material, Picture};
use crate::simd::{Float, Lanes, One, Record, record};
use std::sync::Arc;
use ultraviolet::Vec2;

record! {
    pub struct MaterialMaps<L> {
        /// A factor on the opacity map.
        pub opacity: Float<L>,
        pub opacity_map: TextureId<L>,
        pub roughness_map: TextureId<L>,
        pub frost_map: TextureId<L>,
        pub normal_map: TextureId<L>,
        pub radiance_map: TextureId<L>,
    }
}

record! {
    /// The directions along a surface in which its texture coordinates grow.
    pub struct Tangents<L> {
        pub along_u: Vector<L>,
        pub along_v: Vector<L>,
    }
}

impl MaterialMaps<One> {
    pub fn new(material: &Material, pool: &mut TexturePool) -> Self {
        let mut add = |map: &Option<Arc<Picture>>| {
            map.as_ref().map_or(TextureId::zeroed(), |picture| pool.add(picture))
        };
        Self {
            opacity: material.opacity.into(),
            opacity_map: add(&material.maps.opacity),
            roughness_map: add(&material.maps.roughness),
            frost_map: add(&material.maps.frost),
            normal_map: add(&material.maps.normal),
            radiance_map: add(&material.maps.radiance),
        }
    }
}

/// The [`Tangents`] of a triangle, of unit length, or zeros if its texture coordinates have no
/// area.
pub fn tangents(mesh: &Mesh, triangle: usize) -> [[f32; 3]; 2] {
    let corners @ [a, b, c] = mesh.corners(triangle);
    let [p, q, r] = mesh.uvs.as_ref().map_or([Vec2::zero(); 3], |uvs| uvs.of(triangle));
    let [[du1, dv1], [du2, dv2]] = [q - p, r - p].map(|step| [step.x, step.y].map(f64::from));
    let area = du1 * dv2 - du2 * dv1;
    if !(area * area_normal(corners).mag()).is_normal() {
        return [[0.0; 3]; 2];
    }
    let tangents = [(b - a) * dv2 - (c - a) * dv1, (c - a) * du1 - (b - a) * du2];
    tangents.map(|tangent| single(tangent.normalized() * area.signum()))
}

impl<L: Lanes> Tangents<L> {
    /// Of a sphere's latitude-longitude mapping about `pole`.
    #[inline(always)]
    pub fn on_sphere(at: &SurfacePoint<L>, pole: Vector<L>) -> Self {
        Self { along_u: pole.cross(at.outward), along_v: pole }
    }

    /// The normal that a texel of a normal map makes of the unit vector `normal`.
    #[inline(always)]
    pub fn perturb(self, normal: Vector<L>, texel: Rgb<L>) -> Vector<L> {
        let tangent = normal.mul_add(-self.along_u.dot(normal), self.along_u);
        let is_defined = tangent.length_squared().gt(1e-12);
        let tangent = tangent.normalized();
        // The sign allows for a texture that lies mirrored.
        let bitangent = normal.cross(tangent);
        let bitangent = bitangent.times_sign(bitangent.dot(self.along_v));
        let local = texel.mul_add(2.0, (-1.0).into());
        let tilted =
            tangent.mul_add(local.x, bitangent.mul_add(local.y, normal * local.z.max(0.01)));
        is_defined.select(tilted.normalized(), normal)
    }
}

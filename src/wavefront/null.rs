//! Null scattering: surfaces that a ray may go straight through, such as a clear thin sheet.
//!
//! Such a passage costs no bounce and leaves the ray unchanged, so next-event estimation reaches
//! lights through it. A path passes or scatters at random, and a shadow ray is dimmed.

use super::Path;
use crate::accel::Crossing;
use crate::math::Rgb;
use crate::optics::sheet_reflectance;
use crate::sampling::Dimension;
use crate::simd::{Lanes, Mask, kernel};
use crate::world::{Shading, SurfacePoint, World};

/// The lanes that go straight through, and the factor on their throughput. `always` makes paths pass
/// wherever they can.
pub fn null_scattering<L: Lanes, P>(
    world: &World,
    path: &Path<L, P>,
    (at, crossing): (&SurfacePoint<L>, Crossing<L>),
    always: bool,
) -> (Mask<L>, Rgb<L>) {
    kernel!(L, {
        let is_thin = world.surface(at.object).shading.eq(Shading::Thin as u32);
        if !is_thin.any() {
            return (is_thin, 1.0.into());
        }
        let material = world.material_table.of(at);
        let is_clear = is_thin & material.roughness.eq(0.0) & material.frost.eq(0.0);
        let cos = world.material_table.normal(at).dot(path.ray.direction).abs();
        let eta = material.ior / world.media.get(path.media.winner).ior;
        let (passing, colour) =
            (1.0 - sheet_reflectance(cos, eta), world.material_table.colour(at));
        if always {
            return (is_clear & passing.gt(0.0), colour * passing);
        }
        let number =
            path.sampler.branch(crossing.bits()).number(path.bounces, Dimension::NullScattering);
        (is_clear & number.lt(passing), colour)
    })
}

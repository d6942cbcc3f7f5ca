//! Null scattering: surfaces that a ray may go straight through, such as a clear thin sheet or a
//! label whose opacity is under 1.
//!
//! Such a passage costs no bounce and leaves the ray unchanged, so next-event estimation reaches
//! lights through it. A path passes or scatters at random, and a shadow ray is dimmed.

use super::Path;
use crate::accel::Crossing;
use crate::math::Rgb;
use crate::optics::sheet_reflectance;
use crate::sampling::Dimension;
use crate::simd::{Float, Lanes, Mask, kernel};
use crate::world::{Shading, SurfacePoint, World};

/// The lanes that go straight through, and the factor on their throughput. `always` makes paths
/// pass wherever they can.
pub fn null_scattering<L: Lanes, P>(
    world: &World,
    path: &Path<L, P>,
    (at, crossing): (&SurfacePoint<L>, Crossing<L>),
    always: bool,
) -> (Mask<L>, Rgb<L>) {
    kernel!(L, {
        let (mut passing, mut colour) = sheet_transmission(world, path, at);
        if world.material_table.has_cut_outs() {
            let opacity = world.material_table.opacity(at);
            let (through_sheet, through_hole) = (opacity * passing, 1.0 - opacity);
            passing = through_sheet + through_hole;
            let mixed = colour.mul_add(through_sheet, through_hole.into()) * (1.0 / passing);
            colour = through_hole.gt(0.0).select(mixed, colour);
        }
        let may_pass = passing.gt(0.0);
        if always || !may_pass.any() {
            return (may_pass, colour * passing);
        }
        let number =
            path.sampler.branch(crossing.bits()).number(path.bounces, Dimension::NullScattering);
        (number.lt(passing), colour)
    })
}

/// The chance of going straight through a clear thin sheet, which is 0 for any other surface, and
/// the colour that the sheet leaves.
#[inline(always)]
fn sheet_transmission<L: Lanes, P>(
    world: &World,
    path: &Path<L, P>,
    at: &SurfacePoint<L>,
) -> (Float<L>, Rgb<L>) {
    let is_thin = world.surface(at.object).shading.eq(Shading::Thin as u32);
    if !is_thin.any() {
        return (0.0.into(), 1.0.into());
    }
    let material = world.material_table.of(at);
    let is_clear = is_thin & material.roughness.eq(0.0) & material.frost.eq(0.0);
    let cos = world.material_table.normal(at).dot(path.ray.direction).abs();
    let eta = material.ior / world.media.get(path.media.winner).ior;
    let passing = is_clear.select(1.0 - sheet_reflectance(cos, eta), 0.0.into());
    (passing, world.material_table.colour(at))
}

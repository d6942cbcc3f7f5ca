//! Choosing between reflection and refraction at smooth dielectrics.
//!
//! One number decides a whole chain of them, and is stretched back to the unit interval after each.
//! So the samples of a pixel are spread evenly over all the ways through the chain. And while a
//! path still shows detail, it is reflected more often where that seems to lead to a light.

use super::transport::CameraState;
use crate::math::Vector;
use crate::optics::ShadingGeometry;
use crate::sampling::Dimension;
use crate::simd::{Float, Lanes, Mask};
use crate::wavefront::Interaction;
use crate::world::World;

/// The choice of a path that is about to begin a chain.
pub const UNDRAWN: f32 = -1.0;
/// Only the first bounces are steered, and only while the throughput is between these. Otherwise
/// the weights of a long chain would spread without bound.
const STEERED_BOUNCES: u32 = 16;
const STEERED_THROUGHPUT: [f32; 2] = [0.15, 3.0];

/// Whether a path is reflected. Its throughput and its choice are brought up to date.
#[inline(always)]
pub fn reflects<L: Lanes>(
    world: &World,
    interaction: &mut Interaction<L, CameraState<L>>,
    geometry: &ShadingGeometry<L>,
    (reflectance, number): (Float<L>, Float<L>),
) -> Mask<L> {
    let Interaction { path, at, .. } = interaction;
    let mut choice = path.payload.choice.lt(0.0).select(number, path.payload.choice);
    if path.bounces.eq(0).any() {
        // A copy, so that the path can stay in registers.
        choice =
            path.bounces.eq(0).select({ path.sampler }.third(0.into(), Dimension::Origin), choice);
    }
    let mut chance = reflectance;
    let ([dim, bright], throughput) = (STEERED_THROUGHPUT, path.throughput.largest());
    let is_steered = path.payload.is_sharp()
        & path.bounces.lt(STEERED_BOUNCES)
        & throughput.gt(dim)
        & throughput.lt(bright);
    if !world.highlights.is_empty() && is_steered.any() {
        let way_out = way_out(geometry, path.ior(world));
        let merit = reflectance * world.highlights.expected(at.point, way_out);
        chance = is_steered
            .select((merit / (merit + 1.0 - reflectance)).min(0.5).max(reflectance), chance);
    }
    let reflects = choice.lt(chance);
    let (offset, width) =
        (reflects.select(choice, choice - chance), reflects.select(chance, 1.0 - chance));
    // Stretching uses up the digits of the choice, so the fresh number adds new ones.
    path.payload.choice =
        ((number - 0.5).mul_add(f32::EPSILON, offset) / width).clamp(0.0, 1f32.next_down());
    path.throughput = path.throughput * (reflects.select(reflectance, 1.0 - reflectance) / width);
    reflects
}

/// The direction in which a reflection would leave for empty space, if the surfaces on its way were
/// parallel to this one.
#[inline(always)]
fn way_out<L: Lanes>(geometry: &ShadingGeometry<L>, ior: Float<L>) -> Vector<L> {
    let ShadingGeometry { view, shading: normal, .. } = *geometry;
    let along = normal.mul_add(view.dot(normal), -view) * ior;
    normal.mul_add((1.0 - along.length_squared()).max(0.0).sqrt(), along)
}

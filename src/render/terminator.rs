//! The shadow terminator of coarse meshes (Hanika 2021).
//!
//! Near the edge of its own shadow a flat triangle faces away from a light that its smooth normals
//! still see, which draws black teeth. There a shadow ray starts from the smooth surface.

use crate::math::Vector;
use crate::optics::{Bsdf, BsdfEval};
use crate::sampling::power_heuristic;
use crate::simd::{Float, Lanes, Mask};
use crate::wavefront::Vertex;
use crate::world::{LightSample, World};

/// The BSDF toward a light, and how far to move the origin of its shadow ray.
///
/// A broad light draws no teeth, and the BSDF's own rule keeps all of its energy. So the fix fades
/// in as the light shrinks below a steradian.
#[inline(always)]
pub fn eval_past_terminator<L: Lanes, P, B: Bsdf<L>>(
    world: &World,
    &Vertex { interaction, bsdf, shading, live }: &Vertex<L, P, B>,
    light: &LightSample<L>,
) -> (BsdfEval<L>, Vector<L>) {
    let (eval, geometry) = (bsdf.eval(light.direction), bsdf.geometry());
    let cos = light.direction.dot(geometry.geometric);
    let mirror_image_is_lit = (cos * 2.0 * geometry.shading.dot(geometry.geometric))
        .lt(light.direction.dot(geometry.shading));
    let grazes = live & mirror_image_is_lit & light.direction.dot(geometry.shading).gt(0.0);
    if !shading.is_opaque() || !world.material_table.has_vertex_normals() || !grazes.any() {
        return (eval, 0.0.into());
    }
    let corners = world.primitives.triangle(interaction.at.primitive);
    let bulge = world.material_table.bulge(&interaction.at, corners, geometry.geometric);
    let is_convex = grazes & bulge.length_squared().gt(0.0);
    let smallness: Float<L> =
        light.is_delta.select(1.0.into(), power_heuristic(light.pdf, 1.0.into()));
    let smooth = bsdf.eval_lobes(light.direction, Mask::splat(false)).value;
    let value = is_convex.select((smooth - eval.value).mul_add(smallness, eval.value), eval.value);
    (BsdfEval { value, ..eval }, (is_convex & cos.lt(0.0)).select(bulge, 0.0.into()))
}

//! The whole of a ray's visit to a smooth sphere that touches nothing, with no ray cast.

use super::Fresnel;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask};

/// How a ray comes away from the sphere.
pub struct BubbleExit<L: Lanes> {
    /// The outward normal where it does.
    pub normal: Vector<L>,
    pub direction: Vector<L>,
    pub bounces: Int<L>,
    /// The length of its way inside, in radii.
    pub inside: Float<L>,
}

/// Follows a ray that meets a sphere where the outward normal is `normal`.
///
/// Every hit inside has the angle, and so the reflectance R, of the first. The ray is reflected at
/// once with chance R, or else leaves after k inner reflections with chance (1 - R)^2 R^k, and one
/// random `number` decides. Lanes that are not `live` may hold anything.
#[inline(always)]
pub fn through_bubble<L: Lanes>(
    direction: Vector<L>,
    normal: Vector<L>,
    eta: Float<L>,
    number: Float<L>,
    live: Mask<L>,
) -> BubbleExit<L> {
    let fresnel = Fresnel::new((-direction.dot(normal)).max(0.0), eta);
    let (reflectance, chord) = (fresnel.reflectance, fresnel.cos_refracted * 2.0);
    let enters = live & number.ge(reflectance);
    let number = ((number - reflectance) / (1.0 - reflectance)).max(f32::EPSILON / 4.0);

    let mut inner = fresnel.refract(direction, normal);
    let (mut exit, mut chords) = (inner.mul_add(chord, normal), Int::splat(1));
    let mut chance = reflectance;
    while (enters & number.lt(chance)).any() {
        let again = number.lt(chance);
        inner = again.select(exit.mul_add(-chord, inner), inner);
        exit = again.select(inner.mul_add(chord, exit), exit);
        (chords, chance) = (again.select(chords + 1, chords), chance * reflectance);
    }
    let unbend = (-eta).mul_add(fresnel.cos_refracted, fresnel.cos_incident);
    let leaving = exit.mul_add(unbend, inner * eta);
    let chords = enters.select(chords, 0.into());
    BubbleExit {
        normal: enters.select(exit.normalized(), normal),
        direction: enters.select(leaving, fresnel.reflect(direction, normal)).normalized(),
        bounces: chords + 1,
        inside: chords.to_float() * chord,
    }
}

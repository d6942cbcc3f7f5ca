//! The whole of a ray's visit to a smooth sphere that touches nothing, with no ray cast.

use super::Fresnel;
use crate::math::{Rgb, Vector};
use crate::simd::{Float, Int, Lanes, Mask};
use std::f32::consts::PI;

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

/// Where a sphere's rays in one direction come from. Each part is the share of all the rays that
/// meet the sphere which leave into a unit solid angle, and together they are its phase function.
pub struct Glints<L: Lanes> {
    /// The reflection off the outside and the passage straight through, each with its distance from
    /// the sphere's axis, in radii toward the side to which the rays turn.
    pub spots: [(Rgb<L>, Float<L>); 2],
    /// The few per cent that are reflected inside, as a random estimate over the whole sphere.
    pub rest: Rgb<L>,
}

/// The glints of a smooth sphere in geometric optics (van de Hulst 1957, chapter 12), for rays that
/// are turned to `cos` from straight on. `absorbed` gives what is left after a way of so many
/// radii.
#[inline(always)]
pub fn sphere_glints<L: Lanes>(
    cos: Float<L>,
    eta: Float<L>,
    number: Float<L>,
    absorbed: impl Fn(Float<L>) -> Rgb<L>,
) -> Glints<L> {
    let half_cos = cos.mul_add(0.5, 0.5).clamp(0.0, 1.0).sqrt();
    let reflected = Fresnel::new(cos.mul_add(-0.5, 0.5).max(0.0).sqrt(), eta).reflectance;

    let (outer, inner) = (eta.mul_add(half_cos, -1.0), eta - half_cos);
    let squared = (eta - 1.0).mul_add(eta - 1.0, eta * (1.0 - half_cos) * 2.0);
    let fresnel = Fresnel::new((outer.abs() / squared.sqrt()).min(1.0), eta);
    let focusing = eta.squared() * (outer * inner).max(0.0) / (half_cos * squared.squared());
    let through = ((1.0 - fresnel.reflectance).squared() * focusing).max(0.0);

    let inside = absorbed(3.0.into()) * reflected_inside(cos, eta, number);
    let (through, per_steradian) = (absorbed(fresnel.cos_refracted * 2.0) * through, 0.25 / PI);
    let offset = (1.0 - fresnel.cos_incident.squared()).max(0.0).sqrt().times_sign(1.0 - eta);
    Glints {
        spots: [((reflected * per_steradian).into(), half_cos), (through * per_steradian, offset)],
        rest: inside * per_steradian,
    }
}

/// An estimate of 4 pi times the phase function of the rays that are reflected inside a sphere. One
/// random ray is followed, and counts wherever it leaves into the same band of angles as `cos`.
#[inline(always)]
fn reflected_inside<L: Lanes>(cos: Float<L>, eta: Float<L>, number: Float<L>) -> Float<L> {
    const BANDS: f32 = 16.0;
    let band = (cos * (BANDS / 2.0)).min(BANDS / 2.0 - 0.5).floor();
    // `number` is the cosine on the side of the lower index.
    let Fresnel { reflectance, cos_refracted, .. } = Fresnel::new(number, eta.max(1.0 / eta));
    let (outside, inside) =
        (eta.gt(1.0).select(number, cos_refracted), eta.gt(1.0).select(cos_refracted, number));
    // Angles add as complex numbers multiply. Entering and leaving turn a ray by twice the angle
    // outside, less a half turn, and each chord by a half turn less twice the angle inside.
    let ([x, y], [u, v]) = (twice(outside), twice(inside));
    let mut turn = times([-x, -y], [-u, v]);
    let (mut left, mut sum) = ((1.0 - reflectance) * reflectance, Float::splat(0.0));
    for leaving in [1.0 - reflectance, 1.0 - reflectance, 1.0.into()] {
        turn = times(turn, [-u, v]);
        sum = (turn[0] * (BANDS / 2.0))
            .min(BANDS / 2.0 - 0.5)
            .floor()
            .eq(band)
            .select(left.mul_add(leaving, sum), sum);
        left = left * reflectance;
    }
    sum * number * eta.min(1.0).squared() * (2.0 * BANDS)
}

/// The unit complex number of twice the angle that has this cosine.
#[inline(always)]
fn twice<L: Lanes>(cos: Float<L>) -> [Float<L>; 2] {
    [(cos * 2.0).mul_add(cos, -1.0), cos * 2.0 * (1.0 - cos.squared()).max(0.0).sqrt()]
}

#[inline(always)]
fn times<L: Lanes>([a, b]: [Float<L>; 2], [c, d]: [Float<L>; 2]) -> [Float<L>; 2] {
    [a.mul_add(c, -(b * d)), a.mul_add(d, b * c)]
}

//! Where a ray meets a surface, and the nearest points that are safely on each side of it.
//!
//! There is no fixed epsilon: each margin is a few roundings of the numbers that went into the hit.

use super::Leg;
use crate::accel::{WideSphere, WideTriangle};
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, Record, record};
use crate::world::{Spot, World};

/// Eight roundings of an `f32`.
const ROUNDING: f32 = 1.0 / (1 << 21) as f32;
/// The window stops growing once a ray grazes a surface this closely.
const LEAST_COSINE: f32 = 1.0 / 1024.0;

pub struct Touch<L: Lanes> {
    /// Its point is on the ray's side.
    pub spot: Spot<L>,
    pub beyond: Vector<L>,
    /// Whether another surface may be within rounding error. Stepping off along the normal could
    /// then jump it unseen, so both points lie on the ray itself, a `window` from the hit.
    pub crowded: Mask<L>,
    pub window: Float<L>,
}

record! {
    /// The point of the surface under a hit.
    struct Foot<L> {
        point: Vector<L>,
        outward: Vector<L>,
        toward_b: Float<L>,
        toward_c: Float<L>,
        /// How far the surface may be from where the intersection test sees it.
        error: Float<L>,
        /// At least how far the point is from an edge, or from a sphere's other side.
        clearance: Float<L>,
    }
}

/// Some lane must be `live`.
#[inline(always)]
pub fn touch<L: Lanes>(
    world: &World,
    leg: &Leg<L>,
    (distance, crossing): (Float<L>, Int<L>),
    live: Mask<L>,
) -> Touch<L> {
    let (primitive, entering) = (crossing >> 1, !crossing.has(1));
    let (tag, is_triangle) =
        (world.primitives.tag(primitive), world.primitives.is_triangle(primitive));
    let mut foot = Foot::zeroed();
    if (live & is_triangle).any() {
        foot = on_triangle(world.primitives.facets(primitive), leg.at(distance));
    }
    if (live & !is_triangle).any() {
        let ball = world.primitives.balls(primitive);
        foot = is_triangle
            .select(foot, on_sphere(ball, ball.normal_at_hit(leg.origin, leg.direction, entering)));
    }
    let has_normal = foot.outward.is_finite();
    let outward = has_normal.select(foot.outward, entering.select(-leg.direction, leg.direction));

    let error = distance.abs().mul_add(ROUNDING, foot.error.max(0.0));
    let crowded = tag.slack().gt(0.0) | !foot.clearance.gt(error * 4.0);
    let window = (error + tag.slack()) / outward.dot(leg.direction).abs().max(LEAST_COSINE);
    // Never back over the ray's origin, or over a false hit behind it.
    let earliest = leg.near.eq(0.0).select(leg.near, (leg.near + distance) * 0.5);
    let step = entering.select(foot.error, -foot.error);
    let point = crowded
        .select(leg.at((distance - window).max(earliest)), outward.mul_add(step, foot.point));
    Touch {
        spot: Spot {
            primitive,
            member: tag.member(),
            point,
            outward,
            toward_b: foot.toward_b,
            toward_c: foot.toward_c,
        },
        beyond: crowded.select(leg.at(distance + window), outward.mul_add(-step, foot.point)),
        crowded,
        window,
    }
}

#[inline(always)]
fn on_triangle<L: Lanes>(facet: WideTriangle<L>, hit: Vector<L>) -> Foot<L> {
    let (to_b, to_c, to_hit) = (facet.b - facet.a, facet.c - facet.a, hit - facet.a);
    let normal = facet.normal();
    let outward = (normal * (1.0 / normal.abs().largest())).normalized();
    let point = outward.mul_add(-to_hit.dot(outward), hit);
    // Each is twice the area between the point and an edge.
    let (whole, b, c) =
        (normal.dot(outward), to_hit.dot(to_c.cross(outward)), to_hit.dot(outward.cross(to_b)));
    let longest = (to_b.abs() + to_c.abs()).largest() * 2.0;
    Foot {
        point,
        outward,
        toward_b: (b / whole).clamp(0.0, 1.0),
        toward_c: (c / whole).clamp(0.0, 1.0),
        error: outward
            .abs()
            .dot_add(to_hit.abs(), point.abs().largest())
            .mul_add(ROUNDING, f32::MIN_POSITIVE),
        clearance: longest.mul_add(-ROUNDING, (whole - b - c).min(b).min(c) / longest),
    }
}

#[inline(always)]
fn on_sphere<L: Lanes>(ball: WideSphere<L>, outward: Vector<L>) -> Foot<L> {
    let point = outward.mul_add(ball.radius, ball.centre);
    Foot { point, outward, error: sphere_error(&ball), clearance: ball.radius, ..Foot::zeroed() }
}

/// How far off a sphere a ray must start to be sure of its side.
#[inline(always)]
pub fn sphere_error<L: Lanes>(ball: &WideSphere<L>) -> Float<L> {
    (ball.centre.abs().largest() + ball.radius) * ROUNDING
}

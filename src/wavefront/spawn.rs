//! Spawn points: the nearest points that are safely on each side of a hit, from which the next rays
//! start without meeting the same surface again.
//!
//! There is no fixed epsilon: each margin is a few roundings of the numbers that went into the hit.

use super::RaySegment;
use crate::accel::{Crossing, WideSphere, WideTriangle};
use crate::math::Vector;
use crate::simd::{Float, Lanes, Mask, Record, record};
use crate::world::{SurfacePoint, World};

/// Eight roundings of an `f32`.
const ROUNDING: f32 = 1.0 / (1 << 21) as f32;
/// The window stops growing once a ray grazes a surface this closely.
const LEAST_COSINE: f32 = 1.0 / 1024.0;

pub struct SpawnPoints<L: Lanes> {
    /// Its point is on the ray's side.
    pub at: SurfacePoint<L>,
    pub beyond: Vector<L>,
    /// Whether another surface may be within rounding error. Stepping off along the normal could
    /// then jump it unseen, so both points lie on the ray itself, a `window` from the hit.
    pub crowded: Mask<L>,
    pub window: Float<L>,
}

record! {
    /// The point of the surface under a hit.
    struct Projection<L> {
        point: Vector<L>,
        outward: Vector<L>,
        u: Float<L>,
        v: Float<L>,
        /// How far the surface may be from where the intersection test sees it.
        error: Float<L>,
        /// At least how far the point is from an edge, or from a sphere's other side.
        clearance: Float<L>,
    }
}

/// Some lane must be `live`.
#[inline(always)]
pub fn spawn_points<L: Lanes>(
    world: &World,
    ray: &RaySegment<L>,
    (distance, crossing): (Float<L>, Crossing<L>),
    live: Mask<L>,
) -> SpawnPoints<L> {
    let (primitive, entering) = (crossing.primitive(), crossing.entering());
    let (tag, is_triangle) =
        (world.primitives.tag(primitive), world.primitives.is_triangle(primitive));
    let (mut projection, mut is_touched) = (Projection::zeroed(), tag.slack().gt(0.0));
    if (live & is_triangle).any() {
        let triangle = world.primitives.triangle(primitive);
        projection = on_triangle(triangle, ray.at(distance));
        if (live & is_triangle & is_touched).any() {
            let here = world.primitives.is_touched((primitive, &triangle), projection.point);
            is_touched = is_touched & (here | !is_triangle);
        }
    }
    if (live & !is_triangle).any() {
        let sphere = world.primitives.sphere(primitive);
        projection = is_triangle.select(
            projection,
            on_sphere(sphere, sphere.normal_at_hit(ray.origin, ray.direction, entering)),
        );
    }
    let has_normal = projection.outward.is_finite();
    let outward =
        has_normal.select(projection.outward, entering.select(-ray.direction, ray.direction));

    let error = distance.abs().mul_add(ROUNDING, projection.error.max(0.0));
    let crowded = is_touched | !projection.clearance.gt(error * 4.0);
    let window = (error + tag.slack()) / outward.dot(ray.direction).abs().max(LEAST_COSINE);
    // Never back over the ray's origin, or over a false hit behind it.
    let earliest = ray.near.eq(0.0).select(ray.near, (ray.near + distance) * 0.5);
    let step = entering.select(projection.error, -projection.error);
    let point = crowded
        .select(ray.at((distance - window).max(earliest)), outward.mul_add(step, projection.point));
    SpawnPoints {
        at: SurfacePoint {
            primitive,
            object: tag.object(),
            point,
            outward,
            u: projection.u,
            v: projection.v,
        },
        beyond: crowded.select(ray.at(distance + window), outward.mul_add(-step, projection.point)),
        crowded,
        window,
    }
}

#[inline(always)]
fn on_triangle<L: Lanes>(triangle: WideTriangle<L>, hit: Vector<L>) -> Projection<L> {
    let (to_b, to_c, to_hit) = (triangle.b - triangle.a, triangle.c - triangle.a, hit - triangle.a);
    let normal = triangle.normal();
    let outward = (normal * (1.0 / normal.abs().largest())).normalized();
    let point = outward.mul_add(-to_hit.dot(outward), hit);
    // Each is twice the area between the point and an edge.
    let (whole, b, c) =
        (normal.dot(outward), to_hit.dot(to_c.cross(outward)), to_hit.dot(outward.cross(to_b)));
    let longest = (to_b.abs() + to_c.abs()).largest() * 2.0;
    Projection {
        point,
        outward,
        u: (b / whole).clamp(0.0, 1.0),
        v: (c / whole).clamp(0.0, 1.0),
        error: outward
            .abs()
            .dot_add(to_hit.abs(), point.abs().largest())
            .mul_add(ROUNDING, f32::MIN_POSITIVE),
        clearance: longest.mul_add(-ROUNDING, (whole - b - c).min(b).min(c) / longest),
    }
}

#[inline(always)]
fn on_sphere<L: Lanes>(sphere: WideSphere<L>, outward: Vector<L>) -> Projection<L> {
    let point = outward.mul_add(sphere.radius, sphere.centre);
    Projection {
        point,
        outward,
        error: sphere_error(&sphere),
        clearance: sphere.radius,
        ..Projection::zeroed()
    }
}

/// How far off a sphere a ray must start to be sure of its side.
#[inline(always)]
pub fn sphere_error<L: Lanes>(sphere: &WideSphere<L>) -> Float<L> {
    (sphere.centre.abs().largest() + sphere.radius) * ROUNDING
}

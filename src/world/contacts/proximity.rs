//! Whether two primitives come within rounding error of each other, in f64.

use crate::geometry::Sphere;
use crate::math::{Bounds, double, nearest_on_triangle};
use crate::world::primitives::Primitive;
use ultraviolet::DVec3;

/// Surfaces count as flush within this share of their coordinates: 32 roundings of an `f32`, which
/// also covers a model written with six decimals.
pub const FLUSH: f64 = 1.0 / (1 << 19) as f64;
/// Surfaces are in contact within this many times the distance at which they are flush.
pub const REACH: f64 = 4.0;

pub enum Relation {
    Apart,
    /// The surfaces meet or nearly so, and are flush within this distance.
    Contact(f64),
    /// The first is a sphere with the second inside it.
    Holds,
    /// The second is a sphere with the first inside it.
    Held,
}

/// The size of the coordinates of a surface, which sets how finely `f32` can place it.
#[derive(Clone, Copy)]
pub struct Scale {
    magnitude: f64,
    /// The size of the coordinates along its normal. A floor's width does not add to it.
    across: f64,
}

impl Scale {
    pub const ZERO: Self = Self { magnitude: 0.0, across: 0.0 };

    pub fn join(self, other: Self) -> Self {
        Self {
            magnitude: self.magnitude.max(other.magnitude),
            across: self.across.max(other.across),
        }
    }

    /// The distance within which two surfaces are flush. It is never zero.
    pub fn flush_with(self, other: Self) -> f64 {
        (FLUSH * self.magnitude.min(other.magnitude).max(self.across).max(other.across)).max(1e-30)
    }
}

impl Primitive {
    pub(in crate::world) fn bounds(self) -> Bounds {
        match self {
            Self::Triangle(corners) => Bounds::of(corners.map(double)),
            Self::Sphere(sphere) => Bounds::of([double(sphere.centre)]).grown(sphere.radius.into()),
        }
    }

    /// The least and the greatest distance from a point to the surface.
    pub fn distances(self, point: DVec3) -> (f64, f64) {
        match self {
            Self::Sphere(sphere) => {
                let (apart, radius) =
                    ((double(sphere.centre) - point).mag(), f64::from(sphere.radius));
                ((apart - radius).abs(), apart + radius)
            }
            Self::Triangle(corners) => {
                let corners = corners.map(double);
                let farthest =
                    corners.iter().map(|&corner| (corner - point).mag()).fold(0.0, f64::max);
                ((nearest_on_triangle(point, corners) - point).mag(), farthest)
            }
        }
    }

    #[inline]
    pub(in crate::world) fn scale(self) -> Scale {
        let Self::Triangle(corners) = self else {
            let magnitude = self.bounds().magnitude();
            return Scale { magnitude, across: magnitude };
        };
        // This is asked for every pair of neighbours, and `f64::max` costs several times as much.
        let greatest = |values: &[f64]| values.iter().fold(0.0, |a, &b| if b > a { b } else { a });
        let [a, b, c] = [double(corners[0]), double(corners[1]), double(corners[2])];
        let normal = (b - a).cross(c - a).normalized().abs();
        let [a, b, c] = [a.abs(), b.abs(), c.abs()];
        Scale {
            magnitude: greatest(&[a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z]),
            across: greatest(&[a.dot(normal), b.dot(normal), c.dot(normal)]),
        }
    }
}

/// How two primitives lie. It may see contact where there is none, but never misses one.
pub fn relate(a: Primitive, b: Primitive) -> Relation {
    if let (Primitive::Triangle(corners), Primitive::Sphere(sphere))
    | (Primitive::Sphere(sphere), Primitive::Triangle(corners)) = (a, b)
        && is_clear_of_plane(sphere, corners.map(double))
    {
        return Relation::Apart;
    }
    let flush = a.scale().flush_with(b.scale());
    let margin = REACH * flush;
    let with_sphere = |sphere: Sphere, other: Primitive, holds| {
        let ((least, greatest), radius) =
            (other.distances(double(sphere.centre)), f64::from(sphere.radius));
        match () {
            () if least > radius + margin => Relation::Apart,
            () if greatest < radius - margin => holds,
            () => Relation::Contact(flush),
        }
    };
    match (a, b) {
        (Primitive::Sphere(a), Primitive::Sphere(b)) if a.radius < b.radius => {
            with_sphere(b, Primitive::Sphere(a), Relation::Held)
        }
        (Primitive::Sphere(a), b) => with_sphere(a, b, Relation::Holds),
        (a, Primitive::Sphere(b)) => with_sphere(b, a, Relation::Held),
        (Primitive::Triangle(a), Primitive::Triangle(b)) => {
            if are_separated(a.map(double), b.map(double), margin) {
                Relation::Apart
            } else {
                Relation::Contact(flush)
            }
        }
    }
}

/// A quick test that rejects most of the bubbles in the box of a slanted triangle.
fn is_clear_of_plane(sphere: Sphere, [a, b, c]: [DVec3; 3]) -> bool {
    let (centre, radius) = (double(sphere.centre), f64::from(sphere.radius));
    let coordinates = (a.abs() + b.abs() + c.abs() + centre.abs()).dot(DVec3::one()) + radius;
    let (normal, reach) = ((b - a).cross(c - a), radius + REACH * FLUSH * coordinates);
    (centre - a).dot(normal).powi(2) > reach * reach * normal.mag_sq()
}

/// The separating-axis test, with the axes in the planes that coplanar triangles need.
fn are_separated(a: [DVec3; 3], b: [DVec3; 3], margin: f64) -> bool {
    // Solids that are modelled to touch mostly share corners, and would try every axis in vain.
    if a.iter().any(|corner| b.contains(corner)) {
        return false;
    }
    let edges = |[a, b, c]: [DVec3; 3]| [b - a, c - b, a - c];
    let (of_a, of_b) = (edges(a), edges(b));
    let normals = [of_a[0].cross(of_a[1]), of_b[0].cross(of_b[1])];
    let separates = |axis: DVec3| {
        // Written out, since `array::map` is not inlined here, and then takes most of the time.
        let along = |corner: DVec3| (corner - a[0]).dot(axis);
        let span = |[a, b, c]: [DVec3; 3]| {
            let (a, b, c) = (along(a), along(b), along(c));
            (a.min(b).min(c), a.max(b).max(c))
        };
        let ((a_min, a_max), (b_min, b_max)) = (span(a), span(b));
        let gap = (b_min - a_max).max(a_min - b_max);
        gap > 0.0 && gap * gap > margin * margin * axis.mag_sq()
    };
    let across = |edges: [DVec3; 3], other| edges.iter().any(|edge| separates(edge.cross(other)));
    separates(normals[0])
        || separates(normals[1])
        || across(of_a, normals[0])
        || across(of_b, normals[1])
        || of_b.iter().any(|&edge| across(of_a, edge))
}

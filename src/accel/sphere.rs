//! Ray-sphere intersection from the point of closest approach (Haines, Günther and Akenine-Möller
//! 2019), which stays precise for a small sphere far away.

use super::boxes::{Boxes, PADDING};
use super::crossing::Crossing;
use super::leaf::LeafId;
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::NodeKind;
use crate::geometry::Sphere;
use crate::math::{Vector, double};
use crate::simd::{Float, Lanes, Mask, One, record};
use ultraviolet::DVec3;

record! {
    /// A sphere in each lane.
    pub struct WideSphere<L> {
        pub centre: Vector<L>,
        pub radius: Float<L>,
    }
}

impl<L: Lanes> WideSphere<L> {
    /// The outward normal where a ray with a unit direction enters or leaves. It keeps its
    /// precision when the sphere is tiny beside the distance.
    #[inline(always)]
    pub fn normal_at_hit(
        &self,
        origin: Vector<L>,
        direction: Vector<L>,
        entering: Mask<L>,
    ) -> Vector<L> {
        let to_centre = self.centre - origin;
        let aside = direction.mul_add(to_centre.dot(direction), -to_centre);
        let aside = direction.mul_add(-aside.dot(direction), aside) * (1.0 / self.radius);
        let along = (1.0 - aside.length_squared()).max(0.0).sqrt();
        direction.mul_add(entering.select(-along, along), aside).normalized()
    }
}

/// The distance to the ray's closest approach, and the square of half its chord, which is negative
/// for a miss. The textbook `b * b - c` would lose a small sphere that is far away.
#[inline(always)]
fn chord<L: Lanes>(sphere: &WideSphere<L>, ray: &TraversalRay<L>) -> (Float<L>, Float<L>) {
    let to_centre = sphere.centre - ray.origin;
    let along = to_centre.dot(ray.direction) * ray.inverse_length_squared;
    let aside = ray.direction.mul_add(along, -to_centre);
    (along, (-aside).dot_add(aside, sphere.radius.squared()) * ray.inverse_length_squared)
}

impl Primitive for Sphere {
    type In<L: Lanes> = WideSphere<L>;
    const KIND: NodeKind = NodeKind::Spheres;
    const MOST_CROSSINGS: usize = 2;

    fn closest_point(sphere: &WideSphere<One>, to: DVec3) -> DVec3 {
        let centre = double(sphere.centre.lane(0));
        let outward = if to == centre { DVec3::unit_x() } else { (to - centre).normalized() };
        centre + outward * f64::from(sphere.radius.get())
    }

    #[inline(always)]
    fn least_distance<L: Lanes>(sphere: &WideSphere<L>, to: Vector<L>) -> Float<L> {
        ((to - sphere.centre).length() - sphere.radius).abs()
    }

    #[inline(always)]
    fn bounds<L: Lanes>(sphere: &WideSphere<L>) -> Boxes<L> {
        Boxes::padded(sphere.centre - sphere.radius, sphere.centre + sphere.radius)
    }

    #[inline(always)]
    fn may_hit<L: Lanes>(sphere: &WideSphere<L>, ray: &TraversalRay<L>) -> Mask<L> {
        let (along, half_squared) = chord(sphere, ray);
        // At most how far the middle of the chord lies before the ray's start, for all rounding.
        let behind = along.mul_add(PADDING - 1.0, ray.start);
        behind.max(0.0).squared().le(half_squared)
    }

    #[inline(always)]
    fn is_behind<L: Lanes>(_: &Interval<L>, _: LeafId<L>) -> Mask<L> {
        Mask::splat(false)
    }

    #[inline(always)]
    fn intersect<L: Lanes>(
        sphere: &WideSphere<L>,
        ray: &TraversalRay<L>,
        interval: &Interval<L>,
        id: LeafId<L>,
    ) -> (Float<L>, Crossing<L>) {
        let (along, half_squared) = chord(sphere, ray);
        let half = half_squared.sqrt();
        let entering = interval.starts_before(along - half, Crossing::entry(id.primitive()));
        (entering.select(along - half, along + half), Crossing::new(id.primitive(), entering))
    }
}

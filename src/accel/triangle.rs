//! Watertight ray-triangle intersection (Woop, Benthin and Wald 2013).
//!
//! Each corner is sheared into the plane across the ray. There the three edge functions are the
//! unnormalised barycentric coordinates, and two triangles give their shared edge exactly opposite
//! values, so neighbours have no gap and no overlap.

use super::boxes::{Boxes, Span};
use super::crossing::Crossing;
use super::leaf::LeafId;
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::NodeKind;
use crate::math::{Vector, double, nearest_on_triangle};
use crate::simd::{Float, Lanes, MAX_WIDTH, Mask, One, kernel, record};
use ultraviolet::DVec3;

/// Three corners. The front is the side from which they run counter-clockwise.
pub type Triangle = [[f32; 3]; 3];

/// The hit on a split triangle is within this share of its longest extent of the triangle itself.
/// The boxes of its fragments are padded by more, so that one of them holds the hit.
pub const SPLIT_TOLERANCE: f32 = 1.0 / 1024.0;

record! {
    /// A triangle in each lane.
    pub struct WideTriangle<L> {
        pub a: Vector<L>,
        pub b: Vector<L>,
        pub c: Vector<L>,
    }
}

impl<L: Lanes> WideTriangle<L> {
    /// It points out of the front, and its length is twice the area.
    #[inline(always)]
    pub fn normal(&self) -> Vector<L> {
        (self.b - self.a).cross(self.c - self.a)
    }

    /// The point with these weights on the second and third corners.
    #[inline(always)]
    pub fn point(&self, [b, c]: [Float<L>; 2]) -> Vector<L> {
        (self.b - self.a).mul_add(b, (self.c - self.a).mul_add(c, self.a))
    }

    #[inline(always)]
    fn areas(&self, ray: &TraversalRay<L>) -> Vector<L> {
        let [a, b, c] = self.flattened(ray);
        Vector::new(area(a, b), area(b, c), area(c, a))
    }

    /// Whether a point is within `tolerance` of the one that these [`Self::areas`] stand for.
    #[inline(always)]
    fn is_near(&self, point: Vector<L>, areas: Vector<L>, tolerance: Float<L>) -> Mask<L> {
        let offset = (self.a - point)
            .mul_add(areas.y, (self.b - point).mul_add(areas.z, (self.c - point) * areas.x));
        offset.abs().largest().lt((areas.x + areas.y + areas.z).abs() * tolerance)
    }

    /// The corners as seen along the ray, which is at (0, 0).
    #[inline(always)]
    fn flattened(&self, ray: &TraversalRay<L>) -> [[Float<L>; 2]; 3] {
        let (x, y) = (&ray.right, &ray.up);
        [[x.of(self.a), y.of(self.a)], [x.of(self.b), y.of(self.b)], [x.of(self.c), y.of(self.c)]]
    }
}

/// Twice the area between the ray and an edge. Its sign is right unless it is zero. Fusing
/// would treat the two products unalike, and rays would slip between neighbours.
#[inline(always)]
fn area<L: Lanes>(from: [Float<L>; 2], to: [Float<L>; 2]) -> Float<L> {
    from[0] * to[1] - from[1] * to[0]
}

/// The sign of [`area`], exactly. A ray right on the edge counts as moved a hair to the right,
/// and then a lesser hair up, so it falls in just one of the triangles that meet there. It is zero
/// only where the edge has no length.
fn exact_side([ax, ay]: [f64; 2], [bx, by]: [f64; 2]) -> f32 {
    let side = [ax * by - ay * bx, ay - by, bx - ax].into_iter().find(|&side| side != 0.0);
    side.map_or(0.0, |side| side.signum() as f32)
}

#[cold]
fn exact_sides<L: Lanes>(triangle: &WideTriangle<L>, ray: &TraversalRay<L>) -> Vector<L> {
    kernel!(L, {
        let ([a, b, c], mut sides) = (triangle.flattened(ray), [[0.0; MAX_WIDTH]; 3]);
        for (sides, [from, to]) in sides.iter_mut().zip([[a, b], [b, c], [c, a]]) {
            let [ax, ay, bx, by] =
                [from[0].to_array(), from[1].to_array(), to[0].to_array(), to[1].to_array()];
            *sides = std::array::from_fn(|i| {
                exact_side([ax[i], ay[i]].map(f64::from), [bx[i], by[i]].map(f64::from))
            });
        }
        Vector::from_arrays(&sides)
    })
}

/// The distance by barycentric interpolation in f64. Unlike the plane's, it lies on the triangle
/// however nearly the ray sees that edge-on.
#[cold]
fn barycentric_distance<L: Lanes>(triangle: &WideTriangle<L>, ray: &TraversalRay<L>) -> Float<L> {
    kernel!(L, {
        let (flat, mut distances) = (triangle.flattened(ray), [0.0; MAX_WIDTH]);
        for (lane, distance) in distances.iter_mut().enumerate().take(L::WIDTH) {
            let (origin, direction) =
                (double(ray.origin.lane(lane)), double(ray.direction.lane(lane)));
            let (mut point, mut total) = (DVec3::zero(), 0.0);
            for (corner, [from, to]) in
                [(triangle.a, [1, 2]), (triangle.b, [2, 0]), (triangle.c, [0, 1])]
            {
                let at =
                    |corner: usize, axis: usize| f64::from(flat[corner][axis].to_array()[lane]);
                let area = at(from, 0) * at(to, 1) - at(from, 1) * at(to, 0);
                (point, total) =
                    (point + (double(corner.lane(lane)) - origin) * area, total + area);
            }
            *distance = (point.dot(direction) / (total * direction.mag_sq())) as f32;
        }
        Float::load(&distances)
    })
}

impl Primitive for Triangle {
    type In<L: Lanes> = WideTriangle<L>;
    const KIND: NodeKind = NodeKind::Triangles;
    const MOST_CROSSINGS: usize = 1;

    fn closest_point(&WideTriangle { a, b, c }: &WideTriangle<One>, to: DVec3) -> DVec3 {
        nearest_on_triangle(to, [a, b, c].map(|corner| double(corner.lane(0))))
    }

    /// The distance to a disc around it, as thick as an imprecise normal makes it.
    #[inline(always)]
    fn least_distance<L: Lanes>(triangle: &WideTriangle<L>, to: Vector<L>) -> Float<L> {
        let (centre, normal) = ((triangle.a + triangle.b + triangle.c) / 3.0, triangle.normal());
        let (axis, way) = ((normal / normal.abs().largest()).normalized(), to - centre);
        let (mut thickness, mut radius_squared) = (Float::splat(0.0), Float::splat(0.0));
        for corner in [triangle.a - centre, triangle.b - centre, triangle.c - centre] {
            thickness = thickness.max(corner.dot(axis).abs());
            radius_squared = radius_squared.max(corner.length_squared());
        }
        let above = (way.dot(axis).abs() - thickness).max(0.0);
        let beside = (way.cross(axis).length() - radius_squared.sqrt()).max(0.0);
        above.mul_add(above, beside.squared()).sqrt()
    }

    #[inline(always)]
    fn bounds<L: Lanes>(WideTriangle { a, b, c }: &WideTriangle<L>) -> Boxes<L> {
        Boxes::padded(a.min(*b).min(*c), a.max(*b).max(*c))
    }

    #[inline(always)]
    fn may_hit<L: Lanes>(triangle: &WideTriangle<L>, ray: &TraversalRay<L>) -> Mask<L> {
        let areas = triangle.areas(ray);
        areas.smallest().ge(0.0) | areas.largest().le(0.0)
    }

    /// A ray crosses a triangle once, so the one that it resumes from or leaves needs no test.
    #[inline(always)]
    fn is_behind<L: Lanes>(interval: &Interval<L>, id: LeafId<L>) -> Mask<L> {
        id.primitive().eq(interval.after.primitive())
    }

    #[inline(always)]
    fn intersect<L: Lanes>(
        triangle: &WideTriangle<L>,
        ray: &TraversalRay<L>,
        interval: &Interval<L>,
        id: LeafId<L>,
    ) -> (Float<L>, Crossing<L>) {
        let areas = triangle.areas(ray);
        let mut sides = areas;
        if sides.abs().smallest().eq(0.0).any() {
            // Copies, so that the usual case can keep the originals in registers.
            sides = exact_sides(&{ *triangle }, &{ *ray });
        }
        let (entering, leaving) = (sides.largest().lt(0.0), sides.smallest().gt(0.0));
        // The plane gives a distance that stays precise on a huge floor, which interpolating the
        // corners' depths does not. Edge-on it may be anything, so the box has the last word.
        let normal = triangle.normal();
        let mut distance = normal.dot(triangle.a - ray.origin) / normal.dot(ray.direction);
        let bounds = Self::bounds(triangle);
        let split = id.is_split() & (entering | leaving);
        if split.any() {
            let point = ray.direction.mul_add(distance, ray.origin);
            let tolerance = (bounds.greatest - bounds.least).largest() * SPLIT_TOLERANCE;
            let strayed = split & !triangle.is_near(point, areas, tolerance);
            if strayed.any() {
                distance =
                    strayed.select(barycentric_distance(&{ *triangle }, &{ *ray }), distance);
            }
        }
        let whole = Span { enter: f32::MIN.into(), leave: f32::MAX.into() };
        let Span { enter, leave } = ray.slabs.through(&bounds, whole);
        let crosses = (entering | leaving) & enter.le(leave) & !Self::is_behind(interval, id);
        (
            crosses.select(distance.clamp(enter, leave), f32::NAN.into()),
            Crossing::new(id.primitive(), !leaving),
        )
    }
}

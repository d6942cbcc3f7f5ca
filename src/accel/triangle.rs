//! Watertight ray-triangle intersection (Woop, Benthin and Wald 2013).
//!
//! Each corner is sheared into the plane across the ray. There the three edge functions are the
//! unnormalised barycentric coordinates, and two triangles give their shared edge exactly opposite
//! values, so neighbours have no gap and no overlap.

use super::boxes::{Boxes, Span};
use super::crossing::{Crossing, PrimitiveId};
use super::primitive::Primitive;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::NodeKind;
use crate::math::Vector;
use crate::simd::{Float, Lanes, MAX_WIDTH, Mask, kernel, record};

/// Three corners. The front is the side from which they run counter-clockwise.
pub type Triangle = [[f32; 3]; 3];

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

impl Primitive for Triangle {
    type In<L: Lanes> = WideTriangle<L>;
    const KIND: NodeKind = NodeKind::Triangles;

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
    fn is_behind<L: Lanes>(interval: &Interval<L>, id: PrimitiveId<L>) -> Mask<L> {
        id.eq(interval.after.primitive())
    }

    #[inline(always)]
    fn intersect<L: Lanes>(
        triangle: &WideTriangle<L>,
        ray: &TraversalRay<L>,
        interval: &Interval<L>,
        id: PrimitiveId<L>,
    ) -> (Float<L>, Crossing<L>) {
        let mut sides = triangle.areas(ray);
        if sides.abs().smallest().eq(0.0).any() {
            // Copies, so that the usual case can keep the originals in registers.
            sides = exact_sides(&{ *triangle }, &{ *ray });
        }
        let (entering, leaving) = (sides.largest().lt(0.0), sides.smallest().gt(0.0));
        // The plane gives a distance that stays precise on a huge floor, which interpolating the
        // corners' depths does not. Edge-on it may be anything, so the box has the last word.
        let normal = triangle.normal();
        let distance = normal.dot(triangle.a - ray.origin) / normal.dot(ray.direction);
        let whole = Span { enter: f32::MIN.into(), leave: f32::MAX.into() };
        let Span { enter, leave } = ray.slabs.through(&Self::bounds(triangle), whole);
        let crosses = (entering | leaving) & enter.le(leave) & !Self::is_behind(interval, id);
        (crosses.select(distance.clamp(enter, leave), f32::NAN.into()), Crossing::new(id, !leaving))
    }
}

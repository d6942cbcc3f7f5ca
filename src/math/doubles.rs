//! Points in f64, one or eight at a time. Their arithmetic rounds exactly as [`DVec3`]'s does.

use crate::simd::Doubles;
use std::ops::{Add, Sub};
use ultraviolet::DVec3;

#[derive(Clone, Copy)]
pub struct Points<D>(pub [D; 3]);

impl<D: Doubles> Add for Points<D> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<D: Doubles> Sub for Points<D> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<D: Doubles> Points<D> {
    /// The point in every lane.
    #[inline(always)]
    pub fn splat(self, point: DVec3) -> Self {
        Self([self.0[0].splat(point.x), self.0[0].splat(point.y), self.0[0].splat(point.z)])
    }

    #[inline(always)]
    pub fn select(mask: D::Mask, Self([x, y, z]): Self, Self(no): Self) -> Self {
        Self([D::select(mask, x, no[0]), D::select(mask, y, no[1]), D::select(mask, z, no[2])])
    }

    #[inline(always)]
    pub fn times(self, factor: D) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> D {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn mag_sq(self) -> D {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    #[inline(always)]
    pub fn clamped(self, low: DVec3, high: DVec3) -> Self {
        let [x, y, z] = self.0;
        Self([
            x.at_least(low.x).at_most(high.x),
            y.at_least(low.y).at_most(high.y),
            z.at_least(low.z).at_most(high.z),
        ])
    }

    /// The nearest point of a triangle, which may have no area. Only the `wanted` lanes are right.
    #[inline(always)]
    pub fn nearest_on_triangle(self, [a, b, c]: [Self; 3], wanted: D::Mask) -> Self {
        let normal = (b - a).cross(c - a);
        let over_face = wanted
            & self.is_left_of([a, b], normal)
            & self.is_left_of([b, c], normal)
            & self.is_left_of([c, a], normal);
        let mut nearest = a;
        if D::any(wanted & !over_face) {
            nearest = self.nearer_on_edge([a, b], nearest);
            nearest = self.nearer_on_edge([b, c], nearest);
            nearest = self.nearer_on_edge([c, a], nearest);
        }
        if D::any(over_face) {
            let on_face = self - normal.times((self - a).dot(normal) / normal.mag_sq());
            nearest = Self::select(over_face, on_face, nearest);
        }
        nearest
    }

    #[inline(always)]
    fn is_left_of(self, [from, to]: [Self; 2], normal: Self) -> D::Mask {
        self.0[0].splat(0.0).less((to - from).cross(self - from).dot(normal))
    }

    /// The nearest point of an edge, unless `other` is as near.
    #[inline(always)]
    fn nearer_on_edge(self, [from, to]: [Self; 2], other: Self) -> Self {
        let share = (self - from).dot(to - from) / (to - from).mag_sq().at_least(f64::MIN_POSITIVE);
        let on_edge = from + (to - from).times(share.at_least(0.0).at_most(1.0));
        Self::select((on_edge - self).mag_sq().less((other - self).mag_sq()), on_edge, other)
    }
}

//! Numbers and points in f64, `N` at a time, for the geometric queries of loading.
//!
//! They are plain arrays, which the compiler turns into vectors inside a kernel. Nothing is fused or
//! reordered, so every `N` and instruction set gives the bits that [`DVec3`] does.

use std::ops::{Add, BitAnd, Div, Mul, Not, Sub};
use ultraviolet::DVec3;

#[derive(Clone, Copy)]
pub struct Doubles<const N: usize>(pub [f64; N]);

/// All ones in each lane that is true.
#[derive(Clone, Copy)]
pub struct Truths<const N: usize>([u64; N]);

#[derive(Clone, Copy)]
pub struct Points<const N: usize>(pub [Doubles<N>; 3]);

/// An array of an expression for each lane. `array::from_fn` might not be inlined into a kernel.
macro_rules! each {
    ($zero:expr, |$lane:ident| $value:expr) => {{
        let mut lanes = [$zero; N];
        for $lane in 0..N {
            lanes[$lane] = $value;
        }
        lanes
    }};
}

macro_rules! operator {
    ($type:ident: $name:ident $method:ident, |$a:ident, $b:ident| $value:expr) => {
        impl<const N: usize> $name for $type<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($value)
            }
        }
    };
}

operator!(Doubles: Add add, |a, b| each!(0.0, |lane| a[lane] + b[lane]));
operator!(Doubles: Sub sub, |a, b| each!(0.0, |lane| a[lane] - b[lane]));
operator!(Doubles: Mul mul, |a, b| each!(0.0, |lane| a[lane] * b[lane]));
operator!(Doubles: Div div, |a, b| each!(0.0, |lane| a[lane] / b[lane]));
operator!(Truths: BitAnd bitand, |a, b| each!(0, |lane| a[lane] & b[lane]));
operator!(Points: Add add, |a, b| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
operator!(Points: Sub sub, |a, b| [a[0] - b[0], a[1] - b[1], a[2] - b[2]]);

impl<const N: usize> Doubles<N> {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub fn less(self, other: Self) -> Truths<N> {
        Truths(each!(0, |lane| if self.0[lane] < other.0[lane] { u64::MAX } else { 0 }))
    }

    #[inline(always)]
    pub fn at_least(self, low: Self) -> Self {
        self.less(low).select(low, self)
    }

    #[inline(always)]
    pub fn at_most(self, high: Self) -> Self {
        high.less(self).select(high, self)
    }
}

impl<const N: usize> Not for Truths<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(each!(0, |lane| !self.0[lane]))
    }
}

impl<const N: usize> Truths<N> {
    pub const ALL: Self = Self([u64::MAX; N]);

    #[inline(always)]
    pub fn any(self) -> bool {
        let mut any = 0;
        for lane in 0..N {
            any |= self.0[lane];
        }
        any != 0
    }

    #[inline(always)]
    pub fn select(self, yes: Doubles<N>, no: Doubles<N>) -> Doubles<N> {
        Doubles(each!(0.0, |lane| if self.0[lane] != 0 { yes.0[lane] } else { no.0[lane] }))
    }

    #[inline(always)]
    pub fn select_points(self, Points(yes): Points<N>, Points(no): Points<N>) -> Points<N> {
        Points([self.select(yes[0], no[0]), self.select(yes[1], no[1]), self.select(yes[2], no[2])])
    }
}

impl<const N: usize> Points<N> {
    #[inline(always)]
    pub fn splat(point: DVec3) -> Self {
        Self([Doubles::splat(point.x), Doubles::splat(point.y), Doubles::splat(point.z)])
    }

    /// At most `N` points. The last fills any spare lanes.
    #[inline(always)]
    pub fn load(points: &[DVec3]) -> Self {
        let points = each!(DVec3::zero(), |lane| points[lane.min(points.len() - 1)]);
        Self([
            Doubles(each!(0.0, |lane| points[lane].x)),
            Doubles(each!(0.0, |lane| points[lane].y)),
            Doubles(each!(0.0, |lane| points[lane].z)),
        ])
    }

    #[inline(always)]
    pub fn first(self) -> DVec3 {
        DVec3::new(self.0[0].0[0], self.0[1].0[0], self.0[2].0[0])
    }

    #[inline(always)]
    pub fn times(self, factor: Doubles<N>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn dot(self, Self(b): Self) -> Doubles<N> {
        self.0[0] * b[0] + self.0[1] * b[1] + self.0[2] * b[2]
    }

    #[inline(always)]
    pub fn mag_sq(self) -> Doubles<N> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    #[inline(always)]
    pub fn clamped(self, low: DVec3, high: DVec3) -> Self {
        let ([x, y, z], Self(low), Self(high)) = (self.0, Self::splat(low), Self::splat(high));
        Self([
            x.at_least(low[0]).at_most(high[0]),
            y.at_least(low[1]).at_most(high[1]),
            z.at_least(low[2]).at_most(high[2]),
        ])
    }

    /// The nearest point of a triangle, which may have no area. Only the `wanted` lanes are right.
    #[inline(always)]
    pub fn nearest_on_triangle(self, [a, b, c]: [Self; 3], wanted: Truths<N>) -> Self {
        let (normal, edges) = ((b - a).cross(c - a), [[a, b], [b, c], [c, a]]);
        let (zero, one) = (Doubles::splat(0.0), Doubles::splat(1.0));
        let mut over_face = wanted;
        for [from, to] in edges {
            over_face = over_face & zero.less((to - from).cross(self - from).dot(normal));
        }
        let mut nearest = a;
        if (wanted & !over_face).any() {
            for [from, to] in edges {
                let length = (to - from).mag_sq().at_least(Doubles::splat(f64::MIN_POSITIVE));
                let share = (self - from).dot(to - from) / length;
                let on_edge = from + (to - from).times(share.at_least(zero).at_most(one));
                let is_nearer = (on_edge - self).mag_sq().less((nearest - self).mag_sq());
                nearest = is_nearer.select_points(on_edge, nearest);
            }
        }
        if over_face.any() {
            let on_face = self - normal.times((self - a).dot(normal) / normal.mag_sq());
            nearest = over_face.select_points(on_face, nearest);
        }
        nearest
    }
}

//! Three floats in each lane: points, directions and colours.

use crate::simd::{Float, Lanes, MAX_WIDTH, Mask, record};
use std::ops::{Add, Div, Mul, Neg, Sub};

record! {
    pub struct Vector<L> {
        pub x: Float<L>,
        pub y: Float<L>,
        pub z: Float<L>,
    }
}

/// Linear red, green and blue, as x, y and z.
pub type Rgb<L> = Vector<L>;

impl<L: Lanes> From<Float<L>> for Vector<L> {
    #[inline(always)]
    fn from(value: Float<L>) -> Self {
        Self { x: value, y: value, z: value }
    }
}

impl<L: Lanes> From<f32> for Vector<L> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Float::splat(value).into()
    }
}

impl<L: Lanes> From<[f32; 3]> for Vector<L> {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self::new(x, y, z)
    }
}

#[rustfmt::skip]
impl<L: Lanes> Vector<L> {
    #[inline(always)] pub fn abs(self) -> Self { Self::new(self.x.abs(), self.y.abs(), self.z.abs()) }
    #[inline(always)] pub fn min(self, other: Self) -> Self { Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z)) }
    #[inline(always)] pub fn max(self, other: Self) -> Self { Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z)) }
    #[inline(always)] pub fn smallest(self) -> Float<L> { self.x.min(self.y).min(self.z) }
    #[inline(always)] pub fn largest(self) -> Float<L> { self.x.max(self.y).max(self.z) }
    #[inline(always)] pub fn mean(self) -> Float<L> { (self.x + self.y + self.z) * (1.0 / 3.0) }
    #[inline(always)] pub fn is_finite(self) -> Mask<L> { self.x.is_finite() & self.y.is_finite() & self.z.is_finite() }
    #[inline(always)] pub fn length_squared(self) -> Float<L> { self.dot(self) }
    #[inline(always)] pub fn length(self) -> Float<L> { self.dot(self).sqrt() }
    #[inline(always)] pub fn normalized(self) -> Self { self * (1.0 / self.length()) }
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn new(x: impl Into<Float<L>>, y: impl Into<Float<L>>, z: impl Into<Float<L>>) -> Self {
        Self { x: x.into(), y: y.into(), z: z.into() }
    }

    /// `self * a + b`, by component.
    #[inline(always)]
    pub fn mul_add(self, a: impl Into<Self>, b: Self) -> Self {
        let a = a.into();
        Self::new(self.x.mul_add(a.x, b.x), self.y.mul_add(a.y, b.y), self.z.mul_add(a.z, b.z))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Float<L> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// `self.dot(other) + offset`, in as many steps as the dot product alone.
    #[inline(always)]
    pub fn dot_add(self, other: Self, offset: Float<L>) -> Float<L> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z.mul_add(other.z, offset)))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    /// `self`, negated where `sign` is negative.
    #[inline(always)]
    pub fn times_sign(self, sign: Float<L>) -> Self {
        Self::new(self.x.times_sign(sign), self.y.times_sign(sign), self.z.times_sign(sign))
    }

    /// The mirror image in the plane of a unit normal.
    #[inline(always)]
    pub fn mirrored(self, normal: Self) -> Self {
        normal.mul_add(self.dot(normal) * -2.0, self)
    }

    #[inline(always)]
    pub fn from_arrays([x, y, z]: &[[f32; MAX_WIDTH]; 3]) -> Self {
        Self::new(Float::load(x), Float::load(y), Float::load(z))
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; MAX_WIDTH]; 3] {
        [self.x.to_array(), self.y.to_array(), self.z.to_array()]
    }

    /// The three components of one lane.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> [f32; 3] {
        [self.x.to_array()[lane], self.y.to_array()[lane], self.z.to_array()[lane]]
    }
}

impl<L: Lanes> Neg for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident),*) => {$(
        impl<L: Lanes, Other: Into<Self>> $Operator<Other> for Vector<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                let other = other.into();
                Self::new(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

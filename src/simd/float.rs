//! An `f32` in each lane.

use super::{Int, Lanes, MAX_WIDTH, Mask};
use std::ops::{Add, Div, Mul, Neg, Sub};

const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Float<L: Lanes>(pub(super) L::F);

impl<L: Lanes> From<f32> for Float<L> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self(L::splat(value))
    }
}

#[rustfmt::skip]
impl<L: Lanes> Float<L> {
    #[inline(always)] pub fn splat(value: f32) -> Self { value.into() }
    #[inline(always)] pub fn load(values: &[f32]) -> Self { Int::load(bytemuck::cast_slice(values)).as_float() }
    #[inline(always)] pub fn to_array(self) -> [f32; MAX_WIDTH] { bytemuck::cast(self.bits().to_array()) }
    #[inline(always)] pub fn bits(self) -> Int<L> { Int(L::to_bits(self.0)) }

    /// `self * a + b`, rounded once where the instruction set can.
    #[inline(always)] pub fn mul_add(self, a: impl Into<Self>, b: impl Into<Self>) -> Self { Self(L::mul_add(self.0, a.into().0, b.into().0)) }
    #[inline(always)] pub fn sqrt(self) -> Self { Self(L::sqrt(self.0)) }
    #[inline(always)] pub fn squared(self) -> Self { self * self }
    #[inline(always)] pub fn abs(self) -> Self { (self.bits() & !SIGN).as_float() }
    /// `self`, negated where `sign` is negative.
    #[inline(always)] pub fn times_sign(self, sign: Self) -> Self { (self.bits() ^ (sign.bits() & SIGN)).as_float() }

    /// `other` where either is NaN.
    #[inline(always)] pub fn min(self, other: impl Into<Self>) -> Self { Self(L::min(self.0, other.into().0)) }
    /// `other` where either is NaN.
    #[inline(always)] pub fn max(self, other: impl Into<Self>) -> Self { Self(L::max(self.0, other.into().0)) }
    /// `low` where `self` is NaN.
    #[inline(always)] pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self { self.max(low).min(high) }
    /// The least lane. None may be NaN.
    #[inline(always)] pub fn least(self) -> f32 { L::least(self.0) }
    /// The greatest lane. None may be NaN.
    #[inline(always)] pub fn greatest(self) -> f32 { -(-self).least() }

    #[inline(always)] pub fn lt(self, other: impl Into<Self>) -> Mask<L> { Mask(L::less(self.0, other.into().0)) }
    #[inline(always)] pub fn le(self, other: impl Into<Self>) -> Mask<L> { Mask(L::less_or_equal(self.0, other.into().0)) }
    #[inline(always)] pub fn gt(self, other: impl Into<Self>) -> Mask<L> { other.into().lt(self) }
    #[inline(always)] pub fn ge(self, other: impl Into<Self>) -> Mask<L> { other.into().le(self) }
    #[inline(always)] pub fn eq(self, other: impl Into<Self>) -> Mask<L> { Mask(L::equal(self.0, other.into().0)) }
    #[inline(always)] pub fn is_finite(self) -> Mask<L> { self.abs().lt(f32::INFINITY) }
}

impl<L: Lanes> Float<L> {
    /// Rounds toward zero, to a signed integer of at most 2^30.
    #[inline(always)]
    pub fn truncate(self) -> Int<L> {
        const MOST: f32 = (1 << 30) as f32;
        Int(L::truncate(self.clamp(-MOST, MOST).0))
    }

    /// Rounds down, to a signed integer of about 2^30 at most.
    #[inline(always)]
    pub fn floor(self) -> Int<L> {
        let toward_zero = self.truncate();
        self.lt(toward_zero.to_float()).select(toward_zero - 1, toward_zero)
    }
}

impl<L: Lanes> Neg for Float<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        // The optimiser folds this into a fused multiply-add, and not a flip of the bit.
        -0.0 - self
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident),*) => {$(
        impl<L: Lanes, Other: Into<Self>> $Operator<Other> for Float<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }

        impl<L: Lanes> $Operator<Float<L>> for f32 {
            type Output = Float<L>;
            #[inline(always)]
            fn $method(self, other: Float<L>) -> Float<L> {
                Float::splat(self).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

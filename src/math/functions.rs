//! Elementary functions as polynomials, so that every backend rounds them alike.

use super::Vector;
use crate::simd::{Float, Lanes};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

impl<L: Lanes> Float<L> {
    /// The polynomial with these coefficients, highest power first.
    #[inline(always)]
    pub fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, coefficient);
        }
        sum
    }

    /// `e^-self`, for `self` of 0 or more. It is exactly 1 at 0, and 0 past 87.
    #[inline(always)]
    pub fn decay(self) -> Self {
        let halvings = self.mul_add(LOG2_E, 0.5).truncate();
        let rest = halvings.to_float().mul_add(LN_2, -self);
        let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
        let scaled = (rest.polynomial(series).bits() - (halvings << 23)).as_float();
        self.lt(87.0).select(scaled, 0.0.into())
    }

    /// The natural logarithm of a positive, normal number.
    #[inline(always)]
    pub fn ln(self) -> Self {
        // The fraction runs from the root of a half to the root of two.
        let shifted = self.bits() + (1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
        let fraction = ((shifted & 0x007f_ffff) + FRAC_1_SQRT_2.to_bits()).as_float();
        let (doublings, ratio) = ((shifted >> 23) - 127, (fraction - 1.0) / (fraction + 1.0));
        let series = ratio.squared().polynomial([2.0 / 7.0, 0.4, 2.0 / 3.0, 2.0]);
        doublings.to_float().mul_add(LN_2, ratio * series)
    }

    /// The sine and cosine of `self` whole turns.
    #[inline(always)]
    pub fn sin_cos_turns(self) -> (Self, Self) {
        let quarters = self.mul_add(4.0, 0.5).floor();
        let angle = quarters.to_float().mul_add(-0.25, self) * TAU;
        let square = angle.squared();
        let sin = angle * square.polynomial([-1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
        let cos = square.polynomial([1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
        let (odd, sign) = (quarters.has(1), (quarters << 30).as_float());
        (odd.select(cos, sin).times_sign(sign), odd.select(-sin, cos).times_sign(sign))
    }

    /// The angle of the point (`x`, `self`) in whole turns, from -1/2 to 1/2.
    #[inline(always)]
    pub fn atan2_turns(self, x: Self) -> Self {
        let (across, up) = (x.abs(), self.abs());
        let ratio = across.min(up) / across.max(up).max(f32::MIN_POSITIVE);
        // Halving the angle brings the tangent under 0.42, where the series is quick.
        let half = ratio / (ratio.mul_add(ratio, 1.0).sqrt() + 1.0);
        let series = [1.0 / 13.0, -1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0, 1.0];
        let turns = half * half.squared().polynomial(series) * (2.0 / TAU);
        let turns = up.gt(across).select(0.25 - turns, turns);
        x.lt(0.0).select(0.5 - turns, turns).times_sign(self)
    }
}

impl<L: Lanes> Vector<L> {
    /// [`Float::decay`] of each component.
    #[inline(always)]
    pub fn decay(self) -> Self {
        Self::new(self.x.decay(), self.y.decay(), self.z.decay())
    }

    /// Its place on a latitude-longitude map, from 0 to 1 across and down. The top row is +y and
    /// the middle column is -z.
    #[inline(always)]
    pub fn to_map(self) -> [Float<L>; 2] {
        let sideways = self.x.mul_add(self.x, self.z.squared()).sqrt();
        [self.x.atan2_turns(-self.z) + 0.5, sideways.atan2_turns(self.y) * 2.0]
    }

    /// The unit vector at a place on such a map.
    #[inline(always)]
    pub fn from_map([across, down]: [Float<L>; 2]) -> Self {
        let ((sin, cos), (sideways, up)) = (across.sin_cos_turns(), (down * 0.5).sin_cos_turns());
        Self::new(-sin * sideways, up, cos * sideways)
    }
}

#[cfg(test)]
mod tests {
    use crate::simd::{Float, One};
    use std::f64::consts::TAU;

    fn steps(from: f32, to: f32) -> impl Iterator<Item = (Float<One>, f64)> {
        (0..=2000)
            .map(move |i| from + (to - from) * i as f32 / 2000.0)
            .map(|x| (x.into(), x.into()))
    }

    #[test]
    fn decay_is_the_exponential() {
        for (lanes, x) in steps(0.0, 80.0) {
            assert!((f64::from(lanes.decay().get()) * x.exp() - 1.0).abs() < 1e-5, "at {x}");
        }
        assert_eq!(Float::<One>::splat(0.0).decay().get(), 1.0);
        assert_eq!(Float::<One>::splat(f32::INFINITY).decay().get(), 0.0);
    }

    #[test]
    fn ln_is_the_logarithm() {
        for (lanes, x) in steps(1e-7, 1.0).chain(steps(1.0, 300.0)) {
            assert!((f64::from(lanes.ln().get()) - x.ln()).abs() < 1e-6, "at {x}");
        }
    }

    #[test]
    fn sine_cosine_and_arctangent_hold_in_every_quadrant() {
        for (lanes, turns) in steps(-0.499, 0.499) {
            let (sin, cos) = lanes.sin_cos_turns();
            assert!((f64::from(sin.get()) - (turns * TAU).sin()).abs() < 1e-6);
            assert!((f64::from(cos.get()) - (turns * TAU).cos()).abs() < 1e-6);
            assert!((f64::from(sin.atan2_turns(cos).get()) - turns).abs() < 3e-7);
        }
    }
}

//! Numbers in f64, one or eight at a time, for the geometric queries of loading.
//!
//! Nothing is fused or reordered, so every width and instruction set gives the same bits.

use fearless_simd::{Level, Select, Simd, SimdBase, SimdInto, SimdMask, dispatch, f64x8, mask64x8};
use std::ops::{Add, BitAnd, Div, Mul, Not, Sub};
use ultraviolet::DVec3;

pub trait Doubles:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// The value in every lane. `self` only shows that the instruction set is there.
    fn splat(self, value: f64) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;

    #[inline(always)]
    fn at_least(self, low: f64) -> Self {
        Self::select(self.less(self.splat(low)), self.splat(low), self)
    }

    #[inline(always)]
    fn at_most(self, high: f64) -> Self {
        Self::select(self.splat(high).less(self), self.splat(high), self)
    }
}

impl Doubles for f64 {
    type Mask = bool;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }
}

impl<S: Simd> Doubles for f64x8<S> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        SimdBase::splat(self.simd, value)
    }

    #[inline(always)]
    fn less(self, other: Self) -> mask64x8<S> {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn select(mask: mask64x8<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn any(mask: mask64x8<S>) -> bool {
        mask.any_true()
    }
}

/// A function of a point, for any number of lanes. `at` must be `#[inline(always)]`.
pub trait ScalarField {
    fn at<D: Doubles>(&self, point: [D; 3]) -> D;
}

/// A field's value at each point, found eight at a time with the best instruction set.
pub fn in_packets(field: &impl ScalarField, points: &[DVec3]) -> Vec<f64> {
    dispatch!(Level::new(), simd => in_packets_of(simd, field, points))
}

#[inline(always)]
fn in_packets_of<S: Simd>(simd: S, field: &impl ScalarField, points: &[DVec3]) -> Vec<f64> {
    let mut values = Vec::with_capacity(points.len() + 8);
    for packet in points.chunks(8) {
        let mut rows = [[0.0; 8]; 3];
        for (lane, point) in packet.iter().cycle().take(8).enumerate() {
            (rows[0][lane], rows[1][lane], rows[2][lane]) = (point.x, point.y, point.z);
        }
        let [x, y, z] = rows;
        let packet: [f64x8<S>; 3] = [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)];
        values.extend(<[f64; 8]>::from(field.at(packet)));
    }
    values.truncate(points.len());
    values
}

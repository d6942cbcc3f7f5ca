//! The ray-box slab test (Kay and Kajiya 1986), padded so that rounding never culls a hit.

use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, record};

/// Boxes and rays are both padded by this share of their largest coordinate: 16 roundings, which
/// is more than the box test and a primitive's test can be out by together.
pub const PADDING: f32 = 1.0 / (1 << 20) as f32;

record! {
    pub struct Boxes<L> {
        pub least: Vector<L>,
        pub greatest: Vector<L>,
    }
}

impl<L: Lanes> Boxes<L> {
    #[inline(always)]
    pub fn padded(least: Vector<L>, greatest: Vector<L>) -> Self {
        let padding = greatest.max(-least).largest() * PADDING;
        Self { least: least - padding, greatest: greatest + padding }
    }

    /// The planes that a ray of this direction meets first, and those that it meets last.
    #[inline(always)]
    pub fn facing(&self, direction: Vector<L>) -> (Vector<L>, Vector<L>) {
        self.exchanged([direction.x.lt(0.0), direction.y.lt(0.0), direction.z.lt(0.0)])
    }

    /// The least and the greatest planes, exchanged on some axes.
    #[inline(always)]
    pub fn exchanged(&self, [x, y, z]: [Mask<L>; 3]) -> (Vector<L>, Vector<L>) {
        let (a, b) = (self.greatest, self.least);
        (
            Vector::new(x.select(a.x, b.x), y.select(a.y, b.y), z.select(a.z, b.z)),
            Vector::new(x.select(b.x, a.x), y.select(b.y, a.y), z.select(b.z, a.z)),
        )
    }
}

record! {
    /// A ray's distance to a plane at right angles to an axis is `plane * inverse + offset`.
    pub struct Slabs<L> {
        pub inverse: Vector<L>,
        /// The offset for the planes through which the ray enters boxes, erring short.
        pub enter: Vector<L>,
        /// The offset for the planes through which it leaves them, erring long.
        pub leave: Vector<L>,
    }
}

/// A stretch of a ray. It is empty unless `enter <= leave`.
#[derive(Clone, Copy)]
pub struct Span<L: Lanes> {
    pub enter: Float<L>,
    pub leave: Float<L>,
}

impl<L: Lanes> Span<L> {
    /// The lanes in which it is not empty.
    #[inline(always)]
    pub fn exists(&self) -> Mask<L> {
        self.enter.le(self.leave)
    }
}

impl<L: Lanes> Slabs<L> {
    #[inline(always)]
    pub fn new(origin: Vector<L>, direction: Vector<L>) -> Self {
        // A component of zero would make 0 * infinity of a plane through the origin.
        let size = direction.abs().max((direction.abs().largest() * (PADDING * PADDING)).into());
        let steps = Vector::from(1.0) / size;
        let inverse = Vector::new(
            steps.x.times_sign(direction.x),
            steps.y.times_sign(direction.y),
            steps.z.times_sign(direction.z),
        );
        let (offset, padding) = (-origin * inverse, steps * (origin.abs().largest() * PADDING));
        Self { inverse, enter: offset - padding, leave: offset + padding }
    }

    /// The part of `within` between the planes that the ray meets first and those it meets last.
    #[inline(always)]
    pub fn between(&self, first: Vector<L>, last: Vector<L>, within: Span<L>) -> Span<L> {
        let enter = first.mul_add(self.inverse, self.enter);
        let leave = last.mul_add(self.inverse, self.leave);
        Span {
            enter: enter.x.max(enter.y).max(enter.z.max(within.enter)),
            leave: leave.x.min(leave.y).min(leave.z.min(within.leave)),
        }
    }

    /// The part of `within` that lies in each box.
    #[inline(always)]
    pub fn through(&self, boxes: &Boxes<L>, within: Span<L>) -> Span<L> {
        let (first, last) = boxes.facing(self.inverse);
        self.between(first, last, within)
    }

    /// Bit i is set where the ray runs down axis i.
    #[inline(always)]
    pub fn octant(&self) -> Int<L> {
        let Vector { x, y, z } = self.inverse;
        x.bits() >> 31 | y.bits() >> 31 << 1 | z.bits() >> 31 << 2
    }
}

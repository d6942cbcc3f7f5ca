//! Primitive ids, and the one word that says which primitive a ray crosses and which way.
//!
//! The word is twice the id, plus one if the ray leaves the primitive. Hits at equal distances are
//! ordered by it, read as signed, which makes the closest hit independent of traversal order.

use crate::simd::{Int, Lanes, Mask, record};

/// The word of a miss. It is negative, and so comes before every real crossing.
pub const MISS_BITS: u32 = u32::MAX;
/// A word that comes after every real crossing.
pub const LAST_BITS: u32 = i32::MAX as u32;

record! {
    /// A primitive in each lane. Triangles are numbered from 0, and spheres after them.
    pub struct PrimitiveId<L> {
        index: Int<L>,
    }
}

record! {
    /// In each lane, a primitive and whether the ray enters or leaves it.
    pub struct Crossing<L> {
        bits: Int<L>,
    }
}

#[rustfmt::skip]
impl<L: Lanes> PrimitiveId<L> {
    #[inline(always)] pub fn new(index: Int<L>) -> Self { Self { index } }
    #[inline(always)] pub fn index(self) -> Int<L> { self.index }
    #[inline(always)] pub fn eq(self, other: Self) -> Mask<L> { self.index.eq(other.index) }
}

#[rustfmt::skip]
impl<L: Lanes> Crossing<L> {
    /// A ray enters a sphere from outside, and a triangle from the front.
    #[inline(always)]
    pub fn new(primitive: PrimitiveId<L>, entering: Mask<L>) -> Self {
        entering.select(Self::entry(primitive), Self::leaving(primitive))
    }

    /// The crossing into a primitive.
    #[inline(always)] pub fn entry(primitive: PrimitiveId<L>) -> Self { Self::from_bits(primitive.index << 1) }
    /// The crossing out of a primitive.
    #[inline(always)] pub fn leaving(primitive: PrimitiveId<L>) -> Self { Self::from_bits(primitive.index << 1 | 1) }
    /// It comes after every real crossing, so a ray that resumes from it skips all hits at `near`.
    #[inline(always)] pub fn last() -> Self { Self::from_bits(LAST_BITS.into()) }
    #[inline(always)] pub fn miss() -> Self { Self::from_bits(MISS_BITS.into()) }
    #[inline(always)] pub fn from_bits(bits: Int<L>) -> Self { Self { bits } }

    #[inline(always)] pub fn bits(self) -> Int<L> { self.bits }
    /// For a miss and for [`Self::last`] it is past every real primitive.
    #[inline(always)] pub fn primitive(self) -> PrimitiveId<L> { PrimitiveId::new(self.bits >> 1) }
    #[inline(always)] pub fn entering(self) -> Mask<L> { !self.bits.has(1) }
    #[inline(always)] pub fn is_miss(self) -> Mask<L> { self.bits.eq(MISS_BITS) }
    /// The order of two crossings at one distance.
    #[inline(always)] pub fn precedes(self, other: Self) -> Mask<L> { self.bits.lt(other.bits) }
}

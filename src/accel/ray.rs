//! Rays, hits and batches of them.

use super::crossing::{Crossing, LAST_BITS, MISS_BITS, PrimitiveId};
use crate::simd::{Mask, One, prefetch};
use bytemuck::{Pod, Zeroable};
use std::cmp::Ordering;
use std::ops::RangeInclusive;

/// The points `origin + t * direction` with `near < t < far`.
///
/// The direction may have any length in [`Self::LENGTHS`]. A ray with another, a NaN or an infinite
/// coordinate hits nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where distances count from.
    pub origin: [f32; 3],
    /// Hits lie beyond this distance.
    pub near: f32,
    /// The step that a distance of 1 stands for.
    pub direction: [f32; 3],
    /// Hits lie short of this distance.
    pub far: f32,
}

impl Ray {
    /// The lengths that a direction may have, whose squares leave room in an `f32`.
    pub const LENGTHS: RangeInclusive<f32> = 1e-12..=1e12;

    /// A ray with no end.
    pub fn new(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self { origin: origin.into(), near: 0.0, direction: direction.into(), far: f32::INFINITY }
    }
}

/// Where a ray crosses a surface, if it does.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    /// In multiples of the ray's direction; infinite for a miss.
    pub distance: f32,
    /// The bits of a [`Crossing`].
    pub(crate) crossing: u32,
}

impl Hit {
    /// No hit.
    pub const MISS: Self = Self { distance: f32::INFINITY, crossing: MISS_BITS };
    /// A crossing that comes after every real one at its distance.
    pub(crate) const LAST_CROSSING: u32 = LAST_BITS;

    pub(crate) fn new(distance: f32, primitive: u32, entering: bool) -> Self {
        let crossing =
            Crossing::<One>::new(PrimitiveId::new(primitive.into()), Mask::splat(entering));
        Self { distance, crossing: crossing.bits().get() }
    }

    /// The order along a ray, in which a miss comes last.
    #[inline]
    pub(super) fn order(self, other: Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(self.crossing.cmp(&other.crossing))
    }

    #[inline]
    fn unpacked(self) -> Crossing<One> {
        Crossing::from_bits(self.crossing.into())
    }

    /// The number of the primitive: triangles come first, then spheres. `None` for a miss.
    #[inline]
    pub fn primitive(self) -> Option<u32> {
        let crossing = self.unpacked();
        (!crossing.is_miss().any()).then_some(crossing.primitive().index().get())
    }

    /// Whether the ray enters a sphere here, or meets the front of a triangle.
    #[inline]
    pub fn entering(self) -> bool {
        self.unpacked().entering().any()
    }
}

/// Which hit is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// The first along the ray.
    Closest,
    /// Whichever is found first, which may differ between backends.
    Any,
}

/// Rays to cast, and where their hits go.
pub struct Batch<'a> {
    pub rays: &'a [Ray],
    /// For each ray, the crossing at its `near` after which it resumes. Empty for fresh rays.
    pub after: &'a [u32],
    pub hits: &'a mut [Hit],
    pub query: Query,
}

impl Batch<'_> {
    /// Prefetches some rays and the places of their hits, which may lie past the end.
    #[inline(always)]
    pub fn prefetch(&self, first: usize, count: usize) {
        for at in (0..count).step_by(2) {
            prefetch(self.rays.as_ptr().wrapping_add(first + at).cast());
        }
        for at in (0..count).step_by(8) {
            prefetch(self.hits.as_ptr().wrapping_add(first + at).cast());
        }
    }

    #[inline(always)]
    pub fn after(&self, ray: usize) -> u32 {
        self.after.get(ray).copied().unwrap_or(Hit::LAST_CROSSING)
    }
}

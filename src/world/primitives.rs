//! The triangles and spheres of a world by number, and what is known of each.

use crate::accel::{HugePages, PrimitiveId, PrimitiveSet, Triangle, WideSphere, WideTriangle};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, Mask, One, prefetch};
use std::ops::Range;

/// Triangles are numbered from 0, and spheres after them.
pub struct Primitives {
    pub triangles: HugePages<Triangle>,
    pub spheres: HugePages<Sphere>,
    /// The bits of a [`Tag`] for each primitive.
    pub(super) tags: HugePages<u32>,
    /// For each triangle, a bit for each of its [slabs](slab_of) that another solid comes near. A
    /// wall is mostly touched along a line, and the rest of it is spared the look ahead.
    pub(super) slabs: Vec<u32>,
}

/// Bits 0 to 22 are the object. Bits 23 to 30 are the exponent of the slack, as in an `f32`.
/// Bit 31 marks a lone sphere.
#[derive(Clone, Copy)]
pub struct Tag<L: Lanes>(Int<L>);

pub(super) const OBJECT_BITS: u32 = (1 << 23) - 1;
pub(super) const SLACK_BITS: u32 = 0xff << 23;
pub(super) const LONE_BIT: u32 = 1 << 31;

impl<L: Lanes> Tag<L> {
    #[inline(always)]
    pub fn object(self) -> Int<L> {
        self.0 & OBJECT_BITS
    }

    /// How far another solid's surface can be from this one and still count as flush with it.
    /// It is 0 if none comes near.
    #[inline(always)]
    pub fn slack(self) -> Float<L> {
        (self.0 & SLACK_BITS).as_float()
    }

    /// Whether it is a polished dielectric sphere with nothing in it or against it.
    #[inline(always)]
    pub fn is_lone(self) -> Mask<L> {
        self.0.lt(0)
    }
}

/// A triangle's box is cut into 31 slabs across its longest side. Returns the bit of the slab that
/// holds a point, or is nearest to it.
#[inline(always)]
pub(super) fn slab_of<L: Lanes>(
    &WideTriangle { a, b, c }: &WideTriangle<L>,
    point: Vector<L>,
) -> Int<L> {
    let least = a.min(b).min(c);
    let (size, offset) = (a.max(b).max(c) - least, point - least);
    let longest = size.largest();
    let along = size.x.eq(longest).select(offset.x, size.y.eq(longest).select(offset.y, offset.z));
    let slab = (along * 31.0 / longest).clamp(0.0, 30.0).truncate();
    // `1 << slab`, by way of a float's exponent.
    ((slab << 23) + 1f32.to_bits()).as_float().truncate()
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Triangle(Triangle),
    Sphere(Sphere),
}

impl Primitives {
    /// The bits of the triangles and of the spheres.
    pub(super) fn geometry(&self) -> [&[u32]; 2] {
        [bytemuck::cast_slice(&self.triangles), bytemuck::cast_slice(&self.spheres)]
    }

    /// The bits of some primitives of one kind.
    pub(super) fn words_of(&self, numbers: &Range<u32>) -> &[u32] {
        let first = numbers.start as usize;
        match first.checked_sub(self.triangles.len()) {
            Some(first) => bytemuck::cast_slice(&self.spheres[first..][..numbers.len()]),
            None => bytemuck::cast_slice(&self.triangles[first..][..numbers.len()]),
        }
    }

    /// Whether another solid may come near a point of a triangle.
    #[inline(always)]
    pub fn is_touched<L: Lanes>(
        &self,
        (primitive, triangle): (PrimitiveId<L>, &WideTriangle<L>),
        point: Vector<L>,
    ) -> Mask<L> {
        primitive.index().look_up(&self.slabs).has(slab_of(triangle, point))
    }

    pub fn as_set(&self) -> PrimitiveSet<'_> {
        PrimitiveSet::new(&self.triangles, &self.spheres)
    }

    pub fn count(&self) -> usize {
        self.triangles.len() + self.spheres.len()
    }

    pub fn get(&self, number: u32) -> Primitive {
        match (number as usize).checked_sub(self.triangles.len()) {
            Some(sphere) => Primitive::Sphere(self.spheres[sphere]),
            None => Primitive::Triangle(self.triangles[number as usize]),
        }
    }

    /// The tag of one primitive.
    pub fn tag_of(&self, number: u32) -> Tag<One> {
        Tag(self.tags[number as usize].into())
    }

    /// Prefetches what a hit on a sphere needs. Any number will do.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        let number = (number as usize).min(self.tags.len());
        prefetch(self.tags.as_ptr().wrapping_add(number).cast());
        prefetch(
            self.spheres.as_ptr().wrapping_add(number.saturating_sub(self.triangles.len())).cast(),
        );
    }

    #[inline(always)]
    pub fn tag<L: Lanes>(&self, primitive: PrimitiveId<L>) -> Tag<L> {
        Tag(primitive.index().look_up(&self.tags))
    }

    #[inline(always)]
    pub fn is_triangle<L: Lanes>(&self, primitive: PrimitiveId<L>) -> Mask<L> {
        primitive.index().lt(self.triangles.len() as u32)
    }

    /// Some lane must hold the number of a triangle.
    #[inline(always)]
    pub fn triangle<L: Lanes>(&self, primitive: PrimitiveId<L>) -> WideTriangle<L> {
        primitive.index().row_of(bytemuck::cast_slice(&self.triangles))
    }

    /// Some lane must hold the number of a sphere.
    #[inline(always)]
    pub fn sphere<L: Lanes>(&self, primitive: PrimitiveId<L>) -> WideSphere<L> {
        (primitive.index() - self.triangles.len() as u32)
            .row_of(bytemuck::cast_slice(&self.spheres))
    }
}

//! SIMD ray packets (Wald, Slusallek, Benthin and Wagner 2001): a ray in each lane.

use super::beam::{BeamKind, BoundsRows};
use super::packet_leaf::{candidates_by_primitive, candidates_by_ray, intersect_first};
use crate::accel::boxes::{Boxes, Span};
use crate::accel::leaf::Leaf;
use crate::accel::primitive::Primitive;
use crate::accel::ray::Batch;
use crate::accel::traversal_ray::{Interval, TraversalRay};
use crate::accel::work::Tally;
use crate::accel::{Crossing, Hit, Query, Ray};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask};
use std::ops::Range;

pub struct Packet<L: Lanes> {
    ray: TraversalRay<L>,
    interval: Interval<L>,
    /// The end of each interval, or `f32::MIN` for a ray that needs no more of this traversal.
    wanted_far: Float<L>,
    /// Takes a distance to the parameter of the beam.
    scale: Float<L>,
    pub kind: BeamKind,
}

impl<L: Lanes> Packet<L> {
    /// Prepares up to `L::WIDTH` rays of a batch.
    #[inline(always)]
    pub fn load(batch: &Batch, taken: Range<usize>) -> Self {
        let (mut rays, mut padded) = (&batch.rays[taken.clone()], None);
        let mut after = Crossing::last();
        if rays.len() < L::WIDTH {
            let (padded, mut afters) = (padded.insert([Ray::default(); MAX_WIDTH]), [0; MAX_WIDTH]);
            for (lane, at) in taken.enumerate() {
                (padded[lane], afters[lane]) = (batch.rays[at], batch.after(at));
            }
            (rays, after) = (padded, Crossing::from_bits(Int::load(&afters)));
        } else if let Some(given) = batch.after.get(taken) {
            after = Crossing::from_bits(Int::load(given));
        }
        let (ray, interval) = TraversalRay::new(rays, after);
        let (kind, scale) = BeamKind::of(&ray, &interval);
        Self { ray, interval, wanted_far: interval.far, scale, kind }
    }

    #[inline(always)]
    pub fn bounds(&self) -> BoundsRows {
        self.kind.bounds((&self.ray, &self.interval), self.scale)
    }

    /// Writes up to `L::WIDTH` hits.
    #[inline(always)]
    pub fn store(&self, hits: &mut [Hit]) {
        if hits.len() >= L::WIDTH {
            return self.interval.store(hits);
        }
        let mut all = [Hit::MISS; MAX_WIDTH];
        self.interval.store(&mut all);
        hits.copy_from_slice(&all[..hits.len()]);
    }

    /// That of the first ray.
    #[inline(always)]
    pub fn octant(&self) -> u32 {
        self.ray.slabs.octant().to_array()[0]
    }

    /// The rays that still take part in the traversal.
    #[inline(always)]
    pub fn live(&self) -> Mask<L> {
        self.wanted_far.gt(f32::MIN)
    }

    /// The end of each interval, or `f32::MIN` for a ray that needs no further hit.
    #[inline(always)]
    pub fn far(&self, query: Query) -> Float<L> {
        self.interval.searching(query).select(self.interval.far, f32::MIN.into())
    }

    /// Shortens the rays to their hits. Returns the greatest parameter of the beam at which one
    /// still wants a hit.
    #[inline(always)]
    pub fn shorten(&mut self, query: Query) -> f32 {
        self.wanted_far = self.wanted_far.min(self.far(query));
        self.live().select(self.wanted_far * self.scale, f32::MIN.into()).greatest()
    }

    /// Takes some rays out of the traversal.
    #[inline(always)]
    pub fn retire(&mut self, rays: Mask<L>) {
        self.wanted_far = rays.select(f32::MIN.into(), self.wanted_far);
    }

    /// The part of each live ray that lies in a box.
    #[inline(always)]
    pub fn through(&self, boxes: &Boxes<L>) -> Span<L> {
        self.ray.slabs.through(boxes, Span { enter: self.interval.near, leave: self.wanted_far })
    }

    /// For each `active` ray, a bit for each `chosen` primitive of a leaf that passes the rough
    /// test.
    #[inline(always)]
    pub fn candidates<P: Primitive>(
        &self,
        (leaf, chosen): (&Leaf<P>, u32),
        active: Mask<L>,
        tally: &mut impl Tally,
    ) -> Int<L> {
        if active.count() * P::LANES < chosen.count_ones() as usize * L::WIDTH {
            return candidates_by_ray(leaf, active.bits(), &self.ray, tally) & chosen;
        }
        let rays = (&self.ray, &self.interval);
        active.select(candidates_by_primitive(leaf, chosen, rays, tally), 0.into())
    }

    /// Gives each ray's first candidate the exact test, and removes it.
    #[inline(always)]
    pub fn intersect_first<P: Primitive>(&mut self, leaf: &Leaf<P>, candidates: &mut Int<L>) {
        intersect_first(leaf, candidates, (&self.ray, &mut self.interval));
    }
}

//! SIMD ray packets (Wald, Slusallek, Benthin and Wagner 2001): a ray in each lane.

use super::beam::{Beam, RayBounds};
use super::leaf::Leaf;
use super::packet_leaf::intersect_leaf;
use super::primitive::Primitive;
use super::ray::Batch;
use super::traversal_ray::{Interval, TraversalRay};
use super::tree::{Node, TypicalLeaf};
use super::work::Tally;
use super::{Crossing, Hit, Query, Ray, Work};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record};
use std::ops::Range;
use ultraviolet::Vec3;

const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

pub struct Packet<L: Lanes> {
    ray: TraversalRay<L>,
    interval: Interval<L>,
    /// It is set only for rays that stay close.
    pub beam: Beam<L::Eight>,
    /// No ray wants a hit beyond this.
    pub far: f32,
}

impl<L: Lanes> Packet<L> {
    /// Readies up to `L::WIDTH` rays of a batch.
    #[inline(always)]
    pub fn load(batch: &Batch, taken: Range<usize>) -> Self {
        let (mut rays, mut padded) = (&batch.rays[taken.clone()], None);
        if rays.len() < L::WIDTH {
            let padded = padded.insert([Ray::default(); MAX_WIDTH]);
            padded[..rays.len()].copy_from_slice(rays);
            rays = padded;
        }
        let mut after = [Hit::LAST_CROSSING; MAX_WIDTH];
        if let Some(given) = batch.after.get(taken) {
            after[..given.len()].copy_from_slice(given);
        }
        let (ray, interval) = TraversalRay::new(rays, Crossing::from_bits(Int::load(&after)));
        Self { ray, interval, beam: Record::zeroed(), far: interval.far.greatest() }
    }

    /// Whether all its rays are valid, head into the octant of `lead`, and pass within so many
    /// typical leaves of it.
    #[inline(always)]
    pub fn follows(&self, lead: &Ray, leaves: f32, leaf: TypicalLeaf) -> bool {
        let TraversalRay { origin, direction, slabs, .. } = self.ray;
        let to_leaf = Vec3::from(leaf.centre) - lead.origin.into();
        let reach = (to_leaf.mag_sq() / Vec3::from(lead.direction).mag_sq()).sqrt();
        let apart = (direction - lead.direction).abs().mul_add(reach, (origin - lead.origin).abs());
        let [x, y, z] = lead.direction.map(|x| x.to_bits() >> 31);
        let alike =
            slabs.octant().eq(x | y << 1 | z << 2) & apart.largest().le(leaves * leaf.width);
        (alike & self.interval.near.le(self.interval.far)).all()
    }

    #[inline(always)]
    pub fn bounds(&self) -> RayBounds<L::Eight> {
        RayBounds::around(&self.ray, &self.interval)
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

    /// For each child of a node, 1 if some ray enters it and -1 if none does.
    #[inline(always)]
    pub fn entering(&self, node: &Node, query: Query, tally: &mut impl Tally) -> Float<L::Eight> {
        let (mut met, mut rays) = (0, Mask::splat(false));
        for lane in 0..8 {
            let span = self.ray.slabs.through(&node.one_box(lane), self.interval.span());
            let entering = span.enter.le(span.leave) & self.interval.searching(query);
            (met, rays) = (met | u32::from(entering.any()) << lane, rays | entering);
        }
        tally.add(|| Work::node(rays.count(), node.len() * rays.count(), 8 * L::WIDTH));
        Int::load(&LANE_BITS).has(met).select(1.0.into(), (-1.0).into())
    }

    /// Tests the primitives of a leaf that `chosen` has bits for.
    #[inline(always)]
    pub fn test<P: Primitive>(
        &mut self,
        leaf: &Leaf<P>,
        chosen: u32,
        query: Query,
        tally: &mut impl Tally,
    ) {
        if intersect_leaf(leaf, chosen, (&self.ray, &mut self.interval, Mask::splat(true)), tally) {
            let wanted = self.interval.searching(query).select(self.interval.far, f32::MIN.into());
            self.far = wanted.greatest();
        }
    }
}

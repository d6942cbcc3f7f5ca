//! A ray in each lane.

use super::beam::{Beam, Hull};
use super::leaf::Leaf;
use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::ray::Batch;
use super::sift::sift;
use super::tree::{Node, TypicalLeaf};
use super::work::Tally;
use super::{Crossing, Hit, Query, Ray, Work};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record};
use std::ops::Range;
use ultraviolet::Vec3;

const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

pub struct Packet<L: Lanes> {
    probe: Probe<L>,
    window: Window<L>,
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
        let (probe, window) = Probe::new(rays, Crossing::from_bits(Int::load(&after)));
        Self { probe, window, beam: Record::zeroed(), far: window.far.greatest() }
    }

    /// Whether all its rays are valid, head into the octant of `lead`, and pass within so many
    /// typical leaves of it.
    #[inline(always)]
    pub fn follows(&self, lead: &Ray, leaves: f32, leaf: TypicalLeaf) -> bool {
        let Probe { origin, direction, slabs, .. } = self.probe;
        let to_leaf = Vec3::from(leaf.centre) - lead.origin.into();
        let reach = (to_leaf.mag_sq() / Vec3::from(lead.direction).mag_sq()).sqrt();
        let apart = (direction - lead.direction).abs().mul_add(reach, (origin - lead.origin).abs());
        let [x, y, z] = lead.direction.map(|step| step.to_bits() >> 31);
        let alike =
            slabs.octant().eq(x | y << 1 | z << 2) & apart.largest().le(leaves * leaf.width);
        (alike & self.window.near.le(self.window.far)).all()
    }

    #[inline(always)]
    pub fn hull(&self) -> Hull<L::Eight> {
        Hull::around(&self.probe, &self.window)
    }

    /// Writes up to `L::WIDTH` hits.
    #[inline(always)]
    pub fn store(&self, hits: &mut [Hit]) {
        if hits.len() >= L::WIDTH {
            return self.window.store(hits);
        }
        let mut all = [Hit::MISS; MAX_WIDTH];
        self.window.store(&mut all);
        hits.copy_from_slice(&all[..hits.len()]);
    }

    /// That of the first ray.
    #[inline(always)]
    pub fn octant(&self) -> u32 {
        self.probe.slabs.octant().to_array()[0]
    }

    /// For each child of a node, 1 if some ray enters it and -1 if none does.
    #[inline(always)]
    pub fn entering(&self, node: &Node, query: Query, tally: &mut impl Tally) -> Float<L::Eight> {
        let (mut met, mut rays) = (0, Mask::splat(false));
        for lane in 0..8 {
            let span = self.probe.slabs.through(&node.one_box(lane), self.window.span());
            let entering = span.enter.le(span.leave) & self.window.searching(query);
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
        if sift(leaf, chosen, (&self.probe, &mut self.window, Mask::splat(true)), tally) {
            let wanted = self.window.searching(query).select(self.window.far, f32::MIN.into());
            self.far = wanted.greatest();
        }
    }
}

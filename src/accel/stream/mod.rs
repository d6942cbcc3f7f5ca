//! Many rays in flight, each with its own stack, each taking one step a round.
//!
//! A step tests one ray against eight boxes or eight primitives. A round pops a step for every
//! ray, and then takes all the node steps, all the leaf steps, and the few that found something.
//! So no branch depends on a ray, and each step's memory is asked for well before it is needed.

mod order;

mod slots;
mod walk;

pub use order::Orderer;

use super::ray::Batch;
use super::work::Tally;
use super::{Bvh, Triangle};
use crate::geometry::Sphere;

use crate::simd::{Lanes, prefetch};

use slots::Slots;
use walk::Walk;

/// The rays in flight, kept from batch to batch.
pub struct Stream<'a> {
    bvh: &'a Bvh,
    slots: Slots,
}

impl<'a> Stream<'a> {
    pub fn new(bvh: &'a Bvh) -> Box<Self> {
        Box::new(Self { bvh, slots: Slots::new(bvh) })
    }

    /// Casts the rays of the batch that `pending` lists.
    #[inline(always)]
    pub fn cast<L: Lanes>(
        &mut self,
        batch: &mut Batch,
        mut pending: &[u32],
        tally: &mut impl Tally,
    ) {
        let Self { bvh, slots } = self;
        loop {
            let [mut nodes, triangles, spheres, mut free] = slots.pop_all::<L>();
            if free == u64::MAX && pending.is_empty() {
                return;
            }
            while free.count_ones() >= 8 && !pending.is_empty() {
                let (group, rest) = pending.split_at(pending.len().min(8));
                let filled = slots.start::<L::Eight>(batch, group, free);
                (nodes, free, pending) = (nodes | filled, free & !filled, rest);
                for &ray in pending.iter().take(8) {
                    prefetch(batch.rays.as_ptr().wrapping_add(ray as usize).cast());
                    prefetch(batch.hits.as_ptr().wrapping_add(ray as usize).cast());
                }
            }
            let mut walk = Walk::new(bvh, slots);
            let leaves = spheres | triangles;
            let spheres = walk.open_leaves::<L::Eight, Sphere>(spheres, tally);
            let triangles = walk.open_leaves::<L::Eight, Triangle>(triangles, tally);
            let rest = walk.open_nodes::<L::Eight>(nodes, leaves & !(spheres | triangles), tally);
            walk.take_hits::<L>(spheres, triangles, batch);
            for at in crate::simd::set_bits(rest | spheres | triangles) {
                walk.pop(at);
            }
        }
    }
}

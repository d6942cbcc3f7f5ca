//! Many rays in flight, each with its own stack, each taking one step a round.
//!
//! A step tests one ray against eight boxes or eight primitives. A round takes all the leaf steps,
//! all the node steps, and then a closer look at the few leaves that promise a hit. So no branch
//! depends on a ray, and each ray's next step is prefetched most of a round before it is taken.

mod order;
mod slots;
mod walk;

pub use order::Orderer;

use super::ray::Batch;
use super::work::Tally;
use super::{Bvh, Triangle};
use crate::geometry::Sphere;
use crate::simd::{Lanes, prefetch, set_bits};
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
            let [mut nodes, triangles, spheres, mut free] = slots.by_kind::<L>();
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
            let near_spheres = walk.open_leaves::<L::Eight, Sphere>(spheres, tally);
            let near_triangles = walk.open_leaves::<L::Eight, Triangle>(triangles, tally);
            let promising = near_spheres | near_triangles;
            let unpopped =
                walk.open_nodes::<L::Eight>(nodes, (spheres | triangles) & !promising, tally);
            walk.take_hits::<L>(near_spheres, near_triangles, batch);
            for at in set_bits(unpopped | promising) {
                walk.pop(at);
            }
        }
    }
}

//! The step that finds hits: the exact test of one candidate primitive.

use super::traversal::Traversal;
use super::work_list::StepKind;
use crate::accel::leaf::LeafId;
use crate::accel::primitive::Primitive;
use crate::accel::ray::Batch;
use crate::accel::traversal_ray::{Interval, TraversalRay};
use crate::accel::{Hit, Query};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask};
use std::hint::select_unpredictable;

/// The rays that share a test, a lane each. Eight would keep each other waiting too long.
const RAYS: usize = 4;

impl Traversal<'_> {
    /// Narrows each ray's interval by one of its candidates.
    #[inline(always)]
    pub fn intersect<L: Lanes, P: Primitive>(&mut self, kind: StepKind, batch: &mut Batch) {
        let places = self.work_list.in_groups(kind, RAYS);
        for first in places.clone().step_by(RAYS) {
            let count = RAYS.min(places.end - first);
            let (mut shape, mut id, mut ray, mut interval) = self.candidate::<L::Eight, P>(first);
            for lane in 1..RAYS {
                let own = self.candidate::<L::Eight, P>(first + lane.min(count - 1));
                let here = Int::lane_numbers().eq(lane as u32);
                (shape, id) = (here.select(own.0, shape), here.select(own.1, id));
                (ray, interval) = (here.select(own.2, ray), here.select(own.3, interval));
            }
            interval.narrow(P::intersect(&shape, &ray, &interval, id));
            let (distances, crossings) = (interval.far.to_array(), interval.best.bits().to_array());
            for lane in 0..count {
                let best = Hit { distance: distances[lane], crossing: crossings[lane] };
                self.record_hit::<L>(self.slot_at(first + lane), best, batch);
            }
        }
    }

    /// A ray's first candidate with its id, and the ray, in every lane.
    #[inline(always)]
    fn candidate<L: Lanes, P: Primitive>(
        &self,
        place: usize,
    ) -> (P::In<L>, LeafId<L>, TraversalRay<L>, Interval<L>) {
        let at = self.slot_at(place);
        let (shape, id) = self.leaf::<P>(at).one(self.candidates[at].trailing_zeros() as usize);
        let slot = self.slot(at);
        (shape, id, slot.ray(), slot.interval())
    }

    /// Reports a ray's best hit after an exact test, and culls the nodes that lie beyond it.
    #[inline(always)]
    fn record_hit<L: Lanes>(&mut self, at: usize, best: Hit, batch: &mut Batch) {
        let found = best.primitive().is_some();
        batch.hits[self.rays[at] as usize] = select_unpredictable(found, best, Hit::MISS);
        self.slots[at].end_interval_at(best);
        self.candidates[at] &= self.candidates[at].wrapping_sub(1);
        let (bottom, top) = (at * self.depth, self.tops[at] as usize);
        self.tops[at] = match batch.query {
            Query::Closest => self.cull_stack::<L>(bottom + 1, top + 1, best.distance) - 1,
            Query::Any => select_unpredictable(found, bottom, top),
        } as u32;
    }

    /// Removes the nodes between `bottom` and `top` that lie beyond a distance, and returns the new
    /// top. It always covers `MAX_WIDTH` entries, which few stacks exceed, so that the loop's
    /// branch is predictable.
    #[inline(always)]
    fn cull_stack<L: Lanes>(&mut self, bottom: usize, top: usize, distance: f32) -> usize {
        let (mut from, mut kept) = (bottom, bottom);
        while from < top.max(bottom + MAX_WIDTH) {
            let (stack_nodes, stack_distances) = self.stacks_at::<L>(from);
            let (stack_nodes, stack_distances) = (
                Int::<L>::load(stack_nodes),
                Float::<L>::load(bytemuck::cast_slice(stack_distances)),
            );
            let keep = stack_distances.le(distance) & Mask::first(top.saturating_sub(from));
            let (nodes_kept, distances_kept) = self.stacks_at::<L>(kept);
            stack_nodes.compress(keep).store(nodes_kept);
            stack_distances.bits().compress(keep).store(distances_kept);
            (from, kept) = (from + L::WIDTH, kept + keep.count());
        }
        kept
    }
}

//! The step that finds hits: the full test of one primitive.

use super::roster::Duty;
use super::walk::Walk;
use crate::accel::primitive::Primitive;
use crate::accel::probe::{Probe, Window};
use crate::accel::ray::Batch;
use crate::accel::{Hit, PrimitiveId, Query};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record};
use std::hint::select_unpredictable;

/// The rays that share a test, a lane each. Eight would keep each other waiting too long.
const RAYS: usize = 4;

impl Walk<'_> {
    /// Narrows each ray's window by one of its promising primitives.
    #[inline(always)]
    pub fn cross<L: Lanes, P: Primitive>(&mut self, duty: Duty, batch: &mut Batch) {
        let places = self.roster.in_groups(duty, RAYS);
        for first in places.clone().step_by(RAYS) {
            let count = RAYS.min(places.end - first);
            let (mut shape, mut number, mut probe, mut window) = self.trial::<L::Eight, P>(first);
            for lane in 1..RAYS {
                let own = self.trial::<L::Eight, P>(first + lane.min(count - 1));
                let here = Int::lane_numbers().eq(lane as u32);
                (shape, number) = (here.select(own.0, shape), here.select(own.1, number));
                (probe, window) = (here.select(own.2, probe), here.select(own.3, window));
            }
            window.narrow(P::cross(&shape, &probe, &window, number));
            let (distances, crossings) = (window.far.to_array(), window.best.bits().to_array());
            for lane in 0..count {
                let best = Hit { distance: distances[lane], crossing: crossings[lane] };
                self.settle::<L>(self.slot_at(first + lane), best, batch);
            }
        }
    }

    /// A ray's first promising primitive with its number, and the ray, in every lane.
    #[inline(always)]
    fn trial<L: Lanes, P: Primitive>(
        &self,
        place: usize,
    ) -> (P::In<L>, PrimitiveId<L>, Probe<L>, Window<L>) {
        let at = self.slot_at(place);
        let (shape, number) = self.leaf::<P>(at).one(self.promising[at].trailing_zeros() as usize);
        let slot = self.slot(at);
        (shape, number, Probe::broadcast(&slot.probe), Window::broadcast(&slot.window))
    }

    /// Reports the end of a ray's window after a trial, and drops the steps that lie past it.
    #[inline(always)]
    fn settle<L: Lanes>(&mut self, at: usize, best: Hit, batch: &mut Batch) {
        let found = best.primitive().is_some();
        batch.hits[self.rays[at] as usize] = select_unpredictable(found, best, Hit::MISS);
        self.slots[at].window[2..].copy_from_slice(&[best.distance.to_bits(), best.crossing]);
        self.promising[at] &= self.promising[at].wrapping_sub(1);
        let (bottom, top) = (at * self.depth, self.tops[at] as usize);
        self.tops[at] = match batch.query {
            Query::Closest => self.drop_beyond::<L>(bottom + 1, top + 1, best.distance) - 1,
            Query::Any => select_unpredictable(found, bottom, top),
        } as u32;
    }

    /// Removes the steps in a range of places that lie beyond a distance, and returns its new end.
    /// Few stacks are deeper than the entries that are always looked at, so the loop's end is
    /// foreseen.
    #[inline(always)]
    fn drop_beyond<L: Lanes>(&mut self, bottom: usize, top: usize, distance: f32) -> usize {
        let (mut from, mut kept) = (bottom, bottom);
        while from < top.max(bottom + MAX_WIDTH) {
            let (waiting, entries) = self.stacks_at::<L>(from);
            let (waiting, entries) =
                (Int::<L>::load(waiting), Float::<L>::load(bytemuck::cast_slice(entries)));
            let keep = entries.le(distance) & Mask::first(top.saturating_sub(from));
            let (waiting_kept, entries_kept) = self.stacks_at::<L>(kept);
            waiting.compress(keep).store(waiting_kept);
            entries.bits().compress(keep).store(entries_kept);
            (from, kept) = (from + L::WIDTH, kept + keep.count());
        }
        kept
    }
}

//! Readying rays a lane each, and giving slots to those that the walls do not settle.

use super::slots::{SLOTS, Slots};
use crate::accel::probe::{Probe, Window};
use crate::accel::ray::Batch;
use crate::accel::tree::Row;
use crate::accel::work::Tally;
use crate::accel::{Bvh, Crossing, Hit, Query, Ray};
use crate::simd::{
    Int, Lanes, MAX_WIDTH, Mask, Record, inlined, kernel, prefetch, record, to_rows,
};

record! {
    /// A `Slot` in each lane.
    struct NewSlots<L> {
        first_planes: Int<L>,
        last_planes: Int<L>,
        probe: Probe<L>,
        window: Window<L>,
        order_shift: Int<L>,
    }
}

#[repr(C, align(64))]
pub struct Intake {
    /// The four quarters of a slot, for each lane.
    quarters: [[Row; MAX_WIDTH]; 4],
    /// The place in the batch of each lane's ray.
    places: [u32; MAX_WIDTH],
    /// A bit for each lane that waits for a slot.
    waiting: u32,
    /// On a mesh, what a ray starts on is near and is no obstacle, so any hit is found sooner from
    /// the far end. Among spheres it is not.
    far_first: bool,
}

impl Intake {
    pub fn new(bvh: &Bvh) -> Self {
        let far_first = !bvh.walls.rest_holds[1];
        Self { quarters: Default::default(), places: [0; _], waiting: 0, far_first }
    }

    /// Starts rays in the `free` slots until those or the `pending` rays run out. Returns how many.
    #[inline(always)]
    pub fn fill<L: Lanes>(
        &mut self,
        slots: &mut Slots,
        free: &[u32],
        (bvh, batch, pending): (&Bvh, &mut Batch, &mut &[u32]),
        tally: &mut impl Tally,
    ) -> usize {
        let first_step = bvh.walls.rest.map_or(0, |(step, _)| step.0);
        for (started, &at) in free.iter().enumerate() {
            while self.waiting == 0 {
                if pending.is_empty() {
                    return started;
                }
                let group;
                (group, *pending) = pending.split_at(pending.len().min(L::WIDTH));
                for &ray in pending.iter().take(L::WIDTH) {
                    prefetch(batch.rays.as_ptr().wrapping_add(ray as usize).cast());
                    prefetch(batch.hits.as_ptr().wrapping_add(ray as usize).cast());
                }
                self.take::<L>(bvh, batch, group, tally);
            }
            let (at, lane) = (at as usize % SLOTS, self.waiting.trailing_zeros() as usize);
            self.waiting &= self.waiting - 1;
            let slot: &mut [Row; 4] = bytemuck::cast_mut(&mut slots.slots[at]);
            for (quarter, rows) in slot.iter_mut().zip(&self.quarters) {
                Int::<L::Eight>::load(&rows[lane % MAX_WIDTH]).store(quarter);
            }
            slots.rays[at] = self.places[lane % MAX_WIDTH];
            (slots.steps[at], slots.tops[at]) = (first_step, (at * slots.depth) as u32);
        }
        free.len()
    }

    /// Readies up to a ray a lane, and reports what each hits among the walls.
    fn take<L: Lanes>(
        &mut self,
        bvh: &Bvh,
        batch: &mut Batch,
        group: &[u32],
        tally: &mut impl Tally,
    ) {
        kernel!(L, {
            let (places, mut rays) = (&mut self.places, [Ray::default(); MAX_WIDTH]);
            let mut after = [0; MAX_WIDTH];
            for lane in 0..L::WIDTH {
                places[lane] = group[lane.min(group.len() - 1)];
                rays[lane] = batch.rays[places[lane] as usize];
                after[lane] = batch.after(places[lane] as usize);
            }
            let (probe, mut window) =
                Probe::<L>::new(&rays, Crossing::from_bits(Int::load(&after)));
            let goes_on = bvh.walls.narrow((&probe, &mut window), batch.query, tally);
            let mut hits = [Hit::MISS; MAX_WIDTH];
            window.store(&mut hits);
            for lane in 0..L::WIDTH {
                batch.hits[places[lane] as usize] = hits[lane];
            }
            self.waiting = (goes_on & Mask::first(group.len())).bits();
            if self.waiting == 0 {
                return;
            }
            let octant = probe.slabs.octant();
            let down = (octant & 1 | (octant & 2) << 7 | (octant & 4) << 14) * 96;
            let backward = if batch.query == Query::Any && self.far_first { 7 } else { 0 };
            let first_planes = down + u32::from_le_bytes([0, 32, 64, 0]);
            let last_planes = Int::splat(u32::from_le_bytes([96, 128, 160, 0])) - down;
            let order_shift = (octant ^ backward) * 3;
            let mut words = [[Int::splat(0); 8]; 4];
            NewSlots { first_planes, last_planes, probe, window, order_shift }
                .write(inlined!(|word, lanes| words[word / 8][word % 8] = lanes));
            to_rows(words[0], &mut self.quarters[0]);
            to_rows(words[1], &mut self.quarters[1]);
            to_rows(words[2], &mut self.quarters[2]);
            to_rows(words[3], &mut self.quarters[3]);
        });
    }
}

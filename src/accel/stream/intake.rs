//! Preparing rays a packet at a time, testing them against the large primitives, and giving slots to
//! those that must go on.

use super::slots::{SLOT_ROWS, SLOTS, Slots, WideSlot};
use crate::accel::ray::Batch;
use crate::accel::traversal_ray::TraversalRay;
use crate::accel::tree::Row;
use crate::accel::work::Tally;
use crate::accel::{Bvh, Crossing, Hit, Query, Ray};
use crate::simd::{Int, Lanes, MAX_WIDTH, Mask, Record, inlined, kernel, prefetch, to_rows};

#[repr(C, align(64))]
pub struct Intake {
    /// Each row of a slot, for each lane.
    rows: [[Row; MAX_WIDTH]; SLOT_ROWS],
    /// The place in the batch of each lane's ray.
    places: [u32; MAX_WIDTH],
    /// A bit for each lane that waits for a slot.
    waiting: u32,
    /// Whether any-hit queries visit far children first. On a mesh, the nearest leaves hold the
    /// surface that the ray starts on, which seldom occludes it. Among spheres near is better.
    far_first: bool,
}

impl Intake {
    pub fn new(bvh: &Bvh) -> Self {
        let far_first = !bvh.large.rest_holds[1];
        Self { rows: Default::default(), places: [0; _], waiting: 0, far_first }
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
        let first_node = bvh.large.rest.map_or(0, |(node, _)| node.0);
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
            let slot: &mut [Row; SLOT_ROWS] = bytemuck::cast_mut(&mut slots.slots[at]);
            for (row, rows) in slot.iter_mut().zip(&self.rows) {
                Int::<L::Eight>::load(&rows[lane % MAX_WIDTH]).store(row);
            }
            slots.rays[at] = self.places[lane % MAX_WIDTH];
            (slots.nodes[at], slots.tops[at]) = (first_node, (at * slots.depth) as u32);
        }
        free.len()
    }

    /// Prepares one packet of rays, and reports what each hits among the large primitives.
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
            let (ray, mut interval) =
                TraversalRay::<L>::new(&rays, Crossing::from_bits(Int::load(&after)));
            let goes_on = bvh.large.narrow((&ray, &mut interval), batch.query, tally);
            let mut hits = [Hit::MISS; MAX_WIDTH];
            interval.store(&mut hits);
            for lane in 0..L::WIDTH {
                batch.hits[places[lane] as usize] = hits[lane];
            }
            self.waiting = (goes_on & Mask::first(group.len())).bits();
            if self.waiting == 0 {
                return;
            }
            let far_first = batch.query == Query::Any && self.far_first;
            let mut words = [[Int::splat(0); 8]; SLOT_ROWS];
            WideSlot::new(ray, interval, far_first)
                .write(inlined!(|word, lanes| words[word / 8][word % 8] = lanes));
            for (words, rows) in words.into_iter().zip(&mut self.rows) {
                to_rows(words, rows);
            }
        });
    }
}

//! Preparing rays a packet at a time, testing them against the large primitives, and giving slots
//! to those that must go on.

use super::slots::{SLOT_ROWS, SLOTS, Slots, WideSlot};
use crate::accel::packets::handoff::Handoff;
use crate::accel::ray::Batch;
use crate::accel::traversal_ray::TraversalRay;
use crate::accel::tree::Row;
use crate::accel::work::Tally;
use crate::accel::{Bvh, Crossing, Hit, Query, Ray};
use crate::simd::{Int, Lanes, MAX_WIDTH, Mask, Record, inlined, kernel, to_rows};
use arrayvec::ArrayVec;

/// The rays of a batch that the stream has yet to start.
pub struct Pending<'a> {
    /// The places of those that start at the root.
    pub fresh: &'a [u32],
    pub handoffs: &'a [Handoff],
}

#[repr(C, align(64))]
pub struct Intake {
    /// Each row of a slot, for each lane.
    rows: [[Row; MAX_WIDTH]; SLOT_ROWS],
    /// The place in the batch of each lane's ray.
    places: [u32; MAX_WIDTH],
    /// What each lane's ray brings from a bundle. It is empty for fresh rays.
    handoffs: ArrayVec<Handoff, MAX_WIDTH>,
    /// A bit for each lane that waits for a slot.
    waiting: u32,
    /// Whether any-hit queries visit far children first. On a mesh, the nearest leaves hold the
    /// surface that the ray starts on, which seldom occludes it. Among spheres near is better.
    far_first: bool,
}

impl Pending<'_> {
    /// Takes up to a packet of one sort of ray, and returns how many. Spare lanes repeat the last.
    #[inline(always)]
    fn take<L: Lanes>(
        &mut self,
        places: &mut [u32; MAX_WIDTH],
        handoffs: &mut ArrayVec<Handoff, MAX_WIDTH>,
    ) -> usize {
        let (group, fresh);
        (group, self.handoffs) = self.handoffs.split_at(self.handoffs.len().min(L::WIDTH));
        let room = if group.is_empty() { L::WIDTH } else { 0 };
        (fresh, self.fresh) = self.fresh.split_at(self.fresh.len().min(room));
        handoffs.clear();
        handoffs.extend(group.iter().copied());
        let count = group.len() + fresh.len();
        for (lane, place) in places.iter_mut().enumerate().take(L::WIDTH) {
            let lane = lane.min(count - 1);
            *place = if group.is_empty() { fresh[lane] } else { group[lane].ray };
        }
        count
    }
}

impl Intake {
    pub fn new(bvh: &Bvh) -> Self {
        let far_first = !bvh.large.rest_holds[1];
        Self {
            rows: Default::default(),
            places: [0; _],
            handoffs: ArrayVec::new(),
            waiting: 0,
            far_first,
        }
    }

    /// Starts rays in the `free` slots until those or the `pending` rays run out. Returns how many.
    #[inline(always)]
    pub fn fill<L: Lanes>(
        &mut self,
        slots: &mut Slots,
        free: &[u32],
        (bvh, batch, pending): (&Bvh, &mut Batch, &mut Pending),
        tally: &mut impl Tally,
    ) -> usize {
        let first_node = bvh.large.rest.map_or(0, |(node, _)| node.0);
        for (started, &at) in free.iter().enumerate() {
            while self.waiting == 0 {
                if pending.fresh.is_empty() && pending.handoffs.is_empty() {
                    return started;
                }
                self.take::<L>(bvh, batch, pending, tally);
            }
            let (at, lane) = (at as usize % SLOTS, self.waiting.trailing_zeros() as usize);
            self.waiting &= self.waiting - 1;
            let slot: &mut [Row; SLOT_ROWS] = bytemuck::cast_mut(&mut slots.slots[at]);
            for (row, rows) in slot.iter_mut().zip(&self.rows) {
                Int::<L::Eight>::load(&rows[lane % MAX_WIDTH]).store(row);
            }
            slots.rays[at] = self.places[lane % MAX_WIDTH];
            let bottom = at * slots.depth;
            (slots.nodes[at], slots.tops[at]) = (first_node, bottom as u32);
            if let Some(handoff) = self.handoffs.get(lane) {
                let distances = Int::<L::Eight>::load(&handoff.distances);
                let wanted = distances.as_float().lt(f32::INFINITY);
                let nodes = Int::load(&handoff.nodes).compress(wanted);
                nodes.store(&mut slots.stack_nodes[bottom + 1..]);
                distances.compress(wanted).store(&mut slots.stack_distances[bottom + 1..]);
                let below = bottom + wanted.count().checked_sub(1).expect("a subtree");
                (slots.nodes[at], slots.tops[at]) = (slots.stack_nodes[below + 1], below as u32);
            }
        }
        free.len()
    }

    /// Prepares the next packet of rays. Fresh ones are first tested against the large primitives.
    fn take<L: Lanes>(
        &mut self,
        bvh: &Bvh,
        batch: &mut Batch,
        pending: &mut Pending,
        tally: &mut impl Tally,
    ) {
        kernel!(L, {
            let (places, mut rays) = (&mut self.places, [Ray::default(); MAX_WIDTH]);
            let (mut after, count) =
                ([0; MAX_WIDTH], pending.take::<L>(places, &mut self.handoffs));
            for &ray in pending.fresh.iter().take(L::WIDTH) {
                batch.prefetch(ray as usize, 1);
            }
            for lane in 0..L::WIDTH {
                rays[lane] = batch.rays[places[lane] as usize];
                after[lane] = batch.after(places[lane] as usize);
            }
            let (ray, mut interval) =
                TraversalRay::<L>::new(&rays, Crossing::from_bits(Int::load(&after)));
            let (mut hits, mut goes_on) = ([Hit::MISS; MAX_WIDTH], Mask::first(count));
            if self.handoffs.is_empty() {
                goes_on = goes_on & bvh.large.narrow((&ray, &mut interval), batch.query, tally);
                interval.store(&mut hits);
                for lane in 0..L::WIDTH {
                    batch.hits[places[lane] as usize] = hits[lane];
                }
            } else {
                for lane in 0..L::WIDTH {
                    hits[lane] = batch.hits[places[lane] as usize];
                }
                interval.end_at(&hits);
            }
            self.waiting = goes_on.bits();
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

//! The state of each ray in flight.

use crate::accel::probe::Probe;
use crate::accel::ray::Batch;
use crate::accel::tree::{Row, Step};
use crate::accel::{Bvh, Hit, Query, Ray};
use crate::simd::{Int, Lanes, MAX_WIDTH, Octet, Record, inlined, set_bits, to_rows};
use bytemuck::{Pod, Zeroable};

/// Rays in flight: few enough that their state stays in L1.
pub const SLOTS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Slot {
    pub probe: [u32; 24],
    pub window: [u32; 4],
    /// The byte offsets in a node of the x, y and z planes that the ray meets first, and last.
    pub first_planes: [u8; 4],
    pub last_planes: [u8; 4],
    /// The shift that picks its octant's order of children.
    pub order_shift: u32,
    /// Its place in the batch.
    pub ray: u32,
}

/// Each slot has a stack of `depth` entries with `DONE` at the bottom, which ends its walk.
pub struct Slots {
    pub slots: [Slot; SLOTS],
    /// The place of the top entry of each stack.
    pub tops: [u32; SLOTS],
    /// What each ray does next: the root, a child in the tree, or `DONE` if the slot is free.
    pub steps: [u32; SLOTS],
    /// The distances and crossings in a ray's leaf, between two loops.
    pub crossed: [[Row; 2]; SLOTS],
    /// The tree's deepest stack, the bottom entry, and room for the widest store above them.
    pub depth: usize,
    /// On a mesh, what a ray starts on is near and is no obstacle, so any hit is found sooner from
    /// the far end. Among spheres it is not.
    far_first: bool,
    /// Steps that wait, each the root or a child in the tree, with the nearest on top, and the
    /// distance at which the ray enters each.
    pub waiting: Vec<u32>,
    pub entries: Vec<u32>,
}

impl Slots {
    pub fn new(bvh: &Bvh) -> Self {
        // An odd number of cache lines spreads the stacks over the cache's sets.
        let depth = ((bvh.deepest_stack + 1 + MAX_WIDTH).div_ceil(16) | 1) * 16;
        Self {
            slots: [Slot::zeroed(); SLOTS],
            tops: std::array::from_fn(|at| (at * depth) as u32),
            steps: [Step::DONE.0; SLOTS],
            crossed: Zeroable::zeroed(),
            depth,
            far_first: bvh.sphere_numbers.is_empty(),
            waiting: vec![Step::DONE.0; SLOTS * depth],
            entries: vec![0; SLOTS * depth],
        }
    }

    /// A bit for each slot, by the kind of its next step.
    #[inline(always)]
    pub fn by_kind<L: Lanes>(&mut self) -> [u64; 4] {
        let (mut odd, mut high) = (0, 0);
        for at in (0..SLOTS).step_by(L::WIDTH) {
            let steps = Int::<L>::load(&self.steps[at..]);
            odd |= u64::from((steps << 31).lt(0).bits()) << at;
            high |= u64::from((steps << 30).lt(0).bits()) << at;
        }
        [!odd & !high, odd & !high, !odd & high, odd & high]
    }

    /// Puts up to eight rays in free slots.
    #[inline(always)]
    pub fn start<E: Octet>(&mut self, batch: &mut Batch, group: &[u32], free: u64) -> u64 {
        let ray = |lane: usize| group[lane.min(group.len() - 1)] as usize;
        let mut rays = [Ray::default(); 8];
        for (lane, copy) in rays.iter_mut().enumerate() {
            *copy = batch.rays[ray(lane)];
        }
        let (probe, window) = Probe::<E>::new(&rays, Hit::LAST_CROSSING.into());
        let octant = probe.slabs.octant();
        let down = (octant & 1 | (octant & 2) << 7 | (octant & 4) << 14) * 96;
        let mut words = [[Int::splat(0); 8]; 4];
        probe.write(inlined!(|word, lanes| words[word / 8][word % 8] = lanes));
        window.write(inlined!(|word, lanes| words[3][word] = lanes));
        words[3][4] = down + u32::from_le_bytes([0, 32, 64, 0]);
        words[3][5] = Int::splat(u32::from_le_bytes([96, 128, 160, 0])) - down;

        words[3][6] =
            if batch.query == Query::Any && self.far_first { octant ^ 7 } else { octant } * 3;
        let mut rows = [[[0; 8]; 8]; 4];
        to_rows(words[0], &mut rows[0]);
        to_rows(words[1], &mut rows[1]);
        to_rows(words[2], &mut rows[2]);
        to_rows(words[3], &mut rows[3]);
        let mut filled = 0;
        for ((lane, &ray), at) in (0..8).zip(group).zip(set_bits(free)) {
            let slot = &mut self.slots[at];
            for (quarter, rows) in
                bytemuck::cast_mut::<_, [[u32; 8]; 4]>(slot).iter_mut().zip(&rows)
            {
                Int::<E>::load(&rows[lane]).store(quarter);
            }
            (slot.window[1], slot.ray) = (batch.after(ray as usize), ray);
            (self.steps[at], self.tops[at]) = (Step::ROOT.0, (at * self.depth) as u32);
            batch.hits[ray as usize] = Hit::MISS;
            filled |= 1 << at;
        }
        filled
    }
}

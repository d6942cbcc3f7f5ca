//! Many rays in flight, each with its own stack, each taking one step a round.
//!
//! A step tests one ray against eight boxes or eight primitives, pops the ray's next step and
//! prefetches it. A round takes all the node steps and then all the leaf steps, so only a hit is
//! a branch that depends on a ray, and a cache miss has a whole round to arrive.
#![allow(unsafe_code)]

use super::primitive::Primitive;
use super::probe::{Probe, Window};
use super::ray::Batch;
use super::tree::{Kind, Node, Row, Step, all_of, lanes_used};
use super::work::Tally;
use super::{Bvh, Hit, Query, Ray, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Int, Lanes, Mask, Octet, Record, inlined, prefetch, set_bits, to_rows};
use bytemuck::{Pod, Zeroable};

/// Rays in flight: a bit each in a `u64`, and few enough that their state stays in L1.
const SLOTS: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Slot {
    probe: [u32; 24],
    window: [u32; 4],
    /// The byte offsets in a node of the x, y and z planes that the ray meets first, and then the
    /// shift that picks its octant's order.
    first_planes: [u8; 4],
    last_planes: [u8; 4],
    /// Where in the stacks this ray's next push goes.
    top: u32,
    /// Its place in the batch.
    ray: u32,
}

/// The state of the rays in flight, kept from batch to batch.
///
/// The unchecked accesses below rest on three things. Each step is the root, `DONE` or a child
/// in the tree. A ray's stack is `depth` entries with `DONE` at the bottom, which ends its walk.
/// `depth` is the tree's deepest stack, plus that bottom entry and the eight lanes of a store.
pub struct Stream<'a> {
    bvh: &'a Bvh,
    slots: [Slot; SLOTS],
    steps: [u32; SLOTS],
    depth: usize,
    /// Steps that wait, the nearest on top, and the distance at which the ray enters each.
    waiting: Vec<u32>,
    entries: Vec<u32>,
}

impl<'a> Stream<'a> {
    pub fn new(bvh: &'a Bvh) -> Box<Self> {
        // An odd number of cache lines spreads the stacks over the cache's sets.
        let depth = ((bvh.deepest_stack + 9).div_ceil(16) | 1) * 16;
        Box::new(Self {
            bvh,
            slots: [Slot::zeroed(); SLOTS],
            steps: [Step::DONE.0; SLOTS],
            depth,
            waiting: vec![Step::DONE.0; SLOTS * depth],
            entries: vec![f32::NEG_INFINITY.to_bits(); SLOTS * depth],
        })
    }

    /// Casts the rays of the batch that `pending` lists.
    #[inline(always)]
    pub fn cast<L: Lanes>(
        &mut self,
        batch: &mut Batch,
        mut pending: &[u32],
        tally: &mut impl Tally,
    ) {
        let rows: &[Row] = &self.bvh.rows;
        loop {
            let [mut nodes, triangles, spheres, mut free] = self.slots_by_kind::<L>();
            if free == u64::MAX && pending.is_empty() {
                return;
            }
            while free.count_ones() >= 8 && !pending.is_empty() {
                let (group, rest) = pending.split_at(pending.len().min(8));
                let filled = self.start::<L::Eight>(batch, group, free);
                (nodes, free, pending) = (nodes | filled, free & !filled, rest);
            }
            let mut walk = Walk {
                bvh: self.bvh,
                rows,
                waiting: &mut self.waiting,
                entries: &mut self.entries,
                depth: self.depth,
            };
            for at in set_bits(nodes) {
                let (slot, step) = (&mut self.slots[at], &mut self.steps[at]);
                *step = walk.open_node::<L::Eight>(slot, Step(*step), tally).0;
            }
            for at in set_bits(spheres) {
                let (slot, step) = (&mut self.slots[at], &mut self.steps[at]);
                *step = walk.open_leaf::<L::Eight, Sphere>(slot, Step(*step), batch, tally).0;
            }
            for at in set_bits(triangles) {
                let (slot, step) = (&mut self.slots[at], &mut self.steps[at]);
                *step = walk.open_leaf::<L::Eight, Triangle>(slot, Step(*step), batch, tally).0;
            }
        }
    }

    /// A bit for each slot, by the kind of its next step.
    #[inline(always)]
    fn slots_by_kind<L: Lanes>(&self) -> [u64; 4] {
        let (mut odd, mut high) = (0, 0);
        for at in (0..SLOTS).step_by(L::WIDTH) {
            let steps = Int::<L>::load(&self.steps[at..]);
            odd |= u64::from((steps << 31).lt(0).bits()) << at;
            high |= u64::from((steps << 30).lt(0).bits()) << at;
        }
        [!odd & !high, odd & !high, !odd & high, odd & high]
    }

    /// Puts up to eight rays in free slots, and returns those slots.
    #[inline(always)]
    fn start<E: Octet>(&mut self, batch: &mut Batch, group: &[u32], free: u64) -> u64 {
        let (mut rays, mut after) = ([Ray::default(); 8], [0; 8]);
        for (lane, &ray) in group.iter().enumerate() {
            (rays[lane], after[lane]) = (batch.rays[ray as usize], batch.after(ray as usize));
        }
        let (probe, window) = Probe::<E>::new(&rays, Int::load(&after));
        let octant = probe.slabs.octant();
        let down = (octant & 1 | (octant & 2) << 7 | (octant & 4) << 14) * 96;
        let mut words = [[Int::splat(0); 8]; 4];
        probe.write(inlined!(|word, lanes| words[word / 8][word % 8] = lanes));
        window.write(inlined!(|word, lanes| words[3][word] = lanes));
        words[3][4] = down + u32::from_le_bytes([0, 32, 64, 0]) + ((octant * 3) << 24);
        words[3][5] = Int::splat(u32::from_le_bytes([96, 128, 160, 0])) - down;
        let mut rows = [[[0; 8]; 8]; 4];
        for quarter in 0..4 {
            to_rows(words[quarter], &mut rows[quarter]);
        }
        let mut filled = 0;
        for ((lane, &ray), at) in group.iter().enumerate().zip(set_bits(free)) {
            let slot = bytemuck::cast([rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]]);
            self.slots[at] = slot;
            (self.slots[at].top, self.slots[at].ray) = ((at * self.depth + 1) as u32, ray);
            self.steps[at] = Step::ROOT.0;
            batch.hits[ray as usize] = Hit::MISS;
            filled |= 1 << at;
        }
        filled
    }
}

/// What a step reads and writes besides its slot.
struct Walk<'a> {
    bvh: &'a Bvh,
    rows: &'a [Row],
    waiting: &'a mut [u32],
    entries: &'a mut [u32],
    depth: usize,
}

impl Walk<'_> {
    /// Tests eight boxes and pushes those that the ray enters, farthest first.
    #[inline(always)]
    fn open_node<E: Octet>(&mut self, slot: &mut Slot, step: Step, tally: &mut impl Tally) -> Step {
        // SAFETY: the step is that of a node in the tree.
        let node = unsafe { &*self.address(step, Kind::Node).cast::<Node>() };
        tally.add(|| Work::node(1, lanes_used(&node.planes[0]), 8));
        let (first, last) = (planes(node, slot.first_planes), planes(node, slot.last_planes));
        let within = Window::<E>::broadcast(&slot.window).span();
        let span = Probe::broadcast(&slot.probe).slabs.between(first, last, within);
        let order = Int::load(&node.order) >> slot.first_planes[3].into();
        let entered = (span.leave - span.enter).bits().permute(order).as_float().ge(0.0);
        let (order, top) = (order.compress(entered), slot.top as usize);
        // SAFETY: a stack has room for eight lanes above its deepest entry.
        let (waiting, entries) = unsafe {
            (
                self.waiting.get_unchecked_mut(top..top + 8),
                self.entries.get_unchecked_mut(top..top + 8),
            )
        };
        Int::load(&node.children).permute(order).store(waiting);
        span.enter.bits().permute(order).store(entries);
        self.pop(slot, top + entered.count())
    }

    /// Tests eight primitives, and keeps the closest.
    #[inline(always)]
    fn open_leaf<E: Octet, P: Primitive>(
        &mut self,
        slot: &mut Slot,
        leaf: Step,
        batch: &mut Batch,
        tally: &mut impl Tally,
    ) -> Step {
        // SAFETY: the step is that of a leaf of this kind, which starts with these rows.
        let rows =
            unsafe { std::slice::from_raw_parts(self.address(leaf, P::KIND).cast(), P::ROWS) };
        tally.add(|| Work::primitives(lanes_used(&rows[0]), 8));
        let shapes = all_of::<E, _>(rows);
        let (probe, mut window) = (Probe::broadcast(&slot.probe), Window::broadcast(&slot.window));
        let mut top = slot.top as usize;
        if P::may_cross(&shapes, &probe, &window).any() {
            let closer =
                P::narrow(&shapes, &probe, &mut window, Int::load(P::numbers(self.bvh, leaf)));
            if closer.any() {
                let distance = window.far.least();
                let closest = closer & window.far.eq(distance);
                let crossings = window.best.to_array();
                let crossing = closest.lanes().map(|lane| crossings[lane % 8]).min().unwrap_or(0);
                slot.window[2..].copy_from_slice(&[distance.to_bits(), crossing]);
                batch.hits[slot.ray as usize] = Hit { distance, crossing };
                let bottom = (slot.top / self.depth as u32) as usize * self.depth + 1;
                top = match batch.query {
                    Query::Closest => self.drop_beyond::<E>(bottom, top, distance),
                    Query::Any => bottom,
                };
            }
        }
        self.pop(slot, top)
    }

    /// Removes the waiting steps that lie beyond a hit, and returns the new top.
    #[inline(always)]
    fn drop_beyond<E: Octet>(&mut self, bottom: usize, top: usize, distance: f32) -> usize {
        let (mut from, mut kept) = (bottom, bottom);
        loop {
            let entries = Int::<E>::load(&self.entries[from..]);
            let keep = entries.as_float().le(distance) & Mask::first(top - from);
            Int::load(&self.waiting[from..]).compress(keep).store(&mut self.waiting[kept..]);
            entries.compress(keep).store(&mut self.entries[kept..]);
            (from, kept) = (from + 8, kept + keep.count());
            if from >= top {
                return kept;
            }
        }
    }

    /// Takes the step below `top`, and asks for its cache lines: two for spheres, four for a
    /// node and five for triangles.
    #[inline(always)]
    fn pop(&self, slot: &mut Slot, top: usize) -> Step {
        slot.top = top as u32 - 1;
        // SAFETY: a walk ends at the `DONE` that is the lowest entry of its stack.
        let step = unsafe { *self.waiting.get_unchecked(top - 1) } as usize;
        let start = self.address(Step(step as u32), Kind::Node);
        let rest = start.wrapping_add((!step & Kind::Spheres as usize) * 64);
        prefetch(start);
        prefetch(start.wrapping_add(64));
        prefetch(rest);
        prefetch(rest.wrapping_add(64));
        prefetch(start.wrapping_add((step & Kind::Triangles as usize) * 256));
        Step(step as u32)
    }

    /// Where a step's rows start if it is of this kind, and else an address in the same line.
    #[inline(always)]
    fn address(&self, step: Step, kind: Kind) -> *const u8 {
        let start = self.rows.as_ptr().cast::<u8>().wrapping_sub(kind as usize * 16);
        start.wrapping_add(step.0 as usize * 16)
    }
}

#[inline(always)]
fn planes<E: Octet>(node: &Node, offsets: [u8; 4]) -> Vector<E> {
    let start = std::ptr::from_ref(node).cast::<u8>();
    // SAFETY: `Stream::start` gives each ray the offsets of six rows of `node.planes`.
    Vector::read(inlined!(|axis| Int::load(unsafe {
        &*start.add(offsets[axis].into()).cast::<Row>()
    })))
}

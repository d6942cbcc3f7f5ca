//! The steps of the stream.
//!
//! Nothing here checks an index. That is sound because of what [`Slots`] promises of its steps,
//! plane offsets and stacks, which each step keeps true whatever the ray's numbers are.
#![allow(unsafe_code)]

use super::slots::{SLOTS, Slot, Slots};
use crate::accel::primitive::Primitive;
use crate::accel::probe::{Probe, Window};
use crate::accel::ray::Batch;
use crate::accel::tree::{Kind, Node, Row, Step, all_of, lanes_used};
use crate::accel::work::Tally;
use crate::accel::{Bvh, Hit, Query, Triangle, Work};
use crate::geometry::Sphere;
use crate::math::Vector;
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Octet, Record, inlined, prefetch, set_bits};

/// [`Slots`], with its pointers where the optimiser can keep them in registers.
pub struct Walk<'a> {
    bvh: &'a Bvh,
    rows: &'a [Row],
    slots: &'a mut [Slot; SLOTS],
    tops: &'a mut [u32; SLOTS],
    steps: &'a mut [u32; SLOTS],
    crossed: &'a mut [[Row; 2]; SLOTS],
    depth: usize,
    waiting: &'a mut [u32],
    entries: &'a mut [u32],
}

impl<'a> Walk<'a> {
    /// The slots must have been made for this tree.
    #[inline(always)]
    pub fn new(
        bvh: &'a Bvh,
        Slots { slots, steps, tops, crossed, depth, waiting, entries, .. }: &'a mut Slots,
    ) -> Self {
        Self { bvh, rows: &bvh.rows, slots, steps, tops, crossed, depth: *depth, waiting, entries }
    }

    /// Makes the top of a ray's stack its next step, and asks for its cache lines: two for spheres, four for a
    /// node and five for triangles.
    #[inline(always)]
    pub fn pop(&mut self, at: usize) {
        let top = self.tops[at] as usize;
        // SAFETY: a walk ends at the `DONE` that is the lowest entry of its stack.
        let step = unsafe { *self.waiting.get_unchecked(top) };
        (self.steps[at], self.tops[at]) = (step, (top as u32).wrapping_sub(1));
        let start = self.address(step, Kind::Node);
        let rest = start.wrapping_add((!step & Kind::Spheres as u32) as usize * 64);
        prefetch(start);
        prefetch(start.wrapping_add(64));
        prefetch(rest);
        prefetch(rest.wrapping_add(64));
        prefetch(start.wrapping_add((step & Kind::Triangles as u32) as usize * 256));
    }

    /// Tests eight boxes for each ray, and pushes those that it enters, farthest first.
    ///
    /// Between tests it pops for slots that have `finished` their step, which hides the wait for
    /// the prefetches. It returns those that are left to pop.
    #[inline(always)]
    pub fn open_nodes<E: Octet>(
        &mut self,
        slots: u64,
        mut finished: u64,
        tally: &mut impl Tally,
    ) -> u64 {
        for at in set_bits(slots) {
            if finished != 0 {
                self.pop(finished.trailing_zeros() as usize);
                finished &= finished - 1;
            }
            finished |= 1 << at;
            // SAFETY: the step is that of a node in the tree.
            let node = unsafe { &*self.address(self.steps[at], Kind::Node).cast::<Node>() };
            tally.add(|| Work::node(1, lanes_used(&node.planes[0]), 8));

            let (slot, top) = (&self.slots[at], self.tops[at]);
            let (first, last) = (planes(node, &slot.first_planes), planes(node, &slot.last_planes));
            let within = Window::<E>::broadcast(&slot.window).span();
            let span = Probe::broadcast(&slot.probe).slabs.between(first, last, within);
            let order = Int::load(&node.order) >> (slot.order_shift % 32);
            let entered = (span.leave - span.enter).bits().permute(order).as_float().ge(0.0);
            let (order, (waiting, entries)) =
                (order.compress(entered), self.stacks_at::<E>(top as usize + 1));
            Int::load(&node.children).permute(order).store(waiting);
            span.enter.bits().permute(order).store(entries);
            self.tops[at] = top + entered.count() as u32;
        }
        finished
    }

    /// Tries eight primitives for each ray, and returns the slots in which one may be hit.
    #[inline(always)]
    pub fn open_leaves<E: Octet, P: Primitive>(
        &mut self,
        slots: u64,
        tally: &mut impl Tally,
    ) -> u64 {
        let mut promising = 0;
        for at in set_bits(slots) {
            let (rows, slot) = (self.leaf::<P>(self.steps[at]), &self.slots[at]);
            tally.add(|| Work::primitives(lanes_used(&rows[0]), 8));
            let (probe, window) = (Probe::broadcast(&slot.probe), Window::broadcast(&slot.window));
            let behind = P::is_behind(&window, inlined!(|| Int::load(self.numbers::<P>(at))));
            let near = P::may_cross::<E>(&all_of(rows), &probe, &window) & !behind;
            promising |= u64::from(near.any()) << at;
        }
        for at in set_bits(promising) {
            prefetch(self.numbers::<P>(at).as_ptr().cast());
        }
        promising
    }

    /// Looks closely at the leaves in which a sphere or a triangle may be hit. That is one long
    /// chain of dependent operations, and in three loops the chains of several rays overlap.
    #[inline(always)]
    pub fn take_hits<L: Lanes>(&mut self, spheres: u64, triangles: u64, batch: &mut Batch) {
        for at in set_bits(spheres) {
            self.cross_leaf::<L::Eight, Sphere>(at);
        }
        for at in set_bits(triangles) {
            self.cross_leaf::<L::Eight, Triangle>(at);
        }
        for at in set_bits(spheres | triangles) {
            self.keep_closest::<L::Eight>(at);
        }
        for at in set_bits(spheres | triangles) {
            self.settle::<L>(at, batch);
        }
    }

    /// Reports a ray's hit so far, and drops the steps that it makes needless.
    #[inline(always)]
    fn settle<L: Lanes>(&mut self, at: usize, batch: &mut Batch) {
        let Slot { window: [.., distance, crossing], ray, .. } = self.slots[at];
        let (distance, found) = (f32::from_bits(distance), crossing != Hit::MISS.crossing);
        batch.hits[ray as usize] =
            std::hint::select_unpredictable(found, Hit { distance, crossing }, Hit::MISS);
        let (bottom, top) = (at * self.depth, self.tops[at] as usize);
        self.tops[at] = match batch.query {
            Query::Closest => self.drop_beyond::<L>(bottom + 1, top + 1, distance) - 1,
            Query::Any => std::hint::select_unpredictable(found, bottom, top),
        } as u32;
    }

    /// Finds where a ray crosses each primitive of its leaf.
    #[inline(always)]
    fn cross_leaf<E: Octet, P: Primitive>(&mut self, at: usize) {
        let (leaf, slot) = (self.steps[at], &self.slots[at]);
        let (probe, window) = (Probe::broadcast(&slot.probe), Window::broadcast(&slot.window));
        let numbers = Int::load(self.numbers::<P>(at));
        let (distances, crossings) =
            P::cross::<E>(&all_of(self.leaf::<P>(leaf)), &probe, &window, numbers);
        distances.bits().store(&mut self.crossed[at][0]);
        crossings.store(&mut self.crossed[at][1]);
    }

    /// Ends a ray's window at the first of those crossings that lies in it.
    #[inline(always)]
    fn keep_closest<E: Octet>(&mut self, at: usize) {
        let (slot, [distances, crossings]) = (&mut self.slots[at], &self.crossed[at]);
        let mut window = Window::<E>::broadcast(&slot.window);
        window.narrow((Int::load(distances).as_float(), Int::load(crossings)));
        let distance = window.far.least();
        let crossing =
            window.far.eq(distance).select(window.best, Hit::MISS.crossing.into()).least();
        slot.window[2..].copy_from_slice(&[distance.to_bits(), crossing]);
    }

    /// Removes the steps in a range of places that lie beyond a distance, and returns its new end.
    /// Few stacks
    /// are deeper than the entries that are always looked at, so the loop's end is foreseen.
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

    /// A lane's worth of each stack, from a place that is in use or next to be.
    #[inline(always)]
    fn stacks_at<L: Lanes>(&mut self, place: usize) -> (&mut [u32], &mut [u32]) {
        let lanes = place..place + L::WIDTH;
        // SAFETY: a stack has room for the widest store above its deepest entry.
        unsafe {
            (self.waiting.get_unchecked_mut(lanes.clone()), self.entries.get_unchecked_mut(lanes))
        }
    }

    #[inline(always)]
    fn leaf<P: Primitive>(&self, step: u32) -> &'a [Row] {
        // SAFETY: the step is that of a leaf of this kind, which starts with these rows.
        unsafe { std::slice::from_raw_parts(self.address(step, P::KIND).cast(), P::ROWS) }
    }

    #[inline(always)]
    fn numbers<P: Primitive>(&self, at: usize) -> &Row {
        P::numbers(self.bvh, Step(self.steps[at]))
    }

    /// Where the rows of a step start if it is of this kind, and else an address in the same line.
    #[inline(always)]
    fn address(&self, step: u32, kind: Kind) -> *const u8 {
        let start = self.rows.as_ptr().cast::<u8>().wrapping_sub(kind as usize * 16);
        start.wrapping_add(step as usize * 16)
    }
}

#[inline(always)]
fn planes<E: Octet>(node: &Node, offsets: &[u8; 4]) -> Vector<E> {
    let start = std::ptr::from_ref(node).cast::<u8>();
    // SAFETY: each offset is that of a row of `node.planes`.
    Vector::read(inlined!(|axis| Int::load(unsafe {
        &*start.add(offsets[axis].into()).cast::<Row>()
    })))
}
